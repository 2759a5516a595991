import { Ensemble, parameters } from "../../kernels/core/ensemble.ts";
import { RunError } from "../../kernels/core/errors.ts";
import { uint, wgsl } from "../../kernels/core/wgsl.ts";
import { Device } from "../../lib/gpu/device.ts";
import { Workspace } from "../../lib/gpu/workspace.ts";
import { Simulation } from "../../lib/run/simulation.ts";

export const total = { name: "total" };

/**
 * The smallest model: each system adds `rate` to its total at every step. It halts every `haltEvery` steps, as a model
 * does when a buffer is full, and for good at step `failAt`.
 */
export async function counter({ rate = 1, dt = 0.1, replicas = 1, haltEvery = 1e9, failAt = -1, device } = {}) {
  const workspace = new Workspace(await Device.open(device));
  const ensemble = new Ensemble(Object.entries({ rate, dt }).map(([name, param]) => ({ name, param })), replicas);
  const clock = await workspace.buffer("the clock", new Uint32Array([0, haltEvery]));
  const totals = await workspace.buffer("the totals", 4 * ensemble.size);
  const table = await workspace.buffer("parameters", ensemble.table());
  const code = wgsl`
    struct Clock { step: u32, limit: u32 }
    var<storage, read_write> clock: Clock;
    var<storage, read_write> totals: array<f32>;
    @compute @workgroup_size(1) fn add() {
      if (clock.step == clock.limit) { return; }
      for (var system = 0u; system < ${uint(ensemble.size)}; system++) {
        totals[system] += ${ensemble.expression(rate, "system", "f32(clock.step)")};
      }
      clock.step++;
    }`;
  const add = await workspace.prepare({ name: "add", code }, { clock, totals, [parameters.text]: table }, 1);
  return new Simulation({
    workspace,
    ensemble,
    dt,
    source: code.text,
    firstBlock: 16,
    status: [{ buffer: clock, bytes: 8 }],
    advance: (commands, from, to) => commands.dispatch(Array(to - from).fill(add)),
    probe: () => ({
      outputs: [totals],
      record() {},
      decode: ([view]) => [[...new Float32Array(view.buffer, view.byteOffset, ensemble.size)]],
    }),
    async review(status, expected) {
      const [step, limit] = new Uint32Array(status);
      if (step === expected) return;
      if (step === failAt) return { step, error: new RunError(`failed at step ${step}`) };
      await workspace.write(clock, new Uint32Array([step, limit + haltEvery]));
      return { step };
    },
    state: () => ({ buffers: { clock, totals } }),
    restore() {},
    retune: () => workspace.write(table, ensemble.table()),
  });
}
