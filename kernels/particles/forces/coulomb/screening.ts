/**
 * The cloud that screens a charge in an Ewald sum. The mesh carries the cloud's field, and the pairs the rest of 1 / r.
 *
 * Ewald's cloud is one Gaussian. Ours is the sum of Gaussians that leaves the least error in the force, which allows a
 * mesh a third coarser (Natoli and Ceperley, J. Comput. Phys. 117, 171; Hünenberger, J. Chem. Phys. 113, 10464). The
 * errors are those of charges at random places (Kolafa and Perram; Hockney and Eastwood).
 */
import { range, sum } from "../../../core/arrays.ts";
import { eigenvectors } from "../../../core/eigenvectors.ts";
import { erf, erfc } from "../../../formula/error_function.ts";
import { ballVolume } from "../../system/space.ts";
import { chebyshevSeries } from "./polynomials.ts";

/** The cloud's potential is Σ weight erf(α r) / r. The weights add up to 1, and some are negative. */
export type Screening = readonly { readonly alpha: number; readonly weight: number }[];

/** The sum over the Gaussians of something that is linear in the cloud. */
export const overCloud = (screening: Screening, f: (alpha: number) => number): number =>
  sum(screening.map(({ alpha, weight }) => weight * f(alpha)));

const slopeOfErf = (alpha: number, r: number): number => 2 * alpha / Math.sqrt(Math.PI) * Math.exp(-((alpha * r) ** 2));

export const cloudPotential = (screening: Screening, r: number): number =>
  overCloud(screening, (alpha) => erf(alpha * r) / r);

/** The cloud's field over r. */
export const cloudPush = (screening: Screening, r: number): number =>
  overCloud(screening, (alpha) => (erf(alpha * r) / r - slopeOfErf(alpha, r)) / r ** 2);

/** In units of 1 / cutoff. */
const ALPHAS = range(8).map((j) => 1.8 * 1.15 ** j);
/** The relative error of one Gaussian in 32 bits. It keeps large weights of opposite sign from cancelling. */
const ROUNDING = 5e-8;
/** Spacings and wave numbers are rounded to powers of this, so that few errors need to be worked out. */
const RATIO = 1.005;
/** The powers from one wave number of an integral to the next. */
const STRIDE = 12;
const DIRECTIONS = 16;

const sphere = (radius: number, dimension: number): number => dimension * ballVolume(radius, dimension) / radius;

function remembered<T>(f: (key: number) => T): (key: number) => T {
  const known = new Map<number, T>();
  return (key) => known.get(key) ?? known.set(key, f(key)).get(key)!;
}

/**
 * For each Gaussian, the force that the pairs miss at each distance: all beyond the cutoff, and within it what a
 * polynomial of this degree leaves out. The squares add up to ∫ F² dV.
 */
function missedForces(dimension: number, degree: number): number[][] {
  const width = 0.01;
  const series = ALPHAS.map((alpha) => chebyshevSeries((r) => cloudPush([{ alpha, weight: 1 }], r), 1));
  const leftOut = (terms: number[], r: number): number =>
    r * sum(terms.map((term, n) => n > degree ? term * Math.cos(2 * n * Math.acos(r)) : 0));
  return range(300).map((at) => {
    const r = (at + 0.5) * width;
    const forces = r < 1
      ? series.map((terms) => -leftOut(terms, r))
      : ALPHAS.map((alpha) => (erfc(alpha * r) / r + slopeOfErf(alpha, r)) / r);
    return forces.map((force) => force * Math.sqrt(sphere(r, dimension) * width));
  });
}

/** The same for the force on the modes whose wave number is `RATIO` to this power. */
function modeForces(power: number, dimension: number): number[] {
  const k = RATIO ** power;
  const measure = Math.sqrt(sphere(k, dimension) * k * STRIDE * Math.log(RATIO) / (2 * Math.PI) ** dimension);
  const force = (x: number): number => dimension === 3 ? 4 * Math.PI * Math.exp(-x * x) / k : 2 * Math.PI * erfc(x);
  return ALPHAS.map((alpha) => measure * force(k / (2 * alpha)));
}

/** The share of a mode's squared force that aliases spoil, if it turns by `phase` in a spacing. Beyond the mesh, all. */
function aliasedShare(phase: number, order: number, dimension: number): number {
  const alongAxis = range(DIRECTIONS).map((at) => {
    const even = (at + 0.5) / DIRECTIONS;
    const x = phase * (dimension === 3 ? even : Math.cos(even * Math.PI / 2));
    const aliases = (x / (2 * Math.PI - x)) ** (2 * order) + (x / (2 * Math.PI + x)) ** (2 * order);
    return x > Math.PI ? 1 : aliases * (2 + aliases) / (1 + aliases) ** 2;
  });
  return Math.min(dimension * sum(alongAxis) / DIRECTIONS, 1);
}

/** Σ factor × row rowᵀ. */
function products(rows: readonly number[][], factors: readonly number[]): number[][] {
  return ALPHAS.map((_, a) =>
    ALPHAS.map((_, b) => rows.reduce((total, row, at) => total + factors[at] * row[a] * row[b], 0))
  );
}

/** The weights w that add up to 1 and make wᵀ M w least, and that value. */
function leastOf(matrix: readonly number[][]): { weights: number[]; error: number } {
  // With a unit diagonal, a narrow Gaussian's small error is not lost beside a wide one's.
  const scales = matrix.map((row, a) => row[a] ** -0.5);
  const modes = eigenvectors(matrix.map((row, a) => row.map((entry, b) => entry * scales[a] * scales[b])));
  const parts = modes.map(({ value, vector }) => sum(vector.map((x, a) => x * scales[a])) / Math.max(value, 1e-14));
  const solution = scales.map((scale, a) => scale * sum(modes.map(({ vector }, m) => parts[m] * vector[a])));
  const error = 1 / sum(solution);
  return { weights: solution.map((x) => x * error), error };
}

/** The best cloud for a cutoff and a mesh spacing, and ∫ δF² dV for two unit charges. */
export type BestScreening = (cutoff: number, spacing: number) => { screening: Screening; error: number };

/** Gives the best clouds for each order of the mesh. */
export function bestScreenings(dimension: number, degree: number): (order: number) => BestScreening {
  const missed = missedForces(dimension, degree);
  const ofPairs = products(missed, missed.map(() => 1));
  // Wave numbers from 0.2 to 46 over the cutoff hold all the error.
  const powers = range(90).map((at) => STRIDE * (at - 25));
  const modes = powers.map((power) => modeForces(power, dimension));
  const whole = products(modes, modes.map(() => ROUNDING ** 2));
  const fixed = ofPairs.map((row, a) => row.with(a, row[a] + whole[a][a]));
  return remembered((order): BestScreening => {
    const aliased = remembered((power) => aliasedShare(RATIO ** power, order, dimension));
    const best = remembered((spacingPower) => {
      const ofMesh = products(modes, powers.map((power) => aliased(power + spacingPower)));
      return leastOf(ofMesh.map((row, a) => row.map((entry, b) => entry + fixed[a][b])));
    });
    return (cutoff, spacing) => {
      const { weights, error } = best(Math.ceil(Math.log(spacing / cutoff) / Math.log(RATIO)));
      const screening = weights.map((weight, j) => ({ alpha: ALPHAS[j] / cutoff, weight }));
      return { screening, error: error * cutoff ** (dimension - 4) };
    };
  });
}
