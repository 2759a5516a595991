/**
 * Disks and spheres, drawn by a compute shader. A pixel is one word: 11 bits of nearness, 5 of light and 16 of value.
 * An atomic maximum then keeps the nearest surface, whatever the order of the threads. Zero is the background.
 *
 * The value is a float with a sign, 6 bits of exponent and 9 of mantissa, so that the range of the colours can be
 * chosen after the picture is drawn.
 */
import { construct, define, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import type { Camera } from "./camera.ts";

/** In pixels. A software adapter ends a thread's loops after 65,535 turns. */
export const MAX_RADIUS = 100;
/** The direction of the lamp: to the right, down and towards the viewer. */
export const LAMP = [-0.4, -0.5, 0.768] as const;

const BIAS = 96;
const packValue = define(
  "packValue",
  wgsl`
  fn packValue(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    let rounded = ((bits & 0x7fffffffu) + 0x2000u) >> 14u;
    return ((bits >> 31u) << 15u) | (clamp(rounded, ${uint(BIAS << 9)}, ${uint((BIAS + 64 << 9) - 1)}) - ${
    uint(BIAS << 9)
  });
  }`,
);

export function unpackValue(word: number): number {
  const size = word & 0x7fff;
  return size && (word & 0x8000 ? -1 : 1) * (1 + (size & 511) / 512) * 2 ** ((size >> 9) + BIAS - 127);
}

/** From 0 at the back to 1 at the front. */
export const nearnessOf = (word: number): number => (word >>> 21) / 2047;
/** From 0 to 1: the brightness of a sphere, or how much of the pixel a disk covers. */
export const lightOf = (word: number): number => (word >>> 16 & 31) / 31;

/**
 * Statements that draw a ball into the atomic array `pixels`, whose picture starts at index `first`. `position` is
 * measured from the box's lower corner, and `radius` is in pixels.
 */
export function splat(
  camera: Camera,
  { pixels, first, position, radius, value }: Record<"pixels" | "first" | "position" | "radius" | "value", Wgsl>,
): Wgsl {
  const { width, height, scale, axes, box, depth } = camera, flat = box.length === 2, vec = `vec${box.length}f`;
  const along = (k: number): Wgsl => wgsl`dot(fromMiddle, ${construct(vec, axes[k])})`;
  const disk = wgsl`
    // A disk too small to outline takes the pixels whose centres it covers, so that grey levels show the density.
    let light = select(step(apart, size), saturate(size + 0.5 - apart), size > 1.5);
    if (light < 0.05) { continue; }
    let near = 1 - apart / (size + 1);`;
  const sphere = wgsl`
    if (apart > size) { continue; }
    let normal = vec3f(offset, sqrt(max(size * size - apart * apart, 0.0))) / size;
    let light = saturate(dot(normal, ${construct("vec3f", LAMP)}));
    let near = 0.5 + (${along(2)} + normal.z * size) / ${depth + 2 * MAX_RADIUS};`;
  return wgsl`
    let fromMiddle = (${position} - ${construct(vec, box.map((edge) => edge / 2))}) * ${scale};
    let middle = vec2f(${along(0)}, ${along(1)}) + vec2f(${width / 2}, ${height / 2});
    let size = clamp(${radius}, 1e-3, ${MAX_RADIUS});
    let code = ${packValue}(${value});
    let low = max(vec2i(ceil(middle - size - ${flat ? 1 : 0.5})), vec2i(0));
    let high = min(vec2i(floor(middle + size - ${flat ? 0 : 0.5})), vec2i(${`${width - 1}, ${height - 1}`}));
    for (var row = low.y; row <= high.y; row++) {
      for (var column = low.x; column <= high.x; column++) {
        let offset = vec2f(f32(column), f32(row)) + 0.5 - middle;
        let apart = length(offset);
        ${flat ? disk : sphere}
        let word = (u32(1 + 2046 * saturate(near)) << 21u) | (u32(31 * light + 0.5) << 16u) | code;
        atomicMax(&${pixels}[${first} + u32(row) * ${uint(width)} + u32(column)], word);
      }
    }`;
}
