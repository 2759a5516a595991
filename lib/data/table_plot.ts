/** From the long rows of a log to curves: one for each column and point of a sweep, averaged over replicas. */
import { InputError, quoted } from "../../kernels/core/errors.ts";
import { isArrayData } from "../../kernels/core/observer.ts";
import { checkOptions, checkValue, z } from "../../kernels/core/options.ts";
import type { UnitNames } from "../../kernels/core/units.ts";
import { independentRows } from "./series.ts";
import { meanAndError } from "./statistics.ts";
import { type Cells, cellText, type TableContents } from "./table_view.ts";
import { curves, type PlotOptions, plotOptions, type Swept } from "../figures/curves.ts";
import { Figure } from "../figures/figure.ts";

/** Options for a table's `plot`. */
export interface TablePlotOptions extends PlotOptions {
  /** The column along the x axis. Default: `time`, or a swept parameter if all rows have the same time. */
  x?: string;
  /** Columns whose values each get a curve of their own. Default: the swept parameters. `"replica"` averages nothing. */
  by?: string | readonly string[];
}

const names = () => z.union([z.string(), z.array(z.string())], "must be a column's name or a list of them");
const tablePlotOptions = () => ({ ...plotOptions(), x: z.string().optional(), by: names().optional() });
const CLOCK = ["step", "time"];

/** Reads a column, or an entry of the records or labelled arrays in one: `modes.lead`, `P.xy`. */
function reader({ columns, rows }: TableContents, name: string): (row: Cells) => unknown {
  if (columns.includes(name)) return (row) => row[name];
  const column = columns.find((column) => name.startsWith(`${column}.`));
  if (!column) throw new InputError(`plot: the table has no column ${quoted(name)}; it has: ${columns.join(", ")}`);
  const key = name.slice(column.length + 1);
  const first = (rows[0] as Cells)[column];
  const at = isArrayData(first) ? first.labels?.indexOf(key) ?? -1 : -1;
  return at >= 0
    ? (row) => (row[column] as typeof first & { data: number[] }).data[at]
    : (row) => Object(row[column])[key];
}

/** The names under which a column can be plotted: itself, or its entries. */
export function plottable(table: TableContents, name: string): string[] {
  const first = reader(table, name)(table.rows[0] as Cells);
  if (typeof first === "number" || typeof first === "boolean") return [name];
  if (isArrayData(first)) {
    return first.labels?.map((label) => `${name}.${label}`) ?? (first.shape.length === 1 ? [name] : []);
  }
  if (first?.constructor !== Object) return [];
  if ("value" in (first as Cells) && "error" in (first as Cells)) return [name];
  return Object.keys(first as Cells).filter((key) => typeof (first as Cells)[key] === "number").map((key) =>
    `${name}.${key}`
  );
}

export const varies = ({ rows }: TableContents, name: string): boolean =>
  (rows as Cells[]).some((row, _, all) => row[name] !== all[0][name]);

/** The columns that are neither keys nor the errors of others. */
export function measuredIn({ columns, keys }: TableContents): string[] {
  const others = new Set([...keys, ...columns.map((name) => `${name}Error`)]);
  return columns.filter((name) => !others.has(name));
}

export function sweptIn(table: TableContents): string[] {
  return table.keys.filter((name) => ![...CLOCK, "replica"].includes(name) && varies(table, name));
}

function defaultX(table: TableContents): string {
  const clock = CLOCK.findLast((name) => table.columns.includes(name));
  return clock && varies(table, clock) ? clock : sweptIn(table)[0] ?? clock ?? table.columns[0];
}

/**
 * The mean of each group of rows. Its error comes from the scatter between replicas, each first averaged by itself so
 * that correlation in time cannot shrink it; a lone row may bring its own.
 */
function summary(rows: Cells[], value: (row: Cells) => number, own?: (row: Cells) => number): [number, number] {
  if (rows.length === 1) return [value(rows[0]), own?.(rows[0]) ?? NaN];
  const replicas = [...Map.groupBy(rows, (row) => row.replica).values()];
  const { mean, error } = meanAndError(replicas.map((own) => meanAndError(own.map(value)).mean));
  return [mean, error];
}

function seriesOf(table: TableContents, rows: Cells[], name: string, xName: string): Swept {
  const read = reader(table, name);
  const first = read(rows[0]);
  const readX = reader(table, xName);
  const readError = table.columns.includes(`${name}Error`) ? reader(table, `${name}Error`) : undefined;
  const gather = (x: ArrayLike<number> | undefined, pairs: [number, number][]): Swept => (
    { x, y: pairs.map(([mean]) => mean), error: pairs.map(([, error]) => error) }
  );
  if (isArrayData(first)) {
    const entry = (read: (row: Cells) => unknown, at: number) => (row: Cells) => (read(row) as typeof first).data[at];
    const pairs = Array.from(first.data, (_, at) => summary(rows, entry(read, at), readError && entry(readError, at)));
    return gather(first.axis?.values, pairs);
  }
  const estimate = typeof first === "object";
  const value = (row: Cells): number => Number(estimate ? Object(read(row)).value : read(row) ?? NaN);
  const own = estimate ? (row: Cells) => Object(read(row)).error : readError as (row: Cells) => number;
  const xOf = (row: Cells): number => Number(readX(row) ?? NaN);
  // Against a measured column, such as P against T, the replicas of one step make a point.
  const key = table.keys.includes(xName) ? xOf : table.keys.includes("step") && ((row: Cells) => row.step as number);
  if (!key || rows.every((row, k) => k === 0 || key(row) > key(rows[k - 1]))) {
    return { x: rows.map(xOf), y: rows.map(value), error: own && rows.map(own) };
  }
  const groups = [...Map.groupBy(rows, key)].sort(([a], [b]) => a - b).map(([, group]) => group);
  return gather(
    groups.map((group) => meanAndError(group.map(xOf)).mean),
    groups.map((group) => summary(group, value, own)),
  );
}

/** The unit that all these columns have, if there is one. An entry, such as "P.xy", may have that of its column. */
function sharedUnit(units: UnitNames, names: readonly string[]): string | undefined {
  const own = (name: string): string | undefined => Object.hasOwn(units, name) ? units[name] : undefined;
  const [first, ...others] = names.map((name) => own(name) ?? own(name.replace(/\.[^.]*$/, "")));
  return others.every((unit) => unit === first) ? first : undefined;
}

export function tablePlot(
  table: TableContents & { readonly units: UnitNames },
  columns: string | readonly string[] | undefined,
  given: unknown,
): Figure {
  const { x = defaultX(table), by, ...options } = checkOptions("plot", tablePlotOptions(), given);
  if (table.rows.length === 0) {
    throw new InputError("plot: the table has no rows: give the run an `every` within its steps");
  }
  const asked = columns === undefined
    ? measuredIn(table).filter((name) => name !== x)
    : [checkValue("plot", "columns", names(), columns)].flat();
  const ys = asked.flatMap((name) => plottable(table, name));
  const unfit = columns && asked.find((name) => plottable(table, name).length === 0);
  if (unfit || ys.length === 0) {
    throw new InputError(`plot: ${unfit ? quoted(unfit) : "the table"} holds no numbers to plot`);
  }

  const cells = ys.map((name) => reader(table, name)(table.rows[0] as Cells));
  const array = cells.find(isArrayData);
  if (array && !cells.every(isArrayData)) {
    throw new InputError(`plot: arrays and numbers need different axes: choose among ${ys.join(", ")}`);
  }
  const splits = (by === undefined ? sweptIn(table).filter((name) => array || name !== x) : [by].flat())
    .map((name) => [name, reader(table, name)] as const);
  const independent = independentRows(table) as Cells[];
  const groups = splits.length === 0
    ? [independent]
    : [...Map.groupBy(independent, (row) => splits.map(([, read]) => read(row)).join()).values()];
  const series = ys.flatMap((name) =>
    groups.map((rows) => {
      const setting = splits.map(([key, read]) => `${key} = ${cellText(read(rows[0]))}`);
      const label = [...ys.length > 1 ? [name] : [], ...setting].join(", ") || undefined;
      return { ...seriesOf(table, rows, name, x), name: label, swept: rows[0] as Record<string, number> };
    })
  );
  const along = array ? array.axis?.name ?? "index" : x;
  const { xLabel = along, yLabel = asked.join(", "), units: stated = {} } = options;
  const ofAxis = (name: string): string | undefined => table.units[`${name}.${along}`];
  const ownX = array
    ? ys.every((name) => ofAxis(name) === ofAxis(ys[0])) && ofAxis(ys[0])
    : sharedUnit(table.units, [x]);
  // A column keeps a stated unit under another label. The table's own might already be part of such a label.
  const xUnit = sharedUnit(stated, [along]) ?? (options.xLabel === undefined && ownX);
  const yUnit = sharedUnit(
    options.yLabel === undefined && !sharedUnit(stated, ys) ? { ...table.units, ...stated } : stated,
    ys,
  );
  const units = { ...xUnit && { [xLabel]: xUnit }, ...yUnit && { [yLabel]: yUnit }, ...stated };
  return new Figure(curves(series, { ...options, xLabel, yLabel, units }));
}
