import { InputError } from "../../core/errors.ts";
import type { ArrayData, Observer } from "../../core/observer.ts";
import type { Param } from "../../core/parameters.ts";
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { Launch } from "../../fft/pass.ts";
import type { Target } from "../../fft/tile.ts";
import type { PictureDrawing } from "../../render/paint.ts";
import type { Space } from "../system/space.ts";
import type { System, Tallies } from "../system/system.ts";
import { rowOf } from "../population/tallies.ts";
import { inRows } from "../population/members.ts";

/** How one observer measures particles. Its code sees the particle `p`, with `p.virial` as well. */
export interface Recipe<T = unknown> {
  /** f32 expressions to sum over each system's particles. */
  readonly sums?: readonly Wgsl[];
  /** How many 32-bit words `each` and `pair` fill in for each system. They start at `results[first]`. */
  readonly words?: number;
  /** If they are this many for each particle's row. Then `finish` gets only those of the living, in id order. */
  readonly wordsEach?: number;
  /** Whether `finish` needs the `rows` and `ids` of a system with turnover. `wordsEach` implies it. */
  readonly listsParticles?: boolean;
  /** Whether those words, and its own empty `buffers`, must start at zero. */
  readonly zeroed?: boolean;
  /** Whether its own `buffers` keep their contents from one sample of a run to the next, although it is `zeroed`. */
  readonly lasting?: boolean;
  /** How many counters `tally` and `accumulate` fill in for each system. They start at `firstCounter`. */
  readonly counters?: number;
  /** Runs for each particle, before its `sums` are taken. */
  readonly each?: Wgsl;
  /** Runs once for each system, even if that has no particles. */
  readonly once?: Wgsl;
  /** Runs before `each`. Such a recipe sees no forces. */
  readonly pair?: PairSearch;
  /** Buffers of its own by name: their contents, or their bytes. Its code declares them. */
  readonly buffers?: Readonly<Record<string, number | ArrayBufferView<ArrayBuffer>>>;
  /** Kernels that run once every particle has had its turn. */
  readonly passes?: readonly (Pass | TransformPasses)[];
  /** How often the passes are gone through. Default 1. */
  readonly rounds?: number;
  /** Declarations that its kernel has in place of those of these functions, which hooks call. */
  readonly redefines?: ReadonlyMap<Wgsl, Wgsl>;
  /** The f32 variables beside `p` that those set while the forces are evaluated. */
  readonly handedOver?: readonly Wgsl[];
  /** The picture that its code draws on the film. That gives the value, in place of `finish`. It needs `buffers`. */
  readonly drawing?: PictureDrawing<unknown>;
  finish(result: Measured): T;
}

export interface PairSearch {
  /** The observer's name and its option for the range, for messages. */
  readonly what: string;
  readonly range: number;
  /** Runs for each neighbor within the range, with `q`, `j`, `separation` and `r2`. */
  readonly code: Wgsl;
  /** Whether `code` is to meet each pair only once, from either end. Then it must keep nothing for `each` or `sums`. */
  readonly unordered?: boolean;
  /** The fields of `q` that `code` reads beside its place and its type. */
  readonly reads?: readonly string[];
  /** Calls `searchWithin(radius)` as often as it needs. Then `range` is only the usual radius, and is not checked. */
  readonly search?: Wgsl;
}

/** A kernel that sees the box, the current state and its recipe's words and counters. */
export interface Pass {
  /** How many threads each system gets. */
  readonly items: number;
  /** Runs with `system` and `item`. */
  readonly code: Wgsl;
  /** Whether it also sees what a `control` hook does. */
  readonly seesStages?: boolean;
}

/** The passes of a Fourier transform between a recipe's buffers. */
export type TransformPasses = (target: Target) => Launch[];

/** What one sample holds of one system. */
export interface Measured {
  readonly sums: number[];
  readonly words: Uint32Array<ArrayBuffer>;
  readonly counters: Float64Array;
  /** The system's number, and that of its particles. */
  readonly index: number;
  readonly count: number;
  /** Only a population has one. */
  readonly tallies?: Tallies;
  /** With turnover: the ids of the living in ascending order, and their rows. */
  readonly ids?: Uint32Array;
  readonly rows?: Uint32Array;
  /** The box at that step. */
  readonly space: Space;
  readonly time: number;
  valueOf(param: Param): number;
}

/** `settings` are the options as the user gave them, if it takes any. */
export function particleObserver<T>(
  name: string,
  particles: (system: System) => Recipe<T>,
  settings?: unknown,
): Observer<T> {
  return Object.freeze({ name, particles, settings });
}

/** The part of a recipe that copies `values`, each of `width` components, for every particle in id order. */
export function storeWords(
  system: System,
  values: readonly Wgsl[],
  width: number,
): Pick<Recipe, "words" | "wordsEach" | "each"> {
  const each = values.length * width;
  const store = (value: Wgsl, at: number): Wgsl[] =>
    Array.from({ length: width }, (_, k) => {
      const word = `&results[first + ${rowOf(system)} * ${uint(each)} + ${uint(at * width + k)}]`;
      return wgsl`atomicStore(${word}, bitcast<u32>((${value})${width > 1 && `.${"xyzw"[k]}`}));`;
    });
  return { words: system.count * each, wordsEach: each, each: wgsl`${values.map(store)}` };
}

/** A value that follows from a sample's tallies. Without a population it is worked out only once. */
export function byTallies<T>({ population }: System, of: (tallies?: Tallies) => T): (result: Measured) => T {
  const fixed = population ? undefined : of();
  return ({ tallies }) => fixed ?? of(tallies);
}

/** A recipe's value, given all of its words. */
export function finished<T>({ wordsEach, finish }: Recipe<T>, result: Measured): T {
  if (!wordsEach) return finish(result);
  const { words, rows, count } = result;
  return finish({ ...result, words: rows ? inRows(words, rows, wordsEach) : words.subarray(0, count * wordsEach) });
}

const SOURCES = { velocity: "an integrator such as velocityVerlet()", heading: "a stage such as selfPropulsion()" };

/** Refuses an observer of state that this simulation does not keep. */
export function requireState(system: System, name: keyof typeof SOURCES, observer: string): void {
  if (system.state.has(name)) return;
  throw new InputError(`${observer}() needs each particle's ${name}, which comes with ${SOURCES[name]}`);
}

/** Values along an axis, which plots take for their x. */
export function curve(data: Float64Array, name: string, place: (at: number) => number): ArrayData {
  return { data, shape: [data.length], axis: { name, values: Array.from(data, (_, at) => place(at)) } };
}
