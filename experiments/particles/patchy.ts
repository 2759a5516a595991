import * as kd from "../../mod.ts";
import { requirePositive, requireWhole, summary, varied, withLast } from "../shared/common.ts";
import { CORE_ENERGY } from "../shared/cores.ts";
import { FRAME_OPTIONS, runWithFrames } from "../shared/frames.ts";

const PATCHES: Record<number, number[][]> = {
  1: [[1, 0, 0]],
  2: [[1, 0, 0], [-1, 0, 0]],
  3: [[2, 0, 0], [-1, Math.sqrt(3), 0], [-1, -Math.sqrt(3), 0]],
  4: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]],
};
const CUTOFF = 2;
const STEEPNESS = 30;

/**
 * The energy of a particle in Wertheim's first-order theory. A patch is free with the chance X = 1 / (1 + M ρ Δ X), where
 * Δ is the Mayer function of two patches, integrated over the pair's distance and both directions. The cores' g(r) is
 * taken as exp(−U / kT) times Carnahan and Starling's value at contact.
 */
function wertheimEnergy(patches: number, density: number, epsilon: number, halfAngle: number, kT: number): number {
  const step = (cosine: number): number => 1 / (1 + Math.exp(STEEPNESS * (Math.cos(halfAngle) - cosine)));
  const middles = (count: number): number[] => Array.from({ length: count }, (_, k) => (k + 0.5) / count);
  const lowest = Math.max(-1, Math.cos(halfAngle) - 0.4);
  const covers = middles(60).map((x) => (step(lowest + (1 - lowest) * x) - step(-1)) / (step(1) - step(-1)));
  const solidAngles = ((1 - lowest) / 2 / covers.length) ** 2;
  let volume = 0;
  let energy = 0;
  for (const r of middles(200).map((x) => 0.8 + (CUTOFF - 0.8) * x)) {
    const well = 4 * (r ** -12 - r ** -6);
    const core = r < 2 ** (1 / 6) ? well + 1 : 0;
    const weight = 4 * Math.PI * r * r * (CUTOFF - 0.8) / 200 * Math.exp(-core / kT) * solidAngles;
    for (const U of covers.flatMap((a) => covers.map((b) => epsilon * well * a * b))) {
      volume += weight * Math.expm1(-U / kT);
      energy += weight * U * Math.exp(-U / kT);
    }
  }
  const fraction = Math.PI / 6 * density;
  const contact = patches * density * (1 - fraction / 2) / (1 - fraction) ** 3;
  const free = 2 / (1 + Math.sqrt(1 + 4 * contact * volume));
  return patches / 2 * contact * free ** 2 * energy;
}

await kd.experiment({
  name: "patchy",
  description:
    "Self-assembly of spheres with sticky patches: dimers, chains or networks. The energy of the patches is\n" +
    "set beside Wertheim's theory.",
  options: {
    patches: { default: 2, help: "Patches on a particle, from 1 to 4" },
    kT: { default: [0.8, 1, 1.3, 2], help: "Temperatures" },
    cells: { default: 8, help: "Particles along an edge of the cubic start" },
    density: { default: 0.2, help: "Number density" },
    epsilon: { default: 10, help: "Depth of the well between two patches" },
    halfAngle: { default: 0.45, help: "Angle from the middle of a patch to its edge, in radians" },
    dt: { default: 0.003, help: "Time step" },
    steps: { default: 30_000, help: "Steps; the second half is averaged" },
    every: { default: 300, help: "Steps between rows of the log" },
    ...FRAME_OPTIONS,
  },
  size: ({ cells }) => cells ** 3,
  async run({ patches, kT: temperatures, cells, density, epsilon, halfAngle, dt, steps, every, ...frames }, context) {
    const { seed, monitor, save, print, report } = context;
    requirePositive({ kT: temperatures, density, epsilon, "half-angle": halfAngle, dt });
    requireWhole({ cells, steps }, 1);
    if (!PATCHES[patches]) throw new kd.InputError(`--patches must be 1, 2, 3 or 4, got ${patches}`);
    const { kT } = varied({ kT: temperatures });
    const sticky = kd.patchy({ patches: PATCHES[patches], epsilon, halfAngle, steepness: STEEPNESS, cutoff: CUTOFF });
    await using sim = await kd.particles({
      start: { ...kd.cubic({ cells, density, kT }), inertia: 0.1 },
      stages: [kd.wca(), sticky, CORE_ENERGY],
      integrator: kd.langevin({ dt, kT, friction: 0.2, rotationalFriction: 0.05 }),
      seed,
    });
    const observe = {
      U: kd.particleAverage(kd.wgsl`p.energy - p.core`),
    };
    const log = await runWithFrames(sim, steps, { every: withLast(every, steps), observe }, frames, context);
    await save("log.csv", log);
    if (monitor.signal.aborted) return;

    const measured = kd.blockAverage(log.filter(({ step }) => step > steps / 2));
    const rows = measured.rows.map((row, at) => ({
      ...row,
      kT: temperatures[at],
      theory: wertheimEnergy(patches, density, epsilon, halfAngle, temperatures[at]),
    }));
    const energies = new kd.Table(["kT", "U", "UError", "theory"], rows, ["kT"], { kT: "ε", U: "ε", theory: "ε" });
    await save("energy.csv", energies);
    print(summary(energies, ["U", "theory"]));
    report("Energy of the patches, and Wertheim's theory", energies.plot(["U", "theory"], { x: "kT" }));
    report("Assembly in time", log.plot("U"));
    report(
      "The first system",
      (await sim.run(0, { initial: true, observe: { view: kd.picture({ color: "energy" }) } })).rows[0].view,
    );
  },
});
