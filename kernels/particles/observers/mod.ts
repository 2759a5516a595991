export { type HistogramOptions, particleAverage, particleHistogram } from "./expression.ts";
export { type GyrationOptions, type MoleculeSizes, radiusOfGyration } from "./gyration.ts";
export { type HexaticOptions, type HexaticOrder, psi6 } from "./hexatic.ts";
export { type ScatteringOptions, selfIntermediateScattering } from "./motion.ts";
export type { NeighborhoodOptions } from "./neighborhood.ts";
export { densityProfile, type ProfileOptions, velocityProfile, type VelocityProfileOptions } from "./profiles.ts";
export { radialDistribution, type RadialDistributionOptions } from "./radial_distribution.ts";
export type { TypesOptions } from "./selection.ts";
export { steinhardt, type SteinhardtOptions } from "./steinhardt.ts";
