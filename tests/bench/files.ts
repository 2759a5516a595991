import * as kd from "../../mod.ts";
import { scratchFolder } from "../support/task.ts";

const MILLION = 2 ** 20;

/** A gas with velocities and image flags, whose numbers need all 17 digits. */
function gas(count) {
  const vectors = (entry) => new kd.NdArray({ data: new Float64Array(3 * count).map(entry), shape: [count, 3] });
  return {
    box: [100, 100, 100],
    position: vectors(() => 100 * Math.random()),
    velocity: vectors(() => Math.random() - 0.5),
    image: vectors((_, at) => at % 5 - 2),
  };
}

async function timed(work) {
  const begun = performance.now();
  await work();
  return (performance.now() - begun) / 1000;
}

/** One step here is one `load`. */
const loading = (ending, size, flags) => ({
  name: `load ${ending}`,
  size,
  extra: true,
  ...flags,
  async run() {
    await using folder = await scratchFolder();
    const path = `${folder.path}/gas${ending}`, frame = gas(size), saving = await timed(() => kd.save(path, frame));
    const seconds = await timed(() => kd.load(path)), megabytes = (await Deno.stat(path)).size / 1e6;
    const note = `${megabytes.toFixed(0)} MB, saved in ${saving.toFixed(2)} s`;
    return { microseconds: 1e6 * seconds, rate: size / seconds, unit: "particles/s", note };
  },
});

/** The `lj` workload with a frame every 2000 steps, in turns with the same steps without one. */
const writing = (ending, cells, frames) => ({
  name: `lj with ${ending}`,
  size: 4 * cells ** 3,
  extra: true,
  async run() {
    await using folder = await scratchFolder();
    await using sim = await kd.particles({
      start: kd.fcc({ cells, density: 0.8442, kT: 1.44 }),
      stages: [kd.lennardJones({ cutoff: 2.5 })],
      integrator: kd.velocityVerlet({ dt: 0.005 }),
    });
    await sim.run(2000);
    const every = 2000, steps = frames * every, observe = { frame: kd.trajectory(`${folder.path}/run${ending}`) };
    const plain = await timed(() => sim.run(steps / 2)) * 2;
    const step = await timed(() => sim.run(steps, { every, observe })) / steps;
    const note = `${(100 * (step * steps / plain - 1)).toFixed(1)}% slower than ${
      (1e6 * plain / steps).toFixed(1)
    } µs without`;
    return { microseconds: 1e6 * step, rate: sim.count / step, unit: "particle-steps/s", note };
  },
});

export const workloads = [
  loading(".data", 1e6, { small: true }),
  loading(".data", 1e7),
  ...[".data.gz", ".lammpstrj", ".xyz", ".gsd"].map((ending) => loading(ending, 1e6)),
  writing(".gsd", Math.cbrt(MILLION / 4), 10),
  writing(".gsd", 20, 20),
  writing(".lammpstrj", 20, 20),
];
