import { diblock, knob, NdArray, polymer, readPscf, RunError, save, scft, scftSeries, spinodal } from "../../mod.ts";
import { assert, assertAllClose, assertClose, assertRefuses } from "../support/assert.ts";
import { longTest } from "../support/long.ts";
import { referenceJson, referencePath } from "../support/reference.ts";
import { scratchFolder } from "../support/task.ts";
import { directDensities, mean } from "../fields/direct.ts";

const LAMELLAE = { f: 0.5, chiN: 15, phase: "lamellar", points: [32] };
const SHORT = { ...LAMELLAE, N: 20 };

Deno.test("lamellae have PSCF's free energy and period, with continuous and with discrete chains", async () => {
  const continuous = await scft(LAMELLAE);
  const discrete = await scft({ ...LAMELLAE, N: 100 });
  assertAllClose([continuous.freeEnergy, discrete.freeEnergy], [3.42932542, 3.42834917], { absolute: 2e-5 });
  assertAllClose([continuous.cell, discrete.cell], [1.51610931, 1.51567153], { absolute: 2e-4 });
  assert.equal(continuous.uniform, false);
});

Deno.test("a solution is self-consistent, and its stress is the slope of F", async () => {
  const chain = diblock({ a: 12, b: 8 });
  const fixed = (cell) => scft({ ...LAMELLAE, f: undefined, chain, cell, relax: false });
  const { wA, wB, phiA, freeEnergy, stress, cell } = await fixed(1.6);
  assert.equal(cell, 1.6);
  const [wMinus, wPlus] = [-1, 1].map((sign) => wA.data.map((w, at) => (w + sign * wB.data[at]) / 2));
  const { lnQ, phiMinus, phiPlus } = directDensities(chain, { points: [32], box: [1.6] }, wMinus, wPlus);
  assertAllClose(phiPlus, Array(32).fill(1), { absolute: 5e-5 });
  assertAllClose(phiMinus, wMinus.map((w) => -2 * w / 15), { absolute: 5e-5 });
  assertAllClose(phiA.data, phiMinus.map((phi) => (1 + phi) / 2), { absolute: 5e-5 });
  assertClose(freeEnergy, -lnQ + mean(wMinus.map((w) => w * w)) / 15 - mean(wPlus) + 15 / 4, { absolute: 3e-6 });
  assertClose(stress[0], ((await fixed(1.61)).freeEnergy - (await fixed(1.59)).freeEnergy) / 0.02, { absolute: 3e-4 });
});

Deno.test("below the spinodal the result says that it is uniform", async () => {
  const { uniform, phase, freeEnergy } = await scft({ ...SHORT, chiN: 9 });
  assert.deepEqual([uniform, phase], [true, "disordered"]);
  assertClose(freeEnergy, 9 / 4, { absolute: 3e-6 });
  assertClose(spinodal({ f: 0.5 }).chiN, 10.4949, { absolute: 1e-4 });
});

Deno.test("the spinodal of a discrete chain is that of the nearest whole beads", () => {
  // Leibler's formula, with the sums over pairs of beads written out.
  const { chiN, period } = spinodal({ f: 0.4, N: 5 });
  const g = Math.exp(-((2 * Math.PI / period) ** 2) / 30);
  const pairs = (some, others) =>
    some.flatMap((s) => others.map((t) => g ** Math.abs(s - t))).reduce((a, b) => a + b) / 25;
  const [aa, ab, bb] = [pairs([0, 1], [0, 1]), pairs([0, 1], [2, 3, 4]), pairs([2, 3, 4], [2, 3, 4])];
  assertClose(2 * chiN, (aa + 2 * ab + bb) / (aa * bb - ab * ab), { relative: 1e-9 });
  assertClose(spinodal({ f: 0.5, N: 5 }).chiN, chiN, { relative: 1e-9 });
  assertClose(spinodal({ f: 0.05, N: 5 }).chiN, spinodal({ f: 0.2, N: 5 }).chiN, { relative: 1e-9 });
});

Deno.test("a block of one bead turns unstable at the period 0, where the beads mix as a simple liquid", () => {
  for (const N of [2, 3, 10, 1000]) {
    const { chiN, period } = spinodal({ f: 1 / N, N });
    assertClose(chiN, N / (2 * (1 / N) * (1 - 1 / N)), { relative: 1e-9 });
    assertClose(period, 0, { absolute: 0 });
  }
});

Deno.test("the spinodal scales with the size of the molecule, and a random copolymer has none", () => {
  const { chiN, period } = spinodal({ f: 0.5 });
  for (const [size, b] of [[1e-4, 1], [1, 0.01], [1, 100], [400, 10]]) {
    const species = [polymer({ blocks: ["A", "B"].map((monomer) => ({ monomer, length: size / 2 })) })];
    const own = spinodal({ species, monomers: { A: b, B: b } });
    assertAllClose([own.chiN * size, own.period / b / Math.sqrt(size)], [chiN, period], { absolute: 1e-5 });
  }
  const random = spinodal({ species: [polymer({ blocks: [{ monomer: { A: 0.4, B: 0.6 }, length: 1 }] })] });
  assertAllClose([1 / random.chiN, 1 / random.period], [0, 0], { absolute: 0 });
});

Deno.test("continuation in χN and f reaches what a direct solve finds", async () => {
  const path = await scftSeries({ ...SHORT, f: [0.5, 0.5, 0.4], chiN: [8, 13, 24] });
  const direct = await scft({ ...SHORT, f: 0.6, chiN: 24 });
  assert.deepEqual(path.map(({ uniform }) => uniform), [true, false, false]);
  assertClose(path[2].freeEnergy, direct.freeEnergy, { absolute: 1e-5 });
  assertClose(path[2].cell, direct.cell, { absolute: 1e-4 });
});

longTest(
  "layers that are followed past their end come out uniform, and before it are what the guess finds",
  async () => {
    const { chiN } = spinodal({ f: 0.15, N: 20 });
    const options = { ...SHORT, f: 0.15 };
    const path = await scftSeries({ ...options, chiN: [1.02, 0.92, 0.85].map((share) => share * chiN) });
    assert.deepEqual(path.map(({ phase }) => phase), ["lamellar", "lamellar", "disordered"]);
    assertClose((await scft({ ...options, chiN: 0.92 * chiN })).deltaF, path[1].deltaF, { absolute: 1e-5 });
  },
);

Deno.test("saved fields and densities both restart a solve", async () => {
  await using folder = await scratchFolder();
  const first = await scft(SHORT);
  for (const name of ["a.w.rf", "a.c.rf"]) {
    await save(`${folder.path}/${name}`, first);
    const again = await scft({ f: 0.5, chiN: 15, N: 20, start: await readPscf(`${folder.path}/${name}`) });
    assertClose(again.freeEnergy, first.freeEnergy, { absolute: 3e-6 });
    if (name === "a.w.rf") assert(again.iterations <= 2);
  }
});

longTest("cylinders in a rectangular cell relax to the hexagonal lattice", async () => {
  const shape = [24, 42];
  const chain = { f: 0.35, chiN: 17, N: 20 };
  const wave = (x, y) => Math.cos(2 * y) + 2 * Math.cos(x) * Math.cos(y);
  const data = Float64Array.from(
    { length: 1008 },
    (_, at) => 2 * wave(Math.PI * Math.floor(at / 42) / 12, Math.PI * (at % 42) / 21),
  );
  const [a, b] = [data.map((w) => -w), data].map((data) => new NdArray({ data, shape }));
  const found = await scft({
    ...chain,
    start: { crystal: "rectangular", group: "", cellParameters: [1.8, 2.8], a, b },
  });
  const expected = await scft({ ...chain, phase: "hexagonal", points: [24] });
  assertAllClose(found.cellParameters, [expected.cell, Math.sqrt(3) * expected.cell], { relative: 1e-3 });
  assertClose(found.freeEnergy, expected.freeEnergy, { absolute: 2e-5 });
});

Deno.test("PSCF's hexagonal fields are a solution here, with its densities", async () => {
  const [start, densities] = await Promise.all(
    ["w", "c"].map((kind) => readPscf(referencePath(`polymers/scft_hexagonal.${kind}.rf`))),
  );
  const { freeEnergy, phiA, wA, iterations } = await scft({ f: 0.3, chiN: 20, start });
  assert.equal(iterations, 1);
  assertClose(freeEnergy, 3.80222103517, { absolute: 2e-5 });
  assertAllClose(phiA.data, densities.a.data, { absolute: 1e-5 });
  assertAllClose(wA.data, start.a.data, { absolute: 1e-4 });
});

Deno.test("spinodals match Leibler's formula", () => {
  for (const { f, chiN, period } of referenceJson("polymers/scft.json").spinodal) {
    assertAllClose(Object.values(spinodal({ f })), [chiN, period], { absolute: 2e-5 });
  }
});

Deno.test("a signal stops a solve, and a series between its solutions", async () => {
  const endless = { ...SHORT, tolerance: 1e-30, maxIterations: 1e6, history: 0 };
  const error = await assertRefuses(() => scft({ ...endless, signal: AbortSignal.timeout(300) }), /scft was stopped/);
  assert(error instanceof RunError);
  const stop = new AbortController();
  const found = [];
  const each = ({ chiN }) => {
    found.push(chiN);
    stop.abort();
  };
  await assertRefuses(() => scftSeries({ ...SHORT, chiN: [14, 15], each, signal: stop.signal }), /was stopped/);
  assert.deepEqual(found, [14]);
});

Deno.test("scft() refuses bad input with the cause", async () => {
  const refuses = (options, ...patterns) => assertRefuses(() => scft({ ...LAMELLAE, ...options }), ...patterns);
  await refuses({ f: 1 }, /f must be a number between 0 and 1/);
  await refuses({ phase: "cubes" }, /"lamellar", "hexagonal", .*"bcc", .*"gyroid"/);
  await refuses({ phase: "gyroid", points: [32, 32] }, /has 3 axes/);
  await refuses({ N: 15 }, /not a whole number of the N = 15 beads/);
  await refuses({ relax: false }, /cell must say/);
  await refuses({ chiN: knob(12) }, /chiN must be a positive number, or a sweep/);
  await refuses({ phase: "bcc", points: [1024] }, /too large/);
  await refuses({ N: 20, maxIterations: 3 }, /did not converge in 3 iterations/);
});

Deno.test("lamellae come out the same on fine meshes and with long steps", async () => {
  const solve = (points) => scft({ f: 0.5, chiN: 25, phase: "lamellar", points: [points], ds: 0.05 });
  const [coarse, fine] = [await solve(32), await solve(512)];
  assertClose(fine.deltaF, coarse.deltaF, { absolute: 1e-4 });
  assertClose(fine.cell, coarse.cell, { relative: 1e-3 });
});

Deno.test("a uniform result is an error inside the spinodal, unless the cell is too small for a wave", async () => {
  const options = { f: 0.5, phase: "lamellar", points: [16], ds: 0.1 };
  const flat = { data: new Float64Array(16), shape: [16] };
  const start = { crystal: "lamellar", group: "P_-1", cellParameters: [1.4], a: flat, b: flat };
  await assertRefuses(() => scft({ ...options, chiN: 15, start }), /uniform.*unstable/);
  assert((await scft({ ...options, chiN: 15, cell: 0.4, relax: false })).uniform);
});
