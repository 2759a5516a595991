/**
 * A table with the coming paths of a few particles. The first layer holds the obstacles and the second the paths, whose
 * value is their number. Positions are measured from the scene's corner.
 */
import { extreme } from "../../core/arrays.ts";
import { construct, type Splice, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { Camera, type Framing } from "../../render/camera.ts";
import { BOUNDS, type Coat, type Drawing, type DrawPass, include, layerOf, pixelOfItem } from "../../render/drawing.ts";
import { lanesFor, type Layer } from "../../render/layer.ts";
import { OUTLINE } from "../../render/paint.ts";
import { WALL } from "../../render/pixel.ts";
import { chordCode, periodOf } from "../flight/cyclotron.ts";
import type { Flight } from "../flight/flight.ts";
import type { LookAhead } from "./recipe.ts";
import { cornersOf, type Scene } from "../geometry/scene.ts";
import { BALL } from "../../shapes/ball.ts";
import { identity, minus, norm, type Point } from "../../shapes/vectors.ts";

/** A flight down a corridor may leave a view of this many cells across. */
const MOST_CELLS = 24;
/** A magnetic flight is drawn as so many straight lines. */
const ARC_PIECES = 64;

export interface Paths {
  readonly paths: number;
  readonly collisions: number;
}

const vec = (point: Point): Wgsl => construct("vec", point);
const padded = (point: Point): Wgsl => construct("vec3f", [point[0], point[1], point[2] ?? 0]);

/**
 * Writes two quads for each collision. The first has its place and 1. The second has the middle and radius of the ball,
 * if it hit one; or in a magnetic field, the velocity and the duration of the flight that ends there.
 */
export function pathLookAhead(flight: Flight, { paths, collisions }: Paths, freePath: number): LookAhead {
  const { grid, entries, curvature } = flight;
  const { corner, edges, duals, periodic } = grid.scene;
  const home = edges.map((edge, k) =>
    periodic[k] && wgsl`m.base -= toQuad(floor(dot(${vec(duals[k])}, first)) * ${vec(edge)}, 0.0);`
  );
  const note = (second: Splice): Wgsl =>
    wgsl`
    let travel = toVec(quad(state.counters - states[id].counters)) + p.moved;
    // Particles that have diffused lie far apart, so each path is moved by whole cells to start in the first.
    if (m.travel.w == 0.0) {
      m.travel = toQuad(travel, 0.0);
      m.base = toQuad(${vec(minus(grid.origin, corner))} + span(vec(p.at)), 0.0);
      let first = toVec(m.base) + p.x;
      ${home}
    }
    let place = toVec(m.base) + span(travel - toVec(m.travel)) + p.x;
    let row = 2u * (number * ${uint(collisions)} + u32(m.travel.w));
    output[row] = toQuad(place, 1.0);
    ${second}`;
  const isBall = entries.isKind("hit.entry", ({ shape }) => shape === BALL);
  const magnetic = curvature !== 0;
  return {
    particles: paths,
    time: collisions * freePath,
    memory: ["base", "travel"],
    resting: magnetic &&
      wgsl`if (p.fate == PINNED) { ${note(wgsl`output[row + 1u] = toQuad(p.v, ${periodOf(curvature)});`)} }`,
    flight: magnetic && "m.base.w += t;",
    bounce: wgsl`
      if (buried) { break; }
      ${
      note(
        magnetic
          ? "output[row + 1u] = toQuad(incoming, m.base.w); m.base.w = 0.0;"
          : `if (${isBall}) { output[row + 1u] = toQuad(place - q, length(q)); }`,
      )
    }
      m.travel.w += 1.0;
      if (m.travel.w == ${collisions}) { done = true; break; }`,
    output: { type: "quad", length: 2 * paths * collisions },
  };
}

/**
 * A closed table is shown whole, and a periodic one in a square or cube around the paths. The statements give the
 * middle of the view, `viewed`, and the `unit` of the camera's lengths.
 */
function viewOf(scene: Scene, framing: Framing): { camera: Camera; view: Wgsl } {
  const corners = cornersOf(scene).map((corner) => minus(corner, scene.corner));
  const [low, high] = [Math.min, Math.max].map((pick) =>
    scene.corner.map((_, k) => extreme(pick, corners.map((corner) => corner[k])))
  );
  const sides = minus(high, low);
  const closed = !scene.periodic.includes(true);
  const camera = new Camera(sides.map(() => 0), closed ? sides : sides.map(() => 1), framing);
  const following = wgsl`
    let least = min(${BOUNDS.low}, ${padded(low)});
    let extent = max(${BOUNDS.high}, ${padded(high)}) - least;
    let unit = min(max(extent.x, max(extent.y, extent.z)), ${MOST_CELLS * Math.max(...sides)});
    let viewed = min(max(least + extent / 2, ${padded(high)} - unit / 2), ${padded(low)} + unit / 2);`;
  return {
    camera,
    view: closed ? wgsl`let unit = 1.0;\nlet viewed = (${padded(low)} + ${padded(high)}) / 2;` : following,
  };
}

/**
 * The value of a pixel is its distance from the nearest surface, negative in a solid. Shapes tell the GPU only when a
 * ray meets them, so the distance comes from the most head-on of five short rays through the pixel. The outline may
 * belong to the next voxel, so a lane looks into that of each corner of its reach.
 */
function outlinePass(flight: Flight, layer: Layer, view: Wgsl): DrawPass {
  const { camera } = layer;
  const { grid, entries } = flight;
  const { width, height, scale } = camera;
  const { scene, duals, counts } = grid;
  const within = counts.map((count, k) => {
    const index = wgsl`round(dot(${vec(duals[k])}, x))`;
    return scene.periodic[k] ? index : wgsl`clamp(${index}, real(0.0), real(${count - 1}))`;
  });
  const solids = scene.bodies.filter(({ shape }) => shape.inside && !shape.confines).length;
  const spacing = Math.max(...scene.edges.map(norm)) / Math.sqrt(Math.max(solids, 1));
  const axes = identity(2).flatMap(([x, y]) => [vec([x, y]), vec([-x, -y])]);
  const declarations = wgsl`
    ${flight.code({ twoSided: true })}
    fn voxelOf(x: vec) -> vec { return ${construct("vec", within)}; }

    fn distanceTo(entry: Entry, x: vec, reach: real) -> real {
      let q = x - centerOf(entry);
      var rays = ${construct("array", [wgsl`-q / max(length(q), TINY)`, ...axes])};
      var facing: real = 0.0;
      var apart = reach;
      for (var k = 0; k < 5; k++) {
        let v = rays[k];
        let start = q - 1.5 * reach * v;
        let t = timeOf(entry, start, v) - 1.5 * reach;
        if (abs(t) >= 1.5 * reach || insideOf(entry, start, 0.0)) { continue; }
        let cosine = abs(dot(v, normalOf(entry, q + t * v, v)));
        if (cosine > facing) { facing = cosine; apart = min(abs(t) * cosine, reach); }
      }
      return select(apart, -apart, insideOf(entry, q, 0.0));
    }`;
  const body = wgsl`
    ${view}
    let pixel = ${pixelOfItem(camera)};
    let offset = (vec2f(pixel) + 0.5 - vec2f(${width / 2}, ${height / 2})) * vec2f(1, -1);
    let reach = real(${OUTLINE / scale} * unit);
    let x = vec(viewed.xy + offset * unit / ${scale}) - ${vec(minus(grid.origin, scene.corner))};
    let voxel = voxelOf(x + reach * (2.0 * vec(vec2u(lane % 2u, lane / 2u)) - 1.0));
    if (lane > 0u && all(voxel == voxelOf(x - reach))) { return; }
    let at = vecu(voxel - vec(COUNTS) * floor((voxel + 0.5) / vec(COUNTS)));
    let here = x - span(voxel);
    var apart = reach;
    { ${entries.each((entry) => wgsl`apart = min(apart, distanceTo(${entry}, here, reach));`)} }
    if (apart >= reach) { return; }
    let share = f32(apart / reach);
    // Solids that crowd within ten pixels of each other are drawn paler, or their outlines would drown the paths.
    let light = clamp(${spacing * scale / 10} / unit, 0.35, 1.0);
    ${layer.put("pixel", { near: "0.5 - share / 2", light: "light", value: wgsl`${OUTLINE} * share` })}`;
  return { name: "table", items: width * height, lanes: 4, declarations, setup: entries.load(), body };
}

/** The passes read the `output` of {@linkcode pathLookAhead}. */
export function billiardDrawing(flight: Flight, { paths, collisions }: Paths, framing: Framing): Drawing {
  const { scene } = flight.grid;
  const flat = scene.dimension === 2;
  const { camera, view } = viewOf(scene, framing);
  // A ball that was hit may reach well out of the view.
  const lanes = lanesFor(camera);
  const layers: Coat[] = [flat ? { kind: "walls" } : { kind: "solids", depth: wgsl`3 * ${camera.depth}` }, {
    kind: "flat",
  }];
  const table = layerOf({ camera, layers }, 0, { lanes });
  const place = (quad: string): Wgsl => table.project(wgsl`((${quad}.xyz - viewed) / unit)${flat && ".xy"}`);
  const { curvature } = flight;
  const pieces = curvature === 0 ? 1 : ARC_PIECES;
  const arcs = wgsl`
    alias real = f32;
    alias vec = vec2f;
    ${chordCode(curvature, "f32", 1)}

    /// The point so many pieces back along the arc that ends at a hit.
    fn back(row: u32, pieces: u32) -> vec4f {
      let arc = vec4f(output[row + 1u]);
      return vec4f(output[row]) + vec4f(chordAfter(arc.xy, -arc.w * f32(pieces) / ${ARC_PIECES}), 0, 0);
    }`;
  const overHits = (name: string, lanes: number, body: Wgsl): DrawPass => ({
    name,
    items: paths * collisions * pieces,
    lanes,
    declarations: wgsl`${[`var<storage> output: array<vec4<${flight.precision}>>;`, curvature !== 0 && arcs]}`,
    body: wgsl`
      let row = 2u * (system * ${uint(paths * collisions)} + item / ${uint(pieces)});
      if (output[row].w == 0) { return; }
      let hit = ${curvature === 0 ? "vec4f(output[row])" : `back(row, item % ${uint(pieces)})`};
      ${body}`,
  });
  // In three dimensions a whole lattice would hide the paths, so only the balls that they hit are drawn.
  const balls = wgsl`
    ${view}
    let ball = vec4f(output[row + 1u]);
    if (ball.w > 0) ${
    table.ball({ middle: place("ball"), radius: wgsl`ball.w * ${camera.scale} / unit`, value: WALL })
  }`;
  const style = { thickness: Math.max(framing.size / 400, 1), value: `f32(item / ${uint(collisions * pieces)})` };
  const before = curvature === 0 ? "vec4f(output[row - 2u])" : `back(row, item % ${uint(pieces)} + 1u)`;
  const flights = wgsl`
    ${curvature === 0 && `if (item % ${uint(collisions)} == 0u) { return; }`}
    ${view}
    ${layerOf({ camera, layers }, 1, { lanes }).line([place(before), place("hit")], style, flat ? undefined : table)}`;
  const passes = [
    overHits("view", 1, wgsl`${include}(hit.xyz);`),
    flat ? outlinePass(flight.straight, table, view) : overHits("balls", lanes, balls),
    overHits("paths", lanes, flights),
  ];
  return { camera, layers, passes, ...!flat && { outline: camera.outline } };
}
