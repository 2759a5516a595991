/** Whole transforms and convolutions of any size, as lists of passes. The caller's code rides on the first and last. */
import { product } from "../core/arrays.ts";
import { uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import type { Sign } from "./butterflies.ts";
import type { FftArrays, FftJob } from "./codegen/operations.ts";
import { fitsTile, transformLine } from "./lines.ts";
import { CutShape, longChirp, scratchArray } from "./long_axis.ts";
import { generatePass, type Launch, needing, type Operation, type PointVisit, type Position } from "./pass.ts";
import { fitsPlane, type Target } from "./tile.ts";

/** Transforms along the axes of one tile, or work on each value. */
type Step = { readonly axes: readonly number[]; readonly sign: Sign } | PointVisit;

/** Between passes the values lie in a scratch buffer of this name. The transforms inside a long chirp have their own. */
type Relay = "spectrum" | "padded" | "commonSpectrum";

/** The same work, for an array whose points and their indices the visit knows by other numbers. */
export function renumbered(
  visit: PointVisit,
  pointOf: (point: string) => string,
  indicesOf: (indices: readonly string[]) => readonly string[],
): PointVisit {
  const moved = (position: Position): Position => ({ ...position, indices: indicesOf(position.indices) });
  return {
    when: visit.when,
    fetch: visit.fetch && ((point, position) => visit.fetch!(pointOf(point), moved(position))),
    apply: (point, value, fetched, held, position) =>
      visit.apply(pointOf(point), value, fetched, held, moved(position)),
  };
}

class Planner {
  readonly #cut: CutShape;
  /** The forward transform, as sets of axes that one tile can take. Each is a piece of a whole axis or a plane. */
  readonly #sets: { axes: number[]; pieces: number[] }[];

  constructor(readonly target: Target, readonly job: FftArrays, readonly relay: Relay = "spectrum") {
    const { shape, pieces } = this.#cut = new CutShape(target, job.shape, job.axes ?? [...job.shape.keys()].slice(1));
    const plane = pieces.slice(0, 2).flat().reverse();
    const planar = pieces.length > 1 && plane.length === 2 &&
      fitsPlane(target, "complex", plane.map((at) => shape[at]));
    this.#sets = pieces.slice(planar ? 2 : 0).flatMap((pieces) => pieces.map((axis) => ({ axes: [axis], pieces })));
    if (planar) this.#sets.unshift({ axes: plane, pieces: [] });
  }

  transform({ load, store }: FftJob, sign: Sign): Launch[] {
    return sign < 0
      ? this.#schedule(this.#loading(load), [...this.#steps(-1), this.#byMode(store)])
      : this.#schedule(this.#loading(load, true), [...this.#steps(1), this.#byPoint(store)]);
  }

  convolution({ load, store }: FftJob, fourier: PointVisit): Launch[] {
    return this.#schedule(this.#loading(load), [
      ...this.#steps(-1),
      this.#byMode(fourier),
      ...this.#steps(1),
      this.#byPoint(store),
    ]);
  }

  /** The passes of a convolution that come before the one with the modes. They leave their values in the relay. */
  beforeModes(load: FftJob["load"]): Launch[] {
    const steps = this.#steps(-1).slice(0, -1);
    return steps.length > 0 ? this.#schedule(this.#loading(load), [...steps, this.#keep]) : [];
  }

  /** The other passes. */
  fromModes({ load, store }: FftJob, fourier: PointVisit): Launch[] {
    return this.#schedule(this.#loading(load), [
      ...this.#steps(-1).slice(-1),
      this.#byMode(fourier),
      ...this.#steps(1),
      this.#byPoint(store),
    ]);
  }

  cycle(turn: readonly PointVisit[], fourier: PointVisit): Launch[] {
    const back = this.#steps(1);
    const last = back.splice(-1);
    return this.#schedule(
      this.#relayed,
      [...last, ...turn, ...this.#steps(-1), this.#byMode(fourier), ...back],
      turn[0],
    );
  }

  #steps(sign: Sign): Step[] {
    const steps = this.#sets.flatMap(({ axes, pieces }): Step[] => [
      { axes, sign },
      ...pieces.slice(0, -1).includes(axes[0]) ? [this.#cut.rotation(pieces, axes[0], sign)] : [],
    ]);
    return sign < 0 ? steps : steps.reverse();
  }

  #byMode(visit: PointVisit): PointVisit {
    return renumbered(visit, (point) => this.#cut.modeAt(point), (indices) => this.#cut.wholeIndices(indices, true));
  }

  #byPoint(visit: PointVisit): PointVisit {
    return renumbered(visit, (point) => point, (indices) => this.#cut.wholeIndices(indices, false));
  }

  #loading(load: FftJob["load"], modes = false): FftJob["load"] {
    return (point, position) => {
      const indices = this.#cut.wholeIndices(position.indices, modes);
      return load(modes ? this.#cut.modeAt(point) : point, { ...position, indices });
    };
  }

  readonly #relayed = (point: string): Wgsl =>
    wgsl`${scratchArray(this.relay)}[batch * ${uint(product(this.job.shape.slice(1)))} + ${point}]`;

  readonly #keep: PointVisit = { apply: (point, value) => wgsl`${this.#relayed(point)} = ${value};` };

  /** Puts the steps into as few passes as can be. The last step stores the result; with a `turn`, the relay keeps it. */
  #schedule(load: FftJob["load"], steps: readonly Step[], turn?: PointVisit): Launch[] {
    const { target, job, relay } = this;
    const { shape, constants } = this.#cut;
    const launches: Launch[] = [];
    let pending: Operation[] = [];
    let tiled: readonly number[] | undefined;

    const flush = (stored: boolean): void => {
      if (load === this.#relayed && pending.length === 0) return;
      const framed = turn ? pending.includes(turn) : stored;
      const relaying = !stored || load === this.#relayed;
      const launch = generatePass(target, {
        ...framed ? job : { name: job.name, setup: job.setup, skip: job.skip },
        // Work on single values is a transform of length one.
        shape: tiled ? shape : [shape[0], 1, ...shape.slice(1)],
        values: "complex",
        load,
        operations: [...tiled ? [] : [{ axis: 1, sign: -1 as const }], ...pending, ...stored ? [] : [this.#keep]],
      });
      launches.push(needing(launch, { constants, scratch: relaying ? { [relay]: product(shape) } : {} }));
      pending = [];
      tiled = undefined;
      load = this.#relayed;
    };

    for (const step of steps) {
      if ("apply" in step) {
        pending.push(step);
        continue;
      }
      const { axes, sign } = step;
      if (axes.length === 1 && !fitsTile(target, shape[axes[0]])) {
        flush(false);
        launches.push(...this.#longPrime(axes[0], sign));
        continue;
      }
      if (tiled && tiled !== axes) flush(false);
      tiled = axes;
      pending.push(...(sign < 0 ? axes : axes.toReversed()).flatMap((axis) => transformLine(axis, shape[axis], sign)));
    }
    flush(!turn);
    return launches;
  }

  /** These passes mix the lines of all arrays, so they do without `skip`. They change only scratch buffers. */
  #longPrime(axis: number, sign: Sign): Launch[] {
    const { target, relay } = this;
    const { response, convolutions, fourier, needs } = longChirp(target, relay, this.#cut.shape, axis, sign);
    return [
      ...new Planner(target, response, "padded").transform(response, -1).map((launch) => ({ ...launch, once: true })),
      ...convolutions.flatMap((job) => new Planner(target, job, "padded").convolution(job, fourier)),
    ].map((launch) => needing(launch, needs));
  }
}

/** X_k = Σ_j x_j exp(sign 2πi j·k/n), with no normalisation. */
export function planTransform(target: Target, job: FftJob, sign: Sign): Launch[] {
  return new Planner(target, job).transform(job, sign);
}

/** The FFT step: a transform, `fourier` on each mode, and the inverse. `fourier` must divide by the number of points. */
export function planConvolution(target: Target, job: FftJob, fourier: PointVisit): Launch[] {
  return new Planner(target, job).convolution(job, fourier);
}

/**
 * An FFT step for several channels with one input, which share what they can of its transform. The channels lie along
 * `channelAxis`, which is not transformed. `load` is given points of the shape that lacks it.
 */
export function planChannels(target: Target, job: FftJob, channelAxis: number, fourier: PointVisit): Launch[] {
  const { name, setup, skip, axes, shape } = job;
  const input = { name, setup, skip, axes, shape: shape.with(channelAxis, 1) };
  const relay = "commonSpectrum";
  // As the last axis, the channels would change how the others are cut.
  const isLast = product(shape.slice(channelAxis + 1)) === 1;
  const first = isLast ? [] : new Planner(target, input, relay).beforeModes(job.load);
  const size = uint(product(input.shape.slice(1)));
  const load: FftJob["load"] = (point, position) => {
    const indices = position.indices.with(channelAxis - 1, "0u");
    const common = withoutAxis(shape, channelAxis, point);
    return first.length > 0
      ? wgsl`${scratchArray(relay)}[batch * ${size} + ${common}]`
      : job.load(common, { ...position, indices });
  };
  if (first.length === 0) return planConvolution(target, { ...job, load }, fourier);
  const rest = new Planner(target, job).fromModes({ ...job, load }, fourier);
  return [...first.map((launch) => needing(launch, { scratch: { [relay]: product(input.shape) } })), ...rest];
}

/** The flat index that `point` has once an axis is taken out of the shape. */
export function withoutAxis(shape: readonly number[], axis: number, point: string): string {
  const stride = product(shape.slice(axis + 1));
  return `(${point} / ${uint(stride * shape[axis])} * ${uint(stride)} + ${point} % ${uint(stride)})`;
}

/** The FFT step begun at its last pass, which does the visits of `turn`. Only the scratch buffer holds the values. */
export function planComplexCycle(
  target: Target,
  arrays: FftArrays,
  turn: readonly PointVisit[],
  fourier: PointVisit,
): Launch[] {
  return new Planner(target, arrays).cycle(turn, fourier);
}
