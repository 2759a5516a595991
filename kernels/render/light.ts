/** The lamp, and the colours of all that has no value. */
import { construct, define, type Wgsl, wgsl } from "../core/wgsl.ts";

export const INK: readonly number[] = [51, 51, 51];
/** The inside of an obstacle. */
export const SOLID: readonly number[] = [205, 210, 217];

/** The direction of the lamp: to the right, down and towards the viewer. */
export const LAMP = [-0.35, -0.45, 0.8216] as const;

/**
 * A surface whose normal lies at the distance d from the lamp's direction has its colour times `brightest` − `fall` d²,
 * which is Lambert's law, but no less than `darkest`. A highlight then mixes in `gloss` exp(−d² / `spot`²) of white.
 */
export const SHEEN = { brightest: 1.16, fall: 0.34, darkest: 0.42, gloss: 0.4, spot: 0.24 } as const;

/** The greatest d of a surface that faces the viewer. */
const FARTHEST = 1.8;

/** A WGSL function that gives a pixel's light for a unit normal. It is linear in d, so highlights get their share of bits. */
export const lightFor: Wgsl = define(
  "lightFor",
  wgsl`fn lightFor(normal: vec3f) -> f32 { return 1 - distance(normal, ${construct("vec3f", LAMP)}) / ${FARTHEST}; }`,
);

/** A WGSL function `(color, light, gloss)` that gives the colour of a lit surface. */
export const lit: Wgsl = define(
  "lit",
  wgsl`
  fn lit(color: vec3f, light: f32, gloss: f32) -> vec3f {
    let d = ${FARTHEST} * (1 - light);
    let matte = saturate(color * max(${SHEEN.brightest} - ${SHEEN.fall} * d * d, ${SHEEN.darkest}));
    return mix(matte, vec3f(1), gloss * exp(-d * d / ${SHEEN.spot ** 2}));
  }`,
);
