/**
 * The FFT generator. A pass is one dispatch: each workgroup loads a tile, takes it through a list of transforms and
 * multiplications, and stores it. On a large array it does so for several tiles, loading each while it works on the last.
 */
import { product } from "../core/arrays.ts";
import { types } from "../core/precision.ts";
import { groupIndex, type Kernel, MAX_GROUPS, uint, wgsl } from "../core/wgsl.ts";
import type { FftPass, Operation, PassFrame, PointVisit, Position } from "./codegen/operations.ts";
import { tileCode } from "./codegen/phases.ts";
import { type Constants, Tables } from "./tables.ts";
import type { Target } from "./tile.ts";
import { Tiling } from "./codegen/tiling.ts";

export type { Constants, Operation, PassFrame, PointVisit, Position };

/** The buffers that a kernel needs beside the caller's own. */
export interface Needs {
  readonly constants?: Readonly<Record<string, Constants>>;
  /** Scratch buffers, each with its length in complex numbers. */
  readonly scratch?: Readonly<Record<string, number>>;
}

/** A kernel with its size. */
export interface Launch extends Needs {
  readonly kernel: Kernel;
  readonly groups: number;
  /** It only fills a scratch buffer with a table for the others, so it runs when it is compiled and never again. */
  readonly once?: boolean;
}

/** The same launch, with more buffers. */
export function needing(launch: Launch, { constants, scratch }: Needs): Launch {
  return { ...launch, constants: { ...launch.constants, ...constants }, scratch: { ...launch.scratch, ...scratch } };
}

/** The tiling of a pass, with neighbouring axes that it leaves alone made into one, which tiles cut more evenly. */
function tilingOf(target: Target, pass: FftPass): Tiling {
  const alone = (axis: number): boolean => axis > 0 && !pass.operations.some((op) => "axis" in op && op.axis === axis);
  const factors: number[][] = [];
  const renamed = pass.shape.map((n, axis) =>
    factors.push([...alone(axis) && alone(axis - 1) ? factors.pop()! : [], n]) - 1
  );
  const operations = pass.operations.map((op) => "axis" in op ? { ...op, axis: renamed[op.axis] } : op);
  return new Tiling(target, { ...pass, shape: factors.map((own) => product(own)), operations }, factors);
}

/** Workgroups go through the batch in order. */
export function generatePass(target: Target, pass: FftPass): Launch {
  const tiling = tilingOf(target, pass);
  const { threads, parts, groups, busy, layout } = tiling;
  const tables = new Tables(target.precision, target.memory - layout.bytes);
  const { loads, work } = tileCode(tiling, tables);
  const skip = pass.skip && wgsl`if (${pass.skip}) { return; }`;
  // On a GPU that is not busy, the loads precede even `skip`.
  const code = wgsl`${types(target.precision)}
    ${tables.declarations}
    ${tiling.phases.length > 1 && layout.declaration}

    @compute @workgroup_size(${uint(threads)})
    fn transform(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      let batch = ${groupIndex}(group) / ${uint(parts)};
      let part = ${groupIndex}(group) % ${uint(parts)};
      ${groups > MAX_GROUPS && `if (batch >= ${uint(pass.shape[0])}) { return; }`}
      ${pass.setup}
      ${busy && skip}
      ${loads}
      ${pass.laterSetup}
      ${work([tables.fills(threads), !busy && skip])}
      ${pass.finish}
    }`;
  return { kernel: { name: pass.name, code }, groups, constants: { tables: tables.constants } };
}
