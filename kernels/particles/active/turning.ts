/** Rotations of a unit vector, written once for 2D and 3D. */
import { onUnitCircle } from "../../core/sines.ts";
import { define, type Wgsl, wgsl } from "../../core/wgsl.ts";

export const turned: Wgsl = define(
  "turned",
  wgsl`
  /// Turns the unit vector e by \`angle\` toward \`side\`, which is at right angles to it.
  fn turned(e: vec, side: vec, angle: f32) -> vec {
    // A GPU's sine has an absolute error, which would swamp the small angle of one step. It also needs |angle| < π.
    let a2 = angle * angle;
    if (a2 < 0.04) { return (1 - a2 / 2 * (1 - a2 / 12)) * e + angle * (1 - a2 / 6 * (1 - a2 / 20)) * side; }
    let shares = ${onUnitCircle}(angle - ${2 * Math.PI} * round(angle / ${2 * Math.PI}));
    return shares.x * e + shares.y * side;
  }`,
);

export const direction: Wgsl = define(
  "direction",
  wgsl`
  /// The direction of v, or \`otherwise\` if it has none.
  fn direction(v: vec, otherwise: vec) -> vec {
    return select(otherwise, normalize(v), dot(v, v) > 1e-30);
  }`,
);

export const across: Wgsl = define(
  "across",
  wgsl`
  /// The part of v at right angles to the unit vector e.
  fn across(e: vec, v: vec) -> vec { return v - dot(v, e) * e; }`,
);

export const aboutZ: Wgsl = define(
  "aboutZ",
  wgsl`
  /// Turns e anticlockwise about the z axis.
  fn aboutZ(e: vec, angle: f32) -> vec {
    var side = vec(0);
    side.x = -e.y;
    side.y = e.x;
    var result = ${turned}(e, side, angle);
    if (dimension == 3) { result[dimension - 1] = e[dimension - 1]; }
    return result;
  }`,
);
