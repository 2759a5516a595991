/** What a simulation says about itself. */
import { brief, counted } from "../../kernels/core/errors.ts";
import { megabytes } from "../gpu/workspace.ts";
import type { Model } from "./model.ts";
import type { Simulation } from "./simulation.ts";

export function describe(sim: Simulation, model: Model): Record<string, string> {
  const { size, replicas, swept } = model.ensemble, { name, software } = sim.adapter;
  return {
    Model: sim.constructor.name,
    ...model.facts,
    ...swept.length > 0 && { Sweep: `${counted(size / replicas)} settings of ${swept.join(", ")}` },
    ...replicas > 1 && { Replicas: counted(replicas) },
    Step: `${counted(sim.step)}, at time ${brief(sim.time, 6)}`,
    Adapter: `${name}${software ? " (software)" : ""}, with ${megabytes(sim.memory)} in use`,
  };
}
