/** Chooses how a run takes its samples: between its steps, or within them. */
import type { Workspace } from "../gpu/workspace.ts";
import { type Delivery, inPiles, oneByOne, sampleBytes } from "./delivery.ts";
import type { Model, Probe, SampledRun } from "./model.ts";
import type { RunSchedule } from "./schedule.ts";

/** Samples that are farther apart save too little within the steps to pay for another kernel. */
const LONGEST_PERIOD_IN_STEPS = 4;

export interface Sampling {
  readonly probe: Probe;
  readonly schedule: RunSchedule;
}

export const NO_PROBE: Probe = { outputs: [], record() {}, decode: () => [] };

/** The values of the sample of `probe` that starts at `offset`. */
export function decodeAt(probe: Probe, bytes: ArrayBuffer, offset: number, step: number): ReturnType<Probe["decode"]> {
  return probe.decode(probe.outputs.map(({ size }) => new DataView(bytes, (offset += size) - size, size)), step);
}

export function betweenSteps(model: Pick<Model, "advance">, probe: Probe, deliver: Delivery): SampledRun {
  const bytes = sampleBytes(probe);
  return {
    bytes,
    record(commands, { from, to, sampled, staging, first }) {
      let reached = from;
      sampled.forEach((step, index) => {
        model.advance(commands, reached, reached = step);
        probe.record(commands, step);
        deliver(commands, { staging, to: first + index * bytes, index, last: index === sampled.length - 1 });
      });
      if (reached < to) model.advance(commands, reached, to);
    },
    decode: (all, offset, step) => decodeAt(probe, all, offset, step),
  };
}

/** The two ways round their sums differently, so the choice must not depend on how a run is cut. */
export async function sampledRun(
  model: Model,
  { from, to, sampling }: { from: number; to: number; sampling?: Sampling },
  workspace: Workspace,
): Promise<SampledRun> {
  const { probe = NO_PROBE, schedule } = sampling ?? {};
  const dense = (schedule?.period ?? Infinity) <= LONGEST_PERIOD_IN_STEPS;
  const several = schedule && schedule(from) < to;
  return (dense || probe.alwaysInSteps ? await probe.inSteps?.(workspace, from) : undefined) ??
    betweenSteps(model, probe, several ? await inPiles(probe, workspace) : oneByOne(probe));
}
