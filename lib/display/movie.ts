import { InputError, quoted } from "../../kernels/core/errors.ts";
import { checkOptions, numberIn } from "../../kernels/core/options.ts";
import { Table } from "../data/table.ts";
import { dataUrl, DISPLAY, markup, type MediaBundle } from "../figures/html.ts";
import { Picture, shown } from "../figures/picture.ts";

/**
 * A sequence of pictures, its `frames`, with `fps` of them a second. It plays in a notebook, and `save` writes it as
 * GIF or MP4. Made by {@linkcode movie}.
 *
 * @example
 * ```ts
 * import { movie, Movie, picture, vFormation } from "../../mod.ts";
 *
 * await using flock = await vFormation({ start: 15 });
 * const film: Movie = movie(await flock.run(200, { every: 100, observe: { frame: picture({ size: 64 }) } }));
 * const seconds = film.frames.length / film.fps;
 * ```
 */
export class Movie {
  /** `fps` is the number of pictures a second. @internal */
  constructor(readonly frames: readonly Picture[], readonly fps: number) {}

  /** The contents of a GIF file that loops. */
  async gif(): Promise<Uint8Array> {
    const { GIFEncoder, quantize, applyPalette } = (await import("npm:gifenc@1.0.3")).default;
    const gif = GIFEncoder();
    for (const frame of this.frames) {
      const { pixels, width, height } = await shown(frame);
      const palette = quantize(pixels, 256);
      gif.writeFrame(applyPalette(pixels, palette), width, height, { palette, delay: 1000 / this.fps });
    }
    gif.finish();
    return gif.bytes();
  }

  /** How a notebook shows it. @internal */
  async [DISPLAY](): Promise<MediaBundle> {
    const text = `Movie of ${this.frames.length} pictures`;
    const image = markup`<img alt="${text}" src="${dataUrl("image/gif", await this.gif())}">`;
    return { "text/plain": text, "text/html": image.text, "image/png": (await this.frames.at(-1)!.png()).toBase64() };
  }
}

/**
 * Joins pictures of one size: a list of them, or the log of one system with one column of them. `fps` is 20 by default.
 *
 * @example
 * ```ts
 * import { movie, picture, vFormation } from "../../mod.ts";
 *
 * await using flock = await vFormation({ start: 15 });
 * const log = await flock.run(2000, { every: 500, observe: { frame: picture({ size: 128 }) } });
 * const bytes = await movie(log, { fps: 2 }).gif(); // or: save("flock.gif", log)
 * ```
 */
export function movie(pictures: readonly Picture[] | Table<object>, options?: { fps?: number }): Movie {
  // Viewers slow a GIF down if its frames last less than 20 ms.
  const rate = numberIn({ what: "a number from 0.1 to 50", has: (x) => x >= 0.1 && x <= 50 });
  const { fps } = checkOptions("movie", { fps: rate.default(20) }, options);
  const frames = pictures instanceof Table ? framesOf(pictures as Table) : [pictures].flat();
  if (frames.length === 0 || !frames.every((frame) => frame instanceof Picture)) {
    throw new InputError(`a movie needs pictures from picture(), got ${quoted(pictures)}`);
  }
  const sizes = new Set(frames.map(({ width, height }) => `${width} × ${height}`));
  if (sizes.size > 1) throw new InputError(`a movie needs pictures of one size, got ${[...sizes].join(" and ")}`);
  return new Movie(frames, fps);
}

function framesOf({ columns, rows }: Table): unknown[] {
  const names = columns.filter((name) => rows[0]?.[name] instanceof Picture);
  if (names.length !== 1 || (rows.length > 1 && rows[0].step === rows[1].step)) {
    throw new InputError("a movie needs one picture for each step: choose them with log.filter() and log.column()");
  }
  return rows.map((row) => row[names[0]]);
}
