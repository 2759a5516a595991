import { brief, counted } from "../../kernels/core/errors.ts";
import type { Progress } from "../run/run_options.ts";

const WIDTH = 24;

function clock(seconds: number): string {
  const whole = Math.round(seconds), two = (part: number): string => String(Math.floor(part)).padStart(2, "0");
  return `${Math.floor(whole / 3600)}:${two(whole / 60 % 60)}:${two(whole % 60)}`;
}

export function progressText({ done, total, seconds }: Progress): string {
  const speed = done / seconds;
  const pace = done > 0
    ? `  ${counted(Number(brief(speed, 3)))} steps/s  ` +
      (done < total ? `${clock((total - done) / speed)} left` : `took ${clock(seconds)}`)
    : "";
  return `${counted(done)}/${counted(total)}${pace}`;
}

export function progressLine(progress: Progress): string {
  const filled = Math.floor(WIDTH * progress.done / (progress.total || 1));
  return `[${"█".repeat(filled)}${"·".repeat(WIDTH - filled)}] ${progressText(progress)}`;
}
