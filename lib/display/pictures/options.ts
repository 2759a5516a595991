import { InputError } from "../../../kernels/core/errors.ts";
import { checkOptions, finite, positive, satisfying, wholeNumber, z } from "../../../kernels/core/options.ts";
import { Wgsl } from "../../../kernels/core/wgsl.ts";
import type { View } from "../../../kernels/render/camera.ts";
import { type ColorOptions, colorOptions } from "../../figures/colors.ts";

/** Options for {@linkcode picture}. */
export interface PictureOptions extends ColorOptions, View {
  /** The longer side, in pixels: an even number. Default 512. */
  size?: number;
  /** Magnifies the middle. Default 1. */
  zoom?: number;
  /**
   * For particles: a name that `read` knows, a component such as `"velocity.x"`, `"speed"`, `"displacement"`, `"id"`,
   * `"x"`, `"y"`, `"z"`, or a WGSL expression in `p`. Default `"type"`. For a mesh: a field or a formula, by default a
   * melt's `"phiA"` or else the first field. Its default `range` spans the values shown and those at one more point for
   * each pixel, which covers all of a small mesh. For birds: `"mode"`.
   */
  color?: string | Wgsl;
  /**
   * The radius with which particles are drawn [length]. By default it follows from a stage's `diameter` or `sigma`, or
   * from the density. For birds it is 22, half a wingspan.
   */
  radius?: number;
  /** Whether a picture of particles or a mesh is saved and shown with a colour bar and a scale bar. Default true. */
  legend?: boolean;
  /** How many paths to draw on a billiard table. Default 3. */
  paths?: number;
  /** The length of each path, in collisions. Default 60. */
  collisions?: number;
  /** Cuts a three-dimensional mesh across an axis, at this share of its edge. By default its outer faces are drawn. */
  slice?: { axis: "x" | "y" | "z"; at?: number };
}

export type PictureSettings = PictureOptions & { size: number; movable?: boolean };

const pictureOptions = () => ({
  size: wholeNumber(16, 4096).refine((size) => size % 2 === 0, "must be even").default(512),
  zoom: positive.optional(),
  azimuth: finite.optional(),
  elevation: finite.optional(),
  color: satisfying<string | Wgsl>("a name or wgsl`…`", (v) => typeof v === "string" || v instanceof Wgsl).optional(),
  ...colorOptions(),
  radius: positive.optional(),
  legend: z.boolean().optional(),
  paths: wholeNumber(1, 1024).optional(),
  collisions: wholeNumber(1, 2 ** 16).optional(),
  slice: z.strictObject({
    axis: z.enum(["x", "y", "z"]),
    at: finite.refine((at) => at >= 0 && at <= 1, "must be from 0 to 1").optional(),
  }).optional(),
});

export function checkPicture(options: unknown): PictureSettings {
  return checkOptions("picture", pictureOptions(), options);
}

/** For a picture that nobody has given options: the first of these that the model has is its colour. */
export const usualColors = (model: string): (string | undefined)[] =>
  model === "Particles" ? ["heading", "speed", undefined] : [undefined];

/** Refuses the options that only other models use. */
export function onlyOwn(model: string, options: PictureSettings, ...own: (keyof PictureOptions)[]): void {
  const known = ["size", "zoom", "azimuth", "elevation", "legend", "movable", ...own];
  const stray = Object.entries(options).find(([name, value]) => value !== undefined && !known.includes(name));
  if (stray) throw new InputError(`picture: ${stray[0]} has no meaning for ${model}: leave it out`);
}
