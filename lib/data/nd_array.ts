import { product } from "../../kernels/core/arrays.ts";
import { InputError, quoted } from "../../kernels/core/errors.ts";
import type { ArrayData, Nested } from "../../kernels/core/observer.ts";
import type { UnitNames } from "../../kernels/core/units.ts";
import type { PlotOptions } from "../figures/curves.ts";
import type { Figure } from "../figures/figure.ts";
import { arrayPlot } from "../figures/plot.ts";
import type { HeatMapOptions, IsosurfaceOptions, ScatterOptions } from "../figures/spatial.ts";
import { DISPLAY, type MediaBundle } from "../figures/html.ts";
import { arrayText } from "./table_view.ts";

/** Whether two arrays' entries stand for the same places, as far as both go. Under a barostat, a profile's do not. */
export function axesAgree({ axis: one }: ArrayData, { axis: other }: ArrayData): boolean {
  if (!one || !other) return one === other;
  return one.name === other.name && one.values.every((value, at) => value === (other.values[at] ?? value));
}

/**
 * An array of any rank: flat `data` in row-major order, and a `shape`.
 *
 * @example
 * ```ts
 * import { NdArray } from "../../mod.ts";
 *
 * const position = new NdArray({ data: new Float64Array([0, 1, 2, 3, 4, 5]), shape: [3, 2] });
 * const y = position.get(2, 1); // 5
 * const points = position.toArray(); // [[0, 1], [2, 3], [4, 5]]
 * ```
 */
export class NdArray implements ArrayData {
  /** The numbers, with the last index running fastest. */
  readonly data: ArrayData["data"];
  /** The length along each axis. */
  readonly shape: readonly number[];
  /** A name for each entry, such as `"xy"`, where there are any. */
  declare readonly labels?: readonly string[];
  /** What the first axis runs over, where that is not just an index. */
  declare readonly axis?: ArrayData["axis"];
  readonly #units: UnitNames;

  /** Wraps `data` without copying it. `units` are those of its `value` and of its axes, by their names. */
  constructor({ data, shape, labels, axis }: ArrayData, units: UnitNames = {}) {
    if (product(shape) !== data.length) {
      throw new InputError(`${data.length} numbers do not fill an array of shape ${quoted(shape)}`);
    }
    this.data = data;
    this.shape = shape;
    if (labels) this.labels = labels;
    if (axis) this.axis = axis;
    this.#units = units;
  }

  /** The units that its plot shows: of its `value`, and of its axes by their names. */
  get units(): UnitNames {
    return this.#units;
  }

  /** Joins arrays of one shape along a new first axis. If their types differ, the result is of doubles. */
  static stack(parts: readonly ArrayData[]): NdArray {
    const [{ data: first, shape }] = parts;
    const odd = parts.find((part) => `${part.shape}` !== `${shape}`);
    if (odd) throw new InputError(`arrays of the shapes ${quoted(shape)} and ${quoted(odd.shape)} cannot be stacked`);
    const alike = parts.every(({ data }) => data.constructor === first.constructor);
    const data = new (alike ? first.constructor as Float64ArrayConstructor : Float64Array)(first.length * parts.length);
    parts.forEach((part, index) => data.set(part.data, index * first.length));
    return new NdArray({ data, shape: [parts.length, ...shape] });
  }

  /** One entry, by an index for each axis. */
  get(...indices: number[]): number {
    const inside = (index: number, axis: number): boolean => Number.isInteger(index) && index < this.shape[axis];
    if (indices.length !== this.shape.length || !indices.every((index, axis) => index >= 0 && inside(index, axis))) {
      throw new InputError(`there is no entry ${quoted(indices)} in an array of shape ${quoted(this.shape)}`);
    }
    return this.data[indices.reduce((offset, index, axis) => offset * this.shape[axis] + index, 0)];
  }

  /** The same numbers in nested lists. */
  toArray(): Nested[] {
    let next = 0;
    const fill = (axis: number): Nested[] =>
      Array.from({ length: this.shape[axis] }, () => axis + 1 < this.shape.length ? fill(axis + 1) : this.data[next++]);
    return fill(0);
  }

  /**
   * A curve, a heat map or an isosurface for one, two or three axes. A last axis of length 2 or 3 is taken for
   * coordinates, and gives points or paths.
   */
  plot(options?: PlotOptions | HeatMapOptions | ScatterOptions | IsosurfaceOptions): Figure {
    return arrayPlot(this, options);
  }

  /** How a notebook shows it. @internal */
  [DISPLAY](): MediaBundle {
    return { "text/plain": arrayText(this) };
  }
}
