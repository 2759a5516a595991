/** Numbers straight into the bytes of a text, with the very digits that `String` gives, in half its time. */
import { POWERS, productError } from "./decimal.ts";

const MINUS = 45, POINT = 46, ZERO = 48, ZEROS = 0x30303030;
/** No number takes more bytes, with those after it that it spoils. */
export const LONGEST_NUMBER = 25;

const LEAST_EXPONENT = -17, EXPONENTS = Array.from({ length: 67 }, (_, at) => LEAST_EXPONENT + at);
/** By a double's exponent of two: half the step to the next one, and the power of ten that gives it 17 digits or 18. */
const HALF_STEPS = Float64Array.from(EXPONENTS, (exponent) => 2 ** (exponent - 53));
const SHIFTS = Int32Array.from(EXPONENTS, (exponent) => 16 - Math.floor(exponent * Math.log10(2)));
/** The bytes of "0000" to "9999". */
const FOURS = new Int32Array(10_000).map((_, n) =>
  ZEROS | n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24
);
/** In units of the 17th digit: well above the rounding in `round`. */
const DOUBT = 1e-6;
/** In place of a number of digits. */
const WHOLE = 0, UNUSUAL = -1;

/** Fill `values`, `round` them, and `write` each. Rounding many at once lets the processor overlap their long sums. */
export class Digits {
  readonly values: Float64Array;
  readonly #halves: Int32Array;
  /** For each value: its first nine digits, the next eight, how many stand before the point, and how many count. */
  readonly #parts: Int32Array;

  /** With `single`, numbers get the nine digits of `toPrecision(9)`, which tell floats apart. */
  constructor(length: number, readonly single: boolean) {
    this.values = new Float64Array(length), this.#halves = new Int32Array(this.values.buffer);
    this.#parts = new Int32Array(4 * length);
  }

  /** Scales each to 17 digits in twice the precision, and keeps the fewest that lie nearer to it than to any other. */
  round(count: number): void {
    const { values, single } = this, halves = this.#halves, parts = this.#parts, largest = single ? 1e8 : 1e15;
    for (let i = 0; i < count; i++) {
      const size = Math.abs(values[i]);
      if (!single && size < 1e8 && size === Math.floor(size)) parts[4 * i] = size, parts[4 * i + 3] = WHOLE;
      else if (!(size >= 1e-5 && size < largest)) parts[4 * i + 3] = UNUSUAL;
      else {
        const exponent = (halves[2 * i + 1] >> 20 & 0x7ff) - 1023 - LEAST_EXPONENT;
        const shift = SHIFTS[exponent] - +(size * POWERS[SHIFTS[exponent]] >= 1e17), scale = POWERS[shift];
        const head = Math.floor(size * scale * 1e-8), rest = size * scale - head * 1e8 + productError(size, scale);
        const of15 = 100 * Math.floor(rest * 0.01 + 0.5), of16 = 10 * Math.floor(rest * 0.1 + 0.5);
        const of17 = Math.floor(rest + 0.5), off15 = Math.abs(of15 - rest), off16 = Math.abs(of16 - rest);
        // These are numbers, since branches on them could not be predicted.
        const reach = HALF_STEPS[exponent] * scale, fits15 = +(off15 < reach), fits16 = +(off16 < reach);
        const tail = of17 + fits16 * (of16 - of17) + fits15 * (of15 - of16);
        const first = single ? head + Math.floor(rest / 1e8 + 0.5) : head;
        const doubtful = Math.abs(off15 - reach) < DOUBT || Math.abs(off16 - reach) < DOUBT || off16 > 5 - DOUBT ||
          Math.abs(of17 - rest) > 0.5 - DOUBT || tail < 0 || tail >= 1e8;
        parts[4 * i] = first, parts[4 * i + 1] = tail, parts[4 * i + 2] = 17 - shift;
        parts[4 * i + 3] = first < 1e8 || first >= 1e9
          ? UNUSUAL
          : single
          ? 9
          : doubtful
          ? UNUSUAL
          : 17 - fits16 - fits15;
      }
    }
  }

  /** Writes value `i` at `at`, and returns where it ends. */
  write(bytes: DataView, at: number, i: number): number {
    const parts = this.#parts, head = parts[4 * i], places = parts[4 * i + 2], length = parts[4 * i + 3];
    if (length === UNUSUAL) return this.#writeUnusual(bytes, at, i);
    bytes.setUint8(at, MINUS), at += +(this.values[i] < 0);
    if (length === WHOLE) return writeWhole(bytes, at, head);

    // The digits leave room for the point, and for zeros if there are no `places` before it.
    const first = places > 0 ? at + 1 : at + 2 - places, lead = head / 1e8 | 0;
    bytes.setInt32(at, ZEROS), bytes.setInt32(at + 4, ZEROS), bytes.setUint8(first, ZERO + lead);
    writeEight(bytes, first + 1, head - lead * 1e8), writeEight(bytes, first + 9, parts[4 * i + 1]);
    for (let k = 0; k < places; k++) bytes.setUint8(at + k, bytes.getUint8(first + k));
    bytes.setUint8(places > 0 ? at + places : at + 1, POINT);
    let end = first + length;
    if (length !== 15) return end;
    while (bytes.getUint8(end - 1) === ZERO) end--;
    return bytes.getUint8(end - 1) === POINT ? end - 1 : end;
  }

  /** What is very large or small, or all but halfway between two choices. */
  #writeUnusual(bytes: DataView, at: number, i: number): number {
    const text = this.single ? this.values[i].toPrecision(9) : String(this.values[i]);
    for (let k = 0; k < text.length; k++) bytes.setUint8(at + k, text.charCodeAt(k));
    return at + text.length;
  }
}

function writeEight(bytes: DataView, at: number, value: number): void {
  const upper = value / 10_000 | 0;
  bytes.setInt32(at, FOURS[upper], true), bytes.setInt32(at + 4, FOURS[value - 10_000 * upper], true);
}

function writeWhole(bytes: DataView, at: number, value: number): number {
  let end = at + 1;
  for (let power = 10; power <= value; power *= 10) end++;
  for (let place = end - 1; place > at; place--) {
    const tens = value / 10 | 0;
    bytes.setUint8(place, ZERO + value - 10 * tens), value = tens;
  }
  bytes.setUint8(at, ZERO + value);
  return end;
}
