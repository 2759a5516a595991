import { InputError, quoted } from "../../kernels/core/errors.ts";
import { checkOptions, checkValue, z } from "../../kernels/core/options.ts";
import { Table } from "../data/table.ts";
import { formatGif, formatHtml, formatMp4, formatPng, formatSvg } from "../display/writers.ts";
import { formatCsv } from "./csv.ts";
import { type Contents, isGzipped, writeWhole } from "./disk.ts";
import { FORMATS, type FrameFormat, frameFormatOf, plainName } from "./formats.ts";
import { formatFrames } from "./frames_writer.ts";
import { formatNpy } from "./npy.ts";
import { formatNpz } from "./npz.ts";
import { formatPscf } from "./pscf.ts";
import { formatVti } from "./vti/writer.ts";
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
  { ending: ".npy", holds: "an array", format: formatNpy },
  { ending: ".npz", holds: "a checkpoint, a table or a record of arrays", format: formatNpz },
  { ending: ".vti", holds: "arrays on a mesh", format: formatVti },
  { ending: ".vtk", holds: "arrays on a mesh", format: formatVtk },
  { ending: ".w.rf", holds: "the fields of an SCFT solution", format: (value) => formatPscf(value, "wA", "wB") },
  { ending: ".c.rf", holds: "the densities of an SCFT solution", format: (value) => formatPscf(value, "phiA", "phiB") },
  { ending: ".png", holds: "a picture", format: formatPng },
  { ending: ".gif", holds: "a list of pictures", format: formatGif },
  { ending: ".mp4", holds: "a list of pictures", format: formatMp4 },
  { ending: ".svg", holds: "a figure", format: formatSvg },
  { ending: ".html", holds: "figures, pictures and tables", format: formatHtml },
];

/** Options for {@linkcode save}. */
export interface SaveOptions {
  /** For a file of particles whose name does not tell. */
  format?: FrameFormat;
}

const FRAME_FORMATS = Object.keys(FORMATS) as FrameFormat[];

function frameWriter(format: FrameFormat): Writer {
  const holds = format === "lammps-data" ? "a frame of particles" : "a frame of particles or a list of them";
  return { ending: FORMATS[format].endings[0], holds, format: (value) => formatFrames(format, value) };
}

/**
 * Writes `value` in the format that the file's extension names, and gzips text if `.gz` follows that. A failed write
 * leaves an earlier file whole.
 *
 * @example
 * ```ts
 * import { fcc, save, Table } from "../../mod.ts";
 *
 * const folder = await Deno.makeTempDir();
 * await save(`${folder}/crystal.xyz`, fcc({ cells: 2, density: 1 }));
 * await save(`${folder}/log.csv.gz`, new Table(["kT"], [{ kT: 1.44 }]));
 * ```
 */
export async function save(path: string, value: unknown, options?: SaveOptions): Promise<void> {
  const name = plainName(checkValue("save", "path", z.string(), path));
  const { format } = checkOptions("save", { format: z.enum(FRAME_FORMATS).optional() }, options);
  const named = format ?? frameFormatOf(path),
    other = format ? undefined : WRITERS.find(({ ending }) => name.endsWith(ending));
  const writer = other ?? (named && frameWriter(named));
  if (!writer) {
    const known = [...FRAME_FORMATS.map(frameWriter), ...WRITERS].map(({ ending, holds }) => `${ending} (${holds})`);
    throw new InputError(`save: ${path} has no known extension; use one of: ${known.join(", ")}`);
  }
  const contents = await writer.format(value);
  if (contents === undefined) throw new InputError(`save: ${path} can hold ${writer.holds}, got ${quoted(value)}`);
  if (typeof contents === "function" && isGzipped(path)) {
    throw new InputError(`save: ${writer.ending} files are not gzipped: drop .gz from ${path}`);
  }
  await writeWhole(path, contents);
}
