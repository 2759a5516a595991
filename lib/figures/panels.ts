/** Figures that are made of other figures and of pictures. They are static. */
import { InputError, quoted } from "../../kernels/core/errors.ts";
import { checkOptions, checkValue, satisfying, wholeNumber, z } from "../../kernels/core/options.ts";
import { withUnit } from "../../kernels/core/units.ts";
import { labelOptions, type Labels } from "./chart.ts";
import { chartOf, Figure } from "./figure.ts";
import { Picture } from "./picture.ts";

/** Options for {@linkcode withLegend}. */
export interface LegendOptions extends Pick<Labels, "title"> {
  /** Width and height in pixels. By default they fit the picture. */
  size?: Labels["size"];
  /** What the colours stand for. By default the picture's `color`. */
  colorLabel?: string;
  /** Follows the number on the scale bar, such as `"$\\sigma$"`. By default the simulation's unit of length. */
  lengthUnit?: string;
}

/**
 * A picture as a figure for a paper or a talk: with a colour bar, and with a scale bar if it shows particles or a mesh.
 *
 * @example
 * ```ts
 * import { brownian, fcc, particles, picture, withLegend } from "../../mod.ts";
 *
 * await using sim = await particles({ start: fcc({ cells: 2, density: 1 }), integrator: brownian({ dt: 0.01 }) });
 * const { frame } = await sim.measure({ frame: picture({ color: "z", size: 64 }) });
 * const figure = withLegend(frame, { colorLabel: "height", lengthUnit: "nm" }); // then: save("crystal.png", figure)
 * ```
 */
export function withLegend(picture: Picture, options?: LegendOptions): Figure {
  checkValue("withLegend", "picture", satisfying("a picture", (value) => value instanceof Picture), picture);
  const { title, size } = labelOptions();
  const words = z.string().optional();
  const { colorLabel, ...rest } = checkOptions(
    "withLegend",
    { title, size, colorLabel: words, lengthUnit: words },
    options,
  );
  const scale = picture.scale &&
    { ...picture.scale, name: colorLabel ?? withUnit(picture.scale.name, picture.units.color) };
  const fit = 440 / Math.max(picture.width, picture.height);
  const bar = scale && scale.colormap !== "categories" ? 110 : 0;
  const fitting = [
    Math.round(fit * picture.width) + 16 + bar,
    Math.max(Math.round(fit * picture.height), 130) + (rest.title ? 72 : 50),
  ] as const;
  return new Figure({
    kind: "plate",
    picture,
    scale,
    ...rest,
    lengthUnit: rest.lengthUnit ?? picture.units.length,
    size: rest.size ?? fitting,
  });
}

/** Options for {@linkcode panels}. */
export interface PanelsOptions extends Pick<Labels, "title"> {
  /** Width and height of the whole figure, in pixels. By default each panel has 480 × 360. */
  size?: Labels["size"];
  /** How many stand side by side. Default 2, or 3 for three or more than four. */
  columns?: number;
  /** Marks them (a), (b), and so on. Default true. */
  letters?: boolean;
}

const MOST_PANELS = 26;

/**
 * Sets figures and pictures side by side, as one static figure.
 *
 * @example
 * ```ts
 * import { heatMap, panels, plot } from "../../mod.ts";
 *
 * const figure = panels([plot({ y: [1, 4, 9] }, { yLabel: "$\\langle r^2 \\rangle$" }), heatMap([[0, 1], [1, 2]])]);
 * ```
 */
export function panels(parts: readonly (Figure | Picture)[], options?: PanelsOptions): Figure {
  const fits = Array.isArray(parts) && parts.every((part) => part instanceof Figure || part instanceof Picture);
  if (!fits || parts.length === 0 || parts.length > MOST_PANELS) {
    throw new InputError(`panels: expected a list of 1 to ${MOST_PANELS} figures or pictures, got ${quoted(parts)}`);
  }
  const { title, size } = labelOptions();
  const usual = Math.min(parts.length, [2, 4].includes(parts.length) ? 2 : 3);
  const shape = {
    title,
    size,
    columns: wholeNumber(1, MOST_PANELS).default(usual),
    letters: z.boolean().default(true),
  };
  const checked = checkOptions("panels", shape, options);
  const grid = [checked.columns, Math.ceil(parts.length / checked.columns)];
  const whole = checked.size ?? [480 * grid[0], 360 * grid[1] + (checked.title ? 32 : 0)];
  if (whole[0] / grid[0] < 200 || whole[1] / grid[1] < 150) {
    throw new InputError(`panels: size ${quoted(whole)} leaves each less than 200 × 150 pixels: enlarge it`);
  }
  const charts = parts.map((part) => chartOf(part instanceof Picture ? withLegend(part) : part));
  return new Figure({ kind: "panels", charts, ...checked, size: whole });
}
