/**
 * The box, and positions in it as 32-bit fixed point. An axis's period is cut into 2³² quanta, so the resolution is
 * the same everywhere, wrapping is overflow, and the minimum image is a subtraction. An axis with walls gets a period
 * of twice its edge, so that no image is ever nearer than the particle itself.
 */
import { product } from "../core/arrays.ts";
import { construct, define, type Wgsl, wgsl } from "../core/wgsl.ts";

const QUANTA = 2 ** 32;
export const AXES = ["x", "y", "z"] as const;

export class Space {
  readonly dimension: number;
  readonly periods: readonly number[];

  constructor(
    readonly box: readonly number[],
    readonly origin: readonly number[],
    readonly closed: readonly boolean[],
  ) {
    this.dimension = box.length;
    this.periods = box.map((edge, axis) => closed[axis] ? 2 * edge : edge);
  }

  get volume(): number {
    return product(this.box);
  }

  /** A coordinate in whole quanta from the lower corner, not yet wrapped; split into periods and the rest. */
  encode(x: number, axis: number): { image: number; fixed: number } {
    const turns = (x - this.origin[axis]) / this.periods[axis], image = Math.floor(turns);
    const fixed = Math.round((turns - image) * QUANTA);
    if (this.closed[axis]) {
      return { image: 0, fixed: Math.min(Math.max(Math.round(turns * QUANTA), 0), QUANTA / 2 - 1) };
    }
    return fixed === QUANTA ? { image: image + 1, fixed: 0 } : { image, fixed };
  }

  decode(fixed: number, image: number, axis: number): number {
    return this.origin[axis] + (image + fixed / QUANTA) * this.periods[axis];
  }

  /** The distance between two points by the minimum image. */
  distance(a: ArrayLike<number>, b: ArrayLike<number>): number {
    return Math.hypot(...this.periods.map((period, k) => a[k] - b[k] - period * Math.round((a[k] - b[k]) / period)));
  }

  /** Types, constants and functions for kernels. */
  get declarations(): Wgsl {
    const d = this.dimension;
    return define(
      "",
      wgsl`
      alias vec = vec${`${d}`}f;
      alias ivec = vec${`${d}`}i;
      alias uvec = vec${`${d}`}u;
      const dimension = ${`${d}`};
      const box = ${construct("vec", this.box)};
      const origin = ${construct("vec", this.origin)};
      const PERIOD = ${construct("vec", this.periods)};
      const QUANTUM = ${construct("vec", this.periods.map((period) => period / QUANTA))};

      /// The vector from b to a, by the minimum image.
      fn between(a: uvec, b: uvec) -> vec { return vec(bitcast<ivec>(a - b)) * QUANTUM; }`,
    );
  }

  /** `displaced(fixed, shift, step)`: the position after a move. */
  get displaced(): Wgsl {
    const clamps = this.closed.map((closed, axis) =>
      // A position just below zero has wrapped to the top of the period.
      closed && `x.${AXES[axis]} = select(min(x.${AXES[axis]}, 0x7fffffffu), 0u, x.${AXES[axis]} >= 0xc0000000u);`
    );
    return define(
      "displaced",
      wgsl`
      fn displaced(fixed: uvec, shift: vec, step: u32) -> uvec {
        // Rounding the same way at every step would bias slow particles and freeze the slowest. Multiples of the golden
        // ratio spread the threshold evenly, so that the errors cancel.
        let dither = (f32((step * 0x9e3779b9u) >> 9u) + 0.5) * ${2 ** -23} - 0.5;
        var x = fixed + bitcast<uvec>(ivec(round(shift * ${
        construct("vec", this.periods.map((p) => QUANTA / p))
      } + dither)));
        ${clamps}
        return x;
      }`,
    );
  }
}

export function ballVolume(radius: number, dimension: number): number {
  return (dimension === 2 ? Math.PI : 4 / 3 * Math.PI) * radius ** dimension;
}
