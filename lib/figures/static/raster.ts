/** The parts of static images that are pixels rather than lines. */
import { Camera } from "../../../kernels/render/camera.ts";
import { Canvas } from "../canvas.ts";
import { type Cloud, dotSize, type Heat, INNER_COLOR, type Isosurface, SURFACE_COLOR } from "../chart.ts";
import { dot } from "../../../kernels/shapes/vectors.ts";
import { category, extent, painter, rgb } from "../colors.ts";
import { Picture } from "../picture.ts";
import type { Triangles } from "../surface.ts";

const pictureOf = ({ width, height, pixels }: Canvas): Picture => new Picture({ width, height, pixels });

export function heatPicture({ values: { data, shape: [width, height] }, scale }: Heat): Picture {
  const canvas = new Canvas(width, height);
  const colorOf = painter(scale);
  data.forEach((value: number, at: number) => {
    if (Number.isFinite(value)) {
      canvas.paint((height - 1 - at % height) * width + Math.floor(at / height), colorOf(value));
    }
  });
  return pictureOf(canvas);
}

/** A view of the chart's box, of `size` pixels on its longer side. */
export function cameraFor(chart: Cloud | Isosurface, size: number): Camera {
  const spans = chart.kind === "cloud"
    ? [0, 1, 2].map((axis) => extent(chart.groups.flat().map((point) => point[axis])))
    : chart.box.map((edge) => [0, edge]);
  return new Camera(spans.map(([low]) => low), spans.map(([low, high]) => high - low), { size });
}

function paintSurface(canvas: Canvas, camera: Camera, { corners, normals, faces }: Triangles): void {
  const each = (parts: readonly number[], seen: (vector: number[]) => number[]): number[][] =>
    Array.from({ length: parts.length / 3 }, (_, k) => seen(parts.slice(3 * k, 3 * k + 3)));
  const points = each(corners, (corner) => camera.project(corner));
  const turned = each(normals, (normal) => camera.axes.map((axis) => dot(axis, normal)));
  const colors = [SURFACE_COLOR, INNER_COLOR].map(rgb);
  for (let at = 0; at < faces.length; at += 3) {
    const [a, b, c] = faces.slice(at, at + 3);
    canvas.triangle([points[a], points[b], points[c]], [turned[a], turned[b], turned[c]], colors);
  }
}

function paintCloud(canvas: Canvas, camera: Camera, { groups, joined, colored }: Cloud, density: number): void {
  const colorOf = colored && painter(colored.scale);
  groups.forEach((group, k) => {
    const points = group.map((point) => camera.project(point));
    const color = category(k);
    const radius = 0.8 * density * dotSize(points.length);
    points.forEach((point, at) => {
      if (!joined) canvas.ball(point, radius, colorOf?.(colored!.values[at]) ?? color);
      else if (at > 0) canvas.line(points[at - 1], point, color, 1.5 * density);
    });
  });
}

/** It has `density` pixels to one of the figure's. With `halved`, they are averaged by fours. */
export function spacePicture(chart: Cloud | Isosurface, camera: Camera, density: number, halved: boolean): Picture {
  const canvas = new Canvas(camera.width, camera.height);
  if (chart.kind === "isosurface") paintSurface(canvas, camera, chart.surface);
  else paintCloud(canvas, camera, chart, density);
  canvas.finishSolids(camera, density);
  return pictureOf(halved ? canvas.halved() : canvas);
}
