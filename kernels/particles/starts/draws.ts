/** Random velocities and headings for a start. */
import type { Random } from "../../core/host_random.ts";
import type { System } from "../system.ts";

/** Maxwell velocities, shifted to no total momentum and scaled so that `temperature()` reads exactly kT. */
export function maxwellVelocities(
  { count, dimension, degreesOfFreedom }: System,
  kT: number,
  mass: number | ArrayLike<number>,
  random: Random,
): Float64Array {
  const velocity = new Float64Array(count * dimension);
  const massOf = (i: number): number => typeof mass === "number" ? mass : mass[i];
  let twiceKinetic = 0;
  for (let axis = 0; axis < dimension; axis++) {
    let momentum = 0, totalMass = 0;
    for (let i = 0; i < count; i++) {
      const v = velocity[i * dimension + axis] = random.normal() / Math.sqrt(massOf(i));
      momentum += massOf(i) * v, totalMass += massOf(i);
    }
    const drift = count > 1 ? momentum / totalMass : 0;
    for (let i = 0; i < count; i++) twiceKinetic += massOf(i) * (velocity[i * dimension + axis] -= drift) ** 2;
  }
  const scale = Math.sqrt(degreesOfFreedom * kT / twiceKinetic);
  for (let at = 0; at < velocity.length; at++) velocity[at] *= scale;
  return velocity;
}

/** Isotropic vectors of any length. */
export function randomVectors({ count, dimension }: System, random: Random): Float64Array {
  const vectors = new Float64Array(count * dimension);
  for (let at = 0; at < vectors.length; at++) vectors[at] = random.normal();
  return vectors;
}
