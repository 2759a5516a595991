import { range } from "../../kernels/core/arrays.ts";
import { isArrayData } from "../../kernels/core/observer.ts";
import { observedUnits, type UnitNames } from "../../kernels/core/units.ts";
import { NdArray } from "../data/nd_array.ts";
import type { Workspace } from "../gpu/workspace.ts";
import { type Sample, sampleNow } from "./blocks.ts";
import type { RunClock } from "./clock.ts";
import type { Model, Probe } from "./model.ts";
import { isRecorder, recorded } from "./recorder.ts";
import type { Observers, Row } from "./run_options.ts";
import { NO_PROBE } from "./sampled_run.ts";

async function probeFor(model: Model, observers: Observers, workspace: Workspace): Promise<Probe> {
  const list = Object.values(observers);
  return list.length > 0 || model.probesAlways ? await model.probe(list, workspace) : NO_PROBE;
}

/** Compiled observers, and the way from their samples to values and rows. */
export class Sampler implements Disposable {
  readonly #names: readonly string[];
  readonly #records: boolean;
  #labels?: readonly Record<string, number>[];

  private constructor(
    readonly workspace: Workspace,
    readonly clock: RunClock,
    readonly observers: Observers,
    readonly probe: Probe,
    /** By observer. */
    readonly units: readonly UnitNames[],
  ) {
    this.#names = Object.keys(observers);
    this.#records = Object.values(observers).some(isRecorder);
  }

  static create(model: Model, clock: RunClock, observers: Observers): Promise<Sampler> {
    const units = Object.values(observers).map((observer) => observedUnits(model.units ?? {}, observer));
    return model.workspace.child().building(async (workspace) =>
      new Sampler(workspace, clock, observers, await probeFor(model, observers, workspace), units)
    );
  }

  /** Measures the model, which must stand at the clock's step. */
  now(): Promise<Sample> {
    return sampleNow(this.workspace, this.probe, this.clock.step);
  }

  /** By observer, then by system. Recorders write the sample. */
  async values(sample: Sample): Promise<unknown[][]> {
    return (await this.#recorded(sample)).map((bySystem, at) => bySystem.map((value) => this.#wrapped(value, at)));
  }

  /** One for each system. A small system can give 100,000 samples a second, so this makes few objects. */
  async rows(sample: Sample): Promise<Row<Observers>[]> {
    const { step } = sample;
    const values = this.#records ? await this.#recorded(sample) : sample.values;
    this.#labels ??= range(this.clock.ensemble.size).map((system) => this.clock.ensemble.labels(system));
    return this.#labels.map((labels, system) => {
      const row: Record<string, unknown> = { step, time: this.clock.timeOf(system, step), ...labels };
      this.#names.forEach((name, at) => row[name] = this.#wrapped(values[at][system], at));
      return row as Row<Observers>;
    });
  }

  #recorded(sample: Sample): Promise<unknown[][]> {
    return recorded(this.observers, sample, this.clock.restored);
  }

  #wrapped(value: unknown, observer: number): unknown {
    return isArrayData(value) ? new NdArray(value, this.units[observer]) : value;
  }

  [Symbol.dispose](): void {
    this.workspace[Symbol.dispose]();
  }
}
