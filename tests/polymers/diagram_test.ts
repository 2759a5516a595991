import { phaseBoundary, phaseDiagram, polymer, scft, spinodal, sweep } from "../../mod.ts";
import { diagramFigure } from "../../lib/models/polymers/diagrams/figure.ts";
import { DISORDERED, PhaseLine, searchLines } from "../../lib/models/polymers/diagrams/line.ts";
import { assert, assertClose, assertRefuses } from "../support/assert.ts";
import { longTest } from "../support/long.ts";

const ROUGH = { ds: 0.05, points: { lamellar: [12], hexagonal: [12] } };

longTest("two phases have the same free energy at their boundary, whichever monomer is in the cores", async () => {
  const { f, below, above } = await phaseBoundary({
    phases: ["hexagonal", "lamellar"],
    f: [0.59, 0.62],
    chiN: 15,
    ...ROUGH,
  });
  assert.deepEqual([below, above], ["lamellar", "hexagonal"]);
  const deltaF = async (phase) => (await scft({ f, chiN: 15, phase, points: [12], ds: 0.05 })).deltaF;
  assertClose(await deltaF("hexagonal"), await deltaF("lamellar"), { absolute: 1e-5 });
});

longTest("the layers of a symmetric triblock begin at its spinodal", async () => {
  const species = (
    f,
  ) => [
    polymer({ blocks: [["A", f / 2], ["B", 1 - f], ["A", f / 2]].map(([monomer, length]) => ({ monomer, length })) }),
  ];
  const options = {
    phases: ["disordered", "lamellar"],
    species,
    f: sweep([0.5]),
    chiN: [17.5, 19],
    ...ROUGH,
    ds: 0.025,
  };
  const [{ chiN }] = await phaseBoundary(options);
  assertClose(chiN, spinodal({ species: species(0.5) }).chiN, { absolute: 0.02 });
});

Deno.test("a diagram far below the spinodal is disordered, and has no boundary", async () => {
  const options = { f: [0.1, 0.2], chiN: [2, 3, 4], phases: ["bcc"] };
  const { regions, boundaries, figure } = await phaseDiagram(options);
  assert.deepEqual(regions.rows[1], { chiN: 3, phase: "disordered", from: 0.1, to: 0.2 });
  assert.equal(boundaries.length, 0);
  assert.match(await figure.svg(), />disordered</);
  const none = () => phaseBoundary({ ...options, chiN: 3, phases: ["bcc", "disordered"] });
  await assertRefuses(none, /no boundary for f in \[0.1, 0.2\] at chiN = 3: disordered is the more stable throughout/);
});

Deno.test("a diagram's figure has a curve for each side of a dome, and one name for both", () => {
  const boundaries = [[12, 0.4], [14, 0.3]].flatMap(([chiN, f]) => [
    { chiN, f, below: "disordered", above: "lamellar" },
    { chiN, f: 1 - f, below: "lamellar", above: "disordered" },
  ]);
  const { data, layout } = diagramFigure(boundaries, [{ chiN: 14, phase: "lamellar", from: 0.3, to: 0.7 }]).plotly();
  assert.deepEqual(data.map(({ x, showlegend }) => [x, showlegend]), [[[0.4, 0.3], true], [[0.6, 0.7], false]]);
  assert.deepEqual(layout.annotations.map(({ text, x }) => [text, x]), [["lamellar", 0.5]]);
});

// Straight free energies, which cross at f = 0.385, 0.394, 0.436 and 0.444.
const STRAIGHT = {
  bcc: (f) => -0.1 * (f - 0.385),
  hexagonal: (f) => STRAIGHT.bcc(f) - 0.05 * (f - 0.394),
  gyroid: (f) => STRAIGHT.hexagonal(f) - 0.02 * (f - 0.436),
  lamellar: (f) => STRAIGHT.gyroid(f) - 0.01 * (f - 0.444),
};

const FAILED = { failure: "no solution" };

/** `atOnset` is what becomes of the guesses at f = 0.4, the first point above the spinodal. */
async function straightLine({ atOnset = {}, failing = "", scale = 1, error = 0 }) {
  const domains = { bcc: "spheres", gyroid: "networks" };
  const candidates = [DISORDERED, ...Object.keys(STRAIGHT).map((phase) => ({ phase, domains: domains[phase] }))];
  const line = new PhaseLine({ grid: [0.35, 0.4, 0.45, 0.5], candidates, accuracy: 5e-4, isInverse: () => false });
  const solve = ({ x, candidate: { phase }, start }) => {
    if (!start && x < 0.4) return {};
    if (phase === failing) return FAILED;
    return (!start && x === 0.4 && atOnset[phase]) || { energy: scale * STRAIGHT[phase](x), error, start: true };
  };
  await searchLines([line], (requests) => Promise.resolve(requests.map(solve)));
  return line;
}

Deno.test("a phase whose guess failed, melted or ended on a saddle is not taken as absent", async () => {
  const cylinders = [undefined, FAILED, {}, { energy: -1e-5, start: true }].map((hexagonal) => ({ hexagonal }));
  for (const atOnset of [...cylinders, { hexagonal: FAILED, lamellar: FAILED }]) {
    const line = await straightLine({ atOnset });
    assert.deepEqual(line.crossings().map(({ above }) => above), Object.keys(STRAIGHT));
    line.crossings().forEach(({ x }, at) => assertClose(x, [0.385, 0.394, 0.436, 0.444][at], { absolute: 1e-6 }));
    assert.equal(line.doubt(), undefined);
  }
});

Deno.test("an order of phases that is not known is in doubt", async () => {
  const doubt = async (options) => (await straightLine(options)).doubt();
  assert.match(await doubt({ failing: "bcc" }), /bcc may be stable near f = .*no solution/);
  for (const atOnset of [{ bcc: FAILED }, { bcc: FAILED, hexagonal: FAILED, lamellar: FAILED }]) {
    assert.match(await doubt({ atOnset }), /bcc may be stable near f = 0.4,/);
  }
  assert.match(await doubt({ scale: 1e-4 }), /differ too little/);
  assert.match(await doubt({ error: 1e-4 }), /narrower than its error/);
});

Deno.test("bad options of a diagram or a boundary are named", async () => {
  const good = { f: [0.3, 0.4], chiN: 20, phases: ["gyroid", "lamellar"] };
  await assertRefuses(() => phaseDiagram({ ...good, f: [0.4, 0.3] }), /f must be a range/);
  await assertRefuses(() => phaseDiagram({ ...good, phases: ["gyriod"] }), /phase must be one of .*got "gyriod"/);
  await assertRefuses(() => phaseBoundary({ ...good, chiN: [10, 20] }), /one of f and chiN must be a range/);
  await assertRefuses(() => phaseBoundary({ ...good, phases: ["bcc", "BCC"] }), /two different phases/);
  const species = () => [polymer({ blocks: [{ monomer: "A", length: 1 }], mu: 0 })];
  await assertRefuses(() => phaseDiagram({ ...good, species }), /in place of mu/);
});
