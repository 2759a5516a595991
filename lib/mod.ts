/** What every family of models shares: parameters, runs, data, figures, files and experiments. */
export { DeviceError, InputError, KickdriftError, RunError } from "../kernels/core/errors.ts";
export type { Random } from "../kernels/core/host_random.ts";
export type { Domain } from "../kernels/core/options.ts";
export type { ArrayData, Nested, Observer } from "../kernels/core/observer.ts";
export type { BaseUnits, UnitNames } from "../kernels/core/units.ts";
export { knob, ramp, sweep, times } from "../kernels/core/parameters.ts";
export type {
  Choices,
  Knob,
  KnobSetting,
  Multiple,
  Param,
  Ramp,
  RampOptions,
  Sweep,
} from "../kernels/core/parameters.ts";
export { wgsl } from "../kernels/core/user_wgsl.ts";
export { define, type Splice, type Wgsl } from "../kernels/core/wgsl.ts";
export { experiment } from "./cli/experiment.ts";
export type { Experiment, ExperimentContext } from "./cli/script.ts";
export type { Option, OptionValue, OptionValues, Schema } from "./cli/options/schema.ts";
export { type AdapterInfo, adapterInfo } from "./gpu/device.ts";
export type { ModelOptions } from "./run/model.ts";
export type { Observers, Progress, Row, RunOptions, Values } from "./run/run_options.ts";
export { logSpaced, type Schedule } from "./run/schedule.ts";
export type { Simulation } from "./run/simulation.ts";
export * from "./figures/mod.ts";
export * from "./data/mod.ts";
export * from "./display/mod.ts";
export * from "./io/mod.ts";
