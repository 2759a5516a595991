/**
 * Turns the layers of a drawing into colours, and adds shading and the edges of the box. The buffer `image` gets a short
 * head for each system, and then each system's pixels as red, green, blue and opacity.
 */
import { range } from "../core/arrays.ts";
import { construct, define, type Splice, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { BOUNDS, type Coat, type Drawing, type DrawPass, layerOf, NOTED, pixelOfItem } from "./drawing.ts";
import type { Layer } from "./layer.ts";
import { INK, lit, SHEEN, SOLID } from "./light.ts";
import { occlusion } from "./occlusion.ts";
import { lightOf, nearnessOf, valueOf, WALL } from "./pixel.ts";

/** Half the width of an obstacle's outline, in pixels. */
export const OUTLINE = 1.2;
/** Values get the diverging map if they reach this share as far to one side of zero as to the other. */
export const TWO_SIDED = 0.25;
/** The words of each system's head. */
export const HEAD_WORDS = 8;
/** A greater step in nearness between neighbors, in pixels, is the edge of something. */
const EDGE = 3;

/** The colours of a picture's values. */
export interface Palette {
  /** From the low end of the range to the high one, or else for the whole numbers. Each is a pixel of the image. */
  readonly colors: Uint32Array<ArrayBuffer>;
  readonly categories?: boolean;
  /** Whether the range of a diverging map is widened to have zero in its middle. */
  readonly centered?: boolean;
  /** Whether the second half of the colours is a diverging map, for values that lie well on both sides of zero. */
  readonly twoSided?: boolean;
}

/** What comes back of one system. */
export interface Painting {
  readonly system: number;
  /** None if they stay on the GPU. */
  readonly pixels: Uint8ClampedArray<ArrayBuffer>;
  /** The corners of the bounds. */
  readonly low: readonly number[];
  readonly high: readonly number[];
  /** By how much the box was scaled to fit. */
  readonly growth: number;
  /** Whether it has the second map of a `twoSided` palette. */
  readonly diverging: boolean;
}

/** A drawing with its colours, and the way from its pixels to what the observer gives. */
export interface PictureDrawing<T> extends Drawing {
  readonly palette: Palette;
  toPicture(painting: Painting): T;
}

const colorLiteral = (color: readonly number[]): Wgsl => construct("vec3f", color.map((part) => part / 255));

/** Declares `loadScale()`, which sets `diverging`, and `colorOf(word)`. */
function coloring({ range: ends, palette }: PictureDrawing<unknown>): Wgsl {
  const { colors, categories, centered = false, twoSided = false } = palette;
  const length = twoSided ? colors.length / 2 : colors.length;
  const { low = 0, span = 1, excess = "value" } = ends ?? {};
  const index = categories ? wgsl`u32(abs(round(scaleLow + (${excess})))) % ${uint(length)}` : wgsl`
    u32(round(${length - 1} * saturate(scaleStart + (${excess}) * scaleSlope))) + select(0u, ${
    uint(length)
  }, diverging)`;
  return wgsl`
    var<storage> palette: array<u32>;
    var<private> scaleLow: f32;
    var<private> scaleSpan: f32;
    var<private> scaleStart: f32;
    var<private> scaleSlope: f32;
    var<private> diverging: bool;

    fn loadScale() {
      scaleLow = ${low};
      scaleSpan = ${span};
      let high = scaleLow + scaleSpan;
      let reach = max(-scaleLow, high);
      diverging = ${`${twoSided}`} && min(-scaleLow, high) > ${TWO_SIDED} * reach;
      // A single value gets the middle of the map.
      scaleStart = select(0.5, 0.0, scaleSpan > 0);
      scaleSlope = select(0.0, 1 / scaleSpan, scaleSpan > 0);
      if (${`${centered}`} && (diverging || ${`${!twoSided}`}) && scaleLow < 0 && high > 0) {
        scaleStart = (scaleLow + reach) / (2 * reach);
        scaleSlope = 1 / (2 * reach);
      }
    }

    fn colorOf(word: u32) -> vec3f {
      let value = ${valueOf}(word);
      return unpack4x8unorm(palette[${index}]).rgb;
    }`;
}

/** Statements that give the four `words` of the pixel `at`. With one sample, those beyond an edge stand in for three more. */
function samplesOf(layer: Layer): Wgsl {
  const { camera: { width, height }, options: { samples } } = layer;
  const load = (at: string, sample?: string): Wgsl => wgsl`atomicLoad(${layer.pixel(at, sample)})`;
  if (samples === 4) return wgsl`let words = ${construct("vec4u", range(4).map((k) => load("at", uint(k))))};`;
  const beside = ["-1, 0", "1, 0", "0, -1", "0, 1"].map((step) =>
    load(`clamp(at + vec2i(${step}), vec2i(0), vec2i(${width - 1}, ${height - 1}))`)
  );
  return wgsl`
    let own = vec4u(${load("at")});
    let beside = ${construct("vec4u", beside)};
    let steps = abs(vec4f(beside >> vec4u(21u)) - vec4f(own >> vec4u(21u))) / 2047 * depth;
    let words = select(own, beside, steps > vec4f(${EDGE}));`;
}

/** Statements that paint solids over `color`, and set their `heights` in pixels. */
function solids(layer: Layer, shadeAt: Wgsl): Wgsl {
  return wgsl`
    let depth = f32(${layer.options.depth});
    ${samplesOf(layer)}
    if (any(words != vec4u())) {
      let near = ${construct("vec4f", range(4).map((k) => nearnessOf(`words[${k}]`)))};
      heights = select(heights, (near - 0.5) * depth, words != vec4u());
      // Darker towards the back too, which shows depth where spheres are too small to be shaded.
      let shade = ${shadeAt}(system, at, near, depth) * min(0.75 + 0.5 * near, vec4f(1));
      var sum = vec3f();
      for (var k = 0; k < 4; k++) {
        let word = words[k];
        // On a large wall that shading would look like stains.
        if (word == 0u) { sum += color; }
        else if ((word & ${WALL}) == ${WALL}) { sum += ${lit}(${colorLiteral(SOLID)}, ${lightOf("word")}, 0); }
        else { sum += shade[k] * lit(colorOf(word), ${lightOf("word")}, ${SHEEN.gloss}); }
      }
      color = sum / 4;
    }`;
}

/** Each is a new `color`, for a `word` that is not zero. */
const FLAT_COATS: Record<Exclude<Coat["kind"], "solids">, Wgsl> = {
  flat: wgsl`mix(color, colorOf(word), ${lightOf("word")})`,
  face: wgsl`colorOf(word) * ${lightOf("word")}`,
  walls: wgsl`mix(color, ${
    define(
      "outlined",
      wgsl`fn outlined(apart: f32) -> vec3f {
        return mix(select(vec3f(1), ${colorLiteral(SOLID)}, apart < 0), ${
        colorLiteral(INK)
      }, saturate(${OUTLINE} - abs(apart)));
      }`,
    )
  }(${valueOf}(word)), ${lightOf("word")})`,
};

/** Statements that ink the box's edges where nothing hides them. Those of faces that are turned away are `faint`. */
function edges({ camera, outline }: Drawing, faint: number): Wgsl {
  const { width, height, box: { length: dimension } } = camera;
  const thickness = dimension === 3 ? Math.max(Math.max(width, height) / 600, 1) : 1;
  const along = (axis: number): Wgsl => {
    const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
    const sides = (other: number): number[] => other < dimension ? [-0.5, 0.5] : [0];
    return wgsl`${
      sides(u).flatMap((a) =>
        sides(v).map((b) => {
          const front = dimension === 2 ? "true" : wgsl`${a} * toward[${`${u}`}] > 0 || ${b} * toward[${`${v}`}] > 0`;
          const middle = wgsl`${a} * sides[${`${u}`}] + ${b} * sides[${`${v}`}]`;
          const cover = wgsl`${edgeCover}(point, ${middle}, sides[${`${axis}`}], ${thickness}, heights)`;
          return wgsl`color = mix(color, ${colorLiteral(INK)}, select(${faint}, 1.0, ${front}) * ${cover});`;
        })
      )
    }`;
  };
  return wgsl`
    let sides = ${outline};
    let point = vec2f(at) + 0.5 - vec2f(${width / 2}, ${height / 2});
    // The line of sight in multiples of the edge vectors, whose signs say which faces it leaves by.
    let toward = determinant(sides) * cross(transpose(sides)[0], transpose(sides)[1]);
    ${range(dimension).map(along)}`;
}

const edgeCover = define(
  "edgeCover",
  wgsl`
  fn edgeCover(point: vec2f, middle: vec3f, run: vec3f, thickness: f32, heights: vec4f) -> f32 {
    let nearest = middle + run * clamp(dot(point - middle.xy, run.xy) / max(dot(run.xy, run.xy), 1e-10), -0.5, 0.5);
    let seen = dot(step(heights, vec4f(nearest.z + 1)), vec4f(0.25));
    return seen * saturate(thickness / 2 + 0.5 - distance(point, nearest.xy));
  }`,
);

/** The passes that follow a drawing's own. They also use the buffers `palette`, `relief` and `image`. */
export function paintPasses(drawing: PictureDrawing<unknown>, systems: number): DrawPass[] {
  const { camera, layers, outline } = drawing;
  const items = camera.width * camera.height;
  const passes: DrawPass[] = [];
  const coats = layers.map(({ kind }, number): Splice => {
    const layer = layerOf(drawing, number);
    if (kind !== "solids") {
      return wgsl`{\nlet word = atomicLoad(${layer.pixel("at")});\nif (word != 0u) { color = ${FLAT_COATS[kind]}; }\n}`;
    }
    const shading = occlusion(layer);
    passes.push(...shading.passes);
    return wgsl`{${solids(layer, shading.shadeAt)}\n}`;
  });
  const head = ["low.x", "low.y", "low.z", "high.x", "high.y", "high.z", NOTED.growth, "f32(diverging)"];
  const body = wgsl`
    let at = ${pixelOfItem(camera)};
    var color = vec3f(1);
    var heights = vec4f(-1e30);
    loadScale();
    ${coats}
    ${outline && edges(drawing, layers[0].kind === "face" ? 0 : 0.4)}
    image[${uint(HEAD_WORDS * systems)} + system * ${uint(items)} + item] = pack4x8unorm(vec4f(color, 1));
    if (item == 0u) {
      let low = ${BOUNDS.low};
      let high = ${BOUNDS.high};
      ${head.map((value, k) => wgsl`image[system * ${uint(HEAD_WORDS)} + ${uint(k)}] = bitcast<u32>(${value});`)}
    }`;
  const declarations = wgsl`var<storage, read_write> image: array<u32>;\n${coloring(drawing)}`;
  return [...passes, { name: "paint", items, declarations, body }];
}

/** Copies one system's part out of the `image` that was read back, or out of its heads alone. */
export function paintingOf(
  { camera }: Drawing,
  image: DataView<ArrayBuffer>,
  systems: number,
  system: number,
): Painting {
  const head = range(HEAD_WORDS).map((k) => image.getFloat32(4 * (HEAD_WORDS * system + k), true));
  const bytes = 4 * camera.width * camera.height;
  const first = 4 * HEAD_WORDS * systems + bytes * system;
  return {
    system,
    pixels: new Uint8ClampedArray(image.buffer, image.byteOffset, image.byteLength).slice(first, first + bytes),
    low: head.slice(0, 3),
    high: head.slice(3, 6),
    growth: head[6] || 1,
    diverging: head[7] > 0,
  };
}
