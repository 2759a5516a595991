/**
 * Atomics in memory bound a deposit, so a workgroup first sums in its own. Binned particles share most of their nodes,
 * and collapsed ones all of them. The sums lie in a hash table, or in a window: a copy of the block of nodes that the
 * particles span. What finds no place goes straight to memory.
 */
import { range } from "../../core/arrays.ts";
import { pairwise } from "../../core/reduce.ts";
import { construct, type Splice, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { ParticleMesh } from "./mesh.ts";
import { flatIndex } from "./spline.ts";

export const THREADS = 256;
/** A larger table lets fewer workgroups run at once, which costs more than its fewer collisions save. */
export const MOST_SLOTS = 2048;
/** With the window's bounds, these fill the 16 KiB that every device offers. */
export const MOST_WINDOW_SLOTS = 3904;
/** Atomics at one address take turns, so each bound is first kept in every bank of the workgroup's memory. */
const BANKS = 32;
/** How many slots a thread empties before it waits for their carries. */
const SLOTS_AT_ONCE = 6;

/** Declares the workgroup's `sums`, and `send` and `carry`, which add to a node together. */
export function adding({ size, total }: ParticleMesh, slots: number, words: number): Wgsl {
  const carry = wgsl`
    // The low word has wrapped if two terms of one sign gave a sum of the other.
    let after = bitcast<i32>(bitcast<u32>(sum.before) + bitcast<u32>(sum.units));
    if (((sum.before ^ after) & (sum.units ^ after)) < 0) {
      atomicAdd(&deposits[${uint(total)} + sum.node], sign(sum.units));
    }`;
  return wgsl`
    var<workgroup> sums: array<atomic<i32>, ${uint(slots)}>;
    var<storage, read_write> deposits: array<atomic<i32>>;
    struct Sum { node: u32, units: i32, before: i32 }

    fn send(node: u32, units: i32) -> Sum {
      var sum = Sum(system * ${uint(size)} + node, units, 0);
      if (units != 0) { ${words === 2 && "sum.before = "}atomicAdd(&deposits[sum.node], units); }
      return sum;
    }

    fn carry(sum: Sum) { ${words === 2 && carry} }`;
}

/** All the atomics of a list are under way before the first carry waits for one. */
export const sendAll = (calls: readonly Splice[]): Wgsl =>
  wgsl`${calls.map((call, at) => wgsl`let sent${`${at}`} = ${call};`)}
    ${calls.map((_, at) => `carry(sent${at});`)}`;

/** Declares the window, which is laid out like a 3D mesh of `extent` nodes. Only its first `slots` exist. */
export function window(mesh: ParticleMesh, slots: number): Wgsl {
  const { order, points } = mesh;
  const axes = range(points.length);
  return wgsl`
    /// How far the cells reach below that of the middle particle along each axis, and then how far above.
    var<workgroup> reach: array<array<atomic<i32>, ${uint(BANKS)}>, ${uint(2 * points.length)}>;
    var<private> middle: uvec;
    var<private> below: ivec;
    var<private> extent: uvec;
    const meshPoints = ${construct("uvec", points.map(uint))};

    fn fromMiddle(cell: uvec) -> ivec {
      let offset = ivec(cell) - ivec(middle);
      let size = ivec(meshPoints);
      return offset + select(ivec(), size, 2 * offset < -size) - select(ivec(), size, 2 * offset > size);
    }

    /// For all threads. Each gives the \`cell\` of one of the particles.
    fn fitWindow(thread: u32, cell: uvec) {
      let offset = fromMiddle(cell);
      let own = thread % ${uint(BANKS)};
      ${axes.map((k) => `atomicMax(&reach[${k}][own], -offset[${k}]);`)}
      ${axes.map((k) => `atomicMax(&reach[${axes.length + k}][own], offset[${k}]);`)}
      workgroupBarrier();
      if (thread < ${uint(2 * axes.length)}) {
        let farthest = ${pairwise("max", range(BANKS).map((bank) => `atomicLoad(&reach[thread][${bank}])`))};
        atomicStore(&reach[thread][0], farthest);
      }
      workgroupBarrier();
      below = ${construct("ivec", axes.map((k) => `atomicLoad(&reach[${k}][0])`))};
      let above = ${construct("ivec", axes.map((k) => `atomicLoad(&reach[${axes.length + k}][0])`))};
      extent = uvec(below + above) + ${uint(order)};
    }

    fn suitsWindow() -> bool { return extent.x * extent.y * extent.z <= ${uint(2 * slots)}; }

    fn slotOf(cell: uvec) -> u32 {
      let at = uvec(fromMiddle(cell) + below);
      return at.x + extent.x * (at.y + extent.y * at.z);
    }

    /// The place on the mesh of the window's node \`at\`.
    fn onMesh(at: uvec) -> uvec { return (middle + meshPoints - uvec(below) + at) % meshPoints; }

    fn sendSlot(start: u32, nodes: uvec, y: u32) -> Sum {
      let slot = start + y * extent.x;
      let units = atomicLoad(&sums[min(slot, ${uint(slots - 1)})]);
      var indices = nodes;
      indices.y = (nodes.y + y) % meshPoints.y;
      return send(${flatIndex(mesh, "indices")}, select(0, units, (y < extent.y) & (slot < ${uint(slots)})));
    }

    /// A thread takes a line along y at a time, which spares most of the divisions that find a slot's node.
    fn emptyWindow(thread: u32) {
      let layer = extent.x * extent.y;
      let lines = extent.x * min(extent.z, ${uint(slots - 1)} / layer + 1u);
      for (var line = thread; line < lines; line += ${uint(THREADS)}) {
        let at = uvec(line % extent.x, 0u, line / extent.x);
        let start = at.x + at.z * layer;
        let nodes = onMesh(at);
        for (var y = 0u; (y < extent.y) & (start + y * extent.x < ${uint(slots)}); y += ${uint(SLOTS_AT_ONCE)}) {
          ${sendAll(range(SLOTS_AT_ONCE).map((k) => `sendSlot(start, nodes, y + ${uint(k)})`))}
        }
      }
    }`;
}

/** Declares the hash table. The first half of the slots has the sums, and the second the nodes that own them. */
export function hashTable(mesh: ParticleMesh, slots: number): Wgsl {
  const entries = slots >> 1;
  const size = uint(entries);
  const rounds = range(Math.ceil(entries / THREADS));
  const node = flatIndex(mesh, "indices");
  const row = mesh.points.length === 2 ? "indices.y" : `(indices.y + ${uint(mesh.points[1])} * indices.z)`;
  // Rows start at multiples of the golden ratio, which keeps those of one workgroup apart.
  const scattered = wgsl`(indices.x + ((((${row} * 0x9e3779b9u) >> 16u) * ${size}) >> 16u)) % ${size}`;
  return wgsl`
    fn hashed(indices: uvec) -> u32 { return ${mesh.size <= entries ? node : scattered}; }

    fn claim(indices: uvec) { atomicStore(&sums[${size} + hashed(indices)], i32(${node})); }

    fn addToTable(indices: uvec, units: i32) -> Sum {
      let node = ${node};
      let owns = atomicLoad(&sums[${size} + hashed(indices)]) == i32(node);
      if (owns) { atomicAdd(&sums[hashed(indices)], units); }
      return send(node, select(units, 0, owns));
    }

    fn sendEntry(entry: u32) -> Sum {
      let slot = min(entry, ${uint(entries - 1)});
      return send(u32(atomicLoad(&sums[${size} + slot])), select(0, atomicLoad(&sums[slot]), entry == slot));
    }

    fn emptyTable(thread: u32) {
      ${sendAll(rounds.map((round) => `sendEntry(thread + ${uint(round * THREADS)})`))}
    }`;
}
