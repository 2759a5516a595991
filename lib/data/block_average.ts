/** Error bars for samples that are correlated in time. */
import { sum } from "../../kernels/core/arrays.ts";
import { InputError, quoted } from "../../kernels/core/errors.ts";
import { type ArrayData, isArrayData } from "../../kernels/core/observer.ts";
import type { UnitNames } from "../../kernels/core/units.ts";
import { NdArray } from "./nd_array.ts";
import { independentSeriesIn, sweptKeys } from "./series.ts";
import { correlatedError } from "./statistics.ts";
import { averaged, Table } from "./table.ts";
import type { Cells } from "./table_view.ts";

const FEWEST_BLOCKS = 16;

/** What a {@linkcode BlockAverage} holds. */
export interface BlockAverageState {
  /** The sum of each block. */
  sums: Float64Array[];
  /** The samples in a full block. */
  blockLength: number;
  /** The samples in all. */
  count: number;
  /** What the entries of a sample run over. */
  axis?: ArrayData["axis"];
  /** Those of a sample. */
  units?: UnitNames;
}

/**
 * The mean of a correlated series, with error bars from 16 to 32 blocks of it. Made by {@linkcode blockAverage}.
 *
 * @example
 * ```ts
 * import { type BlockAverage, blockAverage } from "../../mod.ts";
 *
 * const average: BlockAverage = blockAverage([0.9, 1.1]);
 * average.add(1.2);
 * const { mean, error } = average;
 * ```
 */
export class BlockAverage {
  /** What the entries of a sample run over, such as the |k| of each shell. */
  axis?: ArrayData["axis"];
  /** The sum of each block. The last may not be full. */
  #sums: Float64Array[] = [];
  #blockLength = 1;
  #count = 0;
  #units: UnitNames = {};

  /** The number of samples. */
  get count(): number {
    return this.#count;
  }

  /** All that it holds, as plain data. Setting this carries on from there, as after `once` in an experiment. */
  get state(): BlockAverageState {
    const { axis } = this;
    return structuredClone({
      sums: this.#sums,
      blockLength: this.#blockLength,
      count: this.#count,
      axis,
      units: this.#units,
    });
  }

  set state(state: BlockAverageState) {
    ({ sums: this.#sums, blockLength: this.#blockLength, count: this.#count, axis: this.axis } = structuredClone(
      state,
    ));
    this.#units = state.units ?? {};
  }

  /** Takes in the next sample. Memory does not grow: when there are too many blocks, neighbours merge. */
  add(sample: number | ArrayData): void {
    const values = typeof sample === "number" ? [sample] : isArrayData(sample) && sample.data;
    if (!values || values.length !== (this.#sums[0] ?? values).length) {
      throw new InputError(`blockAverage: the samples must be numbers, or arrays of one length, got ${quoted(sample)}`);
    }
    this.axis = (sample as ArrayData).axis;
    if (sample instanceof NdArray) this.#units = sample.units;
    if (this.#count === 2 * FEWEST_BLOCKS * this.#blockLength) {
      const sums = this.#sums;
      this.#sums = sums.slice(FEWEST_BLOCKS).map((_, at) =>
        sums[2 * at].map((sum, entry) => sum + sums[2 * at + 1][entry])
      );
      this.#blockLength *= 2;
    }
    if (this.#count++ % this.#blockLength === 0) this.#sums.push(new Float64Array(values.length));
    const open = this.#sums.at(-1)!;
    for (let entry = 0; entry < open.length; entry++) open[entry] += values[entry];
  }

  /** The mean of each entry. */
  get mean(): Float64Array {
    return this.#byEntry((sums) => sum(sums) / this.#count);
  }

  /** The standard error of each mean. It allows for correlated blocks, but the series must last 20 correlation times. */
  get error(): Float64Array {
    const full = Math.floor(this.#count / this.#blockLength);
    const share = full * this.#blockLength / this.#count;
    return this.#byEntry((sums) => correlatedError(sums.slice(0, full)) / this.#blockLength * Math.sqrt(share));
  }

  /** A row for each entry, with its place on the axis, the mean as `name` and the error as `<name>Error`. */
  table(name = "mean"): Table<Record<string, number>> {
    const { mean, error, axis } = this;
    const units = this.#units;
    const key = axis?.name ?? "entry";
    const rows = Array.from(
      mean,
      (value, at) => ({ [key]: axis?.values[at] ?? at, [name]: value, [`${name}Error`]: error[at] }),
    );
    return new Table([key, name, `${name}Error`], rows, [key], {
      ...units[key] && { [key]: units[key] },
      ...units.value && { [name]: units.value },
    });
  }

  #byEntry(statistic: (sums: number[]) => number): Float64Array {
    return Float64Array.from(this.#sums[0] ?? [], (_, entry) => statistic(this.#sums.map((sums) => sums[entry])));
  }
}

function ofSamples(samples: Iterable<number | ArrayData>): BlockAverage {
  const average = new BlockAverage();
  for (const sample of samples) average.add(sample);
  return average;
}

/** The replicas follow one another as one series, so that with many of them a block is a whole replica. */
function ofLog(log: Table<Cells>): Table {
  const estimate = (samples: readonly number[]): { mean: number; error: number } => {
    const { mean: [mean = NaN], error: [error = NaN] } = ofSamples(samples.filter((x) => !Number.isNaN(x)));
    return { mean, error };
  };
  return averaged(log, independentSeriesIn(log).flat(2), sweptKeys(log), estimate);
}

/**
 * The mean of every column of a log over time and replicas, with a row for each point of a sweep. Beside each column,
 * `<name>Error` holds its standard error, from the scatter of 16 to 32 blocks. Arrays and records are averaged entry by
 * entry, and an entry that is NaN, such as the velocity in an empty slab, is left out of its mean.
 *
 * @example
 * ```ts
 * import { blockAverage, Table } from "../../mod.ts";
 *
 * const log = new Table(["step", "T"], [{ step: 1, T: 0.9 }, { step: 2, T: 1.1 }], ["step"]);
 * const [{ T, TError }] = blockAverage(log).rows;
 * const { mean, error } = blockAverage(log.column("T"));
 * ```
 */
export function blockAverage(log: Table<object>): Table;
/** Averages one series of numbers or arrays, such as a column of `structureFactor()`. More can be added later. */
export function blockAverage(samples?: Iterable<number | ArrayData>): BlockAverage;
export function blockAverage(samples: Table<object> | Iterable<number | ArrayData> = []): Table | BlockAverage {
  return samples instanceof Table ? ofLog(samples as Table<Cells>) : ofSamples(samples);
}
