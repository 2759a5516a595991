/**
 * The FFT generator. A pass is one dispatch: each workgroup loads a tile, takes it through a list of transforms and
 * multiplications, and stores it.
 *
 * An axis of n = r₀ r₁ … points is transformed in place, one digit of the index at a time (decimation in frequency).
 * That leaves the digits reversed, which the inverse, running backwards, undoes; so nothing is ever reordered. All work
 * on one digit is a phase, done in registers. Only between phases do values go through workgroup memory.
 */
import { product, range, sum } from "../../core/arrays.ts";
import { BYTES, types } from "../../core/precision.ts";
import { groupIndex, type Kernel, MAX_GROUPS, type Splice, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { butterfly, conjugate, type Sign, times } from "./butterflies.ts";
import { digitsOf, type Phase, Tiling } from "./tiling.ts";
import { BUSY_GROUPS, type Target, type Values } from "./tile.ts";

/** Work on each value. `point` is its flat index within the array numbered `batch`, by frequency on transformed axes. */
export interface Visit {
  /** An expression for what `apply` needs from memory. Kept apart so that the loads can all be in flight at once. */
  fetch?(point: string): Wgsl;
  /** Statements that may assign to `value`. */
  apply(point: string, value: string, fetched: string): Wgsl;
}

export type Operation =
  | { readonly axis: number; readonly sign: Sign }
  /** Multiplies by a real function of the frequency along the axis that was just transformed. */
  | { gain(frequency: string): Wgsl }
  | Visit;

/** Code around a pass. It sees `batch` and `thread`. */
export interface Frame {
  readonly setup?: Splice;
  /** Setup that the loads do not need, and so need not wait for. */
  readonly laterSetup?: Splice;
  /** When this holds, for a whole workgroup, the pass does nothing. */
  readonly skip?: Wgsl;
  readonly finish?: Splice;
}

export interface Pass extends Frame {
  readonly name: string;
  /** The number of arrays, and then their shape. */
  readonly shape: readonly number[];
  readonly values: Values;
  load(point: string): Wgsl;
  /** They transform at most two axes, and the last one stores the result. */
  readonly operations: readonly Operation[];
  /** Takes the tiles from the last to the first, to meet what the pass before left in the cache. */
  readonly backwards?: boolean;
}

/** A table of numbers that a kernel reads. Tables with the same key are the same. */
export interface Constants {
  readonly key: string;
  values(): Float64Array;
}

/** A kernel with its size, and the buffers that it needs beside the caller's own. */
export interface Launch {
  readonly kernel: Kernel;
  readonly groups: number;
  readonly constants?: Readonly<Record<string, Constants>>;
  /** Scratch buffers, each with its length in complex numbers. */
  readonly scratch?: Readonly<Record<string, number>>;
}

/** exp(−2πi j/n) for j < n, for one length after the other. */
export function rootsOfUnity(lengths: readonly number[]): Constants {
  const values = (): Float64Array => {
    const table = new Float64Array(2 * sum(lengths));
    let at = 0;
    for (const n of lengths) {
      for (let j = 0; j < n; j++) {
        table[at++] = Math.cos(2 * Math.PI * j / n), table[at++] = -Math.sin(2 * Math.PI * j / n);
      }
    }
    return table;
  };
  return { key: `roots ${lengths}`, values };
}

/** Values that depend on nothing in the tile. Each is computed once, as early as there are registers for it. */
class Prologue {
  readonly #names = new Map<string, string>();
  readonly #tables = new Map<string, { declaration: string; fill: Wgsl[] }>();
  #lines: Wgsl[] = [];

  /** With `staged`, tables are copied to workgroup memory; without, each thread loads its own entries. */
  constructor(readonly threads: number, readonly staged: boolean) {}

  name(value: Splice): string {
    const code = wgsl`${value}`;
    if (!this.#names.has(code.text)) {
      this.#names.set(code.text, `n${this.#names.size}`);
      this.add(wgsl`let ${this.#names.get(code.text)} = ${code};`);
    }
    return this.#names.get(code.text)!;
  }

  add(lines: Splice): void {
    this.#lines.push(wgsl`${lines}`);
  }

  /** The lines added since the last call. */
  take(): Wgsl[] {
    return this.#lines.splice(0);
  }

  /** A way to read a table of `height` × `width` entries. */
  table(
    name: string,
    type: string,
    [height, width]: number[],
    entry: (k: string, j: string) => Wgsl,
  ): (k: number, j: string) => string {
    if (!this.staged) return (k, j) => this.name(entry(uint(k), `(${j})`));
    const fill = range(Math.ceil(height * width / this.threads)).map((round) => {
      const at = `(thread + ${uint(round * this.threads)})`,
        k = `(${at} / ${uint(width)})`,
        j = `(${at} % ${uint(width)})`;
      return wgsl`if (${at} < ${uint(height * width)}) { ${name}[${k}][${j}] = ${entry(k, j)}; }`;
    });
    this.#tables.set(name, {
      declaration: `var<workgroup> ${name}: array<array<${type}, ${width}>, ${height}>;`,
      fill,
    });
    return (k, j) => `${name}[${k}][${j}]`;
  }

  get declarations(): Splice {
    return [...this.#tables.values()].map(({ declaration }) => declaration);
  }

  get fills(): Splice {
    return this.#tables.size > 0 && [[...this.#tables.values()].map(({ fill }) => fill), "workgroupBarrier();"];
  }
}

/** One butterfly for each thread: it takes a few values from the array or the tile, works on them and puts them back. */
function butterflies(pass: Pass, tiling: Tiling, prologue: Prologue, phase: Phase, round: number): Wgsl {
  const { side, digit } = phase, radices = side.radices!, radix = radices[digit], span = side.extent / radix;
  const first = phase === tiling.phases[0], last = phase === tiling.phases.at(-1), points = range(radix);
  const id = round === 0 ? "thread" : prologue.name(`thread + ${uint(round * tiling.threads)}`);
  const { offset, lanes } = tiling.place(phase, id, (value) => prologue.name(value));
  const exchange = (copy: (slot: string, value: string) => string): Splice =>
    tiling.split
      ? lanes.map((lane) => points.map((k) => copy(lane.slot(k), lane.value(k))))
      : points.map((k) => copy(lanes[0].slot(k), `v[${k}]`));

  const perform = (operation: Operation): Splice => {
    if ("gain" in operation) {
      const gain = prologue.table(
        `gains${side.axis}`,
        "real",
        [radix, span],
        (k, j) => operation.gain(`${j} + ${k} * ${uint(span)}`),
      );
      return points.map((k) => `v[${k}] *= ${gain(k, offset)};`);
    }
    if ("apply" in operation) {
      const fetched = (point: string): string => operation.fetch ? prologue.name(operation.fetch(point)) : "";
      return lanes.map(({ point, value, guarded }) =>
        guarded(points.map((k) => operation.apply(point(k), value(k), fetched(point(k)))))
      );
    }
    const transform = wgsl`v = ${butterfly(radix, operation.sign)}(v);`, below = product(radices.slice(digit + 1));
    if (below === 1) return transform;
    const start = side === tiling.columns && tiling.rows.radices ? tiling.rows.extent : 0;
    const root = prologue.table(
      `twiddles${side.axis}_${digit}`,
      "complex",
      [radix, below],
      (k, j) => wgsl`roots[${uint(start)} + ${k} * ${j} * ${uint(span / below)}]`,
    );
    const twiddles = points.slice(1).map((k) => {
      const own = `v[${k}]`, factor = root(k, `${offset} % ${uint(below)}`);
      return wgsl`${own} = ${times}(${own}, ${operation.sign < 0 ? factor : wgsl`${conjugate}(${factor})`});`;
    });
    return operation.sign < 0 ? [transform, twiddles] : [twiddles, transform];
  };

  const entering = first
    ? lanes.map(({ point, value, guarded }) =>
      guarded(points.map((k) => `${value(k)} = ${prologue.name(pass.load(point(k)))};`))
    )
    : exchange((slot, value) => `${value} = ${slot};`);
  if (first && round === 0) prologue.add(pass.laterSetup);
  const count = tiling.butterflies(phase);
  return wgsl`${(round + 1) * tiling.threads > count && `if (${id} < ${uint(count)}) `}{
    var v: array<complex, ${uint(radix)}>;
    ${entering}
    ${phase.operations.map(perform)}
    ${!last && exchange((slot, value) => `${slot} = ${value};`)}
  }`;
}

export function generatePass(target: Target, pass: Pass): Launch {
  const tiling = new Tiling(target, pass), { phases, threads, groups } = tiling;
  const lengths = [tiling.rows, tiling.columns].filter((side) => side.radices).map((side) => side.extent);
  // Staging frees registers, so that more workgroups run at once. That is no help if there are only a few.
  const tableBytes = lengths.reduce((sum, n) => sum + 5 * n * BYTES[target.precision], 0);
  const busy = groups > BUSY_GROUPS;
  const prologue = new Prologue(threads, busy && tiling.bytes + tableBytes <= target.memory);
  // With one butterfly a thread, all loads can start at once. On a GPU that is not busy they precede even `skip`.
  const eager = phases.every((phase) => tiling.butterflies(phase) <= threads);

  const skip = pass.skip && wgsl`if (${pass.skip}) { return; }`, body: Splice[] = [];
  for (const phase of phases) {
    if (phase !== phases[0]) body.push("workgroupBarrier();");
    for (const round of range(Math.ceil(tiling.butterflies(phase) / threads))) {
      const code = butterflies(pass, tiling, prologue, phase, round);
      body.push([!eager && prologue.take(), code]);
    }
  }

  const corners = digitsOf("number", tiling.counts, false).map((digit, axis) =>
    `let corner${axis} = ${digit} * ${uint(tiling.extentOf(axis))};`
  );
  const code = wgsl`${types(target.precision)}
    var<storage> roots: array<complex>;
    ${prologue.declarations}
    ${phases.length > 1 && tiling.declaration}

    @compute @workgroup_size(${uint(threads)})
    fn transform(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      let number = ${pass.backwards && `${uint(groups - 1)} - `}${groupIndex}(group);
      ${groups > MAX_GROUPS && `if (number >= ${uint(groups)}) { return; }`}
      ${corners}
      let batch = corner0;
      let origin = ${pass.shape.map((_, axis) => `corner${axis} * ${uint(tiling.strideOf(axis))}`).join(" + ")};
      ${pass.setup}
      ${busy && skip}
      ${prologue.take()}
      ${prologue.fills}
      ${!busy && skip}
      ${body}
      ${pass.finish}
    }`;
  return { kernel: { name: pass.name, code }, groups, constants: { roots: rootsOfUnity(lengths) } };
}
