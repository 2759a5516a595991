/** Checkpoints, as `sim.checkpoint()` gives them. */
export type { Checkpoint, CheckpointDescription, Json } from "../io/checkpoint.ts";
