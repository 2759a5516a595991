/** Words in a picture. Saving one must need no download and no permission, so the outlines of the letters are built in. */
import type { Canvas } from "../canvas.ts";
import type { Rgb } from "../colors.ts";
import { EM, GLYPHS } from "./glyphs.ts";

/** Each row of pixels is sampled along this many lines. */
const LINES = 4;
/** A curve is drawn as this many straight pieces. */
const PIECES = 4;

const glyphOf = (letter: string): readonly [number, string] => GLYPHS[letter] ?? GLYPHS["?"];

export function widthOf(words: string, size: number): number {
  return [...words].reduce((width, letter) => width + glyphOf(letter)[0] * size / EM, 0);
}

/** The straight pieces of an outline, each as x and y of both ends. It has SVG's commands m, l and q. */
function piecesOf(path: string): number[][] {
  const pieces: number[][] = [];
  let [x, y] = [0, 0];
  for (const [, command, list] of path.matchAll(/([mlq])([^mlq]*)/g)) {
    const [a, b, c = a, d = b] = list.match(/-?\d+/g)!.map(Number);
    const at = (t: number): number[] => [x + t * (2 * (1 - t) * a + t * c), y + t * (2 * (1 - t) * b + t * d)];
    const count = { m: 0, l: 1, q: PIECES }[command]!;
    for (let k = 0; k < count; k++) pieces.push([...at(k / count), ...at((k + 1) / count)]);
    [x, y] = at(1);
  }
  return pieces;
}

/** Paints `words` of this `size` in pixels, from `left` along the `baseline`. */
export function write(canvas: Canvas, words: string, left: number, baseline: number, size: number, color: Rgb): void {
  const scale = size / EM;
  let pen = left;
  const pieces = [...words].flatMap((letter) => {
    const [advance, path] = glyphOf(letter);
    const from = pen;
    pen += scale * advance;
    return piecesOf(path).map((ends) => ends.map((part, k) => k % 2 ? baseline - scale * part : from + scale * part));
  });
  for (let row = Math.max(Math.floor(baseline - size), 0); row < Math.min(baseline + size / 3, canvas.height); row++) {
    // Each crossing changes the coverage of all that lies to its right.
    const changes = new Float32Array(canvas.width + 2);
    for (let y = row + 0.5 / LINES; y < row + 1; y += 1 / LINES) {
      for (const [x1, y1, x2, y2] of pieces) {
        if (y1 > y === y2 > y) continue;
        const x = Math.min(Math.max(x1 + (y - y1) / (y2 - y1) * (x2 - x1), 0), canvas.width);
        const change = Math.sign(y2 - y1) / LINES;
        changes[Math.floor(x)] += change * (1 - x % 1);
        changes[Math.floor(x) + 1] += change * (x % 1);
      }
    }
    for (let column = 0, cover = 0; column < canvas.width; column++) {
      cover += changes[column];
      if (Math.abs(cover) > 0.01) canvas.paint(row * canvas.width + column, color, Math.min(Math.abs(cover), 1));
    }
  }
}
