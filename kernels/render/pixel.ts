/**
 * A pixel is one word: 11 bits of nearness, 5 of light and 16 of value. An atomic maximum then keeps the nearest
 * surface, whatever the order of the threads. Zero is the background.
 *
 * The value is a float with a sign, 6 bits of exponent and 9 of mantissa, so that the range of the colours can be
 * chosen after the picture is drawn.
 */
import { define, uint, type Wgsl, wgsl } from "../core/wgsl.ts";

/** The exponents that are left out at the low end of an f32. */
const BIAS = 96;

/** A WGSL function `(near, light, value)` that makes a pixel. The first two run from 0 to 1. */
export const pixelWord: Wgsl = define(
  "pixelWord",
  wgsl`
  fn pixelWord(near: f32, light: f32, value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    let rounded = ((bits & 0x7fffffffu) + 0x2000u) >> 14u;
    let size = min(max(rounded, ${uint(BIAS << 9)}) - ${uint(BIAS << 9)}, 0x7ffeu);
    return (u32(1 + 2046 * saturate(near)) << 21u) | (u32(31 * light + 0.5) << 16u) | ((bits >> 31u) << 15u) | size;
  }`,
);

/** In place of a value, for the surface of a wall. No number has these bits. */
export const WALL = "0xffffu";

export const valueOf: Wgsl = define(
  "valueOfPixel",
  wgsl`
  fn valueOfPixel(word: u32) -> f32 {
    let size = word & 0x7fffu;
    return select(bitcast<f32>(((word & 0x8000u) << 16u) | ((size + ${uint(BIAS << 9)}) << 14u)), 0.0, size == 0u);
  }`,
);

/** From 0 at the back to 1 at the front. */
export const nearnessOf = (word: string): string => `(f32(${word} >> 21u) / 2047)`;
/** From 0 to 1: how a surface is lit, or how much of the pixel a flat shape covers. */
export const lightOf = (word: string): string => `(f32((${word} >> 16u) & 31u) / 31)`;
