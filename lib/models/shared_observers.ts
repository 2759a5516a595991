/** Observers that serve more than one model: each holds one recipe for each. */
import { billiardDisplacement } from "../../kernels/billiards/observers/averages.ts";
import type { Observer } from "../../kernels/core/observer.ts";
import { displacementRecipe } from "../../kernels/particles/observers/motion.ts";

/** The mean over the particles of the squared displacement since step 0 or `markOrigin()` [length²]. */
export function meanSquaredDisplacement(): Observer<number> {
  return { name: "meanSquaredDisplacement", billiard: billiardDisplacement, particles: displacementRecipe } as Observer<
    number
  >;
}
