/** How a billiard is observed. An observer holds one of these recipes under the key `billiard`. */
import type { Observer } from "../../core/observer.ts";
import type { Precision } from "../../core/precision.ts";
import type { Splice, Wgsl } from "../../core/wgsl.ts";
import type { PictureDrawing } from "../../render/paint.ts";
import type { Flight } from "../flight/flight.ts";
import type { VoxelGrid } from "../geometry/voxels.ts";
import type { Locate } from "../geometry/starts.ts";
import type { Point } from "../../shapes/vectors.ts";

/** Sums over the particles at the sampled time. */
export interface Average<T> {
  /** Bodies of functions from `s: Sample` (see sample.ts) to a vec4f. Those of `FLIGHT_TERMS` cost least. */
  readonly terms: readonly Wgsl[];
  result(sums: Point): T;
}

/** What an observer may know of one table. */
export interface TableSetting {
  readonly grid: VoxelGrid;
  readonly precision: Precision;
  /** Of the orbits in a magnetic field, or 0. */
  readonly curvature: number;
  /** Particles in each replica. */
  readonly count: number;
  /** A rough mean free path, to one digit, which scales the observers' defaults. */
  readonly freePath: number;
  readonly locate: Locate;
}

/**
 * Flies copies of some particles on from the sampled time. The hooks keep what they need in `m`, and set `done`.
 * `elapsed(p)` is the time since the sample; it starts below zero, as a particle rests at its last event.
 */
export interface LookAhead {
  /** The first so many particles of each replica, or those with these indices. */
  readonly particles: number | readonly number[];
  /** About how long a copy flies. One that takes over four times the usual number of events for that is given up. */
  readonly time: number;
  /** The names of the `quad` members of `m`. */
  readonly memory: readonly string[];
  readonly declarations?: Splice;
  /**
   * Copies may start elsewhere than at the particles. `quads` then fills an array `launches`, and `code` sets `origin`
   * and `heading` for the number `slot`, or returns.
   */
  readonly launch?: { readonly quads: Float64Array; readonly code: Wgsl };
  /** In place of all that follows, for a particle that is absorbed, lost or pinned. A pinned one adds 0 to the terms. */
  readonly resting?: Splice;
  readonly start?: Splice;
  readonly flight?: Splice;
  readonly bounce?: Splice;
  /** After each dispatch's turns. `sound` says that the copy has not been absorbed or lost. */
  readonly end?: Splice;
  /** Each a vec4f to be summed over the copies that finish. */
  readonly terms?: readonly Wgsl[];
  /** Or else an array `output` for the hooks to fill, with `length` entries for each replica. */
  readonly output?: { readonly type: "atomic<u32>" | "quad"; readonly length: number };
}

/** A look-ahead whose results are read back. */
export interface LookAheadResult<T> extends LookAhead {
  /** Gets one replica's output; or the sums, and then the numbers of copies that finished and that started. */
  result(numbers: ArrayLike<number>, time: number): T;
}

/** A look-ahead whose `output` is drawn where it lies. */
export interface Pictured<T = unknown> {
  readonly lookAhead: LookAhead;
  readonly drawing: PictureDrawing<T>;
}

export type BilliardRecipe<T = unknown> =
  | { readonly average: Average<T> }
  | { readonly ahead: (setting: TableSetting) => LookAheadResult<T> | { readonly known: T } }
  | { readonly drawn: (flight: Flight, setting: TableSetting) => Pictured<T> }
  | { readonly array: ArrayName };

/** What `read` gives for each particle. */
export const ARRAY_NAMES = ["position", "unwrapped", "velocity", "collisions", "fate"] as const;

/** The arrays that a billiard's `read` knows. */
export type ArrayName = "position" | "unwrapped" | "velocity" | "collisions" | "fate";

/** `settings` are its options, as the user gave them. */
export function observer<T>(name: string, billiard: BilliardRecipe<T>, settings?: object): Observer<T> {
  return { name, settings, billiard } as Observer<T>;
}
