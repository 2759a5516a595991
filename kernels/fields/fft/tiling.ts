/** Which thread of a pass holds which values, and where those lie in the array and in the tile. */
import { product, range } from "../../core/arrays.ts";
import { BYTES } from "../../core/precision.ts";
import { type Splice, uint, wgsl } from "../../core/wgsl.ts";
import type { Operation, Pass } from "./pass.ts";
import { chooseTile, type Side, type Target, withPartner } from "./tile.ts";

const MOST_THREADS = 512;

/** All the work on one digit of one axis, between two trips through workgroup memory. */
export interface Phase {
  readonly side: Side;
  readonly digit: number;
  /** Whether the tile's other side holds frequencies. */
  readonly reversed: boolean;
  readonly operations: Operation[];
}

function phasesOf(operations: readonly Operation[], sides: readonly Side[]): Phase[] {
  const transforms = operations.filter((operation) => "axis" in operation);
  const reversed = new Map(transforms.toReversed().map(({ axis, sign }) => [axis, sign > 0]));
  const phases: Phase[] = [], leading: Operation[] = [];
  for (const operation of operations) {
    if (!("axis" in operation)) {
      (phases.at(-1)?.operations ?? leading).push(operation);
      continue;
    }
    const [side, other] = sides[0].axis === operation.axis ? sides : sides.toReversed();
    const digits = range(side.radices!.length);
    for (const digit of operation.sign < 0 ? digits : digits.reverse()) {
      if (phases.at(-1)?.side !== side || phases.at(-1)!.digit !== digit) {
        phases.push({ side, digit, reversed: reversed.get(other.axis) ?? false, operations: leading.splice(0) });
      }
      phases.at(-1)!.operations.push(operation);
    }
    reversed.set(side.axis, operation.sign < 0);
  }
  return phases;
}

/** The digits of `index` in the mixed base `radices`, whose first is the most significant unless `reversed`. */
export function digitsOf(index: string, radices: readonly number[], reversed: boolean): string[] {
  return radices.map((radix, at) => {
    const weight = product(reversed ? radices.slice(0, at) : radices.slice(at + 1));
    return `${index}${weight > 1 ? ` / ${uint(weight)}` : ""} % ${uint(radix)}`;
  });
}

/** A complex line, or one of a pair of real lines. `k` numbers the points of a thread's butterfly. */
interface Lane {
  /** The register, the flat index in the array, and the place in the tile. */
  value(k: number): string;
  point(k: number): string;
  slot(k: number): string;
  /** Leaves `code` out where the line lies beyond the array. */
  guarded(code: Splice): Splice;
}

export class Tiling {
  readonly rows: Side;
  readonly columns: Side;
  readonly phases: readonly Phase[];
  /** A real plane pairs its lines one way and then the other, so its tile holds single numbers. */
  readonly split: boolean;
  readonly threads: number;
  /** The number of tiles along each axis, and in all. */
  readonly counts: readonly number[];
  readonly groups: number;

  constructor(readonly target: Target, readonly pass: Pass) {
    const axes = [...new Set(pass.operations.flatMap((operation) => "axis" in operation ? [operation.axis] : []))];
    const sides = [this.rows, this.columns] = chooseTile(target, pass.values, pass.shape, axes);
    this.phases = phasesOf(pass.operations, sides);
    this.split = pass.values === "real" && axes.length === 2;
    const most = Math.max(...this.phases.map((phase) => this.butterflies(phase)));
    this.threads = Math.ceil(most / Math.ceil(most / Math.min(target.threads, MOST_THREADS)));
    this.counts = pass.shape.map((size, axis) => Math.ceil(size / this.extentOf(axis)));
    this.groups = product(this.counts);
  }

  extentOf(axis: number): number {
    return [this.rows, this.columns].find((side) => side.axis === axis)?.extent ?? 1;
  }

  strideOf(axis: number): number {
    return axis === 0 ? 0 : product(this.pass.shape.slice(axis + 1));
  }

  butterflies({ side, digit }: Phase): number {
    return this.#linesAlong(side) * side.extent / side.radices![digit];
  }

  /** The tile has an index for each digit: the compiler's bounds checks are then shared by a butterfly's points. */
  get declaration(): string {
    const element = this.split ? "real" : "complex";
    const nested = (side: Side, type: string): string =>
      this.#base(side).reduceRight((t, n) => `array<${t}, ${n}>`, type);
    // An odd row length spreads a column over the memory banks.
    const padding = product(this.#base(this.columns)) % 2 === 0 ? `, padding: ${element}` : "";
    return `struct Row { at: ${nested(this.columns, element)}${padding} }\nvar<workgroup> tile: ${
      nested(this.rows, "Row")
    };`;
  }

  get bytes(): number {
    const values = product(this.#base(this.rows)) * (product(this.#base(this.columns)) | 1);
    return values * (this.split ? 1 : 2) * BYTES[this.target.precision];
  }

  /** Butterfly number `id` of a phase: its `offset` along the axis, and its lines. `name` binds a value to a name. */
  place(phase: Phase, id: string, name: (value: string) => string): { offset: string; lanes: Lane[] } {
    const { side, digit } = phase, other = this.#other(side), radices = side.radices!, { shape, values } = this.pass;
    const lines = this.#linesAlong(side), span = side.extent / radices[digit];

    // Neighbouring threads take neighbouring addresses, of the array if they touch it and else of the tile.
    const touches = phase === this.phases[0] || phase.operations.some((operation) => "apply" in operation);
    const along = side === this.columns && touches;
    const offset = name(along ? `${id} % ${uint(span)}` : `${id} / ${uint(lines)}`);
    // Short runs along rows that lie far apart fall into different banks.
    const spread = range(Math.floor(32 / span) + 1).findLast((n) => this.split && lines % n === 0) ?? 1;
    const apart = `${id} / ${uint(span)} % ${uint(spread)} * ${uint(lines / spread)} + ${id} / ${uint(span * spread)}`;
    const line = name(along ? apart : `${id} % ${uint(lines)}`);

    const lanes = (values === "real" ? [".x", ".y"] : [""]).map((part, lane): Lane => {
      const across = lane === 0 ? line : name(`${line} + ${uint(lines)}`);
      const inTile = (lane + 1) * lines > other.extent && `${across} < ${uint(other.extent)}`;
      const inArray = shape[other.axis] % other.extent !== 0 &&
        `corner${other.axis} + ${across} < ${uint(shape[other.axis])}`;
      const inside = [inTile, inArray].filter(Boolean).join(" && "), stride = this.strideOf(side.axis);
      const start = name(`origin + ${across} * ${uint(this.strideOf(other.axis))} + ${offset} * ${uint(stride)}`);
      const own = digitsOf(offset, radices.toSpliced(digit, 1), digit === radices.length - 1).map(name);
      const others = this.split || lane === 0 ? digitsOf(across, this.#base(other), phase.reversed).map(name) : [];
      return {
        value: (k) => `v[${k}]${part}`,
        point: (k) => `(${start} + ${uint(k * span * stride)})`,
        guarded: (code) => inside ? wgsl`if (${inside}) {\n${code}\n}` : code,
        slot: (k) => {
          const indices = [own.toSpliced(digit, 0, `${k}`), others].map((digits) => `[${digits.join("][")}]`);
          return `tile${(side === this.rows ? indices : indices.reverse()).join(".at")}`;
        },
      };
    });
    return { offset, lanes };
  }

  #other(side: Side): Side {
    return side === this.rows ? this.columns : this.rows;
  }

  #linesAlong(side: Side): number {
    return Math.ceil(this.#other(side).extent / (this.pass.values === "real" ? 2 : 1));
  }

  /** The mixed base in which the tile numbers a side. */
  #base(side: Side): readonly number[] {
    return this.split ? withPartner(side.radices!) : side.radices ?? [this.#linesAlong(this.#other(side))];
  }
}
