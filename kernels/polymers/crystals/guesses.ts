/** First guesses of the fields: a named phase for any mixture, or the user's own. */
import { extreme, sum } from "../../core/arrays.ts";
import { InputError, quoted } from "../../core/errors.ts";
import { type FieldValues, sample, tabulate } from "../../fft/grid.ts";
import { determinant, norm, type Point, reciprocal, scaled } from "../../shapes/vectors.ts";
import { Recent } from "../recent.ts";
import { resampled } from "./fourier.ts";
import { equivalentSites, spaceGroup } from "./groups.ts";
import { edgeVectors, type Matrix } from "./lattices.ts";
import { type NamedPhase, type PhaseName, PHASES } from "./phases.ts";

/** A bump of height 1 on each site, which falls to −1 a little beyond the site's share of the volume. */
function bumps({ lattice, group, cell, sites }: NamedPhase, points: Point): Float64Array {
  const centers = sites!.flatMap((site) => equivalentSites(spaceGroup("phase", group, 3), site));
  const edges = edgeVectors(lattice, cell);
  const radius = 1.15 * Math.cbrt(3 * determinant(edges) / (4 * Math.PI * centers.length));
  const reach = reciprocal(edges).map((normal) => radius * norm(normal));
  const [[ax], [bx, by], [cx, cy, cz]] = edges;
  const [mx, my, mz] = points;
  const levels = new Float64Array(mx * my * mz).fill(-1);
  for (const center of centers) {
    const [firstX, firstY, firstZ] = points.map((n, axis) => Math.ceil(n * (center[axis] - reach[axis])));
    const [lastX, lastY, lastZ] = points.map((n, axis) => Math.floor(n * (center[axis] + reach[axis])));
    for (let i = firstX; i <= lastX; i++) {
      for (let j = firstY; j <= lastY; j++) {
        const x = i / mx - center[0];
        const y = j / my - center[1];
        const line = ((i + mx) % mx * my + (j + my) % my) * mz;
        for (let k = firstZ; k <= lastZ; k++) {
          const z = k / mz - center[2];
          const square = (ax * x + bx * y + cx * z) ** 2 + (by * y + cy * z) ** 2 + (cz * z) ** 2;
          if (square >= radius * radius) continue;
          const at = line + (k + mz) % mz;
          levels[at] = Math.max(levels[at], Math.cos(Math.PI * Math.sqrt(square) / radius));
        }
      }
    }
  }
  return levels;
}

export function momentsOf(values: ArrayLike<number>): { mean: number; variance: number } {
  let total = 0;
  let squares = 0;
  for (let at = 0; at < values.length; at++) {
    total += values[at];
    squares += values[at] ** 2;
  }
  const mean = total / values.length;
  return { mean, variance: squares / values.length - mean ** 2 };
}

/** A function that is largest in the middle of the phase's minority domains, with mean 0 and variance 1. */
export function levelsOf(name: PhaseName, points: Point): Float64Array {
  const { level } = PHASES[name];
  const [dX, dY = 0, dZ = 0] = points.map((n) => 2 * Math.PI / n);
  const levels = level ? tabulate(points, (i, j, k) => level(i * dX, j * dY, k * dZ)) : bumps(PHASES[name], points);
  const { mean, variance } = momentsOf(levels);
  for (let at = 0; at < levels.length; at++) levels[at] = (levels[at] - mean) / Math.sqrt(variance);
  return levels;
}

/** What a guess needs to know of a mixture. Each list has an entry for each monomer. */
export interface GuessedMixture {
  readonly points: Point;
  /** The mean volume fractions. */
  readonly fractions: Point;
  readonly chiN: Matrix;
  /** The change of the fractions in the wave that grows first, with either sign. */
  readonly mode: Point;
  /** That wave's period. */
  readonly period: number;
  /** χN over its value at the spinodal. */
  readonly segregation: number;
  /** The monomer that fills the spheres, cylinders or struts. By default it is the minority. */
  readonly core?: number;
}

/** How strongly each monomer is drawn to the minority domains, on a scale of width 1. */
function affinities({ fractions, mode, core }: GuessedMixture): number[] {
  const enrichment = mode.map((change, i) => fractions[i] > 0 ? change / fractions[i] : 0);
  // The minority is enriched by more than the majority is depleted. Of equal halves, the first monomer counts as it.
  const skew = sum(enrichment.map((e, i) => fractions[i] * e ** 3)) / norm(enrichment) ** 3;
  let side = Math.abs(skew) > 1e-6 ? skew : enrichment.find((e) => Math.abs(e) > 1e-6 * norm(enrichment))!;
  if (core !== undefined) side = enrichment[core] || side;
  return scaled(Math.sign(side) / (Math.max(...enrichment) - Math.min(...enrichment)), enrichment);
}

// The levels have unit variance. Rounded to this many steps in a unit, they stand for the mesh.
const LEVEL_STEPS = 32;

/** φi ∝ weight_i exp(slope_i × level) at each of the `levels`. */
function shares(levels: Float64Array, slopes: Float64Array, weights: Float64Array): Float64Array[] {
  const phi = Array.from(slopes, () => new Float64Array(levels.length));
  for (let point = 0; point < levels.length; point++) {
    let total = phi[0][point] = weights[0];
    for (let i = 1; i < phi.length; i++) {
      total += phi[i][point] = weights[i] * Math.exp((slopes[i] - slopes[0]) * levels[point]);
    }
    for (let i = 0; i < phi.length; i++) phi[i][point] /= total;
  }
  return phi;
}

/** The same, with the weights that give each monomer its mean fraction. */
function filled(levels: Float64Array, slopes: Float64Array, fractions: Point): Float64Array[] {
  const lowest = extreme(Math.min, levels);
  const volumes = new Float64Array(Math.round(LEVEL_STEPS * (extreme(Math.max, levels) - lowest)) + 1);
  for (let at = 0; at < levels.length; at++) volumes[Math.round(LEVEL_STEPS * (levels[at] - lowest))]++;
  const rounded = volumes.map((_, step) => lowest + step / LEVEL_STEPS);
  const meanOf = (phi: Float64Array): number => sum(phi.map((x, step) => x * volumes[step])) / levels.length;
  let weights = new Float64Array(fractions);
  for (let round = 0; round < 30; round++) {
    const means = shares(rounded, slopes, weights).map(meanOf);
    weights = weights.map((weight, i) => weight && weight * fractions[i] / means[i]);
  }
  return shares(levels, slopes, weights);
}

/** w = χφ */
export function fieldsOfDensities(chiN: Matrix, phi: readonly Float64Array[]): Float64Array[] {
  return chiN.map((row) => {
    const field = new Float64Array(phi[0].length);
    for (const [j, chi] of row.entries()) for (let at = 0; at < field.length; at++) field[at] += chi * phi[j][at];
    return field;
  });
}

/** Adds the pressure ξ = −φ·w, at which the monomers at each point feel no field on average. */
function addPressure(w: readonly Float64Array[], phi: readonly Float64Array[]): void {
  for (let at = 0; at < w[0].length; at++) {
    let xi = 0;
    for (let i = 0; i < w.length; i++) xi -= phi[i][at] * w[i][at];
    for (let i = 0; i < w.length; i++) w[i][at] += xi;
  }
}

// The period grows as this power of χN, between the weak-segregation 1/2 and the strong-segregation 1/6.
export const SWELLING = 0.3;

// Every search of a sweep or a diagram begins with the same few.
const recentLevels = new Recent<Float64Array>(8);

/**
 * The densities of a named phase, the fields that go with them, and its cell. The monomers are layered by their
 * part in the growing wave, so that an ABC triblock gets its cores and shells, or its two networks.
 */
export function phaseGuess(
  name: PhaseName,
  mixture: GuessedMixture,
): { w: Float64Array[]; phi: Float64Array[]; cell: number[] } {
  const { points, fractions, chiN, period } = mixture;
  const segregation = Math.max(1, mixture.segregation);
  const sharpness = Math.min(1.5 * segregation, 3);
  const levels = recentLevels.get(`${name} ${points}`, () => levelsOf(name, points));
  const phi = filled(levels, new Float64Array(scaled(sharpness, affinities(mixture))), fractions);
  const w = fieldsOfDensities(chiN, phi);
  // Without a pressure the chains shun the interfaces. That takes more iterations, but below the spinodal it sharpens
  // the domains, which might otherwise melt.
  if (segregation > 1) addPressure(w, phi);
  return { w, phi, cell: scaled(period * segregation ** SWELLING, PHASES[name].cell) };
}

/**
 * The user's field for each of `monomers`, on the mesh. A function takes fractional coordinates, an array with a shape
 * may be on another mesh, and a monomer that is left out gets 0. `what` names the option in errors.
 */
export function givenFields(
  caller: string,
  what: string,
  fields: Readonly<Record<string, FieldValues>>,
  monomers: readonly string[],
  points: Point,
): Float64Array[] {
  const unknown = Object.keys(fields).find((name) => !monomers.includes(name));
  if (unknown !== undefined) {
    throw new InputError(`${caller}: ${what} has ${quoted(unknown)}, and the monomers are ${monomers.join(", ")}`);
  }
  return monomers.map((name) => {
    const field = Object.hasOwn(fields, name) ? fields[name] : 0;
    const { shape } = Object(field);
    const mesh: Point = shape?.length === points.length ? shape : points;
    const values = sample(`${caller}: ${what}.${name}`, field, { points: mesh, box: mesh.map(() => 1) }, "f32");
    return mesh === points ? values : resampled(values, mesh, points);
  });
}
