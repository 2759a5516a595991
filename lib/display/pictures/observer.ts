/**
 * Compute shaders draw a picture (kernels/render), and only its pixels are read back. Particles and lines are rasterised,
 * while obstacles and a mesh are looked up for each pixel. A last pass turns values into colours, and adds shading and
 * the edges of the box.
 */
import type { Observer } from "../../../kernels/core/observer.ts";
import { POLYMER_UNITS } from "../../../kernels/core/units.ts";
import type { System } from "../../../kernels/particles/system/system.ts";
import type { Picture } from "../../figures/picture.ts";
import { billiardPicture } from "./billiards.ts";
import { flockPicture } from "./flock.ts";
import { meshRecipe } from "./mesh.ts";
import { checkPicture, type PictureOptions, type PictureSettings } from "./options.ts";
import { particlePicture } from "./particles.ts";

/**
 * A picture of any simulation: particles as disks or spheres, a billiard table with paths, birds, or a field.
 *
 * @example Watch active particles, coloured by their direction
 * ```ts
 * import { brownian, particles, picture, scattered, selfPropulsion, show } from "../../../mod.ts";
 *
 * await using sim = await particles({
 *   start: scattered({ count: 100, box: [20, 20] }),
 *   stages: [selfPropulsion()],
 *   integrator: brownian({ dt: 0.01, kT: 0 }),
 * });
 * for await (const { frame } of sim.stream(100, { every: 50, observe: { frame: picture({ color: "heading" }) } })) {
 *   await show(frame);
 * }
 * ```
 */
export function picture(options?: PictureOptions): Observer<Picture> {
  return pictureOf(checkPicture(options), options);
}

/** `options` are those that the user gave. */
export function pictureOf(checked: PictureSettings, options?: PictureOptions): Observer<Picture> {
  // Getters, so that only the model that is observed has its say about the options.
  const observer: Observer<Picture> & Record<string, unknown> = {
    name: "picture",
    settings: options,
    particles: (system: System) => particlePicture(system, checked),
    get billiard() {
      return billiardPicture(checked);
    },
    get vFormation() {
      return flockPicture(checked);
    },
    get melt() {
      return meshRecipe(checked, "phiA", POLYMER_UNITS.length);
    },
    get field() {
      return meshRecipe(checked);
    },
  };
  return observer;
}
