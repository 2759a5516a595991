import { satisfying, type z } from "../../../kernels/core/options.ts";

/** A part that one of the named functions returned. */
export const madeBy = <T>(...names: string[]): z.ZodType<T, T> =>
  satisfying<T>(
    `made by ${names.map((name) => `${name}()`).join(" or ")}`,
    (value) => typeof value === "object" && names.includes(Object(value).name),
  );
