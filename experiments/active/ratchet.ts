import * as kd from "../../mod.ts";
import { requirePositive, requireWhole, withError, withLast } from "../shared/common.ts";
import { FRAME_OPTIONS, runWithFrames } from "../shared/frames.ts";

interface Funnels {
  readonly funnels: number;
  readonly arm: number;
  readonly angle: number;
  readonly gap: number;
  readonly chamber: number;
}

/** A row of funnels between two chambers. Each is two arms that lean together, and its narrow end points up. */
function layout({ funnels, arm, angle, gap, chamber }: Funnels): { box: number[]; arms: kd.SegmentOptions[] } {
  const lean = arm * Math.sin(angle * Math.PI / 360);
  const depth = arm * Math.cos(angle * Math.PI / 360);
  const period = 2 * lean + gap;
  const arms = Array.from({ length: funnels }, (_, k) => (k + 0.5) * period).flatMap((middle) =>
    [-1, 1].map((side) => ({
      from: [middle + side * period / 2, chamber],
      to: [middle + side * gap / 2, chamber + depth],
    }))
  );
  return { box: [funnels * period, 2 * chamber + depth], arms };
}

await kd.experiment({
  name: "ratchet",
  description: "Swimmers gather behind a wall of funnels, which particles in equilibrium never do. Their speed is 1.",
  options: {
    persistence: { default: [0.5, 2, 8, 32], sweep: true, help: "How far a swimmer goes before it has turned" },
    turning: { default: "diffusion", choices: ["diffusion", "tumbles"], help: "How it turns" },
    walls: { default: "stop", choices: ["stop", "mirror"], help: "It slides along a wall, or its heading is mirrored" },
    count: { default: 400, help: "Swimmers in each system" },
    diameter: { default: 0, help: "Of a swimmer; with 0 they pass through each other" },
    funnels: { default: 3, help: "Funnels in the row" },
    arm: { default: 5, help: "The length of a funnel's arms" },
    angle: { default: 60, help: "The angle between them, in degrees" },
    gap: { default: 1.5, help: "The width of its narrow end" },
    chamber: { default: 10, help: "The height of each chamber" },
    replicas: { default: 1, help: "Copies of each system, with their own noise" },
    dt: { default: 0.05, help: "Time step" },
    steps: { default: 40_000, help: "Steps to take; the second half is averaged" },
    every: { default: 100, help: "Steps between rows of the log" },
    ...FRAME_OPTIONS,
  },
  async run(options, context) {
    const { seed, monitor, save, print, report } = context;
    const { persistence, count, diameter, funnels, arm, angle, gap, chamber, replicas, dt, steps, every } = options;
    requirePositive({ persistence, arm, angle, gap, chamber, dt });
    requireWhole({ funnels, steps }, 1);
    if (angle >= 180) throw new kd.InputError(`--angle must be below 180 degrees, got ${angle}`);
    if (!(diameter >= 0 && diameter < gap)) {
      throw new kd.InputError(`--diameter must be from 0 to below the gap of ${gap}, got ${diameter}`);
    }
    const { box, arms } = layout(options);
    const rate = kd.sweep(persistence.map((length) => 1 / length), { name: "rate" });
    const turning = options.turning === "tumbles"
      ? { tumbleRate: rate, rotationalDiffusion: 0 }
      : { rotationalDiffusion: rate };
    await using sim = await kd.particles({
      start: kd.scattered({ count, box, spacing: diameter }),
      // The stiffest contact that this step can follow with a margin.
      stages: [kd.selfPropulsion(turning), ...diameter > 0 ? [kd.softSpheres({ diameter, stiffness: 0.25 / dt })] : []],
      boundary: kd.walls({
        axes: ["y"],
        obstacles: arms.map((ends) => kd.segment(ends)),
        reflect: options.walls === "mirror" ? ["heading"] : [],
      }),
      integrator: kd.brownian({ dt }),
      replicas,
      seed,
    });

    const observe = {
      below: kd.particleAverage(kd.wgsl`p.position.y < ${chamber}`),
      above: kd.particleAverage(kd.wgsl`p.headroom.y < ${chamber}`),
      density: kd.densityProfile({ axis: ["x", "y"], bins: [8 * funnels, 32] }),
    };
    const full = await runWithFrames(
      sim,
      steps,
      { every: withLast(every, steps), initial: true, observe },
      options,
      context,
    );
    const lengthOf = (row: object): number =>
      persistence.find((length) => 1 / length === (row as { rate: number }).rate)!;
    const keys = ["step", "time", "persistence", "replica"];
    const rows = full.rows.map((row) => {
      const { step, time, replica, below, above } = row;
      return { step, time, persistence: lengthOf(row), replica, below, above };
    });
    const log = new kd.Table([...keys, "below", "above"], rows, keys, full.units);
    await save("log.csv", log);
    if (monitor.signal.aborted) return;

    const means = kd.blockAverage(full.filter(({ step }) => step > steps / 2)).rows as Record<string, number>[];
    const ratios = means.map((row) => {
      const ratio = row.above / row.below;
      // What one chamber gains the other loses, so their errors add.
      const ratioError = ratio * (row.aboveError / row.above + row.belowError / row.below);
      return { persistence: lengthOf(row), ratio, ratioError };
    });
    const table = new kd.Table(["persistence", "ratio", "ratioError"], ratios, ["persistence"]);
    await save("ratio.csv", table);
    for (const { persistence, ratio, ratioError } of ratios) {
      const times = withError({ value: ratio, error: ratioError });
      print(`persistence ${persistence}: the upper chamber holds ${times} times as many`);
    }
    report(
      "Swimmers above the funnels, over those below",
      table.plot("ratio", { logX: true, theory: { equilibrium: 1 } }),
    );
    report("The share in the upper chamber", log.plot("above"));
    const last = means.at(-1)!;
    const density = last.density as unknown as kd.NdArray;
    report(`The mean density at persistence ${lengthOf(last)}`, kd.heatMap(density, { box, colorLabel: "density" }));
  },
});
