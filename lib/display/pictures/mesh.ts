import { InputError } from "../../../kernels/core/errors.ts";
import type { ArrayData } from "../../../kernels/core/observer.ts";
import { define, wgsl } from "../../../kernels/core/wgsl.ts";
import type { Painting, PictureDrawing } from "../../../kernels/render/paint.ts";
import { type DrawnMesh, growthOf, meshDrawing, type MeshPicture, rangeOf } from "../../../kernels/render/mesh.ts";
import { Device } from "../../gpu/device.ts";
import { prepareDrawing } from "../../gpu/draw.ts";
import { Workspace } from "../../gpu/workspace.ts";
import type { Picture } from "../../figures/picture.ts";
import { colored } from "./colored.ts";
import { onlyOwn, type PictureSettings } from "./options.ts";

function drawingOf(mesh: DrawnMesh, name: string, options: PictureSettings, length?: string): PictureDrawing<Picture> {
  const { colormap, range, legend } = options;
  const ends = (painting: Painting): readonly number[] => rangeOf(options, painting);
  return colored(meshDrawing(mesh, options), {
    name,
    colormap,
    range,
    ends,
    growthOf: ({ system }) => growthOf(mesh, options, system),
    units: { length },
    legend,
  });
}

/** `usual` is the model's default field, and `length` its unit of length. */
export function meshRecipe(options: PictureSettings, usual?: string, length?: string): MeshPicture<Picture> {
  onlyOwn("a mesh", options, "color", "colormap", "range", "slice");
  const formula = options.color ?? usual;
  if (formula !== undefined && typeof formula !== "string") {
    throw new InputError('picture: name the field to draw, as in picture({ color: "q" })');
  }
  return { kind: "picture", formula, drawing: (mesh, name) => drawingOf(mesh, name, options, length) };
}

/** A picture of values that are on the host. */
export async function meshPicture(
  { data, shape }: ArrayData,
  box: readonly number[],
  name: string,
  options: PictureSettings,
  length?: string,
): Promise<Picture> {
  using workspace = new Workspace(await Device.open());
  const value = wgsl`${define("values", wgsl`var<storage> values: array<f32>;`)}[point]`;
  const drawing = drawingOf({ points: shape, box, precision: "f32", value }, name, options, length);
  const values = await workspace.buffer("a field to draw", new Float32Array(data));
  const drawn = await prepareDrawing(workspace, drawing, 1, { values });
  await workspace.run(drawn.record);
  return drawn.value(new DataView(await workspace.read(drawn.output)), 0);
}
