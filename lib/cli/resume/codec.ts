/** Results as bytes and back. V8's format keeps every bit of numbers and typed arrays, but forgets classes. */
import { deserialize, serialize } from "node:v8";
import { InputError } from "../../../kernels/core/errors.ts";
import { NdArray } from "../../data/nd_array.ts";
import { Table } from "../../data/table.ts";
import { partsOf, Picture } from "../../figures/picture.ts";
import { Checkpoint } from "../../data/checkpoint.ts";

// deno-lint-ignore no-explicit-any
type EncodedParts = any;

/** How each class is taken apart and put together. */
const CLASSES: Record<
  string,
  [type: { prototype: object }, apart: (value: EncodedParts) => EncodedParts, (parts: EncodedParts) => object]
> = {
  array: [NdArray, (array) => ({ ...array, units: array.units }), (parts) => new NdArray(parts, parts.units)],
  table: [
    Table,
    (table) => ({ ...table, units: table.units }),
    ({ columns, rows, keys, units }) => new Table(columns, rows, keys, units),
  ],
  checkpoint: [Checkpoint, (saved) => ({ ...saved }), (parts) => new Checkpoint(parts.description, parts.arrays)],
  picture: [
    Picture,
    partsOf,
    (parts) => new Picture(parts),
  ],
};

/** It copies only what changes. That is quick, and a list that many rows share, such as an axis, is stored once. */
function mapped(value: EncodedParts, each: (entry: unknown) => unknown): unknown {
  let copy = value;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const entry = value[key];
    const changed = typeof entry === "number" ? entry : each(entry);
    if (Object.is(changed, entry)) continue;
    if (copy === value) copy = Array.isArray(value) ? [...value] : { ...value };
    copy[key] = changed;
  }
  return copy;
}

/** An instance becomes a `Map` with one entry, which nothing else in a result is. */
function freeze(value: unknown): unknown {
  if (typeof value !== "function" && (typeof value !== "object" || !value || ArrayBuffer.isView(value))) return value;
  const prototype = Object.getPrototypeOf(value);
  if (Array.isArray(value) || prototype === Object.prototype || !prototype) return mapped(value, freeze);
  const name = Object.keys(CLASSES).find((name) => CLASSES[name][0].prototype === prototype);
  if (name) return new Map([[name, freeze(CLASSES[name][1](value))]]);
  throw new InputError(
    `a ${value.constructor.name} cannot be kept for --resume; numbers, texts, arrays, tables, pictures, and lists ` +
      `and records of these can`,
  );
}

function thaw(value: unknown): unknown {
  if (typeof value !== "object" || !value) return value;
  // It may be a view of all the bytes that were read.
  if (ArrayBuffer.isView(value)) return (value as Uint8Array).slice();
  if (!(value instanceof Map)) return mapped(value, thaw);
  const [[name, parts]] = value;
  return CLASSES[name][2](thaw(parts));
}

export const encode = (value: unknown): Uint8Array => serialize(freeze(value));

export const decode = (bytes: Uint8Array): unknown => thaw(deserialize(bytes));
