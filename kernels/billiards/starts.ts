/** Between the user's coordinates and a voxel with a position in it. */
import { quoted } from "../core/errors.ts";
import type { ArrayData } from "../core/observer.ts";
import { centerOf, coordinatesOf, type Grid, indexOf } from "./grid.ts";
import { describeBody, refuse, wrap } from "./scene.ts";
import { combine, dot, minus, plus, type Point, unit } from "./vectors.ts";

/** One point for all particles, or one for each: a list, or an array such as `read` gives. */
export type Points = Point | readonly Point[] | ArrayData;

/** Where and how the particles of every replica start. */
export interface BilliardStart {
  /** Default: uniform in free space. */
  position?: Points;
  /** It need not have length 1. Default: isotropic. */
  direction?: Points;
}

export function isPoints(value: unknown): value is Points {
  return Array.isArray(value) ? value.length > 0 : (value as ArrayData | null)?.shape?.length === 2;
}

/** How many points there are, unless one serves all. */
export function lengthOf(points?: Points): number | undefined {
  return points && ("shape" in points ? points.shape[0] : Array.isArray(points[0]) ? points.length : undefined);
}

export function pointOf(points: Points, index: number): Point {
  if (!("shape" in points)) return (Array.isArray(points[0]) ? points[index] : points) as Point;
  return [...points.data.subarray(index * points.shape[1], (index + 1) * points.shape[1])];
}

/** A row of four numbers for each of `count` particles. */
function rows(
  name: string,
  points: Points,
  count: number,
  d: number,
  row: (p: Point, index: number) => Point,
): Float64Array {
  const table = new Float64Array(4 * count), distinct = lengthOf(points) ?? 1;
  for (let index = 0; index < distinct; index++) {
    const point = pointOf(points, index);
    if (!Array.isArray(point) || point.length !== d || !point.every(Number.isFinite)) {
      refuse(`the start ${name} of particle ${index} must be ${d} finite numbers, got ${quoted(point)}`);
    }
    table.set(row(point, index), 4 * index);
  }
  for (let index = distinct; index < count; index++) table.copyWithin(4 * index, 0, 4);
  return table;
}

export function refuseStart(points: Points, index: number, where: string): never {
  refuse(`particle ${index} would start at ${quoted(pointOf(points, index))}, ${where}: move it into free space`);
}

/** The contents of `origins`. A start may be up to `tolerance` inside a surface. */
export function originRows(grid: Grid, positions: Points, count: number, tolerance: number): Float64Array {
  const { scene: { dimension, periodic, bodies }, counts, duals, origin, starts, owners, centers } = grid;
  return rows("position", positions, count, dimension, (position, index) => {
    const nearest = duals.map((dual) => Math.round(dot(dual, minus(position, origin))));
    const at = nearest.map((i, k) => periodic[k] ? i : Math.min(Math.max(i, 0), counts[k] - 1));
    const voxel = indexOf(grid, at), x = minus(position, centerOf(grid, at));
    for (let entry = starts[voxel]; entry < starts[voxel + 1]; entry++) {
      const body = bodies[owners[entry]], q = x.map((value, k) => value - centers[entry * dimension + k]);
      if (body.shape.distance(q, body.params) < -tolerance) {
        refuseStart(positions, index, `${body.shape.confines ? "beyond" : "inside"} ${describeBody(body)}`);
      }
    }
    if (at.some((i, k) => i !== nearest[k])) refuseStart(positions, index, "outside the table");
    return [x[0], x[1], x[2] ?? 0, voxel];
  });
}

/** The contents of `headings`. */
export function headingRows(dimension: number, directions: Points, count: number): Float64Array {
  return rows("direction", directions, count, dimension, (direction, index) => {
    return direction.some((x) => x !== 0)
      ? unit(direction)
      : refuse(`the start direction of particle ${index} is zero`);
  });
}

/** Unwrapped positions begin where the user said, or else within the user's cell. */
export function locate(grid: Grid, given: Point | undefined, origin: Point, displacement: Point): number[] {
  const { scene } = grid, center = centerOf(grid, coordinatesOf(grid, origin[3])), start = plus(center, origin);
  const away = minus(given ?? wrap(scene, start), start);
  const cells = scene.duals.map((dual) => Math.round(dot(dual, away)));
  return plus(plus(center, combine(cells, scene.edges)), displacement);
}
