/** Observers of how particles move. Times are counted from the start, or from the last `markOrigin()`. */
import type { Observer } from "../../core/observer.ts";
import { wgsl } from "../../core/wgsl.ts";
import { AXES } from "../space.ts";
import type { System } from "../system.ts";
import { atOrigin, displacement } from "./origins.ts";
import { particleObserver, type Recipe, requireState } from "./recipe.ts";

/** ⟨|x(t) − x(0)|²⟩ over the particles. */
export function displacementRecipe(system: System): Recipe<number> {
  const moved = displacement(system);
  return { sums: [wgsl`dot(${moved}, ${moved})`], finish: ({ sums: [total] }) => total / system.count };
}

/** ⟨e(t)·e(0)⟩ over the particles, since the start or the last `markOrigin()`. */
export function headingAutocorrelation(): Observer<number> {
  return particleObserver("headingAutocorrelation", (system) => {
    requireState(system, "heading", "headingAutocorrelation");
    return {
      sums: [wgsl`dot(p.heading, ${atOrigin(system, "heading")})`],
      finish: ({ sums: [total] }) => total / system.count,
    };
  });
}

/** |Σ e| / N: one when all particles head the same way, and near zero without order. */
export function polarOrder(): Observer<number> {
  return particleObserver("polarOrder", (system) => {
    requireState(system, "heading", "polarOrder");
    return {
      sums: AXES.slice(0, system.dimension).map((axis) => wgsl`p.heading.${axis}`),
      finish: ({ sums }) => Math.hypot(...sums) / system.count,
    };
  });
}
