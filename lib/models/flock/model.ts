import { product } from "../../../kernels/core/arrays.ts";
import { counted, RunError } from "../../../kernels/core/errors.ts";
import { fingerprint } from "../../../kernels/core/fingerprint.ts";
import { type Kernel, link } from "../../../kernels/core/wgsl.ts";
import { type Method, stepCost } from "../../../kernels/flock/search/method.ts";
import { checkParameters, type FlockDesign } from "../../../kernels/flock/parameters.ts";
import { MAX_BATCH, residentKernel } from "../../../kernels/flock/search/resident.ts";
import { CLOCK_BYTES } from "../../../kernels/flock/rule.ts";
import type { CheckedFlockStart } from "../../../kernels/flock/start.ts";
import type { Bindings } from "../../gpu/compile.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import type { Model } from "../../run/model.ts";
import { type FlockPasses, preparePasses, withSettings } from "./passes.ts";
import { flockProbe } from "./probe.ts";

const MAX_STEP = 2 ** 32 - 1;
// With the default steps a bird goes 32 between two sorts, a fifth of the distance to its neighbor at the start.
const SORT_EVERY = 64;

interface FlockStepper {
  readonly kernels: readonly Kernel[];
  readonly advance: Model["advance"];
  readonly passes?: FlockPasses;
}

/** Any number of steps is a sum of a few batches whose lengths are powers of two. */
async function inBatches(
  workspace: Workspace,
  design: FlockDesign,
  lanes: number,
  buffers: Bindings,
): Promise<FlockStepper> {
  const kernel = residentKernel(design, lanes);
  const lengths = Array.from({ length: Math.log2(MAX_BATCH) + 1 }, (_, k) => MAX_BATCH >> k);
  const batches = await withSettings(workspace, [kernel, design.ensemble.size], buffers, lengths.map((n) => [n]));
  return {
    kernels: [kernel],
    advance(commands, from, to) {
      lengths.forEach((length, k) => {
        for (; from + length <= to; from += length) commands.dispatch([batches[k]]);
      });
    },
  };
}

async function stepByStep(passes: FlockPasses): Promise<FlockStepper> {
  const step = [...passes.survey, await passes.decision("move")];
  return {
    kernels: passes.kernels,
    passes,
    advance(commands, from, to) {
      for (let done = from + 1; done <= to; done++) {
        commands.dispatch(step);
        if (done % SORT_EVERY === 0) commands.dispatch(passes.sort);
      }
    },
  };
}

/** A flock never halts: no buffer can fill up, and the parameters' bounds keep every value finite. */
export async function flockModel(
  workspace: Workspace,
  design: FlockDesign,
  start: CheckedFlockStart,
  method: Method,
  seed: number,
): Promise<Model> {
  const { count, ensemble } = design;
  const positions = await workspace.buffer(`${counted(count * ensemble.size)} birds`, 8 * count * ensemble.size);
  const initial = start.positions();
  const extent = initial.reduce((most, coordinate) => Math.max(most, Math.abs(coordinate)), 0);
  checkParameters(design, extent, 0);
  await workspace.write(positions, initial);
  ensemble.startFrom((system) =>
    fingerprint(start.randomSide ? [start.randomSide] : initial.subarray(2 * count * system, 2 * count * (system + 1)))
  );

  const state = { positions, clocks: await workspace.buffer("the flocks' clocks", CLOCK_BYTES * ensemble.size) };
  const buffers = { ...state, parameters: await workspace.buffer("the parameters", ensemble.table()) };
  const newPasses = (owner: Workspace): Promise<FlockPasses> => preparePasses(owner, design, method, buffers);
  const stepper = method.resident
    ? await inBatches(workspace, design, method.resident, buffers)
    : await stepByStep(await newPasses(workspace));
  const subject = { design, state, passes: async (owner: Workspace) => stepper.passes ?? await newPasses(owner) };
  const systems = ensemble.size;
  const shape = [systems, count, 2];
  const sort = (): Promise<void> => workspace.run((commands) => commands.dispatch(stepper.passes?.sort ?? []));

  return {
    workspace,
    ensemble,
    dt: 1,
    units: { time: "steps" },
    facts: { Size: `${counted(count)} birds` },
    source: stepper.kernels.map(({ code }) => link(code)).join("\n\n"),
    // On a GPU a short run should need only one readback, which takes longer than 10,000 steps of a small flock.
    firstBlock: (workspace.device.adapter.software ? 1e7 : 1e9) / stepCost(method, count, ensemble.size),
    advance(commands, from, to) {
      if (to > MAX_STEP) throw new RunError(`a flock takes at most ${counted(MAX_STEP)} steps: start anew from here`);
      stepper.advance(commands, from, to);
    },
    probe: (observers, owner) => flockProbe(subject, observers, owner),
    status: [{ buffer: state.clocks, bytes: CLOCK_BYTES }],
    review: () => Promise.resolve(undefined),
    state: () => ({ buffers: state }),
    restore: sort,
    async retune(step) {
      checkParameters(design, extent, step);
      await workspace.write(buffers.parameters, ensemble.table());
    },
    checkpoints: {
      settings: () => ({ model: "vFormation", count, ...design.parameters, seed }),
      async take() {
        const [places, clocks] = await Promise.all([workspace.read(positions), workspace.read(state.clocks)]);
        const lastMove = new Uint32Array(clocks, 0, 2 * systems).filter((_, word) => word % 2 === 1);
        const position = { data: new Float32Array(places, 0, product(shape)), shape };
        return { arrays: { position, lastMove: { data: lastMove, shape: [systems] } } };
      },
      accept(saved) {
        const position = saved.finite("position", Float32Array, shape);
        const lastMove = saved.array("lastMove", Uint32Array, [systems]);
        const clocks = new Uint32Array(2 * systems).map((_, word) => word % 2 ? lastMove[word >> 1] : saved.step);
        return async () => {
          await workspace.write(positions, position);
          await workspace.write(state.clocks, clocks);
          await workspace.write(buffers.parameters, ensemble.table());
          await sort();
        };
      },
    },
  };
}
