import { billiardDrawing, pathLookAhead } from "../../../kernels/billiards/sampling/drawing.ts";
import { howMany } from "../../../kernels/billiards/observers/options.ts";
import type { BilliardRecipe } from "../../../kernels/billiards/sampling/recipe.ts";
import type { Painting } from "../../../kernels/render/paint.ts";
import { paletteFor } from "../../figures/colors.ts";
import { Picture } from "../../figures/picture.ts";
import { onlyOwn, type PictureSettings } from "./options.ts";

export function billiardPicture(options: PictureSettings): BilliardRecipe<Picture> {
  onlyOwn("a billiard", options, "paths", "collisions");
  return {
    drawn(flight, setting) {
      const wanted = { paths: howMany("picture", setting, options.paths, 3), collisions: options.collisions ?? 60 };
      const layers = billiardDrawing(flight, wanted, options);
      const { width, height } = layers.camera;
      const toPicture = ({ pixels }: Painting): Picture => new Picture({ width, height, pixels });
      const drawing = { ...layers, palette: paletteFor({ colormap: "categories" }), toPicture };
      return { lookAhead: pathLookAhead(flight, wanted, setting.freePath), drawing };
    },
  };
}
