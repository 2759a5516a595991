/** The first root of a quartic that starts at 0 or above. `rounding` is the error of its values near 0. */
import { range } from "../core/arrays.ts";
import { define, type Wgsl, wgsl } from "../core/wgsl.ts";

const HALVINGS = 9;
/** The part of its window that bisection leaves. In f32, one parabola is exact across so small a part of a leg. */
export const BRACKET = 2 ** -HALVINGS;

/** f(s) = c0 + 2 b s + c2 s² + c3 s³ + c4 s⁴ */
export const Quartic: Wgsl = define(
  "Quartic",
  wgsl`struct Quartic { c0: real, b: real, c2: real, c3: real, c4: real }`,
);

/** The same quartic with its origin moved to s, where its `value` is known. */
export const shifted: Wgsl = define(
  "shiftedQuartic",
  wgsl`
  fn shiftedQuartic(f: ${Quartic}, s: real, value: real) -> Quartic {
    let fourth = f.c4 * s;
    let b = f.b + s * (f.c2 + s * (1.5 * f.c3 + 2.0 * fourth));
    return Quartic(value, b, f.c2 + 3.0 * s * (f.c3 + 2.0 * fourth), f.c3 + 4.0 * fourth, f.c4);
  }`,
);

/** Copying a sign bit takes half the time of a comparison and a choice. */
const halving = (k: number): Wgsl =>
  wgsl`{
    let value = f.c0 - 8.0 * rounding + middle * (2.0 * f.b + middle * (f.c2 + middle * (f.c3 + middle * f.c4)));
    let side = bitcast<f32>((bitcast<u32>(f32(value)) & 0x80000000u) | 0x3f800000u);
    middle += real(side) * (window * ${2 ** -(k + 2)});
  }`;

/** A point less than a `BRACKET` before the first root or the end of the `window`, or −1 if bisection cannot tell. */
export const beforeRoot: Wgsl = define(
  "beforeRoot",
  wgsl`
  fn beforeRoot(f: ${Quartic}, window: real, rounding: real) -> real {
    var middle = window / 2.0;
    ${range(HALVINGS).map(halving)}
    let s = middle - window * ${BRACKET / 2};
    // Bisection may have passed a pair of roots. In Bernstein's form, with x + y = 1, f(s x) is
    // f(0) y⁴ + x y (first y² + second x y + third x²) + f(s) x⁴, so it has not if the bracket stays positive.
    let first = 4.0 * f.c0 + s * 2.0 * f.b;
    let second = 6.0 * f.c0 + s * (6.0 * f.b + s * f.c2);
    let third = 4.0 * f.c0 + s * (6.0 * f.b + s * (2.0 * f.c2 + s * f.c3));
    let positive = (min(first, third) >= 0.0) & (second * abs(second) > -3.9 * first * third);
    return select(select(-1.0, s, positive), 0.0, s < window * ${BRACKET / 2});
  }`,
);

/**
 * How far it is to the root of a parabola that stays below f within the `window`, and whether that is f's own. Such steps
 * cannot pass a root, and they shrink quadratically.
 */
export const stepToRoot: Wgsl = define(
  "stepToRoot",
  wgsl`
  struct StepToRoot { s: real, arrives: bool }

  fn stepToRoot(f: ${Quartic}, window: real, rounding: real) -> StepToRoot {
    // f = c0 + 2 b s + (c2 + c3 s + c4 s²) s², and within the window the bracket stays above this.
    let low = f.c2 + window * min(f.c3 + window * min(f.c4, 0.0), 0.0) - 16.0 * EPSILON * abs(f.c2);
    let root = max(fallingRoot(low, f.b, f.c0, f.b * f.b - low * f.c0, rounding), 0.0);
    let s = min(root, window);
    let bracket = f.c2 + s * (f.c3 + s * f.c4);
    return StepToRoot(s, (root <= window) & ((bracket - low) * s * s < rounding) & (f.b + bracket * s < 0.0));
  }`,
);
