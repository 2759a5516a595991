/** Figures of arrays: heat maps, points and paths in space, and surfaces of equal value. */
import { product } from "../../kernels/core/arrays.ts";
import { brief, InputError, quoted } from "../../kernels/core/errors.ts";
import { type ArrayData, isArrayData, type Nested } from "../../kernels/core/observer.ts";
import { checkOptions, finite, positive, satisfying, z } from "../../kernels/core/options.ts";
import { type ColorOptions, colorOptions, extent, scaleFor } from "./colors.ts";
import { type AxisLimits, labelOptions, type Labels, limitOptions } from "./chart.ts";
import { Figure } from "./figure.ts";
import { surfaceOf } from "./surface.ts";
import { evenly, scattered } from "./thin.ts";

const MOST_POINTS = 10_000;
const MOST_PATHS = 200;
const MOST_HEAT_POINTS = 200;
const MOST_NAMES = 10;

/** `rule` gives the length of each axis, with 0 for any. */
function arrayOf(caller: string, given: unknown, rule: readonly number[], wanted: string): ArrayData {
  const shape: number[] = [];
  for (let part = given; Array.isArray(part); part = part[0]) shape.push(part.length);
  const array = isArrayData(given) ? given : { data: Float64Array.from([given].flat(3) as number[]), shape };
  const fits = array.shape.length === rule.length && array.shape.every((n, k) => n === (rule[k] || n) && n > 0);
  if (fits && array.data.length === product(array.shape)) return array;
  const got = array.shape.length > 0 ? `one of shape ${quoted(array.shape)}` : quoted(given);
  throw new InputError(`${caller}: expected a full array of shape ${wanted}, got ${got}`);
}

/** Those that a measured array brings along, and then the user's. */
const unitsOf = (array: unknown, given: Labels["units"]): Labels["units"] => ({ ...Object(array).units, ...given });

const boxOf = (rank: number) => z.array(positive).length(rank, `must list ${rank} lengths`).optional();

/** Options for {@linkcode heatMap}. */
export interface HeatMapOptions extends Labels, AxisLimits, ColorOptions {
  /** The lengths that the two axes span. By default they count the entries. */
  box?: readonly number[];
  /** What the colours stand for. */
  colorLabel?: string;
}

/**
 * A two-dimensional array in colours. Its first index runs along x. Beyond 200 entries an axis, blocks are averaged.
 *
 * @example
 * ```ts
 * import { heatMap } from "../../mod.ts";
 *
 * const figure = heatMap([[0, 1, 2], [1, 2, 3]], { colorLabel: "density" });
 * ```
 */
export function heatMap(values: ArrayData | Nested[], options?: HeatMapOptions): Figure {
  const shape = {
    ...labelOptions(),
    ...limitOptions(),
    ...colorOptions(),
    box: boxOf(2),
    colorLabel: z.string().default(""),
  };
  const { box, colorLabel, ...rest } = checkOptions("heatMap", shape, options);
  const whole = arrayOf("heatMap", values, [0, 0], "[nx, ny]");
  const [nx, ny] = whole.shape;
  const [mx, my] = whole.shape.map((n) => Math.min(n, MOST_HEAT_POINTS));
  const sums = new Float64Array(mx * my);
  const counts = new Float64Array(mx * my);
  whole.data.forEach((value: number, at: number) => {
    const block = Math.floor(Math.floor(at / ny) * mx / nx) * my + Math.floor(at % ny * my / ny);
    if (Number.isFinite(value)) {
      sums[block] += value;
      counts[block]++;
    }
  });
  const data = sums.map((sum, block) => sum / counts[block]);
  const scale = scaleFor(colorLabel, data, rest);
  const { size, units, xRange, yRange, title, xLabel = "x", yLabel = "y" } = rest;
  return new Figure({
    kind: "heat",
    values: { data, shape: [mx, my] },
    box: box ?? [nx, ny],
    scale,
    size,
    // Without a box, the axes count the entries.
    units: box ? unitsOf(values, units) : units,
    xRange,
    yRange,
    title,
    xLabel,
    yLabel,
  });
}

/** Options for {@linkcode scatter3d}. */
export interface ScatterOptions extends Labels, ColorOptions {
  /** A number for each point. */
  color?: ArrayData | ArrayLike<number>;
  /** What the colours stand for. */
  colorLabel?: string;
}

const pointAt = ({ data }: ArrayData, index: number): number[] => [...data.subarray(3 * index, 3 * index + 3)];
const isWhole = (point: number[]): boolean => point.every(Number.isFinite);

/**
 * Points of shape [count, 3], to turn with the mouse. At most 10,000 are kept; `picture()` draws them all.
 *
 * @example
 * ```ts
 * import { scatter3d } from "../../mod.ts";
 *
 * const figure = scatter3d([[0, 0, 0], [1, 2, 0], [2, 1, 3]], { color: [-6.1, -5.8, -4], colorLabel: "energy" });
 * ```
 */
export function scatter3d(points: ArrayData | Nested[], options?: ScatterOptions): Figure {
  const array = arrayOf("scatter3d", points, [0, 3], "[count, 3]");
  const [count] = array.shape;
  const listOf = (value: unknown): ArrayLike<number> => isArrayData(value) ? value.data : value as number[];
  const { color, colorLabel, colormap, range, ...labels } = checkOptions("scatter3d", {
    ...labelOptions(),
    ...colorOptions(),
    color: satisfying(`a list of ${count} numbers`, (value) => listOf(value)?.length === count).optional(),
    colorLabel: z.string().default(""),
  }, options);
  const kept = scattered(count, MOST_POINTS).filter((k) => isWhole(pointAt(array, k)));
  const values = color ? kept.map((k) => listOf(color)[k]) : undefined;
  const colored = values && { values, scale: scaleFor(colorLabel, values, { colormap, range }) };
  return new Figure({
    kind: "cloud",
    groups: [kept.map((k) => pointAt(array, k))],
    joined: false,
    colored,
    ...labels,
    units: unitsOf(points, labels.units),
  });
}

/** Options for {@linkcode paths3d}. */
export interface PathsOptions extends Labels {
  /** One for each path, for a legend. There may be ten, as there are ten colours. */
  names?: readonly string[];
}

/**
 * Paths of shape [path, point, 3], as `collisionPoints()` gives them. At most 200 paths and 10,000 points are kept.
 *
 * @example
 * ```ts
 * import { paths3d } from "../../mod.ts";
 *
 * const helix = Array.from({ length: 100 }, (_, k) => [Math.cos(k / 5), Math.sin(k / 5), k / 50]);
 * const figure = paths3d([helix]);
 * ```
 */
export function paths3d(paths: ArrayData | Nested[], options?: PathsOptions): Figure {
  const array = arrayOf("paths3d", paths, [0, 0, 3], "[paths, points, 3]");
  const [count, length] = array.shape;
  const chosen = evenly(count, MOST_PATHS);
  const kept = evenly(length, Math.floor(MOST_POINTS / chosen.length));
  const groups = chosen.map((path) => kept.map((k) => pointAt(array, path * length + k)).filter(isWhole));
  const names = z.array(z.string()).length(count, `must list ${count} names`).max(
    MOST_NAMES,
    `must list at most ${MOST_NAMES}`,
  );
  const labels = checkOptions("paths3d", { ...labelOptions(), names: names.optional() }, options);
  return new Figure({ kind: "cloud", groups, joined: true, ...labels });
}

/** Options for {@linkcode isosurface}. */
export interface IsosurfaceOptions extends Labels {
  /** The value on the surface. Default: halfway between the least and the greatest. */
  level?: number;
  /** The lengths of the periodic box. By default they count the entries. */
  box?: readonly number[];
}

/**
 * The surface on which a periodic field of shape [nx, ny, nz] has one value, from all the points of its mesh.
 *
 * @example Schwarz's P surface
 * ```ts
 * import { isosurface } from "../../mod.ts";
 *
 * const waves = Array.from({ length: 16 }, (_, k) => Math.cos(2 * Math.PI * k / 16));
 * const figure = isosurface(waves.map((x) => waves.map((y) => waves.map((z) => x + y + z))), { level: 0 });
 * ```
 */
export function isosurface(values: ArrayData | Nested[], options?: IsosurfaceOptions): Figure {
  const whole = arrayOf("isosurface", values, [0, 0, 0], "[nx, ny, nz]");
  const [low, high] = extent(whole.data);
  const { level = (low + high) / 2, box, ...labels } = checkOptions("isosurface", {
    ...labelOptions(),
    level: finite.optional(),
    box: boxOf(3),
  }, options);
  const surface = surfaceOf(whole, box ?? whole.shape, level);
  if (surface.faces.length === 0) {
    const first = whole.data[0];
    const isFlat = whole.data.every((value) => value === first);
    const values = isFlat ? `are all ${brief(first, 3)}` : `go from ${brief(low, 3)} to ${brief(high, 3)}`;
    labels.title = [labels.title, `no surface at ${brief(level, 3)}: the values ${values}`].filter(Boolean).join(
      ": ",
    );
  }
  const units = box ? unitsOf(values, labels.units) : labels.units;
  return new Figure({ kind: "isosurface", surface, box: box ?? whole.shape, ...labels, units });
}
