import { Checkpoint } from "../../lib/data/checkpoint.ts";
import * as kd from "../../mod.ts";
import { assert, assertAllClose, assertClose, assertRefuses, assertWithinError } from "../support/assert.ts";
import { longTest } from "../support/long.ts";
import { referenceJson } from "../support/reference.ts";
import { assertRepeatable } from "../support/repeatable.ts";
import { assertForces } from "./direct.ts";
import { assertVirial } from "./molecule_cases.ts";

const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const plus = (a, b) => a.map((x, k) => x + b[k]);

function turned([w, ...u], v) {
  const twice = cross(u, v).map((x) => 2 * x / (w * w + Math.hypot(...u) ** 2));
  return plus(plus(v, twice.map((x) => w * x)), cross(u, twice));
}

/** The beads of a case's bodies, in the state that `state` gives. */
function beadsOf({ shapes, types }, state) {
  return types.flatMap((type, body) => {
    const { beads, bead_masses, moments } = shapes[type - 1];
    const [w, ...u] = state.quaternions[body];
    const inBody = turned([-w, ...u], state.angular_momenta[body]).map((L, k) => moments[k] && L / moments[k]);
    const spin = turned([w, ...u], inBody);
    return beads.map((offset, member) => {
      const arm = turned([w, ...u], offset);
      const velocity = plus(state.velocities[body], cross(spin, arm));
      return { body, arm, mass: bead_masses[member], position: plus(state.positions[body], arm), velocity };
    });
  });
}

for (const name of ["rigid", "rigid_2d"]) {
  Deno.test(`the case ${name} agrees with HOOMD-blue, at one point and over 100 steps`, async () => {
    const whole = referenceJson(`molecules/${name}.json`);
    const { dimension, expected, run, volume } = whole;
    const beads = beadsOf(whole, whole);
    const vectors = (list, name) => list.flatMap((bead) => bead[name].slice(0, dimension));
    const start = {
      box: whole.box.lengths.slice(0, dimension),
      position: vectors(beads, "position"),
      velocity: vectors(beads, "velocity"),
      mass: beads.map(({ mass }) => mass),
      body: beads.map(({ body }) => body),
    };
    const stages = [kd.lennardJones({ cutoff: 2.5, shift: true })];
    await using sim = await kd.particles({ start, stages, integrator: kd.velocityVerlet({ dt: run.dt }) });

    const { data } = await sim.read("force");
    const forces = whole.types.map(() => [0, 0, 0]);
    const torques = whole.types.map(() => [0, 0, 0]);
    for (const [i, { body, arm }] of beads.entries()) {
      const force = [...data.slice(i * dimension, (i + 1) * dimension), 0].slice(0, 3);
      forces[body] = plus(forces[body], force);
      torques[body] = plus(torques[body], cross(arm, force));
    }
    assertForces(forces.flat(), expected.forces.flat());
    assertForces(torques.flat(), expected.torques.flat());
    await assertVirial(sim, expected.virial_pressure_tensor, volume);
    const observe = { U: kd.potentialEnergy(), K: kd.kineticEnergy(), P: kd.pressure() };
    const { U, K, P } = await sim.measure(observe);
    const moving = expected.translational_kinetic_energy;
    assertClose(U, expected.potential_energy, { relative: 1e-5 });
    assertClose(K, moving + expected.rotational_kinetic_energy, { relative: 1e-5 });
    assertClose(P, expected.virial_pressure + 2 * moving / dimension / volume, { absolute: 1e-5 });

    await sim.run(run.steps);
    const final = beadsOf(whole, expected.final);
    assertAllClose((await sim.read("unwrapped")).data, vectors(final, "position"), { absolute: 2e-5 });
    assertAllClose((await sim.read("velocity")).data, vectors(final, "velocity"), { absolute: 1e-3 });
  });
}

const template = { position: [[-0.9, 0, 0], [0, 0.4, 0], [0.9, 0, 0]] };
const trimers = (kT = 1) => kd.rigidBodies({ template, at: kd.cubic({ cells: 4, density: 0.04, kT }) });

/** Every second trimer is three free particles, and a spring joins the bodies in pairs. */
function mixture() {
  const start = trimers();
  const bonds = Array.from({ length: 16 }, (_, k) => [12 * k + 1, 12 * k + 4]);
  const body = start.body.map((body) => body % 2 ? -1 : body);
  const stages = [kd.wca({ sigma: 0.85 }), kd.harmonicBond({ stiffness: 10, length: 3 })];
  return { start: { ...start, body, bonds }, stages };
}

Deno.test("bodies among free particles and bonds conserve energy, keep their shape, and go on from a frame", async () => {
  const options = { ...mixture(), integrator: kd.velocityVerlet({ dt: 0.002 }) };
  await using sim = await kd.particles(options);
  const observe = { E: kd.totalEnergy(), P: kd.pressure(), T: kd.temperature() };
  assertClose((await sim.measure(observe)).T, 1, { relative: 1e-5 });
  const { rows } = await sim.run(2000, { every: 200, observe });
  for (const { E } of rows) assertClose(E, rows[0].E, { relative: 5e-4 });
  const x = (await sim.read("unwrapped")).data;
  for (let i = 0; i < 192; i += 6) {
    assertClose(Math.hypot(...[0, 1, 2].map((k) => x[3 * i + k] - x[3 * i + 6 + k])), 1.8, { absolute: 1e-5 });
  }
  await using next = await kd.particles({ ...options, start: await sim.frame() });
  const again = await next.measure(observe);
  for (const name of Object.keys(observe)) assertClose(again[name], rows.at(-1)[name], { relative: 1e-4 }, name);
});

longTest("an ideal gas of bodies has the pressure and the volume of its centers alone", async () => {
  const stages = [kd.barostat({ pressure: 0.04, kT: 1, time: 0.5 })];
  const integrator = kd.langevin({ kT: 1, dt: 0.02, friction: 3 });
  await using sim = await kd.particles({ start: trimers(), stages, integrator, replicas: 16 });
  await sim.run(300);
  const log = await sim.run(1000, { every: 50, observe: { V: kd.volume(), T: kd.rotationalTemperature() } });
  const mean = (name) => log.rows.reduce((sum, row) => sum + row[name], 0) / log.rows.length;
  // The volume follows a gamma distribution of order N + 1. Samples two relaxation times apart are nearly independent.
  assertWithinError(mean("V"), 65 / 0.04, { standardError: Math.sqrt(65) / 0.04 / Math.sqrt(200) });
  assertWithinError(mean("T"), 1, { standardError: Math.sqrt(2 / 192 / 200) });
});

longTest("bodies are the same to the bit when cut, observed and restored, under each integrator", async () => {
  const thermostat = kd.noseHoover({ kT: 1 });
  for (
    const { more = [], ...options } of [
      { integrator: kd.langevin({ kT: 1 }), replicas: 2 },
      { integrator: kd.brownian({ kT: 1, dt: 1e-4 }) },
      { integrator: kd.velocityVerlet(), more: [thermostat], boundary: kd.leesEdwards({ rate: 0.3 }) },
    ]
  ) {
    const { start, stages } = mixture();
    await assertRepeatable({ start, stages: [...stages, ...more], ...options }, ["position", "orientation"]);
  }
});

Deno.test("minimize moves and turns bodies as wholes", async () => {
  const pull = kd.externalPotential({ energy: "(y - 5)^2 + (z - 5)^2" });
  const start = { box: [10, 10, 10], position: [[4, 4, 4], [5.6, 5.2, 4]], body: [0, 0] };
  const { frame } = await kd.minimize({ start, stages: [pull], tolerance: 1e-4 });
  assertAllClose(frame.position.data, [3.8, 5, 5, 5.8, 5, 5], { absolute: 1e-3 });
});

Deno.test("the largest force on a rigid body is the sum over its particles, whose own forces may cancel", async () => {
  await using sim = await kd.particles({
    start: { box: [10, 10], position: [[4, 5], [6.5, 5], [5, 5.25]], body: [0, 0, -1] },
    stages: [kd.externalPotential({ energy: "(x - 5)^2 + (y - 5)^2" })],
    integrator: kd.fire(),
  });
  const { largest, each } = await sim.measure({ largest: kd.largestForce(), each: kd.perParticle("force") });
  assertAllClose([largest, ...each.data], [1, 2, 0, -3, 0, 0, -0.5], { absolute: 1e-5 });
});

Deno.test("a barostat stops before the box is narrower than twice a body", async () => {
  await using sim = await kd.particles({
    start: { box: [10, 10], position: [[3, 5], [7, 5], [5, 1]], body: [0, 0, -1] },
    stages: [kd.wca(), kd.barostat({ pressure: 1, kT: 0.1 })],
    integrator: kd.langevin({ kT: 0.1 }),
  });
  await assertRefuses(() => sim.run(5000), /shrank too far/, /twice the largest rigid body \(8\)/);
  const narrowest = Math.min(...(await sim.frame()).box);
  assert(narrowest >= 8 && narrowest < 8.2, `it stopped at a width of ${narrowest}`);
});

Deno.test("labels of bodies that do not match the particles are refused, even if all are free", async () => {
  const start = { box: [10, 10], position: [[3, 5], [7, 5], [5, 1]], body: [-1, -1] };
  await assertRefuses(() => kd.particles({ start, integrator: kd.velocityVerlet() }), /body has 2 numbers, but 3/);
});

Deno.test("a body larger than half the box is refused", async () => {
  const start = { box: [6, 6], position: [[1, 1], [3, 1], [5, 1.5]], body: [4, 4, 4] };
  const error = await assertRefuses(() => kd.particles({ start, integrator: kd.velocityVerlet() }), /half the box/);
  assert.match(error.message, /body 4/);

  const template = { position: [[0, 0], [4, 0]] };
  const at = { box: [6, 20], position: [[3, 3]], heading: [0] };
  await assertRefuses(() => kd.rigidBodies({ template, at }), /body 0 has particles 4 apart.*3 along x/);
  assert.equal(kd.rigidBodies({ template, at: { ...at, periodic: [false, true] } }).count, 2);

  const roomy = kd.rigidBodies({ template, at: { ...at, box: [20, 20] } });
  await using sim = await kd.particles({ start: roomy, integrator: kd.velocityVerlet() });
  await assertRefuses(() => sim.setBox({ box: [6, 20] }), /setBox: body 0 is 4 across/);
});

Deno.test("bodies, and their frames, merge with free particles that have no orientation", async () => {
  const box = [9, 9];
  const at = { box, position: [[2, 2]], heading: [Math.PI / 2] };
  const template = { position: [[-1, 0], [1, 0]] };
  assert.throws(() => kd.rigidBodies({ template, at: { ...at, angularMomentum: 1 } }), /at has angular momenta/);
  let start = kd.rigidBodies({ template, at });
  for (const x of [5, 7]) {
    await using sim = await kd.particles({
      start: kd.merge(start, { box, position: [[x, 6]] }),
      integrator: kd.velocityVerlet(),
    });
    start = await sim.frame();
  }
  assert.deepEqual([...start.body.data], [0, 0, -1, -1]);
  assertAllClose(start.position.data, [2, 1, 2, 3, 5, 6, 7, 6], { absolute: 1e-6 });
  assertAllClose(start.heading.data.slice(0, 4), [0, 1, 0, 1], { absolute: 1e-6 });
});

Deno.test("a built start takes bodies, but not a swept density, which would stretch them", async () => {
  const chains = kd.chains({ count: 3, length: 3, box: [9, 9, 9], kT: 1 });
  await using sim = await kd.particles({
    start: { ...chains, body: chains.molecule },
    integrator: kd.velocityVerlet(),
  });
  assertAllClose((await sim.read("unwrapped")).data, chains.position, { absolute: 2e-6 });
  // Three bodies have six degrees of freedom each, less three for the total momentum.
  assertClose((await sim.measure({ K: kd.kineticEnergy() })).K, 15 / 2, { relative: 1e-5 });

  const template = { position: [[0, 0], [1, 0]] };
  const at = kd.square({ cells: 2, density: kd.sweep([0.05, 0.1]) });
  await assertRefuses(() => kd.rigidBodies({ template, at }), /swept density: sweep a list of starts/);
  await assertRefuses(() => kd.merge(at, at), /merge: a start has a swept density/);
});

Deno.test("a body keeps its shape in a box that shears, and a written state cannot pull it apart", async () => {
  const drift = kd.stage({ name: "drift", state: { speed: "f32" }, move: kd.wgsl`p.shift.x += dt * p.speed;` });
  await using sim = await kd.particles({
    start: { box: [10, 10], position: [[4, 4], [4.6, 4.8]], body: [0, 0] },
    stages: [drift],
    integrator: kd.velocityVerlet({ dt: 0.01 }),
    boundary: kd.leesEdwards({ rate: 2 }),
  });
  await assertRefuses(() => sim.write("speed", [0, 1]), /write: speed differs within a rigid body/);
  await sim.write("speed", 1);
  await sim.run(3);
  const [x1, y1, x2, y2] = (await sim.read("position")).data;
  assertAllClose([Math.hypot(x2 - x1, y2 - y1)], [1], { absolute: 2e-6 });
});

Deno.test("a body that a soft wall is too weak to stop ends the run", async () => {
  await using sim = await kd.particles({
    start: {
      box: [10, 10],
      position: [[5, 2], [5, 3], [0, 7], [1, 7]],
      body: [0, 0, 1, 1],
      velocity: [[0, -5], [0, -5], [0, 0], [0, 0]],
    },
    boundary: kd.softWalls({ epsilon: 1 }),
    integrator: kd.velocityVerlet({ dt: 0.01 }),
  });
  await assertRefuses(() => sim.run(100), /step 41.*particle 0.*face of the box: raise epsilon/);
});

const amongObstacles = (start, obstacle, more = {}) =>
  kd.particles({
    start: { box: [12, 12], body: [0, 0], ...start },
    boundary: kd.softWalls({ axes: [], epsilon: 0, obstacles: [obstacle] }),
    integrator: kd.velocityVerlet({ dt: 0.01 }),
    ...more,
  });

Deno.test("a body passes a post that lies between its particles, and a free particle bounces off it", async () => {
  const start = { position: [[3, 7], [7, 7], [5, 3]], body: [0, 0, -1], velocity: [[0, -4], [0, -4], [0, 4]] };
  await using sim = await amongObstacles(start, kd.ball({ center: [5, 5], radius: 0.5 }));
  await sim.run(100);
  assertAllClose((await sim.read("position")).data, [3, 3, 7, 3, 5, 2], { absolute: 1e-3 });

  const { description, arrays } = await sim.checkpoint();
  const older = Object.entries(arrays).filter(([name]) => name !== "state._breached");
  await sim.restore(new Checkpoint(description, Object.fromEntries(older)));
  await sim.run(1);
});

const fence = kd.segment({ from: [1, 5], to: [11, 5] });

Deno.test("a body that swings one particle through a thin obstacle ends the run", async () => {
  // The center rests 0.5 above the fence, so the end reaches it at the angle π / 6, in step 53.
  await using sim = await amongObstacles({ position: [[5, 5.5], [7, 5.5]], velocity: [[0, -1], [0, 1]] }, fence);
  await assertRefuses(() => sim.run(100), /step 53, for particle 0.*into an obstacle: raise epsilon/);
});

longTest("so does a swimmer that steers through it, and a fence that moves over a body", async () => {
  const position = [[5, 5.5], [7, 5.5]];
  await using swimmer = await amongObstacles({ position }, fence, {
    stages: [kd.selfPropulsion({ speed: 0, rotationalDiffusion: 0, chirality: 1 })],
    integrator: kd.brownian({ dt: 0.01 }),
  });
  await assertRefuses(() => swimmer.run(100), /step 53, for particle 0.*into an obstacle/);
  await using resting = await amongObstacles({ position }, kd.moving(fence, { velocity: [0, 4] }));
  await assertRefuses(() => resting.run(100), /step 13, .*into an obstacle/);
});
