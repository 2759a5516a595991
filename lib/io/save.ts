import { InputError, quoted } from "../../kernels/core/errors.ts";
import { checkValue, z } from "../../kernels/core/options.ts";
import { Table } from "../data/table.ts";
import { formatGif, formatHtml, formatMp4, formatPng, formatSvg } from "../display/writers.ts";
import { formatCsv } from "./csv.ts";
import { type Contents, writeWhole } from "./disk.ts";
import { formatDataFile } from "./lammps/data_writer.ts";
import { formatNpy } from "./npy.ts";
import { formatNpz } from "./npz.ts";
import { checkedFrame, isFrameLike } from "./particles/checked.ts";
import { formatPscf } from "./pscf.ts";
import { formatVtk } from "./vtk.ts";

interface Writer {
  readonly ending: string;
  /** What it holds, for messages. */
  readonly holds: string;
  /** The file's contents, or nothing if `value` is of another kind. */
  format(value: unknown): Contents | undefined | Promise<Contents | undefined>;
}

const WRITERS: readonly Writer[] = [
  { ending: ".csv", holds: "a table", format: (value) => value instanceof Table ? formatCsv(value) : undefined },
  {
    ending: ".data",
    holds: "a frame of particles",
    format: (value) => isFrameLike(value) ? formatDataFile(checkedFrame(value)) : undefined,
  },
  { ending: ".npy", holds: "an array", format: formatNpy },
  { ending: ".npz", holds: "a checkpoint, a table or a record of arrays", format: formatNpz },
  { ending: ".vtk", holds: "arrays on a mesh", format: formatVtk },
  { ending: ".w.rf", holds: "the fields of an SCFT solution", format: (value) => formatPscf(value, "wA", "wB") },
  { ending: ".c.rf", holds: "the densities of an SCFT solution", format: (value) => formatPscf(value, "phiA", "phiB") },
  { ending: ".png", holds: "a picture", format: formatPng },
  { ending: ".gif", holds: "a list of pictures", format: formatGif },
  { ending: ".mp4", holds: "a list of pictures", format: formatMp4 },
  { ending: ".svg", holds: "a figure", format: formatSvg },
  { ending: ".html", holds: "figures, pictures and tables", format: formatHtml },
];

/** Writes `value` in the format that the file's extension names. A failed write leaves an earlier file whole. */
export async function save(path: string, value: unknown): Promise<void> {
  const name = checkValue("save", "path", z.string(), path).toLowerCase();
  const writer = WRITERS.find(({ ending }) => name.endsWith(ending));
  if (!writer) {
    const known = WRITERS.map(({ ending, holds }) => `${ending} (${holds})`).join(", ");
    throw new InputError(`save: ${path} has no known extension; use one of: ${known}`);
  }
  const contents = await writer.format(value);
  if (contents === undefined) throw new InputError(`save: ${path} can hold ${writer.holds}, got ${quoted(value)}`);
  await writeWhole(path, contents);
}
