/** Reads tables from CSV files, as programs and spreadsheets save them. */
import { range } from "../../kernels/core/arrays.ts";
import { InputError, quoted } from "../../kernels/core/errors.ts";
import { Table } from "../data/table.ts";
import { parseRows } from "./csv.ts";
import { readText } from "./disk.ts";
import { specialNumber } from "./words.ts";

/** What a CSV file may leave in doubt. */
export interface CsvOptions {
  /** For a CSV file: the mark before decimals, where a number such as 1,234 leaves it in doubt. */
  decimal?: "." | ",";
}

interface Line {
  readonly number: number;
  readonly cells: string[];
}

// A leading zero marks a name, such as 007, and a whole number of over 15 digits that a double would change marks an id.
const PLAIN = /^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const GROUPED = { ".": /^[-+]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?$/, ",": /^[-+]?[1-9]\d{0,2}([. ']\d{3})+(,\d*)?$/ };
const MISSING = /^(|#?n\/?a|null|none)$/i;
const MOST_SWEEPS = 8;

export async function readCsv(path: string, { decimal }: CsvOptions): Promise<Table> {
  const text = await readText(path),
    fault = (line: number, cause: string): InputError => new InputError(`${path}, line ${line}: ${cause}`);
  if (text.includes("\0")) throw fault(1, "this is not text: save the file as UTF-8");
  const separator = separatorOf(text), lines = linesOf(text, separator);
  const last = lines.at(-1);
  if (!last) throw new InputError(`${path}: it is empty`);
  if (/[\r\n]/.test(last.cells.at(-1)!) && !/"\s*$/.test(text)) {
    throw fault(last.number, "a quote is never closed; is the file cut off?");
  }

  const [header, ...body] = tableIn(lines);
  const used = range(header.cells.length).filter((at) => [header, ...body].some(({ cells }) => cells[at]?.trim()));
  const columns = used.map((at) => unguarded(header.cells[at].trim()) || `column ${at + 1}`), needed = used.at(-1)! + 1;
  const twice = columns.find((name, at) => columns.indexOf(name) < at);
  if (columns.every(isNumeric)) {
    throw fault(header.number, "it holds numbers, where the names of the columns should be: add a line with those");
  }
  if (twice) throw fault(header.number, `there are two columns ${quoted(twice)}: rename one`);
  for (const { number, cells } of body) {
    if (cells.length >= needed && filled(cells.slice(needed)) === 0) continue;
    const doubt = cells.length < needed
      ? "is the file cut off?"
      : `put quotes around cells that hold ${quoted(separator)}`;
    throw fault(
      number,
      `it has ${cells.length} cell(s), and the header on line ${header.number} has ${needed}; ${doubt}`,
    );
  }

  const cells = used.map((at) => body.map(({ cells }) => cells[at]));
  const mark = decimal ?? decimalOf(cells.flat(), separator);
  const values = cells.map((column, at) => {
    const numbers = column.map((cell) => numberOf(cell, mark)),
      isGap = (cell: string): boolean => MISSING.test(cell.trim());
    const odd = column.findIndex((cell, row) => numbers[row] === undefined && !isGap(cell));
    if (odd < 0 && numbers.some((number) => number !== undefined)) return numbers;
    if (column.every((cell) => /^(true|false|)$/i.test(cell.trim()))) {
      return column.map((cell) => cell.trim() ? /t/i.test(cell) : undefined);
    }
    if (
      odd >= 0 && !mark &&
      column.every((cell) => isGap(cell) || (numberOf(cell, ".") ?? numberOf(cell, ",")) !== undefined)
    ) {
      const cause = `${quoted(column[odd])} in ${
        quoted(columns[at])
      } could be read in two ways: give decimal: "." or ","`;
      throw fault(body[odd].number, cause);
    }
    return column.map((cell) => cell ? unguarded(cell) : undefined);
  });
  const rows = body.map((_, row) => Object.fromEntries(columns.map((name, at) => [name, values[at][row]])));
  return new Table(columns, rows, keysOf(columns, values));
}

const isNumeric = (cell: string): boolean => /^\s*[-+]?[\d.,]+(e[-+]?\d+)?\s*$/i.test(cell);
const filled = (cells: readonly string[]): number => cells.filter((cell) => cell.trim()).length;

/** Takes off the apostrophe that keeps a spreadsheet from running the cell. */
const unguarded = (cell: string): string => cell.replace(/^'(?='*[=+\-@\t\r])/, "");

/** The header and the rows. A title stands alone above a wider table, and a remark begins with # and does not fit in. */
function tableIn(lines: readonly Line[]): Line[] {
  const isRemark = ({ cells }: Line): boolean => cells[0].startsWith("#");
  const wide = lines.findIndex((line) => !isRemark(line) && filled(line.cells) > 1);
  const first = wide >= 0 ? wide : Math.max(lines.findIndex((line) => !isRemark(line)), 0);
  const { cells } = lines[first], above = lines[first - 1];
  const rest = lines.slice(first).filter((line) => !isRemark(line) || line.cells.length === cells.length);
  // NumPy writes its header as a remark.
  if (!(above && isRemark(above) && above.cells.length === cells.length && cells.some(isNumeric))) return rest;
  return [{ ...above, cells: above.cells.with(0, above.cells[0].replace(/^# /, "")) }, ...rest];
}

/** Without blank lines. */
function linesOf(text: string, separator: string): Line[] {
  let next = 1;
  return parseRows(text, separator).map((cells) => {
    const number = next++;
    for (const cell of cells) next += cell.match(/\r\n?|\n/g)?.length ?? 0;
    return { number, cells };
  }).filter(({ cells }) => filled(cells) > 0 && !cells[0].startsWith("sep="));
}

/** The one that gives the most of the first lines one width. Decimal commas can do that too, except in the header. */
function separatorOf(text: string): string {
  const scores = [..."\t;,"].map((separator) => {
    const widths = linesOf(text.slice(0, 2 ** 16), separator).filter(({ cells }) => !cells[0].startsWith("#")).slice(
      0,
      20,
    ).map(({ cells }) => cells.length);
    const header = widths.find((width) => width > 1);
    return [widths.filter((width) => width === header).length, separator] as const;
  });
  return scores.reduce((best, score) => score[0] > best[0] ? score : best, [0, ","])[1];
}

/** The mark under which alone some cell is a number, if no other cell speaks against it. */
function decimalOf(cells: readonly string[], separator: string): "." | "," | undefined {
  const marked = cells.filter((cell) => cell.includes(","));
  if (marked.every((cell) => (numberOf(cell, ".") ?? numberOf(cell, ",")) === undefined) && separator !== ";") {
    return ".";
  }
  const proves = (mark: "." | ",", other: "." | ","): boolean =>
    cells.some((cell) => numberOf(cell, mark) !== undefined && numberOf(cell, other) === undefined);
  const [point, comma] = [proves(".", ","), proves(",", ".")];
  return point === comma ? undefined : point ? "." : ",";
}

/** Without a `mark`, only numbers that have neither are read. */
function numberOf(cell: string, mark?: "." | ","): number | undefined {
  let text = cell.trim().replace("\u2212", "-").replace(/[\u00a0\u202f]/g, " ");
  if (!mark && /[.,]/.test(text)) return;
  if (GROUPED[mark ?? "."].test(text)) text = text.replace(mark === "," ? /[. ']/g : /[, ']/g, "");
  else if (mark === "," && text.includes(".")) return;
  if (mark === ",") text = text.replace(",", ".");
  if (!PLAIN.test(text)) return specialNumber(text);
  return /^\d{16,}$/.test(text) && String(Number(text)) !== text ? undefined : Number(text);
}

/** A log begins with `step`, `time` and `replica`. Its swept parameters are the next columns that tell rows apart. */
function keysOf(columns: readonly string[], values: readonly unknown[][]): string[] {
  const fixed = [...columns, ""].findIndex((name) => !["step", "time", "replica"].includes(name));
  let labels = values[0].map(() => ""), length = fixed, distinct = 0;
  for (
    let at = 0;
    fixed > 0 && at < Math.min(columns.length - 1, fixed + MOST_SWEEPS) && distinct < labels.length;
    at++
  ) {
    labels = labels.map((label, row) => `${label} ${values[at][row]}`);
    const { size } = new Set(labels);
    if (size > distinct) distinct = size, length = Math.max(length, at + 1);
  }
  return columns.slice(0, length);
}
