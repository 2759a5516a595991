import * as kd from "../../mod.ts";
import { secondsPerStep } from "./timing.ts";

export const MILLION = 2 ** 20;
export const brief = { seconds: 1 };

export const lj = (cells, { density = 0.8442, kT = 1.44, stage = kd.lennardJones({ cutoff: 2.5 }), ...more } = {}) => ({
  start: { ...kd.fcc({ cells, density, kT }), ...more },
  stages: [stage],
  integrator: kd.velocityVerlet({ dt: 0.005 }),
});

/** Times `setup()` in steady state, after `warm` steps. */
export function workload(name, size, setup, warm, { run, seconds, report, ...flags } = { extra: false }) {
  return {
    name,
    size,
    extra: true,
    ...flags,
    async run() {
      await using sim = await kd.particles(setup());
      await sim.run(warm, run);
      const step = await secondsPerStep(sim, run, seconds);
      const notes = [`${Math.round(sim.memory / size)} bytes a particle`, await report?.(sim)];
      return {
        microseconds: 1e6 * step,
        rate: size / step,
        unit: "particle-steps/s",
        note: notes.filter(Boolean).join(", "),
      };
    },
  };
}
