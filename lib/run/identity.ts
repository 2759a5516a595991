/** Names a simulation by what its user set, so that a checkpoint goes back only into the one that it came from. */
import type { Ensemble } from "../../kernels/core/ensemble.ts";
import { isArrayData } from "../../kernels/core/observer.ts";
import { Knob, Multiple, Ramp, Sweep } from "../../kernels/core/parameters.ts";
import type { Json } from "../data/checkpoint.ts";
import { crc32 } from "../data/checksum.ts";

/** Longer lists are given by their length and a checksum. */
const LONGEST_LIST = 256;

/** `settings` as JSON. Sweeps and knobs are numbered, since one that is used twice differs from two that are alike. */
export function identify(settings: unknown, { sweeps, knobs }: Ensemble): Json {
  const plain = (value: unknown): Json => {
    if (value instanceof Sweep) return { sweep: sweeps.indexOf(value), values: plain(value.values) };
    if (value instanceof Knob) return { knob: knobs.indexOf(value) };
    if (value instanceof Ramp) return { ramp: { from: value.from, to: value.to, steps: value.steps } };
    if (value instanceof Multiple) return { times: value.factor, of: plain(value.base) };
    if (typeof value === "number") return Number.isFinite(value) ? value + 0 : String(value);
    if (typeof value === "function") return "a function";
    if (isArrayData(value)) return { shape: value.shape, data: plain(value.data) };
    if (Array.isArray(value) || ArrayBuffer.isView(value)) {
      const list = value as unknown as readonly unknown[];
      if (list.length <= LONGEST_LIST) return Array.from(list, plain);
      // Numbers count by their values, whatever kind of list holds them.
      const numeric = ArrayBuffer.isView(value) || list.every((item) => typeof item === "number");
      const checksum = numeric
        ? crc32(new Uint8Array(new Float64Array(list as number[]).buffer))
        : list.reduce<number>((sum, item) => crc32(JSON.stringify(plain(item)), sum), 0);
      return { length: list.length, checksum };
    }
    if (typeof value !== "object" || value === null) return (value ?? null) as Json;
    const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
    return Object.fromEntries(entries.map(([key, entry]) => [key, plain(entry)]));
  };
  return plain(settings);
}

function shown(value: Json | undefined): string {
  const text = value === undefined ? "not set" : JSON.stringify(value);
  return text.length > 100 ? `${text.slice(0, 100)}…` : text;
}

/** The first difference in words, as in "stages[0].cutoff is 2.5 in the checkpoint and 3 here". */
export function difference(saved: Json | undefined, own: Json | undefined, path = ""): string | undefined {
  const told = (name: string, a?: Json, b?: Json): string =>
    `${name} is ${shown(a)} in the checkpoint and ${shown(b)} here`;
  if (typeof saved !== "object" || typeof own !== "object" || !saved || !own) {
    return saved === own ? undefined : told(path, saved, own);
  }
  const list = Array.isArray(saved);
  if (list !== Array.isArray(own)) return told(path, saved, own);
  const [a, b] = [saved, own] as Record<string, Json>[];
  if (list && a.length !== b.length) return told(`the length of ${path}`, a.length, b.length);
  for (const key of new Set([...Object.keys(b), ...Object.keys(a)])) {
    const found = difference(a[key], b[key], list ? `${path}[${key}]` : path ? `${path}.${key}` : key);
    if (found) return found;
  }
}
