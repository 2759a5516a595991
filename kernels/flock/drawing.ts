/** Birds in a square view that follows them, so that all the pictures of a run have one size. */
import { construct, uint, wgsl } from "../core/wgsl.ts";
import { Camera, type Framing } from "../render/camera.ts";
import { BOUNDS, type Drawing, include, layerOf } from "../render/drawing.ts";
import { lanesFor } from "../render/layer.ts";
import { modes, positions } from "./search/passes.ts";

/** A bird's outline from one wing tip to the other, and then its body: x and y of both ends, in half spans. */
const STROKES = [
  ...[-1, 1].flatMap((hand) => [[0, 0, 0.45 * hand, 0.15], [0.45 * hand, 0.15, hand, -0.2]]),
  [0, 0.3, 0, -0.45],
];

/** `halfSpan` is in units of length. The pixels hold each bird's mode if `byMode`, and otherwise zero. */
export function flockDrawing(count: number, framing: Framing, halfSpan: number, byMode: boolean): Drawing {
  const camera = new Camera([0, 0], [1, 1], framing);
  const lanes = lanesFor(camera);
  const layers = [{ kind: "flat" }] as const;
  const layer = layerOf({ camera, layers }, 0, { lanes });
  const bird = `system * ${uint(count)} + item`;
  const end = (part: string) => wgsl`place + half * vec3f(strokes[k].${part} * vec2f(1, -1), 0)`;
  const body = wgsl`
    let extent = (${BOUNDS.high} - ${BOUNDS.low}).xy;
    let side = max(extent.x, extent.y) + ${3 * halfSpan};
    let place = ${layer.project(wgsl`(${positions}[${bird}] - ${BOUNDS.low}.xy - extent / 2) / side`)};
    let half = ${halfSpan * camera.scale} / side;
    let mode = ${byMode ? wgsl`f32(${modes}[${bird}])` : "0.0"};
    if (half < 2) {
      if (lane == 0u) ${layer.speck("place", "mode")}
      return;
    }
    var strokes = ${construct("array", STROKES.map((stroke) => construct("vec4f", stroke)))};
    for (var k = 0u; k < ${uint(STROKES.length)}; k++) ${
    layer.line([end("xy"), end("zw")], { thickness: "max(half / 8, 1)", value: "mode" })
  }`;
  const passes = [
    { name: "view", items: count, body: wgsl`${include}(vec3f(${positions}[${bird}], 0));` },
    { name: "birds", items: count, lanes, body },
  ];
  return { camera, layers, passes };
}
