import * as kd from "../../mod.ts";
import { secondsPerStep } from "./timing.ts";

const MILLION = 2 ** 20, SECONDS = 4;

const SYSTEMS = {
  lj: [1000, "speed", (size) => ({
    start: kd.fcc({ cells: Math.round(Math.cbrt(size / 4)), density: 0.8442, kT: 1.44 }),
    stages: [kd.lennardJones({ cutoff: 2.5 })],
    integrator: kd.velocityVerlet({ dt: 0.005 }),
  })],
  abp: [6000, "heading", (size) => ({
    start: kd.square({ cells: Math.sqrt(size), density: 0.5 / Math.PI }),
    stages: [kd.softSpheres(), kd.selfPropulsion()],
    integrator: kd.brownian({ dt: 0.001 }),
  })],
};

/** Stands in for the kernel: each picture is painted, compressed and serialised, but goes to no browser. */
async function inStandInNotebook(work) {
  const sent = { pictures: 0, bytes: 0 };
  const display = (bundle) => {
    sent.bytes += new TextEncoder().encode(JSON.stringify(bundle)).length;
    if (bundle["image/png"]) sent.pictures++;
  };
  Deno.jupyter = { display };
  await work().finally(() => Deno.jupyter = undefined);
  return sent;
}

/** Ten pictures a second, against plain runs before and after. */
function live(name, size) {
  const [warm, color, setup] = SYSTEMS[name];
  return {
    name: `live-${name}`,
    size,
    extra: true,
    async run() {
      await using sim = await kd.particles(setup(size));
      const observe = { frame: kd.picture({ color }) };
      await sim.run(warm, { observe });
      const before = await secondsPerStep(sim, {}, 1), every = Math.ceil(0.1 / before), steps = 10 * SECONDS * every;
      let seconds;
      const { pictures, bytes } = await inStandInNotebook(async () => {
        const start = performance.now();
        for await (const { frame } of sim.stream(steps, { every, observe })) await kd.show(frame);
        seconds = (performance.now() - start) / 1000;
        await new Promise((resolve) => setTimeout(resolve, 200));
      });
      const start = performance.now();
      await sim.run(steps >> 1);
      const plain = (before + (performance.now() - start) / 1000 / (steps >> 1)) / 2, step = seconds / steps;
      const note = `${(100 * (step / plain - 1)).toFixed(1)}% slower, ${Math.round(bytes / pictures / 1000)} kB each`;
      return { microseconds: 1e6 * step, rate: pictures / seconds, unit: "pictures/s", note };
    },
  };
}

export const workloads = [live("lj", MILLION), live("abp", MILLION), live("abp", 256)];
