/** A log as series in time: one for each replica at each point of a sweep. */
import { checkValue, satisfying } from "../../kernels/core/options.ts";
import { Table } from "./table.ts";
import type { Cells } from "./table_view.ts";

export function checkLog(caller: string, log: unknown): Table<Cells> {
  const table = satisfying<Table<Cells>>("the table that run() or analyze() gave", (value) => value instanceof Table);
  return checkValue(caller, "log", table, log);
}

/** The keys that tell the points of a sweep apart. */
export const sweptKeys = ({ keys }: Table<Cells>): string[] =>
  keys.filter((name) => !["step", "time", "replica"].includes(name));

/** The rows by point of the sweep, and then by replica. */
export function seriesIn(log: Table<Cells>): Cells[][][] {
  const swept = sweptKeys(log), points = Map.groupBy(log.rows, (row) => swept.map((name) => row[name]).join());
  return [...points.values()].map((rows) => [...Map.groupBy(rows, (row) => row.replica).values()]);
}
