import { expm1, types } from "../../core/precision.ts";
import { type Wgsl, wgsl } from "../../core/wgsl.ts";

/** eˣ − 1. A step scales by factors so near one that a GPU's own `exp` would miss them by a part of the change. */
export const growth: Wgsl = wgsl`${types("f32")}${expm1("f32")}`;
