import { brief } from "../../kernels/core/errors.ts";
import { type ColorScale, stops } from "./colors.ts";
import { dataUrl, DISPLAY, markup, type MediaBundle, PLAIN } from "./html.ts";
import { encodePng } from "./png.ts";

/** Levels of zlib. The highest, 9, takes up to eight times as long as 6 to save a tenth. */
const QUICK = 1;
const SMALL = 6;

/** All that a picture is. */
export interface PictureParts {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint8ClampedArray<ArrayBuffer>;
  readonly span?: number;
  readonly scale?: ColorScale;
}

/**
 * What `picture()` measures. It shows itself in a notebook, and `save` writes it as PNG.
 *
 * @example
 * ```ts
 * import { Picture, picture, vFormation } from "../../mod.ts";
 *
 * await using flock = await vFormation({ start: 15 });
 * const frame: Picture = (await flock.measure({ frame: picture({ size: 64 }) })).frame;
 * const [red, green, blue] = frame.pixels; // of the top left corner
 * const bytes = await frame.png(); // or: save("flock.png", frame)
 * ```
 */
export class Picture {
  /** Private, so that a file of a log takes no columns from its pictures. */
  readonly #parts: PictureParts;

  /** @internal */
  constructor(parts: PictureParts) {
    this.#parts = parts;
  }

  /** In pixels. */
  get width(): number {
    return this.#parts.width;
  }

  /** In pixels. */
  get height(): number {
    return this.#parts.height;
  }

  /** The length that its width stands for, unless the view follows what it shows. */
  get span(): number | undefined {
    return this.#parts.span;
  }

  /** Red, green, blue and opacity for each pixel, row by row from the top. */
  get pixels(): Uint8ClampedArray<ArrayBuffer> {
    return this.#parts.pixels;
  }

  /** What the colours stand for, if anything. */
  get scale(): ColorScale | undefined {
    return this.#parts.scale;
  }

  /** The contents of a PNG file. */
  png(): Promise<Uint8Array<ArrayBuffer>> {
    return encodePng(this, SMALL);
  }

  /** How a notebook shows it. @internal */
  async [DISPLAY](): Promise<MediaBundle> {
    const png = await encodePng(this, QUICK);
    const text = `Picture of ${this.width} × ${this.height} pixels`;
    const { scale } = this;
    const image = markup`<img alt="${text}" src="${dataUrl("image/png", png)}">`;
    const bundle = { "text/plain": text, "image/png": png.toBase64() };
    if (!scale || scale.colormap === "categories") return bundle;
    const [low, high] = scale.range.map((end) => brief(end, 3));
    const colors = stops(scale.colormap).map(([, color]) => color);
    const style = `display:inline-block;width:12em;height:0.8em;background:linear-gradient(90deg,${colors})`;
    const legend = markup`<div class="${PLAIN}">${scale.name}: ${low} <span style="${style}"></span> ${high}</div>`;
    return { ...bundle, "text/html": markup`<div>${image}${legend}</div>`.text };
  }
}
