import { basename } from "node:path";
import { InputError } from "../../kernels/core/errors.ts";
import { checkOptions, checkValue, z } from "../../kernels/core/options.ts";
import { readLines, sizeOf } from "./disk.ts";
import type { Frame } from "./frame.ts";
import { type AtomStyle, STYLES } from "./lammps_atoms.ts";
import { DataFileReader } from "./lammps_data.ts";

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
export async function load(path: string, options?: LoadOptions): Promise<Frame> {
  const name = basename(checkValue("load", "path", z.string(), path));
  const { format, ...checked } = checkOptions("load", {
    dimension: z.literal([2, 3]).default(3),
    atomStyle: z.enum(Object.keys(STYLES) as AtomStyle[]).optional(),
    format: z.literal("lammps-data").optional(),
  }, options);
  if (!format && !/\.(data|lmp)$|^data\./i.test(name)) {
    throw new InputError(`load: ${path} has no known extension; use .data or .lmp, or give format: "lammps-data"`);
  }
  const reader = new DataFileReader(path, await sizeOf(path), checked);
  for await (const lines of readLines(path)) for (const line of lines) reader.read(line);
  return reader.finish();
}
