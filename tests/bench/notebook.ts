/**
 * What a notebook's user waits for: the import, and a live view in the real kernel at ten pictures a second.
 * deno run -A tests/bench/notebook.ts [particles] [seconds]
 */
import { runDeno } from "../support/program.ts";
import { PROJECT } from "../support/task.ts";
import { startKernel } from "./kernel_client.ts";

const [size = 2 ** 20, seconds = 4] = Deno.args.map(Number);

async function fastestRun(script) {
  let least = Infinity;
  for (let k = 0; k < 5; k++) {
    const start = performance.now();
    await runDeno(["eval", script]);
    least = Math.min(least, performance.now() - start);
  }
  return least;
}
console.log(`import: ${Math.round(await fastestRun('import "./mod.ts"') - await fastestRun(""))} ms`);

const SYSTEMS = {
  "Lennard-Jones": [
    1000,
    "speed",
    `
    start: kd.fcc({ cells: ${Math.round(Math.cbrt(size / 4))}, density: 0.8442, kT: 1.44 }),
    stages: [kd.lennardJones({ cutoff: 2.5 })],
    integrator: kd.velocityVerlet({ dt: 0.005 })`,
  ],
  "active disks": [
    6000,
    "heading",
    `
    start: kd.square({ cells: ${Math.round(Math.sqrt(size))}, density: 0.5 / Math.PI }),
    stages: [kd.softSpheres(), kd.selfPropulsion()],
    integrator: kd.brownian({ dt: 0.001 })`,
  ],
};

await using kernel = await startKernel(PROJECT);
await kernel.run('import * as kd from "./mod.ts"; import { secondsPerStep } from "./tests/bench/timing.ts";');

async function timed(code) {
  const start = performance.now(), messages = await kernel.run(code);
  return { time: (performance.now() - start) / 1000, pictures: messages.filter(({ data }) => data?.["image/png"]) };
}

for (const [name, [warm, color, options]] of Object.entries(SYSTEMS)) {
  await kernel.run(`
    const sim = await kd.particles({ ${options} }), observe = { frame: kd.picture({ color: "${color}" }) };
    await kd.show((await sim.run(${warm}, { observe })).rows[0].frame);
    const every = Math.ceil(0.1 / await secondsPerStep(sim, {}, 0.5)), steps = ${Math.ceil(5 * seconds)} * every;`);
  // Half as many steps without pictures before and after, since a system's speed drifts.
  const before = await timed("void await sim.run(steps);");
  const live = await timed(
    "for await (const { frame } of sim.stream(2 * steps, { every, observe })) await kd.show(frame);",
  );
  const after = await timed("await sim.run(steps); sim.dispose();");
  const slower = 100 * (live.time / (before.time + after.time) - 1), rate = live.pictures.length / live.time;
  const kilobytes = Math.round(live.pictures.at(-1).bytes / 1000);
  console.log(`${name}: ${rate.toFixed(1)} pictures a second, ${slower.toFixed(1)}% slower, ${kilobytes} kB each`);
}
