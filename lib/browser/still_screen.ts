/**
 * While the still of a page is being made, this stands in for lib/display/live/open_screen.ts and for `show`. It prints
 * each picture as a line, and ends the process once there has been time for something to happen.
 */
import jpeg from "npm:jpeg-js@0.4.4";
import { dataUrl } from "../figures/html.ts";
import type { Pixels, Screen, ViewUpdate } from "../display/live/screen.ts";

export const STILL_MARK = "kickdrift still: ";
const PAUSE_MS = 300;
/** Every reader downloads the still, and few see it. */
const MOST_BYTES = 20_000;
const LEAST_QUALITY = 20;

export const stillTime = { seconds: 2 };
let first: number | undefined;
let last = -Infinity;

/** As a PNG, a shaded picture would be a third of the page. */
function packed({ width, height, pixels }: Pixels): Uint8Array {
  for (let quality = 80;; quality -= 10) {
    const { data } = jpeg.encode({ width, height, data: pixels }, quality);
    if (data.length <= MOST_BYTES || quality <= LEAST_QUALITY) return data;
  }
}

const screen: Screen = {
  get ready() {
    return performance.now() - last > PAUSE_MS;
  },
  send({ picture, controls }: ViewUpdate) {
    if (controls?.paused) stillTime.seconds = 0;
    if (!picture) return Promise.resolve();
    last = performance.now();
    first ??= last;
    console.log(STILL_MARK + dataUrl("image/jpeg", packed(picture)));
    if (last - first >= 1000 * stillTime.seconds) Deno.exit();
    return Promise.resolve();
  },
  [Symbol.asyncDispose]: () => Promise.resolve(),
};

export const openScreen = (): Screen => screen;

export async function present(value: unknown): Promise<void> {
  const { svg } = Object(value);
  if (first !== undefined || !svg) return;
  console.log(STILL_MARK + dataUrl("image/svg+xml", new TextEncoder().encode(await svg.call(value))));
}
