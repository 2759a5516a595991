/** A table with the coming paths of a few particles. The GPU flies them, and each shape's `distance` outlines it. */
import { collisionLog } from "../../../kernels/billiards/observers/orbits.ts";
import type { Body } from "../../../kernels/billiards/obstacle.ts";
import type { Foray, Recipe, Setting } from "../../../kernels/billiards/recipe.ts";
import { type Scene, spanOf, wrap } from "../../../kernels/billiards/scene.ts";
import { combine, dot, identity, latticePoints, minus, plus, type Point } from "../../../kernels/billiards/vectors.ts";
import type { ArrayData } from "../../../kernels/core/observer.ts";
import { Camera } from "../../../kernels/render/camera.ts";
import { NdArray } from "../../data/nd_array.ts";
import { recipeFor } from "../../run/model.ts";
import { type Canvas, INK } from "../canvas.ts";
import { CATEGORIES, extent, rgb } from "../colors.ts";
import { Picture } from "../picture.ts";
import { type Checked, onlyOwn } from "./options.ts";

const SOLID = [205, 210, 217];
/** A flight down a corridor may leave a view of this many cells across. */
const MOST_CELLS = 24;

interface Hit {
  position: Point;
  readonly body: number;
}

export function billiardPicture(options: Checked): Recipe<Picture> {
  onlyOwn("a billiard", options, "paths", "collisions");
  return {
    ahead(setting) {
      const { scene } = setting.grid, { dimension } = scene, { collisions = 60, size } = options;
      const log = collisionLog({ particles: options.paths ?? Math.min(3, setting.count), collisions });
      const foray = recipeFor<{ ahead(setting: Setting): Foray<ArrayData> }>("billiard", log).ahead(setting);
      const result = (numbers: ArrayLike<number>, time: number): Picture => {
        const paths = (new NdArray(foray.result(numbers, time)).toArray() as number[][][]).map((path) =>
          path.filter(([time]) => !Number.isNaN(time))
            .map((hit) => ({ position: hit.slice(1, 1 + dimension), body: hit.at(-1)! }))
        );
        paths.forEach((path) => bringHome(scene, path));
        const camera = new Camera(...viewOf(scene, paths.flat()), { ...options, size });
        return new Picture(camera, (canvas) => {
          if (dimension === 2) outline(canvas, camera, scene);
          else ballsHit(canvas, camera, scene, paths.flat());
          paths.forEach((path, k) => {
            const points = path.map(({ position }) => camera.project(position)), color = rgb(CATEGORIES[k % 10]);
            points.slice(1).forEach((to, from) => canvas.line(points[from], to, color, Math.max(size / 400, 1), 0.9));
          });
          if (dimension === 3) canvas.frame(camera, "front");
        });
      };
      return { ...foray, result };
    },
  };
}

/** Moves a path by whole cells so that it starts in the first, since particles that have diffused lie far apart. */
function bringHome(scene: Scene, path: readonly Hit[]): void {
  if (path.length === 0) return;
  const shift = minus(wrap(scene, path[0].position), path[0].position);
  for (const hit of path) hit.position = plus(hit.position, shift);
}

/** The corner and edges of what to show: a closed table, or else a square or cube around the paths. */
function viewOf({ corner, edges, periodic, dimension }: Scene, hits: readonly Hit[]): [number[], number[]] {
  const vertices = latticePoints(corner.map(() => 0), corner.map(() => 1)).map((at) =>
    plus(corner, combine(at, edges))
  );
  const spansOf = (points: Point[]): number[][] => identity(dimension).map((_, k) => extent(points.map((x) => x[k])));
  const sides = (spans: number[][]): number[] => spans.map(([low, high]) => high - low);
  const table = spansOf(vertices);
  if (!periodic.includes(true)) return [table.map(([low]) => low), sides(table)];
  const spans = spansOf([...vertices, ...hits.map(({ position }) => position)]);
  const side = Math.min(Math.max(...sides(spans)), MOST_CELLS * Math.max(...sides(table)));
  const lowest = ([low, high]: number[], k: number): number =>
    Math.min(Math.max((low + high - side) / 2, table[k][1] - side), table[k][0]);
  return [spans.map(lowest), spans.map(() => side)];
}

/** The centres of a body's periodic images that may reach into the picture. */
function imagesOf(body: Body, { periodic, duals, edges }: Scene, corners: Point[]): Point[] {
  const shifts = duals.map((dual, k) => {
    const [low, high] = spanOf(body, dual), [from, to] = extent(corners.map((x) => dot(dual, x)));
    return periodic[k] && Number.isFinite(high - low) ? [Math.ceil(from - high), Math.floor(to - low)] : [0, 0];
  });
  return latticePoints(shifts.map(([first]) => first), shifts.map(([, last]) => last))
    .map((shift) => plus(body.center, combine(shift, edges)));
}

function outline(canvas: Canvas, camera: Camera, scene: Scene): void {
  const { width, height, scale } = camera, distances = new Float32Array(width * height).fill(Infinity);
  const corners = latticePoints([0, 0], [1, 1]).map(([u, v]) => camera.unproject(u * width, v * height));
  for (const body of scene.bodies) {
    const { shape, params } = body;
    const [left, up, right, down] = [[-1, 0], [0, 1], [1, 0], [0, -1]].map((n) => shape.reach(n, params) * scale + 2);
    for (const center of imagesOf(body, scene, corners)) {
      const [u, v] = camera.project(center);
      canvas.within(u - left, v - up, u + right, v + down, (x, y, pixel) => {
        distances[pixel] = Math.min(
          distances[pixel],
          scale * shape.distance([(x - u) / scale, (v - y) / scale], params),
        );
      });
    }
  }
  distances.forEach((distance, pixel) => {
    if (distance < 0) canvas.paint(pixel, SOLID);
    if (Math.abs(distance) < 1.2) canvas.paint(pixel, INK, Math.min(1.2 - Math.abs(distance), 1));
  });
}

/** In three dimensions a whole lattice would hide the paths, so only the balls that they hit are drawn. */
function ballsHit(canvas: Canvas, camera: Camera, { bodies, duals, edges, periodic }: Scene, hits: readonly Hit[]) {
  canvas.frame(camera, "back");
  for (const { position, body } of hits) {
    const { shape, center, params } = bodies[body], radius = shape.reach([1, 0, 0], params);
    if (shape.name !== "ball" || !Number.isFinite(radius)) continue;
    const shift = duals.map((dual, k) => periodic[k] ? Math.round(dot(dual, minus(position, center))) : 0);
    canvas.ball(camera.project(plus(center, combine(shift, edges))), radius * camera.scale, SOLID);
  }
}
