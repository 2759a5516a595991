import { InputError, quoted, RunError } from "../../kernels/core/errors.ts";
import type { ArrayData, Observer } from "../../kernels/core/observer.ts";
import { isArrayData, NdArray } from "../data/nd_array.ts";
import { Table } from "../data/table.ts";
import { describe } from "../display/describe.ts";
import { DISPLAY, factsHtml, type MediaBundle } from "../display/html.ts";
import { inNotebook } from "../display/notebook/kernel.ts";
import { dropTrace, track } from "../display/notebook/memory.ts";
import { surviveInterrupts, watched } from "../display/notebook/watch.ts";
import type { AdapterInfo } from "../gpu/device.ts";
import type { Workspace } from "../gpu/workspace.ts";
import { Checkpoint, type CheckpointDescription } from "../io/checkpoint.ts";
import { BlockRunner, type Sample, sampleNow } from "./blocks.ts";
import { difference, identify } from "./identity.ts";
import type { Developed, Model, Probe } from "./model.ts";
import { flushing, recorded } from "./recorder.ts";
import {
  checkObservers,
  type Observers,
  planRun,
  type Row,
  type RunOptions,
  type RunPlan,
  type Values,
} from "./run_options.ts";
import { Saved } from "./saved.ts";
import { Snapshot } from "./snapshot.ts";

// How far a stream lets the GPU run ahead of its reader: a pause each time, against a replay if the reader steps in.
const AHEAD_SECONDS = 2;

/** Each gets a last look at every simulation that `await using` is about to free. */
export const witnesses: Set<(sim: Simulation) => Promise<void>> = new Set();

/** What every model can do. Calls on one simulation take their turns in order. */
export abstract class Simulation implements AsyncDisposable, Disposable {
  readonly #model: Model;
  readonly #runner: BlockRunner;
  #step = 0;
  /** Each system's time at the step where the knobs were last turned. */
  #epoch: { step: number; times: number[] };
  #knobsPending = false;
  /** Set while the GPU may be past `#step`; it leads back. */
  #ahead?: Snapshot;
  /** Counts the calls, so that a stream notices when another has come between two of its rows. */
  #turns = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #disposed = false;

  /** Each model's own function, such as `particles`, makes its simulations. @internal */
  constructor(model: Model) {
    this.#model = model;
    this.#runner = new BlockRunner(model);
    this.#epoch = { step: 0, times: Array(model.ensemble.size).fill(0) };
    if (inNotebook()) surviveInterrupts(), track(this, model.workspace);
  }

  /** The number of steps taken. */
  get step(): number {
    return this.#step;
  }

  /** The simulated time, of the first system if `dt` is swept. */
  get time(): number {
    return this.#timeOf(0, this.#step);
  }

  /** The replica and swept values of each system, in the order that `measure` and `read` use. */
  get systems(): Record<string, number>[] {
    return this.#epoch.times.map((_, system) => this.#model.ensemble.labels(system));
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
    return describe(this, this.#model);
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
    return this.exclusively(async () => {
      using plan = watched(planRun("run", this.#step, steps, options, this.#keys));
      const rows: Row<O>[] = [];
      const log = new Table([...this.#keys, ...Object.keys(plan.observe)], rows, this.#keys);
      using scratch = this.#model.workspace.child();
      const probe = await this.#probe(plan.observe, scratch), report = reporter(plan);
      await using _files = flushing(plan.observe);
      const keep = async (sample: Sample): Promise<void> =>
        (await this.#rows<O>(plan, sample)).forEach((row) => rows.push(row));
      if (plan.initial) await keep(await this.#sample(probe));
      const sampling = { probe, schedule: plan.schedule };
      for await (const { step, samples, error } of this.#runner.run({ ...plan, sampling, report })) {
        this.#step = step;
        for (const sample of samples) await keep(sample);
        if (error) throw error instanceof RunError ? Object.defineProperty(error, "log", { value: log }) : error;
      }
      return log;
    });
  }

  /**
   * Like `run`, but hands out each row as it comes. Inside the loop and after leaving it, the simulation stands at the
   * step of the last row handed out, so it can be read, steered with knobs or stopped there.
   */
  async *stream<O extends Observers>(steps: number, options?: RunOptions<O>): AsyncGenerator<Row<O>, void> {
    using scratch = this.#model.workspace.child();
    const snapshot = new Snapshot(this.#model);
    using stack = new DisposableStack();
    const [plan, probe] = await this.exclusively(async () => {
      const plan = stack.use(watched(planRun("stream", this.#step, steps, options, this.#keys)));
      return [plan, await this.#probe(plan.observe, scratch)] as const;
    });
    const { schedule, signal } = plan, report = reporter(plan);
    await using _files = flushing(plan.observe);
    try {
      if (plan.initial) yield* await this.#rows<O>(plan, await this.exclusively(() => this.#sample(probe)));
      // The GPU runs ahead for as long as the reader has left the simulation alone.
      let lead = 0;
      while (this.#step < plan.to && !signal?.aborted) {
        const from = this.#step, to = Math.min(schedule(from + Math.max(lead - 1, 0)), plan.to);
        const turn = await this.exclusively(async () => {
          await snapshot.take(from);
          this.#ahead = snapshot;
          return this.#turns;
        });
        const disturbed = (): boolean => this.#turns !== turn || this.#model.ensemble.knobsTurned;
        const outcomes = this.#runner.run({ from, to, sampling: { probe, schedule }, signal, report });
        try {
          let reached = from, error: unknown;
          blocks: while (!error) {
            const { done, value } = await this.#inTurn(() =>
              disturbed() ? outcomes.return(undefined) : outcomes.next()
            );
            if (done || disturbed()) break;
            ({ step: reached, error } = value);
            for (const sample of value.samples) {
              this.#step = sample.step;
              if (sample.step === to) this.#ahead = undefined;
              yield* await this.#rows<O>(plan, sample);
              if (disturbed()) break blocks;
            }
          }
          lead = disturbed() ? 0 : Math.min(4 * (to - from), Math.ceil(AHEAD_SECONDS * this.#runner.stepsPerSecond));
          if (disturbed()) continue;
          this.#step = reached, this.#ahead = undefined;
          if (error) throw error;
        } finally {
          await outcomes.return(undefined);
        }
      }
    } finally {
      if (this.#ahead !== snapshot) snapshot[Symbol.dispose]();
    }
  }

  /** Measures the present state. With several systems, each value is a list with one entry for each of `systems`. */
  async measure<O extends Observers>(observers: O): Promise<Values<O>> {
    const checked = checkObservers("measure", observers), values = await this.#measure(checked);
    const entries = Object.keys(checked).map((name, at) => [name, values[at].length > 1 ? values[at] : values[at][0]]);
    return Object.fromEntries(entries);
  }

  /** All that decides its future, for `save` and {@linkcode restore}. */
  checkpoint(): Promise<Checkpoint> {
    return this.exclusively(async () => {
      const { ensemble, checkpoints } = this.#model, { step, time } = this;
      const { arrays, values = {} } = await checkpoints!.take(step);
      const epochTime = { data: new Float64Array(this.#epoch.times), shape: [ensemble.size] };
      const knobs = ensemble.knobs.map((knob) => ensemble.value(knob, 0));
      return new Checkpoint(
        { version: 1, simulation: this.#identity(), step, time, knobs, epochStep: this.#epoch.step, values },
        Object.fromEntries(Object.entries({ ...arrays, epochTime }).map(([name, array]) => [name, new NdArray(array)])),
      );
    });
  }

  /** Goes back, or forward, to a checkpoint of a simulation with the same settings. Its knobs are set as they were. */
  restore(checkpoint: Checkpoint): Promise<void> {
    return this.exclusively(async () => {
      if (!(checkpoint instanceof Checkpoint)) {
        throw new InputError(`restore: expected a checkpoint, as in await load("run.npz"), got ${quoted(checkpoint)}`);
      }
      const { ensemble, checkpoints } = this.#model, { simulation, step, epochStep, knobs } = checkpoint.description;
      const differs = difference(simulation, this.#identity());
      if (differs) throw new InputError(`restore: the checkpoint is of another simulation: ${differs}`);
      const saved = new Saved(checkpoint), times = [...saved.finite("epochTime", Float64Array, [ensemble.size])];
      const commit = checkpoints!.accept(saved);
      ensemble.knobs.forEach((knob, at) => knob.set(knobs[at]));
      ensemble.applyKnobs();
      await commit();
      this.#step = step, this.#epoch = { step: epochStep, times };
    });
  }

  #identity(): CheckpointDescription["simulation"] {
    const { ensemble, checkpoints } = this.#model;
    if (!checkpoints) throw new InputError("this model has no checkpoints");
    const settings = { ...checkpoints.settings(), replicas: ensemble.replicas };
    return identify(settings, ensemble) as CheckpointDescription["simulation"];
  }

  /** An array observer's value, with a first axis over the systems if there are several. @internal */
  protected async readArray(observer: Observer<ArrayData>): Promise<NdArray> {
    const [arrays] = await this.#measure({ observer }) as NdArray[][];
    return arrays.length > 1 ? NdArray.stack(arrays) : arrays[0];
  }

  /** Runs `work` after all earlier calls, with the GPU at `step` and the knobs applied. @internal */
  protected exclusively<T>(work: () => Promise<T>): Promise<T> {
    this.#turns++;
    return this.#inTurn(async () => {
      await this.#catchUp();
      await this.#applyKnobs();
      return work();
    });
  }

  /** Frees the GPU memory. `using` and `await using` call this. */
  dispose(): void {
    this.#disposed = true;
    this.#model.workspace[Symbol.dispose]();
  }

  /** Frees the GPU memory. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Frees the GPU memory once the calls made so far are done. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.#queue;
    try {
      if (!this.#disposed) { for (const witness of witnesses) await witness(this); }
    } finally {
      this.dispose();
    }
  }

  get #keys(): string[] {
    return ["step", "time", "replica", ...this.#model.ensemble.swept];
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(() => {
      if (this.#disposed) throw new InputError("this simulation has been disposed of: make a new one");
      return work();
    });
    this.#queue = result.catch(dropTrace);
    return result;
  }

  /** Undoes what a stream ran ahead. The replay is exact, since a trajectory does not depend on how it is cut. */
  async #catchUp(): Promise<void> {
    if (!this.#ahead) return;
    using snapshot = this.#ahead;
    this.#ahead = undefined;
    await Array.fromAsync(this.#runner.run({ from: await snapshot.restore(), to: this.#step }));
  }

  async #applyKnobs(): Promise<void> {
    if (this.#model.ensemble.knobsTurned) {
      this.#epoch = { step: this.#step, times: this.#epoch.times.map((_, system) => this.#timeOf(system, this.#step)) };
      this.#model.ensemble.applyKnobs();
      this.#knobsPending = true;
    }
    if (this.#knobsPending) await this.#model.retune(this.#step);
    this.#knobsPending = false;
  }

  #timeOf(system: number, step: number): number {
    const { ensemble, dt } = this.#model;
    // Fifteen digits, so that 3 steps of 0.1 read 0.3.
    return Number((this.#epoch.times[system] + (step - this.#epoch.step) * ensemble.value(dt, system)).toPrecision(15));
  }

  #measure(observers: Observers): Promise<unknown[][]> {
    return this.exclusively(async () => {
      using scratch = this.#model.workspace.child();
      await using _files = flushing(observers);
      const values = await recorded(observers, await this.#sample(await this.#probe(observers, scratch)));
      return values.map((bySystem) => bySystem.map(wrapArray));
    });
  }

  async #probe(observers: Observers, workspace: Workspace): Promise<Probe> {
    const list: (Observer & Partial<Developed<unknown>>)[] = Object.values(observers), model = this.#model;
    if (list.length === 0) return { outputs: [], record() {}, decode: () => [] };
    const probe = await model.probe(list, workspace);
    const developed = (bySystem: unknown[], at: number): unknown[] =>
      list[at].develop ? bySystem.map((value) => list[at].develop!(value, model)) : bySystem;
    return {
      outputs: probe.outputs,
      record: (commands, step) => probe.record(commands, step),
      decode: async (outputs, step) => (await probe.decode(outputs, step)).map(developed),
    };
  }

  #sample(probe: Probe): Promise<Sample> {
    return sampleNow(this.#model.workspace, probe, this.#step);
  }

  async #rows<O extends Observers>({ observe }: RunPlan, sample: Sample): Promise<Row<O>[]> {
    const { step } = sample, values = await recorded(observe, sample);
    return this.#epoch.times.map((_, system) => {
      const measured = Object.keys(observe).map((name, at) => [name, wrapArray(values[at][system])]);
      const labels = this.#model.ensemble.labels(system);
      return { step, time: this.#timeOf(system, step), ...labels, ...Object.fromEntries(measured) };
    });
  }
}

function wrapArray(value: unknown): unknown {
  return isArrayData(value) ? new NdArray(value) : value;
}

function reporter({ from, to, progress }: RunPlan): (step: number) => void {
  const start = performance.now();
  return (step) => progress?.({ done: step - from, total: to - from, seconds: (performance.now() - start) / 1000 });
}
