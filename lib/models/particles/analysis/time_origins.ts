import { quantityUnits } from "../../../../kernels/core/units.ts";
import { range, sum } from "../../../../kernels/core/arrays.ts";
import { counted, InputError } from "../../../../kernels/core/errors.ts";
import { checkOptions, checkValue, positive, satisfying, wholeNumber, z } from "../../../../kernels/core/options.ts";
import { TYPES, type TypesOptions } from "../../../../kernels/particles/observers/selection.ts";
import { laggedDisplacements, lagsUpTo } from "../../../../kernels/particles/observers/time_origins.ts";
import type { NdArray } from "../../../data/nd_array.ts";
import { independentSeriesIn, sweptKeys } from "../../../data/series.ts";
import { meanAndError } from "../../../data/statistics.ts";
import { Table } from "../../../data/table.ts";
import type { Cells } from "../../../data/table_view.ts";
import { type Progress, signalOption } from "../../../run/run_options.ts";
import { Particles } from "../particles.ts";

/** Options for {@linkcode averageOverOrigins}. */
export interface OriginOptions extends TypesOptions {
  /** How many steps to run. */
  steps: number;
  /** The shortest lag, in steps. Default 10. */
  every?: number;
  /** The longest lag, in steps. Default: a tenth of `steps`. Error bars are too small for lags beyond that. */
  longest?: number;
  /** The wave number of F_s [1/length]. Without it there is no such column. */
  k?: number;
  /** Called about twenty times a second. */
  progress?: (progress: Progress) => void;
  /** Ends the run early, with the origins so far. */
  signal?: AbortSignal;
}

/** Each replica's time origins are cut into so many blocks for the error bars. */
const BLOCKS = 8;

/**
 * Runs a simulation, and averages the motion of its particles over time origins and replicas. The origins stay on the
 * GPU. The table has the lag `time`, the mean squared displacement `msd` and the self-intermediate scattering function
 * `Fs` with their errors, and the non-Gaussian parameter `alpha2` = d ⟨Δx⁴⟩ / ((d + 2) ⟨Δx²⟩²) − 1.
 *
 * The origins of a lag lie a third or a quarter of that lag apart. Each doubling of `longest` takes 20 d more bytes for
 * each particle.
 *
 * @example
 * ```ts
 * import { averageOverOrigins, brownian, particles, scattered } from "../../../../mod.ts";
 *
 * await using sim = await particles({ start: scattered({ count: 50, box: [9, 9] }), integrator: brownian({ kT: 1 }) });
 * const { time, msd, msdError } = (await averageOverOrigins(sim, { steps: 200 })).rows.at(-1)!;
 * ```
 */
export async function averageOverOrigins(
  sim: Particles,
  options: OriginOptions,
): Promise<Table<Record<string, number>>> {
  const name = "averageOverOrigins";
  checkValue(name, "the simulation", satisfying("made by particles()", (value) => value instanceof Particles), sim);
  const { steps, every, longest = steps / 10, k, types, progress, signal } = checkOptions(name, {
    steps: wholeNumber(1, 2 ** 32 - 1),
    every: wholeNumber(1).default(10),
    longest: wholeNumber(1).optional(),
    k: positive.optional(),
    ...TYPES,
    progress: z.custom<OriginOptions["progress"]>().optional(),
    signal: signalOption,
  }, options);
  const first = Math.ceil(sim.step / every) * every;
  const lags = lagsUpTo(Math.min(longest, sim.step + steps - first) / every);
  if (lags.length === 0) {
    throw new InputError(
      `${name}: no lag of ${counted(every)} steps fits within ${counted(Math.min(longest, steps))}: ` +
        "run more steps, lower every, or raise longest",
    );
  }
  const moments = laggedDisplacements(name, { first, every, lags, k, types });
  const log = await sim.run(steps, { every, initial: first === sim.step, observe: { moments }, progress, signal });

  const swept = sweptKeys(log);
  const d = sim.box.length;
  const rows = independentSeriesIn(log).flatMap((replicas) =>
    lags.flatMap(({ samples }, lag) => {
      const [msd, fourth, Fs] = range(3).map((moment) => overBlocks(replicas, lag, moment));
      if (Number.isNaN(msd.mean)) return [];
      const [[one, two]] = replicas as Record<string, number>[][];
      return {
        time: Number((samples * (two.time - one.time)).toPrecision(9)),
        ...Object.fromEntries(swept.map((key) => [key, one[key]])),
        ...{ msd: msd.mean, msdError: msd.error },
        ...k !== undefined && { Fs: Fs.mean, FsError: Fs.error },
        alpha2: d * fourth.mean / ((d + 2) * msd.mean ** 2) - 1,
      };
    })
  );
  const keys = ["time", ...swept];
  return new Table(
    [...keys, "msd", "msdError", ...k === undefined ? [] : ["Fs", "FsError"], "alpha2"],
    rows,
    keys,
    quantityUnits(sim.units, [...keys, "msd"]),
  );
}

/** The mean of one moment over all origins, and its error from blocks of them. */
function overBlocks(replicas: Cells[][], lag: number, moment: number): { mean: number; error: number } {
  const series = replicas.map((rows) =>
    rows.map((row) => (row.moments as NdArray).data[3 * lag + moment]).filter((value) => !Number.isNaN(value))
  );
  const blocks = series.flatMap((values) => {
    const count = Math.min(BLOCKS, values.length);
    const end = (block: number): number => Math.round(values.length * block / count);
    return range(count).map((block) => values.slice(end(block), end(block + 1)));
  });
  const meanOf = (values: number[]): number => sum(values) / values.length;
  return { mean: meanOf(series.flat()), error: meanAndError(blocks.map(meanOf)).error };
}
