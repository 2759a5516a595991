/** What central pair forces share: the cutoff, its shifts, and the split of each pair's energy. */
import { z } from "../../core/options.ts";
import { type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { PairCoefficient } from "../coefficient.ts";
import { type Stage, stage } from "../stage.ts";

/**
 * What happens at the cutoff r_c. `false` just cuts. `true` subtracts U(r_c), so the energy is continuous.
 * `"force"` also adds (r − r_c) F(r_c), so the force is continuous too.
 */
export type Shift = boolean | "force";

export const shiftOption: z.ZodType<Shift> = z.literal([false, true, "force"]).default(false);

interface PairForce {
  readonly name: string;
  readonly params: Readonly<Record<string, PairCoefficient>>;
  /** A WGSL function of r² and then `params`, in order, that returns vec2f(U, F / r). */
  readonly law: Wgsl;
  readonly cutoff: PairCoefficient;
  readonly shift: Shift;
  readonly stride?: number;
}

export function pairForce({ name, params, law, cutoff, shift, stride }: PairForce): Stage {
  const at = (r2: string): Wgsl => wgsl`${law}(${[r2, ...Object.keys(params)].join(", ")})`;
  return stage({
    name,
    params: { ...params, cutoff },
    settings: { shift },
    range: cutoff,
    stride,
    pair: wgsl`
      var pair = ${at("r2")};
      ${shift && wgsl`let edge = ${at("cutoff * cutoff")};`}
      ${shift && "pair.x -= edge.x;"}
      ${shift === "force" && "pair += edge.y * cutoff * vec2f(r - cutoff, -inverseSqrt(r2));"}
      p.force += pair.y * separation;
      p.energy += pair.x / 2;`,
  });
}
