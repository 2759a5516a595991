import { brief } from "../../kernels/core/errors.ts";
import { type ColorScale, stops } from "./colors.ts";
import { dataUrl, DISPLAY, markup, type MediaBundle, PLAIN } from "./html.ts";
import type { PictureParts } from "./picture_parts.ts";
import { encodePng } from "./png.ts";

/** Levels of zlib. The highest, 9, takes up to eight times as long as 6 to save a tenth. */
const QUICK = 1;
export const SMALL = 6;

const parts = new WeakMap<Picture, PictureParts>();

export const partsOf = (picture: Picture): PictureParts => parts.get(picture)!;

/** A legend would cover too much of a picture with fewer pixels than this on its longer side, or on its shorter. */
const LEAST_FOR_LEGEND = [200, 60];

function hasLegend({ legend, width, height }: PictureParts): boolean {
  return Boolean(legend) && Math.max(width, height) >= LEAST_FOR_LEGEND[0] &&
    Math.min(width, height) >= LEAST_FOR_LEGEND[1];
}

/** The picture as it is saved and shown. */
export async function shown(picture: Picture): Promise<PictureParts> {
  const own = partsOf(picture);
  return hasLegend(own) ? { ...own, pixels: (await import("./legend/legend.ts")).withBars(own) } : own;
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
  /** Its parts are kept apart, so that a file of a log takes no columns from its pictures. @internal */
  constructor(own: PictureParts) {
    parts.set(this, own);
  }

  /** In pixels. */
  get width(): number {
    return partsOf(this).width;
  }

  /** In pixels. */
  get height(): number {
    return partsOf(this).height;
  }

  /** The length that its width stands for, unless the view follows what it shows or is not to scale. */
  get span(): number | undefined {
    return partsOf(this).span;
  }

  /** Red, green, blue and opacity for each pixel, row by row from the top. They hold no legend. */
  get pixels(): Uint8ClampedArray<ArrayBuffer> {
    return partsOf(this).pixels;
  }

  /** What the colours stand for, if anything. */
  get scale(): ColorScale | undefined {
    return partsOf(this).scale;
  }

  /** The units of its `span` and of its colours, as far as they are known. */
  get units(): { readonly length?: string; readonly color?: string } {
    return partsOf(this).units ?? {};
  }

  /** The contents of a PNG file of its size, with its colour bar and scale bar. */
  async png(): Promise<Uint8Array<ArrayBuffer>> {
    return encodePng(await shown(this), SMALL);
  }

  /** How a notebook shows it. @internal */
  async [DISPLAY](): Promise<MediaBundle> {
    const png = await encodePng(await shown(this), QUICK);
    const text = `Picture of ${this.width} × ${this.height} pixels`;
    const { scale } = this;
    const image = markup`<img alt="${text}" src="${dataUrl("image/png", png)}">`;
    const bundle = { "text/plain": text, "image/png": png.toBase64() };
    if (!scale || scale.colormap === "categories") return bundle;
    if (hasLegend(partsOf(this))) return { ...bundle, "text/html": image.text };
    const [low, high] = scale.range.map((end) => brief(end, 3));
    const colors = stops(scale.colormap).map(([, color]) => color);
    const style = `display:inline-block;width:12em;height:0.8em;background:linear-gradient(90deg,${colors})`;
    const legend = markup`<div class="${PLAIN}">${scale.name}: ${low} <span style="${style}"></span> ${high}</div>`;
    return { ...bundle, "text/html": markup`<div>${image}${legend}</div>`.text };
  }
}
