/** Whole transforms and convolutions of any size, as lists of passes. The caller's code rides on the first and last. */
import { product } from "../../core/arrays.ts";
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { Sign } from "./butterflies.ts";
import { longTransform, scratchArray } from "./long_axis.ts";
import { type Frame, generatePass, type Launch, type Operation, type Visit } from "./pass.ts";
import { fitsTile, type Target } from "./tile.ts";

/** Complex arrays to transform, with code that reads each value and code that writes it. `laterSetup` serves `store`. */
export interface Job extends Frame {
  readonly name: string;
  /** The number of arrays, and then their shape. */
  readonly shape: readonly number[];
  /** Indices into `shape`. By default all but the first. */
  readonly axes?: readonly number[];
  load(point: string): Wgsl;
  readonly store: Visit;
}

/** Transforms along some axes, or work on each value. */
type Step = { readonly axes: readonly number[]; readonly sign: Sign } | Visit;

/** The axes in sets that one pass can take, from the last axis to the first. */
function groupAxes(target: Target, { shape, axes = [...shape.keys()].slice(1) }: Job): number[][] {
  const sets = axes.filter((axis) => shape[axis] > 1).reverse().map((axis) => [axis]);
  const plane = sets.slice(0, 2).flat().reverse();
  const fits = plane.length === 2 && fitsTile(target, "complex", plane.map((axis) => shape[axis]));
  return fits ? [plane, ...sets.slice(2)] : sets;
}

/** Joins the steps into as few passes as can be. Between passes the values lie in the scratch buffer `spectrum`. */
function schedule(target: Target, job: Job, steps: readonly Step[]): Launch[] {
  const { shape } = job, size = product(shape.slice(1)), launches: Launch[] = [];
  const spectrum = (point: string): Wgsl => wgsl`${scratchArray("spectrum")}[batch * ${uint(size)} + ${point}]`;
  let pending: Operation[] = [], tiled: readonly number[] | undefined;

  const flush = (final: boolean): void => {
    const first = launches.length === 0;
    if (!first && !final && pending.length === 0) return;
    const own = first || final || pending.some((operation) => "apply" in operation);
    const keep: Visit = { apply: (point, value) => wgsl`${spectrum(point)} = ${value};` };
    const launch = generatePass(target, {
      name: job.name,
      // Work on single values is a transform of length one.
      shape: tiled ? shape : [shape[0], 1, size],
      values: "complex",
      skip: job.skip,
      setup: own && job.setup,
      laterSetup: final && job.laterSetup,
      finish: final && job.finish,
      load: first ? job.load : spectrum,
      operations: [...tiled ? [] : [{ axis: 1, sign: -1 as const }], ...pending, final ? job.store : keep],
    });
    launches.push({ ...launch, scratch: final ? {} : { spectrum: product(shape) } });
    pending = [], tiled = undefined;
  };

  for (const step of steps) {
    if ("apply" in step) {
      pending.push(step);
      continue;
    }
    const { axes, sign } = step, [axis] = axes;
    if (axes.length === 1 && !fitsTile(target, "complex", [shape[axis]])) {
      flush(false);
      const lines = { outer: product(shape.slice(0, axis)), n: shape[axis], inner: product(shape.slice(axis + 1)) };
      launches.push(...longTransform(target, "spectrum", lines, sign, job.skip));
      continue;
    }
    if (tiled && tiled !== axes) flush(false);
    tiled = axes;
    pending.push(...(sign < 0 ? axes : axes.toReversed()).map((axis) => ({ axis, sign })));
  }
  flush(true);
  return launches;
}

/** X_k = Σ_j x_j exp(sign 2πi j·k/n), with no normalisation. The job's `skip` must not depend on `batch`. */
export function planTransform(target: Target, job: Job, sign: Sign): Launch[] {
  const sets = groupAxes(target, job);
  return schedule(target, job, (sign < 0 ? sets : sets.reverse()).map((axes) => ({ axes, sign })));
}

/** The FFT step: a transform, `fourier` on each mode, and the inverse. `fourier` must divide by the number of points. */
export function planConvolution(target: Target, job: Job, fourier: Visit): Launch[] {
  const sets = groupAxes(target, job);
  const forward = sets.map((axes): Step => ({ axes, sign: -1 }));
  return schedule(target, job, [...forward, fourier, ...sets.toReversed().map((axes): Step => ({ axes, sign: 1 }))]);
}
