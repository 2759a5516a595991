/** The rasteriser: disks, spheres, ellipsoids, rods, lines and specks, as statements for any compute shader. */
import { construct, type Splice, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import type { Camera } from "./camera.ts";
import { lightFor } from "./light.ts";
import { pixelWord, WALL } from "./pixel.ts";

/** Where the samples of a pixel lie. Four make a turned square, so that no two share a row or a column. */
export const SAMPLES = {
  1: [[0.5, 0.5]],
  4: [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]],
} as const;

export type Samples = keyof typeof SAMPLES;

/** How opaque one, two, three or more specks make a pixel. */
const SPECKS = [0.6, 0.84, 0.94, 1];

/**
 * How many threads must share a shape that may fill the picture. A software adapter ends a thread's loops after 65,535
 * turns.
 */
export function lanesFor({ width, height }: Camera): number {
  return Math.ceil(width * height / 2 ** 14);
}

export interface LayerOptions {
  /** An array of `atomic<u32>`, and the index in it of the first pixel. */
  readonly pixels: Splice;
  readonly first: Splice;
  /** How far the shapes reach along the line of sight, in pixels, centred on the box. */
  readonly depth?: Splice;
  /** How many threads share each shape. They tell themselves apart by a variable `lane`. */
  readonly lanes?: number;
  /** The words of each pixel. Only balls and solids fill more than one. */
  readonly samples?: Samples;
}

/** One word for each of a camera's pixels. Points are a column, a row and a nearness, and all lengths are in pixels. */
export class Layer {
  constructor(readonly camera: Camera, readonly options: LayerOptions) {}

  /** The point that shows a `position`, which is measured from the middle of the camera's box. */
  project(position: Splice): Wgsl {
    const { width, height } = this.camera;
    return wgsl`(${this.projectVector(position)} + vec3f(${width / 2}, ${height / 2}, 0))`;
  }

  projectVector(vector: Splice): Wgsl {
    return wgsl`(${this.camera.projection} * (${vector}))`;
  }

  /** A pointer to a sample of the pixel at `at`, a vec2i. */
  pixel(at: string, sample = "0u"): Wgsl {
    const { pixels, first, samples = 1 } = this.options;
    const index = `(u32(${at}.y) * ${uint(this.camera.width)} + u32(${at}.x))`;
    return wgsl`&${pixels}[${first} + ${samples > 1 ? `${index} * ${uint(samples)} + ${sample}` : index}]`;
  }

  /** From 0 at the back to 1 at the front. */
  nearness(pixels: string): Wgsl {
    return wgsl`(0.5 + (${pixels}) / (${this.options.depth ?? 1}))`;
  }

  get #last(): string {
    return `vec2i(${this.camera.width - 1}, ${this.camera.height - 1})`;
  }

  /** The head of a loop over this lane's share of the whole numbers from `low` to `high`. */
  #share(name: string, low: string, high: string): string {
    const { lanes = 1 } = this.options;
    return `for (var ${name} = ${low}${lanes > 1 ? " + i32(lane)" : ""}; ${name} <= ${high}; ${name} += ${lanes})`;
  }

  /** Sets the pixel at `at`, a vec2i, unless it shows something nearer. The `value` may be `WALL`. */
  put(at: string, { near, light, value }: Record<"near" | "light" | "value", Splice>, sample?: string): Wgsl {
    const word = wgsl`${pixelWord}(${near}, ${light}, ${value === WALL ? 0 : value})`;
    return wgsl`atomicMax(${this.pixel(at, sample)}, ${word}${value === WALL && ` | ${WALL}`});`;
  }

  /** The `light` of a surface. The samples, or else the pixels, round it in four ways, so their mean has two more bits. */
  dithered(light: Splice, sample: string): Wgsl {
    const way = this.options.samples === 4 ? sample : "((2 * (at.x & 1)) ^ (3 * (at.y & 1)))";
    return wgsl`saturate(${light} + (f32(${way}) - 1.5) / ${4 * 31})`;
  }

  /**
   * Draws a shape that lies within `reach` of `middle`. `covers` are statements that end in the condition on which it
   * covers the point at `offset` from there, and `surface` then sets its `near` and `light`.
   */
  #fill(reach: Splice, covers: Splice, surface: Splice, value: Splice): Wgsl {
    const places = SAMPLES[this.options.samples ?? 1];
    const flat = this.camera.box.length === 2;
    const margin = places.length > 1 ? 0.375 : 0;
    // The samples are written out, since loops have few turns to spare on a software adapter.
    const samples = places.map((place, k) =>
      wgsl`{
        let offset = vec2f(at) + ${construct("vec2f", place)} - middle.xy;
        ${covers} {
          ${surface}
          ${this.put("at", { near: "near", light: flat ? "light" : this.dithered("light", uint(k)), value }, uint(k))}
        }
      }`
    );
    return wgsl`
      let low = max(vec2i(ceil(middle.xy - (${reach}) - ${0.5 + margin})), vec2i(0));
      let high = min(vec2i(floor(middle.xy + (${reach}) - ${0.5 - margin})), ${this.#last});
      ${this.#share("row", "low.y", "high.y")} {
        for (var at = vec2i(low.x, row); at.x <= high.x; at.x++) {
          ${samples}
        }
      }`;
  }

  /** A disk, or in three dimensions a lit sphere. */
  ball({ middle, radius, value }: Record<"middle" | "radius" | "value", Splice>): Wgsl {
    const disk = wgsl`
      let apart = length(offset);
      // A disk too small to outline takes the pixels whose centres it covers, so that grey levels show the density.
      let light = select(step(apart, size), saturate(size + 0.5 - apart), size > 1.5);
      if (light >= 0.05)`;
    const sphere = wgsl`
      let bent = vec3f(offset, sqrt(max(size * size - dot(offset, offset), 0.0)));
      let light = ${lightFor}(bent / size);
      let near = ${this.nearness("middle.z + bent.z")};`;
    return wgsl`{
      let middle = ${middle};
      let size = max(${radius}, 1e-3);
      ${
      this.camera.box.length === 2
        ? this.#fill("size + 0.5", disk, "let near = 1 - apart / (size + 1);", value)
        : this.#fill("size", "if (dot(offset, offset) <= size * size)", sphere, value)
    }
    }`;
  }

  /**
   * An ellipsoid, or if `capped` a cylinder with round ends, of this `radius` across its unit `axis`. It reaches `half`
   * along the axis to either side.
   */
  solid(shape: Record<"middle" | "axis" | "radius" | "half" | "value", Splice>, capped: boolean): Wgsl {
    const flat = this.camera.box.length === 2;
    // Each finds the `height` at which the line of sight meets the surface, and the normal there, `bent`.
    const cylinder = wgsl`
      let slant = max(dot(axis.xy, axis.xy), 1e-8);
      let aside = offset.x * axis.y - offset.y * axis.x;
      let rise = sqrt(max(size * size - aside * aside / slant, 0.0) / slant);
      let along = clamp(dot(offset, axis.xy) / slant + axis.z * rise, size - half, half - size);
      let across = offset - along * axis.xy;
      let inside = size * size - dot(across, across);
      let bent = vec3f(across, sqrt(max(inside, 0.0)));
      let height = along * axis.z + bent.z;`;
    const ellipsoid = wgsl`
      let squeeze = size * size / (half * half) - 1;
      let along = dot(offset, axis.xy);
      let a = 1 + squeeze * axis.z * axis.z;
      let b = squeeze * along * axis.z;
      let inside = b * b - a * (dot(offset, offset) + squeeze * along * along - size * size);
      let height = (sqrt(max(inside, 0.0)) - b) / a;
      let bent = vec3f(offset, height) + squeeze * (along + height * axis.z) * axis;`;
    const surface = wgsl`
      let light = ${flat ? "saturate(0.3 + inside / (2 * size))" : wgsl`${lightFor}(normalize(bent))`};
      let near = ${flat ? "height / (size + 1)" : this.nearness("middle.z + height")};`;
    return wgsl`{
      let middle = ${shape.middle};
      let axis = ${shape.axis};
      let size = max(${shape.radius}, 1e-3);
      let half = max(${shape.half}, ${capped ? "size" : 1e-3});
      let reach = min(size + half * abs(axis.xy), vec2f(max(size, half)));
      ${this.#fill("reach", [capped ? cylinder : ellipsoid, "if (inside >= 0)"], surface, shape.value)}
    }`;
  }

  /** A smooth line with round ends, walked along its longer axis. The spheres of the layer `among` may hide it. */
  line(ends: readonly Splice[], { thickness, value }: Record<"thickness" | "value", Splice>, among?: Layer): Wgsl {
    const hidden = among && wgsl`
      let near = ${pixelWord}(${among.nearness("tail.z + along * run.z + reach")}, 1, -1e30);
      if (atomicLoad(${among.pixel("at")}) > near) { continue; }`;
    return wgsl`{
      let tail = ${ends[0]};
      let run = ${ends[1]} - tail;
      let reach = ${thickness} / 2 + 0.5;
      // With the longer axis first, and the pixels' centres at whole numbers.
      let steep = abs(run.y) > abs(run.x);
      let start = select(tail.xy, tail.yx, steep) - 0.5;
      let way = select(run.xy, run.yx, steep);
      let last = vec2f(select(${this.#last}, ${this.#last}.yx, steep));
      let slope = select(way.y / way.x, 0.0, way.x == 0);
      let across = reach * sqrt(1 + slope * slope);
      let low = i32(clamp(ceil(start.x + min(way.x, 0) - reach), 0, last.x + 1));
      let high = i32(clamp(floor(start.x + max(way.x, 0) + reach), -1, last.x));
      ${this.#share("a", "low", "high")} {
        let middle = start.y + slope * (f32(a) - start.x);
        for (var b = max(ceil(middle - across), 0); b <= min(middle + across, last.y); b += 1) {
          let offset = vec2f(f32(a), b) - start;
          let along = saturate(dot(offset, way) / max(dot(way, way), 1e-20));
          let light = saturate(reach - length(offset - along * way));
          let at = select(vec2i(a, i32(b)), vec2i(i32(b), a), steep);
          if (light < 0.05) { continue; }
          ${hidden}
          ${this.put("at", { near: "light", light: "light", value })}
        }
      }
    }`;
  }

  /** One pixel, which gets darker as more specks fall on it and takes the greatest of their values. */
  speck(point: Splice, value: Splice): Wgsl {
    return wgsl`{
      let at = vec2i(floor(${point}.xy));
      var lights = ${construct("array", SPECKS.map((light) => wgsl`f32(${light})`))};
      var code = ${pixelWord}(0, 0, ${value}) & 0xffffu;
      // The nearness counts the specks, and each raises the count by one.
      for (var count = 1u; all(at == clamp(at, vec2i(0), ${this.#last}));) {
        let before = atomicMax(${this.pixel("at")}, (count << 21u) | (u32(31 * lights[count - 1u]) << 16u) | code);
        if (before >> 21u < count || count == ${uint(SPECKS.length)}) { break; }
        count = min((before >> 21u) + 1u, ${uint(SPECKS.length)});
        code = max(code, before & 0xffffu);
      }
    }`;
  }
}
