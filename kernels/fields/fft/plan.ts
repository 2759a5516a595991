/** Whole transforms and convolutions of any size, as lists of passes. The caller's code rides on the first and last. */
import { product } from "../../core/arrays.ts";
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { Sign } from "./butterflies.ts";
import { transformLength, transformLine } from "./lines.ts";
import { CutShape, longChirp, scratchArray } from "./long_axis.ts";
import { type Frame, generatePass, type Launch, needing, type Operation, type Visit } from "./pass.ts";
import { fitsPlane, linesThatFit, type Target } from "./tile.ts";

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

/** Transforms along the axes of one tile, or work on each value. */
type Step = { readonly axes: readonly number[]; readonly sign: Sign } | Visit;

/** Between passes the values lie in a scratch buffer of this name. The transforms inside a long chirp have their own. */
type Relay = "spectrum" | "padded";

/** The same work, for an array whose `point` is the `indexOf(point)` that the visit knows. */
export function renumbered(visit: Visit, indexOf: (point: string) => string): Visit {
  return {
    fetch: visit.fetch && ((point) => visit.fetch!(indexOf(point))),
    apply: (point, ...rest) => visit.apply(indexOf(point), ...rest),
  };
}

class Planner {
  readonly #cut: CutShape;
  /** The forward transform, as sets of axes that one tile can take. Each is a piece of a whole axis or a plane. */
  readonly #sets: { axes: number[]; pieces: number[] }[];

  constructor(readonly target: Target, readonly job: Job, readonly relay: Relay = "spectrum") {
    const { shape, pieces } = this.#cut = new CutShape(target, job.shape, job.axes ?? [...job.shape.keys()].slice(1));
    const plane = pieces.slice(0, 2).flat().reverse();
    const planar = pieces.length > 1 && plane.length === 2 &&
      fitsPlane(target, "complex", plane.map((at) => shape[at]));
    this.#sets = pieces.slice(planar ? 2 : 0).flatMap((pieces) => pieces.map((axis) => ({ axes: [axis], pieces })));
    if (planar) this.#sets.unshift({ axes: plane, pieces: [] });
  }

  transform(sign: Sign): Launch[] {
    const { load, store } = this.job;
    return sign < 0
      ? this.#schedule(load, [...this.#steps(-1), this.#byMode(store)])
      : this.#schedule((point) => load(this.#cut.modeAt(point)), [...this.#steps(1), store]);
  }

  convolution(fourier: Visit): Launch[] {
    return this.#schedule(this.job.load, [
      ...this.#steps(-1),
      this.#byMode(fourier),
      ...this.#steps(1),
      this.job.store,
    ]);
  }

  #steps(sign: Sign): Step[] {
    const steps = this.#sets.flatMap(({ axes, pieces }): Step[] => [
      { axes, sign },
      ...pieces.slice(0, -1).includes(axes[0]) ? [this.#cut.rotation(pieces, axes[0], sign)] : [],
    ]);
    return sign < 0 ? steps : steps.reverse();
  }

  #byMode(visit: Visit): Visit {
    return renumbered(visit, (point) => this.#cut.modeAt(point));
  }

  /** Puts the steps into as few passes as can be. The last step stores the result. */
  #schedule(load: Job["load"], steps: readonly Step[]): Launch[] {
    const { target, job, relay } = this, { shape } = this.#cut, size = product(shape.slice(1)), launches: Launch[] = [];
    const relayed = (point: string): Wgsl => wgsl`${scratchArray(relay)}[batch * ${uint(size)} + ${point}]`;
    const keep: Visit = { apply: (point, value) => wgsl`${relayed(point)} = ${value};` };
    let pending: Operation[] = [], tiled: readonly number[] | undefined;

    const flush = (final: boolean): void => {
      if (launches.length > 0 && pending.length === 0) return;
      const launch = generatePass(target, {
        ...final ? job : { name: job.name, setup: job.setup, skip: job.skip },
        // Work on single values is a transform of length one.
        shape: tiled ? shape : [shape[0], 1, size],
        values: "complex",
        load: launches.length === 0 ? load : relayed,
        operations: [...tiled ? [] : [{ axis: 1, sign: -1 as const }], ...pending, ...final ? [] : [keep]],
      });
      launches.push(
        needing(launch, { constants: this.#cut.constants, scratch: final ? {} : { [relay]: product(shape) } }),
      );
      pending = [], tiled = undefined;
    };

    for (const step of steps) {
      if ("apply" in step) {
        pending.push(step);
        continue;
      }
      const { axes, sign } = step;
      if (axes.length === 1 && linesThatFit(target, transformLength(shape[axes[0]])) === 0) {
        flush(false);
        launches.push(...this.#longPrime(axes[0], sign));
        continue;
      }
      if (tiled && tiled !== axes) flush(false);
      tiled = axes;
      pending.push(...(sign < 0 ? axes : axes.toReversed()).flatMap((axis) => transformLine(axis, shape[axis], sign)));
    }
    flush(true);
    return launches;
  }

  #longPrime(axis: number, sign: Sign): Launch[] {
    const { response, convolution, needs } = longChirp(this.relay, this.#cut.shape, axis, sign, this.job.skip);
    return [
      ...new Planner(this.target, response, "padded").transform(-1),
      ...new Planner(this.target, convolution[0], "padded").convolution(convolution[1]),
    ].map((launch) => needing(launch, needs));
  }
}

/** X_k = Σ_j x_j exp(sign 2πi j·k/n), with no normalisation. The job's `skip` must not depend on `batch`. */
export function planTransform(target: Target, job: Job, sign: Sign): Launch[] {
  return new Planner(target, job).transform(sign);
}

/** The FFT step: a transform, `fourier` on each mode, and the inverse. `fourier` must divide by the number of points. */
export function planConvolution(target: Target, job: Job, fourier: Visit): Launch[] {
  return new Planner(target, job).convolution(fourier);
}
