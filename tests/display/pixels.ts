import * as kd from "../../mod.ts";

export const WHITE = [255, 255, 255];
export const draw = async (sim, options) => (await sim.measure({ frame: kd.picture(options) })).frame;

export function colorAt({ pixels, width }, [column, row]) {
  const at = 4 * (Math.floor(row) * width + Math.floor(column));
  return [...pixels.subarray(at, at + 3)];
}

export function inked({ pixels }) {
  return pixels.filter((value, at) => at % 4 === 0 && Math.min(value, pixels[at + 1], pixels[at + 2]) < 200).length;
}

/** The centre and the colour of every pixel. */
export function* pixelsOf(frame) {
  for (let row = 0.5; row < frame.height; row++) {
    for (let column = 0.5; column < frame.width; column++) yield [column, row, colorAt(frame, [column, row])];
  }
}

/** How many bytes `work` brings back from the GPU. */
export async function bytesRead(work) {
  const { getMappedRange } = GPUBuffer.prototype;
  let bytes = 0;
  GPUBuffer.prototype.getMappedRange = function (...part) {
    const range = getMappedRange.apply(this, part);
    bytes += range.byteLength;
    return range;
  };
  await work().finally(() => GPUBuffer.prototype.getMappedRange = getMappedRange);
  return bytes;
}
