/** Observers that are sums over the particles. None of them counts a particle that was lost or caught in a cusp. */
import type { Observer } from "../../core/observer.ts";
import { checkOptions, positive } from "../../core/options.ts";
import { type Wgsl, wgsl } from "../../core/wgsl.ts";
import { beyondNoise, type Estimate } from "../sampling/estimate.ts";
import { type BilliardRecipe, observer } from "../sampling/recipe.ts";
import { FLIGHT_TERMS } from "../sampling/sample.ts";
import type { Point } from "../../shapes/vectors.ts";

const { travel, memory, fates } = FLIGHT_TERMS;

function average<T>(term: Wgsl, result: (sums: Point) => T): BilliardRecipe<T> {
  return { average: { terms: [term], result } };
}

/** ⟨|x(t) − x(0)|²⟩ over the particles in flight. */
export const billiardDisplacement: BilliardRecipe<number> = average(travel, ([squares, flying]) => squares / flying);

/**
 * The total time flown since step 0 over the total number of collisions; Infinity before the first. The time of pinned
 * particles counts, so Santaló's formula holds in any magnetic field.
 *
 * @example
 * ```ts
 * import { billiard, meanFreePath, triangularLorentzGas } from "../../../mod.ts";
 *
 * await using gas = await billiard({ table: triangularLorentzGas(), count: 100 });
 * const log = await gas.run(20, { observe: { path: meanFreePath() } }); // near 0.525, by Santaló's formula
 * ```
 */
export function meanFreePath(): Observer<number> {
  const path = ([, , flown, collisions]: Point): number => collisions > 0 ? flown / collisions : Infinity;
  return observer("meanFreePath", average(travel, path));
}

/**
 * The collisions of all particles since step 0. Above 2²⁴ it has seven digits; `read("collisions")` is exact.
 *
 * @example
 * ```ts
 * import { billiard, collisionCount, triangularLorentzGas } from "../../../mod.ts";
 *
 * await using gas = await billiard({ table: triangularLorentzGas(), count: 100 });
 * const log = await gas.run(20, { every: 10, observe: { collisions: collisionCount() } });
 * ```
 */
export function collisionCount(): Observer<number> {
  return observer("collisionCount", average(travel, ([, , , collisions]) => collisions));
}

/** ⟨v(t) · v(0)⟩ over the particles in flight. */
export const billiardVelocityMemory: BilliardRecipe<number> = average(memory, ([overlap, flying]) => overlap / flying);

/**
 * The fraction of the particles that no surface has absorbed.
 *
 * @example
 * ```ts
 * import { billiard, survival, threeDisksTable } from "../../../mod.ts";
 *
 * await using gas = await billiard({ table: threeDisksTable(), count: 100 });
 * const log = await gas.run(20, { every: 5, observe: { left: survival() } });
 * ```
 */
export function survival(): Observer<number> {
  return observer("survival", average(memory, ([, flying, , absorbed]) => flying / (flying + absorbed)));
}

/**
 * The fraction of the particles that have not collided yet. With an infinite horizon it falls as 1/t.
 *
 * @example
 * ```ts
 * import { billiard, squareLorentzGas, uncollided } from "../../../mod.ts";
 *
 * await using gas = await billiard({ table: squareLorentzGas(), count: 100 });
 * const log = await gas.run(10, { every: 1, observe: { unhit: uncollided() } });
 * ```
 */
export function uncollided(): Observer<number> {
  return observer("uncollided", average(memory, ([, flying, unhit, absorbed]) => unhit / (flying + absorbed)));
}

/**
 * The fraction of all particles that are pinned: in a magnetic field, their circle meets no obstacle.
 *
 * @example
 * ```ts
 * import { billiard, pinnedFraction, squareLorentzGas } from "../../../mod.ts";
 *
 * await using gas = await billiard({ table: squareLorentzGas(), magnetic: 2, count: 100 });
 * const { pinned } = await gas.measure({ pinned: pinnedFraction() });
 * ```
 */
export function pinnedFraction(): Observer<number> {
  return observer("pinnedFraction", average(fates, ([pinned, , , all]) => pinned / all));
}

/**
 * How many particles have been taken out because rounding let them through a wall, or a cusp held them.
 *
 * @example
 * ```ts
 * import { billiard, lostParticles, triangularLorentzGas } from "../../../mod.ts";
 *
 * await using gas = await billiard({ table: triangularLorentzGas(), count: 100 });
 * await gas.run(20);
 * const { lost, caught } = (await gas.measure({ out: lostParticles() })).out;
 * ```
 */
export function lostParticles(): Observer<{ lost: number; caught: number }> {
  return observer("lostParticles", average(fates, ([, lost, caught]) => ({ lost, caught })));
}

/**
 * The rate γ in survival ∝ exp(−γ t): the absorptions during the last `window` of time over the time that particles
 * flew in it. Both are weighted by the time since the window opened, which plays down transients and the ripple that
 * short periodic orbits leave. By default the window is the second half of the time since step 0. The error
 * grows if the rate still changes within the window. Pinned particles, which never leave, do not count.
 *
 * @example
 * ```ts
 * import { billiard, escapeRate, threeDisksTable } from "../../../mod.ts";
 *
 * await using gas = await billiard({ table: threeDisksTable(), count: 100 });
 * await gas.run(10);
 * const { value, error } = (await gas.measure({ rate: escapeRate({ window: 5 }) })).rate;
 * ```
 */
export function escapeRate(options?: { window?: number }): Observer<Estimate> {
  const { window } = checkOptions("escapeRate", { window: positive.optional() }, options);
  const length: Wgsl = window ? wgsl`min(${window}, s.time)` : wgsl`s.time / 2.0`;
  // The share of the window that a particle flew.
  const exposure = wgsl`let e = f32(s.fate <= ABSORBED) * max(1.0 - s.gone / max(${length}, 1e-20), 0.0);`;
  return observer("escapeRate", {
    average: {
      terms: [
        wgsl`${exposure} return s.absorbed * e * vec4f(1.0, e, e * e, e * e * e);`,
        wgsl`${exposure} return ${length} * e * e * vec4f(1.0 / 2.0, e / 3.0, 0.0, 0.0);`,
      ],
      result([first, second, third, fourth, flown, flownLate]) {
        // Squared weights give the rate at a later time. A transient biases the value by about twice the difference.
        const variance = second / flown ** 2 - 2 * third / (flown * flownLate) + fourth / flownLate ** 2;
        const change = { value: second / flownLate - first / flown, error: Math.sqrt(Math.max(variance, 0)) };
        return { value: first / flown, error: Math.hypot(Math.sqrt(second) / flown, 2 * beyondNoise(change)) };
      },
    },
  }, options);
}
