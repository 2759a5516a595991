/** How a pass cuts an array into tiles that fit in workgroup memory. */
import { product, range } from "../../core/arrays.ts";
import { BYTES, type Precision } from "../../core/precision.ts";
import { factorise, primeFactors } from "./butterflies.ts";

// Measured on an H200: larger butterflies spill registers, and smaller ones add trips through workgroup memory.
const LARGEST_RADIX = 16;
const TILE_VALUES = 2048;

/** With fewer workgroups than this, a large GPU waits on latency rather than on bandwidth. */
export const BUSY_GROUPS = 256;

/** What kernels are generated for. */
export interface Target {
  readonly precision: Precision;
  /** The bytes of memory that a workgroup may have. */
  readonly memory: number;
  /** The threads that a workgroup may have. */
  readonly threads: number;
}

/** Real lines travel in pairs, as the two parts of a complex line. That suits convolutions with even kernels only. */
export type Values = "real" | "complex";

/** One of a tile's two directions. */
export interface Side {
  readonly axis: number;
  /** How many points of the axis a tile spans. */
  readonly extent: number;
  /** The factors of a transformed axis, which a tile spans whole. */
  readonly radices?: readonly number[];
}

// A larger prime's transform is too long to write out.
const LARGEST_PRIME = 31;

/** Whether lines of `n` points can be transformed by written-out butterflies. */
export function isSmooth(n: number): boolean {
  return primeFactors(n).every((p) => p <= LARGEST_PRIME);
}

/** Digits that can also number the empty line that the last of an odd number of real lines is paired with. */
export function withPartner(radices: readonly number[]): readonly number[] {
  return radices.with(0, radices[0] + product(radices) % 2);
}

/** Whether a workgroup can transform a line or plane with these edges. */
export function fitsTile({ precision, memory }: Target, values: Values, edges: readonly number[]): boolean {
  if (!edges.every(isSmooth)) return false;
  const split = values === "real" && edges.length === 2;
  const [rows, columns] = split
    ? edges.map((n) => product(withPartner(factorise(n, LARGEST_RADIX))))
    : [2, ...edges].slice(-2);
  return rows * (columns + 1) * (split ? 1 : 2) * BYTES[precision] <= memory;
}

/** The rows and columns of the tiles for transforms along one or two `axes`. Axis 0 is the batch, and is not tiled. */
export function chooseTile(target: Target, values: Values, shape: readonly number[], axes: number[]): [Side, Side] {
  const sides: Side[] = axes.map((axis) => ({
    axis,
    extent: shape[axis],
    radices: factorise(shape[axis], LARGEST_RADIX),
  }));
  if (sides.length === 1) {
    const n = shape[axes[0]], axis = Math.max(0, shape.findLastIndex((size, at) => size > 1 && at !== axes[0]));
    const pack = values === "real" ? 2 : 1, across = axis === 0 ? 1 : shape[axis];
    // Enough lines to read whole memory sectors, and beyond that few enough to give every multiprocessor a tile.
    const wanted = Math.max(4, Math.min(TILE_VALUES, Math.max(256, product(shape) / pack / BUSY_GROUPS)) / n);
    const room = Math.max(1, Math.floor(target.memory / (2 * BYTES[target.precision] * (n + 1))) - 1);
    const most = Math.min(across, pack * Math.floor(Math.min(wanted, room, 256)));
    const dividing = range(most + 1).findLast((extent) => across % extent === 0 && extent % (4 * pack) === 0) ?? 0;
    sides.push({ axis, extent: 2 * dividing > most ? dividing : Math.ceil(across / Math.ceil(across / most)) });
  }
  return sides.sort((a, b) => a.axis - b.axis) as [Side, Side];
}
