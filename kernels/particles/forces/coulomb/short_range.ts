/** The part of Coulomb's law that an Ewald sum leaves to the pairs. */
import { type Wgsl, wgsl } from "../../../core/wgsl.ts";
import type { EwaldParameters } from "./ewald_parameters.ts";
import { asPowers, chebyshevSeries } from "./polynomials.ts";
import { cloudPotential, cloudPush } from "./screening.ts";

/** Steps seldom need the energy, so its polynomial can be longer by this many terms. */
const MORE_FOR_ENERGY = 4;

function fitted(f: (r: number) => number, cutoff: number, degree: number): Wgsl {
  return asPowers(chebyshevSeries(f, cutoff).slice(0, degree + 1)).map((term) => wgsl`${term}`)
    .reduceRight((tail, term) => wgsl`(${term} + s * ${tail})`);
}

/**
 * The hooks that take the screening cloud's field from that of a charge. Within the cutoff it is smooth in r², so a
 * polynomial gives it. Beyond, it is that of the charge itself.
 */
export function shortRange({ screening, cutoff, degree }: EwaldParameters): Record<"pair" | "excluded", Wgsl> {
  const push = fitted((r) => cloudPush(screening, r), cutoff, degree);
  const potential = fitted((r) => cloudPotential(screening, r), cutoff, degree + MORE_FOR_ENERGY);
  const variables = wgsl`
    let s = r2 * ${2 / cutoff ** 2} - 1;
    let inverse = inverseSqrt(r2);`;
  return {
    pair: wgsl`${variables}
      let product = strength * charge * q_charge;
      p.force += product * (inverse * inverse * inverse - ${push}) * separation;
      p.energy += product * (inverse - ${potential}) / 2;`,
    // The mesh holds the cloud's field for every pair, so what a bonded one should not feel is taken out.
    excluded: wgsl`${variables}
      let product = (bondedWeight - 1) * strength * charge * q_charge;
      p.force += product * select(inverse * inverse * inverse, ${push}, s < 1) * separation;
      p.energy += product * select(inverse, ${potential}, s < 1) / 2;`,
  };
}
