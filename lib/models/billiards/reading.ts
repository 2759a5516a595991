import type { Commands } from "../../gpu/commands.ts";

/** A table's time, and the same in laps. */
export interface Moment {
  readonly time: number;
  readonly whole: number;
  readonly fraction: number;
}

/** One observer on one table. Several may share their commands and outputs. */
export interface TableReading {
  readonly outputs: readonly GPUBuffer[];
  readonly record?: (commands: Commands) => void;
  value(outputs: readonly DataView<ArrayBuffer>[], replica: number, moment: Moment): unknown;
}

export function floats(view: DataView, from: number, length: number): number[] {
  return Array.from({ length }, (_, k) => view.getFloat32(4 * (from + k), true));
}
