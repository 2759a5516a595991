import * as kd from "../../mod.ts";
import { requirePositive, requireWhole, summary, withEarly, withLast } from "../shared/common.ts";
import { FRAME_OPTIONS, runWithFrames } from "../shared/frames.ts";
import { type GlassFormer, KOB_ANDERSEN, POLYDISPERSE, relaxationTime } from "../shared/glasses.ts";

const KEYS = ["step", "time"];

const byFormer = (name: keyof GlassFormer["defaults"], help: string) =>
  ({
    kind: "number",
    help: `${help} (default ${KOB_ANDERSEN.defaults[name]}, or ${POLYDISPERSE.defaults[name]} with --swap)`,
  }) as const;

/** By their columns: how each species moves, and g(r) for each pair of them. */
function observersOf({ species }: GlassFormer, k: number) {
  const all = Object.entries(species);
  const each = <T>(prefix: string, observer: (chosen: { types?: number[] }) => T): Record<string, T> =>
    Object.fromEntries(all.map(([name, chosen]) => [prefix + name, observer(chosen)]));
  const pairs = all.flatMap(([a, { types }], at) =>
    all.slice(at).map(([b, other]) => [a + b || "g", kd.radialDistribution({ types, partners: other.types })] as const)
  );
  return {
    msd: each("msd", (chosen) => kd.meanSquaredDisplacement(chosen)),
    Fs: each("Fs", (chosen) => kd.selfIntermediateScattering({ k, ...chosen })),
    g: Object.fromEntries(pairs),
  };
}

await kd.experiment({
  name: "glass",
  description:
    "The Kob-Andersen glass former, 80% A and 20% B. It is melted, cooled or quenched, and held. Then come\n" +
    "g(r), the mean squared displacement, F_s(k, t), and the inherent structure of the last state.\n" +
    "With --swap the particles are polydisperse soft spheres, which trade their sizes between the steps.",
  options: {
    swap: { default: false, help: "Take polydisperse soft spheres, and speed them up with swaps" },
    count: { default: 1000, help: "Number of particles" },
    density: byFormer("density", "Number density"),
    kT: byFormer("kT", "Temperature of the measurement"),
    hot: byFormer("hot", "Temperature of the melt"),
    dt: byFormer("dt", "Time step"),
    melting: { default: 2000, help: "Steps as a melt" },
    cooling: { default: 0, help: "Steps of a linear ramp from the melt to kT; 0 is a quench" },
    equilibration: { kind: "number", help: "Steps at kT before the measurement (default 6000, or 100000 with --swap)" },
    steps: { kind: "number", help: "Steps of the measurement (default 6000, or 40000 with --swap)" },
    every: { default: 100, help: "Steps between rows of the logs" },
    k: byFormer("k", "Wave number of F_s, near the first peak of S(k)"),
    swapEvery: { default: 10, help: "With --swap: steps between sweeps of swaps" },
    thenPlain: { default: false, help: "With --swap: measure without swaps, which shows the true dynamics" },
    ...FRAME_OPTIONS,
  },
  size: ({ count }) => count,
  async run({ swap, count, melting, cooling, every, swapEvery, thenPlain, ...options }, context) {
    const { seed, monitor, save, print, report } = context;
    const { signal } = monitor;
    const former = swap ? POLYDISPERSE : KOB_ANDERSEN;
    const defaults = { ...former.defaults, equilibration: swap ? 100_000 : 6000, steps: swap ? 40_000 : 6000 };
    const given = Object.entries(options).filter(([name, value]) => name in defaults && value !== undefined);
    const { density, kT, hot, dt, k, equilibration, steps } = { ...defaults, ...Object.fromEntries(given) };
    context.inEffect(defaults);
    if (thenPlain && !swap) throw new kd.InputError("--then-plain needs --swap");
    requirePositive({ density, kT, hot, dt, k });
    // The box must hold two cutoffs.
    requireWhole({ count }, Math.max(5, Math.floor((2 * former.cutoff) ** 3 * density) + 1));
    requireWhole({ melting, cooling, equilibration }, 0);
    requireWhole({ steps, "swap-every": swapEvery }, 1);
    const regular = withLast(every, steps);
    const edge = Math.cbrt(count / density);
    print(`${count} particles in a cube of edge ${edge.toPrecision(5)}`);

    const { potential, entries } = former.particles(count);
    const random = { ...kd.scattered({ count, box: [edge, edge, edge] }), ...entries };
    const spaced = await kd.minimize({ start: random, stages: [potential], tolerance: 10, seed, signal });
    if (signal.aborted) return;

    const at = (kT: kd.Param, start: kd.Start, swapping = swap): Promise<kd.Particles> =>
      kd.particles({
        start,
        stages: [potential, kd.noseHoover({ kT }), ...swapping ? [kd.swapMoves({ every: swapEvery })] : []],
        integrator: kd.velocityVerlet({ dt }),
        seed,
      });
    await using melt = await at(hot, { ...spaced.frame, kT: hot });
    await melt.run(melting, monitor);
    if (signal.aborted) return;

    await using held = await at(cooling ? kd.ramp({ from: hot, to: kT, steps: cooling }) : kT, await melt.frame());
    melt.dispose();
    const state = { T: kd.temperature(), U: kd.potentialEnergy(), P: kd.pressure() };
    const withSwaps = { ...state, ...swap && { accepted: kd.swapAcceptance() } };
    const perParticle = <Row extends { U: number }>(row: Row): Row => ({ ...row, U: row.U / count });
    const history = await held.run(cooling + equilibration, { every, observe: withSwaps, ...monitor });
    const preparation = new kd.Table(
      [...KEYS, ...Object.keys(withSwaps)],
      history.rows.map(perParticle),
      KEYS,
      history.units,
    );
    await save("preparation.csv", preparation);
    if (signal.aborted) return;

    await using plain = thenPlain ? await at(kT, await held.frame(), false) : undefined;
    const sim = plain ?? held;
    const first = sim.step;
    await sim.markOrigin();
    const { msd, Fs, g } = observersOf(former, k);
    const logged = thenPlain ? state : withSwaps;
    // The dynamics need short times too, which the means must leave out.
    const sampling = { every: withEarly(regular, first), observe: { ...logged, ...msd, ...Fs, ...g } };
    const { rows: raw, units } = await runWithFrames(sim, steps, sampling, options, context);
    const rows = raw.map((row) => ({ ...perParticle(row), step: row.step - first, time: (row.step - first) * dt }));
    const spread = rows.filter(({ step }) => regular(step - 1) === step);
    if (spread.length === 0) return;

    const log = new kd.Table([...KEYS, ...Object.keys(logged)], spread, KEYS, units);
    const dynamics = new kd.Table<object>([...KEYS, ...Object.keys({ ...msd, ...Fs })], rows, KEYS, units);
    const pairs = Object.keys(g);
    const curves = pairs.map((pair) => kd.blockAverage(spread.map((row) => Object(row)[pair] as kd.ArrayData)));
    const means = curves.map(({ mean }) => mean);
    const shells = Array.from(curves[0].axis!.values, (r, bin) => (
      { r, ...Object.fromEntries(pairs.map((pair, at) => [pair, means[at][bin]])) }
    ));
    const structure = new kd.Table<object>(["r", ...pairs], shells, ["r"], { r: sim.units.length ?? "" });
    const frame = await sim.frame();
    await save("log.csv", log);
    await save("dynamics.csv", dynamics);
    await save("g.csv", structure);
    await save(`final.${former.format}`, { ...frame, ...former.coefficients });

    print(summary(kd.blockAverage(log), Object.keys(logged)));
    const [main] = Object.keys(former.species);
    const tau = relaxationTime(rows.map((row) => ({ time: row.time, Fs: Object(row)[`Fs${main}`] })));
    const subject = main ? `F_s of ${main}` : "F_s";
    print(`${subject} ${tau ? `falls to 1/e at t = ${tau.toPrecision(3)}` : "has not fallen to 1/e in this time"}`);
    const mayAge = !thenPlain && (!tau || equilibration * dt < 5 * tau);
    if (mayAge) print("It was held for under five such times, so it may still be aging.");
    if (preparation.length > 0) report("Preparation", preparation.plot("U", cooling ? { x: "T" } : {}));
    report("Structure", structure.plot(pairs, { x: "r", yLabel: "g(r)" }));
    report("Mean squared displacement", dynamics.plot(Object.keys(msd), { logX: true, logY: true }));
    report("Self-intermediate scattering", dynamics.plot(Object.keys(Fs), { logX: true }));
    if (signal.aborted) return;

    const inherent = await kd.minimize({ start: frame, stages: [potential], signal });
    if (!inherent.converged) return;
    await save(`inherent.${former.format}`, { ...inherent.frame, ...former.coefficients });
    print(`Inherent structure: U ${(inherent.energy / count).toFixed(4)}, after ${inherent.steps} steps of FIRE`);
  },
});
