import { checkOptions, NON_NEGATIVE, POSITIVE } from "../../core/options.ts";
import { least, type PairCoefficient, pairCoefficient, scaled } from "../coefficient.ts";
import type { Stage } from "../stage.ts";
import { lennardJonesLaw as law } from "./lennard_jones_law.ts";
import { pairForce, type Shift, shiftOption } from "./pair_force.ts";

/** Options for {@linkcode wca}. A matrix gives one value for each pair of types. */
export interface WcaOptions {
  /** The depth of the well ε [energy]. Default 1. */
  epsilon?: PairCoefficient;
  /** The distance σ at which U is zero [length]. Default 1. */
  sigma?: PairCoefficient;
}

/** Options for {@linkcode lennardJones}. */
export interface LennardJonesOptions extends WcaOptions {
  /** Pairs at least this far apart do not interact [length]. Default 2.5 σ. */
  cutoff?: PairCoefficient;
  /** `true` makes the energy continuous at the cutoff, and `"force"` the force too. Default false. */
  shift?: Shift;
}

const PARAMS = { epsilon: pairCoefficient(NON_NEGATIVE).default(1), sigma: pairCoefficient(POSITIVE).default(1) };

function build(name: string, params: Required<WcaOptions>, cutoff: PairCoefficient, shift: Shift): Stage {
  // The core is about σ / 10 thick, so a particle that moves σ / 2 in one step has long stopped conserving energy.
  return pairForce({ name, params, law, cutoff, shift, stride: least(params.sigma) / 2 });
}

/**
 * U = 4 ε [(σ/r)¹² − (σ/r)⁶] for r below the cutoff.
 *
 * @example The Kob-Andersen mixture
 * ```ts
 * import { lennardJones } from "../../../mod.ts";
 *
 * const glass = lennardJones({ epsilon: [[1, 1.5], [1.5, 0.5]], sigma: [[1, 0.8], [0.8, 0.88]], shift: true });
 * ```
 */
export function lennardJones(options?: LennardJonesOptions): Stage {
  const { cutoff, shift, ...params } = checkOptions("lennardJones", {
    ...PARAMS,
    cutoff: pairCoefficient(POSITIVE).optional(),
    shift: shiftOption,
  }, options);
  return build("lennardJones", params, cutoff ?? scaled(2.5, params.sigma), shift);
}

/** The Weeks-Chandler-Andersen repulsion: Lennard-Jones, cut at its minimum 2^(1/6) σ and raised by ε. */
export function wca(options?: WcaOptions): Stage {
  const params = checkOptions("wca", PARAMS, options);
  return build("wca", params, scaled(2 ** (1 / 6), params.sigma), true);
}
