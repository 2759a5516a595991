/** Polynomials for functions of r that are smooth in r². Their variable is s = 2 (r / cutoff)² − 1. */
import { range, sum } from "../../../core/arrays.ts";

const NODES = 32;
const ANGLES = range(NODES).map((k) => Math.PI * (k + 0.5) / NODES);

/** The Chebyshev series of `f` from 0 to `cutoff`. */
export function chebyshevSeries(f: (r: number) => number, cutoff: number): number[] {
  const values = ANGLES.map((angle) => f(cutoff * Math.cos(angle / 2)));
  return range(NODES).map((n) => (n > 0 ? 2 : 1) / NODES * sum(ANGLES.map((a, k) => values[k] * Math.cos(n * a))));
}

/** The coefficients of 1, s, s², … in a Chebyshev series. */
export function asPowers(series: readonly number[]): number[] {
  const basis = [[1], [0, 1]];
  while (basis.length < series.length) {
    const [before, last] = basis.slice(-2);
    basis.push([0, ...last].map((term, power) => 2 * term - (before[power] ?? 0)));
  }
  return series.map((_, power) => sum(series.map((term, n) => term * (basis[n][power] ?? 0))));
}
