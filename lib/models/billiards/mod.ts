export {
  collisionCount,
  escapeRate,
  lostParticles,
  meanFreePath,
  survival,
  uncollided,
} from "../../../kernels/billiards/observers/averages.ts";
export { type Diffusion, diffusionCoefficient } from "../../../kernels/billiards/observers/diffusion.ts";
export { flightDistribution, type FlightDistributionOptions } from "../../../kernels/billiards/observers/flights.ts";
export { lyapunovExponents } from "../../../kernels/billiards/observers/lyapunov.ts";
export type { ForayOptions } from "../../../kernels/billiards/observers/options.ts";
export { collisionLog, collisionPoints, poincareSection } from "../../../kernels/billiards/observers/orbits.ts";
export type { OrbitOptions, PoincareOptions } from "../../../kernels/billiards/observers/orbits.ts";
export { obstacle } from "../../../kernels/billiards/obstacle.ts";
export type {
  Obstacle,
  ObstacleOptions,
  Shape,
  ShapeParams,
  Surface,
  SurfaceOptions,
} from "../../../kernels/billiards/obstacle.ts";
export { type RandomGasOptions, randomLorentzGas } from "../../../kernels/billiards/random_gas.ts";
export type { ArrayName as BilliardArray, Estimate } from "../../../kernels/billiards/recipe.ts";
export { arc, type ArcOptions } from "../../../kernels/billiards/shapes/arc.ts";
export { ball, type BallOptions, cylinder, type CylinderOptions } from "../../../kernels/billiards/shapes/ball.ts";
export { plane, type PlaneOptions } from "../../../kernels/billiards/shapes/plane.ts";
export {
  polygon,
  type PolygonOptions,
  segment,
  type SegmentOptions,
} from "../../../kernels/billiards/shapes/segment.ts";
export type { BilliardStart, Points } from "../../../kernels/billiards/starts.ts";
export {
  cubicLorentzGas,
  mushroomTable,
  polygonTable,
  sinaiTable,
  squareLorentzGas,
  stadiumTable,
  threeDisksTable,
  triangularLorentzGas,
} from "../../../kernels/billiards/tables.ts";
export type { BilliardTable, LatticeGasOptions } from "../../../kernels/billiards/tables.ts";
export type { Point } from "../../../kernels/billiards/vectors.ts";
export type { Precision } from "../../../kernels/core/precision.ts";
export { meanSquaredDisplacement, velocityAutocorrelation } from "../shared_observers.ts";
export { type Billiard, billiard, type BilliardOptions } from "./billiard.ts";
