/** Numbers straight from the bytes of a text, each the double that `Number` would give. */

const PLUS = 43, MINUS = 45, POINT = 46, ZERO = 48, D = 100, E = 101;
/** The powers of ten that a double holds exactly. */
export const POWERS: Float64Array = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const decoder = new TextDecoder();

/**
 * Reads the number that begins at `start` into `values[place]`, which is NaN if there is none, and returns where it
 * ends. Fortran writes the exponent of a double with a D.
 */
export function scanDecimal(bytes: Uint8Array, start: number, values: Float64Array, place: number): number {
  let at = start;
  const sign = bytes[at];
  if (sign === MINUS || sign === PLUS) at++;
  // The digits are those of `head`, followed by `beyond` more in `tail`. Small integers add up faster than doubles.
  let head = 0, tail = 0, beyond = 0, point = -1;
  const first = at;
  for (;; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) {
      if (head < 1e8) head = (10 * head + digit) | 0;
      else tail = 10 * tail + digit, beyond++;
    } else if (digit === POINT - ZERO && point < 0) point = at;
    else break;
  }
  if (at - first === (point < 0 ? 0 : 1)) return values[place] = NaN, at;
  let decimals = point < 0 ? 0 : at - point - 1;

  const letter = bytes[at] | 32;
  if (letter === E || letter === D) {
    const direction = bytes[++at] === MINUS ? -1 : 1;
    if (direction < 0 || bytes[at] === PLUS) at++;
    const firstDigit = at;
    let exponent = 0;
    for (let digit; (digit = bytes[at] - ZERO) >= 0 && digit <= 9; at++) exponent = 10 * exponent + digit;
    if (at === firstDigit) return values[place] = NaN, at;
    decimals -= direction * exponent;
  }

  let value = NaN;
  // One operation on two exact numbers is rounded correctly.
  if (decimals >= 0 && decimals < POWERS.length) {
    if (beyond <= 6) value = (head * POWERS[beyond] + tail) / POWERS[decimals];
    else if (beyond <= 13) value = longQuotient(head, POWERS[beyond], tail, POWERS[decimals]);
  }
  if (Number.isNaN(value)) value = Number(decoder.decode(bytes.subarray(first, at)).replace(/d/i, "e"));
  values[place] = sign === MINUS ? -value : value;
  return at;
}

/** (head × scale + tail) / divisor in twice the precision; NaN if even that leaves the rounding in doubt. */
function longQuotient(head: number, scale: number, tail: number, divisor: number): number {
  const high = head * scale, low = productError(head, scale) + tail, rough = high / divisor;
  const correction = (high - rough * divisor - productError(rough, divisor) + low) / divisor;
  const quotient = rough + correction * (1 + 1e-15);
  return quotient === rough + correction * (1 - 1e-15) ? quotient : NaN;
}

/** What rounding takes from a × b, exactly: Dekker's product of the factors' upper and lower halves. */
export function productError(a: number, b: number): number {
  const splitA = 134_217_729 * a, upperA = splitA - (splitA - a), lowerA = a - upperA;
  const splitB = 134_217_729 * b, upperB = splitB - (splitB - b), lowerB = b - upperB;
  return upperA * upperB - a * b + upperA * lowerB + lowerA * upperB + lowerA * lowerB;
}
