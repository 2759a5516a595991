import { isArrayData } from "../../kernels/core/observer.ts";
import { observedUnits, type UnitNames } from "../../kernels/core/units.ts";
import { NdArray } from "../data/nd_array.ts";
import type { Workspace } from "../gpu/workspace.ts";
import { type Sample, sampleNow } from "./blocks.ts";
import type { RunClock } from "./clock.ts";
import type { Model, Probe } from "./model.ts";
import { recorded } from "./recorder.ts";
import type { Observers, Row } from "./run_options.ts";
import { NO_PROBE } from "./sampled_run.ts";

async function probeFor(model: Model, observers: Observers, workspace: Workspace): Promise<Probe> {
  const list = Object.values(observers);
  return list.length > 0 || model.probesAlways ? await model.probe(list, workspace) : NO_PROBE;
}

/** Compiled observers, and the way from their samples to values and rows. */
export class Sampler implements Disposable {
  private constructor(
    readonly workspace: Workspace,
    readonly clock: RunClock,
    readonly observers: Observers,
    readonly probe: Probe,
    /** By observer. */
    readonly units: readonly UnitNames[],
  ) {}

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
    return (await recorded(this.observers, sample, this.clock.restored)).map((bySystem, at) =>
      bySystem.map((value) => isArrayData(value) ? new NdArray(value, this.units[at]) : value)
    );
  }

  /** One for each system. */
  async rows(sample: Sample): Promise<Row<Observers>[]> {
    const { clock } = this;
    const { step } = sample;
    const values = await this.values(sample);
    const names = Object.keys(this.observers);
    return Array.from({ length: clock.ensemble.size }, (_, system) => {
      const measured = Object.fromEntries(names.map((name, at) => [name, values[at][system]]));
      return { step, time: clock.timeOf(system, step), ...clock.ensemble.labels(system), ...measured };
    });
  }

  [Symbol.dispose](): void {
    this.workspace[Symbol.dispose]();
  }
}
