/** Draws the scenes of static figures on the host, so that a figure needs no GPU. They are lit as pictures are. */
import type { Camera } from "../../kernels/render/camera.ts";
import { INK, LAMP, SHEEN } from "../../kernels/render/light.ts";
import type { Rgb } from "./colors.ts";
import { occlude } from "./shading.ts";

/** White RGBA pixels to paint on. Points are a column, a row and a nearness, as `Camera.project` gives them. */
export class Canvas {
  readonly pixels: Uint8ClampedArray<ArrayBuffer>;
  /** The nearness of the solids, which hide what lies behind. */
  #nearness?: Float32Array;

  constructor(readonly width: number, readonly height: number) {
    this.pixels = new Uint8ClampedArray(4 * width * height).fill(255);
  }

  paint(pixel: number, color: Rgb, opacity = 1): void {
    const { pixels } = this;
    const at = 4 * pixel;
    for (let k = 0; k < 3; k++) pixels[at + k] += opacity * (color[k] - pixels[at + k]);
  }

  #solids(): Float32Array {
    return this.#nearness ??= new Float32Array(this.width * this.height).fill(-Infinity);
  }

  /** Paints a pixel of a solid at this nearness, unless it shows a nearer one. Its normal is along (u, v, w). */
  #paintSolid(pixel: number, near: number, color: Rgb, u: number, v: number, w: number): void {
    const nearness = this.#solids();
    if (!(near > nearness[pixel])) return;
    nearness[pixel] = near;
    const squared = 2 - 2 * ((u * LAMP[0] + v * LAMP[1] + w * LAMP[2]) / Math.sqrt(u * u + v * v + w * w) || 0);
    const brightness = Math.max(SHEEN.brightest - SHEEN.fall * squared, SHEEN.darkest);
    const highlight = SHEEN.gloss * Math.exp(-squared / SHEEN.spot ** 2);
    for (let k = 0; k < 3; k++) {
      const matte = Math.min(brightness * color[k], 255);
      this.pixels[4 * pixel + k] = matte + highlight * (255 - matte);
    }
  }

  /** Shades the hollows among the solids, and adds the edges of the box where they are not hidden. */
  finishSolids(camera: Camera, thickness = 1): void {
    occlude({ width: this.width, height: this.height, pixels: this.pixels, nearness: this.#solids() });
    for (const { from, to, front } of camera.edges) {
      this.line(camera.project(from), camera.project(to), INK, thickness, front ? 1 : 0.4);
    }
  }

  /** Half as wide and high, with the mean of four pixels in each, which smooths the edges. */
  halved(): Canvas {
    const { pixels, width } = this;
    const half = new Canvas(width / 2, this.height / 2);
    half.within(0, 0, half.width, half.height, (x, y, pixel) => {
      for (let k = 0, at = 4 * ((2 * y - 1) * width + 2 * x - 1); k < 3; k++, at++) {
        half.pixels[4 * pixel + k] =
          (pixels[at] + pixels[at + 4] + pixels[at + 4 * width] + pixels[at + 4 * width + 4]) / 4;
      }
    });
    return half;
  }

  /** Calls `visit` with the centre of each pixel in a rectangle. */
  within(
    left: number,
    top: number,
    right: number,
    bottom: number,
    visit: (x: number, y: number, pixel: number) => void,
  ) {
    for (let row = Math.max(Math.floor(top), 0); row < Math.min(bottom, this.height); row++) {
      for (let column = Math.max(Math.floor(left), 0); column < Math.min(right, this.width); column++) {
        visit(column + 0.5, row + 0.5, row * this.width + column);
      }
    }
  }

  /** A smooth line, walked along its longer axis. */
  line(from: readonly number[], to: readonly number[], color: Rgb, thickness = 1, opacity = 1): void {
    const main = Math.abs(to[0] - from[0]) >= Math.abs(to[1] - from[1]) ? 0 : 1;
    const side = 1 - main;
    const span = to[main] - from[main];
    const slope = (to[side] - from[side]) / span;
    const sizes = [this.width, this.height];
    const half = thickness / 2 * Math.hypot(1, slope);
    const end = Math.min(Math.max(from[main], to[main]), sizes[main]);
    for (let a = Math.max(Math.round(Math.min(from[main], to[main])), 0); a + 0.5 < end; a++) {
      const t = (a + 0.5 - from[main]) / span;
      const middle = from[side] + t * span * slope;
      for (let b = Math.max(Math.floor(middle - half), 0); b < Math.min(middle + half, sizes[side]); b++) {
        const pixel = main === 0 ? b * this.width + a : a * this.width + b;
        if (this.#nearness && this.#nearness[pixel] > from[2] + t * (to[2] - from[2]) + 1) continue;
        this.paint(pixel, color, opacity * (Math.min(b + 1, middle + half) - Math.max(b, middle - half)));
      }
    }
  }

  ball([column, row, near]: readonly number[], radius: number, color: Rgb): void {
    this.within(column - radius, row - radius, column + radius, row + radius, (x, y, pixel) => {
      const u = x - column;
      const v = y - row;
      const w = Math.sqrt(radius ** 2 - u * u - v * v);
      this.#paintSolid(pixel, near + w, color, u, v, w);
    });
  }

  /** A triangle with a colour for its front and one for its back. The `normals` at its corners point to the front. */
  triangle([a, b, c]: readonly number[][], [na, nb, nc]: readonly number[][], colors: readonly Rgb[]): void {
    const area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    const side = area < 0 ? 1 : -1;
    const color = colors[area < 0 ? 0 : 1];
    const least = (k: number): number => Math.min(a[k], b[k], c[k]);
    const greatest = (k: number): number => Math.max(a[k], b[k], c[k]);
    this.within(least(0), least(1), greatest(0), greatest(1), (x, y, pixel) => {
      const u = ((b[0] - x) * (c[1] - y) - (b[1] - y) * (c[0] - x)) / area;
      const v = ((c[0] - x) * (a[1] - y) - (c[1] - y) * (a[0] - x)) / area;
      const w = 1 - u - v;
      if (!(Math.min(u, v, w) > -1e-9)) return;
      const normal = (k: number): number => side * (u * na[k] + v * nb[k] + w * nc[k]);
      this.#paintSolid(pixel, u * a[2] + v * b[2] + w * c[2], color, normal(0), normal(1), normal(2));
    });
  }
}
