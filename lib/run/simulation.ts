import { range } from "../../kernels/core/arrays.ts";
import type { ArrayData, Observer } from "../../kernels/core/observer.ts";
import type { BaseUnits } from "../../kernels/core/units.ts";
import { NdArray } from "../data/nd_array.ts";
import type { Table } from "../data/table.ts";
import { describe } from "./describe.ts";
import { DISPLAY, factsHtml, type MediaBundle } from "../figures/html.ts";
import type { AdapterInfo } from "../gpu/device.ts";
import type { Checkpoint } from "../data/checkpoint.ts";
import type { RunClock } from "./clock.ts";
import { type Calls, Engine } from "./engine.ts";
import type { Model } from "./model.ts";
import { checkObservers, type Observers, type Row, type RunOptions, type Values } from "./run_options.ts";

/** What surrounds simulations: a notebook or an experiment. */
export interface Adopter {
  /** Is told of each new simulation. What it returns gets the simulation's calls in place of `engine`. */
  adopt(sim: Simulation, engine: Engine): Calls | undefined;
}

export const adopters: Set<Adopter> = new Set();

/** For a live view, which takes part in a simulation's runs. */
export const engines: WeakMap<Simulation, Engine> = new WeakMap();

/**
 * A simulation of any model, with the methods that run, measure and checkpoint it. Calls on one simulation are carried
 * out in the order in which they were made.
 *
 * @example
 * ```ts
 * import { flockWidth, type Simulation, vFormation } from "../../mod.ts";
 *
 * await using sim: Simulation = await vFormation({ start: 15 });
 * const log = await sim.run(100, { every: 10, observe: { width: flockWidth() } });
 * ```
 */
export abstract class Simulation implements AsyncDisposable, Disposable {
  readonly #model: Model;
  readonly #clock: RunClock;
  readonly #calls: Calls;

  /** Each model's own function, such as `particles`, makes its simulations. @internal */
  constructor(model: Model) {
    const engine = new Engine(model, this);
    engines.set(this, engine);
    this.#model = model;
    this.#clock = engine.clock;
    this.#calls = [...adopters].map((adopter) => adopter.adopt(this, engine)).find(Boolean) ?? engine;
  }

  /** The number of steps taken. */
  get step(): number {
    return this.#clock.step;
  }

  /** The simulated time, of the first system if `dt` is swept. */
  get time(): number {
    return this.#clock.timeOf(0);
  }

  /** The replica and swept values of each system, in the order that `measure` and `read` use. */
  get systems(): Record<string, number>[] {
    const { ensemble } = this.#model;
    return range(ensemble.size).map((system) => ensemble.labels(system));
  }

  /** The names of its units, as far as they are known. Its logs and pictures label their figures with them. */
  get units(): BaseUnits {
    const { length, time, energy } = this.#model.units ?? {};
    return { ...length && { length }, ...time && { time }, ...energy && { energy } };
  }

  /** The GPU that runs it. */
  get adapter(): AdapterInfo {
    return this.#model.workspace.device.adapter;
  }

  /** The bytes of GPU memory that it holds now. */
  get memory(): number {
    return this.#model.workspace.bytes;
  }

  /** The shader that takes a step. */
  get source(): string {
    return this.#model.source;
  }

  /** Its size, stages, step and adapter, in words. */
  get facts(): Record<string, string> {
    return describe(this.constructor.name, this.#model, this.#clock);
  }

  /** Its `facts`, a line for each. */
  toString(): string {
    return Object.entries(this.facts).map(([name, text]) => `${name}: ${text}`).join("\n");
  }

  /** How a notebook shows it. @internal */
  [DISPLAY](): MediaBundle {
    return { "text/plain": this.toString(), "text/html": factsHtml(this.facts).text };
  }

  /** Takes `steps` steps and returns a row for each sample and system. A `RunError` carries the rows so far as `log`. */
  run<O extends Observers>(steps: number, options?: RunOptions<O>): Promise<Table<Row<O>>> {
    return this.#calls.run(steps, options) as Promise<Table<Row<O>>>;
  }

  /**
   * Like `run`, but hands out each row as it comes. Inside the loop and after leaving it, the simulation stands at the
   * step of the last row handed out, so it can be read, steered with knobs or stopped there.
   */
  async *stream<O extends Observers>(steps: number, options?: RunOptions<O>): AsyncGenerator<Row<O>, void> {
    for await (const rows of this.#calls.stream(steps, options)) yield* rows as Row<O>[];
  }

  /** Measures the present state. With several systems, each value is a list with one entry for each of `systems`. */
  async measure<O extends Observers>(observers: O): Promise<Values<O>> {
    const checked = checkObservers("measure", observers);
    const values = await this.#calls.measure(checked);
    const entries = Object.keys(checked).map((name, at) => [name, values[at].length > 1 ? values[at] : values[at][0]]);
    return Object.fromEntries(entries);
  }

  /** Its complete state, for `save` and {@linkcode Simulation.restore}. Taking it does not change the trajectory. */
  checkpoint(): Promise<Checkpoint> {
    return this.#calls.checkpoint();
  }

  /**
   * Goes to the step of a checkpoint, and sets the knobs as they were there. A checkpoint of a simulation with other
   * settings is refused, with the first difference named.
   */
  restore(checkpoint: Checkpoint | object): Promise<void> {
    // The type of what `load` gives is known only if its path is a literal.
    return this.#calls.restore(checkpoint as Checkpoint);
  }

  /** An array observer's value, with a first axis over the systems if there are several. @internal */
  protected async readArray(
    observer: Observer<ArrayData>,
    stack: (arrays: NdArray[]) => NdArray = NdArray.stack,
  ): Promise<NdArray> {
    const [arrays] = await this.#calls.measure({ observer }) as NdArray[][];
    return arrays.length > 1 ? stack(arrays) : arrays[0];
  }

  /**
   * Runs `work` after all earlier calls, with the GPU at `step` and the knobs applied. A resumed experiment skips it and
   * gets its value from before, so that must be plain data, and all else that it changes must be in the checkpoint.
   * `settings` are the caller's arguments, which a resumed script must give again.
   * @internal
   */
  protected exclusively<T>(work: () => Promise<T>, settings?: object): Promise<T> {
    return this.#calls.exclusively(work, settings);
  }

  /** Like `exclusively`, for `work` that changes nothing, so that a finished experiment can be taken further. @internal */
  protected inspect<T>(work: () => Promise<T>): Promise<T> {
    return this.#calls.inspect(work);
  }

  /** Frees the GPU memory. `using` and `await using` call this. */
  dispose(): void {
    this.#calls.dispose();
  }

  /** Frees the GPU memory. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Frees the GPU memory once the calls made so far are done. */
  async [Symbol.asyncDispose](): Promise<void> {
    try {
      await this.#calls.finish();
    } finally {
      this.dispose();
    }
  }
}
