/** Writes tables of numbers with white space between them. */
import type { ArrayData } from "../../../kernels/core/observer.ts";

export const ROWS_IN_A_PIECE = 65_536;

/** What stands in one column of a table, by row. */
export type Column = (row: number) => number | string;

/** The columns of `array`, if there is one, padded with zeros to `width`. */
export function columnsOf(array?: ArrayData, width: number = array?.shape[1] ?? 1): Column[] {
  if (!array) return [];
  const { data, shape: [, own = 1] } = array;
  return Array.from({ length: width }, (_, k) => k < own ? (row) => data[row * own + k] : () => 0);
}

/** `count` lines, with every digit. They come in pieces, as strings are limited. */
export function* formatRows(count: number, columns: readonly Column[], gap = " "): Generator<string> {
  const piece = Math.ceil(ROWS_IN_A_PIECE / columns.length);
  for (let first = 0; first < count; first += piece) {
    let text = "";
    for (let row = first; row < Math.min(first + piece, count); row++) {
      for (let at = 0; at < columns.length; at++) text += columns[at](row) + (at + 1 < columns.length ? gap : "\n");
    }
    yield text;
  }
}

/** The columns side by side, with enough digits to read the same numbers back. */
export function formatColumns(columns: readonly ArrayData["data"][], gap = " "): Generator<string> {
  const digits = columns[0] instanceof Float32Array ? (x: number): string => x.toPrecision(9) : String;
  return formatRows(columns[0].length, columns.map((column) => (row) => digits(column[row])), gap);
}
