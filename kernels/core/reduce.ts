/** Sums as trees. Compilers optimise compensated sums away, and a running f32 sum loses a digit for each factor of ten. */
import { define, groupIndex, type Kernel, uint, type Wgsl, wgsl } from "./wgsl.ts";

/** How two f32 values combine. */
export type Reduction = "sum" | "min" | "max";

const REDUCTIONS = {
  sum: { neutral: "0.0", combine: (a: string, b: string) => `${a} + ${b}` },
  min: { neutral: "3.4028234e38", combine: (a: string, b: string) => `min(${a}, ${b})` },
  max: { neutral: "-3.4028234e38", combine: (a: string, b: string) => `max(${a}, ${b})` },
} as const;

/**
 * A WGSL function `(thread: u32, value: vec4f) -> vec4f` that gives every thread the reduction over a workgroup of
 * `threads`, a power of two. All threads must call it. Values of another four-vector `type` can be summed too.
 */
export function acrossGroup(reduction: Reduction, threads: number, type = "vec4f"): Wgsl {
  const tree = define("tree", wgsl`var<workgroup> tree: array<${type}, ${uint(threads)}>;`);
  const name = `${reduction}AcrossGroup`;
  return define(
    name,
    wgsl`
    fn ${name}(thread: u32, value: ${type}) -> ${type} {
      workgroupBarrier();
      ${tree}[thread] = value;
      for (var half = ${uint(threads >> 1)}; half > 0u; half /= 2u) {
        workgroupBarrier();
        if (thread < half) { tree[thread] = ${REDUCTIONS[reduction].combine("tree[thread]", "tree[thread + half]")}; }
      }
      workgroupBarrier();
      return tree[0];
    }`,
  );
}

const THREADS = 128;
const PER_THREAD = 8;

/** How many entries of a row {@linkcode reduceKernel} turns into one. */
export const REDUCE_TILE = THREADS * PER_THREAD;

/** Shortens each of `rows` rows of `length` vec4f entries by the factor REDUCE_TILE, a workgroup for each result. */
export function reduceKernel(reduction: Reduction, rows: number, length: number): Kernel {
  const { neutral, combine } = REDUCTIONS[reduction];
  const tiles = uint(Math.ceil(length / REDUCE_TILE));
  const code = wgsl`
    var<storage> input: array<vec4f>;
    var<storage, read_write> output: array<vec4f>;

    @compute @workgroup_size(${uint(THREADS)})
    fn reduce(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      let result = ${groupIndex}(group);
      let row = result / ${tiles};
      if (row >= ${uint(rows)}) { return; }
      let first = result % ${tiles} * ${uint(REDUCE_TILE)};
      var own = vec4f(${neutral});
      for (var k = first + thread; k < min(first + ${uint(REDUCE_TILE)}, ${uint(length)}); k += ${uint(THREADS)}) {
        own = ${combine("own", `input[row * ${uint(length)} + k]`)};
      }
      let total = ${acrossGroup(reduction, THREADS)}(thread, own);
      if (thread == 0u) { output[result] = total; }
    }`;
  return { name: `reduce (${reduction})`, code };
}
