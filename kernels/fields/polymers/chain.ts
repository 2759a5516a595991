/**
 * The propagators of a discrete diblock chain, from both ends at once, and the densities that they give:
 *
 *     q_1 = h_1     q_(t+1) = h_(t+1) B q_t        r_N = h_N     r_(t−1) = h_(t−1) B r_t        φ ∝ Σ_t q_t r_t / h_t
 *
 * The bond B multiplies mode k by exp(−k²/6N), a product over axes, so it is three commuting 1D convolutions. One pass
 * finishes a bond, multiplies by h and starts the next bond. Up to the middle of the chain each step keeps B q or B r;
 * from there on it multiplies with what the other end kept. An odd chain gets a last bead with h = 1 and no density.
 */
import { product, range, sum } from "../../core/arrays.ts";
import { type Precision, twoTo } from "../../core/precision.ts";
import { define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { convolveLine, transformLength } from "../fft/lines.ts";
import { type Constants, type Frame, generatePass, type Launch, needing, type Visit } from "../fft/pass.ts";
import { planConvolution } from "../fft/plan.ts";
import { fitsPlane, linesThatFit, type Target } from "../fft/tile.ts";
import { type Grid, indexing, squaredWavenumbers } from "../grid.ts";
import { idle } from "./control.ts";

/** A discrete diblock copolymer: `a` beads of type A, then `b` of type B. */
export interface Diblock {
  /** The number of A beads, NA. */
  readonly a: number;
  /** The number of B beads, N − NA. */
  readonly b: number;
}

/** Where each system's arrays lie in the buffer `planes`. */
export const PLANE = {
  /** For each end, the propagator on its way. */
  travelling: 0,
  /** For each type, h − 1: a rounded h would make the same error N times. */
  boltzmann: 2,
  /** For each end and type, Σ q r / h. */
  density: 4,
  wMinus: 8,
  count: 9,
} as const;

// A propagator that passes 2^24 is divided by 2^RESCALE. The fields have zero mean, so it cannot become small.
const TOO_LARGE = 2 ** 24;
export const RESCALE = 32;

const NO_TYPE = 2;

// A workgroup takes longer over a larger plane than two dispatches of lines do.
const LARGEST_PLANE = 5600;

export const stepsOf = ({ a, b }: Diblock): number => 2 * Math.ceil((a + b) / 2);

/** The four words of the uniform `bead` for a step: its number and the type of bead that each end has reached. */
export function beadWords(chain: Diblock, step: number): number[] {
  const typeOf = (bead: number): number => bead < chain.a ? 0 : bead < chain.a + chain.b ? 1 : NO_TYPE;
  return [typeOf(step), typeOf(stepsOf(chain) - 1 - step), step, 0];
}

export function plane(size: number, which: number | string, point: string, system = "system", type = "real"): Wgsl {
  const planes = define("planes", wgsl`var<storage, read_write> planes: array<${type}>;`);
  const index = typeof which === "number" ? uint(which) : which;
  return wgsl`${planes}[(${system} * ${uint(PLANE.count)} + ${index}) * ${uint(size)} + ${point}]`;
}

/** How often an end's propagator had been rescaled when it reached `step` − 1, and whether it is too large again. */
function scaleAt(chain: Diblock, end: string, step: string): Wgsl {
  const scales = define(
    "scales",
    wgsl`
    struct Scale { rescalings: i32, tooLarge: i32 }
    var<storage, read_write> scales: array<Scale>;`,
  );
  return wgsl`${scales}[(2u * system + ${end}) * ${uint(stepsOf(chain) + 2)} + ${step}]`;
}

/** The summed densities are too small by this many factors 2^RESCALE. */
export function rescalings(chain: Diblock): Wgsl {
  const middle = uint(stepsOf(chain) / 2);
  return wgsl`(${scaleAt(chain, "0u", middle)}.rescalings + ${scaleAt(chain, "1u", middle)}.rescalings)`;
}

/** The work of a step between two bonds, on `size` values of `type`. `late` is the second half of the chain. */
function beadWork(chain: Diblock, size: number, type: string, late: boolean): Frame & { visit: Visit } {
  const steps = stepsOf(chain), kept = (end: string): string => `kept[(2u * system + ${end}) * ${uint(size)} + point]`;
  const sum = plane(size, `${uint(PLANE.density)} + 2u * context.end + context.kind`, "point", "system", type);
  const work = define(
    "passBead",
    wgsl`
    struct Bead { kinds: vec2u, step: u32 }
    var<uniform> bead: Bead;
    var<storage, read_write> kept: array<${type}>;

    struct Context { system: u32, end: u32, kind: u32, present: real, scale: real, weight: real }
    struct Fetched { boltzmann: ${type}, partner: ${type}, density: ${type} }

    fn fetchBead(context: Context, point: u32) -> Fetched {
      let system = context.system;
      let boltzmann = ${plane(size, `${uint(PLANE.boltzmann)} + context.kind`, "point", "system", type)};
      return Fetched(boltzmann, ${late ? wgsl`${kept("1u - context.end")}, ${sum}` : `${type}(), ${type}()`});
    }

    fn passBead(context: Context, point: u32, arriving: ${type}, fetched: Fetched) -> ${type} {
      let system = context.system;
      let before = arriving * context.scale;
      let after = before + before * (context.present * fetched.boltzmann);
      ${
      late
        ? wgsl`${sum} = fetched.density + after * context.weight * fetched.partner;`
        : `${kept("context.end")} = before;`
    }
      return after;
    }`,
  );
  const scale = (step: string, end = "end"): Wgsl => scaleAt(chain, end, step);
  return {
    laterSetup: wgsl`
      let system = batch / 2u;
      let end = batch % 2u;
      let previous = ${scale("bead.step")};
      let own = previous.rescalings + previous.tooLarge;
      let excess = own + ${scale(`${uint(steps)} - bead.step`, "1u - end")}.rescalings - ${rescalings(chain)};
      let present = real(bead.kinds[end] != ${uint(NO_TYPE)});
      let context = Context(
        system, end, bead.kinds[end] % 2u, present,
        ${twoTo}(-${`${RESCALE}`} * previous.tooLarge), present * twoTo(${`${RESCALE}`} * excess),
      );
      var peak = ${type}();`,
    visit: {
      fetch: (point) => wgsl`fetchBead(context, ${point})`,
      apply: (point, value, fetched) =>
        wgsl`${value} = ${work}(context, ${point}, ${value}, ${fetched});\npeak = max(peak, ${value});`,
    },
    finish: wgsl`
      if (any(peak > ${type}(${TOO_LARGE})) && bead.step > 0u) { ${scale("bead.step + 1u")}.tooLarge = 1; }
      if (thread == 0u && part == 0u) {
        ${scale("bead.step + 1u")}.rescalings = own;
        ${scale("bead.step + 2u")}.tooLarge = 0;
      }`,
  };
}

/** exp(−k²/6N) along one axis. */
function bondGains({ a, b }: Diblock, n: number, edge: number): Constants {
  const values = (): Float64Array => squaredWavenumbers(n, edge).map((k2) => Math.exp(-k2 / (6 * (a + b))));
  return { key: `bond ${a + b} ${n} ${edge}`, values };
}

/** Whether each axis can be convolved inside a workgroup. If not, the bond is a whole FFT step. */
const separable = (target: Target, { points }: Grid): boolean =>
  product(points) > 1 && points.every((n) => linesThatFit(target, transformLength(n)) > 0);

/** What the rounding of 1/n adds to ln Q. It is the same in every bond, so it does not average out. */
export function roundingOfLnQ(chain: Diblock, { points }: Grid, precision: Precision): number {
  const rounded = points.filter((n) => transformLength(n) === n).map((n) => n * Math.fround(1 / n));
  return precision === "f64" ? 0 : (stepsOf(chain) - 1) * Math.log(product(rounded));
}

/** The passes of a step in the first or the `late` half of the chain. Steps take the entries of the result in turn. */
export function chainPasses(target: Target, chain: Diblock, grid: Grid, systems: number, late: boolean): Launch[][] {
  const { points, box } = grid, shape = [2 * systems, ...points];
  const gains = (axis: number): Constants => bondGains(chain, shape[axis], box[axis - 1]);
  const accessAs = (type: string, size: number) => {
    const load = (point: string): Wgsl =>
      plane(size, `${uint(PLANE.travelling)} + batch % 2u`, point, "batch / 2u", type);
    const store: Visit = { apply: (point, value) => wgsl`${load(point)} = ${value};` };
    return { load, store, ...beadWork(chain, size, type, late) };
  };

  if (!separable(target, grid)) {
    const { load, store, visit, ...frame } = accessAs("real", product(points));
    const apply: Visit["apply"] = (point, value, fetched) =>
      wgsl`if (!(${idle("system")})) {\n${[visit, store].map((part) => part.apply(point, `${value}.x`, fetched))}\n}`;
    const { indicesOf } = indexing(points), table = define("bond", wgsl`var<storage> bond: array<real>;`);
    const fetch = (point: string): Wgsl =>
      points.map((_, at) => wgsl`${table}[${uint(sum(points.slice(0, at)))} + ${indicesOf}(${point}).${"xyz"[at]}]`)
        .reduce((a, b) => wgsl`${a} * ${b}`);
    const passes = planConvolution(
      target,
      {
        ...frame,
        name: "chain",
        shape,
        skip: idle(),
        load: (point) => wgsl`complex(${load(point)}, 0.0)`,
        store: { ...visit, apply },
      },
      { fetch, apply: (_, value, factor) => wgsl`${value} *= ${factor};` },
    );
    const values = (): Float64Array =>
      new Float64Array(points.flatMap((n, at) => [...gains(at + 1).values().map((g) => g / n)]));
    const bond = { key: `bond ${chain.a + chain.b} ${points} ${box}`, values };
    return [passes.map((launch) => needing(launch, { constants: { bond } }))];
  }

  const axes = range(points.length).map((axis) => axis + 1).filter((axis) => shape[axis] > 1), last = axes.at(-1)!;
  /** Convolutions along the numbered axes, with the bead's work among them. */
  const pass = (...work: (number | "bead")[]): Launch => {
    // Where the last axis is left alone, neighbours along it pair up, which halves the number of loads and stores.
    const wide = !work.includes(last) && shape[last] % 2 === 0;
    const { load, store, visit, ...frame } = accessAs(wide ? "complex" : "real", product(points) / (wide ? 2 : 1));
    const operations = work.flatMap((axis) => axis === "bead" ? [visit] : convolveLine(axis, shape[axis], gains(axis)));
    return generatePass(target, {
      ...work.includes("bead") ? frame : { backwards: true },
      name: "chain",
      shape: wide ? shape.with(last, shape[last] / 2) : shape,
      values: wide ? "complex" : "real",
      skip: idle("batch / 2u"),
      load,
      operations: [...operations, store],
    });
  };
  const [x, y, z] = axes;
  if (!y) return [[pass("bead", x)]];
  if (!z) return [x, y].map((axis) => [pass(axis, "bead", axis)]);
  const planar = (axis: number): boolean =>
    shape[axis] * shape[z] <= LARGEST_PLANE && fitsPlane(target, "real", [shape[axis], shape[z]]);
  const [narrow, broad] = shape[x] < shape[y] ? [x, y] : [y, x];
  if (!planar(narrow)) return [x, y].map((axis) => [pass(axis, "bead", axis), pass(z)]);
  // The smaller planes take on the last axis for two bonds.
  return [[pass(broad, "bead", broad)], [pass(z, narrow, "bead", narrow, z)]];
}
