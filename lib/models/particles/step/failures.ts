/** The words for a run that cannot go on. */
import { brief, counted, extents, InputError, RunError } from "../../../../kernels/core/errors.ts";
import { isParam } from "../../../../kernels/core/parameters.ts";
import { obstacleSets } from "../../../../kernels/particles/boundaries/obstacles.ts";
import { LONGEST_BOND } from "../../../../kernels/particles/codegen/box.ts";
import { type Clock, HALT } from "../../../../kernels/particles/codegen/clock.ts";
import { entriesOf } from "../../../../kernels/particles/stage/coefficient.ts";
import { LONGEST_MOVE } from "../../../../kernels/particles/codegen/images.ts";
import { MOST_IN_A_CELL } from "../../../../kernels/particles/neighbors/binning.ts";
import type { Space } from "../../../../kernels/particles/system/space.ts";
import type { System } from "../../../../kernels/particles/system/system.ts";
import { sum } from "../../../../kernels/core/arrays.ts";
import { nameIn, startOf } from "../../../../kernels/particles/population/members.ts";
import { coordinates } from "../../../../kernels/particles/observers/per_particle.ts";
import type { Recipe } from "../../../../kernels/particles/observers/recipe.ts";

/** Measures {@linkcode LastParticles}. */
export function lastParticles(system: System): Recipe<LastParticles> {
  const { count, dimension } = system;
  const recipe = coordinates(system, "position");
  return {
    ...recipe,
    finish(result) {
      const { index, ids, rows } = result;
      const { data } = recipe.finish(result);
      const position = new Float64Array(count * dimension).fill(NaN);
      if (!rows) position.set(data);
      rows?.forEach((row, at) => position.set(data.subarray(at * dimension, (at + 1) * dimension), row * dimension));
      return { position, nameOf: (row) => nameIn(system, index, rows ? ids![rows.indexOf(row)] : row) };
    },
  };
}

/**
 * Refuses a box for `setBox` that would carry a particle through the edge of a polygon, which would then keep it on the
 * wrong side. A solid shape pushes a particle out again.
 */
export function clearOfPolygons(system: System, next: Space): Recipe<void> {
  const { count, dimension, stages, ensemble } = system;
  const recipe = lastParticles(system);
  return {
    ...recipe,
    finish(result) {
      const { position, nameOf } = recipe.finish(result);
      const { origin, box } = result.space;
      const obstacles = obstacleSets(stages).map((set) => set.standing(next, result));
      for (let row = 0; row < count; row++) {
        const place = origin.map((low, k) => low + (position[row * dimension + k] - low) * next.box[k] / box[k]);
        if (Number.isNaN(place[0]) || !obstacles.some(({ isEnclosed }) => isEnclosed(place))) continue;
        throw new InputError(
          `setBox${ensemble.describe(result.index)}: the new box would carry ${
            nameOf(row)
          } through the edge of a polygon: ` +
            "change the box by less than the walls' clearance, and run before the next change",
        );
      }
    },
  };
}

/** `reach` names the distance within which they were sought, if it is not the stages'. */
export function crowded({ tripletCapacity, pairSlots }: System, reach?: string): string {
  if (pairSlots && !reach) {
    return `a particle touches more than the ${pairSlots.capacity} others that it can remember: part those that overlap, or make them stiffer`;
  }
  const limit = tripletCapacity > 0 && !reach
    ? `over ${tripletCapacity} within the range of triplets`
    : `about ${counted(MOST_IN_A_CELL)} or more`;
  return `a particle has too many neighbors (${limit}): shorten the ${
    reach ?? "cutoff"
  }, or keep the particles from collapsing`;
}

/** The last good step, and the system at fault with its box at that step. */
interface FailureContext {
  readonly step: number;
  readonly index: number;
  readonly space: Space;
}

/** That system's particles at that step, by row. A vacant row's position is NaN. */
export interface LastParticles {
  readonly position: Float64Array;
  nameOf(row: number): string;
}

function failure({ ensemble }: System, { step, index }: FailureContext, what: string, cause: string): RunError {
  return new RunError(
    `${what} in step ${step + 1}${ensemble.describe(index)}: ${cause}. The state at step ${step} can still be read`,
  );
}

export function shrunk(system: System, scene: FailureContext): RunError {
  const bodySize = system.rotors?.bodies?.largestSize ?? 0;
  const [limit, wayOut] = bodySize > system.range
    ? [`twice the largest rigid body (${brief(2 * bodySize)})`, "Use more particles or a lower pressure"]
    : [`two cutoffs (${brief(2 * system.range)})`, "Use more particles, a lower pressure or a shorter cutoff"];
  const cause = `from ${extents(scene.space.box)} it would get narrower than ${limit}. ${wayOut}`;
  return failure(system, scene, "the box shrank too far", cause);
}

export function lostControl(system: System, scene: FailureContext): RunError {
  const names = system.stages.filter(({ control }) => control).map(({ name }) => name).join(" or ") || "the shear";
  const cause = `${names} gets a value that is not finite (NaN or infinite). Lengthen its time constant or shorten dt`;
  return failure(system, scene, "the simulation blew up", cause);
}

/** Nothing unless `reason` is that of an event which cannot take place. */
export function badEvent(system: System, scene: FailureContext, reason: number, culprit: string): RunError | undefined {
  const { types } = system;
  const cause = {
    [HALT.unknownType]: `is given a type beyond ${types - 1}. Give the start more, as in { ...start, types: ${
      types + 1
    } }`,
    [HALT.bondedEvent]:
      "is part of a bonded term, so it can neither divide nor be removed. Limit the stage to other types with only()",
    [HALT.wideDivision]:
      `divides with a separation that is not finite, or is over ${LONGEST_MOVE} of the box. Shorten it`,
  }[reason];
  return cause === undefined ? undefined : failure(system, scene, "an event cannot take place", `${culprit} ${cause}`);
}

/** `why` says what keeps the capacity from growing. */
export function outgrown({ ensemble }: System, step: number, counts: readonly number[], why: string): RunError {
  return new RunError(
    `the particles cannot divide in step ${step + 1}, where they number ${counted(sum(counts))}` +
      `${ensemble.size > 1 ? " in all systems" : ""}: ${why}. The state at step ${step} can still be read`,
  );
}

export function blowUp(
  system: System,
  scene: FailureContext,
  { index, finite }: Clock["culprit"],
  { position, nameOf }: LastParticles,
): RunError {
  const { count, dimension, ensemble, range, stride } = system;
  const { space } = scene;
  const at = (i: number): Float64Array => position.subarray(i * dimension, (i + 1) * dimension);
  const culprit = index % count;
  const distanceTo = (i: number): number => space.distance(at(i), at(culprit));
  const shortenDt = `shorten dt (${brief(ensemble.value(system.dt, scene.index))})`;
  const snapped = overstretched(system, scene, culprit, distanceTo);
  if (snapped) {
    return failure(system, scene, "a bond is overstretched", `${snapped}. Start with shorter bonds, or ${shortenDt}`);
  }

  let nearest = -1;
  let distance = range;
  for (let i = 0; i < count; i++) {
    const gap = distanceTo(i);
    if (i !== culprit && gap < distance) {
      nearest = i;
      distance = gap;
    }
  }
  const limit = Math.min(stride, LONGEST_MOVE * Math.min(...space.periods));
  const fault = finite
    ? `would move more than ${brief(limit)}${stride < Infinity ? ", or is kicked too hard for this step" : ""}`
    : "gets a value that is not finite (NaN or infinite)";
  // Particles that start at one point are parted by a few fixed-point units.
  const gap = distance < 1e-8 * Math.max(...space.periods) ? 0 : distance;
  const neighbor = nearest < 0 ? "" : ` Its nearest neighbor, ${nameOf(nearest)}, is ${brief(gap, 3)} away.`;
  const cause = `${nameOf(culprit)} ${fault}.${neighbor} If particles overlap, space them out; otherwise ${shortenDt}`;
  return failure(system, scene, "the simulation blew up", cause);
}

function overstretched(
  system: System,
  { index, step, space }: FailureContext,
  culprit: number,
  distanceTo: (particle: number) => number,
): string | undefined {
  const { stages, ensemble } = system;
  const { topology: { bond: { members, type } }, nameOf } = startOf(system, index);
  for (let place = members.indexOf(culprit); place >= 0; place = members.indexOf(culprit, place + 1)) {
    const other = members[place ^ 1];
    const own = type[place >> 1];
    const length = distanceTo(other);
    for (const { name, bond, range, types } of stages) {
      if (!bond || types?.includes(own) === false) continue;
      const limit = range === undefined
        ? LONGEST_BOND * Math.min(...space.widths.filter((_, axis) => !space.closed[axis]))
        : ensemble.value(isParam(range) ? range : entriesOf(range)[own], index, step);
      if (length < limit * (1 - 1e-6)) continue;
      const end = range === undefined ? "which is nearly half the box" : `and ${name} ends at ${brief(limit)}`;
      return `${nameOf(culprit)} and ${nameOf(other)} are ${brief(length)} apart, ${end}`;
    }
  }
}
