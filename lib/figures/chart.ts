/** What a figure holds, already thinned. Plotly and the static image are both made from this. */
import type { ArrayData } from "../../kernels/core/observer.ts";
import { satisfying, wholeNumber, z } from "../../kernels/core/options.ts";
import { withUnit } from "../../kernels/core/units.ts";
import type { ColorScale } from "./colors.ts";
import type { Picture } from "./picture.ts";
import type { Triangles } from "./surface.ts";

/** The words on a figure, and its size. TeX between dollar signs is typeset, and nothing else is markup. */
export interface Labels {
  /** Above the figure. */
  title?: string;
  /** Along the x axis. */
  xLabel?: string;
  /** Along the y axis. */
  yLabel?: string;
  /** Along the z axis, in three dimensions. */
  zLabel?: string;
  /**
   * Units by the name of a column or a label. With `{ time: "ps" }`, that axis reads "time [ps]". They replace
   * those that a log brings, and `""` leaves one out.
   */
  units?: Readonly<Record<string, string>>;
  /** Width and height in pixels, of which an inch has 96. Default 680 × 420. */
  size?: readonly [number, number];
}

export const labelOptions = () => ({
  title: z.string().optional(),
  xLabel: z.string().optional(),
  yLabel: z.string().optional(),
  zLabel: z.string().optional(),
  units: z.record(z.string(), z.string()).optional(),
  size: z.tuple([wholeNumber(200, 4000), wholeNumber(150, 4000)]).optional(),
});

/** The parts of the axes that are shown. By default they follow the data. */
export interface AxisLimits {
  /** The least and greatest x. */
  xRange?: readonly [number, number];
  /** The least and greatest y. */
  yRange?: readonly [number, number];
}

const isRange = (ends: unknown): boolean =>
  Array.isArray(ends) && ends.length === 2 && ends.every(Number.isFinite) && ends[0] < ends[1];

export const limitOptions = () => {
  const ends = satisfying<[number, number]>("two numbers, from low to high", isRange).optional();
  return { xRange: ends, yRange: ends };
};

export const sizeOf = ({ size }: Labels): readonly number[] => size ?? [680, 420];
export const SURFACE_COLOR = "#4c9bd6";
/** In a static image, for the side that faces the higher values. */
export const INNER_COLOR = "#e8a94f";

export interface Trace {
  /** Without one it stays out of the legend. */
  readonly name?: string;
  readonly x: number[];
  /** NaN breaks a line. */
  readonly y: number[];
  readonly error?: number[];
  readonly marks: "line" | "points" | "dashes";
  readonly color: string;
}

/** A word within the axes, centred on a point. */
export interface Caption {
  readonly text: string;
  readonly x: number;
  readonly y: number;
  readonly upright: boolean;
}

export interface Curves extends Labels {
  readonly kind: "curves";
  readonly traces: readonly Trace[];
  readonly logX?: boolean;
  readonly logY?: boolean;
  readonly equalAxes?: boolean;
  readonly xRange?: readonly number[];
  /** Also set when theory curves would stretch the axis far beyond the data. */
  readonly yRange?: readonly number[];
  readonly captions?: readonly Caption[];
}

export interface Heat extends Labels, AxisLimits {
  readonly kind: "heat";
  /** The first index runs along x. */
  readonly values: ArrayData;
  readonly box: readonly number[];
  readonly scale: ColorScale;
}

export interface Cloud extends Labels {
  readonly kind: "cloud";
  /** Each is a list of [x, y, z]. */
  readonly groups: readonly number[][][];
  readonly joined: boolean;
  /** Of the first groups, for the legend. */
  readonly names?: readonly string[];
  /** For the points of the one group. */
  readonly colored?: { values: number[]; scale: ColorScale };
}

export interface Isosurface extends Labels {
  readonly kind: "isosurface";
  readonly surface: Triangles;
  readonly box: readonly number[];
}

/** A picture with its legend. */
export interface Plate extends Labels {
  readonly kind: "plate";
  readonly picture: Picture;
  readonly scale?: ColorScale;
  readonly lengthUnit?: string;
}

export interface Panels extends Labels {
  readonly kind: "panels";
  readonly charts: readonly Chart[];
  readonly columns: number;
  readonly letters: boolean;
}

export type Chart = Curves | Heat | Cloud | Isosurface | Plate | Panels;

/** Puts each unit into the label that it belongs to. */
export function withUnits(chart: Chart): Chart {
  const { units } = chart;
  if (!units) return chart;
  const label = (name: string): string => withUnit(name, Object.hasOwn(units, name) ? units[name] : undefined);
  const scaled = (scale: ColorScale): ColorScale => ({ ...scale, name: label(scale.name) });
  const { xLabel = "x", yLabel = "y", zLabel = "z", scale, colored } = chart as Partial<
    Omit<Heat, "kind"> & Omit<Cloud, "kind">
  >;
  return {
    ...chart,
    ...{ xLabel: label(xLabel), yLabel: label(yLabel), zLabel: label(zLabel), units: undefined },
    ...scale && { scale: scaled(scale) },
    ...colored && { colored: { ...colored, scale: scaled(colored.scale) } },
  };
}

/** Dots shrink as they grow in number. */
export function dotSize(count: number): number {
  if (count > 2000) return 2.5;
  return count > 200 ? 4 : 7;
}
