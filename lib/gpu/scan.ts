import { SCAN_THREADS, scanKernel, tilesOf } from "../../kernels/core/scan.ts";
import type { Dispatch } from "./commands.ts";
import type { Workspace } from "./workspace.ts";

/** Up to this span, one workgroup is sooner than a second dispatch. */
const LONGEST_SPAN = 8;
/** Short spans keep a warp's loads together, but each tile reads the totals of all before it. */
const ENOUGH_TILES = 2048;

/** Dispatches that write the exclusive prefix sum of the u32 buffer `input` to `output`, unless the first word of `gate` is zero. */
export async function prefixSum(
  workspace: Workspace,
  buffers: { input: GPUBuffer; output: GPUBuffer; gate: GPUBuffer },
): Promise<Dispatch[]> {
  const quads = buffers.input.size / 16;
  const alone = Math.ceil(quads / SCAN_THREADS);
  const shape = {
    quads,
    span: alone <= LONGEST_SPAN ? alone : Math.min(Math.ceil(alone / ENOUGH_TILES), LONGEST_SPAN),
  };
  const tiles = tilesOf(shape);
  if (tiles === 1) return [await workspace.prepare(scanKernel("prefixes", shape), buffers, 1)];
  const totals = await workspace.buffer("a prefix sum", 4 * tiles);
  return [
    await workspace.prepare(scanKernel("totals", shape), { ...buffers, output: totals }, tiles),
    await workspace.prepare(scanKernel("prefixes", shape), { ...buffers, totals }, tiles),
  ];
}
