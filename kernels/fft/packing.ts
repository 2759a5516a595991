/** How a {@linkcode Band} takes real arrays through complex transforms, and where they wait between its passes. */
import { define, type Splice, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { scratchArray } from "./long_axis.ts";
import type { Needs } from "./pass.ts";

/** One of the `count` arrays of a system. */
export interface BandArray {
  readonly count: number;
  readonly system: string;
  readonly array: string;
}

const numberOf = ({ count, system, array }: BandArray): string => `(${system} * ${uint(count)} + ${array})`;

/** A scratch buffer with `length` complex numbers for each array, of which this depot has those from `first` on. */
export class Depot {
  constructor(readonly name: string, readonly length: number, readonly first = 0) {}

  at(array: BandArray, index: string): Wgsl {
    return wgsl`${scratchArray(this.name)}[${numberOf(array)} * ${uint(this.length)} + ${uint(this.first)} + ${index}]`;
  }

  /** The entries 2 × `index` and the next, as a vec4, for a kernel that only reads the buffer. */
  twoAt(array: BandArray, index: string): Wgsl {
    const buffer = define(this.name, wgsl`var<storage> ${this.name}: array<vec4<real>>;`);
    return wgsl`${buffer}[${numberOf(array)} * ${uint(this.length / 2)} + ${uint(this.first / 2)} + ${index}]`;
  }
}

/** The scratch buffers for depots with so many arrays each. */
export function scratchFor(depots: readonly (readonly [Depot, number])[]): Needs["scratch"] {
  const sizes = depots.map(([{ name, length }, arrays]) => [name, arrays * length] as const);
  return Object.fromEntries(sizes.filter(([, size]) => size > 0).sort((a, b) => a[1] - b[1]));
}

/** Two real points make one complex value. The pass with the work on points transforms an array of those. */
export interface Packing {
  /** Its shape, and the axes that the pass transforms on the way to the points, counted from 1. */
  readonly shape: readonly number[];
  readonly axes: readonly number[];
  /** The highest frequency of the band along the first of those axes. */
  readonly highest: number;
  readonly toPoints: Depot;
  readonly toModes: Depot;
  readonly constants?: Needs["constants"];
  /** The flat indices of the two points at these indices, and whether there is a second. If not, it is the first. */
  pointsAt(indices: readonly string[]): { first: string; second: string; paired: string };
  load(array: BandArray, indices: readonly string[]): Wgsl;
  store(array: BandArray, indices: readonly string[], value: string): Splice;
  /**
   * For the other passes, the real array's own value that has arrived from the points, and the place of the one that
   * leaves. The indices are those of the first, the middle and the last axis, by frequency where they are transformed.
   */
  arrived(array: BandArray, indices: readonly string[]): Wgsl;
  leaving(array: BandArray, indices: readonly string[]): Wgsl;
}
