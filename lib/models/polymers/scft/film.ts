/**
 * Walls and external fields. Along an axis of length L, a wall of thickness T and edge width t leaves the density
 *
 *     m(z) = ½ − ½ tanh(4 (|z − L/2| − (L − T)/2) / t)        and adds the field h = (1 − m) χ_wall
 */
import { product, sum } from "../../../../kernels/core/arrays.ts";
import { brief, InputError, quoted } from "../../../../kernels/core/errors.ts";
import { finite, positive, wholeNumber, z } from "../../../../kernels/core/options.ts";
import { type FieldValues, tabulate } from "../../../../kernels/fft/grid.ts";
import { orbits, type SpaceGroup, symmetrized } from "../../../../kernels/polymers/crystals/groups.ts";
import { givenFields } from "../../../../kernels/polymers/crystals/guesses.ts";
import type { LatticeSystem } from "../../../../kernels/polymers/crystals/lattices.ts";
import type { Point } from "../../../../kernels/shapes/vectors.ts";
import type { ExternalFields } from "./problem.ts";

/** Two flat walls, which lie back to back across a face of the cell. The cell's length between them stays fixed. */
export interface Film {
  /** The axis that is normal to the walls, from 0. Default: the last. */
  readonly normal?: number;
  /** T, the thickness of both walls together. The film's is the cell's length less this. */
  readonly thickness: number;
  /** t, the width over which the density falls at a wall. */
  readonly width: number;
  /** χN between each monomer and the wall at the start of the axis. A missing one is 0. */
  readonly bottom?: Readonly<Record<string, number>>;
  /** The same for the other wall. */
  readonly top?: Readonly<Record<string, number>>;
}

const wall = z.record(z.string(), finite).optional();
export const FILM = z.strictObject({
  normal: wholeNumber(0, 2).optional(),
  thickness: positive,
  width: positive,
  bottom: wall,
  top: wall,
});

/** Returns which cell parameters may still relax. */
export function checkFilm(
  caller: string,
  film: Film,
  lattice: LatticeSystem,
  cell: Point,
  relax: readonly boolean[],
  names: readonly string[],
): boolean[] {
  const { normal = lattice.dimension - 1, thickness } = film;
  const refuse = (problem: string): never => {
    throw new InputError(`${caller}: ${problem}`);
  };
  if (normal >= lattice.dimension) {
    refuse(`film.normal is ${normal}, and the axes of a ${lattice.crystal} cell go from 0 to ${lattice.dimension - 1}`);
  }
  if (lattice.forms.some((form) => form[normal].some((entry, axis) => axis !== normal && entry !== 0))) {
    refuse(
      `in a ${lattice.crystal} cell, axis ${normal} is not at right angles to the others: give the film another normal or lattice`,
    );
  }
  const length = cell[lattice.edges[normal]];
  if (thickness >= length) {
    refuse(`film.thickness is ${brief(thickness)}, which leaves no film in a cell of length ${brief(length)}`);
  }
  const unknown = Object.keys({ ...film.bottom, ...film.top }).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    refuse(`a wall of the film has ${quoted(unknown)}, and the monomers are ${names.join(", ")}`);
  }
  return relax.with(lattice.edges[normal], false);
}

export function environmentOf(
  caller: string,
  { film, external, lattice, points, group }: {
    film?: Film;
    external?: Readonly<Record<string, FieldValues>>;
    lattice: LatticeSystem;
    points: Point;
    group?: SpaceGroup;
  },
  names: readonly string[],
  cell: Point,
): ExternalFields | undefined {
  if (!film && !external) return;
  const fields = givenFields(caller, "external", external ?? {}, names, points);
  let mask = tabulate(points, () => 1);
  if (film) {
    const { normal = points.length - 1, thickness, width, bottom = {}, top = {} } = film;
    const L = cell[lattice.edges[normal]];
    if (L / points[normal] > width) {
      throw new InputError(
        `${caller}: the mesh's spacing ${brief(L / points[normal])} is above film.width = ${brief(width)}: use ${
          Math.ceil(4 * L / width)
        } points or so along axis ${normal}`,
      );
    }
    const heights = tabulate(points, (...indices) => indices[normal] / points[normal]);
    mask = heights.map((z) => 0.5 - 0.5 * Math.tanh(4 * (L * Math.abs(z - 0.5) - (L - thickness) / 2) / width));
    names.forEach((name, i) => {
      const [below, above] = [bottom, top].map((chi) => Object.hasOwn(chi, name) ? chi[name] : 0);
      heights.forEach((z, at) => fields[i][at] += (1 - mask[at]) * (z < 0.5 ? below : above));
    });
  }
  const keeps = (values: Float64Array): boolean =>
    symmetrized(values, orbits(group!, points)).every((mean, at) =>
      Math.abs(mean - values[at]) < 1e-6 * (1 + Math.abs(mean))
    );
  if (group && ![mask, ...fields].every(keeps)) {
    throw new InputError(
      `${caller}: the group ${group.name} does not map the walls and external fields to themselves: use a smaller group, or none`,
    );
  }
  return { fields, mask };
}

// A pattern stands upright on the walls if its mean across the film has this share of its variance.
const UPRIGHT = 0.95;

/** The pattern in a film: its composition, and of one that stands upright only the mean across the film. */
export function withoutWalls(film: Film, points: Point, phi: readonly Float64Array[]): Float64Array[] {
  const { normal = points.length - 1 } = film;
  const stride = product(points.slice(normal + 1));
  const columnOf = (at: number): number => at - Math.floor(at / stride) % points[normal] * stride;
  const columnSums = (field: Float64Array): Float64Array => {
    const sums = new Float64Array(field.length);
    field.forEach((x, at) => sums[columnOf(at)] += x);
    return sums;
  };
  const total = phi[0].map((_, at) => Math.max(sum(phi.map((field) => field[at])), 1e-6));
  const heights = columnSums(total);
  return phi.map((field) => {
    const mean = sum(field) / sum(total);
    const variance = (values: Float64Array): number => sum(values.map((x, at) => total[at] * (x - mean) ** 2));
    const sums = columnSums(field);
    const across = field.map((_, at) => sums[columnOf(at)] / heights[columnOf(at)]);
    const composition = field.map((x, at) => x / total[at]);
    return variance(across) > UPRIGHT * variance(composition) ? across : composition;
  });
}
