/** Files of numbers with white space between them. */
import { Buffer } from "node:buffer";
import { counted, InputError, quoted } from "../../kernels/core/errors.ts";
import type { ArrayData } from "../../kernels/core/observer.ts";
import { type Domain, FINITE } from "../../kernels/core/options.ts";

// Fortran writes the exponent of a double with a D.
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)([ed][+-]?\d+)?$/i;

/** A fault in a file, to which the reader adds the file's name and the line: its present one, `line`, or none for 0. */
export class LineError extends Error {
  constructor(message: string, readonly line?: number) {
    super(message);
  }
}

export function numberFrom(word: string | undefined, name: string, domain: Domain = FINITE): number {
  if (word === undefined) throw new LineError(`${name} is missing`);
  const value = NUMBER.test(word) ? Number(word) || Number(word.replace(/d/i, "e")) : NaN;
  if (domain.has(value)) return value;
  const hint = word.includes("\0")
    ? ": save the file as UTF-8 text"
    : /[,;]/.test(word)
    ? ": write decimals with a point, and put only white space between numbers"
    : "";
  throw new LineError(`${name} must be ${domain.what}, got ${quoted(word)}${hint}`);
}

/** The value of "nan", "inf" and their like. */
export function specialNumber(word: string): number | undefined {
  if (/^[-+]?nan$/i.test(word)) return NaN;
  if (/^[-+]?inf(inity)?$/i.test(word)) return word.startsWith("-") ? -Infinity : Infinity;
}

/** Reads a text word by word. A `#` starts a comment. Errors name the file, the line and what was expected. */
export class Words {
  readonly #pattern = /#[^\r\n]*|[^\s#]+/g;
  #last = 0;

  constructor(readonly text: string, readonly path: string) {}

  /** The next word, or nothing at the end. */
  next(): string | undefined {
    for (let match; (match = this.#pattern.exec(this.text));) {
      this.#last = match.index;
      if (!match[0].startsWith("#")) return match[0];
    }
    this.#pattern.lastIndex = this.text.length;
  }

  /** An error at the last word that was read. */
  refusal(problem: string): InputError {
    return new InputError(
      `${this.path}, line ${this.text.slice(0, this.#last).split(/\r\n|\r|\n/).length}: ${problem}`,
    );
  }

  number(name: string, domain: Domain = FINITE, word: string | undefined = this.next()): number {
    if (word === undefined) throw new InputError(`${this.path} ends where ${name} should be: the file is incomplete`);
    try {
      return numberFrom(word, name, domain);
    } catch (error) {
      throw this.refusal((error as LineError).message);
    }
  }

  /** The rest of the text, which must be exactly `count` numbers. `what` says what they are. */
  rest(count: number, what: string): Float64Array {
    // A header can promise any number; the text cannot hold more than this.
    const values = new Float64Array(Math.min(count, this.text.length));
    let found = 0;
    for (let word; (word = this.next()) !== undefined; found++) {
      values[found] = this.number("a field value", FINITE, word);
    }
    if (found === count) return values;
    throw new InputError(
      `${this.path} has too ${found < count ? "few" : "many"} field values: found ${counted(found)}, expected ` +
        `${counted(count)} (${what}); check the mesh in its header${
          found < count ? ", and that the file is whole" : ""
        }`,
    );
  }
}

export const ROWS_IN_A_PIECE = 65_536;

/** What stands in one column of a table, by row. */
export type Column = (row: number) => number | string;

/** The columns of `array`, if there is one, padded with zeros to `width`. */
export function columnsOf(array?: ArrayData, width: number = array?.shape[1] ?? 1): Column[] {
  if (!array) return [];
  const { data, shape: [, own = 1] } = array;
  return Array.from({ length: width }, (_, k) => k < own ? (row) => data[row * own + k] : () => 0);
}

/** `count` lines, with every digit. They come in pieces, as strings are limited. */
export function* formatRows(count: number, columns: readonly Column[], gap = " "): Generator<string> {
  const piece = Math.ceil(ROWS_IN_A_PIECE / columns.length);
  for (let first = 0; first < count; first += piece) {
    let text = "";
    for (let row = first; row < Math.min(first + piece, count); row++) {
      for (let at = 0; at < columns.length; at++) text += columns[at](row) + (at + 1 < columns.length ? gap : "\n");
    }
    yield text;
  }
}

/** The columns side by side, with enough digits to read the same numbers back. */
export function formatColumns(columns: readonly ArrayData["data"][], gap = " "): Generator<string> {
  const digits = columns[0] instanceof Float32Array ? (x: number): string => x.toPrecision(9) : String;
  return formatRows(columns[0].length, columns.map((column) => (row) => digits(column[row])), gap);
}

/** The bytes of a text that came in pieces. */
export function joinPieces(pieces: Iterable<string | Uint8Array>): Uint8Array {
  return Buffer.concat(Array.from(pieces, (piece) => typeof piece === "string" ? Buffer.from(piece) : piece));
}
