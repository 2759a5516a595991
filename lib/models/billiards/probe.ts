import { turnsFor } from "../../../kernels/billiards/flight/budget.ts";
import { readClock, readStatus } from "../../../kernels/billiards/flight/clock.ts";
import { THREADS } from "../../../kernels/billiards/flight/entries.ts";
import { copiesOf, copyBytes, lookAheadKernel } from "../../../kernels/billiards/sampling/look_ahead.ts";
import { lapOf, sizesOf } from "../../../kernels/billiards/flight/particle.ts";
import type {
  BilliardRecipe,
  LookAhead,
  LookAheadResult,
  Pictured,
} from "../../../kernels/billiards/sampling/recipe.ts";
import { range } from "../../../kernels/core/arrays.ts";
import { brief, InputError } from "../../../kernels/core/errors.ts";
import type { Observer } from "../../../kernels/core/observer.ts";
import type { Commands } from "../../gpu/commands.ts";
import { compile } from "../../gpu/compile.ts";
import { prepareDrawing } from "../../gpu/draw.ts";
import { reduceRows } from "../../gpu/reduce.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import { inPiles } from "../../run/delivery.ts";
import { type Probe, recipeFor, type SampledRun } from "../../run/model.ts";
import { betweenSteps, decodeAt } from "../../run/sampled_run.ts";
import { type GpuTable, realsOf } from "./gpu_table.ts";
import { arrayReading } from "./arrays.ts";
import { averageReadings, FlightSums, type Summing } from "./averages.ts";
import { floats, type TableReading } from "./reading.ts";

// Beyond the usual number of turns, so that the rare copy in a corridor or along a concave wall gets to the end.
const EXTRA_TURNS = 20_000;
const MAX_LOOK_AHEAD_TURNS = 2 ** 22;
/** Copies that take more than this are flown in slices, one after the other. Every adapter allows such a buffer. */
const SLICE_BYTES = 2 ** 27;

/** Averages do not ask for the time. */
const NO_CLOCK = { whole: NaN, fraction: NaN };

const recipeOf = (observer: Observer): BilliardRecipe => recipeFor<BilliardRecipe>("billiard", observer);

const rowsOf = ({ terms = [] }: LookAhead): number => terms.length + 1;

/** The commands that fly the copies, and the buffer that they fill with `bytes` for each replica. */
async function prepareLookAhead(gpuTable: GpuTable, name: string, lookAhead: LookAhead, workspace: Workspace) {
  const { flight, replicas, pace } = gpuTable;
  const each = copiesOf(lookAhead);
  const total = each * replicas;
  if (pace * lookAhead.time > MAX_LOOK_AHEAD_TURNS) {
    throw new InputError(
      `${name}: it would look ${brief(lookAhead.time)} ahead, and the limit on this table is about ` +
        `${brief(MAX_LOOK_AHEAD_TURNS / pace, 2)}: ask for less, with more particles`,
    );
  }
  const groups = Math.ceil(total / THREADS);
  const groupBytes = THREADS * copyBytes(flight, lookAhead);
  const slices = Math.ceil(groups / Math.floor(SLICE_BYTES / groupBytes));
  const groupsEach = Math.ceil(groups / slices);
  const turns = turnsFor(flight, 2 * Math.min(total, THREADS * groupsEach));
  const rounds = Math.ceil((4 * pace * lookAhead.time + EXTRA_TURNS) / turns);
  const counts = lookAhead.output?.type === "atomic<u32>";
  const bytes = lookAhead.output
    ? lookAhead.output.length * (counts ? 4 : sizesOf(flight.precision).quad)
    : 16 * rowsOf(lookAhead) * each;
  const copies = await workspace.buffer(`the particles that ${name}() follows`, groupBytes * groupsEach);
  const output = await workspace.buffer(`the results of ${name}()`, bytes * replicas);
  const { launch } = lookAhead;
  const launches = launch && await workspace.buffer(`the starts of ${name}()`, new (realsOf(flight))(launch.quads));
  const program = await compile(workspace.device, lookAheadKernel(flight, lookAhead, turns));
  const firsts = await workspace.records("the slices", range(slices).map((k) => [k * THREADS * groupsEach]));
  const dispatches = await Promise.all(
    firsts.map((slice) => program.bind({ ...gpuTable.buffers, copies, output, launches, slice }, groupsEach)),
  );
  const record = (commands: Commands): void => {
    commands.clear(output);
    for (const round of dispatches) {
      commands.clear(copies);
      commands.dispatch(Array(rounds).fill(round));
    }
  };
  return { output, bytes, record };
}

async function pictureReading(
  gpuTable: GpuTable,
  name: string,
  picture: Pictured,
  workspace: Workspace,
): Promise<TableReading> {
  const { output, record } = await prepareLookAhead(gpuTable, name, picture.lookAhead, workspace);
  const drawn = await prepareDrawing(workspace, picture.drawing, gpuTable.replicas, { ...gpuTable.buffers, output });
  return {
    outputs: [drawn.output],
    record(commands) {
      record(commands);
      drawn.record(commands);
    },
    value: ([view], replica) => drawn.value(view, replica),
  };
}

async function lookAheadReading(
  gpuTable: GpuTable,
  name: string,
  lookAhead: LookAheadResult<unknown>,
  workspace: Workspace,
): Promise<TableReading> {
  const { output, bytes, record } = await prepareLookAhead(gpuTable, name, lookAhead, workspace);
  const Numbers = lookAhead.output?.type === "atomic<u32>" ? Uint32Array : realsOf(gpuTable.flight);
  const length = lookAhead.output ? 1 : copiesOf(lookAhead);
  const rows = rowsOf(lookAhead);
  const reduced = await reduceRows(workspace, "sum", { input: output, rows: rows * gpuTable.replicas, length });
  return {
    outputs: [reduced.output],
    record(commands) {
      record(commands);
      commands.dispatch(reduced.dispatches);
    },
    value([view], replica, { time }) {
      const from = view.byteOffset + replica * bytes;
      return lookAhead.result(
        lookAhead.output
          ? new Numbers(view.buffer.slice(from, from + bytes))
          : floats(view, 4 * rows * replica, 4 * rows),
        time,
      );
    },
  };
}

async function readingsOf(
  gpuTable: GpuTable,
  observers: readonly Observer[],
  averages: TableReading[],
  workspace: Workspace,
): Promise<TableReading[]> {
  const recipes = observers.map(recipeOf);
  const readings: TableReading[] = [];
  for (const [k, recipe] of recipes.entries()) {
    if ("ahead" in recipe) {
      const plan = recipe.ahead(gpuTable.setting);
      readings.push(
        "known" in plan
          ? { outputs: [], value: () => plan.known }
          : await lookAheadReading(gpuTable, observers[k].name, plan, workspace),
      );
    } else if ("drawn" in recipe) {
      readings.push(
        await pictureReading(gpuTable, observers[k].name, recipe.drawn(gpuTable.flight, gpuTable.setting), workspace),
      );
    } else readings.push("array" in recipe ? arrayReading(gpuTable, recipe.array) : averages.shift()!);
  }
  return readings;
}

export async function billiardProbe(
  model: Summing,
  observers: readonly Observer[],
  workspace: Workspace,
): Promise<Probe> {
  const { gpuTables, control } = model;
  const averages = observers.map(recipeOf).flatMap((recipe) => "average" in recipe ? [recipe.average] : []);
  const sums = await FlightSums.create(model, averages, workspace);
  const byTable: TableReading[][] = [];
  for (const gpuTable of gpuTables) {
    const averaged = await averageReadings(gpuTable, averages, sums, workspace);
    byTable.push(await readingsOf(gpuTable, observers, averaged, workspace));
  }
  const readings = byTable.flat();
  const valuesOf = (views: readonly DataView<ArrayBuffer>[], outputs: readonly GPUBuffer[]): unknown[][] => {
    const viewOf = new Map(outputs.map((output, k) => [output, views[k]]));
    return observers.map((_, k) =>
      gpuTables.flatMap(({ flight, replicas }, table) => {
        const reading = byTable[table][k];
        const own = reading.outputs.map((output) => viewOf.get(output)!);
        const { whole, fraction } = viewOf.has(control) ? readClock(viewOf.get(control)!, table) : NO_CLOCK;
        const moment = { whole, fraction, time: (whole + fraction) * lapOf(flight.grid) };
        return Array.from({ length: replicas }, (_, replica) => reading.value(own, replica, moment));
      })
    );
  };
  // Anything but the flight's own sums needs the particles to stand at each sample.
  if (sums && readings.every(({ outputs }) => outputs[0] === sums.one.buffer)) {
    const row = sums.one.buffer;
    const probe: Probe = {
      outputs: [row],
      record: (commands) => sums.recordOne(commands, 0),
      decode: async ([view]) => valuesOf([await sums.completed(view)], [row]),
    };
    const run: SampledRun = {
      bytes: row.size,
      record: (commands, block) => sums.recordBlock(commands, block),
      decode: (bytes, offset, step) => decodeAt(probe, bytes, offset, step),
    };
    return { ...probe, alwaysInSteps: true, inSteps: () => Promise.resolve(run) };
  }

  const outputs = [...new Set([control, ...readings.flatMap(({ outputs }) => outputs)])];
  const recorders = new Set(readings.map(({ record }) => record));
  const recordOthers = (commands: Commands): void => recorders.forEach((record) => record?.(commands));
  const record = (commands: Commands): void => {
    sums?.recordOne(commands, 0);
    recordOthers(commands);
  };
  const probe: Probe = {
    outputs,
    record,
    async decode(views) {
      if (readStatus(views[0]).behind) {
        // The model halted at this sample with particles behind. They have caught up since, and it still stands here.
        await workspace.run(record);
        views = await Promise.all(outputs.map(async (output) => new DataView(await workspace.read(output))));
      }
      return valuesOf(views, outputs);
    },
  };
  if (!sums) return probe;
  const advance = (commands: Commands, from: number, to: number): void => sums.recordOne(commands, to - from);
  return {
    ...probe,
    alwaysInSteps: true,
    inSteps: async (scratch) =>
      betweenSteps({ advance }, { ...probe, record: recordOthers }, await inPiles(probe, scratch)),
  };
}
