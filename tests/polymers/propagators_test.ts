import {
  fieldLangevin,
  fixedPressure,
  hamiltonian,
  logPartition,
  melt,
  polymer,
  scft,
  solvent,
  spinodal,
} from "../../mod.ts";
import { Random } from "../../kernels/core/host_random.ts";
import { latticeSystem } from "../../kernels/polymers/crystals/lattices.ts";
import { Timetable } from "../../kernels/polymers/propagators/timetable.ts";
import { exchangeModes, idealResponse } from "../../kernels/polymers/theory.ts";
import { sweptMixtures } from "../../lib/models/polymers/scft/options.ts";
import { directTree, mean } from "../fields/direct.ts";
import { assert, assertAllClose, assertClose, assertRefuses } from "../support/assert.ts";
import { longTest } from "../support/long.ts";
import { fc, forAll } from "../support/property.ts";
import { hasF64, sized, software } from "../support/sized.ts";
import { bottlebrush, caseNamed, formula, mixtureOf, parametersOf } from "./mixtures.ts";

const integrator = fieldLangevin({ dt: 0.1, nBar: 1e4 });
const resolved = (options) => sweptMixtures("test", options)[0].mixture;
const mapped = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([name, x]) => [name, change(x, name)]));

/** A tree beside a solvent, against the definitions. */
async function checkTree(blocks, { points = [6], amplitude = 3, precision = "f32", tolerance = 2e-5 } = {}) {
  const [N, segments, grid] = [8, [1.2, 0.8], { points, box: points.map(() => 2) }];
  const random = new Random(1);
  const size = points.reduce((a, b) => a * b);
  const w = [1, -1].map((sign) =>
    Float32Array.from(
      { length: size },
      (_, p) => random.normal() + sign * amplitude * (0.5 + Math.cos(2 * Math.PI * p / size)),
    )
  );
  const tree = blocks.map(({ shares: [A, B], beads, from, to }) => ({
    monomer: { A, B },
    length: beads / N,
    from,
    to,
  }));
  await using sim = await melt({
    ...{ monomers: { A: 1.2, B: 0.8 }, N, chiN: 5, grid, integrator, saddle: fixedPressure(), precision },
    species: [polymer({ blocks: tree }), solvent({ monomer: "B", size: 0.03, fraction: 0.25 })],
    start: { w: { A: w[0], B: w[1] } },
  });
  const { lnQ, phi } = directTree(blocks, N, segments, grid, w);
  const weights = Float64Array.from(w[1], (x) => Math.exp(-0.03 * x));
  const share = 0.75 / tree.reduce((sum, { length }) => sum + length, 0);
  const within = { absolute: tolerance, relative: tolerance };
  const found = await sim.measure({ chain: logPartition(), solvent: logPartition({ species: 1 }) });
  assertAllClose([found.chain, found.solvent], [lnQ, Math.log(mean(weights))], within, "ln Q");
  assertAllClose((await sim.read("phiA")).data, phi[0].map((x) => share * x), within, "φA");
  assertAllClose(
    (await sim.read("phiB")).data,
    phi[1].map((x, p) => share * x + 0.25 * weights[p] / mean(weights)),
    within,
    "φB",
  );
}

const [A, B] = [[1, 0], [0, 1]];
const comb = (teeth, beads) =>
  Array.from({ length: teeth }, (_, at) => [
    { shares: A, beads: 1, from: at, to: at + 1 },
    { shares: B, beads, from: at + 1, to: teeth + at + 1 },
  ]).flat();

Deno.test("a comb with a random block, beside a solvent, matches a direct calculation", () =>
  checkTree([...comb(4, 3), { shares: [0.25, 0.75], beads: 2, from: 2, to: 20 }]));

longTest("random trees match a direct calculation", () => {
  const block = fc.record({
    shares: fc.constantFrom(A, B, [0.5, 0.5]),
    beads: fc.integer({ min: 1, max: 4 }),
    parent: fc.nat(),
  });
  const trees = fc.array(block, { minLength: 1, maxLength: 12 })
    .map((blocks) => blocks.map(({ parent, ...block }, at) => ({ ...block, from: parent % (at + 1), to: at + 1 })));
  return forAll(trees, checkTree, sized(1, 8));
});

Deno.test(
  "a brush whose Q is far below the range of f32, and a star of many arms, match it too",
  { ignore: software },
  async () => {
    await checkTree(comb(24, 6).map((block) => ({ ...block, shares: block.shares.toReversed() })), {
      amplitude: 20,
      points: [16],
      tolerance: 2e-4,
    });
    const arms = Array.from(
      { length: 20 },
      (_, at) => ({ shares: at % 2 ? A : B, beads: 1 + at % 11, from: 0, to: at + 1 }),
    );
    if (hasF64) await checkTree(arms, { points: [6, 5, 4], precision: "f64", tolerance: 1e-11 });
  },
);

Deno.test("equal side chains are gone through once, and both halves of a chain side by side", () => {
  const { stages, lanes } = new Timetable(resolved({ species: [bottlebrush()], chiN: 2, N: 100 }));
  // One side chain, half of the backbone with a second half bond at each vertex, and a few turns to hand values over.
  assert(stages < 30 + 75 + 10 && lanes <= 3, `${stages} stages in ${lanes} lanes`);
  const blocks = [{ monomer: "A", length: 0.25 }, { monomer: "B", length: 0.5 }, { monomer: "A", length: 0.25 }];
  assert.equal(new Timetable(resolved({ species: [polymer({ blocks })], chiN: 2, N: 100 })).lanes, 1);
});

/** The result of one evaluation in the fields of a case. */
async function checkFields(id, precision) {
  const { system, cell, w, expected, tolerance } = caseNamed(id);
  const lattice = latticeSystem("test", system.lattice);
  const options = { ...mixtureOf(system), lattice: system.lattice, points: system.mesh, precision };
  const evaluate = (cell) =>
    scft({
      ...options,
      cell: parametersOf(lattice, cell),
      relax: false,
      tolerance: 1e9,
      start: { w: mapped(w, (text) => formula(text)) },
    });
  const result = await evaluate(cell);
  // The result's fields are those given plus a constant.
  const gauge = result.w.A.data[0] - formula(w.A)(0, 0, 0);
  const sizes = system.species.map(({ blocks }) => blocks.reduce((sum, { length }) => sum + length, 0));
  assertAllClose(result.species.map(({ lnQ }, p) => lnQ + sizes[p] * gauge), expected.lnQ, { absolute: tolerance.lnQ });
  for (const [name, { data }] of Object.entries(result.phi)) {
    assertAllClose(expected.indices.map((at) => data[at]), expected.phi[name], { absolute: tolerance.phi });
    assertClose(Math.sqrt(mean(data.map((x) => x * x))), expected.phi_rms[name], { absolute: tolerance.phi });
  }
  // The case's stress is by the lengths and by α, β and γ, and ours by PSCF's parameters.
  const stress = expected.stress.map((_, j) => {
    const [ahead, behind] = [1e-5, -1e-5].map((step) =>
      parametersOf(lattice, {
        lengths: cell.lengths.map((x, at) => x + step * Number(at === j)),
        angles: cell.angles.map((x, at) => x + step * Number(at + 3 === j) * 180 / Math.PI),
      })
    );
    return result.stress.reduce((sum, slope, at) => sum + slope * (ahead[at] - behind[at]) / 2e-5, 0);
  });
  assertAllClose(stress, expected.stress, { absolute: tolerance.stress }, "stress");
}

async function checkMeltFields(id) {
  const { system, cell: { lengths }, w, expected, tolerance } = caseNamed(id);
  const inBox = (text, wave = formula(text)) => (...x) => wave(...x.map((own, axis) => own / lengths[axis]));
  const grid = { points: system.mesh, box: lengths };
  await using sim = await melt({
    ...mixtureOf(system),
    grid,
    integrator,
    saddle: fixedPressure(),
    start: { w: mapped(w, (text) => inBox(text)) },
  });
  const { H, ...lnQ } = await sim.measure({
    H: hamiltonian(),
    ...expected.lnQ.map((_, species) => logPartition({ species })),
  });
  assertClose(H, expected.H, { absolute: tolerance.H });
  assertAllClose(Object.values(lnQ), expected.lnQ, { absolute: tolerance.lnQ });
  for (const name of Object.keys(w)) {
    const { data } = await sim.read(`phi${name}`);
    assertAllClose(expected.indices.map((at) => data[at]), expected.phi[name], { absolute: tolerance.phi });
  }
}

longTest(
  "a star in a triclinic cell has PSCF's Q, densities and six stresses",
  () => checkFields("fields_triclinic", "f32"),
);

for (const id of ["fields_abc_mixture", "fields_branched"]) {
  Deno.test(`${id} has PSCF's Q, densities, stress and H, in scft() and in melt()`, { ignore: software }, async () => {
    await checkFields(id, "f32");
    if (hasF64) await checkFields(id, "f64");
    await checkMeltFields(id);
  });

  Deno.test(`${id} has the listed exchange modes, ideal response and spinodal`, () => {
    const { system, expected, tolerance } = caseNamed(id);
    const mixture = resolved(mixtureOf(system));
    const modes = exchangeModes(mixture.chiN);
    assertAllClose(modes.map(({ value }) => value), expected.eigenvalues, { absolute: tolerance.eigenvalues });
    assertAllClose(modes.flatMap(({ vector }) => vector), expected.eigenvectors.flat(), {
      absolute: tolerance.eigenvalues,
    });
    const response = idealResponse(mixture, system.species.map(({ phi }) => phi));
    for (const { k, S0 } of expected.rpa) {
      assertAllClose(response(k * k).flat(), S0.flat(), { absolute: tolerance.rpa });
    }
    const { factor, period } = spinodal(mixtureOf(system));
    assertClose(factor, expected.spinodal.factor, { absolute: tolerance.spinodal_factor });
    assertClose(2 * Math.PI / period, expected.spinodal.k, { absolute: tolerance.spinodal_k });
  });
}

Deno.test("the spinodals of an ABA triblock and of a blend of homopolymers are the known ones", () => {
  const blocks = [{ monomer: "A", length: 0.25 }, { monomer: "B", length: 0.5 }, { monomer: "A", length: 0.25 }];
  assertClose(spinodal({ species: [polymer({ blocks })] }).chiN, 17.996, { absolute: 1e-3 });
  const species = [
    polymer({ blocks: [{ monomer: "A", length: 2 }], fraction: 0.3 }),
    solvent({ monomer: "B", size: 0.1 }),
  ];
  const { chiN, period } = spinodal({ species });
  assertClose(chiN, (1 / (0.3 * 2) + 1 / (0.7 * 0.1)) / 2, { relative: 1e-9 });
  assert.equal(period, Infinity);
});

Deno.test("a polymer that is no tree, and amounts that do not fit, are named", async () => {
  const joining = (...ends) => () =>
    polymer({ blocks: ends.map(([from, to]) => ({ monomer: "A", length: 1, from, to })) });
  await assertRefuses(joining([0, 1], [1, 2], [2, 0]), /blocks\[2\], from 2 to 0, closes a loop/);
  await assertRefuses(joining([0, 1], [2, 3]), /blocks\[1\], from 2 to 3, is loose/);
  await assertRefuses(joining([0, 1], [1]), /blocks\[1\] lacks from or to/);
  await assertRefuses(() => polymer({ blocks: [{ monomer: { A: 0.5, B: 0.6 }, length: 1 }] }), /sum to 1.1/);
  await assertRefuses(() => solvent({ monomer: "A", size: 1, fraction: 0.5, mu: 0 }), /not both/);
  const pair = (
    first,
    second,
  ) => [solvent({ monomer: "A", size: 1, ...first }), solvent({ monomer: "B", size: 1, ...second })];
  const refuses = (options, pattern) =>
    assertRefuses(() => spinodal({ species: pair({ fraction: 0.5 }), ...options }), pattern);
  await refuses({ species: pair({ fraction: 0.5 }, { fraction: 0.4 }) }, /fractions of the species sum to 0.9, not 1/);
  await refuses({ species: pair() }, /only one species can fill the rest/);
  await refuses({ species: pair({ fraction: 1 }, { mu: 0 }) }, /leaves no room/);
  await refuses({ monomers: { A: 1, C: 1 } }, /has the monomer "B"/);
  await refuses({ chiN: { "A-C": 3 } }, /"A-C", which is not one pair/);
  await refuses({ chiN: { "A-B": 3, "B-A": 3 } }, /twice/);
  await refuses({ chiN: { "A-B": "3" } }, /chiN\["A-B"\] must be a finite number/);
  await refuses({ monomers: { A: 1, B: 1, C: 1 }, chiN: 3 }, /must name its pairs/);
});
