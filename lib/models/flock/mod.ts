export {
  flockDepth,
  flockFreezeStep,
  flockFrozen,
  flockLeads,
  flockModes,
  flockPositions,
  flockWidth,
} from "../../../kernels/flock/observers.ts";
export type { FlockParameters } from "../../../kernels/flock/parameters.ts";
export { FLOCK_MODES } from "../../../kernels/flock/rule.ts";
export type { FlockStart } from "../../../kernels/flock/start.ts";
export { type Flock, vFormation, type VFormationOptions } from "./v_formation.ts";
