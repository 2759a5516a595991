/** Periodic meshes. Point (i, j, k) lies at (i Lx/mx, j Ly/my, k Lz/mz) and has the flat index (i my + j) mz + k. */
import { product, sum } from "../core/arrays.ts";
import { counted, extents, InputError, quoted } from "../core/errors.ts";
import { positive, satisfying, wholeNumber, z } from "../core/options.ts";
import type { Precision } from "../core/precision.ts";
import { define, uint, type Wgsl, wgsl } from "../core/wgsl.ts";

/** A rectangular periodic mesh in one to three dimensions. */
export interface Grid {
  /** The number of points along each axis. */
  readonly points: readonly number[];
  /** The length of each edge. */
  readonly box: readonly number[];
}

/** A field's values: one number, all of them in flat order, or a function of position. */
export type FieldValues =
  | number
  | ArrayLike<number>
  | { readonly data: ArrayLike<number>; readonly shape?: readonly number[] }
  | ((x: number, y: number, z: number) => number);

const AXES = "must have one to three entries";
export const points = z.array(wholeNumber(1)).min(1, AXES).max(3, AXES);
export const gridWith = <Edge>(edge: z.ZodType<Edge, Edge>) =>
  z.strictObject({ points, box: z.array(edge) })
    .refine(({ points, box }) => points.length === box.length, "must have as many box edges as mesh sizes");
export const grid = gridWith(positive);
export const precision = z.enum(["f32", "f64"]).default("f32");

export function isList(value: unknown): value is ArrayLike<number> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

export const fieldValues = satisfying<FieldValues>(
  "a number, an array or a function of position",
  (value) => ["number", "function"].includes(typeof value) || isList(value) || isList(Object(value).data),
);

export function requireFinite(
  what: string,
  data: ArrayLike<number>,
  shape: readonly number[],
  precision: Precision,
): void {
  if (data.length !== product(shape)) {
    const needed = `${shape.join(" × ")} points need ${counted(product(shape))}`;
    throw new InputError(`${what} has ${counted(data.length)} values, and ${needed}`);
  }
  // From here on a number rounds to infinity.
  const limit = precision === "f64" ? Infinity : 2 ** 128 - 2 ** 103;
  for (let at = 0; at < data.length; at++) {
    if (typeof data[at] === "number" && Math.abs(data[at]) < limit) continue;
    throw new InputError(`${what} must hold finite numbers, got ${quoted(data[at])} at index ${at}`);
  }
}

/** Calls `visit` with the indices of each point, in flat order. Missing axes have the index 0. */
export function tabulate(points: readonly number[], visit: (i: number, j: number, k: number) => number): Float64Array {
  const [mx, my = 1, mz = 1] = points;
  const values = new Float64Array(mx * my * mz);
  for (let i = 0, at = 0; i < mx; i++) {
    for (let j = 0; j < my; j++) for (let k = 0; k < mz; k++) values[at++] = visit(i, j, k);
  }
  return values;
}

/** The field at every point of the grid. `what` names it in errors. The last argument shifts the points, in cells. */
export function sample(
  what: string,
  field: FieldValues,
  { points, box }: Grid,
  precision: Precision,
  [di = 0, dj = 0, dk = 0]: readonly number[] = [],
): Float64Array {
  const [dx, dy = 0, dz = 0] = box.map((edge, axis) => edge / points[axis]);
  const edges = (shape: readonly number[]): string => shape.filter((n) => n > 1).join();
  const { shape = [] } = Object(field);
  if (shape.length > 1 && edges(shape) !== edges(points)) {
    throw new InputError(`${what} has the shape ${quoted(shape)}, and the mesh is ${quoted(points)}`);
  }
  let values: ArrayLike<number>;
  if (typeof field === "number") values = tabulate(points, () => field);
  else if (typeof field === "function") {
    values = tabulate(points, (i, j, k) => field((i + di) * dx, (j + dj) * dy, (k + dk) * dz));
  } else values = isList(field) ? field : field.data;
  requireFinite(what, values, points, precision);
  return new Float64Array(values);
}

export function meanOf(values: Float64Array): number {
  return sum(values) / values.length;
}

/** k² along one axis, for each index of the transform. */
export function squaredWavenumbers(n: number, edge: number): Float64Array {
  return Float64Array.from({ length: n }, (_, j) => (2 * Math.PI * Math.min(j, n - j) / edge) ** 2);
}

/** WGSL functions from a flat index to `indicesOf` and to the signed `frequenciesOf` of smallest magnitude. */
export function indexing(points: readonly number[]): { indicesOf: Wgsl; frequenciesOf: Wgsl } {
  const [mx, my = 1, mz = 1] = points;
  const mesh = `vec3u(${[mx, my, mz].map(uint).join(", ")})`;
  const indicesOf = define(
    "indicesOf",
    wgsl`fn indicesOf(point: u32) -> vec3u { return point / vec3u(${uint(my * mz)}, ${uint(mz)}, 1u) % ${mesh}; }`,
  );
  const frequenciesOf = define(
    "frequenciesOf",
    wgsl`
    fn frequenciesOf(point: u32) -> vec3i {
      let index = ${indicesOf}(point);
      return vec3i(index) - vec3i(select(vec3u(), ${mesh}, 2u * index > ${mesh}));
    }`,
  );
  return { indicesOf, frequenciesOf };
}

export function describeGrid({ points, box }: Grid): string {
  return `${extents(points)} points in a box of ${extents(box)}`;
}
