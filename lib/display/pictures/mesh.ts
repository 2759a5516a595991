import { InputError } from "../../../kernels/core/errors.ts";
import type { ArrayData } from "../../../kernels/core/observer.ts";
import type { Recipe } from "../../../kernels/fields/observers.ts";
import { Camera } from "../../../kernels/render/camera.ts";
import { painter, scaleFor } from "../colors.ts";
import { Picture } from "../picture.ts";
import { type Field, interpolated, paintFaces } from "../volume.ts";
import { type Checked, onlyOwn } from "./options.ts";

/** The values to draw. `usual` is the model's default field. */
export function meshRecipe(options: Checked, usual?: string): Recipe {
  onlyOwn("a mesh", options, "color", "colormap", "range", "slice");
  const formula = options.color ?? usual;
  if (typeof formula === "string") return { kind: "values", formula };
  throw new InputError('picture: name the field to draw, as in picture({ color: "q" })');
}

/** A mesh with one or two axes of several points is drawn flat; a single axis makes a strip. */
export function meshPicture(values: ArrayData, edges: readonly number[], name: string, options: Checked): Picture {
  const { slice } = options, whole = interpolated(values, edges), cut = slice ? "xyz".indexOf(slice.axis) : -1;
  const kept = values.shape.flatMap((points, axis) => points > 1 && axis !== cut ? [axis] : []);
  const box = kept.length > 1 ? kept.map((axis) => edges[axis]) : [1, 0.25].map((share) => share * edges[kept[0] ?? 0]);
  const point = [0, 1, 2].map((axis) => axis === cut ? (slice!.at ?? 0.5) * (edges[cut] ?? 0) : 0);
  const field: Field = kept.length === 3 ? whole : (...at) => {
    kept.forEach((axis, k) => point[axis] = at[k]);
    return whole(point[0], point[1], point[2]);
  };
  const camera = new Camera(box.map(() => 0), box, options);
  return new Picture(camera, (canvas) => {
    const scale = scaleFor(name, values.data, options);
    paintFaces(canvas, camera, field, painter(scale));
    return scale;
  });
}
