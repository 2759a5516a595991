/** Carries out a simulation's calls on its model, each in its turn. */
import { InputError, RunError } from "../../kernels/core/errors.ts";
import { logUnits, type UnitNames } from "../../kernels/core/units.ts";
import { Table } from "../data/table.ts";
import type { Checkpoint } from "../data/checkpoint.ts";
import { BlockRunner } from "./blocks.ts";
import { acceptCheckpoint, takeCheckpoint } from "./checkpoints.ts";
import { RunClock } from "./clock.ts";
import { hooks } from "./hooks.ts";
import type { Model } from "./model.ts";
import type { Onlooker } from "./onlooker.ts";
import { flushing } from "./recorder.ts";
import { type Observers, planRun, type Row, type RunOptions, type RunPlan } from "./run_options.ts";
import { Sampler } from "./sampler.ts";
import { Snapshot } from "./snapshot.ts";

// How far a stream lets the GPU run ahead of its reader: a pause each time, against a replay if the reader steps in.
const AHEAD_SECONDS = 2;

export type Rows = Row<Observers>[];

/** All that a `Simulation` asks for. */
export interface Calls {
  run(steps: number, options?: RunOptions<Observers>): Promise<Table<Row<Observers>>>;
  /** Gives the rows of one sample at a time. */
  stream(steps: number, options?: RunOptions<Observers>): AsyncGenerator<Rows, void>;
  /** The values by observer, then by system. */
  measure(observers: Observers): Promise<unknown[][]>;
  checkpoint(): Promise<Checkpoint>;
  restore(checkpoint: Checkpoint): Promise<void>;
  /** Runs `work` after all earlier calls, with the GPU at the clock's step and the knobs applied. */
  exclusively<T>(work: () => Promise<T>, settings?: object): Promise<T>;
  /** The same for `work` that changes nothing. */
  inspect<T>(work: () => Promise<T>): Promise<T>;
  /** Waits for the calls made so far, before the memory is freed. */
  finish(): Promise<void>;
  dispose(): void;
}

export class Engine implements Calls {
  readonly clock: RunClock;
  /** A live view of its runs. */
  onlooker?: Onlooker;
  readonly #runner: BlockRunner;
  #knobsPending = false;
  /** Set while the GPU may be past the clock's step; it leads back. */
  #ahead?: Snapshot;
  /** Counts the calls, so that a stream notices when another has come between two of its rows. */
  #turns = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #disposed = false;
  #suspended?: Checkpoint;

  /** A notebook frees a simulation that nothing refers to, so a call under way keeps `owner` alive. */
  constructor(readonly model: Model, readonly owner: object) {
    this.clock = new RunClock(model.ensemble, model.dt);
    this.#runner = new BlockRunner(model);
  }

  get disposed(): boolean {
    return this.#disposed;
  }

  /** Checks a run that starts from the clock's step. */
  plan(caller: string, steps: number, options: unknown): RunPlan {
    return planRun(caller, this.clock.step, steps, options, this.clock.keys);
  }

  log({ observe }: RunPlan, rows: Rows): Table<Row<Observers>> {
    return new Table([...this.clock.keys, ...Object.keys(observe)], rows, this.clock.keys, this.unitsOf(observe));
  }

  /** The units of the columns of a log. */
  unitsOf(observers: Observers): UnitNames {
    return logUnits(this.model.units ?? {}, this.clock.keys, observers);
  }

  run(steps: number, options?: RunOptions<Observers>): Promise<Table<Row<Observers>>> {
    return this.exclusively(async () => {
      using stack = new DisposableStack();
      const plan = watched(this.plan("run", steps, options), stack);
      const rows: Rows = [];
      const log = this.log(plan, rows);
      using sampler = await Sampler.create(this.model, this.clock, plan.observe);
      await using _files = flushing(plan.observe);
      const { onlooker } = this;
      const keep = (more: Rows): void => this.#noted(more, log.units).forEach((row) => rows.push(row));
      const report = reporter(plan);
      if (plan.initial) keep(await sampler.rows(await sampler.now()));
      const sampling = { probe: sampler.probe, schedule: plan.schedule };
      // A recorder's failure waits for the blocks under way, or the GPU would stand past the clock.
      const failed = new AbortController();
      const signal = AbortSignal.any([failed.signal, plan.signal ?? failed.signal]);
      for await (const { step, samples, error } of this.#runner.run({ ...plan, signal, sampling, report, onlooker })) {
        this.clock.step = step;
        for (const sample of samples) {
          if (!failed.signal.aborted) await sampler.rows(sample).then(keep, (cause) => failed.abort(cause));
        }
        if (error) throw withLog(error, log);
      }
      failed.signal.throwIfAborted();
      return log;
    });
  }

  async *stream(steps: number, options?: RunOptions<Observers>): AsyncGenerator<Rows, void> {
    const { clock, model } = this;
    const snapshot = new Snapshot(model);
    using stack = new DisposableStack();
    const [plan, sampler] = await this.exclusively(async () => {
      const plan = watched(this.plan("stream", steps, options), stack);
      return [plan, stack.use(await Sampler.create(model, clock, plan.observe))] as const;
    });
    const { schedule, signal } = plan;
    const units = this.unitsOf(plan.observe);
    const sampling = { probe: sampler.probe, schedule };
    const report = reporter(plan);
    await using _files = flushing(plan.observe);
    try {
      if (plan.initial) yield await sampler.rows(await this.exclusively(() => sampler.now()));
      // The GPU runs ahead for as long as the reader has left the simulation alone.
      let lead = 0;
      while (clock.step < plan.to && !signal?.aborted) {
        const from = clock.step;
        const to = Math.min(schedule(from + Math.max(lead - 1, 0)), plan.to);
        const turn = await this.exclusively(async () => {
          await snapshot.take(from);
          this.#ahead = snapshot;
          return this.#turns;
        });
        const disturbed = (): boolean => this.#turns !== turn || model.ensemble.knobsTurned;
        const outcomes = this.#runner.run({ from, to, sampling, signal, report, onlooker: this.onlooker });
        try {
          let reached = from;
          let error: unknown;
          blocks: while (!error) {
            const { done, value } = await this.#inTurn(() =>
              disturbed() ? outcomes.return(undefined) : outcomes.next()
            );
            if (done || disturbed()) break;
            ({ step: reached, error } = value);
            for (const sample of value.samples) {
              clock.step = sample.step;
              if (sample.step === to) this.#ahead = undefined;
              yield this.#noted(await sampler.rows(sample), units);
              if (disturbed()) break blocks;
            }
          }
          lead = disturbed() ? 0 : Math.min(4 * (to - from), Math.ceil(AHEAD_SECONDS * this.#runner.stepsPerSecond));
          if (disturbed()) continue;
          clock.step = reached;
          this.#ahead = undefined;
          if (error) throw error;
        } finally {
          await outcomes.return(undefined);
        }
      }
    } finally {
      // The progress so far is that of the GPU, which has run ahead of a reader who leaves early.
      if (this.#ahead === snapshot) report(clock.step);
      else snapshot[Symbol.dispose]();
    }
  }

  measure(observers: Observers): Promise<unknown[][]> {
    return this.exclusively(async () => {
      hooks.forEach((hook) => hook.measuring?.());
      await using _files = flushing(observers);
      using sampler = await Sampler.create(this.model, this.clock, observers);
      return await sampler.values(await sampler.now());
    });
  }

  checkpoint(): Promise<Checkpoint> {
    if (this.#suspended) return Promise.resolve(this.#suspended);
    return this.exclusively(() => takeCheckpoint(this.model, this.clock));
  }

  /** A checkpoint that the script does not know of, so a knob that it has turned but not yet used is left out. */
  capture(): Promise<Checkpoint> {
    return this.#caughtUp(() => takeCheckpoint(this.model, this.clock));
  }

  restore(checkpoint: Checkpoint): Promise<void> {
    return this.#inTurn(async () => {
      await acceptCheckpoint(this.model, this.clock, checkpoint)();
      this.#ahead?.[Symbol.dispose]();
      this.#turns++;
      this.#ahead = undefined;
      this.#knobsPending = false;
    });
  }

  inspect<T>(work: () => Promise<T>): Promise<T> {
    return this.exclusively(work);
  }

  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.#caughtUp(async () => {
      if (this.clock.applyKnobs()) this.#knobsPending = true;
      if (this.#knobsPending) await this.model.retune(this.clock.step);
      this.#knobsPending = false;
      return work();
    });
  }

  async finish(): Promise<void> {
    await this.#queue;
  }

  dispose(): void {
    this.#disposed = true;
    this.model.workspace[Symbol.dispose]();
  }

  /** Frees the GPU memory, and keeps a checkpoint on the host. */
  suspend(): Promise<void> {
    return this.#caughtUp(async () => {
      this.#suspended = await takeCheckpoint(this.model, this.clock);
      this.dispose();
    });
  }

  #noted(rows: Rows, units: UnitNames): Rows {
    this.onlooker?.note(rows, units);
    return rows;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(() => {
      if (this.#suspended) {
        throw new InputError(
          "this simulation was freed to make room for those that later cells showed: " +
            "make it again, and call `await again.restore(await earlier.checkpoint())`",
        );
      }
      if (this.#disposed) throw new InputError("this simulation has been disposed of: make a new one");
      return work();
    });
    this.#queue = result.catch((error) => hooks.forEach((hook) => hook.failed?.(error)));
    return result;
  }

  /** First undoes what a stream ran ahead. The replay is exact, since a trajectory does not depend on how it is cut. */
  #caughtUp<T>(work: () => Promise<T>): Promise<T> {
    this.#turns++;
    return this.#inTurn(async () => {
      if (this.#ahead) {
        using snapshot = this.#ahead;
        this.#ahead = undefined;
        await Array.fromAsync(this.#runner.run({ from: await snapshot.restore(), to: this.clock.step }));
      }
      return work();
    });
  }
}

/** A `RunError` carries the rows so far. */
export function withLog(error: unknown, log: Table<object>): unknown {
  return error instanceof RunError ? Object.defineProperty(error, "log", { value: log, configurable: true }) : error;
}

function watched(plan: RunPlan, stack: DisposableStack): RunPlan {
  return [...hooks].reduce((plan, hook) => hook.watch ? stack.use(hook.watch(plan)) : plan, plan);
}

function reporter({ from, to, progress }: RunPlan): (step: number) => void {
  const start = performance.now();
  return (step) => progress?.({ done: step - from, total: to - from, seconds: (performance.now() - start) / 1000 });
}
