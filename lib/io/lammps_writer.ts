import { isArrayData } from "../data/nd_array.ts";
import { InputError } from "../../kernels/core/errors.ts";
import type { Frame } from "./frame.ts";
import { formatColumns, joinPieces } from "./words.ts";

/** A frame as a LAMMPS data file of atom style `atomic`, with every digit; nothing if `value` is no frame. */
export function formatDataFile(value: unknown): Uint8Array | undefined {
  const frame = (value ?? {}) as Frame;
  if (![frame.id, frame.type, frame.mass, frame.position].every(isArrayData)) return;
  const { box, origin, tilt, types, id, type, mass, position, image, velocity } = frame, count = id.data.length;
  const extra = (["molecule", "charge", "diameter"] as const).find((name) => frame[name]);
  if (extra) throw new InputError(`save: atom style atomic has no ${extra}: set it to undefined to save the rest`);

  const masses = new Map<number, number>();
  type.data.forEach((kind: number, i: number) => {
    if ((masses.get(kind) ?? mass.data[i]) !== mass.data[i]) {
      throw new InputError(`save: a data file has one mass for each type, but those of type ${kind} differ`);
    }
    masses.set(kind, mass.data[i]);
  });
  const column = (entry: (i: number) => number): Float64Array => new Float64Array(count).map((_, i) => entry(i));
  const axes = ({ data }: Frame["position"]): Float64Array[] =>
    [0, 1, 2].map((axis) => column((i) => axis < box.length ? data[i * box.length + axis] : 0));
  const header = [
    "LAMMPS data file written by kickdrift\n",
    `${count} atoms`,
    `${types} atom types\n`,
    ...[..."xyz"].map((x, k) => `${k < box.length ? `${origin[k]} ${origin[k] + box[k]}` : "-0.5 0.5"} ${x}lo ${x}hi`),
    ...tilt ? [`${tilt.join(" ")} xy xz yz`] : [],
    "\nMasses\n",
    ...Array.from({ length: types }, (_, kind) => `${kind + 1} ${masses.get(kind) ?? 1}`),
    "\nAtoms # atomic\n\n",
  ];
  const ids = column((i) => id.data[i]);
  return joinPieces([
    header.join("\n"),
    ...formatColumns([ids, column((i) => type.data[i] + 1), ...axes(position), ...image ? axes(image) : []]),
    ...velocity ? ["\nVelocities\n\n", ...formatColumns([ids, ...axes(velocity)])] : [],
  ]);
}
