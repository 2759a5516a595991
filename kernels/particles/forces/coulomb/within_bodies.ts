/** The mesh holds the pairs within a rigid body too. In the body's own frame they never change, so they are taken out. */
import { range } from "../../../core/arrays.ts";
import { type Wgsl, wgsl } from "../../../core/wgsl.ts";
import { offsetOf } from "../../rotation/bodies.ts";
import { rotorsOf } from "../../rotation/detection.ts";
import type { StageSite } from "../../stage/stage.ts";
import { cloudPotential, cloudPush, type Screening } from "./screening.ts";

/** Each particle's share of their energy and force, and statements for the `force` hook. Nothing without such pairs. */
export function withinBodies(
  { start, space, count }: StageSite,
  charge: Float64Array,
  screening: Screening,
): { params: Record<string, Float64Array>; force: Wgsl } | undefined {
  if (!start.hasBodies) return;
  const [energy, ...force] = range(4).map(() => new Float64Array(count));
  for (const body of rotorsOf(start, space, [])!.bodies!.all) {
    const charged = body.members.flatMap((i, member) => charge[i] === 0 ? [] : [{ i, at: offsetOf(body, member) }]);
    for (const [number, one] of charged.entries()) {
      for (const other of charged.slice(0, number)) {
        const separation = one.at.map((x, k) => x - other.at[k]);
        const r = Math.max(Math.hypot(...separation), 1e-9);
        const product = charge[one.i] * charge[other.i];
        const share = product * cloudPotential(screening, r) / 2;
        const push = product * cloudPush(screening, r);
        energy[one.i] += share;
        energy[other.i] += share;
        separation.forEach((x, k) => {
          force[k][one.i] += push * x;
          force[k][other.i] -= push * x;
        });
      }
    }
  }
  if (!energy.some(Boolean)) return;
  return {
    params: { derived_energy: energy, derived_x: force[0], derived_y: force[1], derived_z: force[2] },
    force: wgsl`
      p.energy -= strength * derived_energy;
      addInternalForce(-strength * vec3f(derived_x, derived_y, derived_z));`,
  };
}
