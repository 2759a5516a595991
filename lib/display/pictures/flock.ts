import { InputError, quoted } from "../../../kernels/core/errors.ts";
import { flockDrawing } from "../../../kernels/flock/drawing.ts";
import type { FlockPicture } from "../../../kernels/flock/observers.ts";
import { INK } from "../../../kernels/render/light.ts";
import { packed, paletteFor } from "../../figures/colors.ts";
import { Picture } from "../../figures/picture.ts";
import { onlyOwn, type PictureSettings } from "./options.ts";

/** The default wingspan is 50, and birds in formation are about as far apart. */
const HALF_SPAN = 22;

export function flockPicture(options: PictureSettings): FlockPicture<Picture> {
  onlyOwn("a flock", options, "color", "radius");
  const { color, radius = HALF_SPAN } = options;
  if (color !== undefined && color !== "mode") {
    throw new InputError(`picture: birds can be coloured by "mode", got ${quoted(color)}`);
  }
  return {
    needs: color ? ["modes"] : [],
    drawing: (count) => ({
      ...flockDrawing(count, options, radius, color === "mode"),
      palette: color ? paletteFor({ colormap: "categories" }) : { colors: packed([INK]), categories: true },
      toPicture: ({ pixels }) => new Picture({ width: options.size, height: options.size, pixels }),
    }),
  };
}
