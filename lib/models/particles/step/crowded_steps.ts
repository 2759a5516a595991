/** The dispatches that take steps while a system is crowded. They are compiled when it first is. */
import { advanceKernel } from "../../../../kernels/particles/codegen/step.ts";
import { whenCrowded } from "../../../../kernels/particles/neighbors/crowding.ts";
import type { Dispatch } from "../../../gpu/commands.ts";
import { type Bindings, compile } from "../../../gpu/compile.ts";
import { Slabs } from "../memory/slabs.ts";
import type { Storage } from "../memory/storage.ts";

/** For even and for odd steps. */
export async function crowdedSteps(storage: Storage, cells: Bindings): Promise<Dispatch[][]> {
  const { workspace } = storage;
  const system = whenCrowded(storage.system);
  const slabs = new Slabs(workspace, system);
  await slabs.resize([0]);
  const program = await compile(workspace.device, advanceKernel(system, "step"));
  return await workspace.device.checked(
    "binding the crowded step",
    () => storage.bindings.map((state) => slabs.over(program, { ...state, ...cells })()),
  );
}
