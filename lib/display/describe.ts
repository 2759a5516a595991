/** What a simulation says about itself. */
import type { Setting } from "../../kernels/billiards/recipe.ts";
import { brief, counted } from "../../kernels/core/errors.ts";
import { isParam } from "../../kernels/core/parameters.ts";
import type { Grid } from "../../kernels/fields/grid.ts";
import type { Diblock } from "../../kernels/fields/polymers/chain.ts";
import type { Stage } from "../../kernels/particles/stage.ts";
import type { System } from "../../kernels/particles/system.ts";
import { megabytes } from "../gpu/workspace.ts";
import type { Model } from "../run/model.ts";
import type { Simulation } from "../run/simulation.ts";

type Named = { readonly name: string };

/** What the particle, billiard, melt and field models have beyond the common contract. */
interface AnyModel extends Model {
  readonly system?: System;
  readonly arenas?: readonly { setting: Setting }[];
  readonly setup?: { options: { grid: Grid; chain: Diblock; saddle: Named; integrator: Named } };
  readonly grid?: Grid;
  readonly stages?: readonly Named[];
}

const product = (sizes: readonly number[]): string => sizes.map((size) => brief(size)).join(" × ");

export function gridOf(model: AnyModel): Grid | undefined {
  return model.setup?.options.grid ?? model.grid;
}

function stageText({ name, params }: Stage): string {
  const valueText = (value: unknown): string =>
    typeof value === "number" ? brief(value) : isParam(value) ? value.constructor.name.toLowerCase() : "[…]";
  return `${name}(${Object.entries(params).map(([key, value]) => `${key}: ${valueText(value)}`).join(", ")})`;
}

function contents(sim: Simulation, model: AnyModel): Record<string, string> {
  const { system, arenas, setup, stages } = model, grid = gridOf(model);
  if (system) {
    return {
      Size: `${counted(system.count)} particles in a box of ${product(system.space.box)}`,
      Stages: system.stages.map(stageText).join(", "),
    };
  }
  if (arenas) {
    const { count, grid: { scene } } = arenas[0].setting;
    const kinds = [...Map.groupBy(scene.bodies, ({ shape }) => shape.name)];
    return {
      Size: `${counted(count)} particles in ${scene.dimension} dimensions`,
      Obstacles: kinds.map(([name, { length }]) => `${counted(length)} × ${name}`).join(", "),
    };
  }
  if (!grid) return "count" in sim ? { Size: `${counted(sim.count as number)} birds` } : {};
  const { chain, saddle, integrator } = setup?.options ?? {};
  const parts = chain ? [{ name: `diblock(a: ${chain.a}, b: ${chain.b})` }, saddle!, integrator!] : stages ?? [];
  return {
    Size: `${product(grid.points)} points in a box of ${product(grid.box)}`,
    Stages: parts.map(({ name }) => name).join(", "),
  };
}

export function describe(sim: Simulation, model: Model): Record<string, string> {
  const { size, replicas, swept } = model.ensemble, { name, software } = sim.adapter;
  return {
    Model: sim.constructor.name,
    ...contents(sim, model),
    ...swept.length > 0 && { Sweep: `${counted(size / replicas)} settings of ${swept.join(", ")}` },
    ...replicas > 1 && { Replicas: counted(replicas) },
    Step: `${counted(sim.step)}, at time ${brief(sim.time, 6)}`,
    Adapter: `${name}${software ? " (software)" : ""}, with ${megabytes(sim.memory)} in use`,
  };
}
