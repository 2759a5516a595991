/** Small systems take many steps in a dispatch. */
import { Ensemble } from "../../kernels/core/ensemble.ts";
import { chooseSearch } from "../../kernels/particles/neighbors/search.ts";
import { oneSize } from "../../kernels/particles/neighbors/sizes.ts";
import { Space } from "../../kernels/particles/space.ts";
import { CheckedStart } from "../../kernels/particles/starts/start.ts";
import { System } from "../../kernels/particles/system.ts";
import { Device } from "../../lib/gpu/device.ts";
import { Workspace } from "../../lib/gpu/workspace.ts";
import { ParticleModel } from "../../lib/models/particles/model.ts";
import { Particles } from "../../lib/models/particles/particles.ts";
import * as kd from "../../mod.ts";
import { assert } from "../support/assert.ts";

const device = await Device.open(), ignore = !device.hasCoherentMemory;
const observe = { x: kd.perParticle("unwrapped"), v: kd.perParticle("velocity") };

Deno.test("a burst gives what single steps give", { ignore }, async () => {
  const stages = [kd.lennardJones(), kd.bussi({ kT: 1 })];
  for (const cells of device.adapter.software ? [3] : [3, 6, 10]) {
    const setup = { start: kd.fcc({ cells, density: 0.6, kT: 1 }), stages, integrator: kd.velocityVerlet() };
    await using whole = await kd.particles(setup);
    await using cut = await kd.particles(setup);
    assert.match(whole.source, /meetOthers/);
    await whole.run(301);
    // A sample ends a burst.
    await cut.run(301, { every: 1, observe: { V: kd.volume() } });
    assert.deepEqual(await whole.measure(observe), await cut.measure(observe));
  }
});

Deno.test("a burst hears of the drift, and so of lists that have gone stale", { ignore }, async () => {
  const start = kd.square({ cells: device.adapter.software ? 11 : 128, density: 0.3, kT: 1 });
  const stages = [kd.softSpheres({ stiffness: 30 })],
    integrator = kd.langevin({ kT: kd.ramp({ from: 0, to: 30, steps: 600 }) });
  await using whole = await kd.particles({ start, stages, integrator, neighbors: kd.verletList() });
  await using cut = await kd.particles({ start, stages, integrator, neighbors: kd.verletList() });
  assert.match(whole.source, /meetOthers/);
  await whole.run(600);
  await cut.run(600, { every: 1, observe: { V: kd.volume() } });
  assert.deepEqual(await whole.measure(observe), await cut.measure(observe));
});

Deno.test(
  "workgroups that cannot all run at once fall back to single steps, with the same result",
  { ignore },
  async () => {
    const cells = device.adapter.software ? 50 : 1000,
      start = new CheckedStart(kd.square({ cells, density: 1, kT: 50 }));
    const integrator = kd.velocityVerlet({ dt: 0.002 }), stages = [kd.softSpheres({ diameter: 1.2 }), integrator];
    const workload = {
      count: start.count,
      systems: 1,
      neighbors: 5,
      software: device.adapter.software,
      memory: 2 ** 14,
      sums: 0,
    };
    const system = () =>
      new System({
        ...{
          start,
          stages,
          integrator,
          ensemble: new Ensemble([{ owner: "", name: "", param: 1 }], 1),
          seed: 0,
          exclude: 0,
        },
        sizes: oneSize(start.count, () => 1.2),
        space: new Space(start.box, start.origin, [false, false]),
        search: { ...chooseSearch(undefined, workload), bursts: true },
      });
    await using whole = new Particles(await ParticleModel.create(new Workspace(device), system()));
    await using cut = new Particles(await ParticleModel.create(new Workspace(device), system()));
    await whole.run(21);
    await cut.run(21, { every: 1, observe: { V: kd.volume() } });
    const [a, b] = [await whole.measure(observe), await cut.measure(observe)];
    assert(a.x.data.every((x, at) => x === b.x.data[at] && a.v.data[at] === b.v.data[at]));
  },
);
