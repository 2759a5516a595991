/** Single words as numbers. */
import { quoted } from "../../../kernels/core/errors.ts";
import { type Domain, FINITE } from "../../../kernels/core/options.ts";
import { scanDecimal } from "./decimal.ts";
import { LineError } from "./line_error.ts";

export function numberFrom(word: string | undefined, name: string, domain: Domain = FINITE): number {
  if (word === undefined) throw new LineError(`${name} is missing`);
  // Once `scanDecimal` has read past the end of its bytes, it stays slower by half.
  const bytes = new TextEncoder().encode(`${word}\n`), scanned = new Float64Array(1);
  const value = scanDecimal(bytes, 0, scanned, 0) === bytes.length - 1 ? scanned[0] : NaN;
  if (domain.has(value)) return value;
  const hint = word.includes("\0")
    ? ": save the file as UTF-8 text"
    : /[,;]/.test(word)
    ? ": write decimals with a point, and put only white space between numbers"
    : "";
  throw new LineError(`${name} must be ${domain.what}, got ${quoted(word)}${hint}`);
}

/** The value of "nan", "inf" and their like. */
export function specialNumber(word: string): number | undefined {
  if (/^[-+]?nan$/i.test(word)) return NaN;
  if (/^[-+]?inf(inity)?$/i.test(word)) return word.startsWith("-") ? -Infinity : Infinity;
}
