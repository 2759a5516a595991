/** Writes tables of numbers. */
import { range } from "../../../kernels/core/arrays.ts";
import type { ArrayData } from "../../../kernels/core/observer.ts";
import { Digits, LONGEST_NUMBER } from "./digits.ts";

/** A table comes in pieces of about this size, and is never in memory as a whole. */
const PIECE_BYTES = 2 ** 20;
/** So many numbers are rounded at a time, which the cache holds. */
const BATCH = 2048;
const LF = 10;
const encoder = new TextEncoder();

/** One column of a table. Its number in a row is `data[row * width + component]`. */
export interface Column {
  readonly data: ArrayData["data"];
  readonly width: number;
  readonly component: number;
  /** What stands in a row whose number is NaN. */
  readonly text?: (row: number) => string;
}

export const columnOf = (data: Column["data"], text?: Column["text"]): Column => ({
  data,
  width: 1,
  component: 0,
  text,
});
export const ZEROS: Column = { ...columnOf(Float64Array.of(0)), width: 0 };
export const textColumn = (text: Column["text"]): Column => ({ ...columnOf(Float64Array.of(NaN), text), width: 0 });

/** The columns of `array`, if there is one, padded with zeros to `length`. */
export function columnsOf(array?: ArrayData, length: number = array?.shape[1] ?? 1): Column[] {
  if (!array) return [];
  const { data, shape: [, width = 1] } = array;
  return range(length).map((component) => component < width ? { ...columnOf(data), width, component } : ZEROS);
}

/** For types and the like, which we count from 0 and files from 1. */
export function fromOne({ data }: ArrayData): Column {
  const counted = new Uint32Array(data);
  for (let row = 0; row < counted.length; row++) counted[row]++;
  return columnOf(counted);
}

export interface RowStyle {
  /** The one character between two cells. Default a space. */
  readonly gap?: string;
  /** Gives the nine digits that a float needs. By default a number has every digit of its double. */
  readonly single?: boolean;
}

/** `count` lines. */
export function* formatRows(count: number, columns: readonly Column[], style: RowStyle = {}): Generator<Uint8Array> {
  const rows = Math.min(count, Math.ceil(BATCH / columns.length)), { gap = " ", single = false } = style;
  const digits = new Digits(rows * columns.length, single), texts = columns.map(({ text }) => text);
  const text = new Lines(digits, texts, gap.charCodeAt(0));
  for (let first = 0; first < count; first += rows) {
    const end = Math.min(first + rows, count);
    columns.forEach((column, at) => gather(column, first, end, digits.values.subarray(at), columns.length));
    digits.round((end - first) * columns.length);
    text.add(first, end);
    if (text.length >= PIECE_BYTES || end === count) yield text.take();
  }
}

function gather(
  { data, width, component }: Column,
  first: number,
  end: number,
  into: Float64Array,
  stride: number,
): void {
  for (let row = first, at = 0; row < end; row++, at += stride) into[at] = data[row * width + component];
}

/** The bytes of some rows. */
class Lines {
  length = 0;
  #bytes = new Uint8Array();

  constructor(readonly digits: Digits, readonly texts: readonly Column["text"][], readonly gap: number) {}

  /** The rows whose numbers `digits` holds. */
  add(first: number, end: number): void {
    const { digits, texts, gap } = this, { values } = digits, room = values.length * (LONGEST_NUMBER + 1);
    let at = this.length, view = this.#reserve(at + room);
    for (let row = first, cell = 0; row < end; row++) {
      for (let k = 0; k < texts.length; k++, cell++) {
        if (Number.isNaN(values[cell]) && texts[k]) {
          const word = texts[k]!(row), needed = at + 3 * word.length + room;
          if (needed > this.#bytes.length) view = this.#reserve(needed);
          at += encoder.encodeInto(word, this.#bytes.subarray(at)).written;
        } else at = digits.write(view, at, cell);
        view.setUint8(at++, k + 1 < texts.length ? gap : LF);
      }
    }
    this.length = at;
  }

  take(): Uint8Array {
    const piece = this.#bytes.slice(0, this.length);
    this.length = 0;
    return piece;
  }

  #reserve(length: number): DataView {
    if (length > this.#bytes.length) {
      const larger = new Uint8Array(2 * length);
      larger.set(this.#bytes), this.#bytes = larger;
    }
    return new DataView(this.#bytes.buffer);
  }
}

/** The columns side by side, with enough digits to read the same numbers back. */
export function formatColumns(columns: readonly Column["data"][], gap = " "): Generator<Uint8Array> {
  const single = columns[0] instanceof Float32Array;
  return formatRows(columns[0].length, columns.map((data) => columnOf(data)), { gap, single });
}
