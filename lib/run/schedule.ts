import { checkOptions, wholeNumber } from "../../kernels/core/options.ts";

/** When to sample: gives the first sampled step after `step`. */
export type Schedule = (step: number) => number;

/** A schedule that tells its period, if it has one. */
export type RunSchedule = Schedule & { readonly period?: number };

/** Multiples of `period`, so that the rows do not depend on how a run is cut into calls. */
export function multiplesOf(period: number): RunSchedule {
  return Object.assign((step: number) => (Math.floor(step / period) + 1) * period, { period });
}

/**
 * Samples at the whole steps nearest to `start` + 10^(k / perDecade), for k = 0, 1, 2, … Pass it as `every`.
 * By default there are ten samples a decade, counted from step 0.
 *
 * @example
 * ```ts
 * import { flockWidth, logSpaced, vFormation } from "../../mod.ts";
 *
 * await using flock = await vFormation({ start: 15 });
 * const log = await flock.run(100, { every: logSpaced({ perDecade: 5 }), observe: { width: flockWidth() } });
 * ```
 */
export function logSpaced(options?: { perDecade?: number; start?: number }): Schedule {
  const { perDecade, start } = checkOptions("logSpaced", {
    perDecade: wholeNumber(1, 1000).default(10),
    start: wholeNumber(0).default(0),
  }, options);
  const sampled = (k: number): number => start + Math.round(10 ** (k / perDecade));
  return (step) => {
    let k = Math.floor(perDecade * Math.log10(Math.max(step - start, 1)));
    while (sampled(k) <= step) k++;
    return sampled(k);
  };
}
