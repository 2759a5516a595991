/** Whether a solution of the SCFT equations is the one that was sought. */
import { brief } from "../../../../kernels/core/errors.ts";
import { identifyPhase, repeats, UNIFORM_WITHIN } from "../../../../kernels/polymers/crystals/identify.ts";
import { reciprocalMetric, squaredLength, wholeVectors } from "../../../../kernels/polymers/crystals/lattices.ts";
import { PHASES } from "../../../../kernels/polymers/crystals/phases.ts";
import { type Mixture, monomerFractions, withScaledChi } from "../../../../kernels/polymers/mixture.ts";
import { growthOf, instability, uniformFractions } from "../../../../kernels/polymers/theory.ts";
import { type Point, scaled } from "../../../../kernels/shapes/vectors.ts";
import type { Reals } from "../../../gpu/launcher.ts";
import { withoutWalls } from "./film.ts";
import type { ScftSetup } from "./options.ts";
import type { ScftResult } from "./result.ts";
import type { Iterate, Solution } from "./problem.ts";

export function isUniform({ phi, mixture, species }: Solution): boolean {
  const means = monomerFractions(mixture, species.map(({ fraction }) => fraction));
  return phi.every((field, i) => field.every((x: number) => Math.abs(x - means[i]) < UNIFORM_WITHIN));
}

/** The values at the even points of a mesh with three axes. */
function everyOther(field: Reals, [mx, my, mz]: Point): Reals {
  const kept = new Float64Array(field.length / 8);
  let at = 0;
  for (let i = 0; i < mx; i += 2) {
    for (let j = 0; j < my; j += 2) {
      for (let k = 0; k < mz; k += 2) kept[at++] = field[(i * my + j) * mz + k];
    }
  }
  return kept;
}

function describeChi({ chiN }: Mixture): string {
  return `χN = ${chiN.flatMap((row, i) => row.slice(i + 1)).map((chi) => brief(chi)).join(", ")}`;
}

export function describe(mixture: Mixture): string {
  const { species: [{ blocks }, other] } = mixture;
  return `${!other && blocks.length === 2 ? `f = ${brief(blocks[0].length)}, ` : ""}${describeChi(mixture)}`;
}

export class Diagnosis {
  readonly #phases = new WeakMap<Solution, ScftResult["phase"]>();

  constructor(readonly setup: ScftSetup) {}

  #pattern({ cell, points, phi }: Solution): Parameters<typeof identifyPhase>[0] {
    const { lattice, film } = this.setup;
    const fields = phi.map((field) => new Float64Array(field));
    return { lattice, cell, points, phi: film ? withoutWalls(film, points, fields) : fields };
  }

  phaseOf(solution: Solution): ScftResult["phase"] {
    if (!this.#phases.has(solution)) this.#phases.set(solution, this.#identify(solution));
    return this.#phases.get(solution)!;
  }

  /** Every other point is usually enough to confirm the phase that is sought, at an eighth of the cost. */
  #identify(solution: Solution): ScftResult["phase"] {
    const { phase: sought, guessable, film } = this.setup;
    if (isUniform(solution)) return "disordered";
    const { points, phi } = solution;
    const thins = guessable && !film && points.length === 3 &&
      points.every((n, axis) => n % 2 === 0 && n >= 4 * PHASES[sought!].coarsest[axis]);
    if (thins) {
      const thinned = { ...solution, points: scaled(0.5, points), phi: phi.map((field) => everyOther(field, points)) };
      if (identifyPhase(this.#pattern(thinned), sought) === sought) return sought;
    }
    return identifyPhase(this.#pattern(solution), sought);
  }

  /** Names the phase that was found, if that has a name and is not the one that was sought. Walls may make any of it. */
  otherPhase(solution: Solution): string | undefined {
    const { phase: sought, film, external, tolerance } = this.setup;
    if (!sought || film || external || tolerance > 0.1) return;
    const phase = this.phaseOf(solution);
    if ([sought, "disordered", "other"].includes(phase)) return;
    return `the search for the ${sought} phase ended in the ${phase} phase: ask for that, or give a start nearby`;
  }

  /** The least that all χN could be multiplied by for a wave to grow: any wave, or one that fits a fixed cell. */
  #onset({ mixture, species, cell }: Solution): number {
    const { relax, lattice, phase, guessable } = this.setup;
    const fractions = species.map(({ fraction }) => fraction);
    const free = instability(mixture, fractions);
    if (!relax.includes(false) && free.period < Infinity) return free.factor;
    const metric = reciprocalMetric(lattice, cell);
    const waves = guessable
      ? [(2 * Math.PI * PHASES[phase!].cell[0] / cell[0]) ** 2]
      : wholeVectors(lattice.dimension, 2).map((h) => squaredLength(h, metric)).filter(Boolean);
    const atWave = growthOf(mixture, fractions);
    return 1 / Math.max(0, ...waves.map((k2) => atWave(k2).growth));
  }

  /** A sentence to add to a failure, if the cell may have grown without end. */
  bulkSeparation(): string {
    const { mixture, relax } = this.setup;
    const { factor, period } = instability(mixture, uniformFractions(mixture));
    if (factor >= 1 || period < Infinity || !relax.includes(true)) return "";
    return ". This mixture tends to separate into bulk phases, which have no period: give a cell and relax: false";
  }

  /** Says why a solution of the equations is not what was sought, if it is not. */
  spurious(start: Iterate, solution: Solution): string | undefined {
    const { lattice, phase, guessable, tolerance } = this.setup;
    if (tolerance > 0.1) return;
    if (isUniform(solution)) {
      const onset = this.#onset(solution);
      // So near the onset, the pattern is weaker than `isUniform` can tell.
      if (onset * 1.001 >= 1) return;
      return `the melt came out uniform, which is unstable above ${
        describeChi(withScaledChi(solution.mixture, onset))
      }. Try ` +
        "another phase, a finer mesh or a start nearby";
    }
    const growth = Math.max(
      ...solution.cell.slice(0, lattice.lengths).map((edge, at) => Math.abs(Math.log(edge / start.cell[at]))),
    );
    if (growth < Math.log(1.75)) return;
    const several = guessable && phase === "lamellar"
      ? repeats(this.#pattern(solution)) > 1
      : guessable && !this.setup.cell;
    if (growth < Math.log(4) && !several) return;
    return `the cell ran away to ${solution.cell.map((x) => brief(x)).join(", ")}, where about ` +
      `${start.cell.map((x) => brief(x, 2)).join(", ")} is expected. Try a finer mesh, a shorter ds or a start nearby`;
  }
}
