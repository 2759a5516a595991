import { product } from "../../core/arrays.ts";
import { uint } from "../../core/wgsl.ts";

/** A whole number that depends on the thread: its WGSL, and its value `at` each butterfly's number. */
export class ThreadIndex {
  constructor(readonly code: string, readonly at: (id: number) => number) {}

  over(n: number): ThreadIndex {
    return n === 1 ? this : new ThreadIndex(`${this.code} / ${uint(n)}`, (id) => Math.floor(this.at(id) / n));
  }

  modulo(n: number): ThreadIndex {
    return new ThreadIndex(`${this.code} % ${uint(n)}`, (id) => this.at(id) % n);
  }

  /** Counts down the columns of a table with this many `rows` and `columns`, where this index counts along its rows. */
  transposed(rows: number, columns: number): ThreadIndex {
    if (rows === 1 || columns === 1) return this;
    const [row, column] = [this.modulo(rows), this.over(rows)];
    const code = `(${row.code} * ${uint(columns)} + ${column.code})`;
    return new ThreadIndex(code, (id) => row.at(id) * columns + column.at(id));
  }

  /** Its digits in the mixed base `radices`, whose first is the most significant unless `reversed`. */
  digits(radices: readonly number[], reversed: boolean): ThreadIndex[] {
    return radices.map((radix, at) =>
      this.over(product(reversed ? radices.slice(0, at) : radices.slice(at + 1))).modulo(radix)
    );
  }
}
