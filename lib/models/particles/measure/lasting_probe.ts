import type { Workspace } from "../../../gpu/workspace.ts";
import type { Probe } from "../../../run/model.ts";

/** A probe that `build` makes again whenever `memory()` gives another, as it does once the capacity has grown. */
export async function lastingProbe(
  workspace: Workspace,
  memory: () => object,
  build: (workspace: Workspace) => Promise<Probe>,
): Promise<Probe> {
  let own = workspace.child();
  let builtFor = memory();
  let probe = await build(own);
  return {
    get outputs() {
      return probe.outputs;
    },
    async renew() {
      if (builtFor === memory()) return false;
      own[Symbol.dispose]();
      own = workspace.child();
      probe = await build(own);
      builtFor = memory();
      return true;
    },
    record: (commands, step) => probe.record(commands, step),
    inSteps: async (workspace, step) => await probe.inSteps?.(workspace, step),
    decode: (outputs, step) => probe.decode(outputs, step),
  };
}
