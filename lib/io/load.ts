import { basename } from "node:path";
import { InputError } from "../../kernels/core/errors.ts";
import { checkOptions, checkValue, z } from "../../kernels/core/options.ts";
import type { NdArray } from "../data/nd_array.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { readNpy } from "./npy.ts";
import { readNpz } from "./npz.ts";
import type { Frame } from "./frame.ts";
import { type AtomStyle, STYLES } from "./lammps/atoms.ts";
import { readDataFile } from "./lammps/data.ts";

/** Options for {@linkcode load}. */
export interface LoadOptions {
  /** For formats that do not state it. Default 3. */
  dimension?: 2 | 3;
  /** For a LAMMPS data file whose `Atoms` line does not name its style. */
  atomStyle?: AtomStyle;
  /** For a file whose name does not tell. */
  format?: "lammps-data";
}

/** Reads a file in the format that its name tells: `*.data`, `*.lmp` and `data.*` are LAMMPS data files. */
export function load(path: `${string}.npy`): Promise<NdArray>;
/** Reads a checkpoint or a record of arrays. */
export function load(path: `${string}.npz`): Promise<Checkpoint & Record<string, NdArray>>;
/** Reads a frame. */
export function load(path: string, options?: LoadOptions): Promise<Frame>;
export async function load(path: string, options?: LoadOptions): Promise<unknown> {
  const name = basename(checkValue("load", "path", z.string(), path));
  const { format, ...checked } = checkOptions("load", {
    dimension: z.literal([2, 3]).default(3),
    atomStyle: z.enum(Object.keys(STYLES) as AtomStyle[]).optional(),
    format: z.literal("lammps-data").optional(),
  }, options);
  if (!format && /\.np[yz]$/i.test(name)) return await (/y$/i.test(name) ? readNpy : readNpz)(path);
  if (!format && !/\.(data|lmp)$|^data\./i.test(name)) {
    throw new InputError(`load: ${path} has no known extension; use .data or .lmp, or give format: "lammps-data"`);
  }
  return await readDataFile(path, checked);
}
