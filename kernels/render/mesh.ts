/** Values on a periodic mesh, drawn as a plane or as the faces of their box. Each pixel looks up its own value. */
import { product, range } from "../core/arrays.ts";
import { type Precision, types } from "../core/precision.ts";
import { construct, isFinite, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { Camera, type Framing } from "./camera.ts";
import { BOUNDS, type Drawing, include, layerOf, pixelOfItem } from "./drawing.ts";
import type { Painting, PictureDrawing } from "./paint.ts";

export interface DrawnMesh {
  readonly points: readonly number[];
  readonly box: readonly number[];
  /** Where the systems' boxes may differ from that one: a system's own, or nothing if it moves. */
  boxOf?(system: number): readonly number[] | undefined;
  readonly precision: Precision;
  /** An expression in `system` and the flat index `point`. */
  readonly value: Wgsl;
}

export interface MeshView extends Framing {
  readonly slice?: { readonly axis: string; readonly at?: number };
  readonly range?: readonly number[];
}

/** What `picture()` asks of a model on a mesh. */
export interface MeshPicture<T = unknown> {
  readonly kind: "picture";
  /** By default the model's first field. */
  readonly formula?: string;
  drawing(mesh: DrawnMesh, formula: string): PictureDrawing<T>;
}

/** The brightness of the faces across x, y and z. */
const LIGHTS = [0.78, 0.9, 1];

/** Values are counted from a `reference`, so that f32 can show a ripple on a large mean. */
function lookUp({ points, precision, value }: DrawnMesh): Wgsl {
  const [nx, ny = 1, nz = 1] = points;
  return wgsl`${types(precision)}
    fn excessAt(system: u32, point: u32, reference: real) -> f32 { return f32((${value}) - reference); }

    /// Linear between the points, at these shares of the box's edges.
    fn interpolated(system: u32, share: vec3f, reference: real) -> f32 {
      let points = vec3u(${[nx, ny, nz].map(uint).join(", ")});
      let x = saturate(share) * vec3f(points);
      var base = 0.0;
      var rise = 0.0;
      for (var corner = 0u; corner < 8u; corner++) {
        let up = (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let weights = select(1 - fract(x), fract(x), up == vec3u(1u));
        let point = dot((vec3u(x) + up) % points, vec3u(${uint(ny * nz)}, ${uint(nz)}, 1u));
        let excess = excessAt(system, point, reference);
        // The weights do not quite add up to 1, and a uniform field must stay uniform.
        if (corner == 0u) { base = excess; }
        if (all(weights > vec3f(0))) { rise += weights.x * weights.y * weights.z * (excess - base); }
      }
      return base + rise;
    }`;
}

/** Statements that find where the line of sight through the pixel `at` enters the box, or else return. */
function entry(camera: Camera): Wgsl {
  const { width, height, box } = camera;
  const vec = `vec${box.length}f`;
  const faces = range(box.length === 3 ? 3 : 0).map((k) =>
    wgsl`if (abs(toward[${uint(k)}]) > 1e-7 * length(toward)) {
      let t = (sign(toward[${uint(k)}]) / 2 - seen[${uint(k)}]) / toward[${uint(k)}];
      if (t < nearest) { nearest = t; light = ${LIGHTS[k]}; }
    }`
  );
  return wgsl`
    let offset = vec2f(at) + 0.5 - vec2f(${width / 2}, ${height / 2});
    // In shares of the box's edges, and from its middle.
    let back = transpose(${camera.projection}) * (1 / ${camera.scaleInKernel});
    let edges = ${construct(vec, box)} * ${camera.scaleInKernel};
    let seen = (offset.x * back[0] + offset.y * back[1]) / edges;
    let toward = back[2] / edges;
    var nearest = ${faces.length > 0 ? 1e30 : 0};
    var light = 1.0;
    ${faces}
    let entry = seen + nearest * toward + 0.5;
    if (any(abs(entry - 0.5) > ${vec}(0.50001))) { return; }`;
}

function shownAxes({ points }: DrawnMesh, { slice }: MeshView): number[] {
  return points.flatMap((count, axis) => count > 1 && "xyz"[axis] !== slice?.axis ? [axis] : []);
}

/** By how much a system's box was scaled to fit. A strip is not to scale, nor is a box of another shape. */
export function growthOf(mesh: DrawnMesh, view: MeshView, system: number): number | undefined {
  const box = mesh.boxOf ? mesh.boxOf(system) : mesh.box;
  const [first, ...others] = box ? shownAxes(mesh, view).map((axis) => mesh.box[axis] / box[axis]) : [];
  return others.length > 0 && others.every((ratio) => Math.abs(ratio / first - 1) < 1e-9) ? first : undefined;
}

/**
 * A mesh with one or two axes of several points is drawn flat; a single axis makes a strip. The pixels hold shares of
 * the range that {@linkcode rangeOf} gives.
 */
export function meshDrawing(mesh: DrawnMesh, view: MeshView): Drawing {
  const { slice } = view;
  const cut = slice ? "xyz".indexOf(slice.axis) : -1;
  const kept = shownAxes(mesh, view);
  const box = kept.length > 1 ? kept.map((axis) => mesh.box[axis]) : [4, 1];
  const camera = new Camera(box.map(() => 0), box, view);
  const shares = range(3).map((axis) => {
    if (kept.includes(axis)) return `entry[${kept.indexOf(axis)}]`;
    return axis === cut ? slice!.at ?? 0.5 : 0;
  });
  const items = camera.width * camera.height;
  const size = product(mesh.points);
  const declarations = lookUp(mesh);
  const shown = wgsl`
    let at = ${pixelOfItem(camera)};
    ${entry(camera)}
    let value = interpolated(system, ${construct("vec3f", shares)}, reference);
    if (!${isFinite}(value)) { return; }`;
  const base = { camera, layers: [{ kind: "face" }] as const, outline: camera.outline };
  const excess = "value * scaleSpan";
  const fill = (share: Wgsl): Wgsl => layerOf(base, 0).put("at", { near: 0, light: "light", value: share });
  if (view.range) {
    const [low, high] = view.range;
    const body = [wgsl`let reference = real(${low});`, shown, fill(wgsl`value / ${high - low}`)];
    return { ...base, range: { low, span: high - low, excess }, passes: [{ name: "mesh", items, declarations, body }] };
  }
  const reference = wgsl`
    let corner = excessAt(system, 0u, 0.0);
    let reference = real(${mesh.precision === "f64" ? "select(0.0, corner, isFinite(corner))" : "0.0"});`;
  // A plane that lies along a lamella would show only rounding errors, so each pixel also looks at one point elsewhere.
  const widen = wgsl`
    let elsewhere = excessAt(system, ${size > items ? "item * 0x9e3779b9u" : "item"} % ${uint(size)}, reference);
    if (isFinite(elsewhere)) { ${include}(vec3f(elsewhere, f32(reference), 0)); }
    ${shown}
    include(vec3f(value, f32(reference), 0));`;
  const span = wgsl`${BOUNDS.high}.x - ${BOUNDS.low}.x`;
  const share = wgsl`(value - ${BOUNDS.low}.x) / max(${span}, 1e-37)`;
  const passes = [
    { name: "range", items, declarations, body: [reference, widen] },
    { name: "mesh", items, declarations, body: [reference, shown, fill(share)] },
  ];
  return { ...base, range: { low: wgsl`${BOUNDS.low}.y + ${BOUNDS.low}.x`, span, excess }, passes };
}

/** The range of the view, or else the least and the greatest value that the drawing met. */
export function rangeOf(view: MeshView, { low, high }: Painting): readonly number[] {
  return view.range ?? [low[1] + low[0], low[1] + high[0]];
}
