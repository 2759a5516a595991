/** Observers of the counts of particles in a grid of equal boxes. */
import { product } from "../../core/arrays.ts";
import { counted, InputError } from "../../core/errors.ts";
import type { ArrayData, Observer } from "../../core/observer.ts";
import { checkOptions, positive, wholeNumber, z } from "../../core/options.ts";
import { construct, uint, wgsl } from "../../core/wgsl.ts";
import type { System } from "../system.ts";
import { particleObserver, type Recipe } from "./recipe.ts";

/** Options for {@linkcode numberFluctuations}. */
export interface GridOptions {
  /** Boxes along each axis: one number, or one for each. By default each is about a cube and holds about 40 particles. */
  cells?: number | readonly number[];
}

/** Options for {@linkcode densityHistogram}. */
export interface DensityHistogramOptions extends GridOptions {
  /** The histogram ends at about this number density, and the last bin takes all beyond. Default four times the mean. */
  max?: number;
  /** The most bins to use. Each spans a whole number of particles in a box. Default 50. */
  bins?: number;
}

const MOST_BOXES = 2 ** 24;
const cellsOption = z.union([wholeNumber(1), z.array(wholeNumber(1))], "must be a whole number, or one for each axis")
  .optional();

function counting<T>(
  name: string,
  { space, count, dimension }: System,
  cells: GridOptions["cells"],
  finish: (counts: Uint32Array, boxVolume: number) => T,
): Recipe<T> {
  const edge = (40 * space.volume / count) ** (1 / dimension);
  const shape = typeof cells === "object" ? cells : space.box.map((length) => cells ?? Math.ceil(length / edge));
  const words = product(shape);
  if (shape.length !== dimension || words > MOST_BOXES) {
    throw new InputError(
      `${name}: cells needs ${dimension} numbers whose product is at most ${counted(MOST_BOXES)}, got ${shape}`,
    );
  }
  const strides = shape.map((_, axis) => uint(product(shape.slice(0, axis))));
  return {
    words,
    zeroed: true,
    each: wgsl`
      let cells = ${construct("vec", shape)};
      let cell = uvec(min(placeInBox() * cells, cells - 1));
      atomicAdd(&results[first + dot(cell, ${construct("uvec", strides)})], 1u);`,
    finish: (result) => finish(result.words, result.space.volume / words),
  };
}

/**
 * The variance of the number of particles in a box over its mean: 1 for an ideal gas, less for a liquid, and far more
 * once the system has separated into phases.
 */
export function numberFluctuations(options?: GridOptions): Observer<number> {
  const { cells } = checkOptions("numberFluctuations", { cells: cellsOption }, options);
  return particleObserver("numberFluctuations", (system) =>
    counting("numberFluctuations", system, cells, (counts) => {
      const mean = system.count / counts.length;
      return counts.reduce((sum, n) => sum + (n - mean) ** 2, 0) / counts.length / mean;
    }));
}

/** The probability density of the local number density. Two peaks mark two phases. Its `axis` holds the bin centres. */
export function densityHistogram(options?: DensityHistogramOptions): Observer<ArrayData> {
  const { cells, max, bins } = checkOptions("densityHistogram", {
    cells: cellsOption,
    max: positive.optional(),
    bins: wholeNumber(1, 10_000).default(50),
  }, options);
  return particleObserver(
    "densityHistogram",
    (system) =>
      counting("densityHistogram", system, cells, (counts, boxVolume) => {
        // Bins that held unequal numbers of possible counts would show as a comb.
        const span = Math.floor(max ? max * system.space.volume / counts.length : 4 * system.count / counts.length) + 1;
        const width = Math.ceil(span / bins), data = new Float64Array(Math.ceil(span / width));
        for (const n of counts) {
          data[Math.min(Math.floor(n / width), data.length - 1)] += boxVolume / width / counts.length;
        }
        const values = Array.from(data, (_, bin) => (bin * width + (width - 1) / 2) / boxVolume);
        return { data, shape: [data.length], axis: { name: "density", values } };
      }),
  );
}
