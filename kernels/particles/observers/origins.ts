/**
 * What displacements and turns are measured from. In id order, each particle has its fixed-point position, the
 * sixteenths that it had travelled, and its heading if it has one.
 */
import { construct, define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { sixteenths } from "../images.ts";
import type { System } from "../system.ts";
import { type Recipe, storeWords } from "./recipe.ts";

export const origins: Wgsl = define("origins", wgsl`var<storage> origins: array<u32>;`);

export function originWidth({ dimension, state }: System): number {
  return dimension * (state.has("heading") ? 3 : 2);
}

/** The origins at the start, from its words. */
export function originWords(system: System, planes: Uint32Array, travelled: Int32Array): Uint32Array<ArrayBuffer> {
  const { layout, dimension, total } = system, width = originWidth(system), words = new Uint32Array(width * total);
  const heading = layout.find("heading");
  for (let axis = 0; axis < dimension; axis++) {
    const position = layout.offset(layout.find("fixed")!, axis), direction = heading && layout.offset(heading, axis);
    for (let i = 0; i < total; i++) {
      words[i * width + axis] = planes[position + 4 * i];
      words[i * width + dimension + axis] = travelled[i * dimension + axis];
      if (direction) words[i * width + 2 * dimension + axis] = planes[direction + 4 * i];
    }
  }
  return words;
}

/** Measures the origins of the present state. */
export function originsRecipe(system: System): Recipe<Uint32Array<ArrayBuffer>> {
  const vectors = [wgsl`p.fixed`, sixteenths(system), ...system.state.has("heading") ? [wgsl`p.heading`] : []];
  return { ...storeWords(system, vectors, system.dimension), finish: ({ words }) => words };
}

function origin(system: System, part: number): Wgsl {
  const first = `(system * ${uint(system.count)} + p.id) * ${uint(originWidth(system))}`;
  return construct(
    "uvec",
    system.space.box.map((_, axis) => wgsl`${origins}[${first} + ${uint(part * system.dimension + axis)}]`),
  );
}

export function firstHeading(system: System): Wgsl {
  return wgsl`bitcast<vec>(${origin(system, 2)})`;
}

/** How far `p` has moved since its origin. */
export function displacement(system: System): Wgsl {
  return define(
    "displacement()",
    wgsl`
    fn displacement() -> vec {
      // The minimum image plus whole periods, so that a short way across the boundary loses no digits.
      let near = between(p.fixed, ${origin(system, 0)});
      let rough = vec(${sixteenths(system)} - bitcast<ivec>(${origin(system, 1)})) / 16;
      return near + PERIOD * round(rough - near / PERIOD);
    }`,
  );
}
