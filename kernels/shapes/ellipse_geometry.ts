/** What an ellipse has no closed formula for: its arc length, its distance from a point, and a circle's meeting with it. */
import { range } from "../core/arrays.ts";
import { define, type Wgsl, wgsl } from "../core/wgsl.ts";
import { dot, norm, type Point } from "./vectors.ts";

/** The integral of √(1 − m sin²) from 0 to `angle`, for |angle| ≤ π/2, by Carlson's duplication (DLMF 19.25, 19.36). */
function ellipticIntegral(angle: number, m: number): number {
  const sine = Math.sin(angle);
  let [x, y, z] = [Math.cos(angle) ** 2, 1 - m * sine ** 2, 1];
  let series = 0;
  let weight = 1;
  for (let round = 0; round < 16; round++) {
    const lambda = Math.sqrt(x * y) + Math.sqrt(y * z) + Math.sqrt(z * x);
    series += weight / (Math.sqrt(z) * (z + lambda));
    weight /= 4;
    [x, y, z] = [(x + lambda) / 4, (y + lambda) / 4, (z + lambda) / 4];
  }
  const firstKind = ((x + y + z) / 3) ** -0.5;
  const secondKind = 3 * series + weight * ((x + y + 3 * z) / 5) ** -1.5;
  return sine * firstKind - m * sine ** 3 * secondKind / 3;
}

/** The length of the curve (a cos φ, b sin φ) from φ = 0 to `angle`. */
export function lengthUpTo(angle: number, [a, b]: Point): number {
  const m = 1 - (a / b) ** 2;
  const halves = Math.round(angle / Math.PI);
  return b * (2 * halves * ellipticIntegral(Math.PI / 2, m) + ellipticIntegral(angle - halves * Math.PI, m));
}

/** The inverse of {@linkcode lengthUpTo}, by bisection. */
export function angleAfter(length: number, radii: Point): number {
  let angle = Math.PI;
  for (let step = Math.PI / 2; step > 1e-15; step /= 2) angle += lengthUpTo(angle, radii) < length ? step : -step;
  return angle;
}

const NEWTON_STEPS = 12;

/**
 * The distance of `y`, in the frame of the axes, from the surface; negative inside. The nearest point is
 * r² y / (r² − least² + s) for the s > 0 that puts it on the surface. Newton's method rises to that s without
 * overshooting if it is applied to the reciprocal of the point's stretched length (Moré and Sorensen, 1983).
 */
export function signedDistance(y: Point, radii: Point): number {
  const least = Math.min(...radii);
  const excess = radii.map((r) => r * r - least * least);
  const far = y.map((part) => Math.max(Math.abs(part), 1e-12 * least));
  let s = Math.max(...radii.map((r, k) => r * far[k] - excess[k]));
  for (let round = 0; round < 4 * NEWTON_STEPS; round++) {
    const unit = radii.map((r, k) => r * far[k] / (excess[k] + s));
    const step = (norm(unit) - 1) * dot(unit, unit) / dot(unit, unit.map((part, k) => part / (excess[k] + s)));
    s += step;
    if (step < 1e-9 * s) break;
  }
  return (s - least * least) * norm(far.map((part, k) => part / (excess[k] + s)));
}

/** The same in WGSL. It declares the `gradient` at the nearest point, and the signed `distance`. */
export function nearestPoint(dimension: number): Wgsl {
  const over = (pick: string, name: string): string =>
    dimension === 2 ? `${pick}(${name}.x, ${name}.y)` : `${pick}(${pick}(${name}.x, ${name}.y), ${name}.z)`;
  return wgsl`
    let least = ${over("min", "radii")};
    let excess = (radii - least) * (radii + least);
    let far = max(abs(y), vec(1e-6 * least));
    let bounds = radii * far - excess;
    var s = ${over("max", "bounds")};
    for (var tried = 0; tried < ${String(NEWTON_STEPS)}; tried++) {
      let unit = radii * far / (excess + s);
      let rise = (length(unit) - 1.0) * dot(unit, unit) / dot(unit, unit / (excess + s));
      s += rise;
      if (rise < 1e-4 * s) { break; }
    }
    let gradient = select(far, -far, y < vec()) / (excess + s);
    let distance = (s - least * least) * length(gradient);`;
}

export const QUARTIC_STEPS = 40;
/** In f32, one parabola is exact across so small a part of a leg. */
const HALVINGS = 9;

/**
 * A WGSL function for the polynomial f = c0 + 2 b s + c2 s² + c3 s³ + c4 s⁴, which starts at 0 or above. It gives a point
 * less than `window` / 2^HALVINGS before its first root or the window's end, or −1 if it cannot tell.
 */
const beforeRoot: Wgsl = define(
  "beforeRoot",
  wgsl`
  fn beforeRoot(c0: real, b: real, c2: real, c3: real, c4: real, window: real, rounding: real) -> real {
    var s: real = 0.0;
    ${
    range(HALVINGS).map((k) =>
      wgsl`{
        let middle = s + window * ${2 ** -(k + 1)};
        s = select(s, middle, middle * (2.0 * b + middle * (c2 + middle * (c3 + middle * c4))) > 8.0 * rounding - c0);
      }`
    )
  }
    // Bisection may have passed a pair of roots. In Bernstein's form, with x + y = 1, f(s x) is
    // f(0) y⁴ + x y (first y² + second x y + third x²) + f(s) x⁴, so it has not if the bracket stays positive.
    let first = 4.0 * c0 + s * 2.0 * b;
    let second = 6.0 * c0 + s * (6.0 * b + s * c2);
    let third = 4.0 * c0 + s * (6.0 * b + s * (2.0 * c2 + s * c3));
    let positive = (min(first, third) >= 0.0) & (second * abs(second) > -3.9 * first * third);
    return select(-1.0, s, positive | (s == 0.0));
  }`,
);

const COEFFICIENTS = wgsl`
  let c0 = dot(signature * p0, p0);
  let b = dot(signature * p0, p1);
  let c2 = dot(signature * p1, p1) + 2.0 * dot(signature * p2, p0);
  let c3 = 2.0 * dot(signature * p2, p1);`;

/**
 * When a magnetic orbit (see magnetic.ts) enters an ellipse at the origin along the axes, if `side` is 1, or leaves it.
 * That is a root of the quartic f(u) = |(q D + u v + κ u² w / 2) / radii|² − D², with D = 1 + κ² u² / 4. Each step goes
 * to the root of a parabola that stays below f, so it cannot pass a root, and the steps shrink quadratically. From
 * the inside, bisection nearly always leaves just the last step.
 */
export const orbitToEllipse: Wgsl = define(
  "orbitToEllipse",
  wgsl`
  fn orbitToEllipse(q: vec, v: vec, radii: vec, side: real) -> real {
    // The stretched point and D are p0 + p1 s + p2 s² at u + s, and f is their product with this signature.
    let signature = side * vec3<real>(1.0, 1.0, -1.0);
    var p0 = vec3<real>(q / radii, 1.0);
    var p1 = vec3<real>(v / radii, 0.0);
    let p2 = (CURVATURE * CURVATURE / 4.0) * p0 + vec3<real>((CURVATURE / 2.0) * leftOf(v) / radii, 0.0);
    let c4 = dot(signature * p2, p2);
    let rounding = (2.0 * EPSILON * SCALE) / max(radii.x, radii.y);
    var u: real = 0.0;
    var window = 1.03 * LONGEST_LEG;
    if (side < 0.0) {
      ${COEFFICIENTS}
      let s = ${beforeRoot}(c0, b, c2, c3, c4, window, rounding);
      window = select(window, ${1.25 * 2 ** -HALVINGS} * window, s >= 0.0);
      u = max(s, 0.0);
      p0 += u * (p1 + u * p2);
      p1 += 2.0 * u * p2;
    }
    for (var tried = 0; tried < ${String(QUARTIC_STEPS)}; tried++) {
      ${COEFFICIENTS}
      // f = c0 + 2 b s + (c2 + c3 s + c4 s²) s², and within the window the bracket lies between these.
      let low = c2 + window * min(c3 + window * min(c4, 0.0), 0.0) - 16.0 * EPSILON * abs(c2);
      let high = c2 + window * max(c3 + window * max(c4, 0.0), 0.0);
      let root = max(fallingRoot(low, b, c0, b * b - low * c0, rounding), 0.0);
      let s = min(root, window);
      u += s;
      if (root <= window && (high - low) * s * s < rounding && b + high * s < 0.0) { break; }
      if (u > 1.02 * LONGEST_LEG) { return NEVER; }
      p0 += s * (p1 + s * p2);
      p1 += 2.0 * s * p2;
      // A narrow window gives a close parabola, and near a root the next step is shorter than this one.
      window = min(select(4.0 * s, s, root <= window), 1.03 * LONGEST_LEG - u);
    }
    return u;
  }`,
);
