/**
 * A field with no flux through a wall continues evenly beyond it, as a cosine series. One with a fixed value continues
 * oddly, as a sine series, once a lift is taken off: the straight line between its values at the two walls,
 * or else its value at the only wall that has one.
 */
import { InputError, quoted } from "../../../core/errors.ts";
import type { Param } from "../../../core/parameters.ts";
import { difference, type Expression, number, product, quotient, sum, symbol } from "../../../formula/algebra.ts";
import { bothWalls, wallBit } from "../../field_mesh.ts";
import { type Equation, type EquationWalls, isWallCondition, type WallCondition } from "../equation.ts";

/** The coordinates as they stand in a lift. Unlike `x`, which may be part of anything, their slopes are known. */
export const WALL_DISTANCES: readonly Expression[] = [..."xyz"].map((axis) => symbol(`#wall ${axis}`, true));

export interface FieldWalls {
  /** The walls at which the value is fixed. */
  readonly odd: number;
  readonly lift: Expression;
}

const conditionsIn = (wall: EquationWalls["x"]): WallCondition[] =>
  isWallCondition(wall) ? [wall] : Object.values(wall ?? {});

/** What holds at the lower and at the upper wall. */
const sidesOf = (condition: WallCondition): ("noFlux" | Param)[] =>
  Array.isArray(condition) ? condition : [condition, condition] as ("noFlux" | Param)[];

/** For each axis, after how many copies of the mesh and its mirror image all fields repeat. */
export function mirrorCopies({ walls = {} }: Equation, dimension: number): number[] {
  const axes = [walls.x, walls.y, walls.z];
  const beyond = axes.findIndex((wall, axis) => wall !== undefined && axis >= dimension);
  if (beyond >= 0) {
    throw new InputError(`equation: there are walls along ${"xyz"[beyond]}, and the mesh has no such axis`);
  }
  return axes.slice(0, dimension).map((wall) => {
    if (wall === undefined) return 1;
    const pairs = conditionsIn(wall).map(sidesOf);
    return pairs.some(([lower, upper]) => (lower === "noFlux") !== (upper === "noFlux")) ? 4 : 2;
  });
}

/** The values at the walls, with names for their columns in case they are swept. */
export function wallValues({ walls = {} }: Equation): { name: string; param: Param }[] {
  return Object.entries(walls).flatMap(([axis, wall]) =>
    conditionsIn(wall).flat().flatMap((param) => param === "noFlux" ? [] : [{ name: `${axis}Wall`, param }])
  );
}

function conditionOf({ walls = {}, rates }: Equation, axis: "x" | "y" | "z", field: string): WallCondition | undefined {
  const wall = walls[axis];
  if (wall === undefined || isWallCondition(wall)) return wall;
  const stranger = Object.keys(wall).find((name) => !Object.hasOwn(rates, name));
  if (stranger !== undefined) {
    throw new InputError(`equation: walls.${axis} names ${quoted(stranger)}, which has no rate`);
  }
  if (Object.hasOwn(wall, field)) return wall[field];
  throw new InputError(`equation: walls.${axis} says nothing of ${quoted(field)}: give it "noFlux" or a value`);
}

/** `constant` makes a symbol for a value, given a key for it. */
export function fieldWalls(
  equation: Equation,
  field: string,
  part: string | undefined,
  edges: readonly Expression[],
  constant: (key: string, value: Param) => Expression,
): FieldWalls {
  let odd = 0;
  const ends: Param[][] = [];
  let lift = number(0);
  if (!Object.hasOwn(equation.rates, field)) return { odd, lift };
  for (const [axis, name] of (["x", "y", "z"] as const).entries()) {
    const condition = conditionOf(equation, name, field);
    if (condition === undefined) continue;
    const sides = sidesOf(condition);
    const values = sides.filter((side) => side !== "noFlux");
    if (values.length === 0) {
      // No flow goes through the wall, and it slips along it.
      if (part === name) odd |= bothWalls(axis);
      continue;
    }
    if (part && "xyz".includes(part)) {
      throw new InputError(
        `equation: walls.${name} of the vector ${quoted(field)} must be "noFlux", which lets it slip`,
      );
    }
    ends.push(values);
    for (const side of [0, 1]) if (sides[side] !== "noFlux") odd |= wallBit(axis, side);
    if (ends.length > 1 && new Set(ends.flat()).size > 1) {
      const wayOut = 'give all those walls one value, or make those of all axes but one "noFlux"';
      throw new InputError(`equation: the values of ${quoted(field)} differ where its walls meet: ${wayOut}`);
    }
    if (part === "im") continue;
    const [lower, upper] = values.map((value, side) => constant(`#wall ${field} ${side}`, value));
    const slope = values[0] === values.at(-1) ? number(0) : quotient(difference(upper, lower), edges[axis]);
    lift = sum(lower, product(slope, WALL_DISTANCES[axis]));
  }
  return { odd, lift };
}
