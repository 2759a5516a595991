/** WebGPU lets a sine be off by 5e-4. Some GPUs use that freedom, so they get a series instead. */
import { define, type Wgsl, wgsl } from "./wgsl.ts";

/** `onUnitCircle(x)`: (cos x, sin x) in f32, to 1e-6 for |x| ≤ π. */
export const onUnitCircle: Wgsl = define(
  "onUnitCircle",
  wgsl`fn onUnitCircle(x: f32) -> vec2f { return vec2f(cos(x), sin(x)); }`,
);

// Taylor's series about the nearest multiple of π/2. The first part of π/2 has few digits, so its multiples are exact.
const SERIES = `
  let quarters = round(x * ${2 / Math.PI});
  let a = fma(quarters, ${1.5703125 - Math.PI / 2}, fma(quarters, -1.5703125, x));
  let a2 = a * a;
  let c = 1 - a2 / 2 * (1 - a2 / 12 * (1 - a2 / 30 * (1 - a2 / 56)));
  let s = a * (1 - a2 / 6 * (1 - a2 / 20 * (1 - a2 / 42 * (1 - a2 / 72))));
  let turned = select(vec2f(c, s), vec2f(-s, c), (i32(quarters) & 1) == 1);
  return select(turned, -turned, (i32(quarters) & 2) == 2);
`;

/** The same shader for a device whose own sine is not known to be accurate. */
export function withSineSeries(source: string): string {
  return source.replace(/(?<=fn onUnitCircle\(.*\{)[^}]*/, SERIES);
}
