import { counted, InputError, quoted } from "../../kernels/core/errors.ts";
import { checkOptions, checkValue, z } from "../../kernels/core/options.ts";
import { boxOption } from "../../kernels/particles/starts/start.ts";
import { isGzipped, settle } from "./disk.ts";
import { FORMATS, type FrameFormat, frameFormatOf } from "./formats.ts";
import type { Frame } from "./frame.ts";
import { type AtomStyle, STYLES } from "./lammps/atoms.ts";
import { isCutOff, type ReadOptions, type Visit } from "./particles/reader.ts";

/** Options for {@linkcode frames}. */
export interface FramesOptions extends ReadOptions {
  /** For a file whose name does not tell. */
  format?: FrameFormat;
}

export const READ_OPTIONS = {
  format: z.enum(Object.keys(FORMATS) as FrameFormat[]).optional(),
  dimension: z.literal([2, 3]).optional(),
  atomStyle: z.enum(Object.keys(STYLES) as AtomStyle[]).optional(),
  box: boxOption.optional(),
  typeNames: z.array(z.string()).min(1).optional(),
};

/**
 * Goes through a GSD, LAMMPS dump or XYZ trajectory, with one frame in memory at a time. A file that is cut off gives
 * its whole frames and then an error. Where a file has no steps, `step` counts the frames.
 *
 * @example
 * ```ts
 * import { fcc, frames, save } from "../../mod.ts";
 *
 * const path = `${await Deno.makeTempDir()}/crystals.gsd`;
 * await save(path, [1, 1.1].map((density) => fcc({ cells: 2, density })));
 * for await (const { step, box, position } of frames(path)) console.log(step, box, position.shape);
 * ```
 */
export async function* frames(path: string, options?: FramesOptions): AsyncGenerator<Frame & { step: number }, void> {
  const visits = visitor(
    "frames",
    checkValue("frames", "path", z.string(), path),
    checkOptions("frames", READ_OPTIONS, options),
  );
  let index = 0;
  for await (const { step = index, frame } of visits(() => true)) yield { ...frame!, step }, index++;
}

/** The frame of number `choice`, which counts from the end if it is negative. */
export async function oneFrame(path: string, options: FramesOptions, choice: number): Promise<Frame> {
  const visits = visitor("load", path, options);
  const find = async (wanted: number): Promise<Frame | number> => {
    let index = 0;
    try {
      for await (const { step, frame } of visits((index) => index === wanted)) {
        // A data file has one frame, which is read in any case.
        if (frame && (index === wanted || choice === -1)) return step === undefined ? frame : { ...frame, step };
        index++;
      }
    } catch (error) {
      // A frame that was passed over may hold the fault, which reading it in full would name more exactly.
      if (!isCutOff(error)) { for await (const _ of visits((at) => at >= index - 1)); }
      throw error;
    }
    return index;
  };
  const count = await find(choice);
  const found = typeof count === "number" && choice < 0 && count + choice >= 0 ? await find(count + choice) : count;
  if (typeof found !== "number") return found;
  const range = found > 0 ? `: choose a frame from 0 to ${found - 1}, or from -${found} to -1, not ${choice}` : "";
  throw new InputError(`load: ${path} has ${counted(found)} frame${found === 1 ? "" : "s"}${range}`);
}

function visitor(
  caller: string,
  path: string,
  { format = frameFormatOf(path), ...options }: FramesOptions,
): (wanted: (frame: number) => boolean) => AsyncGenerator<Visit> {
  if (!format) {
    const known = Object.values(FORMATS).map(({ endings }) => endings[0]).concat(caller === "load" ? OTHERS : []);
    throw new InputError(
      `${caller}: ${path} has no known extension; use one of ${
        known.join(", ")
      }, or give a format such as "lammps-data"`,
    );
  }
  if (format === "gsd" && isGzipped(path)) {
    throw new InputError(`${caller}: GSD files are read in place: unpack ${path} first`);
  }
  const { read, options: used } = FORMATS[format], { box, dimension } = options;
  const idle = Object.entries(options).find(([name, value]) => value && !["dimension", ...used].includes(name));
  if (idle) {
    throw new InputError(`${caller}: ${quoted(idle[0])} has no meaning for the ${format} file ${path}: leave it out`);
  }
  if (box && dimension && box.length < dimension) {
    throw new InputError(`${caller}: the box ${quoted(box)} needs a third edge in dimension 3`);
  }
  return async function* (wanted) {
    await settle();
    yield* read(path, options, wanted);
  };
}

const OTHERS = [".csv", ".vti", ".npy", ".npz"];
