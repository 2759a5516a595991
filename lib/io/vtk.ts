/** Legacy VTK files, which ParaView and VisIt read. */
import { meshOf, reverseAxes } from "./mesh.ts";
import { formatColumns } from "./text/columns.ts";

/** What {@linkcode meshOf} takes. A hexagonal `crystal` is sheared. */
export function formatVtk(value: unknown): string[] | undefined {
  const mesh = meshOf(value);
  if (!mesh) return;
  const { arrays, points, spacing: [dx, dy, dz], origin, hexagonal } = mesh, size = arrays[0][1].data.length;
  const sheared = (at: number): string => {
    const i = at % points[0], j = Math.floor(at / points[0]);
    return `${i * dx - j * dy / 2} ${j * dy * Math.sqrt(3) / 2} 0\n`;
  };
  const dimensions = `DIMENSIONS ${points.join(" ")}\n`;
  const geometry = hexagonal
    ? [
      `DATASET STRUCTURED_GRID\n${dimensions}POINTS ${size} double\n`,
      Array.from({ length: size }, (_, at) => sheared(at)).join(""),
    ]
    : [`DATASET STRUCTURED_POINTS\n${dimensions}ORIGIN ${origin.join(" ")}\nSPACING ${dx} ${dy} ${dz}\n`];
  const scalars = arrays.flatMap(([name, array]) => [
    `SCALARS ${encodeURIComponent(name.toWellFormed()) || "values"} ${
      array.data instanceof Float32Array ? "float" : "double"
    } 1\n`,
    "LOOKUP_TABLE default\n",
    ...formatColumns([reverseAxes(array)]),
  ]);
  return [
    "# vtk DataFile Version 3.0\nkickdrift\nASCII\n",
    ...geometry,
    `POINT_DATA ${size}\n`,
    ...scalars,
  ];
}
