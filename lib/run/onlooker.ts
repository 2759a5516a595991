/**
 * How a live view takes part in a run. It looks at the ends of blocks, where timing puts them, and may hold the run
 * back. Neither shows in a result, and its failures are its own affair.
 */
import type { ArrayData } from "../../kernels/core/observer.ts";
import type { UnitNames } from "../../kernels/core/units.ts";
import type { Probe } from "./model.ts";

/** One look at the model. */
export interface Glance {
  readonly probe: Probe;
  /** `sample` decodes the probe's values, by observer and then by system. */
  see(sample: () => Promise<{ readonly step: number; readonly values: unknown[][] }>): Promise<void>;
}

export interface Onlooker {
  /** The most steps that may follow `step` in one block. Zero pauses the run. */
  allowance(step: number): Promise<number>;
  /** Called while the run is paused at `step`, with nothing under way. Resolves when it is worth asking again. */
  wait(step: number, signal?: AbortSignal): Promise<void>;
  /** The look to take at `step`, if one is due. Every earlier one has been submitted or dropped. */
  glance(step: number): Promise<Glance | undefined>;
  /** Is told for how many milliseconds the host had nothing to do while a block ran. */
  idled(milliseconds: number): void;
  /** Is shown what the run itself observed at one step, with a row for each system, and the columns' units. */
  note(rows: readonly Record<string, unknown>[], units: UnitNames): void;
}

/** Where an iterative solver stands. Of several systems, this is the first. */
export interface SolverProgress {
  readonly iteration: number;
  readonly residual: number;
  /** The field to draw, which is read back only if someone is looking. */
  readonly field: { readonly name: string; readonly box: readonly number[]; read(): Promise<ArrayData> };
}

/** A solver awaits each of these between its iterations, so they may hold it back. */
export const solverOnlookers: Set<(progress: SolverProgress) => Promise<void>> = new Set();
