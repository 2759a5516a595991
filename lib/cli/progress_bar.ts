import { progressLine } from "../display/progress.ts";
import type { Progress } from "../run/run_options.ts";

const LOG_SECONDS = 5;

/** Redraws one line of a terminal. A log file gets a new line every few seconds instead. */
export class ProgressBar {
  #shown = -Infinity;
  #open = false;

  show(progress: Progress): void {
    const finished = progress.done === progress.total, now = performance.now() / 1000;
    if (Deno.stderr.isTerminal()) {
      Deno.stderr.writeSync(new TextEncoder().encode(`\r${progressLine(progress)}\x1b[K`));
      this.#open = true;
      if (finished) this.close();
    } else if (finished || now - this.#shown >= LOG_SECONDS) {
      console.error(progressLine(progress));
      this.#shown = now;
    }
  }

  /** Ends the line, so that other output can follow. */
  close(): void {
    if (this.#open) console.error();
    this.#open = false;
  }
}
