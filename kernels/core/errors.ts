/**
 * An error whose message is written for the user: it names the cause and the way out.
 *
 * @example Print the library's messages, and leave other errors their traces
 * ```ts
 * import { KickdriftError, vFormation } from "../../mod.ts";
 *
 * await vFormation({ wingspan: -1 }).catch((error) => {
 *   if (!(error instanceof KickdriftError)) throw error;
 *   console.log(error.message);
 * });
 * ```
 */
export class KickdriftError extends Error {
  /** The class's name, as shown before the message. */
  override name: string = this.constructor.name;
}

/**
 * An option, an array or a file is wrong. Nothing was changed.
 *
 * @example Refuse an option of your own
 * ```ts
 * import { InputError, selfPropulsion, sweep } from "../../mod.ts";
 *
 * const swimmers = (speeds: number[]) => {
 *   if (speeds.some((speed) => speed < 0)) throw new InputError(`speeds must not be negative, got ${speeds}`);
 *   return selfPropulsion({ speed: sweep(speeds) });
 * };
 * const stages = [swimmers([1, 2])];
 * ```
 */
export class InputError extends KickdriftError {}

/**
 * There is no GPU, it is too small for the job, or it failed.
 *
 * @example Go on where there is no GPU
 * ```ts
 * import { adapterInfo, DeviceError } from "../../mod.ts";
 *
 * const adapter = await adapterInfo().catch((error) => {
 *   if (!(error instanceof DeviceError)) throw error;
 * });
 * const count = adapter && !adapter.software ? 1_000_000 : 1000;
 * ```
 */
export class DeviceError extends KickdriftError {}

/**
 * A run cannot go on. The simulation stays at its last good step and can still be read.
 *
 * @example Read the last state before an overflow
 * ```ts
 * import { field, RunError, spectralStep } from "../../mod.ts";
 *
 * await using growth = await field({
 *   grid: { points: [4], box: [1] },
 *   state: { q: 1 },
 *   stages: [spectralStep({ of: "q", fourier: "1e10" })],
 * });
 * await growth.run(10).catch((error) => {
 *   if (!(error instanceof RunError)) throw error;
 * });
 * const last = await growth.read("q"); // 1e30, from step 3
 * ```
 */
export class RunError extends KickdriftError {}

/** A number with the few digits that a message needs. */
export function brief(value: number, digits = 4): string {
  return String(Number(value.toPrecision(digits)));
}

/** A count with its thousands marked. `toLocaleString` would add 20 ms to the start of every program. */
export function counted(value: number): string {
  return String(Number(value.toFixed(3))).replace(/\B(?=(\d{3})+\b)/g, ",");
}

/** The edges of a box or a mesh, as in "8 × 8 × 4.38". */
export function extents(sizes: readonly number[]): string {
  return sizes.map((size) => brief(size)).join(" × ");
}

/** A value as a message quotes it. */
export function quoted(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (Array.isArray(value)) return `[${value.slice(0, 6).map(quoted).join(", ")}${value.length > 6 ? ", …" : ""}]`;
  if (typeof value === "function") return `the function ${value.name}, which has not been called`;
  if (value instanceof Promise) return "a promise, which has not been awaited";
  if (typeof value === "object" && value !== null) return `{ ${Object.keys(value).slice(0, 6).join(", ")} }`;
  return String(value);
}
