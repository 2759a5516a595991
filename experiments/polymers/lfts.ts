/** A Langevin field-theoretic simulation from flags or an input file of lfts_gpu, with that program's output files. */
import { crc32 } from "node:zlib";
import {
  blockAverage,
  boxEdges,
  densityEvaluations,
  experiment,
  type ExperimentContext,
  hamiltonian,
  logPartition,
  melt,
  type MeltSimulation,
  orderParameter,
  structureFactor,
  Table,
  writeLfts,
} from "../../mod.ts";
import { barOver, withError, withLast } from "../shared/common.ts";
import { meltOf, meltOptions } from "./melts.ts";

// A run keeps its samples until it returns, and S(k) takes up to a byte for each mesh point.
const SAMPLE_BYTES = 2 ** 27;

/** The bias distorts every average, so a run of metadynamics gives only the free energy against Ψ and the transition. */
async function findTransition(
  sim: MeltSimulation,
  steps: number,
  every: number,
  { monitor, save, print }: ExperimentContext,
): Promise<void> {
  const observe = { psi: orderParameter(), H: hamiltonian() };
  await save("log.csv", await sim.run(steps, { every: withLast(every, steps), observe, ...monitor }));
  if (monitor.signal.aborted) return;
  await save("profile.csv", await sim.orderProfile());
  const transition = await sim.transition();
  await save("transition.csv", transition);
  const [{ chiN, chiNError, effectiveChiN, effectiveChiNError }] = transition.rows;
  print(`Order-disorder transition: bare χN = ${withError({ value: chiN, error: chiNError })}`);
  if (effectiveChiN > 0) print(`Its effective χN = ${withError({ value: effectiveChiN, error: effectiveChiNError })}`);
}

await experiment({
  name: "lfts",
  description:
    "A fluctuating polymer melt (L-FTS), from flags or from an input file of lfts_gpu. A diblock melt gets " +
    "that program's w_*, phi_* and struct_* files, and any other VTK files.",
  options: { ...meltOptions, vtk: { default: false, help: "Also save a diblock melt's fields as VTK" } },
  async run(flags, context) {
    const { given, monitor, path, save, print, once } = context;
    const options = await meltOf(flags, context);
    let { seed } = context;
    const { equilibration, statistics, sampleEvery, saveEvery } = options.schedule;
    // With one seed for all, each run in a chain of restarts would feel the same noise.
    if (typeof options.start === "object" && "wMinus" in options.start && !given.includes("seed")) {
      seed = crc32(new Uint8Array((options.start.wMinus as Float64Array).buffer));
      print(`Seed, from the file's fields: ${seed}`);
    }
    await using sim = await melt({ ...options, seed });
    const effective = sim.effectiveChiN > 0 ? `, effective χN = ${sim.effectiveChiN.toPrecision(8)}` : "";
    print(`Bare χN = ${sim.chiN.toPrecision(8)}${effective}`);
    const imaginary = sim.facts["Imaginary fields"];
    if (imaginary) print(`Imaginary fields: ${imaginary}`);
    if (options.bias) {
      return await findTransition(sim, equilibration + statistics, Math.max(sampleEvery, options.bias.every), context);
    }

    const scalars = { lnQ: logPartition(), H: hamiltonian(), evaluations: densityEvaluations() };
    const edges = options.boxMoves ? ["Lx", "Ly", "Lz"].slice(0, options.grid.box.length) : [];
    const isDiblock = !flags.blocks && !flags.segments;
    const rows: object[] = [];
    const average = blockAverage();
    const longestRun = Math.ceil(SAMPLE_BYTES / options.grid.points.reduce((size, n) => size * n, 2));
    let logged = 0;
    const units = { H: "kT", ...Object.fromEntries(edges.map((edge) => [edge, sim.units.length!])) };
    const saveAll = async (label: string, last = false): Promise<void> => {
      const { lnQ, H } = await once(`fields ${label}`, async () => {
        if (isDiblock) await writeLfts(await path(`w_${label}`), sim);
        if (isDiblock) await writeLfts(await path(`phi_${label}`), sim, { fields: "phi" });
        if (flags.vtk || !isDiblock) await save(`fields_${label}.vtk`, await sim.fields());
        if (average.count > 0) await writeLfts(await path(`struct_${label}`), average);
        return await sim.measure(scalars);
      });
      if (average.count > 0) await save("structure.csv", average.table("S"));
      // The log is written whole, so a long one is written less often.
      if (last || rows.length > 1.1 * logged) {
        await save("log.csv", new Table(["stage", "step", ...Object.keys(scalars), ...edges], rows, [], units));
        logged = rows.length;
      }
      print(`${isDiblock ? "w" : "fields"}_${label}: lnQ = ${lnQ.toPrecision(8)}, H = ${H.toPrecision(8)}`);
    };
    await saveAll("0");

    const stages = Object.entries({ eq: equilibration, st: statistics }).map(([name, steps]) =>
      [name, steps - steps % sampleEvery] as const
    );
    const inOneBar = barOver(stages[0][1] + stages[1][1], monitor);
    let failure: Error | undefined;
    const stopped = (): boolean => Boolean(failure) || monitor.signal.aborted;
    for (const [stage, steps] of stages) {
      const first = sim.step;
      // The shells of S(k) go by the box, so it needs a fixed one.
      const observe = {
        ...scalars,
        ...options.boxMoves ? { L: boxEdges() } : stage === "st" && { S: structureFactor() },
      };
      const sample = async (length: number): Promise<object[]> => {
        const log = await sim.run(length, { every: 1, observe, ...inOneBar(sim.step) }).catch((error) => {
          if (!(error.log instanceof Table)) throw error;
          failure = error;
          return error.log;
        });
        return [...log].map(({ step, lnQ, H, evaluations, S, L }) => {
          if (S && step % sampleEvery === 0) average.add(S);
          const box = Object.fromEntries(edges.map((name, axis) => [name, L.data[axis]]));
          return { stage, step: step - first, lnQ, H, evaluations, ...box };
        });
      };
      // A checkpoint keeps only the sums of each finished part, and halving keeps those parts few.
      const advance = async (length: number): Promise<object[]> => {
        if (stopped()) return [];
        const part = await once(`${length} steps from ${sim.step}`, async () => {
          const half = Math.floor(length / 2);
          const own = length <= longestRun
            ? await sample(length)
            : (await advance(half)).concat(await advance(length - half));
          return { own, sums: average.state };
        });
        average.state = part.sums;
        return part.own;
      };
      let done = 0;
      do {
        for (const row of await advance(Math.min(steps - done, saveEvery))) rows.push(row);
        done = sim.step - first;
        const halted = stopped();
        await saveAll(`${stage}_${done}`, halted || done === steps);
        if (failure) throw failure;
        if (halted) return;
      } while (done < steps);
    }
  },
});
