import { Random } from "../../kernels/core/host_random.ts";
import * as kd from "../../mod.ts";
import { assert, assertAllClose, assertClose, assertRefuses, assertWithinError } from "../support/assert.ts";
import { longTest } from "../support/long.ts";
import { scratchFolder } from "../support/task.ts";
import { sum, uniformPoints } from "./direct.ts";

const mean = (values) => sum(values) / values.length;
const dot = (a, b) => sum(a.map((part, k) => part * b[k]));
const minus = (a, b) => a.map((part, k) => part - b[k]);

Deno.test("displacements and velocities by type match f64, with bonds and sweeps within default limits", async () => {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  assert.equal(device.limits.maxStorageBuffersPerShaderStage, 8);
  const count = 200;
  const box = [6, 7, 6];
  const type = Array.from({ length: count }, (_, i) => i % 2);
  const ks = [2, 70];
  const spring = kd.stage({
    name: "spring",
    params: { k: kd.sweep([1, 2]) },
    bond: kd.wgsl`p.force -= k * separation;`,
  });
  await using sim = await kd.particles({
    start: { box, tilt: [1, 2, -1], position: uniformPoints(count, box, 1), type, kT: 2, bonds: [[0, 1], [2, 5]] },
    stages: [kd.softSpheres({ diameter: 1, stiffness: 5 }), spring],
    integrator: kd.velocityVerlet({ dt: 0.02 }),
    neighbors: kd.verletList({ lanes: 4 }),
    device,
  });
  const types = [1];
  const chosen = (array) => array.toArray().filter((_, i) => type[i] === 1);
  const { rows } = await sim.run(60, {
    initial: true,
    observe: {
      ...{ x: kd.perParticle("unwrapped"), v: kd.perParticle("velocity"), F: kd.perParticle("force") },
      ...{ msd: kd.meanSquaredDisplacement({ types }), Fs: kd.selfIntermediateScattering({ k: ks, types }) },
      ...{ C: kd.velocityAutocorrelation({ types }), T: kd.temperature({ types }), P: kd.pressure() },
      work: kd.particleAverage(kd.wgsl`dot(p.force, displacement())`, { types }),
      speeds: kd.particleHistogram(kd.wgsl`length(p.velocity)`, { range: [1, 3], bins: 4, types }),
    },
  });
  for (const [at, { x, v, F, msd, Fs, C, T, work, speeds }] of rows.slice(2).entries()) {
    const moved = chosen(x).map((now, i) => minus(now, chosen(rows[at].x)[i]));
    const first = chosen(rows[at].v);
    assertClose(msd, mean(moved.map((step) => dot(step, step))), { relative: 1e-5 });
    assertAllClose(Fs.data, ks.map((k) => mean(moved.flat().map((step) => Math.cos(k * step)))), { absolute: 1e-5 });
    assertClose(C, mean(chosen(v).map((now, i) => dot(now, first[i]))), { relative: 1e-5 });
    assertClose(T, mean(chosen(v).map((now) => dot(now, now))) / 3, { relative: 1e-5 });
    assertClose(work, mean(chosen(F).map((force, i) => dot(force, moved[i]))), { absolute: 1e-5 });
    const inBin = (bin) => chosen(v).filter((now) => Math.floor(2 * Math.hypot(...now) - 2) === bin).length;
    assertAllClose(speeds.data, [0, 1, 2, 3].map((bin) => inBin(bin) / 100 / 0.5), { relative: 1e-12 });
  }
  const { P } = await sim.measure({ P: kd.pressure() });
  assertAllClose(rows.slice(2).map((row) => row.P), P, { relative: 1e-5 });
  device.destroy();
});

Deno.test("profiles under shear match the particles' places, masses and whole velocities", async () => {
  const count = 400;
  const box = [9, 12];
  const type = Array.from({ length: count }, (_, i) => i % 2);
  await using sim = await kd.particles({
    start: { box, origin: [0, -6], position: uniformPoints(count, box, 2), type, mass: [1e-9, 3e-9], kT: 1e-9 },
    integrator: kd.velocityVerlet({ dt: 0.05 }),
    boundary: kd.leesEdwards({ rate: -0.8 }),
    replicas: 2,
  });
  const log = await sim.run(25, {
    observe: {
      ...{ x: kd.perParticle("position"), v: kd.perParticle("velocity") },
      ...{ rho: kd.densityProfile({ bins: 6, types: [1] }), u: kd.velocityProfile({ bins: 6 }) },
    },
  });
  for (const { x, v, rho, u } of log) {
    const slabs = Map.groupBy(type.keys(), (i) => Math.floor(x.get(i, 1) / 2 + 3));
    const mass = (i) => 1 + 2 * type[i];
    const each = (value) => [0, 1, 2, 3, 4, 5].map((slab) => value(slabs.get(slab)));
    assertAllClose(rho.data, each((all) => sum(all.map((i) => type[i])) / 18), { relative: 1e-6 });
    const flows = each((all) => sum(all.map((i) => mass(i) * v.get(i, 0))) / sum(all.map(mass)));
    assertAllClose(u.data, flows, { absolute: 1e-5 });
    assert.deepEqual(u.axis, { name: "y", values: [-5, -3, -1, 1, 3, 5] });
  }
  const observe = (text) => () => sim.measure({ h: kd.particleHistogram(text, { range: [0, 1] }) });
  await assertRefuses(observe(kd.wgsl`p.charge`), /particleHistogram: the expression, line 1/);
  await assertRefuses(observe(kd.wgsl`1 / f32(p.id)`), /a measured value is not finite/);
});

/** Random walks with unit steps that are far larger than their box. */
function walks(lengths, dimension) {
  const random = new Random(5);
  return lengths.map((length) => {
    let x = Array.from({ length: dimension }, () => 5 * random.uniform());
    return Array.from({ length }, () => x = x.map((part) => part + 2 * random.uniform() - 0.8));
  });
}

function gyration(points, masses = points.map(() => 1)) {
  const squares = points.flatMap((a, i) => points.map((b, j) => masses[i] * masses[j] * dot(minus(a, b), minus(a, b))));
  return Math.sqrt(sum(squares) / 2) / sum(masses);
}
const endToEnd = (points) => Math.hypot(...minus(points.at(-1), points[0]));

Deno.test("molecules are put together along their bonds, whatever their order, shape and image flags", async () => {
  const [long, short, comb, [solvent]] = walks([300, 2, 7, 1], 3);
  const points = [...long, ...short, ...comb, solvent];
  points.push(comb[3].map((part) => part + 0.5));
  const chain = (from, length) => Array.from({ length: length - 1 }, (_, k) => [from + k, from + k + 1]);
  const bonds = [...chain(0, 300), ...chain(300, 2), ...chain(302, 7), [305, 310]];
  const masses = points.map((_, i) => 1 + i % 3);
  const type = points.map((_, i) => Number(i >= 100 && i < 250));
  // The shuffle starts in the middle of the long chain.
  const original = points.map((_, at) => (7 * at + 150) % 311);
  const shuffled = (values) => original.map((i) => values[i]);
  const start = {
    ...{ box: [5, 6, 7], tilt: [2, -1, 1], position: shuffled(points), mass: shuffled(masses), type: shuffled(type) },
    ...{ bonds: bonds.flat().map((i) => original.indexOf(i)), image: points.map((_, i) => [i % 2, 0, -1]) },
  };
  await using sim = await kd.particles({ start, integrator: kd.brownian(), replicas: 2 });
  const found = await sim.measure({
    each: kd.radiusOfGyration({ perMolecule: true }),
    mean: kd.radiusOfGyration(),
    block: kd.radiusOfGyration({ types: [1] }),
  });
  const radius = (ids) => gyration(ids.map((i) => points[i]), ids.map((i) => masses[i]));
  const ids = [...points.keys()];
  const radii = [ids.slice(0, 300), [300, 301], [...ids.slice(302, 309), 310]].map(radius);
  const [a, b, c] = found.each[1].toArray().sort((one, other) => other[0] - one[0]);
  assertAllClose([...a, ...c, b[0]], [radii[0], endToEnd(long), radii[1], endToEnd(short), radii[2]], {
    relative: 2e-6,
  });
  assert(Number.isNaN(b[1]));
  const { radiusSquared, endToEndSquared } = found.mean[0];
  const squares = [radii, [long, short].map(endToEnd)].map((values) => mean(values.map((x) => x * x)));
  assertAllClose([radiusSquared, endToEndSquared], squares, { relative: 4e-6 });
  assertAllClose([found.block[1].radius, found.block[1].endToEnd], [
    radius(ids.slice(100, 250)),
    endToEnd(long.slice(100, 250)),
  ], {
    relative: 2e-6,
  });
});

Deno.test("without bonds, molecules follow their image flags, or else the order of their particles", async () => {
  const molecules = walks([40, 30], 2);
  const molecule = molecules.flatMap((points, at) => points.map(() => 7 - at));
  const wrapped = (points) => ({
    box: [5, 5],
    molecule,
    position: points.flat(2).map((x) => x - 5 * Math.floor(x / 5)),
  });
  const sorted = molecules.map((points) => points.toSorted((a, b) => a[0] % 1 - b[0] % 1));
  for (
    const frame of [wrapped(molecules), {
      ...wrapped(sorted),
      image: sorted.flat(2).map((x) => Math.floor(x / 5)),
    }]
  ) {
    const { each } = await kd.analyze(frame, { each: kd.radiusOfGyration({ perMolecule: true }) });
    assertAllClose([each.get(0, 0), each.get(1, 0)], molecules.map((points) => gyration(points)), { relative: 2e-6 });
  }
});

longTest("analyze() gives for saved frames what the run gave, through flips and without image flags", async () => {
  await using folder = await scratchFolder();
  const stages = [kd.softSpheres({ diameter: 1, stiffness: 10 })];
  const box = [10, 9];
  const path = `${folder.path}/run.gsd`;
  await using sim = await kd.particles({
    start: { box, position: uniformPoints(80, box, 4), kT: 1 },
    stages,
    integrator: kd.velocityVerlet({ dt: 0.02 }),
    boundary: kd.leesEdwards({ rate: 1 }),
  });
  const observe = { msd: kd.meanSquaredDisplacement(), U: kd.potentialEnergy(), rho: kd.densityProfile({ bins: 3 }) };
  const frames = [];
  const rows = [];
  for await (const row of sim.stream(100, { every: 5, initial: true, observe })) {
    rows.push(row);
    frames.push({ ...await sim.frame(), step: row.step });
  }
  await kd.save(path, frames);
  for (const source of [kd.frames(path), frames.map((frame) => ({ ...frame, image: undefined }))]) {
    const table = await kd.analyze(source, observe, { stages, dt: 0.02 });
    for (const name of ["time", "msd", "U"]) {
      assertAllClose(table.column(name), rows.map((row) => row[name]), { relative: 2e-5, absolute: 1e-9 }, name);
    }
    assertAllClose(table.rows.at(-1).rho.data, rows.at(-1).rho.data, { relative: 1e-6 });
  }
  const other = [frames[0], { box, position: [[1, 1]] }];
  await assertRefuses(
    () => kd.analyze(other, { msd: kd.meanSquaredDisplacement() }),
    /frame 1: it has 1 particles in 2D, and the first has 80/,
  );
  await assertRefuses(() => kd.analyze(path, observe), /it takes a frame from await load/);
});

/** Ornstein-Uhlenbeck series of unit variance, whose correlation is exp(−t / tau). */
function noisyLog({ length, replicas = 1, taus = [1], dt = 0.1, width = 1, cell = ([x]) => x }) {
  const random = new Random(3);
  const rows = [];
  for (const tau of taus) {
    for (let replica = 0; replica < replicas; replica++) {
      let x = Array.from({ length: width }, () => random.normal());
      for (let step = 0, a = Math.exp(-dt / tau); step < length; step++) {
        x = x.map((last) => a * last + Math.sqrt(1 - a * a) * random.normal());
        rows.push({ step, time: step * dt, replica, tau, x: cell(x) });
      }
    }
  }
  const keys = ["step", "time", "replica", "tau"];
  return new kd.Table([...keys, "x"], rows.sort((a, b) => a.step - b.step), keys);
}
const array = (data, shape, labels) => new kd.NdArray({ data: Float64Array.from(data), shape, labels });

Deno.test("blockAverage() of a log gives the true error of correlated numbers and arrays", () => {
  const cell = (x) => ({ one: x[0], all: array(x.map((value, k) => k === 1 && value > 3 ? NaN : value), [x.length]) });
  const means = kd.blockAverage(noisyLog({ length: 2000, replicas: 2, taus: [0.3, 1], width: 50, cell }));
  assert.deepEqual(means.columns, ["tau", "x", "xError"]);
  for (const { tau, x, xError } of means) {
    const a = Math.exp(-0.1 / tau);
    const error = Math.sqrt((1 + a) / (1 - a) / 4000);
    // An error from 31 blocks scatters by 13%, and blocks of 13 correlation times make it 4% too small.
    assertClose(mean([...xError.all.data]), error, { relative: 0.04 + 4 * 0.13 / Math.sqrt(50) });
    assertWithinError(x.one, 0, { standardError: error });
    assert.equal(x.one, x.all.data[0]);
  }
});

Deno.test("blockAverage() gives the true error also when a block lasts only one correlation time", () => {
  const [length, width] = [496, 200];
  const log = noisyLog({ length, replicas: 1, taus: [1.6], width, cell: (x) => array(x, [width]) });
  const a = Math.exp(-1 / 16);
  const error = Math.sqrt((1 + a) / (1 - a) / length - 2 * a / ((1 - a) * length) ** 2);
  // From 31 correlation times an error scatters by 45%. The blocks' plain scatter would give 0.6 of the truth.
  const [{ xError }] = kd.blockAverage(log).rows;
  assertWithinError(mean([...xError.data]), error, { standardError: 0.45 * error / Math.sqrt(width) });
});

Deno.test("autocorrelation() gives the decay and the integral of an Ornstein-Uhlenbeck process", () => {
  const log = noisyLog({ length: 4000, replicas: 2, taus: [0.5, 1], width: 12, cell: (x) => array(x, [4, 3]) });
  const table = kd.autocorrelation(log, "x", { longest: 8 });
  assert.deepEqual([table.rows.at(-1).time, table.keys], [8, ["time", "tau"]]);
  for (const { time, tau, C, CError, integral, integralError } of table) {
    assertWithinError(C, 3 * Math.exp(-time / tau), { standardError: CError, sigmas: 5 });
    assertWithinError(integral, 3 * tau * (1 - Math.exp(-time / tau)), { standardError: integralError, sigmas: 5 });
    assert(CError < 0.1 && integralError < 0.3);
  }
  const constant = noisyLog({ length: 1000, cell: () => 2 });
  const { C, integral } = kd.autocorrelation(constant, "x").rows.at(-1);
  assertAllClose([C, integral], [4, 40], { relative: 1e-9 });
  assert.equal(kd.autocorrelation(constant, "x", { centered: true }).rows[0].C, 0);
  assertClose(kd.runningIntegral(noisyLog({ length: 11, replicas: 2, cell: () => 2 }), "x").rows.at(-1).integral, 2, {
    relative: 1e-12,
  });
  return assertRefuses(() => kd.autocorrelation(log.filter(({ step }) => step !== 5), "x"), /evenly spaced/);
});

Deno.test("stressAutocorrelation() gives V ⟨P_xy P_xy⟩ / kT of isotropic noise, whatever the pressure", () => {
  const tensors = {
    2: ([a, b]) => [7 + a, b, b, 7 - a],
    3: ([a, b, c, d, e]) => [7 + d + e / 3 ** 0.5, a, b, a, 7 - d + e / 3 ** 0.5, c, b, c, 7 - 2 * e / 3 ** 0.5],
  };
  for (const d of [2, 3]) {
    const log = noisyLog({ length: 20_000, taus: [0.5], width: 5, cell: (x) => array(tensors[d](x), [d, d]) });
    const { rows } = kd.stressAutocorrelation(log, { tensor: "x", volume: 10, kT: "tau", longest: 3 });
    assertWithinError(rows[0].G, 20, { standardError: 20 * Math.sqrt(2 * 0.5 / 2000 / 2) });
    assertWithinError(rows.at(-1).viscosity, 10, { standardError: 10 * Math.sqrt(4 * 3 / 2000 / 2) });
  }
});
