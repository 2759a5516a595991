/** What gives the scene of a static figure its depth, from the nearness of each pixel. */
import { HALF_SHADE, LOOKS } from "../../kernels/render/occlusion.ts";

export interface Relief {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint8ClampedArray;
  /** In pixels, and −∞ where nothing is drawn. */
  readonly nearness: Float32Array;
}

/** The facets of a smooth surface make hollows up to this deep, which get no shade. */
const FACETS = 0.05;

/** The mean over `reach` entries to either side, along each row. The result has rows and columns swapped. */
function blurredAndTurned(values: Float32Array, width: number, reach: number): Float32Array {
  const height = values.length / width;
  const result = new Float32Array(values.length);
  const last = width - 1;
  for (let row = 0, start = 0; row < height; row++, start += width) {
    let sum = 0;
    for (let column = -reach; column <= reach; column++) sum += values[start + Math.min(Math.max(column, 0), last)];
    for (let column = 0; column < width; column++) {
      result[column * height + row] = sum / (2 * reach + 1);
      sum += values[start + Math.min(column + reach + 1, last)] - values[start + Math.max(column - reach, 0)];
    }
  }
  return result;
}

/** Ambient occlusion: a pixel that lies deeper than its surroundings is darker (Luft, Colditz and Deussen 2006). */
export function occlude({ width, height, pixels, nearness }: Relief): void {
  let farthest = Infinity;
  for (let at = 0; at < nearness.length; at++) {
    if (nearness[at] > -Infinity && nearness[at] < farthest) farthest = nearness[at];
  }
  if (farthest === Infinity) return;
  const relief = new Float32Array(nearness.length);
  for (let at = 0; at < relief.length; at++) relief[at] = Math.max(nearness[at] - farthest, 0);
  for (const look of LOOKS) {
    const reach = Math.ceil(look.reach * Math.max(width, height));
    // Twice, since the shade of one square blur would have a hard edge.
    const half = Math.ceil(reach / 2);
    const around = [width, height, width, height].reduce<Float32Array>(
      (all, side) => blurredAndTurned(all, side, half),
      relief,
    );
    for (let at = 0; at < relief.length; at++) {
      const deeper = (around[at] - relief[at]) / reach - FACETS;
      if (deeper <= 0 || nearness[at] === -Infinity) continue;
      const light = 1 - look.darkest * deeper / (deeper + HALF_SHADE);
      for (let k = 4 * at; k < 4 * at + 3; k++) pixels[k] *= light;
    }
  }
}
