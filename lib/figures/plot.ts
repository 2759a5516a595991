import { range } from "../../kernels/core/arrays.ts";
import { InputError, quoted } from "../../kernels/core/errors.ts";
import type { ArrayData } from "../../kernels/core/observer.ts";
import { checkOptions } from "../../kernels/core/options.ts";
import type { UnitNames } from "../../kernels/core/units.ts";
import type { Labels } from "./chart.ts";
import { curves, type PlotOptions, plotOptions, type Series, seriesOptions } from "./curves.ts";
import { Figure } from "./figure.ts";
import { heatMap, isosurface, paths3d, scatter3d } from "./spatial.ts";

/**
 * Plots your own numbers: one series or a list of them. Tables and arrays have a `plot` of their own.
 *
 * @example Measured points against a law
 * ```ts
 * import { plot } from "../../mod.ts";
 *
 * const figure = plot({ x: [1, 2, 4], y: [1.1, 3.9, 16.2], error: [0.1, 0.2, 0.4] }, {
 *   theory: { ballistic: (t) => t ** 2 },
 *   xLabel: "time",
 *   yLabel: "mean squared displacement",
 *   logX: true,
 *   logY: true,
 * });
 * const image = await figure.svg();
 * ```
 */
export function plot(series: Series | readonly Series[], options?: PlotOptions): Figure {
  if (typeof Object(series).plot === "function") {
    throw new InputError('plot: a table or an array plots itself, as in log.plot("T")');
  }
  const list = typeof Object(series)[0] === "number" ? [{ y: series }] : [series].flat();
  const shape = seriesOptions();
  const checked = list.map((each) => checkOptions("plot: a series", shape, each));
  return new Figure(curves(checked, { xLabel: "x", yLabel: "y", ...checkOptions("plot", plotOptions(), options) }));
}

/** The figure that suits an array's shape. A last axis of length 2 or 3 is taken for coordinates. */
export function arrayPlot(array: ArrayData & { units: UnitNames }, options?: Labels): Figure {
  const { data, shape, axis } = array;
  const rank = shape.length;
  const last = shape.at(-1);
  const units = { ...array.units, ...options?.units };
  const flat = (from: number, length: number): Series => {
    const [x, y] = [0, 1].map((k) => range(length).map((at) => data[2 * (from + at) + k]));
    return { x, y };
  };
  if (rank === 1) {
    return plot({ x: axis?.values, y: data }, { xLabel: axis?.name ?? "index", yLabel: "value", ...options, units });
  }
  if (rank === 2 && last === 2) return plot(flat(0, shape[0]), { marks: "points", equalAxes: true, ...options, units });
  if (rank === 2) return last === 3 ? scatter3d(array, options) : heatMap(array, options);
  if (rank === 3 && last === 2) {
    const paths = range(shape[0]).map((path) => flat(path * shape[1], shape[1]));
    return plot(paths, { marks: "line", equalAxes: true, ...options });
  }
  if (rank === 3 && last === 1) return heatMap({ data, shape: shape.slice(0, 2) }, options);
  if (rank === 3) return last === 3 ? paths3d(array, options) : isosurface(array, options);
  throw new InputError(`plot: an array of shape ${quoted(shape)} has no figure: plot one system at a time`);
}
