/**
 * Motion on a circle of curvature κ, by the time. WGSL has no sines in f64, and those in f32 lose the digits of a small
 * angle, so these are series.
 */
import { range } from "../../core/arrays.ts";
import type { Precision } from "../../core/precision.ts";
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { leftOf, plus, type Point, scaled } from "../../shapes/vectors.ts";

export const epsilonOf = (precision: Precision): number => precision === "f32" ? 2 ** -23 : 2 ** -52;

export const periodOf = (curvature: number): number => 2 * Math.PI / Math.abs(curvature);

/** How far a particle that sets out along `v` has moved after the time `t`, and its velocity then. */
export function carried(v: Point, t: number, curvature: number): { moved: Point; velocity: Point } {
  if (curvature === 0) return { moved: scaled(t, v), velocity: v };
  const half = curvature * t / 2;
  const moved = scaled(2 * Math.sin(half) / curvature, plus(scaled(Math.cos(half), v), leftOf(v), Math.sin(half)));
  return { moved, velocity: plus(v, leftOf(moved), curvature) };
}

/** Horner's form of a polynomial in `square`, with the lowest coefficient first. */
function horner([lowest, ...rest]: readonly number[]): Wgsl {
  return rest.length === 0 ? wgsl`${lowest}` : wgsl`(${lowest} + square * ${horner(rest)})`;
}

/** Taylor's series of cos x if `odd` is 0, and of sin x / x if it is 1, for |x| up to `largest`. */
function sineSeries(odd: number, largest: number, precision: Precision): Wgsl {
  const terms = [1];
  for (let n = 1; Math.abs(terms[n - 1]) * largest ** (2 * n - 2) > epsilonOf(precision); n++) {
    terms.push(-terms[n - 1] / ((2 * n - 1 + odd) * (2 * n + odd)));
  }
  return horner(terms);
}

/** atan x / x for |x| up to `largest`: Gauss's continued fraction, as a quotient of two polynomials. */
export function arctangentSeries(largest: number, precision: Precision): Wgsl {
  const gain = (largest / (1 + Math.hypot(1, largest))) ** 2;
  const levels = Math.max(Math.ceil(Math.log(epsilonOf(precision) / 8) / Math.log(gain)), 1);
  const [above, below] = [[[0], [1]], [[1], [1]]].map(([before, last]) => {
    for (let n = 1; n < levels; n++) {
      const factor = n * n / (4 * n * n - 1);
      const next = range(Math.max(last.length, before.length + 1))
        .map((k) => (last[k] ?? 0) + factor * (before[k - 1] ?? 0));
      [before, last] = [last, next];
    }
    return horner(last.filter((term) => term !== 0));
  });
  return wgsl`${above} / ${below}`;
}

/** Declares `chordAfter(v, t)`, the same as {@linkcode carried}'s `moved`, for up to so many `revolutions` either way. */
export function chordCode(curvature: number, precision: Precision, revolutions: number, name = "chordAfter"): Wgsl {
  const largest = Math.PI * revolutions;
  return wgsl`
    fn ${name}(v: vec, t: real) -> vec {
      let half = ${curvature / 2} * t;
      let square = half * half;
      let sinc = ${sineSeries(1, largest, precision)};
      return t * sinc * (${sineSeries(0, largest, precision)} * v + half * sinc * vec(-v.y, v.x));
    }`;
}

/**
 * Declares `timeInRevolution`: the clock's time less the nearest whole number of periods. The revolutions in a lap are
 * split into 32-bit words, whose products with the laps wrap round exactly, so the phase stays right late in a run.
 */
export function revolutionCode(curvature: number, lap: number): Wgsl {
  const period = periodOf(curvature);
  const inLap = lap / period % 1;
  const high = Math.floor(inLap * 2 ** 32);
  const rest = inLap - high / 2 ** 32;
  return wgsl`
    fn timeInRevolution(clock: vec4u, withinLap: real) -> real {
      let wrapped = bitcast<i32>(clock.z * ${uint(high)} + clock.w * ${uint(Math.floor(rest * 2 ** 64))});
      let revolutions = real(wrapped) * ${2 ** -32} + real(clock.z) * ${rest} + withinLap * ${1 / period};
      return (revolutions - round(revolutions)) * ${period};
    }`;
}
