/** Numbers from the words of a text file. */
import { quoted } from "../../kernels/core/errors.ts";

/** A fault in a file, to which the reader adds the file's name and the line. */
export class LineError extends Error {}

export function number(word: string | undefined, what: string): number {
  const value = Number(word);
  if (Number.isFinite(value)) return value;
  throw new LineError(word === undefined ? `${what} is missing` : `${what} must be a number, got ${quoted(word)}`);
}

export function whole(word: string | undefined, what: string, least: number, most = Number.MAX_SAFE_INTEGER): number {
  const value = number(word, what);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const span = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new LineError(`${what} must be a whole number ${span}, got ${quoted(word)}`);
}
