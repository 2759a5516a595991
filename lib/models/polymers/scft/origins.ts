/** Where a search sets out from, and where each of its strides does. */
import { SWELLING } from "../../../../kernels/polymers/crystals/guesses.ts";
import { PHASES } from "../../../../kernels/polymers/crystals/phases.ts";
import { type Mixture, withScaledChi } from "../../../../kernels/polymers/mixture.ts";
import { type Instability, instability, uniformFractions } from "../../../../kernels/polymers/theory.ts";
import { alike, roughMesh, strongestChi } from "./continuation.ts";
import { hasCell, type ScftSetup } from "./options.ts";
import type { Iterate } from "./problem.ts";
import { cellOfStart, given, guessed } from "./starts.ts";

// A guess converges up to about this multiple of the spinodal's χN. Beyond it the solution is continued.
const GUESS_REACH = 2;

/** The phase's guess for the mixture `from`, which is the goal at this multiple of the spinodal's χN. */
export function guessAt(
  setup: ScftSetup,
  from: Mixture,
  onset: Instability,
  segregation: number,
  rough: boolean,
): Iterate {
  const fractions = uniformFractions(setup.mixture);
  const cell = setup.cell ?? guessed(setup, from, fractions, PHASES[setup.phase!].coarsest, onset, segregation).cell;
  const points = rough && !setup.film && !setup.external ? roughMesh(setup, from, fractions, cell) : setup.points;
  return guessed(setup, from, fractions, points, onset, segregation);
}

/** The mixture at which the search sets out, and its unknowns there. They are `settled` if they should be near a solution. */
export function searchOrigin(
  caller: string,
  setup: ScftSetup,
  fromGuess: boolean,
  rough: boolean,
): { from: Mixture; first: Iterate; settled: boolean } {
  const { mixture: goal, start } = setup;
  const result = hasCell(start) && "mixture" in start && alike(start.mixture, goal) ? start : undefined;
  if (!fromGuess && result) {
    const fractions = result.species.map(({ fraction }) => fraction);
    const first = given(caller, setup, result.mixture, fractions, setup.cell ?? cellOfStart(caller, setup)!);
    return { from: result.mixture, first, settled: true };
  }
  const fractions = uniformFractions(goal);
  const cell = setup.cell ?? cellOfStart(caller, setup);
  if (!fromGuess && cell) {
    return { from: goal, first: given(caller, setup, goal, fractions, cell), settled: hasCell(start) };
  }

  const onset = instability(goal, fractions);
  const segregation = Math.min(1 / onset.factor, GUESS_REACH);
  const from = segregation < GUESS_REACH ? goal : withScaledChi(goal, GUESS_REACH * onset.factor);
  const first = guessAt(setup, from, onset, segregation, rough);
  if (fromGuess) return { from, first, settled: false };
  return { from: goal, first: given(caller, setup, goal, fractions, first.cell), settled: false };
}

/** The fields of `known`, scaled for another mixture. */
export function predicted(
  { lattice, relax, film, external }: ScftSetup,
  known: Iterate,
  from: Mixture,
  to: Mixture,
): Iterate {
  const growth = strongestChi(to) / strongestChi(from);
  return {
    points: known.points,
    fields: growth === 1 || film || external
      ? known.fields
      : known.fields.map((field) => field.map((w: number) => w * growth)),
    fractions: to.species.map(({ fraction }, p) => fraction ?? known.fractions[p]),
    cell: known.cell.map((value, at) => relax[at] && at < lattice.lengths ? value * growth ** SWELLING : value),
  };
}
