/** Draws the README's moving picture: ./run docs/images/melting.ts */
import * as kd from "../../mod.ts";

const steps = 1200;
await using sim = await kd.particles({
  start: kd.fcc({ cells: 7, density: 0.9, kT: 0.05 }),
  stages: [kd.lennardJones({ cutoff: 2.5 })],
  integrator: kd.langevin({ dt: 0.005, kT: kd.ramp({ from: 0.05, to: 2.5, steps }) }),
});
const frame = kd.picture({ size: 340, color: "displacement", range: [0, 1.5] });
const log = await sim.run(steps, { every: 40, initial: true, observe: { frame } });
await kd.save(`${import.meta.dirname}/melting.gif`, kd.movie(log, { fps: 8 }));
