import * as kd from "../../mod.ts";
import { assert, assertAllClose, assertRefuses } from "../support/assert.ts";
import { rms } from "./direct.ts";

const setup = {
  start: kd.fcc({ cells: 4, density: 0.8442, kT: 1.44 }),
  stages: [kd.lennardJones()],
  integrator: kd.velocityVerlet(),
};
const refused = (options, ...patterns) => assertRefuses(() => kd.particles({ ...setup, ...options }), ...patterns);
const few = { box: [9, 9], position: [[1, 1], [3, 3], [5, 5]] };

Deno.test("a misspelt or impossible option is named", async () => {
  await assertRefuses(() => kd.lennardJones({ cutof: 2.5 }), /unknown option "cutof".*cutoff/);
  await assertRefuses(() => kd.lennardJones({ sigma: NaN }), /sigma must be a positive number, got NaN/);
  await assertRefuses(() => kd.lennardJones({ sigma: kd.sweep([1, -1]) }), /sigma must be a positive number, got -1/);
  await assertRefuses(() => kd.lennardJones({ epsilon: [[1, 2], [3, 1]] }), /epsilon\[0\]\[1\] must equal its mirror/);
  await assertRefuses(() => kd.lennardJones({ epsilon: [[1, 2]] }), /square matrix/);
  await assertRefuses(() => kd.velocityVerlet({ dt: 0 }), /dt must be a positive number, got 0/);
  await assertRefuses(() => kd.fcc({ cells: 2.5, density: 1 }), /cells must be a whole number/);
  await assertRefuses(() => kd.fcc({ cells: 2 }), /density is missing/);
  await refused({ intergator: 1 }, /unknown option "intergator"/);
  await refused({ integrator: kd.wca() }, /integrator must be a stage with a parameter dt/);
  await refused({ stages: [kd.wca] }, /stages\[0\].*has not been called/);
  await refused({ start: Promise.resolve(few) }, /has not been awaited/);
  await refused({ stages: [kd.wca({ sigma: [[1, 1], [1, 1]] })] }, /2 × 2 matrix, but the start has 1 type/);
  await refused({ stages: [kd.lennardJones({ cutoff: 3.4 })] }, /cutoff 3\.4 exceeds half the box \(3\.359/);
  const sigma = kd.knob(1);
  kd.wca({ sigma });
  await assertRefuses(() => sigma.set(-2), /must be a positive number, got -2/);
});

Deno.test("a wrong start names the entry and the particle", async () => {
  await refused({ start: { ...few, position: [[1, 1], [NaN, 2]] } }, /position of particle 1 must be a finite.*NaN/);
  await refused({ start: { ...few, position: [[1, 1], [2, 2, 2]] } }, /needs 2 numbers.*particle 1/);
  await refused({ start: { ...few, position: [] } }, /at least one particle/);
  await refused({ start: { ...few, velocity: [1, 2] } }, /velocity has 2 numbers, but 3 particles need 6/);
  await refused({ start: { ...few, velocities: [] } }, /unknown entry "velocities"/);
  await refused({ start: { ...few, mass: [1, 0, 1] } }, /mass of particle 1 must be a positive/);
  await refused({ start: { ...few, type: [0, 1.5, 1] } }, /type of particle 1/);
  await refused({ start: { ...few, box: [9, 1e6] } }, /1000000 is over 100,000 cutoffs long/);
  await refused({ start: { ...few, box: [9] } }, /two or three edges/);
  await refused(
    { start: { ...few, box: [4, 4] }, boundary: kd.walls() },
    /particle 2, at \[5, 5\], lies beyond the walls/,
  );
  await refused({ start: few, boundary: kd.roundWall() }, /particle 0.*outside roundWall/);
  await assertRefuses(() => kd.scattered({ count: 100, box: [9, 9], spacing: 1 }), /would fill 0\.97/);
});

Deno.test("a system too large for the device is refused with the size that fits", async () => {
  await refused(
    { start: kd.fcc({ cells: 2000, density: 1 }) },
    /32,000,000,000 particles are too many.*[\d,]+ would fit/,
  );
  await refused({ start: kd.fcc({ cells: 40, density: 1 }), neighbors: kd.allPairs() }, /at most 131,072/);
});

Deno.test("overlapping particles are named, and the start can still be read", async () => {
  for (const gap of [0, 0.3, 0.62]) {
    const position = [[1, 1], [4, 4], [7, 7], [4 + gap, 4]];
    await using sim = await kd.particles({ ...setup, start: { box: [9, 9], position } });
    await assertRefuses(() => sim.run(5), /step 1: particle 1 /, new RegExp(`particle 3, is ${gap} away`), /overlap/);
    assert.equal(sim.step, 0);
    assert((await sim.read("position")).data.every((x, at) => Math.abs(x - position.flat()[at]) < 1e-8));
    assert((await sim.read("velocity")).data.every((v) => v === 0));
    if (gap === 0) {
      await assertRefuses(() => sim.measure({ U: kd.potentialEnergy() }), /particle [13] and particle [13].*overlap/);
    }
  }
});

Deno.test("a blow-up keeps the rows so far and exactly the state of the last good step", async () => {
  const wild = { ...setup, integrator: kd.velocityVerlet({ dt: 0.03 }), neighbors: kd.verletList() };
  const observe = { x: kd.perParticle("unwrapped"), v: kd.perParticle("velocity") };
  await using sim = await kd.particles(wild);
  const error = await assertRefuses(
    () => sim.run(1000, { every: 1, observe }),
    /blew up in step \d+: particle \d+/,
    /dt \(0\.03\)/,
  );
  assert(error instanceof kd.RunError);
  const { step, x, v } = error.log.rows.at(-1);
  assert(step > 1 && step === sim.step && v.data.every(Number.isFinite));
  const after = await sim.measure(observe);
  assert.deepEqual(after.x, x);
  // A velocity's last half kick comes from a sum over neighbors, which the failed step may have sorted anew.
  assertAllClose(after.v.data, v.data, { absolute: 1e-5 * rms(v.data) });
  await assertRefuses(() => sim.run(1), new RegExp(`step ${step + 1}:`));
});

Deno.test("a value that is not finite stops the run, and names the system", async () => {
  const poison = kd.stage({
    name: "poison",
    params: { limit: kd.sweep([100, 3]) },
    state: { root: "f32" },
    move: kd.wgsl`p.root = sqrt(limit + 0.5 - stepNumber * f32(p.id == 2u));`,
  });
  await using sim = await kd.particles({ start: few, stages: [poison], integrator: kd.brownian() });
  await assertRefuses(() => sim.run(50), /step 5 \(replica 0, limit 3\): particle 2 gets a value that is not finite/);
  await assertRefuses(() => sim.read("velocity"), /no "velocity"; they have: position.*root/);
  await assertRefuses(() => sim.measure({ T: kd.temperature() }), /needs each particle's velocity/);
});

Deno.test("a step that is known to be unstable is refused, with the largest stable one", async () => {
  const disks = { start: few, stages: [kd.softSpheres()] };
  await refused({ ...disks, integrator: kd.brownian({ dt: 0.00166 }) }, /dt 0\.00166 is unstable.*step is 0\.00111/);
  await refused({ ...disks, integrator: kd.brownian({ friction: kd.sweep([1, 0.5]) }) }, /friction 0\.5.*0\.000555/);
  await refused({ ...disks, integrator: kd.velocityVerlet({ dt: 0.05 }) }, /step is 0\.0471/);
});
