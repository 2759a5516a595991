import { range } from "../../kernels/core/arrays.ts";
import { InputError } from "../../kernels/core/errors.ts";
import { isArrayData } from "../data/nd_array.ts";
import type { Frame } from "./frame.ts";
import { sphereVolume, STYLES } from "./lammps_atoms.ts";
import { formatColumns, joinPieces } from "./words.ts";

/** A frame as a LAMMPS data file with every digit, in the plainest atom style that holds it; nothing if it is no frame. */
export function formatDataFile(value: unknown): Uint8Array | undefined {
  const frame = (value ?? {}) as Frame;
  if (![frame.id, frame.type, frame.mass, frame.position].every(isArrayData)) return;
  const { box, origin, tilt, types, id, type, mass, position, image, velocity, diameter } = frame;
  const column = (entry: (i: number) => number): Float64Array =>
    new Float64Array(id.data.length).map((_, i) => entry(i));
  const axes = (vectors?: Frame["position"]): Float64Array[] =>
    range(3).map((axis) => column((i) => vectors && axis < box.length ? vectors.data[i * box.length + axis] : 0));

  const masses = new Map<number, number>();
  type.data.forEach((kind: number, i: number) => masses.set(kind, mass.data[i]));
  const ownMasses = mass.data.some((own: number, i: number) => own !== masses.get(type.data[i]));
  const extras = ["molecule", "charge", "diameter"].filter((name) => frame[name]).concat(ownMasses ? ["density"] : []);
  const styles: [string, readonly string[]][] = Object.entries(STYLES);
  const [style, names] = styles.find(([, names]) => extras.every((name) => names.includes(name))) ?? [];
  if (!names) {
    throw new InputError(
      "save: no atom style has molecules or charges beside diameters, or beside masses that differ within a type: " +
        "set molecule and charge to undefined to save the rest",
    );
  }
  const leading = names.map((name) =>
    column((i) => {
      if (name === "density") return mass.data[i] / sphereVolume(diameter?.data[i] ?? 0);
      return ((frame[name] as Frame["id"] | undefined)?.data[i] ?? 0) + Number(name === "type");
    })
  );

  const spheres = style === "sphere";
  const header = [
    "LAMMPS data file written by kickdrift\n",
    `${id.data.length} atoms`,
    `${types} atom types\n`,
    ...[..."xyz"].map((x, k) => `${k < box.length ? `${origin[k]} ${origin[k] + box[k]}` : "-0.5 0.5"} ${x}lo ${x}hi`),
    ...tilt ? [`${tilt.join(" ")} xy xz yz`] : [],
    ...spheres ? [] : ["\nMasses\n", ...range(types).map((kind) => `${kind + 1} ${masses.get(kind) ?? 1}`)],
    ...pairLines(frame),
    `\nAtoms # ${style}\n\n`,
  ];
  return joinPieces([
    header.join("\n"),
    ...formatColumns([...leading, ...axes(position), ...image ? axes(image) : []]),
    ...velocity
      ? ["\nVelocities\n\n", ...formatColumns([leading[0], ...axes(velocity), ...spheres ? axes() : []])]
      : [],
  ]);
}

function pairLines({ lennardJones, pairStyle = "lj/cut", types }: Frame): string[] {
  if (!lennardJones) return [];
  const { epsilon, sigma, cutoff } = lennardJones, matrices = cutoff ? [epsilon, sigma, cutoff] : [epsilon, sigma];
  const line = (a: number, b: number): string => [a + 1, b + 1, ...matrices.map((matrix) => matrix[a][b])].join(" ");
  return [
    `\nPairIJ Coeffs # ${pairStyle}\n`,
    ...range(types).flatMap((a) => range(types).slice(a).map((b) => line(a, b))),
  ];
}
