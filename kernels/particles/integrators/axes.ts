import { define, type Wgsl, wgsl } from "../../core/wgsl.ts";

/** A vector in either dimension. A loop over the axes can cost a particle its registers. */
export const alongAxes: Wgsl = define(
  "alongAxes",
  wgsl`
  fn alongAxes(x: f32, y: f32, last: f32) -> vec {
    var along = vec(last);
    along.x = x;
    along.y = y;
    return along;
  }`,
);
