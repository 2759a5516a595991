// @ts-types="npm:@types/d3-dsv@3.0.7"
import { csvFormatRows, dsvFormat } from "npm:d3-dsv@3.0.1";
import { isArrayData } from "../../kernels/core/observer.ts";
import { Table } from "../data/table.ts";
import { ROWS_IN_A_PIECE } from "./text/columns.ts";

/** A table as CSV. An array or a record in a cell takes one column for each entry: `P.xy`, `p[0]`, `D.error`. */
export function formatCsv(table: unknown): string[] | undefined {
  if (!(table instanceof Table)) return;
  const { columns, rows } = table as Table;
  const nested = rows.some((row) => columns.some((name) => typeof row[name] === "object"));
  const flat = nested
    ? rows.map((row) => Object.fromEntries(columns.flatMap((name) => entries(name, row[name]))))
    : rows;
  const names = new Set(nested ? [] : columns);
  for (const row of nested ? flat : []) for (const name in row) names.add(name);
  const header = [...names],
    text = (lines: unknown[][]): string => `${csvFormatRows(lines.map((line) => line.map(asCell)))}\n`;
  const pieces = [text([header])];
  for (let first = 0; first < flat.length; first += ROWS_IN_A_PIECE) {
    pieces.push(text(flat.slice(first, first + ROWS_IN_A_PIECE).map((row) => header.map((name) => row[name]))));
  }
  return pieces;
}

export const parseRows = (text: string, separator: string): string[][] => dsvFormat(separator).parseRows(text);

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
  return typeof value === "string" ? value.replace(/^(?='*[=+\-@\t\r])/, "'") : String(value ?? "");
}
