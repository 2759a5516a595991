import { InputError, quoted } from "../../kernels/core/errors.ts";
import { isArrayData } from "../../kernels/core/observer.ts";
import { checkValue, satisfying } from "../../kernels/core/options.ts";
import type { UnitNames } from "../../kernels/core/units.ts";
import type { Figure } from "../figures/figure.ts";
import { tablePlot, type TablePlotOptions } from "./table_plot.ts";
import { DISPLAY, type MediaBundle } from "../figures/html.ts";
import { type Cells, cellText, tableHtml, tableText } from "./table_view.ts";
import { NdArray } from "./nd_array.ts";
import { independentRows } from "./series.ts";
import { meanAndError } from "./statistics.ts";

/**
 * Rows with named columns. A run's log has `step`, `time`, `replica`, each swept parameter and each observer.
 *
 * @example
 * ```ts
 * import { Table } from "../../mod.ts";
 *
 * const log = new Table(["replica", "T"], [{ replica: 0, T: 0.9 }, { replica: 1, T: 1.1 }], ["replica"]);
 * const [{ T, TError }] = log.average().rows; // 1 and 0.1
 * ```
 */
export class Table<Row extends object = Record<string, unknown>> implements Iterable<Row> {
  /** The names of the columns, in order. */
  readonly columns: readonly string[];
  /** Each row is a record with a value for each column. */
  readonly rows: readonly Row[];
  /** The columns that say which sample a row is, such as `step` and `replica`. The others hold what was measured. */
  readonly keys: readonly string[];
  readonly #units: UnitNames;

  /** Makes a table of your own rows. */
  constructor(columns: readonly string[], rows: readonly Row[], keys: readonly string[] = [], units: UnitNames = {}) {
    this.columns = columns;
    this.rows = rows;
    this.keys = keys;
    this.#units = units;
  }

  /** The units that its plots show, by column. `"g.r"` is the entry or the axis `r` of the column `g`. */
  get units(): UnitNames {
    return this.#units;
  }

  /** The number of rows. */
  get length(): number {
    return this.rows.length;
  }

  /** Goes through the rows. */
  [Symbol.iterator](): Iterator<Row> {
    return this.rows[Symbol.iterator]();
  }

  /** One column's values. */
  column<Name extends keyof Row & string>(name: Name): Row[Name][] {
    this.#require(name);
    return this.rows.map((row) => row[name]);
  }

  /** The rows that pass `test`. */
  filter(test: (row: Row) => boolean): Table<Row> {
    return new Table(this.columns, this.rows.filter(test), this.keys, this.#units);
  }

  /**
   * Its rows and then those of `others`, as when a simulation was run in parts. Numbers that only some have are NaN
   * in the other rows. A sample that one part ends with and the next begins with is kept once.
   *
   * @example
   * ```ts
   * import { Table } from "../../mod.ts";
   *
   * const heating = new Table(["step", "T"], [{ step: 100, T: 2 }], ["step"]);
   * const whole = heating.concat(new Table(["step", "T"], [{ step: 200, T: 1 }], ["step"]));
   * ```
   */
  concat(...others: Table<Row>[]): Table<Row> {
    const parts = [this, ...others].map((part) => checkLog("concat", part));
    const odd = parts.find(({ keys }) => `${keys}` !== `${this.keys}`);
    if (odd) {
      throw new InputError(
        `concat: one table's rows are told apart by ${quoted(this.keys)}, and another's by ${quoted(odd.keys)}: ` +
          "join logs with the same sweeps",
      );
    }
    const rows = parts.reduce(joinedRows, []);
    const columns = [...new Set(parts.flatMap(({ columns }) => columns))];
    const numeric = columns.filter((name) => typeof rows.find((row) => name in row)?.[name] === "number");
    const gaps = Object.fromEntries(numeric.map((name) => [name, NaN]));
    const units = parts.flatMap(({ units }) => Object.entries(units)).filter(([name, unit]) =>
      parts.every((part) => part.units[name] === unit || !part.columns.includes(name.split(".")[0]))
    );
    return new Table(columns, rows.map((row) => ({ ...gaps, ...row })) as Row[], this.keys, Object.fromEntries(units));
  }

  /**
   * The mean over replicas, with its standard error in a column `<name>Error` beside each measured one.
   * With `overTime`, each replica's rows are first averaged into one, so correlation in time cannot shrink the error.
   * Replicas that agree in every row count as one, whose error is NaN.
   */
  average({ overTime = false }: { overTime?: boolean } = {}): Table {
    const perReplica = this.keys.filter((name) => !overTime || (name !== "step" && name !== "time"));
    const kept = perReplica.filter((name) => name !== "replica");
    return averaged(this, averaged(this, independentRows(this), perReplica).rows, kept);
  }

  /**
   * Plots columns against time, by default all that were measured. Each point of a sweep gets a curve, with a band of one
   * standard error over the replicas. A column of arrays, such as a histogram, is averaged over the rows.
   *
   * @example
   * ```ts
   * import { Table } from "../../mod.ts";
   *
   * const log = new Table(["time", "msd"], [{ time: 1, msd: 4.1 }, { time: 10, msd: 39 }], ["time"]);
   * const figure = log.plot("msd", { logX: true, logY: true, theory: { diffusion: (t) => 4 * t } });
   * ```
   */
  plot(columns?: string | readonly string[], options?: TablePlotOptions): Figure {
    return tablePlot(this, columns, options);
  }

  /** Its first and last rows, in aligned columns. */
  toString(): string {
    return tableText(this);
  }

  /** How a notebook shows it. @internal */
  [DISPLAY](): MediaBundle {
    return { "text/plain": tableText(this), "text/html": tableHtml(this).text };
  }

  #require(name: string): void {
    if (this.columns.includes(name)) return;
    throw new InputError(`the table has no column ${quoted(name)}; it has: ${this.columns.join(", ")}`);
  }
}

export function checkLog(caller: string, log: unknown): Table<Cells> {
  const table = satisfying<Table<Cells>>("the table that run() or analyze() gave", (value) => value instanceof Table);
  return checkValue(caller, "log", table, log);
}

/** A run with `initial` repeats the sample at which the run before it ended, which would count twice in a mean. */
function joinedRows(earlier: Cells[], { keys, columns, rows }: Table<Cells>): Cells[] {
  const step = keys.includes("step") ? earlier.at(-1)?.step : undefined;
  const identity = (row: Cells): string => columns.map((name) => cellText(row[name])).join();
  const last = new Set(earlier.filter((row) => step !== undefined && row.step === step).map(identity));
  return earlier.concat(rows.filter((row) => row.step !== step || !last.has(identity(row))));
}

type Estimator = typeof meanAndError;

/** One row for each combination of `keys` among `rows`, with the mean and error of all that `table` measured. */
export function averaged(
  table: Pick<Table, "columns" | "keys" | "units">,
  rows: readonly Cells[],
  keys: readonly string[],
  estimate: Estimator = meanAndError,
): Table {
  const measured = table.columns.filter((name) => !table.keys.includes(name));
  const taken = new Set(table.columns);
  const clash = measured.find((name) => taken.has(`${name}Error`));
  if (clash) throw new InputError(`the error of ${quoted(clash)} needs the column "${clash}Error": rename that one`);
  const groups = Map.groupBy(rows, (row) => keys.map((name) => row[name]).join());
  const means = [...groups.values()].map((group) =>
    Object.fromEntries([
      ...keys.map((name) => [name, group[0][name]]),
      ...measured.flatMap((name) => {
        const cells = group.map((row) => row[name]);
        return [[name, statistic("mean", cells, estimate)], [`${name}Error`, statistic("error", cells, estimate)]];
      }),
    ])
  );
  return new Table([...keys, ...measured.flatMap((name) => [name, `${name}Error`])], means, keys, table.units);
}

/** Applies entry by entry to arrays and records. Text and pictures have no mean, and are kept where all cells agree. */
function statistic(kind: "mean" | "error", cells: readonly unknown[], estimate: Estimator): unknown {
  const [first] = cells;
  if (typeof first === "number" || typeof first === "boolean") return estimate(cells.map(Number))[kind];
  if (isArrayData(first)) {
    const entry = (at: number): number => estimate(cells.map((cell) => (cell as NdArray).data[at]))[kind];
    return new NdArray(
      { ...first, data: Float64Array.from(first.data, (_, at) => entry(at)) },
      (first as NdArray).units,
    );
  }
  if (Array.isArray(first)) {
    return first.map((_, at) => statistic(kind, cells.map((cell) => (cell as unknown[])[at]), estimate));
  }
  if (typeof first === "object" && first !== null && !(DISPLAY in first)) {
    const entry = (key: string): unknown => statistic(kind, cells.map((cell) => (cell as Cells)[key]), estimate);
    return Object.fromEntries(Object.keys(first).map((key) => [key, entry(key)]));
  }
  return kind === "mean" && cells.every((cell) => cell === first) ? first : undefined;
}
