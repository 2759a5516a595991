// @ts-types="npm:@types/d3-scale-chromatic@3.1.0"
import * as d3 from "npm:d3-scale-chromatic@3.1.1";
import { finite, z } from "../../kernels/core/options.ts";
import { type Palette, TWO_SIDED } from "../../kernels/render/paint.ts";

/** A colour map. `"cyclic"` suits angles, `"diverging"` signed values, and `"categories"` whole numbers. */
export type Colormap = "viridis" | "magma" | "turbo" | "diverging" | "cyclic" | "categories";

/** How values become colours. */
export interface ColorOptions {
  /** By default one that suits the quantity. */
  colormap?: Colormap;
  /** The values at the two ends of the colour map. By default they follow the data; fix them for a movie. */
  range?: readonly [number, number];
}

/** What the colours of a picture stand for. */
export interface ColorScale extends Required<ColorOptions> {
  /** The quantity. */
  readonly name: string;
}

export type Rgb = readonly number[];

export const CATEGORIES: readonly string[] = d3.schemeCategory10;

const MAPS: Record<Colormap, (t: number) => string> = {
  viridis: d3.interpolateViridis,
  magma: d3.interpolateMagma,
  turbo: d3.interpolateTurbo,
  diverging: (t) => d3.interpolateRdBu(1 - t),
  cyclic: d3.interpolateRainbow,
  categories: (t) => CATEGORIES[Math.round(t * 255) % CATEGORIES.length],
};

export const colorOptions = () => ({
  colormap: z.enum(Object.keys(MAPS) as Colormap[]).optional(),
  range: z.tuple([finite, finite]).refine(([low, high]) => low < high, "must go from low to high").optional(),
});

/** Reads the two forms that d3 writes: `#rrggbb` and `rgb(r, g, b)`. */
export function rgb(css: string): Rgb {
  return css.startsWith("#") ? [...Uint8Array.fromHex(css.slice(1))] : css.match(/\d+/g)!.map(Number);
}

/** The colour of a whole number. */
export const category = (value: number): Rgb => rgb(CATEGORIES[Math.abs(Math.round(value) || 0) % CATEGORIES.length]);

const palettes: Partial<Record<Colormap, Rgb[]>> = {};

function colorsOf(colormap: Colormap): Rgb[] {
  if (colormap === "categories") return CATEGORIES.map(rgb);
  return palettes[colormap] ??= Array.from({ length: 256 }, (_, k) => rgb(MAPS[colormap](k / 255)));
}

export function packed(colors: readonly Rgb[]): Uint32Array<ArrayBuffer> {
  return new Uint32Array(Uint8Array.from(colors.flatMap((color) => [...color, 255])).buffer);
}

/** For the GPU, which colours a picture as {@linkcode scaleFor} and {@linkcode painter} would. */
export function paletteFor({ colormap, range }: ColorOptions): Palette {
  return {
    colors: packed(colormap ? colorsOf(colormap) : [...colorsOf("viridis"), ...colorsOf("diverging")]),
    categories: colormap === "categories",
    centered: !range && (colormap ?? "diverging") === "diverging",
    twoSided: !colormap,
  };
}

export function painter({ colormap, range: [low, high] }: ColorScale): (value: number) => Rgb {
  if (colormap === "categories") return category;
  const palette = colorsOf(colormap);
  return (value) => palette[Math.min(Math.max(Math.round(255 * (value - low) / (high - low)) || 0, 0), 255)];
}

/** Evenly spaced colours of a map, each with its place from 0 to 1. */
export function stops(colormap: Colormap): [number, string][] {
  return Array.from({ length: 17 }, (_, k) => [k / 16, MAPS[colormap](k / 16)]);
}

/** The least and greatest finite value, moved apart if they are equal. */
export function extent(values: Iterable<number>): [number, number] {
  let low = Infinity;
  let high = -Infinity;
  for (const value of values) {
    if (Number.isFinite(value)) {
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }
  if (low < high) return [low, high];
  const half = Math.abs(low) / 2 || 0.5;
  return low === high ? [low - half, low + half] : [0, 1];
}

/** Values on both sides of zero get a diverging map with zero in its middle. */
export function scaleFor(name: string, values: Iterable<number>, { colormap, range }: ColorOptions): ColorScale {
  const [low, high] = range ?? extent(values);
  const reach = Math.max(-low, high);
  colormap ??= Math.min(-low, high) > TWO_SIDED * reach ? "diverging" : "viridis";
  return {
    name,
    colormap,
    range: !range && colormap === "diverging" && low * high < 0 ? [-reach, reach] : [low, high],
  };
}
