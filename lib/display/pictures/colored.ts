import type { Drawing } from "../../../kernels/render/drawing.ts";
import type { Painting, PictureDrawing } from "../../../kernels/render/paint.ts";
import { type ColorOptions, paletteFor, scaleFor } from "../../figures/colors.ts";
import { Picture } from "../../figures/picture.ts";

/** What the values of a drawing are. */
export interface Coloring extends ColorOptions {
  readonly name: string;
  /** The least and the greatest of them. */
  ends(painting: Painting): readonly number[];
  /** The ratio of the picture's scale to its camera's, if lengths in it mean something. */
  growthOf(painting: Painting): number | undefined;
  readonly units?: Picture["units"];
  readonly legend?: boolean;
}

/** A drawing whose colours follow a scale. */
export function colored(drawing: Drawing, coloring: Coloring): PictureDrawing<Picture> {
  const { name, range, ends, growthOf, units, legend = true } = coloring;
  const { width, height, scale: pixelsInUnit } = drawing.camera;
  return {
    ...drawing,
    palette: paletteFor(coloring),
    toPicture(painting) {
      const { pixels, diverging } = painting;
      const growth = growthOf(painting);
      const colormap = coloring.colormap ?? (diverging ? "diverging" : "viridis");
      const scale = scaleFor(name, ends(painting), { colormap, range });
      return new Picture({
        width,
        height,
        pixels,
        scale,
        units,
        legend,
        span: growth && width / (pixelsInUnit * growth),
      });
    },
  };
}
