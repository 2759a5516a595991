/** The random numbers that hooks can draw: a function of seed, replica, particle id, step, stage, hook and draw. */
import { philox, toNormals, toUniforms } from "../core/random.ts";
import { uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import type { System } from "./system.ts";

/** Who draws: a particle, a pair, which gets the same numbers at both ends, or the whole system. */
const DRAWERS = {
  particle: "vec2u(p.id, 0u)",
  pair: "vec2u(min(p.id, q.id), max(p.id, q.id))",
  system: "vec2u(0xffffffffu, 0u)",
};

/** Starts a hook's draws. */
export function drawAs(drawer: keyof typeof DRAWERS, stream: number): string {
  return `drawer = ${DRAWERS[drawer]}; draws = ${uint(stream << 16)};`;
}

export function noise({ seed, ensemble, dimension }: System): Wgsl {
  return wgsl`
    var<private> drawer: vec2u;
    /// The hook's number in the upper half, and the draws that it has made in the lower.
    var<private> draws: u32;

    fn randomBits() -> vec4u {
      draws++;
      let key = vec2u(${uint(seed)}, system % ${uint(ensemble.replicas)});
      return ${philox}(vec4u(drawer.x, clock.step.x, clock.step.y ^ drawer.y, draws), key);
    }
    fn randomUniforms() -> vec4f { return ${toUniforms}(randomBits()); }
    fn randomNormals() -> vec4f { return ${toNormals}(randomBits()); }
    fn randomUniform() -> f32 { return randomUniforms().x; }
    fn randomNormal() -> f32 { return randomNormals().x; }
    fn randomVector() -> vec { return randomNormals().${"xyz".slice(0, dimension)}; }
    fn randomDirection() -> vec {
      let u = 2 * randomUniforms() - 1;
      let around = vec2f(cos(${Math.PI} * u.x), sin(${Math.PI} * u.x));
      return normalize(${dimension === 2 ? "around" : "vec(sqrt(1 - u.y * u.y) * around, u.y)"});
    }`;
}
