/** Fields on a periodic mesh: the FFT, spectral steps and polymer field theory. */
export type { Precision } from "../../../kernels/core/precision.ts";
export type { FieldValues, Grid } from "../../../kernels/fields/grid.ts";
export {
  densityEvaluations,
  hamiltonian,
  logPartition,
  meshAverage,
  meshValues,
  saddleError,
} from "../../../kernels/fields/observers.ts";
export type { Diblock } from "../../../kernels/fields/polymers/chain.ts";
export { anderson, diblock, fieldLangevin, fixedPressure } from "../../../kernels/fields/polymers/stages.ts";
export type { FieldLangevin, FieldLangevinOptions, SaddleSolver } from "../../../kernels/fields/polymers/stages.ts";
export { type ComplexArray, fft, type FftOptions, ifft, type RealArray } from "./fft.ts";
export { melt, type MeltField, type MeltSimulation } from "./melt.ts";
export type { LftsSchedule, MeltOptions } from "./melt_options.ts";
export { readLfts, writeLfts } from "./lfts_files.ts";
export type { Crystal, Phase } from "../../../kernels/fields/polymers/cells.ts";
export { type PscfGrid, readPscf } from "../../io/pscf.ts";
export { scft, scftSeries, type ScftSeriesOptions, spinodal } from "./scft.ts";
export type { ScftOptions, ScftResult } from "./scft_options.ts";
export { type SpectralStep, spectralStep, type SpectralStepOptions } from "../../../kernels/fields/spectral_step.ts";
export { type ParticleStructureOptions, structureFactor } from "../shared_observers.ts";
export { field, type FieldOptions, type FieldSimulation, type RandomField, randomField } from "./field.ts";
