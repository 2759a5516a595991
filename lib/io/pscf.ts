/** PSCF's grid files: a header of keywords and values, then a line for each point, with the first index fastest. */
import { InputError, quoted } from "../../kernels/core/errors.ts";
import { isArrayData } from "../../kernels/core/observer.ts";
import { checkValue, type Domain, POSITIVE, whole, z } from "../../kernels/core/options.ts";
import { type Crystal, CRYSTALS, parameterCount } from "../../kernels/fields/polymers/cells.ts";
import { NdArray } from "../data/nd_array.ts";
import { readText } from "./disk.ts";
import { reverseAxes } from "./vtk.ts";
import { formatColumns, joinPieces, Words } from "./words.ts";

/** The contents of a PSCF grid file. */
export interface PscfGrid {
  /** The crystal system. */
  readonly crystal: Crystal;
  /** The space group's name. It is kept for writing, and not imposed. */
  readonly group: string;
  /** The lengths that define the cell. */
  readonly cellParameters: readonly number[];
  /** wA or φA, in the shape of the mesh. */
  readonly a: NdArray;
  /** wB or φB. */
  readonly b: NdArray;
}

const COUNT = whole(1);
const exactly = (n: number, why: string): Domain => ({ what: `${n} ${why}`, has: (x) => x === n });

/** Reads the fields or densities of a two-monomer system from a PSCF grid file. `scft` takes the result as `start`. */
export async function readPscf(path: string): Promise<PscfGrid> {
  const words = new Words(await readText(checkValue("readPscf", "path", z.string(), path)), path);
  const text = (): string => (words.next() ?? "").replace(/^['"]|['"]$/g, "");
  const keyword = (...names: string[]): string => {
    const word = text(), name = names.find((name) => name.toLowerCase() === word.toLowerCase());
    if (name) return name;
    const hint = /^N_(basis|star)$/i.test(word) ? ": this is a basis file; convert it to a grid file with PSCF" : "";
    throw words.refusal(`expected ${quoted(names[0])}, got ${word ? quoted(word) : "the end of the file"}${hint}`);
  };
  const after = (name: string, domain?: Domain): number => words.number(keyword(name), domain);

  after("format"), words.number("the format's minor version");
  const dimension = after("dim", COUNT);
  keyword("crystal_system");
  const crystal = text().toLowerCase() as Crystal;
  if (!Object.hasOwn(CRYSTALS, crystal) || CRYSTALS[crystal].edges.length !== dimension) {
    const known = Object.entries(CRYSTALS).map(([name, { edges }]) => `${name} (${edges.length}D)`).join(", ");
    throw words.refusal(`the crystal system ${quoted(crystal)} in ${dimension}D is not one of: ${known}`);
  }
  const count = after("N_cell_param", exactly(parameterCount(crystal), `for a ${crystal} cell`));
  keyword("cell_param");
  const cellParameters = Array.from({ length: count }, () => words.number("cell_param", POSITIVE));
  let group = "";
  if (keyword("N_monomer", "group_name") === "group_name") {
    // Older versions put spaces into the name.
    const parts: string[] = [];
    for (let word; (word = text()) && word.toLowerCase() !== "n_monomer" && parts.length < 8;) parts.push(word);
    group = parts.join("_");
  }
  words.number("N_monomer", exactly(2, "for a diblock"));
  keyword("mesh", "ngrid");
  const shape = Array.from({ length: dimension }, () => words.number("mesh", COUNT));
  const values = words.rest(shape.reduce((size, n) => size * n, 2), `two at each of ${shape.join(" × ")} points`);
  const [a, b] = [0, 1].map((column) => {
    const data = values.filter((_, at) => at % 2 === column);
    return new NdArray({ data: reverseAxes({ data, shape: shape.toReversed() }), shape });
  });
  return { crystal, group, cellParameters, a, b };
}

/** Two arrays of an SCFT solution, or those of a grid that was read. */
export function formatPscf(value: unknown, ...names: [string, string]): Uint8Array | undefined {
  const record = Object(value), { crystal, group, cellParameters } = record as PscfGrid;
  const arrays = ("a" in record ? ["a", "b"] : names).map((name) => record[name]);
  if (!arrays.every(isArrayData) || !Object.hasOwn(CRYSTALS, crystal)) return;
  if (/\s/.test(group)) throw new InputError(`save: the group name ${quoted(group)} must have no spaces`);
  const header = Object.entries({
    dim: arrays[0].shape.length,
    crystal_system: crystal,
    N_cell_param: cellParameters.length,
    cell_param: cellParameters.join(" "),
    ...group && { group_name: group },
    N_monomer: 2,
    mesh: arrays[0].shape.join(" "),
  }).map(([keyword, entry]) => `${keyword}\n    ${entry}\n`);
  return joinPieces(["format 1 0\n", ...header, ...formatColumns(arrays.map((array) => reverseAxes(array)))]);
}
