/** Tables, arrays and checkpoints, and the statistics of a log. */
export { type BlockAverage, blockAverage, type BlockAverageState } from "./block_average.ts";
export type { Checkpoint, CheckpointDescription, Json } from "./checkpoint.ts";
export * from "./correlation.ts";
export { NdArray } from "./nd_array.ts";
export { Table } from "./table.ts";
export type { TablePlotOptions } from "./table_plot.ts";
