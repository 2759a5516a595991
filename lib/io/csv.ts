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
  const header = [...names];
  return [
    ...csvPieces([header], (cells) => cells.map(asCell)),
    ...csvPieces(flat, (row) => header.map((name) => asCell(row[name]))),
  ];
}

/** A line for each row, with quotes where they are needed. They come in pieces, as strings are limited. */
export function* csvPieces<Row>(rows: readonly Row[], cellsOf: (row: Row) => string[]): Generator<string> {
  for (let first = 0; first < rows.length; first += ROWS_IN_A_PIECE) {
    yield `${csvFormatRows(rows.slice(first, first + ROWS_IN_A_PIECE).map(cellsOf))}\n`;
  }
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
