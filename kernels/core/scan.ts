/** The two kernels of an exclusive prefix sum. Each workgroup takes one tile of the input. */
import { range } from "./arrays.ts";
import { groupIndex, type Kernel, uint, wgsl } from "./wgsl.ts";

/** The threads' sums are added up in this many runs of this many, which takes only two barriers. */
const RUN = 16;
export const SCAN_THREADS = RUN * RUN;

export interface ScanShape {
  /** The input's length in vec4s; the buffers are padded to that. */
  readonly quads: number;
  /** How many vec4s each thread takes. */
  readonly span: number;
}

export function tilesOf({ quads, span }: ScanShape): number {
  return Math.ceil(quads / (SCAN_THREADS * span));
}

/**
 * `"totals"` writes each tile's sum. `"prefixes"` writes every entry's prefix sum, starting each tile from the `totals`
 * of those before it. Both do nothing while `gate` is zero.
 */
export function scanKernel(result: "totals" | "prefixes", shape: ScanShape): Kernel {
  const carried = result === "prefixes" && tilesOf(shape) > 1;
  const threads = uint(SCAN_THREADS);
  // Written out, so that all of a thread's loads are under way at once.
  const span = range(shape.span).map((k) => ({ v: `v${k}`, at: `first + ${uint(k)}` }));
  const inside = (at: string): string => `${at} < ${uint(shape.quads)}`;
  const addUp = (entry: (k: string) => string, end: string): string[] =>
    range(RUN).map(uint).map((k) => `sums += ${entry(k)} * vec2u(u32(${k} < ${end}), 1u);`);
  const totals = wgsl`if (thread == ${uint(SCAN_THREADS - 1)}) { output[tile] = before + own; }`;
  const prefixes = span.map(({ v, at }) => [
    `if (${inside(at)}) { output[${at}] = before + vec4u(0u, ${v}.x, ${v}.x + ${v}.y, ${v}.x + ${v}.y + ${v}.z); }`,
    `before += dot(${v}, vec4u(1u));`,
  ]);
  const code = wgsl`
    var<storage> gate: u32;
    var<storage> input: array<vec4u>;
    var<storage, read_write> output: array<${result === "totals" ? "u32" : "vec4u"}>;
    ${carried && "var<storage> totals: array<u32>;"}
    /// Sums over this tile, and over the tiles before it.
    var<workgroup> ofThreads: array<vec2u, ${threads}>;
    var<workgroup> ofRuns: array<vec2u, ${uint(RUN)}>;

    @compute @workgroup_size(${threads})
    fn scan(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      let tile = ${groupIndex}(group);
      if (gate == 0u || tile >= ${uint(tilesOf(shape))}) { return; }
      let first = (tile * ${threads} + thread) * ${uint(shape.span)};
      ${
    span.map(({ v, at }) => `let ${v} = select(vec4u(0u), input[min(${at}, ${uint(shape.quads - 1)})], ${inside(at)});`)
  }
      var earlier = 0u;
      ${carried && `for (var k = thread; k < tile; k += ${threads}) { earlier += totals[k]; }`}
      let own = dot(${span.map(({ v }) => v).join(" + ")}, vec4u(1u));
      ofThreads[thread] = vec2u(own, earlier);
      workgroupBarrier();
      let run = thread / ${uint(RUN)};
      let place = thread % ${uint(RUN)};
      var sums = vec2u();
      ${addUp((k) => `ofThreads[thread - place + ${k}]`, "place")}
      if (place == ${uint(RUN - 1)}) { ofRuns[run] = vec2u(sums.x + own, sums.y); }
      sums.y = 0u;
      workgroupBarrier();
      ${addUp((k) => `ofRuns[${k}]`, "run")}
      var before = sums.x + sums.y;
      ${result === "totals" ? totals : prefixes}
    }`;
  return { name: `scan ${result}`, code };
}
