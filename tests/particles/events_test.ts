import * as kd from "../../mod.ts";
import { assert, assertAllClose, assertClose, assertRefuses, assertWithinError } from "../support/assert.ts";
import { longTest } from "../support/long.ts";
import { scratchFolder } from "../support/task.ts";
import { sized } from "../support/sized.ts";

const { wgsl } = kd;
const N = kd.particleCount();
const event = (move, more) => kd.stage({ name: "event", move, ...more });
const turnover = (birth, death) =>
  event(
    wgsl`
    if (randomUniform() < birth * dt) { divide(0.2 * randomDirection()); }
    if (randomUniform() < death * dt) { remove(); }`,
    { params: { birth, death } },
  );
const soft = kd.softSpheres({ diameter: 1, stiffness: 2 });
const tissue = (birth, death, more) => ({
  start: kd.scattered({ count: 150, box: [16, 14] }),
  stages: [soft, turnover(birth, death)],
  integrator: kd.brownian({ dt: 0.02, kT: 0.01 }),
  ...more,
});

/** The forces of `soft`, from all pairs in f64. */
function softForces({ data: x }, box) {
  const force = new Float64Array(x.length);
  for (let i = 0; i < x.length; i += 2) {
    for (let j = 0; j < x.length; j += 2) {
      const apart = box.map((edge, k) => x[i + k] - x[j + k] - edge * Math.round((x[i + k] - x[j + k]) / edge));
      const r = Math.hypot(...apart);
      if (i !== j && r < 1) apart.forEach((along, k) => force[i + k] += 2 * (1 - r) * along / r);
    }
  }
  return force;
}

async function assertSameState(actual, expected) {
  const [one, other] = [await actual.checkpoint(), await expected.checkpoint()];
  assert.deepEqual(one.description, other.description);
  for (const [name, { data }] of Object.entries(other.arrays)) assert.deepEqual(one.arrays[name].data, data, name);
  assert.equal(actual.count, expected.count);
}

Deno.test("cells that divide on time double, and a daughter takes her mother's state, images and origin", async () => {
  const growth = event(
    wgsl`
    if (p.newborn) { p.generation++; }
    p.shift.x += 1;
    p.age += dt;
    if (p.age > 1) { p.age = 0; divide(vec(0, 0.5)); }`,
    { state: { age: "f32", generation: "u32" } },
  );
  await using sim = await kd.particles({
    start: { box: [8, 8], position: [[1, 4], [2, 4]], charge: [5, 7], id: [10, 20] },
    stages: [growth],
    integrator: kd.brownian({ dt: 0.25 }),
  });
  const seen = [];
  for await (const _ of sim.stream(11, { every: 1 })) seen.push(sim.count);
  assert.deepEqual(seen, [2, 2, 2, 2, 4, 4, 4, 4, 4, 8, 8]);
  const { id, charge, generation, position, image } = await sim.frame();
  assert.deepEqual([...id.data], [10, 20, 21, 22, 23, 24, 25, 26]);
  assert.deepEqual([...charge.data], [5, 7, 5, 7, 5, 7, 5, 7]);
  assert.deepEqual([...generation.data], [0, 0, 1, 1, 1, 1, 2, 2]);
  const heights = [3.5, 3.5, 4, 4, 4, 4, 4.5, 4.5];
  assertAllClose(position.data, heights.flatMap((y, i) => [4 + i % 2, y]), { absolute: 1e-5 });
  assert.deepEqual([...image.data], heights.flatMap(() => [1, 0]));
  assertClose((await sim.measure({ msd: kd.meanSquaredDisplacement() })).msd, 121 + 0.125, { relative: 1e-5 });
});

Deno.test("a birth-death process has the exact mean, variance and chance of dying out", async () => {
  const [first, replicas, steps, birth, death] = [3, 1000, 20, 0.06, 0.05];
  await using sim = await kd.particles({
    start: kd.scattered({ count: first, box: [5, 5] }),
    stages: [turnover(birth, death)],
    integrator: kd.brownian({ dt: 1 }),
    replicas,
  });
  const counts = (await sim.run(steps, { observe: { N } })).rows.map(({ N }) => N);
  // A Galton-Watson process, in which each particle leaves 1 + B − D.
  const m = 1 + birth - death;
  const mean = first * m ** steps;
  const variance = first * (birth * (1 - birth) + death * (1 - death)) * m ** (steps - 1) * (m ** steps - 1) / (m - 1);
  let lineEnds = 0;
  for (let step = 0; step < steps; step++) {
    lineEnds = (1 - birth + birth * lineEnds) * (death + (1 - death) * lineEnds);
  }
  const assertMean = (values, expected, what) => {
    const own = values.reduce((a, b) => a + b) / replicas;
    const spread = values.reduce((sum, value) => sum + (value - own) ** 2, 0) / (replicas - 1);
    assertWithinError(own, expected, { standardError: Math.sqrt(spread / replicas) }, what);
  };
  assertMean(counts, mean, "mean");
  assertMean(counts.map((count) => (count - mean) ** 2), variance, "variance");
  assertMean(counts.map((count) => Number(count === 0)), lineEnds ** first, "extinction");
});

async function assertForcesAtEveryStep(neighbors, steps) {
  await using sim = await kd.particles(tissue(0.5, 0.4, { neighbors, replicas: 2 }));
  const observe = { x: kd.perParticle("position"), F: kd.perParticle("force"), id: kd.perParticle("id"), N };
  const { rows } = await sim.run(steps, { every: 1, initial: true, observe });
  const gone = [new Set(), new Set()];
  for (const [at, { x, F, id, N, replica, step }] of rows.entries()) {
    assertAllClose(F.data, softForces(x, [16, 14]), { absolute: 1e-4 }, `force at step ${step}`);
    assert(id.data.length === N && id.data.every((own, i) => !gone[replica].has(own) && !(own <= id.data[i - 1])));
    for (const own of rows[at - 2]?.id.data ?? []) if (!id.data.includes(own)) gone[replica].add(own);
  }
  assert(gone[0].size > steps / 2);
}

Deno.test("daughters are felt, and the dead are not, from the very next step, and no id comes twice", () =>
  assertForcesAtEveryStep(kd.verletList({ skin: 1 }), 24));

longTest("the same holds for every way to find neighbors", async () => {
  for (const neighbors of [kd.verletList({ lanes: 4 }), kd.cellList(), kd.allPairs({ lanes: 2 })]) {
    await assertForcesAtEveryStep(neighbors, 30);
  }
});

longTest("events are the same bit for bit when a run is cut, streamed, or restored across a growth", async () => {
  await using folder = await scratchFolder();
  const options = tissue(1.2, 0.3, { replicas: 2, boundary: kd.leesEdwards({ rate: 0.8 }) });
  await using whole = await kd.particles(options);
  await whole.run(90);
  assert(whole.count > 512);

  await using cut = await kd.particles(options);
  await cut.run(14, { every: 3, observe: { g: kd.radialDistribution({ max: 2 }) } });
  await kd.save(`${folder.path}/early.npz`, await cut.checkpoint());
  // The stream runs ahead through the growth, and is then brought back.
  for await (const { step } of cut.stream(200, { every: 1, observe: { N } })) {
    if (step === 50) break;
  }
  await cut.run(33);
  const late = await cut.checkpoint();
  await cut.run(7);
  await assertSameState(cut, whole);

  await cut.restore(await kd.load(`${folder.path}/early.npz`));
  await cut.run(76);
  await assertSameState(cut, whole);
  await using fresh = await kd.particles(options);
  await fresh.restore(late);
  await fresh.run(7);
  await assertSameState(fresh, whole);
});

longTest("ids and founders stay with their particles through sorts, and when a stream is brought back", async () => {
  // With one word that neighbors read, the id and the founder have a column to themselves, which steps seldom store.
  const marked = kd.stage({ name: "marked", state: { mark: "f32" }, reads: ["mark"] });
  for (const neighbors of [kd.verletList(), kd.allPairs()]) {
    // There are so many births that rows are used again, out of the order of the ids.
    const { start, stages, integrator } = tissue(4, 4);
    const mark = Array.from({ length: start.count }, (_, id) => id);
    const options = { start: { ...start, mark }, stages: [...stages, marked], integrator, neighbors };
    await using whole = await kd.particles(options);
    await using streamed = await kd.particles(options);
    await whole.run(61);
    for await (const { step } of streamed.stream(200, { every: 1, observe: { N } })) {
      if (step === 30) break;
    }
    await streamed.run(31);
    for (const sim of [whole, streamed]) {
      assert.deepEqual([...(await sim.read("founder")).data], [...(await sim.read("mark")).data]);
      assert.equal(new Set((await sim.read("id")).data).size, sim.count);
    }
    assert.deepEqual(await streamed.read("id"), await whole.read("id"));
    // An observer of pairs sorts a copy.
    await streamed.restore(await whole.checkpoint());
    const order = { psi: kd.psi6({ perParticle: true, distance: 2 }) };
    const [got, expected] = [await whole.measure(order), await streamed.measure(order)];
    assert.deepEqual([...got.psi.data], [...expected.psi.data]);
  }
});

longTest("observers, pictures and files of a changing system agree with a simulation of its frame", async () => {
  await using folder = await scratchFolder();
  const options = tissue(0.8, 0.5, { integrator: kd.langevin({ dt: 0.02, kT: 0.1 }) });
  await using sim = await kd.particles(options);
  const files = Object.fromEntries(["gsd", "xyz"].map((end) => [end, kd.trajectory(`${folder.path}/run.${end}`)]));
  const log = await sim.run(30, { every: 10, observe: { N, ...files } });
  const frame = await sim.frame();
  for (const end of Object.keys(files)) {
    const all = await Array.fromAsync(kd.frames(`${folder.path}/run.${end}`));
    assert.deepEqual(all.map(({ id }) => id.shape[0]), log.rows.map(({ N }) => N));
    assert.deepEqual([...all.at(-1).id.data], [...frame.id.data]);
    assertAllClose(all.at(-1).position.data, frame.position.data, { absolute: 1e-4 });
  }

  const again = await kd.analyze(kd.frames(`${folder.path}/run.gsd`), { N }, { stages: options.stages });
  assert.deepEqual(again.column("N"), log.column("N"));

  await using fixed = await kd.particles({ ...options, start: frame, stages: [soft] });
  const observe = {
    T: kd.temperature(),
    P: kd.pressure(),
    g: kd.radialDistribution({ max: 2, bins: 5 }),
    S: kd.structureFactor({ max: 3, bins: 3 }),
    labels: kd.clusterLabels({ distance: 0.7 }),
    ratio: kd.numberFluctuations({ cells: 3 }),
  };
  const more = { sizes: kd.clusterSizes({ distance: 0.7 }), view: kd.picture({ color: "x", radius: 0.4, size: 64 }) };
  const [actual, expected] = [await sim.measure({ ...observe, ...more }), await fixed.measure({ ...observe, ...more })];
  for (const name of Object.keys(observe)) {
    assertAllClose(
      actual[name].data ?? [actual[name]],
      expected[name].data ?? [expected[name]],
      { relative: 1e-4 },
      name,
    );
  }
  assert.deepEqual({ ...actual.sizes, histogram: 0 }, { ...expected.sizes, histogram: 0 });
  assert.deepEqual(await actual.view.png(), await expected.view.png());

  await sim.write("velocity", frame.position);
  assertAllClose((await sim.read("velocity")).data, frame.position.data, { relative: 1e-6 });
});

Deno.test("a change of type brings that type's mass, pinning and place in the counts", async () => {
  await using sim = await kd.particles({
    start: { ...kd.square({ cells: 3, density: 1, kT: 1 }), types: 3, mass: [1, 4, 2] },
    stages: [
      kd.pinned({ types: [2] }),
      event(wgsl`if (stepNumber == 1 && p.id == 3u) { p.type = 2; }`, {
        force: wgsl`if (stepNumber == 1 && p.id < 3u) { p.type = 1; }`,
      }),
    ],
    integrator: kd.velocityVerlet(),
  });
  const observe = { B: kd.particleCount({ types: [1] }), T: kd.temperature(), K: kd.kineticEnergy() };
  const { rows } = await sim.run(3, { every: 1, observe });
  assert.deepEqual(rows.map(({ B }) => B), [0, 3, 3]);
  assertClose(rows[2].T, 2 * rows[2].K / 16, { relative: 1e-6 });
  const { mass, velocity } = await sim.frame();
  assert.deepEqual([...mass.data, ...velocity.data.slice(6, 8)], [4, 4, 4, 2, 1, 1, 1, 1, 1, 0, 0]);
});

Deno.test("masses still go by type in a simulation that starts from a frame, or from merged starts", async () => {
  const part = { box: [9, 9], position: [[1, 1], [2, 2], [3, 3]], types: 2, mass: [0.1, 4] };
  await using first = await kd.particles({ start: kd.merge(part, part), integrator: kd.brownian() });
  const frame = await first.frame();
  for (const [start, expected] of [[frame, 4], [{ ...frame, mass: 3 }, 3]]) {
    await using sim = await kd.particles({ start, stages: [event(wgsl`p.type = 1;`)], integrator: kd.brownian() });
    await sim.run(1);
    assert.deepEqual([...(await sim.read("mass")).data], Array(6).fill(expected));
  }
});

longTest("types that are written act at once, and come back with a checkpoint", async () => {
  const start = { ...kd.square({ cells: 10, density: 0.8, kT: 1 }), types: 2, mass: [1, 2] };
  const options = {
    stages: [kd.lennardJones({ sigma: [[1, 0.6], [0.6, 0.5]], tail: true })],
    integrator: kd.velocityVerlet(),
  };
  await using sim = await kd.particles({ ...options, start });
  await sim.run(5);
  const before = await sim.checkpoint();
  await assertRefuses(() => sim.write("type", 2), /write: the type of particle 0 must be .* below .* 2, got 2/);
  await sim.write("type", Array.from({ length: 100 }, (_, i) => Number(i % 4 === 0)));
  await using alone = await kd.particles({ ...options, start: await sim.frame() });
  await using restored = await kd.particles({ ...options, start });
  await restored.restore(await sim.checkpoint());
  const observe = { U: kd.potentialEnergy(), T: kd.temperature({ types: [1] }), P: kd.pressure() };
  const [[actual], [expected]] = await Promise.all(
    [sim, alone].map(async (own) => (await own.run(10, { observe })).rows),
  );
  for (const name of Object.keys(observe)) assertClose(actual[name], expected[name], { relative: 1e-4 }, name);
  await restored.run(10);
  await assertSameState(restored, sim);
  await sim.restore(before);
  assert.equal((await sim.measure({ B: kd.particleCount({ types: [1] }) })).B, 0);
});

longTest("a solvent may come and go around chains, which may not", async () => {
  const box = [10, 10];
  const start = kd.merge({ ...kd.scattered({ count: 80, box }), type: 1 }, kd.chains({ count: 2, length: 6, box }));
  const options = { start, integrator: kd.brownian({ dt: 0.005, kT: 0.1 }) };
  const forces = [soft, kd.harmonicBond({ stiffness: 20 })];
  const stages = [...forces, kd.only(1, turnover(3, 3))];
  await using sim = await kd.particles({ ...options, stages });
  await using restored = await kd.particles({ ...options, stages });
  await sim.run(23);
  await restored.restore(await sim.checkpoint());
  for (const own of [sim, restored]) await own.run(20);
  await assertSameState(restored, sim);
  await using fixed = await kd.particles({ ...options, start: await sim.frame(), stages: forces });
  assertAllClose((await sim.read("force")).data, (await fixed.read("force")).data, { absolute: 1e-3 });
  const observe = { size: kd.radiusOfGyration() };
  assertClose((await sim.measure(observe)).size.radius, (await fixed.measure(observe)).size.radius, { relative: 1e-5 });

  await using doomed = await kd.particles({
    ...options,
    stages: [...forces, event(wgsl`if (p.id == 85u) { divide(); }`)],
  });
  await assertRefuses(() => doomed.run(2), /step 1: particle 85 is part of a bonded term/, /state at step 0 can still/);
});

longTest("walls hold daughters too, and a system may die out", async () => {
  await using sim = await kd.particles({
    start: { box: [2, 2], position: [[1, 1]] },
    stages: [
      event(wgsl`if (stepNumber < 7) { divide(0.4 * randomDirection()); } else if (stepNumber > 8) { remove(); }`),
    ],
    integrator: kd.brownian(),
    boundary: kd.roundWall(),
  });
  await sim.run(7);
  const radii = (await sim.read("position")).toArray().map(([x, y]) => Math.hypot(x - 1, y - 1));
  assert(radii.length === 128 && Math.max(...radii) <= 1 + 1e-6);
  await sim.run(5);
  assert.deepEqual([sim.count, (await sim.frame()).position.shape], [0, [0, 2]]);
  await sim.restore(await sim.checkpoint());
  assert.deepEqual(await sim.measure({ N, U: kd.potentialEnergy() }), { N: 0, U: 0 });
});

Deno.test("the frame of a population that has died out can be saved, with its state", async () => {
  const death = kd.stage({ name: "death", state: { age: "f32" }, move: wgsl`p.age += dt; remove();` });
  const start = { box: [2, 2], position: [[1, 1]] };
  await using sim = await kd.particles({ start, stages: [death], integrator: kd.brownian() });
  await sim.run(1);
  await using folder = await scratchFolder();
  await kd.save(`${folder.path}/none.gsd`, await sim.frame());
  assert.deepEqual((await kd.load(`${folder.path}/none.gsd`)).position.shape, [0, 2]);
});

longTest("many events at once give each daughter her own id and her own mother", async () => {
  // A particle's fate follows from its path through the family tree, which the host can trace too.
  const fate = event(
    wgsl`
    if (p.newborn) { p.path += 1; }
    p.path = p.path * 1664525 + 1013904223;
    if ((p.path >> 28) < 3) { divide(); }
    if ((p.path >> 24) % 8 == 0) { remove(); }`,
    { state: { path: "u32" } },
  );
  const [count, steps] = [sized(9000, 300_000), 14];
  const edge = Math.sqrt(count);
  const paths = Array.from({ length: count }, (_, i) => i);
  const start = { ...kd.scattered({ count, box: [edge, edge] }), path: paths };
  let living = paths.map((path) => ({ path, newborn: 0 }));
  for (let step = 0; step < steps; step++) {
    living = living.flatMap(({ path: last, newborn }) => {
      const path = Math.imul(last + newborn, 1664525) + 1013904223 >>> 0;
      return [(path >>> 24) % 8 > 0 && { path, newborn: 0 }, path >>> 28 < 3 && { path, newborn: 1 }].filter(Boolean);
    });
  }
  for (const stages of [[fate], [soft, fate]]) {
    await using sim = await kd.particles({ start, stages, integrator: kd.brownian() });
    await sim.run(steps);
    assert.deepEqual((await sim.read("path")).data.toSorted(), Uint32Array.from(living, ({ path }) => path).sort());
    assert.equal(new Set((await sim.read("id")).data).size, sim.count);
  }
});

longTest("growth past the device's memory is named, and the last state can be read", async () => {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  Object.defineProperty(device, "limits", {
    value: new Proxy(device.limits, {
      get: (all, name) => name === "maxStorageBufferBindingSize" ? 2 ** 16 : all[name],
    }),
  });
  await using sim = await kd.particles({
    start: { box: [6, 6], position: [[3, 3]] },
    stages: [event(wgsl`divide();`)],
    integrator: kd.brownian(),
    device,
  });
  await assertRefuses(
    () => sim.run(20),
    /cannot divide in step 11, where they number 1,024: more do not fit the memory/,
  );
  assert.deepEqual([sim.step, sim.count, new Set((await sim.read("id")).data).size], [10, 1024, 1024]);
});

Deno.test("events that cannot be right are refused", async () => {
  await assertRefuses(() => kd.stage({ name: "e", range: 1, pair: wgsl`remove();` }), /pair cannot call remove\(\)/);
  await assertRefuses(() => kd.stage({ name: "e", settle: wgsl`p.type = 1u;` }), /settle cannot assign p.type/);
  const start = { box: [9, 9, 9], position: [[1, 1, 1], [2, 1, 1]] };
  const simWith = (more, ...stages) =>
    kd.particles({ start: { ...start, ...more }, stages, integrator: kd.brownian() });
  await assertRefuses(() => simWith({ body: [0, 0] }, event(wgsl`remove();`)), /rigid bodies need the same particles/);
  await assertRefuses(
    () => simWith({ charge: [1, -1] }, kd.coulomb(), event(wgsl`divide();`)),
    /coulomb: .* divide\(\)/,
  );
  await assertRefuses(
    () => simWith({ types: 2 }, kd.contact({ stiffness: 1, diameter: [1, 2] }), event(wgsl`p.type = 1;`)),
    /inertia would not follow the mass and the diameter/,
  );
  await using sim = await simWith({}, event(wgsl`p.type = p.id;`));
  await assertRefuses(() => sim.run(1), /particle 1 is given a type beyond 0.*types: 2/);
  await using torn = await simWith({}, event(wgsl`divide(vec(5));`));
  await assertRefuses(() => torn.run(1), /particle 0 divides with a separation that is .* over 0.43 of the box/);
});
