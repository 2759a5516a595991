/** The words for a run that cannot go on. */
import { brief, counted, RunError } from "../../../kernels/core/errors.ts";
import type { Clock } from "../../../kernels/particles/clock.ts";
import { MOST_IN_A_CELL } from "../../../kernels/particles/neighbors/binning.ts";
import { LONGEST_MOVE } from "../../../kernels/particles/images.ts";
import type { System } from "../../../kernels/particles/system.ts";

export const CROWDED = `a particle has too many neighbors (about ${counted(MOST_IN_A_CELL)} or more): ` +
  "shorten the cutoff, or keep the particles from collapsing";

/** `position` holds the last good positions of the culprit's system. */
export function blowUp(
  system: System,
  { step, culprit: { index, finite } }: Pick<Clock, "step" | "culprit">,
  position: Float64Array,
  nameOf: (particle: number) => string,
): RunError {
  const { count, dimension, space, ensemble, range, stride } = system, culprit = index % count;
  const at = (i: number): Float64Array => position.subarray(i * dimension, (i + 1) * dimension);
  let nearest = -1, distance = range;
  for (let i = 0; i < count; i++) {
    const gap = space.distance(at(i), at(culprit));
    if (i !== culprit && gap < distance) nearest = i, distance = gap;
  }
  const limit = Math.min(stride, LONGEST_MOVE * Math.min(...space.periods));
  const fault = finite
    ? `would move more than ${brief(limit)}${stride < Infinity ? ", or is kicked too hard for this step" : ""}`
    : "gets a value that is not finite (NaN or infinite)";
  const neighbor = nearest < 0 ? "" : ` Its nearest neighbor, ${nameOf(nearest)}, is ${brief(distance, 3)} away.`;
  return new RunError(
    `the simulation blew up in step ${step + 1}${ensemble.describe(Math.floor(index / count))}: ` +
      `${nameOf(culprit)} ${fault}.${neighbor} If particles overlap, space them out; otherwise shorten dt ` +
      `(${brief(ensemble.value(system.dt, Math.floor(index / count)))}). The state at step ${step} can still be read`,
  );
}
