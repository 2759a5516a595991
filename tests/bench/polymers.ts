import { scft } from "../../mod.ts";
import { ScftSolver } from "../../lib/models/polymers/scft/solver.ts";
import { solverOnlookers } from "../../lib/run/onlooker.ts";
import { bottlebrush } from "../polymers/mixtures.ts";

/** bA = 2 bB, with a mean b² of 1. */
const asymmetric = (f) => ({ f, monomers: { A: 2 / Math.sqrt(1 + 3 * f), B: 1 / Math.sqrt(1 + 3 * f) } });

const PHASES = {
  gyroid: { f: 0.36, chiN: 20, cell: 3.8, points: [64, 64, 64] },
  A15: { ...asymmetric(0.3), chiN: 25, cell: 4, points: [64, 64, 64] },
  sigma: { ...asymmetric(0.25), chiN: 25, cell: [7, 3.7], points: [128, 128, 64] },
};

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - start) / 1000 };
}

/** A call, and the part of it that the peers time: from the start of its first solve to the end of its last. */
async function timedSearch(options) {
  const { solve } = ScftSolver.prototype;
  const times = [];
  ScftSolver.prototype.solve = function (...args) {
    times.push(performance.now());
    return solve.apply(this, args).finally(() => times.push(performance.now()));
  };
  const call = await timed(() => scft(options)).finally(() => ScftSolver.prototype.solve = solve);
  return { ...call, solving: (times.at(-1) - times[0]) / 1000 };
}

/** A whole call, from the guess to the result: the median of those in a second, or of three. The first also compiles. */
async function solution(phase, precision) {
  const solve = () => timedSearch({ phase, ...PHASES[phase], precision });
  const first = await solve();
  const calls = [];
  for (let total = 0; total < 1 || calls.length < 3; total += calls.at(-1).seconds) calls.push(await solve());
  const { result, seconds, solving } = calls.sort((a, b) => a.seconds - b.seconds)[calls.length >> 1];
  const note = `ΔF ${result.deltaF.toFixed(6)}, ${result.iterations} iterations, ` +
    `${solving.toFixed(3)} s without set-up, ${first.seconds.toFixed(1)} s with compiling`;
  return { microseconds: 1e6 * seconds, rate: 1 / seconds, unit: "solutions/s", note };
}

/**
 * One iteration with a free cell. A search goes on from a solution, and so on its mesh, towards a tolerance that it
 * cannot reach. It is timed for a second between two of its reports, with a full history and with its readbacks.
 */
async function brush(precision) {
  const wave = (_x, _y, z) => Math.cos(6 * Math.PI * z);
  const options = {
    species: [bottlebrush()],
    chiN: 36 / 16,
    N: 100,
    lattice: "orthorhombic",
    cell: [7.8, 7.8, 7.8],
    points: [64],
    precision,
  };
  const start = await scft({ ...options, start: { w: { A: wave, B: (...x) => -wave(...x) } }, tolerance: 3e-4 });
  const stop = new AbortController();
  const reports = [];
  const note = ({ iteration }) => {
    reports.push({ iteration, time: performance.now() / 1000 });
    if (reports.at(-1).time - reports[0].time > 1) stop.abort();
  };
  solverOnlookers.add(note);
  const endless = { start, cell: start.cellParameters, tolerance: 1e-30, maxIterations: 1e6, signal: stop.signal };
  await scft({ ...options, ...endless }).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
  solverOnlookers.delete(note);
  if (reports.some(({ iteration }, at) => iteration <= reports[at - 1]?.iteration)) {
    throw new Error("the search for the bottlebrush began anew while it was timed");
  }
  const iterations = reports.at(-1).iteration - reports[0].iteration;
  const seconds = (reports.at(-1).time - reports[0].time) / iterations;
  return { microseconds: 1e6 * seconds, rate: 1 / seconds, unit: "iterations/s", note: `${iterations} iterations` };
}

export const workloads = ["f32", "f64"].flatMap((precision) => {
  const extra = precision === "f64";
  const named = (name) => extra ? `${name} f64` : name;
  return [
    ...Object.entries(PHASES).map(([phase, { points }]) => ({
      name: named(`scft ${phase}`),
      size: points.reduce((a, b) => a * b),
      extra,
      run: () => solution(phase, precision),
    })),
    { name: named("bottlebrush"), size: 64 ** 3, extra, run: () => brush(precision) },
  ];
});
