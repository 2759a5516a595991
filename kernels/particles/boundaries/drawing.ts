/**
 * The obstacles in a picture of particles. A thread takes one piece in one square of pixels, and looks at those pixels
 * only if the piece comes near the square. Three dimensions use sphere tracing (Hart, The Visual Computer 12, 527).
 */
import { construct, define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { type Layer, SAMPLES } from "../../render/layer.ts";
import { lightFor } from "../../render/light.ts";
import { OUTLINE } from "../../render/paint.ts";
import { valueOf, WALL } from "../../render/pixel.ts";
import { hookBody, prelude } from "../codegen/scope.ts";
import type { Pass } from "../observers/recipe.ts";
import type { Stage } from "../stage/stage.ts";
import type { System } from "../system/system.ts";
import { type ObstacleSet, obstaclesOf } from "./obstacles.ts";

/** In pixels: a ray has met a wall at this distance. */
const TOUCH = 0.1;
/** A ray that needs more runs along a wall, and is taken to miss it. */
const MOST_STEPS = 200;

/** Statements of a boundary, outside its hooks. */
function asHook(system: System, stage: Stage, set: ObstacleSet, code: Wgsl): Wgsl {
  const control = wgsl`${set.poses(system)}\n${code}`;
  const own = { ...stage, control };
  return wgsl`${prelude(system, own, "control")}\n{\n${hookBody(system, own, "control")}\n}`;
}

/** A WGSL function `(piece, point)`, which gives the direction from the piece and in `w` the distance, and sets `confines`. */
function wallAt(system: System, stage: Stage, set: ObstacleSet): Wgsl {
  const each = set.forEach(
    ({ before, confines }) => wgsl`confines = ${`${confines}`};\nreturn ${before};`,
    "point",
    "piece",
  );
  return define(
    "wallAt",
    wgsl`
    var<private> confines: bool;
    fn wallAt(piece: u32, point: vec) -> vec4f {
      ${asHook(system, stage, set, each)}
      return vec4f();
    }`,
  );
}

/** Statements that give the `pixelSize` as a length, and the matrix `back` from a step in the picture to one in the box. */
const unprojection = ({ camera }: Layer): Wgsl =>
  wgsl`
  let pixelSize = 1 / (viewGrowth * ${camera.scaleInKernel});
  let back = transpose(${camera.projection}) * (pixelSize / ${camera.scaleInKernel});
  let half = vec2f(${camera.width / 2}, ${camera.height / 2});`;

const flatPoint = (place: string): string => `box / 2 + back * vec3f(${place} - half, 0)`;
const OUTSIDE = "any(abs(point - box / 2) > box / 2)";

/** `near` says whether the piece may come within `radius` pixels of the square's `middle`, and `draw` sets the pixel `at`. */
function overSquares(layer: Layer, set: ObstacleSet, view: Wgsl, near: Wgsl, draw: Wgsl): Pass {
  const { width, height } = layer.camera;
  const side = Math.max(width, height) > 1024 ? 8 : 4;
  const columns = Math.ceil(width / side);
  const squares = columns * Math.ceil(height / side);
  const code = wgsl`
    ${view}
    ${unprojection(layer)}
    let piece = item / ${uint(squares)};
    let corner = ${`${side}`} * vec2i(vec2u(item % ${uint(columns)}, item % ${uint(squares)} / ${uint(columns)}));
    let middle = vec2f(corner) + ${side / 2};
    let radius = ${side / Math.SQRT2 + OUTLINE};
    if (${near}) {
      for (var k = 0; k < ${`${side * side}`}; k++) {
        let at = corner + vec2i(k % ${`${side}`}, k / ${`${side}`});
        if (any(at >= vec2i(${`${width}, ${height}`}))) { continue; }
        ${draw}
      }
    }`;
  return { items: squares * set.pieces.length, code, seesStages: true };
}

function outlinePass(layer: Layer, set: ObstacleSet, view: Wgsl, wall: Wgsl): Pass {
  const draw = wgsl`
    let point = ${flatPoint("vec2f(at) + 0.5")};
    let apart = max(wallAt(piece, point).w / pixelSize, ${-OUTLINE});
    if (apart >= ${OUTLINE} || ${OUTSIDE}) { continue; }
    ${layer.put("at", { near: wgsl`0.5 - apart / ${2 * OUTLINE}`, light: 1, value: "apart" })}`;
  return overSquares(layer, set, view, wgsl`${wall}(piece, ${flatPoint("middle")}).w < radius * pixelSize`, draw);
}

/** Fills the closed side of each polygon, by the parity of the edges to the right of a pixel. */
function enclosurePass(system: System, stage: Stage, layer: Layer, view: Wgsl, edges: number[]): Pass[] {
  const set = obstaclesOf(stage)!;
  const sides = define("sides", wgsl`var<storage> sides: array<vec4f>;`);
  const tests = set.outlinesFrom("point").map(({ area, place }) => {
    const first = edges.length / 4;
    for (const edge of area.edges) edges.push(...edge.flat().map((x, k) => x - area.middle[k % 2]));
    return wgsl`{
      ${place}
      var within = false;
      for (var k = ${uint(first)}; k < ${uint(edges.length / 4)}; k++) {
        let ends = ${sides}[k] - q.xyxy;
        let rises = ends.w > 0;
        within = within != ((ends.y > 0) != rises && (ends.x * ends.w > ends.y * ends.z) == rises);
      }
      enclosed |= within != ${`${area.inside}`};
    }`;
  });
  if (tests.length === 0) return [];
  const { width, height } = layer.camera;
  const code = wgsl`
    ${view}
    ${unprojection(layer)}
    let at = vec2u(item % ${uint(width)}, item / ${uint(width)});
    let point = ${flatPoint("vec2f(at) + 0.5")};
    var enclosed = false;
    ${asHook(system, stage, set, wgsl`${tests}`)}
    if (enclosed && !${OUTSIDE}) {
      let word = atomicLoad(${layer.pixel("at")});
      let apart = select(abs(${valueOf}(word)), ${OUTLINE}, word == 0u);
      ${layer.put("at", { near: 1, light: 1, value: "-apart" })}
    }`;
  return [{ items: width * height, code, seesStages: true }];
}

/**
 * What lies beyond the box is cut off. A wall that holds the particles in would hide them, so only its far side shows:
 * rays seek the solid from the front, or the free space within such a wall from the back.
 */
function solidPass(layer: Layer, set: ObstacleSet, view: Wgsl, wall: Wgsl): Pass {
  const trace = define(
    "trace",
    wgsl`
    /// The normal and the nearness at which a ray comes within \`slack\` of the piece. If it does not, the normal is zero.
    fn trace(piece: u32, start: vec3f, toward: vec3f, slack: f32) -> vec4f {
      let pixelSize = length(toward);
      let way = select(toward, vec3f(1e-9 * pixelSize), abs(toward) < vec3f(1e-9 * pixelSize));
      let reach = (box / 2 + slack * pixelSize) / abs(way);
      let fronts = (box / 2 - start) / way + reach;
      let backs = fronts - 2 * reach;
      let ends = vec2f(max(backs.x, max(backs.y, backs.z)), min(fronts.x, min(fronts.y, fronts.z)));
      _ = ${wall}(piece, start);
      let side = select(1.0, -1.0, confines);
      var near = select(ends.y, ends.x, confines);
      for (var turn = 0; near >= ends.x && near <= ends.y; turn++) {
        let place = wallAt(piece, start + near * toward);
        let gap = side * place.w / pixelSize - slack;
        let face = select(vec3f(), sign(way), fronts == vec3f(ends.y));
        if (slack > 0 && (gap < slack / 4 || turn == ${`${MOST_STEPS}`})) { return vec4f(1); }
        if (gap < ${TOUCH} && turn > 0) { return vec4f(place.xyz, near); }
        if (gap < ${TOUCH} && !confines) { return vec4f(normalize(face), near); }
        if (gap < ${TOUCH} || turn == ${`${MOST_STEPS}`}) { break; }
        near -= side * gap;
      }
      return vec4f();
    }`,
  );
  const ray = (place: string, slack: string): Wgsl =>
    wgsl`${trace}(piece, box / 2 + back * vec3f(${place} - half, 0), back[2], ${slack})`;
  const places = SAMPLES[layer.options.samples ?? 1];
  const light = layer.dithered(wgsl`${lightFor}(hit.xyz * back / pixelSize)`, "sample");
  const draw = wgsl`
    var places = ${construct("array", places.map((place) => construct("vec2f", place)))};
    for (var sample = 0u; sample < ${uint(places.length)}; sample++) {
      let hit = ${ray("vec2f(at) + places[sample]", "0")};
      if (all(hit.xyz == vec3f())) { continue; }
      ${layer.put("at", { near: layer.nearness("hit.w"), light, value: WALL }, "sample")}
    }`;
  return overSquares(layer, set, view, wgsl`${ray("middle", "radius")}.x != 0`, draw);
}

/** `view` are the statements of `Camera.following`. A flat `layer` is one of walls, and any other one of solids. */
export function obstaclePasses(
  system: System,
  layer: Layer,
  view: Wgsl,
): { passes: Pass[]; buffers: Record<string, Float32Array<ArrayBuffer>> } {
  const edges: number[] = [];
  const passes = system.stages.flatMap((stage) => {
    const set = obstaclesOf(stage);
    if (!set?.pieces.length) return [];
    const wall = wallAt(system, stage, set);
    if (system.dimension === 3) return solidPass(layer, set, view, wall);
    return [outlinePass(layer, set, view, wall), ...enclosurePass(system, stage, layer, view, edges)];
  });
  return { passes, buffers: edges.length > 0 ? { sides: Float32Array.from(edges) } : {} };
}
