/** Sums over the particles. The flight kernel takes those that it can on its way, and a kernel of their own the rest. */
import { MAX_SAMPLES } from "../../../kernels/billiards/flight/clock.ts";
import type { Average } from "../../../kernels/billiards/sampling/recipe.ts";
import { FLIGHT_TERMS } from "../../../kernels/billiards/sampling/sample.ts";
import { arrangeKernel, averagesKernel, averageTile } from "../../../kernels/billiards/sampling/sums.ts";
import { sum } from "../../../kernels/core/arrays.ts";
import type { Wgsl } from "../../../kernels/core/wgsl.ts";
import type { Commands, Dispatch } from "../../gpu/commands.ts";
import { compile } from "../../gpu/compile.ts";
import { reduceRows } from "../../gpu/reduce.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import type { SampledBlock } from "../../run/model.ts";
import type { GpuTable } from "./gpu_table.ts";
import { floats, type TableReading } from "./reading.ts";

/** What sampling needs of the model. */
export interface Summing {
  readonly gpuTables: readonly GpuTable[];
  readonly control: GPUBuffer;
  samplesInFlight(steps: number, terms: number): number;
  fly(commands: Commands, steps: number, samples: number, terms: number): void;
}

interface SummedRows {
  readonly buffer: GPUBuffer;
  readonly filling: readonly Dispatch[];
}

/**
 * The terms that one probe has the flight kernels sum. A sample's row has a head, and then the sums of each of the
 * `tables`, by term and replica.
 */
export class FlightSums {
  /** The rows of a flight that the host had to complete. */
  #completed = new ArrayBuffer(0);

  private constructor(
    readonly model: Summing,
    readonly workspace: Workspace,
    readonly terms: readonly Wgsl[],
    readonly tables: readonly GpuTable[],
    /** They add up the tiles' sums. */
    readonly reductions: readonly Dispatch[],
    /** One row, and those of a whole flight. */
    readonly one: SummedRows,
    readonly all: SummedRows,
  ) {}

  /** There are none if no table's flight kernel can sum any of the `averages`. */
  static async create(model: Summing, averages: Average<unknown>[], workspace: Workspace) {
    const terms = Object.values(FLIGHT_TERMS).filter((term) => averages.some(({ terms }) => terms.includes(term)));
    const tables = model.gpuTables.filter(({ round }) => round.sums);
    if (terms.length === 0 || tables.length === 0) return undefined;
    const [{ replicas }] = tables;
    const reduced: Awaited<ReturnType<typeof reduceRows>>[] = [];
    for (const { partials: input, round: { tiles } } of tables) {
      reduced.push(
        await reduceRows(workspace, "sum", { input, rows: MAX_SAMPLES * replicas, length: tiles / replicas }),
      );
    }
    const length = terms.length * replicas;
    const width = 1 + tables.length * length;
    const places = await workspace.records("the tables' places", tables.map((_, k) => [1 + k * length, length, width]));
    const program = await compile(workspace.device, arrangeKernel);
    const rowsFor = async (samples: number): Promise<SummedRows> => {
      const rows = await workspace.buffer("the sums", 16 * width * samples);
      const filling = reduced.map(({ output: sums }, k) =>
        program.bind({ control: model.control, place: places[k], sums, rows }, 1)
      );
      return { buffer: rows, filling: await Promise.all(filling) };
    };
    const reductions = reduced.flatMap(({ dispatches }) => dispatches);
    const most = Math.floor(MAX_SAMPLES / terms.length);
    return new FlightSums(model, workspace, terms, tables, reductions, await rowsFor(1), await rowsFor(most));
  }

  /** Where a table's sums begin in a row. */
  firstOf(gpuTable: GpuTable): number {
    return 1 + this.tables.indexOf(gpuTable) * this.terms.length * gpuTable.replicas;
  }

  /** Records so many `steps`, which may be none, and a sample after them. Its row is then in `one`. */
  recordOne(commands: Commands, steps: number): void {
    this.#fly(commands, steps, 1);
    this.#fill(commands, this.one, 1);
  }

  /** Records a block in flights that each take as many evenly spaced samples as they can. */
  recordBlock(commands: Commands, { from, to, sampled, staging, first }: SampledBlock): void {
    const bytes = this.one.buffer.size;
    for (let next = 0; next < sampled.length;) {
      const gap = sampled[next] - from;
      const most = this.model.samplesInFlight(gap, this.terms.length);
      let samples = 1;
      while (samples < most && sampled[next + samples] === from + (samples + 1) * gap) samples++;
      this.#fly(commands, gap, samples);
      this.#fill(commands, this.all, samples);
      commands.copy(this.all.buffer, staging, { to: first + next * bytes, bytes: samples * bytes });
      next += samples;
      from += samples * gap;
    }
    if (from < to) this.model.fly(commands, to - from, 1, 0);
  }

  #fly(commands: Commands, steps: number, samples: number): void {
    const bits = sum(Object.values(FLIGHT_TERMS).map((term, k) => Number(this.terms.includes(term)) << k));
    this.model.fly(commands, steps, samples, bits);
  }

  #fill(commands: Commands, { filling }: SummedRows, samples: number): void {
    const share = samples * this.terms.length / MAX_SAMPLES;
    commands.dispatch(this.reductions.map((dispatch) => ({ ...dispatch, groups: share * dispatch.groups })));
    commands.dispatch(filling.map((dispatch) => ({ ...dispatch, groups: samples })));
  }

  /**
   * The right contents of a row, for each row in turn. If particles were behind, the model halted at the end of that
   * flight. They have caught up since, and it still stands there.
   */
  async completed(row: DataView<ArrayBuffer>): Promise<DataView<ArrayBuffer>> {
    const [sample, samples, behind] = floats(row, 0, 3);
    if (!behind) return row;
    if (sample === 0) {
      await this.workspace.run((commands) => {
        // A lone sample may have been asked for after the halt, and so not be summed at all.
        if (samples === 1) this.#fly(commands, 0, 1);
        this.#fill(commands, this.all, samples);
      });
      this.#completed = await this.workspace.read(this.all.buffer);
    }
    return new DataView(this.#completed, sample * row.byteLength, row.byteLength);
  }
}

/** Sums `terms` with a kernel of their own. */
async function separateSums(gpuTable: GpuTable, terms: readonly Wgsl[], workspace: Workspace) {
  const tile = averageTile(gpuTable.setting.count);
  const length = Math.ceil(gpuTable.setting.count / tile);
  const rows = gpuTable.replicas * terms.length;
  const partials = await workspace.buffer("partial sums", 16 * rows * length);
  const kernel = averagesKernel(gpuTable.flight, terms, tile);
  const first = await workspace.prepare(kernel, { ...gpuTable.buffers, partials }, gpuTable.replicas * length);
  const { dispatches, output } = await reduceRows(workspace, "sum", { input: partials, rows, length });
  return { terms, output, first: 0, record: (commands: Commands): void => commands.dispatch([first, ...dispatches]) };
}

export async function averageReadings(
  gpuTable: GpuTable,
  averages: Average<unknown>[],
  inFlight: FlightSums | undefined,
  workspace: Workspace,
): Promise<TableReading[]> {
  const flown = inFlight?.tables.includes(gpuTable)
    ? { terms: inFlight.terms, output: inFlight.one.buffer, first: inFlight.firstOf(gpuTable), record: undefined }
    : undefined;
  const isFlown = ({ terms }: Average<unknown>): boolean => terms.every((term) => flown?.terms.includes(term));
  const others = [...new Set(averages.flatMap((average) => isFlown(average) ? [] : average.terms))];
  const separate = others.length > 0 ? await separateSums(gpuTable, others, workspace) : undefined;
  return averages.map((average) => {
    const { terms, output, first, record } = (isFlown(average) ? flown : separate)!;
    const rows = average.terms.map((term) => first + terms.indexOf(term) * gpuTable.replicas);
    return {
      outputs: [output],
      record,
      value: ([view], replica) => average.result(rows.flatMap((row) => floats(view, 4 * (row + replica), 4))),
    };
  });
}
