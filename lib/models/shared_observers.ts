/** Observers that serve more than one model: each holds one recipe for each. */
import { billiardDisplacement } from "../../kernels/billiards/observers/averages.ts";
import type { Observer } from "../../kernels/core/observer.ts";

/** The mean over the particles of the squared displacement since step 0, summed over the axes [length²]. */
export function meanSquaredDisplacement(): Observer<number> {
  return { name: "meanSquaredDisplacement", billiard: billiardDisplacement } as Observer<number>;
}
