/**
 * Correlation functions averaged over time origins t, with their Green-Kubo integrals:
 *
 *     C(τ) = ⟨x(t) · x(t + τ)⟩        I(τ) = ⟨x(t) · ∫ x(t + s) ds from 0 to τ⟩
 *
 * The inner integral is a difference of running sums, so I(τ) counts every sample although C is taken at few lags.
 */
import { range, sum } from "../../kernels/core/arrays.ts";
import { brief, InputError, quoted } from "../../kernels/core/errors.ts";
import { type ArrayData, isArrayData } from "../../kernels/core/observer.ts";
import { checkOptions, positive, z } from "../../kernels/core/options.ts";
import { independentSeriesIn, seriesIn, sweptKeys } from "./series.ts";
import { meanAndError } from "./statistics.ts";
import { checkLog, Table } from "./table.ts";
import type { Cells } from "./table_view.ts";

/** Options for {@linkcode autocorrelation}. */
export interface CorrelationOptions {
  /** The longest lag [time]. Default: a tenth of the log. Error bars are too small for lags beyond that. */
  longest?: number;
  /** Takes each entry's mean over time away first, as a quantity such as the energy needs. Default false. */
  centered?: boolean;
}

/** Options for {@linkcode stressAutocorrelation}. */
export interface StressOptions extends CorrelationOptions {
  /** The column that holds `pressureTensor()`. */
  tensor: string;
  /** The volume, or the column that holds it. */
  volume: number | string;
  /** The temperature, or the column that holds it. */
  kT: number | string;
}

/** Each replica's time origins are cut into so many blocks for the error bars. */
const BLOCKS = 8;
/** Each lag is taken up to this one, and then they grow by the inverse of half of it. */
const DENSE_LAGS = 32;
const correlationOptions = () => ({ longest: positive.optional(), centered: z.boolean().optional() });

/** The entries of each sample, whose products are summed, and a factor for that sum. */
type Signal = (rows: Cells[]) => { samples: ArrayLike<number>[]; factor: number };

function sampleTime(caller: string, rows: Cells[]): number {
  if (rows.length < 2 * BLOCKS) {
    throw new InputError(`${caller}: it needs at least ${2 * BLOCKS} samples of each system, got ${rows.length}`);
  }
  const gap = (at: number): number => (rows[at + 1].time as number) - (rows[at].time as number);
  const first = gap(0);
  const odd = range(rows.length - 1).find((at) => !(first > 0 && Math.abs(gap(at) - first) < 1e-4 * first));
  if (odd === undefined) return first;
  throw new InputError(
    `${caller}: the samples must be evenly spaced in time, but the one at ${rows[odd + 1].time} comes ` +
      `${brief(gap(odd))} after the last, and the second ${brief(first)} after the first: use a number for every`,
  );
}

/** Adds the means of C and I / dt over each block of origins to `sums[lag][kind][block]`. */
function correlate(x: Float64Array, lags: number[], sums: Float64Array[][]): void {
  const before = new Float64Array(x.length + 1);
  for (let t = 0; t < x.length; t++) before[t + 1] = before[t] + x[t];
  lags.forEach((lag, at) => {
    const origins = x.length - lag;
    for (let block = 0, t = 0; block < BLOCKS; block++) {
      let product = 0;
      let integral = 0;
      for (const end = Math.round(origins * (block + 1) / BLOCKS); t < end; t++) {
        product += x[t] * x[t + lag];
        integral += x[t] * (before[t + lag] - before[t] + (x[t + lag] - x[t]) / 2);
      }
      sums[at][0][block] += product * BLOCKS / origins;
      sums[at][1][block] += integral * BLOCKS / origins;
    }
  });
}

function correlationTable(
  caller: string,
  log: Table<Cells>,
  names: readonly [string, string],
  signal: Signal,
  { longest, centered }: CorrelationOptions,
): Table<Record<string, number>> {
  const swept = sweptKeys(log);
  const rows = independentSeriesIn(log).flatMap((replicas) => {
    const [dt] = replicas.map((rows) => sampleTime(caller, rows));
    const length = replicas.reduce((least, rows) => Math.min(least, rows.length), Infinity);
    const lags = [0];
    const last = Math.min(longest ? Math.round(longest / dt) : Math.ceil(length / 10), length - BLOCKS);
    for (let lag = 0; lag < last;) lags.push(lag = Math.min(lag + Math.max(Math.floor(2 * lag / DENSE_LAGS), 1), last));

    const byReplica = replicas.map((rows) => {
      const { samples, factor } = signal(rows);
      const x = new Float64Array(rows.length);
      const sums = lags.map(() => names.map(() => new Float64Array(BLOCKS)));
      for (let entry = 0; entry < samples[0].length; entry++) {
        for (let t = 0; t < x.length; t++) x[t] = samples[t][entry];
        const mean = centered ? sum(x) / x.length : 0;
        correlate(x.map((value) => value - mean), lags, sums);
      }
      return sums.map((both) => both.map((blocks, kind) => Array.from(blocks, (value) => value * factor * dt ** kind)));
    });
    return lags.map((lag, at) => {
      const estimates = names.flatMap((name, kind) => {
        const { mean, error } = meanAndError(byReplica.flatMap((sums) => sums[at][kind]));
        return [[name, mean], [`${name}Error`, error]];
      });
      const point = swept.map((name) => [name, replicas[0][0][name]]);
      return Object.fromEntries([["time", Number((lag * dt).toPrecision(12))], ...point, ...estimates]);
    });
  });
  const keys = ["time", ...swept];
  return new Table(
    [...keys, ...names.flatMap((name) => [name, `${name}Error`])],
    rows,
    keys,
    Object.fromEntries(Object.entries(log.units).filter(([name]) => keys.includes(name))),
  );
}

/**
 * The autocorrelation of a column that was sampled at even intervals, averaged over time origins and replicas. A vector
 * gives its dot product, and an array by particle the mean over them. The table has `time` (the lag), `C` and its
 * running `integral`, each with an error.
 *
 * Lags beyond 32 samples are spaced geometrically, and the integral still counts every sample.
 *
 * @example The diffusion coefficient is the integral over the dimension
 * ```ts
 * import { autocorrelation, Table } from "../../mod.ts";
 *
 * const rows = Array.from({ length: 100 }, (_, time) => ({ time, v: Math.cos(time) }));
 * const { C, integral } = autocorrelation(new Table(["time", "v"], rows, ["time"]), "v").rows.at(-1)!;
 * ```
 */
export function autocorrelation(
  log: Table<object>,
  column: string,
  options?: CorrelationOptions,
): Table<Record<string, number>> {
  const name = "autocorrelation";
  const table = checkLog(name, log);
  const [first] = table.column(column);
  if (typeof first !== "number" && !isArrayData(first)) {
    throw new InputError(`${name}: ${quoted(column)} must hold numbers or arrays, got ${quoted(first)}`);
  }
  const signal: Signal = (rows) => ({
    samples: rows.map(({ [column]: cell }) => isArrayData(cell) ? cell.data : [cell as number]),
    factor: typeof first === "number" || first.labels ? 1 : 1 / first.shape[0],
  });
  return correlationTable(name, table, ["C", "integral"], signal, checkOptions(name, correlationOptions(), options));
}

/**
 * The shear relaxation modulus `G` and the Green-Kubo `viscosity` of a fluid at rest, against the lag `time`:
 *
 *     G(t) = V ⟨P_xy(t) P_xy(0)⟩ / kT        η(t) = ∫ G
 *
 * All of the tensor's traceless part σ is used, since ⟨σ : σ⟩ = (d + 2)(d − 1) ⟨P_xy P_xy⟩ in an isotropic system.
 *
 * @example
 * ```ts
 * import { fcc, particles, pressureTensor, stressAutocorrelation, velocityVerlet } from "../../mod.ts";
 *
 * await using sim = await particles({ start: fcc({ cells: 2, density: 0.5, kT: 1 }), integrator: velocityVerlet() });
 * const log = await sim.run(20, { every: 1, observe: { P: pressureTensor() } });
 * const { viscosity } = stressAutocorrelation(log, { tensor: "P", volume: 64, kT: 1 }).rows.at(-1)!;
 * ```
 */
export function stressAutocorrelation(log: Table<object>, options: StressOptions): Table<Record<string, number>> {
  const name = "stressAutocorrelation";
  const table = checkLog(name, log);
  const given = z.union([positive, z.string()], "must be a positive number, or the name of a column");
  const { tensor, volume, kT, ...rest } = checkOptions(name, {
    tensor: z.string(),
    volume: given,
    kT: given,
    ...correlationOptions(),
  }, options);
  const [first] = table.column(tensor);
  const d = isArrayData(first) ? first.shape[0] : 0;
  if (!isArrayData(first) || ![2, 3].includes(d) || first.data.length !== d * d) {
    throw new InputError(`${name}: the column ${quoted(tensor)} must hold pressureTensor(), got ${quoted(first)}`);
  }
  const odd = [volume, kT].find((each) => typeof each === "string" && typeof table.column(each)[0] !== "number");
  if (odd) throw new InputError(`${name}: the column ${quoted(odd)} must hold numbers`);

  const traceless = ({ data: P }: ArrayData): number[] => {
    const pressure = sum(range(d).map((a) => P[a * d + a])) / d;
    return range(d * d).map((at) => (P[at] + P[at % d * d + Math.floor(at / d)]) / 2 - (at % (d + 1) ? 0 : pressure));
  };
  const signal: Signal = (rows) => {
    const mean = (each: number | string): number =>
      typeof each === "number" ? each : sum(rows.map((row) => row[each] as number)) / rows.length;
    const samples = rows.map((row) => traceless(row[tensor] as ArrayData));
    return { samples, factor: mean(volume) / mean(kT) / ((d + 2) * (d - 1)) };
  };
  return correlationTable(name, table, ["G", "viscosity"], signal, rest);
}

/**
 * The log with one more column, `integral`: that of a column of numbers over time since each system's first row, by
 * the trapezoid rule. For `velocityAutocorrelation()` it tends to the dimension times the diffusion coefficient.
 *
 * @example
 * ```ts
 * import { runningIntegral, Table } from "../../mod.ts";
 *
 * const log = new Table(["time", "C"], [{ time: 0, C: 3 }, { time: 1, C: 1 }], ["time"]);
 * const integrals = runningIntegral(log, "C").column("integral"); // 0 and 2
 * ```
 */
export function runningIntegral<Row extends object>(
  log: Table<Row>,
  column: string,
): Table<Row & { integral: number }> {
  const name = "runningIntegral";
  const table = checkLog(name, log);
  const integrals = new Map<Cells, number>();
  const odd = [...table.column("time"), ...table.column(column)].findIndex((cell) => typeof cell !== "number");
  if (odd >= 0) throw new InputError(`${name}: the columns "time" and ${quoted(column)} must hold numbers`);
  if (table.columns.includes("integral")) throw new InputError(`${name}: the log already has a column "integral"`);
  for (const rows of seriesIn(table).flat() as Record<string, number>[][]) {
    rows.forEach((row, at) => {
      const last = rows[Math.max(at - 1, 0)];
      integrals.set(row, (integrals.get(last) ?? 0) + (row.time - last.time) * (row[column] + last[column]) / 2);
    });
  }
  const rows = log.rows.map((row) => ({ ...row, integral: integrals.get(row as Cells)! }));
  return new Table([...log.columns, "integral"], rows, log.keys, log.units);
}
