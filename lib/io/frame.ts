import type { Start } from "../../kernels/particles/starts/start.ts";
import type { NdArray } from "../data/nd_array.ts";

/** Particles from a file, in the order of their ids. A frame is also a start. */
export interface Frame extends Start {
  /** The box's lower corner. */
  readonly origin: readonly number[];
  /** xy, xz and yz [length], if the box is tilted. */
  readonly tilt?: readonly number[];
  /** Each particle's id in the file. */
  readonly id: NdArray;
  /** As in the file, which may be outside the box. */
  readonly position: NdArray;
  /** If the file has image flags. */
  readonly image?: NdArray;
  /** If the file has velocities. */
  readonly velocity?: NdArray;
  /** Counted from 0. */
  readonly type: NdArray;
  /** The number of types. */
  readonly types: number;
  /** Each particle's mass; 1 if the file gives none. */
  readonly mass: NdArray;
  /** If the atom style has them. */
  readonly molecule?: NdArray;
  /** If the atom style has them. */
  readonly charge?: NdArray;
  /** If the atom style has them. */
  readonly diameter?: NdArray;
  /** The style that the file's pair coefficients name, if they name one. */
  readonly pairStyle?: string;
  /** The file's Lennard-Jones coefficients, if it has any, as options for `lennardJones`. */
  readonly lennardJones?: { epsilon: number[][]; sigma: number[][]; cutoff?: number[][] };
}
