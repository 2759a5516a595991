/** Whole dispatches that a stage needs before each evaluation of the forces, for work that cannot fuse into the step. */
import type { Coefficients } from "../../../kernels/particles/parameter_table.ts";
import type { Commands } from "../../gpu/commands.ts";
import type { Bindings } from "../../gpu/compile.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import type { Slabs } from "./slabs.ts";

/** What the model offers a stage's passes. */
export interface PassHost {
  readonly workspace: Workspace;
  readonly coefficients: Coefficients;
  readonly slabs: Slabs;
  /** The model's buffers for even and for odd steps. */
  readonly bindings: readonly Bindings[];
}

/** Passes keep nothing from one step to the next, and change none of the model's buffers. */
export interface Passes {
  /** Those that the stage's hooks declare. */
  readonly buffers: Bindings;
  record(commands: Commands, step: number): void;
}

/** What stands in a stage's `passes`. */
export type PreparePasses = (host: PassHost) => Promise<Passes>;

/** The passes of all stages, as one. */
export async function preparePasses(host: PassHost): Promise<Passes> {
  const all: Passes[] = [];
  for (const { passes } of host.coefficients.system.stages) if (passes) all.push(await (passes as PreparePasses)(host));
  return {
    buffers: Object.assign({}, ...all.map(({ buffers }) => buffers)),
    record: (commands, step) => all.forEach((passes) => passes.record(commands, step)),
  };
}
