/**
 * Ambient occlusion: a surface that lies deeper than its surroundings is darker (Luft, Colditz and Deussen 2006). The
 * surroundings are means over a coarse grid of cells, so the shade is smooth and costs the same at any size.
 */
import { define, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import type { Camera } from "./camera.ts";
import type { DrawPass } from "./drawing.ts";
import type { Layer } from "./layer.ts";
import { nearnessOf, WALL } from "./pixel.ts";

/** How far a pixel looks for what shades it, as shares of the picture's side, and how much each look can darken it. */
export const LOOKS = [{ reach: 0.016, darkest: 0.3 }, { reach: 0.05, darkest: 0.3 }] as const;
/** A look darkens by half of its most where the surroundings are higher by this share of its reach. */
export const HALF_SHADE = 0.4;

const MOST_CELLS = 100;
const LEAST_CELL = 4;

/** Each cell has the sum of its pixels' nearness, their number, and the mean nearness in each look. */
const relief = define(
  "relief",
  wgsl`var<storage, read_write> relief: array<Cell>;\nstruct Cell { sums: vec2f, means: vec2f }`,
);

function gridOf({ width, height }: Camera): { cell: number; columns: number; rows: number } {
  const cell = Math.max(Math.ceil(Math.max(width, height) / MOST_CELLS), LEAST_CELL);
  return { cell, columns: Math.ceil(width / cell), rows: Math.ceil(height / cell) };
}

/** The size of one system's part of the buffer `relief`. */
export function reliefBytes(camera: Camera): number {
  const { columns, rows } = gridOf(camera);
  return 16 * columns * rows;
}

/** The passes that fill `relief` from a layer of solids, and then `shadeAt(system, pixel, near, depth)`. */
export function occlusion(layer: Layer): { passes: DrawPass[]; shadeAt: Wgsl } {
  const { width, height } = layer.camera;
  const { cell, columns, rows } = gridOf(layer.camera);
  const items = columns * rows;
  const reaches = LOOKS.map(({ reach }) => Math.max(reach * Math.max(width, height), cell));
  const widest = Math.ceil(reaches[1] / cell);
  const declarations = wgsl`
    const LAST_CELL = vec2i(${`${columns - 1}, ${rows - 1}`});
    fn cellAt(system: u32, place: vec2i) -> u32 {
      return system * ${uint(items)} + u32(place.y) * ${uint(columns)} + u32(place.x);
    }`;
  const own = `let own = vec2i(vec2u(item % ${uint(columns)}, item / ${uint(columns)}));`;
  const gather = wgsl`
    ${own}
    let end = min((own + 1) * ${`${cell}`}, vec2i(${`${width}, ${height}`}));
    var sums = vec2f();
    for (var row = own.y * ${`${cell}`}; row < end.y; row++) {
      for (var at = vec2i(own.x * ${`${cell}`}, row); at.x < end.x; at.x++) {
        let word = atomicLoad(${layer.pixel("at")});
        if (word != 0u && (word & ${WALL}) != ${WALL}) { sums += vec2f(${nearnessOf("word")}, 1); }
      }
    }
    ${relief}[cellAt(system, own)].sums = sums;`;
  const blur = wgsl`
    ${own}
    let low = max(own - ${`${widest}`}, vec2i(0));
    let high = min(own + ${`${widest}`}, LAST_CELL);
    var sums = vec2f();
    var weights = vec2f(1e-20);
    for (var row = low.y; row <= high.y; row++) {
      for (var at = vec2i(low.x, row); at.x <= high.x; at.x++) {
        let weight = saturate(1 - length(vec2f(at - own)) / (vec2f(${reaches[0] / cell}, ${reaches[1] / cell}) + 1));
        sums += weight * ${relief}[cellAt(system, at)].sums.x;
        weights += weight * relief[cellAt(system, at)].sums.y;
      }
    }
    relief[cellAt(system, own)].means = sums / weights;`;
  const looks = LOOKS.map(({ darkest }, k) =>
    wgsl`{
      let deeper = max(around[${`${k}`}] - near, vec4f()) * depth / ${reaches[k]};
      shade *= 1 - ${darkest} * deeper / (deeper + ${HALF_SHADE});
    }`
  );
  const shadeAt = wgsl`${declarations}
    fn shadeAt(system: u32, pixel: vec2i, near: vec4f, depth: f32) -> vec4f {
      let place = (vec2f(pixel) + 0.5) / ${cell} - 0.5;
      var around = vec2f();
      for (var corner = 0; corner < 4; corner++) {
        let at = vec2i(floor(place)) + vec2i(corner % 2, corner / 2);
        let weights = 1 - abs(place - vec2f(at));
        around += weights.x * weights.y * ${relief}[cellAt(system, clamp(at, vec2i(0), LAST_CELL))].means;
      }
      var shade = vec4f(1);
      ${looks}
      return shade;
    }`;
  return {
    passes: [{ name: "relief", items, declarations, body: gather }, { name: "shade", items, declarations, body: blur }],
    shadeAt: define("shadeAt", shadeAt),
  };
}
