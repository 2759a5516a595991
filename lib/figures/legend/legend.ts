/** A picture's scale bar and colour bar. They lie in its lower corners, so that it keeps its size. */
import { brief } from "../../../kernels/core/errors.ts";
import { withUnit } from "../../../kernels/core/units.ts";
import { Canvas } from "../canvas.ts";
import { type ColorScale, painter, type Rgb } from "../colors.ts";
import type { PictureParts } from "../picture_parts.ts";
import { barLength } from "../scale_bar.ts";
import { widthOf, write } from "./lettering.ts";

const TEXT: Rgb = [34, 34, 34];
const PAPER: Rgb = [255, 255, 255];
/** How well the plate behind a bar hides the picture. */
const PLATE_OPACITY = 0.85;

function fill(canvas: Canvas, [left, top, right, bottom]: number[], colorAt: (x: number) => Rgb, opacity = 1): void {
  canvas.within(left, top, right, bottom, (x, _, pixel) => canvas.paint(pixel, colorAt(x), opacity));
}

/** With as many digits as tell them apart. */
function endsOf([low, high]: readonly number[]): string[] {
  const digits = 2 + Math.ceil(Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low)));
  return [low, high].map((end) => brief(end, Math.min(Math.max(digits, 3), 15)).replaceAll("-", "−"));
}

function shortened(words: string, size: number, room: number): string {
  const letters = [...words.trim().replace(/\s+/g, " ")];
  let length = Math.min(letters.length, room);
  const start = (): string => letters.slice(0, length).join("") + (length < letters.length ? "…" : "");
  while (length > 0 && widthOf(start(), size) > room) length--;
  return start();
}

function colorBar(canvas: Canvas, scale: ColorScale, unit: string | undefined, size: number): void {
  const gap = Math.round(size / 2);
  const name = shortened(withUnit(scale.name, unit), size, Math.round(canvas.width / 2));
  const [low, high] = endsOf(scale.range);
  const length = Math.round(Math.max(8 * size, widthOf(name, size), widthOf(`${low}   ${high}`, size)));
  const right = canvas.width - gap;
  const left = right - length;
  const baseline = canvas.height - gap;
  const bottom = baseline - size;
  const top = bottom - Math.round(0.7 * size);
  fill(canvas, [left - gap, top - size - gap, canvas.width, canvas.height], () => PAPER, PLATE_OPACITY);
  const colorOf = painter({ ...scale, range: [left + 0.5, right - 0.5] });
  fill(canvas, [left, top, right, bottom], colorOf);
  write(canvas, name, left + (length - widthOf(name, size)) / 2, top - Math.round(0.4 * size), size, TEXT);
  write(canvas, low, left, baseline, size, TEXT);
  write(canvas, high, right - widthOf(high, size), baseline, size, TEXT);
}

function scaleBar(canvas: Canvas, span: number, unit: string | undefined, size: number): void {
  const gap = Math.round(size / 2);
  const length = barLength(span);
  const words = `${brief(length, 3)} ${unit ?? ""}`.trim();
  const pixels = Math.round(length / span * canvas.width);
  const bottom = canvas.height - gap;
  const top = bottom - Math.round(size / 4);
  const width = Math.max(pixels, widthOf(words, size));
  fill(canvas, [0, top - size - gap, width + 2 * gap, canvas.height], () => PAPER, PLATE_OPACITY);
  fill(canvas, [gap, top, gap + pixels, bottom], () => TEXT);
  write(canvas, words, gap + (width - widthOf(words, size)) / 2, top - Math.round(0.4 * size), size, TEXT);
}

export function withBars({ width, height, pixels, span, scale, units }: PictureParts): Uint8ClampedArray<ArrayBuffer> {
  const canvas = new Canvas(width, height);
  canvas.pixels.set(pixels);
  const size = Math.max(Math.round(Math.min(Math.max(width, height) / 38, Math.min(width, height) / 14)), 9);
  if (span) scaleBar(canvas, span, units?.length, size);
  if (scale && scale.colormap !== "categories") colorBar(canvas, scale, units?.color, size);
  return canvas.pixels;
}
