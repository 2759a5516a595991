/** Legacy VTK files, which ParaView and VisIt read. */
import { InputError, quoted } from "../../kernels/core/errors.ts";
import type { ArrayData } from "../../kernels/core/observer.ts";
import { isArrayData } from "../data/nd_array.ts";
import { formatColumns, joinPieces } from "./words.ts";

/** The same array with its axes in reverse order, as files whose first index runs fastest hold it. */
export function reverseAxes({ data, shape }: ArrayData): Float32Array | Float64Array {
  const [mx, my = 1, mz = 1] = shape,
    reversed = new (data instanceof Float32Array ? Float32Array : Float64Array)(data.length);
  for (let k = 0, at = 0; k < mz; k++) {
    for (let j = 0; j < my; j++) for (let i = 0; i < mx; i++) reversed[at++] = data[(i * my + j) * mz + k];
  }
  return reversed;
}

/** One array, or a record of arrays of one shape with the edges of their `box`. A hexagonal `crystal` is sheared. */
export function formatVtk(value: unknown): Uint8Array | undefined {
  const record = isArrayData(value) ? { values: value } : Object(value);
  const arrays = Object.entries(record).filter((entry): entry is [string, ArrayData] => isArrayData(entry[1]));
  if (arrays.length === 0) return;
  const { shape } = arrays[0][1], box: number[] = Array.isArray(record.box) ? record.box : shape;
  for (const [name, array] of arrays) {
    if (array.shape.join() === shape.join() && shape.length === box.length && shape.length <= 3) continue;
    throw new InputError(
      `save: a VTK file holds one system on one mesh of up to three axes, but ${quoted(name)} has the shape ` +
        `${quoted(array.shape)} in the box ${quoted(box)}`,
    );
  }
  const points = [0, 1, 2].map((axis) => shape[axis] ?? 1), size = arrays[0][1].data.length;
  const [dx, dy, dz] = points.map((n, axis) => (box[axis] ?? 1) / n);
  const sheared = (at: number): string => {
    const i = at % points[0], j = Math.floor(at / points[0]);
    return `${i * dx - j * dy / 2} ${j * dy * Math.sqrt(3) / 2} 0\n`;
  };
  const dimensions = `DIMENSIONS ${points.join(" ")}\n`;
  const geometry = record.crystal === "hexagonal"
    ? [
      `DATASET STRUCTURED_GRID\n${dimensions}POINTS ${size} double\n`,
      Array.from({ length: size }, (_, at) => sheared(at)).join(""),
    ]
    : [`DATASET STRUCTURED_POINTS\n${dimensions}ORIGIN 0 0 0\nSPACING ${dx} ${dy} ${dz}\n`];
  const scalars = arrays.flatMap(([name, array]) => [
    `SCALARS ${encodeURIComponent(name.toWellFormed()) || "values"} ${
      array.data instanceof Float32Array ? "float" : "double"
    } 1\n`,
    "LOOKUP_TABLE default\n",
    ...formatColumns([reverseAxes(array)]),
  ]);
  return joinPieces([
    "# vtk DataFile Version 3.0\nkickdrift\nASCII\n",
    ...geometry,
    `POINT_DATA ${size}\n`,
    ...scalars,
  ]);
}
