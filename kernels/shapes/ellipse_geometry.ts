/** What an ellipse has no closed formula for: its arc length, its distance from a point, and a circle's meeting with it. */
import { define, type Wgsl, wgsl } from "../core/wgsl.ts";
import { beforeRoot, BRACKET, Quartic, shifted, stepToRoot } from "./quartic.ts";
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

const SEEN_FROM_HERE = wgsl`
  ${Quartic}(
    dot(signature * p0, p0),
    dot(signature * p0, p1),
    dot(signature * p1, p1) + 2.0 * dot(signature * p2, p0),
    2.0 * dot(signature * p2, p1),
    dot(signature * p2, p2),
  )`;

/**
 * When a magnetic orbit (see magnetic.ts) enters an ellipse at the origin along the axes, if `side` is 1, or leaves it.
 * That is a root of the quartic f(u) = |(q D + u v + κ u² w / 2) / radii|² − D², with D = 1 + κ² u² / 4. From the inside,
 * bisection nearly always leaves just one step to it.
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
    let rounding = (2.0 * EPSILON * SCALE) / max(radii.x, radii.y);
    var u: real = 0.0;
    var window = 1.03 * LONGEST_LEG;
    if (side < 0.0) {
      let f = ${SEEN_FROM_HERE};
      let s = ${beforeRoot}(f, window, rounding);
      if (s >= 0.0) {
        u = s;
        window *= ${1.0625 * BRACKET};
        p0 += s * (p1 + s * p2);
        let step = ${stepToRoot}(${shifted}(f, s, dot(signature * p0, p0)), window, rounding);
        if (step.arrives || u + step.s > 1.02 * LONGEST_LEG) { return select(NEVER, u + step.s, step.arrives); }
        p1 += 2.0 * s * p2;
      }
    }
    for (var tried = 0; tried < ${String(QUARTIC_STEPS)}; tried++) {
      let step = stepToRoot(${SEEN_FROM_HERE}, window, rounding);
      let s = step.s;
      u += s;
      if (step.arrives) { break; }
      if (u > 1.02 * LONGEST_LEG) { return NEVER; }
      p0 += s * (p1 + s * p2);
      p1 += 2.0 * s * p2;
      // A narrow window gives a close parabola, and near a root the next step is shorter than this one.
      window = min(select(4.0 * s, s, s < window), 1.03 * LONGEST_LEG - u);
    }
    return u;
  }`,
);
