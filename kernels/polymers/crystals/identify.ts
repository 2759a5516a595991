/**
 * Names the phase of a density by comparing its Bragg peaks with those of each named phase. The comparison is made in
 * the primitive cell, so it holds for any origin, any orientation and any multiple of the cell.
 */
import { range, sum } from "../../core/arrays.ts";
import { combine, determinant, dot, type Point, reciprocal } from "../../shapes/vectors.ts";
import { fittingMesh, spaceGroup } from "./groups.ts";
import { levelsOf, momentsOf } from "./guesses.ts";
import { gram, type LatticeSystem, type Matrix, reciprocalMetric, squaredLength, wholeVectors } from "./lattices.ts";
import { type BraggPeak, type Diffraction, diffraction } from "./peaks.ts";
import { type PhaseName, PHASES } from "./phases.ts";

export interface DensityPattern {
  readonly lattice: LatticeSystem;
  readonly cell: Point;
  readonly points: Point;
  /** The volume fraction of each monomer. */
  readonly phi: readonly Float64Array[];
}

/** No fraction of a uniform melt differs from its mean by more than this. */
export const UNIFORM_WITHIN = 2e-3;
// A cell may differ from the ideal by this much in each k², which is half as much in a length.
const STRAIN = 0.13;
// The least correlation with a named phase that earns its name.
const LIKENESS = 0.88;

/** The peaks of the monomer that is most sharply segregated, unless all are uniform. */
function peaksOf({ lattice, cell, points, phi }: DensityPattern): Diffraction | undefined {
  const moments = phi.map(momentsOf);
  if (phi.every((field, i) => field.every((x) => Math.abs(x - moments[i].mean) < UNIFORM_WITHIN))) return;
  const contrasts = moments.map(({ mean, variance }) => variance / mean || 0);
  return diffraction(phi[contrasts.indexOf(Math.max(...contrasts))], points, reciprocalMetric(lattice, cell));
}

const ideals = new Map<PhaseName, Diffraction>();

function idealPeaks(name: PhaseName): Diffraction {
  if (!ideals.has(name)) {
    const { lattice, cell, group, coarsest } = PHASES[name];
    const points = fittingMesh(spaceGroup("phase", group, lattice.dimension), coarsest.map((n) => 1.5 * n));
    ideals.set(name, diffraction(levelsOf(name, points), points, reciprocalMetric(lattice, cell)));
  }
  return ideals.get(name)!;
}

/** The bases of the lattice with the metric `form` that have the shape of `ideal`, whatever their size. */
function matchingBases(form: Matrix, ideal: Matrix): Matrix[] {
  const scale = (determinant(ideal) / determinant(form)) ** (1 / form.length);
  const fits = (product: number, i: number, j: number): boolean =>
    Math.abs(scale * product - ideal[i][j]) < STRAIN * Math.sqrt(ideal[i][i] * ideal[j][j]);
  let bases: Matrix[] = [[]];
  for (const i of form.keys()) {
    const candidates = wholeVectors(form.length, 2).filter((h) => fits(squaredLength(h, form), i, i));
    const duals = candidates.map((h) => combine(h, form));
    bases = bases.flatMap((basis) =>
      candidates.filter((_, at) => basis.every((other, j) => fits(dot(duals[at], other), i, j))).map((
        h,
      ) => [...basis, h])
    );
  }
  return bases.filter((basis) => Math.abs(determinant(basis)) === 1);
}

/** Each shift t of the origin, in turns, for which h·t is `turns` up to whole numbers, for each h of `waves`. */
function shifts(waves: Matrix, turns: Point): Point[] {
  const duals = reciprocal(waves);
  const count = Math.abs(determinant(waves));
  const found = new Map([["", turns.map(() => 0)]]);
  for (const whole of found.values()) {
    for (const axis of whole.keys()) {
      const next = whole.with(axis, whole[axis] + 1);
      const key = combine(next, duals).map((x) => (Math.round(x * count) % count + count) % count).join();
      if (!found.has(key)) found.set(key, next);
    }
  }
  return [...found.values()].map((whole) => combine(whole.map((n, axis) => n + turns[axis]), duals));
}

/** The best correlation of two patterns over all origins, with either sign, when `basis` is laid on that of `ideal`. */
function correlation(found: Diffraction, ideal: Diffraction, basis: Matrix): number {
  // The waves near the strongest tell the phase. Shorter ones tell how thick its domains and interfaces are.
  const strongest = squaredLength(found.peaks[0].h, found.form);
  const weighted = (peak: BraggPeak): BraggPeak => {
    const k = Math.sqrt(squaredLength(peak.h, found.form) / strongest);
    return { ...peak, amplitude: peak.amplitude * Math.exp(-(((k - 1) / 0.4) ** 2)) };
  };
  const ours = found.peaks.map(weighted);
  const theirs = ideal.peaks.map((peak) => weighted({ ...peak, h: combine(peak.h, basis) }));
  const [ourPower, theirPower] = [ours, theirs].map((peaks) => sum(peaks.map(({ amplitude }) => amplitude ** 2)));
  const byWave = new Map(ours.map((peak) => [peak.h.join(), peak]));
  const products = theirs.flatMap(({ h, amplitude, angle }) => {
    const peak = byWave.get(h.join());
    if (!peak) return [];
    const share = amplitude * peak.amplitude / Math.sqrt(ourPower * theirPower);
    return [{ h, share, turns: (peak.angle - angle) / (2 * Math.PI) }];
  }).sort((a, b) => b.share - a.share);
  if (sum(products.map(({ share }) => share)) < LIKENESS) return 0;

  // The strongest independent waves fix the origin, up to a few choices.
  const anchors: typeof products = [];
  for (const next of products) {
    if (anchors.length < basis.length && determinant(gram([...anchors, next].map(({ h }) => h)))) anchors.push(next);
  }
  if (anchors.length < basis.length) return 0;
  return Math.max(
    ...[0, 0.5].flatMap((sign) =>
      shifts(anchors.map(({ h }) => h), anchors.map(({ turns }) => turns + sign)).map((t) =>
        sum(products.map(({ h, share, turns }) => share * Math.cos(2 * Math.PI * (turns + sign - dot(h, t)))))
      )
    ),
  );
}

function likeness(found: Diffraction, name: PhaseName): number {
  if (PHASES[name].lattice.dimension !== found.basis.length) return 0;
  const ideal = idealPeaks(name);
  let best = 0;
  for (const basis of matchingBases(found.form, ideal.form)) {
    best = Math.max(best, correlation(found, ideal, basis));
    if (best >= LIKENESS) break;
  }
  return best;
}

/** The name of the phase, or "other". It is quickest if that is the `expected` one. */
export function identifyPhase(pattern: DensityPattern, expected?: PhaseName): PhaseName | "disordered" | "other" {
  const found = peaksOf(pattern);
  if (!found) return "disordered";
  if (found.basis.length === 1) return "lamellar";
  const names = Object.keys(PHASES) as PhaseName[];
  return [...expected ? [expected] : [], ...names].find((name) => likeness(found, name) >= LIKENESS) ?? "other";
}

/** How many primitive cells of the pattern the cell holds: 2 for bcc in its cube, and 3 for three layers. */
export function repeats(pattern: DensityPattern): number {
  const { basis = [] } = peaksOf(pattern) ?? {};
  if (basis.length === 0) return 1;
  const axes = range(pattern.points.length);
  const choices = wholeVectors(axes.length, 1).filter((taken) => !taken.includes(-1) && sum(taken) === basis.length);
  const minors = choices.map((taken) => determinant(basis.map((h) => h.filter((_, axis) => taken[axis]))));
  const divisor = (a: number, b: number): number => b ? divisor(b, a % b) : Math.abs(a);
  return minors.reduce(divisor, 0);
}
