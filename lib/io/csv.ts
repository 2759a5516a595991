// @ts-types="npm:@types/d3-dsv@3.0.7"
import { csvFormatRows } from "npm:d3-dsv@3.0.1";
import { isArrayData } from "../data/nd_array.ts";
import type { Table } from "../data/table.ts";

/** A table as CSV. An array or a record in a cell takes one column for each entry: `P.xy`, `p[0]`, `D.error`. */
export function formatCsv(table: Table<object>): string {
  const rows = table.rows.map((row) =>
    new Map(table.columns.flatMap((name) => entries(name, (row as Record<string, unknown>)[name])))
  );
  const names = new Set<string>(rows.length > 0 ? [] : table.columns);
  for (const row of rows) for (const name of row.keys()) names.add(name);
  const header = [...names];
  const lines = [header, ...rows.map((row) => header.map((name) => row.get(name)))];
  return `${csvFormatRows(lines.map((line) => line.map(asCell)))}\n`;
}

function entries(name: string, value: unknown): [string, unknown][] {
  if (isArrayData(value)) {
    const { data, shape, labels, axis } = value;
    const place = (flat: number): string => {
      const indices = shape.toReversed().map((length) => [flat % length, flat = Math.floor(flat / length)][0])
        .reverse();
      return indices.map((index, at) => `[${at === 0 && axis ? `${axis.name}=${axis.values[index]}` : index}]`).join(
        "",
      );
    };
    return Array.from(data, (entry, flat) => [labels ? `${name}.${labels[flat]}` : name + place(flat), entry]);
  }
  if (typeof value !== "object" || value === null) return [[name, value]];
  return Object.entries(value).flatMap(([key, entry]) => entries(`${name}.${key}`, entry));
}

/** Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first. */
function asCell(value: unknown): string {
  return typeof value === "string" ? value.replace(/^(?=[=+\-@\t\r])/, "'") : String(value ?? "");
}
