/** The formats of files that hold particles. */
import { basename } from "node:path";
import { isGzipped, type OpenFile, type Pieces } from "./disk.ts";
import type { Frame } from "./frame.ts";
import { GsdAppender } from "./gsd/appender.ts";
import { readGsd } from "./gsd/reader.ts";
import { chunksOf } from "./gsd/writer.ts";
import { readDataFile } from "./lammps/data.ts";
import { readDump } from "./lammps/dump.ts";
import { formatDump } from "./lammps/dump_writer.ts";
import type { Reader, ReadOptions } from "./particles/reader.ts";
import { readXyz } from "./xyz/reader.ts";
import { formatXyz } from "./xyz/writer.ts";

/** The formats that hold frames of particles. */
export type FrameFormat = "gsd" | "lammps-data" | "lammps-dump" | "xyz";

/** Writes one file, frame by frame. It holds no handle in between. */
export interface Appender {
  /** Cuts the file back to its first `frames` frames, which a text file has up to `end`. `next` will follow them. */
  resume(file: OpenFile, kept: { frames: number; end: number }, next: Frame): Promise<void>;
  /** Returns the file's size. */
  append(file: OpenFile, frame: Frame): Promise<number>;
}

interface Format {
  readonly endings: readonly string[];
  /** LAMMPS users also write data.melt and dump.melt. */
  readonly beginning?: string;
  readonly read: Reader;
  /** Those that it has a use for, besides `dimension`. */
  readonly options: readonly (keyof ReadOptions)[];
  /** For a text format that holds any number of frames. */
  readonly text?: (frame: Frame) => Iterable<string>;
}

export const FORMATS: Readonly<Record<FrameFormat, Format>> = {
  "gsd": { endings: [".gsd"], read: readGsd, options: [] },
  "lammps-data": {
    endings: [".data", ".lmp"],
    beginning: "data.",
    options: ["atomStyle"],
    async *read(path, options) {
      const frame = await readDataFile(path, options);
      yield { count: frame.id.shape[0], frame };
    },
  },
  "lammps-dump": {
    endings: [".lammpstrj", ".dump", ".lammpsdump"],
    beginning: "dump.",
    read: readDump,
    options: ["typeNames"],
    text: formatDump,
  },
  "xyz": { endings: [".xyz", ".extxyz"], read: readXyz, options: ["box", "typeNames"], text: formatXyz },
};

/** A file's name in small letters, without its folder and without `.gz`. */
export function plainName(path: string): string {
  return basename(isGzipped(path) ? path.slice(0, -3) : path).toLowerCase();
}

export function frameFormatOf(path: string): FrameFormat | undefined {
  const name = plainName(path), formats = Object.entries(FORMATS) as [FrameFormat, Format][];
  const found = formats.find(([, { endings }]) => endings.some((ending) => name.endsWith(ending))) ??
    formats.find(([, { beginning }]) => beginning && name.startsWith(beginning));
  return found?.[0];
}

/** Frames for GSD must be centred. */
export function appenderFor(format: FrameFormat): Appender {
  const { text } = FORMATS[format];
  if (text) return textAppender(text);
  const gsd = new GsdAppender();
  return {
    resume: (file, { frames }, next) => gsd.resume(file, frames, chunksOf(next)),
    append: (file, frame) => gsd.append(file, chunksOf(frame)),
  };
}

function textAppender(text: (frame: Frame) => Pieces): Appender {
  let size = 0;
  return {
    async resume(file, { end }) {
      // The reader counts a line end that the file's last line may lack.
      const lacking = (await file.read(end - 1, 1)).length === 0;
      if (lacking) await file.write(end - 1, ["\n"]);
      await file.truncate(size = end);
    },
    append: async (file, frame) => size = await file.write(size, text(frame)),
  };
}
