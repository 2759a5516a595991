import { polymer, scft, spinodal } from "../../mod.ts";
import { PHASES } from "../../kernels/polymers/crystals/phases.ts";
import { assert, assertClose, assertRefuses } from "../support/assert.ts";
import { software } from "../support/sized.ts";

const stiff = { f: 0.25, chiN: 25, monomers: { A: 2, B: 1 } };
const triblock = (end, chiN) => ({
  species: [
    polymer({ blocks: [["A", end], ["B", 1 - 2 * end], ["C", end]].map(([monomer, length]) => ({ monomer, length })) }),
  ],
  chiN,
});

/** A system for each phase. Where there is a ΔF, it is langevin-fts's or PSCF's, on their meshes. */
const SYSTEMS = {
  lamellar: [{ f: 0.3, chiN: 60 }],
  hexagonal: [{ f: 0.75, chiN: 40 }],
  square: [triblock(0.16, { "A-B": 40, "B-C": 40, "A-C": 100 })],
  bcc: [{ f: 0.85, chiN: 40 }],
  fcc: [{ f: 0.15, chiN: 40 }],
  hcp: [stiff],
  A15: [{ ...stiff, f: 0.3 }, -0.868905],
  sigma: [stiff, -0.46951],
  C14: [stiff],
  C15: [stiff],
  gyroid: [{ f: 0.4, chiN: 15 }, -0.2131824],
  alternatingGyroid: [triblock(0.24, { "A-B": 13, "B-C": 13, "A-C": 35 }), -0.27405],
  doubleDiamond: [{ f: 0.4, chiN: 15 }, -0.199721],
  Fddd: [{ f: 0.43, chiN: 14 }, -0.1606698],
  perforatedLamellae: [{ f: 0.4, chiN: 15 }],
};

for (const phase of Object.keys(PHASES)) {
  Deno.test(`the ${phase} phase converges from its guess, and is recognised`, {
    ignore: software && PHASES[phase].lattice.dimension === 3,
  }, async () => {
    const [system, deltaF] = SYSTEMS[phase];
    const result = await scft({ ...system, phase });
    assert.equal(result.phase, phase);
    if (deltaF) assertClose(result.deltaF, deltaF, { absolute: 5e-5 });
    else assert(result.deltaF < 0);
  });
}

async function checkGuessAgainstPath(system, first) {
  const common = { f: 0.1, phase: "lamellar", points: [64], ...system };
  const direct = await scft(common);
  const continued = await scft({ ...common, start: await scft({ ...common, ...first }) });
  assert.equal(direct.phase, "lamellar");
  assertClose(direct.deltaF, continued.deltaF, { absolute: 2e-5 });
  assertClose(direct.cell, continued.cell, { relative: 1e-3 });
}

Deno.test("thin layers of long segments converge from the guess, to what a path from equal ones reaches", async () => {
  for (const A of [2, 3]) {
    await checkGuessAgainstPath({ chiN: 100, monomers: { A, B: 1 } }, { monomers: undefined });
  }
});

Deno.test("so do layers of segments four times as long, which are about to melt", async () => {
  await checkGuessAgainstPath({ f: 0.11, chiN: 100, monomers: { A: 4, B: 1 } }, { monomers: undefined });
});

Deno.test("below the spinodal, the guess finds the layers that a path from above it keeps", async () => {
  for (const N of [20, undefined]) {
    const { chiN } = spinodal({ f: 0.1, N });
    await checkGuessAgainstPath({ N, chiN: 0.85 * chiN }, { chiN: 1.1 * chiN });
  }
});

Deno.test("a blend that separates in bulk is told to fix its cell", async () => {
  const species = ["A", "B"].map((monomer) => polymer({ blocks: [{ monomer, length: 1 }], fraction: 0.5 }));
  const blend = { species, chiN: 4, N: 10, phase: "lamellar", points: [24], maxIterations: 50 };
  await assertRefuses(() => scft(blend), /bulk phases.*relax: false/);
  assert((await scft({ ...blend, cell: 6, relax: false })).deltaF < 0);
});
