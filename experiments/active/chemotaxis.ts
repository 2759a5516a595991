import * as kd from "../../mod.ts";
import { lastMeans, requirePositive, summary, swimmers, varied, withLast } from "../shared/common.ts";
import { FRAME_OPTIONS, runWithFrames } from "../shared/frames.ts";

const DIAMETER = 2;
const MOST_PICTURES = 64;

await kd.experiment({
  name: "chemotaxis",
  description:
    "Swimming disks of radius 1 emit a chemical, ∇²c = c / range² − ρ, and turn up its gradient. They collapse into\n" +
    "clusters once turning × range² × ρ exceeds their speed. Give several values, as in --turning 1,2, to run them all.",
  options: {
    count: { default: 1000, help: "Particles in each system" },
    fraction: { default: 0.1, help: "The share of the area that they cover" },
    turning: { default: [0.4, 3], sweep: true, help: "How fast a heading turns up the gradient" },
    drift: { default: [0], sweep: true, help: "How fast a particle drifts up the gradient" },
    range: { default: [6], sweep: true, help: "How far the chemical spreads before it decays" },
    speed: { default: [1], sweep: true, help: "Swimming speed" },
    rotationalDiffusion: { default: [0.3], sweep: true, help: "Rate at which headings diffuse" },
    kT: { default: [0], sweep: true, help: "Temperature of the bath" },
    stiffness: { default: 15, help: "Spring constant of the contacts" },
    points: { kind: "number", help: "Mesh points along each edge (default: a power of two, at least two in a range)" },
    replicas: { default: 1, help: "Copies of each system, with their own noise" },
    dt: { default: 0.02, help: "Time step" },
    time: { default: 80, help: "Length of the run" },
    every: { default: 200, help: "Steps between rows of the log" },
    movie: { default: false, help: "Also save a GIF, with a picture for each row of the log" },
    ...FRAME_OPTIONS,
  },
  async run(options, context) {
    const { seed, save, print } = context;
    const { count, fraction, turning, drift, range, speed, rotationalDiffusion, kT, stiffness, dt, time } = options;
    requirePositive({ count, fraction, range, dt, time });
    const density = fraction / Math.PI;
    const edge = Math.sqrt(count / density);
    const steps = Math.ceil(time / dt);
    const points = options.points ?? 2 ** Math.ceil(Math.log2(Math.max(16, 2 * edge / Math.min(...range))));
    await using sim = await kd.particles({
      start: kd.scattered({ count, box: [edge, edge], spacing: DIAMETER * Math.min(1, Math.sqrt(0.7 / fraction)) }),
      stages: [
        kd.softSpheres({ diameter: DIAMETER, stiffness }),
        kd.selfPropulsion(varied({ speed, rotationalDiffusion })),
        kd.chemotaxis({
          points: [points, points],
          fourier: "1 / (k2 + 1 / range^2)",
          params: varied({ range }),
          ...varied({ turning, drift }),
        }),
      ],
      integrator: kd.brownian({ dt, ...varied({ kT }) }),
      replicas: options.replicas,
      seed,
    });
    print(`A box of edge ${edge.toPrecision(4)} on a mesh of ${points} × ${points} points`);

    const clusters = kd.clusterSizes({ distance: 1.1 * DIAMETER });
    const picture = kd.picture({ color: "heading", size: 768 });
    const observe = { clusters, fluctuations: kd.numberFluctuations(), ...options.movie && { picture } };
    const sampling = { every: withLast(options.every, steps), initial: true, observe };
    const raw = await runWithFrames(sim, steps, sampling, options, context);
    const names = ["clusters", "largest", "typical", "fluctuations"];
    const log = new kd.Table(
      [...raw.keys, ...names],
      raw.rows.map(({ clusters: { count, largest, typical }, picture: _, ...row }) => ({
        ...row,
        clusters: count,
        largest,
        typical,
      })),
      raw.keys,
      raw.units,
    );
    await save("log.csv", log);
    if (options.replicas > 1) await save("mean.csv", log.average());
    await save("clusters.csv", await sim.run(0, { initial: true, observe: { clusters } }));
    await save("particles.csv", await swimmers(sim));
    print(summary(lastMeans(log), names));

    if (sim.systems.length > MOST_PICTURES) return print(`No pictures, since there are over ${MOST_PICTURES} systems`);
    const last = await sim.run(0, { initial: true, observe: { picture } });
    for (const [system, { replica, ...swept }] of sim.systems.entries()) {
      if (replica > 0) continue;
      const name = Object.entries(swept).flat().join("-") || "final";
      await save(`${name}.png`, last.rows[system].picture);
      const own = raw.rows.filter((_, at) => at % sim.systems.length === system);
      if (options.movie) await save(`${name}.gif`, own.map((row) => row.picture!));
    }
  },
});
