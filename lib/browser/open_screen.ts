/** In place of lib/display/live/open_screen.ts: the view is drawn in the page that runs it. */
import type { PageElement, PageWindow } from "../display/live/dom.ts";
import { mountPanel, PANEL } from "../display/live/panel.ts";
import type { Screen } from "../display/live/screen.ts";
import { drawOnCanvas } from "./gpu_canvas.ts";
import { addOutput } from "./outputs.ts";

export function openScreen({ into }: { into?: object }): Screen {
  const root = into as PageElement | undefined ?? addOutput();
  root.innerHTML = PANEL.text;
  const show = mountPanel(root, (command) => screen.listener?.(command), drawOnCanvas);
  let unpainted = 0;
  const screen: Screen = {
    drawsFromGpu: true,
    get ready() {
      return unpainted < 2;
    },
    async send(update) {
      await show(update);
      if (!update.picture) return;
      unpainted++;
      // A hidden tab gets no animation frames, and so takes no pictures.
      (globalThis as unknown as PageWindow).requestAnimationFrame(() => {
        unpainted--;
        screen.listener?.({ kind: "ready" });
      });
    },
    [Symbol.asyncDispose]() {
      for (const control of root.querySelectorAll("button, select, input")) control.disabled = true;
      return Promise.resolve();
    },
  };
  return screen;
}
