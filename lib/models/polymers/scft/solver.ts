/** Solves the SCFT equations for a batch of systems on one mesh, each from its own start to its own tolerance. */
import { range, sum } from "../../../../kernels/core/arrays.ts";
import { BYTES } from "../../../../kernels/core/precision.ts";
import { initialControl, parseControl, type SolveStatus, STATE } from "../../../../kernels/polymers/control.ts";
import { interpolationKernel, interpolationPasses } from "../../../../kernels/polymers/interpolation.ts";
import type { Mixing } from "../../../../kernels/polymers/mixing.ts";
import { PropagatorLayout } from "../../../../kernels/polymers/propagators/layout.ts";
import { PARTITION } from "../../../../kernels/polymers/propagators/partition.ts";
import type { Timetable } from "../../../../kernels/polymers/propagators/timetable.ts";
import { FINDINGS, meshOperations, scftKernels, scftMixing } from "../../../../kernels/polymers/scft.ts";
import { isSkew } from "../../../../kernels/polymers/strains.ts";
import type { Dispatch } from "../../../gpu/commands.ts";
import { Launcher } from "../../../gpu/launcher.ts";
import type { Workspace } from "../../../gpu/workspace.ts";
import { solverOnlookers } from "../../../run/onlooker.ts";
import { arraysOf, Propagators, requireMemory } from "../propagators.ts";
import { readTogether, solverBuffers } from "../rounds.ts";
import type { ScftAttempt, ScftMesh, ScftProblem } from "./problem.ts";
import { ScftSystem } from "./system.ts";

// So many values take less time to read with the status, on the chance that they are final, than a readback of their own.
const QUICKLY_READ = 2 ** 20;

// The host records about so many while a readback sleeps.
const DISPATCHES_IN_A_READBACK = 3000;

// An idle round takes a fraction of the time of a readback.
const USUAL_ROUNDS = { fromGuess: 64, fromNearby: 22 };

export function layoutOf(
  launcher: Launcher,
  { points, lattice }: ScftMesh,
  timetables: readonly Timetable[],
): PropagatorLayout {
  const setup = {
    points,
    systems: timetables.length,
    timetables,
    skew: isSkew(lattice),
    stressed: true,
    increments: true,
  };
  return new PropagatorLayout(launcher.target, setup);
}

function ownArrays({ monomers }: PropagatorLayout, { history }: ScftMesh): { largest: number; all: number } {
  const largest = monomers * (2 * history + 4) + 1;
  return { largest, all: largest + 6 * monomers };
}

/** The arrays that a system takes: in the largest buffer, and in all. */
export function footprint(layout: PropagatorLayout, mesh: ScftMesh): { largest: number; all: number } {
  const [engine, own] = [arraysOf(layout), ownArrays(layout, mesh)];
  return { largest: Math.max(engine.largest, own.largest), all: engine.all + own.all };
}

export function requireRoom(caller: string, launcher: Launcher, layout: PropagatorLayout, mesh: ScftMesh): void {
  requireMemory(caller, launcher, layout, ownArrays(layout, mesh));
}

/** Puts a system's first unknowns at the start of its history, and returns the dispatches that interpolate them. */
async function upload(
  launcher: Launcher,
  mixing: Mixing,
  history: GPUBuffer,
  own: ScftSystem,
  system: number,
): Promise<Dispatch[]> {
  const { workspace, precision } = launcher;
  const { start, points } = own.problem;
  const first = system * mixing.arrays * mixing.extent.size;
  const passes = interpolationPasses(start.fields.length, start.points, points);
  if (passes.length === 0) return launcher.write(history, own.unknowns(), first).then(() => []);
  const dispatches: Dispatch[] = [];
  let input = await launcher.buffer("the first fields", own.unknowns());
  for (const pass of passes) {
    const last = pass === passes.at(-1);
    const output = last ? history : await launcher.buffer("the first fields", pass.length);
    const shape = await workspace.buffer("an interpolation", Uint32Array.of(...pass.shape, last ? first : 0));
    const weights = await launcher.buffer("an interpolation", pass.weights);
    dispatches.push(
      await workspace.prepare(interpolationKernel(precision), { shape, weights, input, output }, pass.groups),
    );
    input = output;
  }
  return dispatches;
}

function packedEnvironments(problems: readonly ScftProblem[]): Float64Array {
  const arrays = problems.flatMap(({ environment }) => environment ? [...environment.fields, environment.mask] : []);
  const values = new Float64Array(sum(arrays.map(({ length }) => length)));
  arrays.forEach((array, at) => values.set(array, at * array.length));
  return values;
}

/** As many rounds as a solve usually takes, but few enough that an interrupt is soon heard, however large the mesh. */
function roundsAtOnce({ device }: Workspace, { extent }: PropagatorLayout, dispatches: number, usual: number): number {
  if (device.adapter.software) return 4;
  return Math.min(usual, Math.ceil(Math.min(30_000, 2e10 / (extent.size * extent.systems)) / dispatches));
}

/** There may be more `timetables` than `problems`. The systems beyond those only round up the batch, and stay idle. */
export async function solveScft(
  parent: Workspace,
  problems: readonly ScftProblem[],
  timetables: readonly Timetable[],
  signal?: AbortSignal,
): Promise<ScftAttempt[]> {
  using workspace = parent.child();
  const [mesh] = problems;
  const { points, group, environment, history, maxIterations } = mesh;
  const launcher = new Launcher(workspace, mesh.precision);
  const layout = layoutOf(launcher, mesh, timetables);
  const { monomers, species, extent: { systems, size } } = layout;
  const mixing = scftMixing(layout, { history, maxIterations });
  const own = problems.map((problem) => new ScftSystem(problem));
  const padded = range(systems).map((system) => own[system] ?? own[0]);
  const solver = await solverBuffers(launcher, mixing);
  const propagators = await Propagators.create(launcher, layout, solver.control);
  const buffers = {
    ...solver,
    ...propagators.buffers,
    settings: await launcher.buffer("the settings", padded.flatMap(({ settings }) => settings)),
    responses: await launcher.buffer("the preconditioner", padded.flatMap(({ responses }) => responses)),
    operations: await workspace.buffer("the space group", meshOperations(group?.operations ?? [], points)),
    environment: await launcher.buffer("the external fields", packedEnvironments(problems)),
    outputs: await launcher.buffer("the fields and densities", systems * 3 * monomers * size),
    findings: await launcher.buffer("the findings", systems * FINDINGS.count),
  };
  await propagators.setSpecies(padded.map(({ surroundings }) => surroundings));
  await propagators.setCells();

  const kernels = scftKernels(propagators.stress, propagators.partitions, mixing, {
    order: group?.operations.length ?? 1,
    environment: Boolean(environment),
  });
  const stress = async (control: GPUBuffer): Promise<Dispatch[]> => [
    ...await propagators.stressDispatches(control),
    ...await launcher.prepare([kernels.cell], { ...buffers, control }),
  ];
  const relaxes = problems.some(({ relax }) => relax.includes(true));
  const round = [
    ...await launcher.prepare(kernels.update, buffers),
    ...propagators.evaluation,
    ...await launcher.prepare(kernels.residuals, buffers),
    ...relaxes ? await stress(buffers.control) : [],
    ...await launcher.prepare(kernels.decide, buffers),
  ];
  const control = initialControl(systems, 0, 0, problems.length);
  await workspace.write(buffers.control, control);
  const uploads: Dispatch[] = [];
  for (const [system, one] of own.entries()) {
    uploads.push(...await upload(launcher, mixing, buffers.history, one, system));
  }
  await workspace.run((commands) => commands.dispatch(uploads));

  // An evaluation is a solve that any error passes.
  const usual = problems.some(({ mixBelow }) => mixBelow < 1) ? USUAL_ROUNDS.fromGuess : USUAL_ROUNDS.fromNearby;
  const rounds = problems.every(({ tolerance }) => tolerance >= 1e3)
    ? 1
    : roundsAtOnce(workspace, layout, round.length, usual);
  const wantsStress = !relaxes && problems.some(({ stressed }) => stressed);
  const afterwards = wantsStress ? await stress(await workspace.buffer("the solver's state", control)) : [];
  const outputLength = problems.length * 2 * monomers * size;
  const readsOutputs = outputLength <= QUICKLY_READ;
  const reported = [
    ...[buffers.control, buffers.findings, buffers.partitions].map((buffer) => ({ buffer, bytes: buffer.size })),
    ...readsOutputs ? [{ buffer: buffers.outputs, bytes: outputLength * BYTES[mesh.precision] }] : [],
  ];
  // Small submissions let the GPU begin while the host records.
  const submitRounds = async (count: number): Promise<void> => {
    for (let at = 0; at < count; at++) await workspace.run((commands) => commands.dispatch(round));
  };
  const meanwhile = Math.min(Math.floor(DISPATCHES_IN_A_READBACK / round.length), Math.floor(rounds / 4));
  const field = {
    name: `phi${mesh.mixture.names[0]}`,
    box: mesh.lattice.edges.map((parameter) => mesh.start.cell[parameter]),
    async read() {
      const arrays = await launcher.read(buffers.outputs, (monomers + 1) * size);
      return { data: arrays.subarray(monomers * size), shape: points };
    },
  };
  let solves: SolveStatus[];
  let parts: DataView<ArrayBuffer>[];
  for (let poll = 0;; poll++) {
    await submitRounds(rounds);
    if (wantsStress) await workspace.run((commands) => commands.dispatch(afterwards));
    // A solve that has outlasted its usual rounds goes on while the host waits. Rounds after its end change nothing.
    parts = await readTogether(workspace, reported, () => submitRounds(poll > 0 ? meanwhile : 0));
    solves = parseControl(parts[0].buffer.slice(0, buffers.control.size)).solves.slice(0, problems.length);
    const progress = { iteration: solves[0].evaluations, residual: solves[0].error, field };
    for (const see of solverOnlookers) await see(progress);
    if (signal?.aborted || solves.every(({ state }) => state !== STATE.solving)) break;
  }
  if (!solves.some(({ state }) => state === STATE.converged)) return solves.map((status) => ({ status }));

  const [findings, partitions, early] = parts.slice(1).map((part) =>
    launcher.view(part, part.byteLength / BYTES[mesh.precision])
  );
  const outputs = readsOutputs ? early : await launcher.read(buffers.outputs, outputLength);
  return solves.map((status, system) => {
    if (status.state !== STATE.converged) return { status };
    const found = partitions.subarray(system * species * PARTITION.length);
    const solution = own[system].solution(
      findings.subarray(system * FINDINGS.count),
      propagators.partitions.decode(system, own[system].surroundings, found),
      found[PARTITION.indexOf("shift")],
      outputs.subarray(system * 2 * monomers * size),
    );
    return { status, solution };
  });
}
