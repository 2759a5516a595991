/** The forms in which a start may give a number or a vector for each particle. */
import { InputError, quoted } from "../../core/errors.ts";
import type { ArrayData } from "../../core/observer.ts";

export const MOST_TYPES = 1024;

export function flatten(name: string, value: unknown, width: number): ArrayLike<number> {
  if (ArrayBuffer.isView(value)) return value as Float64Array;
  const { data, shape } = (value ?? {}) as Partial<ArrayData>;
  const wrongWidth = (length: unknown): InputError =>
    new InputError(`start: each ${name} needs ${width} number${width > 1 ? "s" : ""}, got ${length}`);
  if (data && shape) {
    if (shape.length > 1 && shape.at(-1) !== width) throw wrongWidth(shape.at(-1));
    return data;
  }
  if (!Array.isArray(value)) throw new InputError(`start: ${name} must be an array, got ${quoted(value)}`);
  if (typeof value[0] !== "object") return value;
  const odd = value.findIndex((vector) => vector?.length !== width);
  if (odd >= 0) throw wrongWidth(`${quoted(value[odd])} for particle ${odd}`);
  return value.flatMap((vector) => Array.from<number>(vector));
}
