/** Error bars for samples that are correlated in time, for every model. */
import type { ArrayData } from "../../kernels/core/observer.ts";
import { type Cells, seriesIn, sweptKeys } from "../data/series.ts";
import { averaged, Table } from "../data/table.ts";
import { BlockAverage } from "./fields/block_average.ts";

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
  return averaged(log, seriesIn(log).flat(2), sweptKeys(log), estimate);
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
