export type { CoefficientRows, Frame } from "./frame.ts";
export type { AtomStyle } from "./lammps/atoms.ts";
export { load, type LoadOptions } from "./load.ts";
export { save } from "./save.ts";
