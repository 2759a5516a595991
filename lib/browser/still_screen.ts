/**
 * While the still of a page is being made, this stands in for lib/display/live/open_screen.ts and for `show`. It prints
 * each picture as a line, and ends the process once there has been time for something to happen.
 */
import jpeg from "npm:jpeg-js@0.4.4";
import { dataUrl } from "../figures/html.ts";
import type { Screen, ViewUpdate } from "../display/live/screen.ts";

export const STILL_MARK = "kickdrift still: ";
const PAUSE_MS = 300;

export const stillTime = { seconds: 2 };
let first: number | undefined;
let last = -Infinity;

const screen: Screen = {
  get ready() {
    return performance.now() - last > PAUSE_MS;
  },
  send({ picture, controls }: ViewUpdate) {
    if (controls?.paused) stillTime.seconds = 0;
    if (!picture) return Promise.resolve();
    last = performance.now();
    first ??= last;
    // As a PNG, a shaded picture would be a third of the page.
    const { data } = jpeg.encode({ width: picture.width, height: picture.height, data: picture.pixels }, 75);
    console.log(STILL_MARK + dataUrl("image/jpeg", data));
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
