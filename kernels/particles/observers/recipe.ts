import { InputError } from "../../core/errors.ts";
import type { Observer } from "../../core/observer.ts";
import type { Param } from "../../core/parameters.ts";
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { Space } from "../space.ts";
import type { System } from "../system.ts";

/** How one observer measures particles. Its code sees the particle `p`, with `p.virial` as well. */
export interface Recipe<T = unknown> {
  /** f32 expressions to sum over each system's particles. */
  readonly sums?: readonly Wgsl[];
  /** How many 32-bit words `each` and `pair` fill in for each system. They start at `results[first]`. */
  readonly words?: number;
  /** Whether those words must start at zero. */
  readonly zeroed?: boolean;
  /** Runs for each particle. */
  readonly each?: Wgsl;
  /** Runs for each neighbor within `range`, with `q`, `j`, `separation` and `r2`. Such a recipe sees no forces. */
  readonly pair?: { readonly range: number; readonly code: Wgsl };
  finish(result: Measured): T;
}

/** What one sample holds of one system. */
export interface Measured {
  readonly sums: number[];
  readonly words: Uint32Array<ArrayBuffer>;
  /** The box at that step. */
  readonly space: Space;
  valueOf(param: Param): number;
}

export function particleObserver<T>(name: string, particles: (system: System) => Recipe<T>): Observer<T> {
  return Object.freeze({ name, particles });
}

/** The part of a recipe that copies `values`, each of `width` components, for every particle in id order. */
export function storeWords({ count }: System, values: readonly Wgsl[], width: number): Pick<Recipe, "words" | "each"> {
  const each = values.length * width;
  const store = (value: Wgsl, at: number): Wgsl[] =>
    Array.from({ length: width }, (_, k) => {
      const word = `&results[first + p.id * ${uint(each)} + ${uint(at * width + k)}]`;
      return wgsl`atomicStore(${word}, bitcast<u32>((${value})${width > 1 && `.${"xyz"[k]}`}));`;
    });
  return { words: count * each, each: wgsl`${values.map(store)}` };
}

const SOURCES = { velocity: "an integrator such as velocityVerlet()", heading: "a stage such as selfPropulsion()" };

/** Refuses an observer of state that this simulation does not keep. */
export function requireState(system: System, name: keyof typeof SOURCES, observer: string): void {
  if (system.state.has(name)) return;
  throw new InputError(`${observer}() needs each particle's ${name}, which comes with ${SOURCES[name]}`);
}
