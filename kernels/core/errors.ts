/** An error whose message is written for the user: it names the cause and the way out. */
export class KickdriftError extends Error {
  /** The class's name, as shown before the message. */
  override name: string = this.constructor.name;
}

/** An option, an array or a file is wrong. Nothing was changed. */
export class InputError extends KickdriftError {}

/** There is no GPU, it is too small for the job, or it failed. */
export class DeviceError extends KickdriftError {}

/** A run cannot go on. The simulation stays at its last good step and can still be read. */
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
