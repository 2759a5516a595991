import * as kd from "../../mod.ts";
import { requirePositive, requireWhole, summary, varied, withLast } from "../shared/common.ts";
import { CORE_ENERGY, HARD_DIAMETER } from "../shared/cores.ts";
import { FRAME_OPTIONS, runWithFrames } from "../shared/frames.ts";

/** The Coulomb energy of an ion in kT: by Debye and Hückel for points, and by the mean spherical approximation. */
function theories(bjerrum: number, density: number): { debyeHueckel: number; meanSpherical: number } {
  const kappa = Math.sqrt(4 * Math.PI * bjerrum * density);
  const gamma = (Math.sqrt(1 + 2 * kappa * HARD_DIAMETER) - 1) / (2 * HARD_DIAMETER);
  return { debyeHueckel: -bjerrum * kappa / 2, meanSpherical: -bjerrum * gamma / (1 + gamma * HARD_DIAMETER) };
}

await kd.experiment({
  name: "electrolyte",
  description:
    "A salt of equal soft ions in a solvent that only weakens their charges. Its Coulomb energy is set beside\n" +
    "the theory of Debye and Hückel and the mean spherical approximation. Lengths are in diameters, and kT is 1.",
  options: {
    bjerrum: { default: [0.25, 0.5, 1, 2], help: "Bjerrum lengths, at which two ions have the energy kT" },
    density: { default: 0.05, help: "Number density of all ions" },
    cells: { default: 4, help: "Cells along an edge of the fcc start, with four ions each" },
    accuracy: { default: 1e-3, help: "Relative error of the Coulomb force" },
    dt: { default: 0.01, help: "Time step" },
    steps: { default: 6000, help: "Steps; the last three quarters are averaged" },
    every: { default: 50, help: "Steps between rows of the log" },
    ...FRAME_OPTIONS,
  },
  size: ({ cells }) => 4 * cells ** 3,
  async run({ bjerrum: lengths, density, cells, accuracy, dt, steps, every, ...frames }, context) {
    const { seed, monitor, save, print, report } = context;
    requirePositive({ bjerrum: lengths, density, dt });
    requireWhole({ cells, steps }, 1);
    const lattice = kd.fcc({ cells, density, kT: 1 });
    const type = Uint8Array.from({ length: lattice.count }, (_, i) => i % 2);
    const { bjerrum } = varied({ bjerrum: lengths });
    await using sim = await kd.particles({
      start: { ...lattice, type, charge: Array.from(type, (own) => 1 - 2 * own) },
      stages: [kd.wca(), kd.coulomb({ strength: bjerrum, accuracy }), CORE_ENERGY],
      integrator: kd.langevin({ dt, kT: 1, friction: 0.2 }),
      seed,
    });
    const observe = {
      U: kd.particleAverage(kd.wgsl`p.energy - p.core`),
      like: kd.radialDistribution({ types: [0], partners: [0], bins: 40 }),
      unlike: kd.radialDistribution({ types: [0], partners: [1], bins: 40 }),
    };
    const all = await runWithFrames(sim, steps, { every: withLast(every, steps), observe }, frames, context);
    const log = new kd.Table([...all.keys, "U"], all.rows, all.keys, { ...all.units, U: "kT" });
    await save("log.csv", log);
    if (monitor.signal.aborted) return;

    const isLate = ({ step }: { step: number }): boolean => step > steps / 4;
    const rows = kd.blockAverage(log.filter(isLate)).rows
      .map((row, at) => ({ ...row, bjerrum: lengths[at], ...theories(lengths[at], density) }));
    const names = ["U", "debyeHueckel", "meanSpherical"] as const;
    const energies = new kd.Table(["bjerrum", ...names, "UError"], rows, ["bjerrum"], {
      bjerrum: "σ",
      ...Object.fromEntries(names.map((name) => [name, "kT"])),
    });
    await save("energy.csv", energies);
    print(summary(energies, [...names]));
    report("Coulomb energy of an ion", energies.plot([...names], { x: "bjerrum", yLabel: "U / kT" }));

    const last = all.rows.filter((row, at) => isLate(row) && (at + 1) % lengths.length === 0);
    const [like, unlike] = (["like", "unlike"] as const).map((name) =>
      kd.blockAverage(last.map((row) => row[name])).mean
    );
    const shells = Array.from(last[0].like.axis!.values, (r, bin) => ({ r, like: like[bin], unlike: unlike[bin] }));
    const structure = new kd.Table(["r", "like", "unlike"], shells, ["r"], { r: "σ" });
    await save("g.csv", structure);
    report(
      `Screening at the Bjerrum length ${lengths.at(-1)}`,
      structure.plot(["like", "unlike"], { x: "r", yLabel: "g(r)" }),
    );
  },
});
