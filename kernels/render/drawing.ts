/**
 * A picture, before it is painted. Each system has a stretch of one buffer, the film, which starts as zeros: first the
 * bounds of what is shown, which an early pass finds so that a later one can fit the view or the colours to them, then
 * the box if the GPU alone knows it, and then the layers.
 */
import { range, sum } from "../core/arrays.ts";
import { construct, define, groupIndex, type Kernel, type Splice, uint, Wgsl, wgsl } from "../core/wgsl.ts";
import type { Camera } from "./camera.ts";
import { Layer, type LayerOptions, type Samples } from "./layer.ts";

const THREADS = 256;
/** The bounds come first: the greatest x, y, z, −x, −y and −z. */
const HEAD = { growth: 6, depth: 7, outline: 8, length: 20 };
/** Solids get four samples a pixel, if those of all systems are no more than this. */
const MOST_SAMPLES = 2 ** 24;

export interface DrawPass {
  readonly name: string;
  /** `body` runs for each `item` below `items`, in each `system`, once for each `lane` below `lanes`. */
  readonly items: number;
  readonly lanes?: number;
  readonly body: Splice;
  readonly declarations?: Splice;
  /** Runs first, in all 256 threads of a workgroup. */
  readonly setup?: Splice;
}

/** What the words of a layer mean. Layers are painted one over the other. */
export interface Coat {
  /**
   * The light of a `"flat"` shape is the share of the pixel that it covers, and that of a `"face"` its brightness. The
   * value of `"walls"` is the distance from them in pixels, negative in a solid.
   */
  readonly kind: "flat" | "face" | "walls" | "solids";
  readonly samples?: Samples;
  /** For solids: the pixels that their nearness spans. */
  readonly depth?: Splice;
}

/** The values at the ends of the colour map. */
export interface ValueRange {
  readonly low: Splice;
  /** From there to the high end. */
  readonly span: Splice;
  /** How far a pixel's `value` lies above the low end. It may use the span, as `scaleSpan`. */
  readonly excess: Splice;
}

export interface Drawing {
  readonly camera: Camera;
  readonly layers: readonly Coat[];
  readonly passes: readonly DrawPass[];
  /** Without one, the values are whole numbers that each have a colour. */
  readonly range?: ValueRange;
  /** The box, as in `Camera.outline`, if its edges are to be drawn. */
  readonly outline?: Wgsl;
}

const film = define(
  "film",
  wgsl`var<storage, read_write> film: array<atomic<u32>>;\nvar<private> filmStart: u32;`,
);

/** A statement that turns to the film of the present `system`. */
export function startFilm(drawing: Pick<Drawing, "camera" | "layers">): Wgsl {
  return wgsl`${new Wgsl("filmStart", film.needs)} = system * ${uint(wordsOf(drawing))};`;
}

export function samplesFor({ width, height }: Camera, systems: number): Samples {
  return 4 * width * height * systems <= MOST_SAMPLES ? 4 : 1;
}

export function wordsOf({ camera, layers }: Pick<Drawing, "camera" | "layers">): number {
  return HEAD.length + sum(layers.map(({ samples = 1 }) => samples)) * camera.width * camera.height;
}

/** The layer with this number in a drawing. */
export function layerOf(
  { camera, layers }: Pick<Drawing, "camera" | "layers">,
  number: number,
  options?: Pick<LayerOptions, "lanes" | "depth">,
): Layer {
  const first = `filmStart + ${uint(wordsOf({ camera, layers: layers.slice(0, number) }))}`;
  return new Layer(camera, { pixels: film, first, ...layers[number], ...options });
}

const headWord = (at: number): Wgsl => wgsl`&${film}[filmStart + ${uint(at)}]`;
const noted = (at: number): Wgsl => wgsl`bitcast<f32>(atomicLoad(${headWord(at)}))`;

/** Statements that keep what `Camera.following` has found, for later passes. */
export const NOTE_VIEW: Wgsl = wgsl`${
  ["viewGrowth", "viewDepth", ...range(9).map((k) => `viewOutline[${Math.floor(k / 3)}][${k % 3}]`)].map((value, at) =>
    wgsl`atomicStore(${headWord(HEAD.growth + at)}, bitcast<u32>(${value}));`
  )
}`;

/** The same in those passes. All are zero if nothing was noted. */
export const NOTED = {
  growth: noted(HEAD.growth),
  depth: noted(HEAD.depth),
  outline: construct("mat3x3f", range(9).map((k) => noted(HEAD.outline + k))),
} as const;

/** A WGSL function that widens the bounds to hold a vec3f. */
export const include: Wgsl = define(
  "include",
  wgsl`
  fn include(point: vec3f) {
    for (var k = 0u; k < 6u; k++) {
      // These words are in the order of the floats that they stand for, and all above zero.
      let bits = bitcast<u32>(select(point, -point, k >= 3u)[k % 3u]);
      let word = select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
      // Most points lie inside already, and threads queue for an atomic write but not for a read.
      if (atomicLoad(&${film}[filmStart + k]) < word) { atomicMax(&film[filmStart + k], word); }
    }
  }`,
);

const bound = define(
  "bound",
  wgsl`
  fn bound(k: u32) -> f32 {
    let word = atomicLoad(&${film}[filmStart + k]);
    return select(bitcast<f32>(select(~word, word & 0x7fffffffu, word >= 0x80000000u)), -3e38, word == 0u);
  }`,
);

/** The corners of the bounds, in a later pass. If nothing was included, the low one lies far above the high one. */
export const BOUNDS = {
  low: wgsl`(-vec3f(${bound}(3u), bound(4u), bound(5u)))`,
  high: wgsl`vec3f(${bound}(0u), bound(1u), bound(2u))`,
} as const;

/** The pixel that a pass with an item for each is at, as a vec2i. */
export function pixelOfItem({ width }: Camera): Wgsl {
  return wgsl`vec2i(vec2u(item % ${uint(width)}, item / ${uint(width)}))`;
}

export function passKernel(drawing: Drawing, pass: DrawPass, systems: number): [Kernel, groups: number] {
  const { items, lanes = 1 } = pass;
  const groups = Math.ceil(items * lanes / THREADS);
  const code = wgsl`
    ${pass.declarations}

    @compute @workgroup_size(${uint(THREADS)})
    fn draw(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      ${pass.setup}
      let system = ${groupIndex}(group) / ${uint(groups)};
      let task = groupIndex(group) % ${uint(groups)} * ${uint(THREADS)} + thread;
      let item = task / ${uint(lanes)};
      let lane = task % ${uint(lanes)};
      if (system >= ${uint(systems)} || item >= ${uint(items)}) { return; }
      ${startFilm(drawing)}
      ${pass.body}
    }`;
  return [{ name: `picture (${pass.name})`, code }, groups * systems];
}
