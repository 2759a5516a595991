import { define, type Wgsl, wgsl } from "./wgsl.ts";

/** `complexProduct(a, b)`, for complex numbers that are two-vectors of the given `type`. */
export function complexProduct(type = "vec2f"): Wgsl {
  return define(
    "complexProduct",
    wgsl`fn complexProduct(a: ${type}, b: ${type}) -> ${type} { return a.x * b + a.y * ${type}(-b.y, b.x); }`,
  );
}
