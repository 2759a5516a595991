import * as kd from "../../mod.ts";
import { requireWhole, summary, withEarly, withLast } from "../shared/common.ts";
import { FRAME_OPTIONS, runWithFrames } from "../shared/frames.ts";

/** The beads start on a lattice, with about 2 kT each in their bonds and contacts. A strong drag takes that heat out. */
const PUSH_OFF = { dt: 0.002, friction: 20, steps: 300 };

/** ⟨R²(n)⟩ / n between beads that are n bonds apart, with its standard error over the chains. */
function internalDistances({ data }: kd.NdArray, length: number): { n: number; ratio: number; ratioError: number }[] {
  const rows = [];
  const next = withLast(kd.logSpaced(), length - 1);
  for (let n = 1; n < length; n = next(n)) {
    const ratios = Array.from({ length: data.length / 3 / length }, (_, chain) => {
      let squares = 0;
      for (let at = 3 * chain * length; at < 3 * (chain * length + length - n); at++) {
        squares += (data[at + 3 * n] - data[at]) ** 2;
      }
      return squares / (length - n) / n;
    });
    const { mean, error } = kd.blockAverage(ratios);
    rows.push({ n, ratio: mean[0], ratioError: error[0] });
  }
  return rows;
}

await kd.experiment({
  name: "polymer",
  description:
    "A Kremer-Grest melt: generates chains, pushes them off their lattice, equilibrates them, and measures\n" +
    "their size, their internal distances and the beads' mean squared displacement g1(t).",
  options: {
    chains: { default: 100, help: "Number of chains" },
    length: { default: 25, help: "Beads in each chain" },
    density: { default: 0.85, help: "Beads in a unit of volume" },
    bending: { default: 0, help: "k of the bending energy k (1 + cos θ)" },
    kT: { default: 1, help: "Temperature" },
    friction: { default: 0.5, help: "Drag of the Langevin bath" },
    dt: { default: 0.01, help: "Time step" },
    equilibration: { default: 5000, help: "Steps before the measurement" },
    steps: { default: 10_000, help: "Steps of the measurement" },
    every: { default: 100, help: "Steps between rows of the log" },
    ...FRAME_OPTIONS,
  },
  size: ({ chains, length }) => chains * length,
  async run({ chains, length, density, bending, kT, equilibration, steps, every, ...options }, context) {
    const { seed, monitor, save, print, report } = context;
    requireWhole({ chains, steps }, 1);
    requireWhole({ length }, bending ? 3 : 2);
    requireWhole({ equilibration }, 0);
    const [dt, friction] = [kd.knob(options.dt), kd.knob(options.friction)];
    const regular = withLast(every, steps);
    await using sim = await kd.particles({
      start: { ...kd.chains({ count: chains, length, density, kT }), ...!bending && { angles: undefined } },
      stages: [kd.wca(), kd.fene(), ...bending ? [kd.cosineAngle({ stiffness: bending })] : []],
      integrator: kd.langevin({ dt, kT, friction }),
      seed,
    });
    print(`${chains} chains of ${length} beads in a cube of edge ${sim.box[0].toPrecision(5)}`);
    const generated = internalDistances(await sim.read("unwrapped"), length);

    dt.set(Math.min(PUSH_OFF.dt, options.dt));
    friction.set(PUSH_OFF.friction);
    await sim.run(PUSH_OFF.steps, monitor);
    dt.set(options.dt);
    friction.set(options.friction);
    await sim.run(equilibration, monitor);
    if (monitor.signal.aborted) return;

    await sim.markOrigin();
    const first = sim.step;
    const observe = {
      ...{ T: kd.temperature(), U: kd.potentialEnergy(), P: kd.pressure() },
      ...{ size: kd.radiusOfGyration(), g1: kd.meanSquaredDisplacement() },
    };
    // g1 needs short times too, which the means must leave out.
    const sampling = { every: withEarly(regular, first), observe };
    const { rows, units: observed } = await runWithFrames(sim, steps, sampling, options, context);
    if (rows.length === 0) return;
    const all = rows.map(({ step, T, U, P, size, g1 }) => ({
      ...{ step: step - first, time: (step - first) * options.dt, T, U: U / sim.count, P },
      ...{ Rg2: size.radiusSquared, R2: size.endToEndSquared, g1 },
    }));
    const keys = ["step", "time"];
    const units = { ...observed, Rg2: "σ²", R2: "σ²", ratio: "σ²" };
    const measured = ["T", "U", "P", "Rg2", "R2"];
    const log = new kd.Table([...keys, ...measured], all.filter(({ step }) => regular(step - 1) === step), keys, units);
    const motion = new kd.Table([...keys, "g1"], all, keys, units);
    const distances = internalDistances(await sim.read("unwrapped"), length);
    await save("log.csv", log);
    await save("g1.csv", motion);
    await save("internal_distances.csv", new kd.Table(["n", "ratio", "ratioError"], distances, ["n"], units));
    await save("final.data", await sim.frame());

    if (log.length > 0) print(summary(kd.blockAverage(log), measured));
    const { g1, Rg2 } = all.at(-1)!;
    if (g1 < Rg2) {
      const moved = g1.toPrecision(3);
      print(`The beads have moved less than a chain's size (g1 ${moved}), so the errors of Rg2 and R2 are too small.`);
    }
    const curve = (name: string, own: typeof distances): kd.Series => ({
      ...{ name, x: own.map(({ n }) => n), y: own.map(({ ratio }) => ratio) },
      error: own.map(({ ratioError }) => ratioError),
    });
    const curves = [curve("as generated", generated), curve("at the end", distances)];
    report("Internal distances", kd.plot(curves, { logX: true, xLabel: "bonds apart, n", yLabel: "R²(n) / n [σ²]" }));
    report("Motion of the beads", motion.plot("g1", { logX: true, logY: true }));
  },
});
