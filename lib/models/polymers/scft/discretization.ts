/** Estimates of how far F is from its limit on a fine mesh and with short steps. */
import type { Mixture } from "../../../../kernels/polymers/mixture.ts";
import type { Point } from "../../../../kernels/shapes/vectors.ts";
import { totalSteps } from "./continuation.ts";
import type { Solution } from "./problem.ts";

// The steps are of fourth order, but sharp interfaces keep long ones from showing it.
const STEP_ORDER = 3;

/** The mixture with steps twice as long or, if its blocks are too short for that, half as long. */
export function withOtherSteps(mixture: Mixture): Mixture {
  const longer = { ...mixture, ds: 2 * mixture.ds! };
  return 1.5 * totalSteps(longer) < totalSteps(mixture) ? longer : { ...mixture, ds: mixture.ds! / 2 };
}

/** The error of `solution`, given F with `other` steps. If that is from another mesh, the mesh's own error may hide some of it. */
export function stepError(solution: Solution, other: Solution): number {
  const growth = (totalSteps(solution.mixture) / totalSteps(other.mixture)) ** STEP_ORDER - 1;
  const hidden = other.points === solution.points ? 0 : meshError(other.tails);
  return growth && (Math.abs(other.helmholtz - solution.helmholtz) + hidden) / Math.abs(growth);
}

/** The stretching energy that a next shell of modes would hold, if it fell off as it does over the last two. */
export function meshError([outer, inner]: Point): number {
  return outer && Math.abs(outer) * Math.min(1, Math.abs(outer / inner));
}
