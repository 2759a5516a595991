/**
 * A counting sort of the particles by cell: count, prefix sum, scatter, order. The last puts each cell's particles in
 * order of id, so the result does not depend on the order of the atomics. All do nothing while `gate` is zero.
 */
import { groupIndex, type Kernel, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { haltWord, State } from "../clock.ts";
import type { System } from "../system.ts";
import { anchors, cellOf, starts } from "./grid.ts";
import { plan } from "./plan.ts";

export const BINNING_THREADS = 256;

/** Ordering a cell takes each of its particles a loop over it, which software adapters end at 65,535 turns. */
export const MOST_IN_A_CELL = 60_000;

function overParticles(name: string, system: System, source: "current" | "next", buffers: Wgsl, body: Wgsl): Kernel {
  const { layout, space, dimension, total, count } = system;
  const code = wgsl`${space.declarations}
    ${buffers}

    @compute @workgroup_size(${uint(BINNING_THREADS)})
    fn ${name}(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      let i = ${groupIndex}(group) * ${uint(BINNING_THREADS)} + thread;
      if (gate == 0u || i >= ${uint(total)}) { return; }
      let first = ${layout.plane(source, 0, "i")};
      let cell = ${cellOf(dimension)}(first.${"xyz".slice(0, dimension)}, i / ${uint(count)});
      ${body}
    }`;
  return { name, code };
}

function copy({ layout }: System, source: string, target: string): string[] {
  return Array.from(
    { length: layout.planes },
    (_, k) => `${layout.plane(target, k, "slot")} = ${layout.plane(source, k, "i")};`,
  );
}

export function countKernel(system: System): Kernel {
  const buffers = wgsl`
    var<storage, read_write> gate: u32;
    var<storage, read_write> current: ${State};
    var<storage, read_write> counts: array<atomic<u32>>;`;
  const body = wgsl`if (atomicAdd(&counts[cell], 1u) == ${uint(MOST_IN_A_CELL)}) {
      current.clock.halt = ${haltWord("crowded")};
      gate = 0u;
    }`;
  return overParticles("count", system, "current", buffers, body);
}

/** Moves each particle to some slot of its cell in the idle state buffer, and takes the counts back to zero. */
export function scatterKernel(system: System): Kernel {
  const buffers = wgsl`
    var<storage> gate: u32;
    var<storage> current: ${State};
    var<storage, read_write> next: ${State};
    var<storage, read_write> counts: array<atomic<u32>>;
    var<storage, read_write> ids: array<u32>;`;
  const body = wgsl`let slot = ${starts}[cell] + atomicSub(&counts[cell], 1u) - 1u;
    ${copy(system, "current", "next")}
    ids[slot] = ${anchors}[i].w;
    if (i == 0u) { next.clock.drift = 0u; }`;
  return overParticles("scatter", system, "current", buffers, body);
}

/** Moves each particle back to its final slot, and anchors it there. */
export function orderKernel(system: System): Kernel {
  const buffers = wgsl`
    var<storage> gate: u32;
    var<storage, read_write> current: ${State};
    var<storage> next: ${State};
    var<storage> ids: array<u32>;
    var<storage, read_write> anchors: array<vec4u>;`;
  const body = wgsl`let id = ids[i];
    let end = ${starts}[cell + 1u];
    var slot = starts[cell];
    for (var j = starts[cell]; j < end; j++) { slot += u32(ids[j] < id); }
    ${copy(system, "next", "current")}
    anchors[slot] = vec4u(first.xyz, id);
    if (i == 0u) { current.clock.drift = bitcast<u32>(${plan}.driftFloor); }`;
  return overParticles("order", system, "next", buffers, body);
}
