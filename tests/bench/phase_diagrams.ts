import { phaseDiagram } from "../../mod.ts";

/** One whole call, with compiling. The note sets the boundaries at one χN against PSCF's. */
async function diagram({ options, chiN, known }) {
  const start = performance.now();
  const { boundaries: { rows }, failures } = await phaseDiagram(options);
  const seconds = (performance.now() - start) / 1000;
  const found = new Map(rows.filter((row) => row.chiN === chiN).map(({ f, below, above }) => [`${below}/${above}`, f]));
  const compared = Object.entries(known).map(([name, f]) => `${name} ${found.get(name)?.toFixed(4) ?? "none"} (${f})`);
  const worst = Math.max(...Object.entries(known).map(([name, f]) => Math.abs(found.get(name) - f)));
  const note = `${rows.length} found, ${failures.length} left out; ${found.size} at χN ${chiN}, within ` +
    `${worst.toFixed(4)} of PSCF's: ${compared.join(", ")}`;
  return { microseconds: 1e6 * seconds, rate: rows.length / seconds, unit: "boundaries/s", note };
}

// The known boundaries are those of tests/reference/mixtures/SPEC.md, section 8.
const DIBLOCK = {
  options: { f: [0.1, 0.5], chiN: [10, 40], phases: ["lamellar", "gyroid", "hexagonal", "bcc", "fcc"] },
  chiN: 20,
  known: {
    "disordered/fcc": 0.2101,
    "fcc/bcc": 0.2117,
    "bcc/hexagonal": 0.2435,
    "hexagonal/gyroid": 0.3378,
    "gyroid/lamellar": 0.3745,
  },
};
const SIGMA = {
  options: { f: [0.22, 0.3], chiN: 25, monomers: { A: 2, B: 1 }, phases: ["bcc", "sigma", "A15", "hexagonal"] },
  chiN: 25,
  known: { "bcc/sigma": 0.228, "sigma/hexagonal": 0.273 },
};

export const workloads = [
  { name: "diagram diblock", size: 48 ** 3, extra: true, run: () => diagram(DIBLOCK) },
  { name: "diagram sigma", size: 64 * 64 * 32, extra: true, run: () => diagram(SIGMA) },
];
