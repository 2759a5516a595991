import { range, sum } from "../../core/arrays.ts";
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { binnedShape } from "../box.ts";
import { neighborLoader } from "../particle.ts";
import type { System } from "../system.ts";
import { cellWalk, onEachGrid, rangeVisitor, SIZE_FIELD } from "./grid.ts";
import { keptListTraversal, listTraversal } from "./list.ts";
import { plan } from "./plan.ts";
import { hasLists, isBinned } from "./search.ts";

/** Declares `visitNeighbors(halted, thread)`, which meets this lane's share of candidates that include all in range. */
export function traversal(system: System): Wgsl {
  const { search } = system;
  return isBinned(search) ? throughCells(system, hasLists(search) && listTraversal(system)) : throughAll(system);
}

/** The same for a burst, with as few waits for memory as can be. Also declares `keepList()`, to be called first. */
export function burstTraversal(system: System): Wgsl {
  if (hasLists(system.search)) return throughCells(system, keptListTraversal(system));
  const { search: { method, spareMemory }, count } = system;
  const tiled = method === "all" && 16 * count * sharedPlanes(system) <= spareMemory;
  return wgsl`${tiled ? throughTile(system) : traversal(system)}\nfn keepList() {}`;
}

/** The planes that neighbors read. */
const sharedPlanes = ({ shared, layout }: System): number =>
  Math.ceil(sum(shared.map((field) => layout.width(field))) / 4);

/** Each workgroup first copies its whole system into workgroup memory. */
function throughTile(system: System): Wgsl {
  const { search: { lanes, particles }, count, layout } = system, threads = lanes * particles;
  const first = `system * ${uint(count)}`, planes = range(sharedPlanes(system));
  const copies = planes.flatMap((plane) =>
    range(Math.ceil(count / threads)).map((turn) => {
      const id = `min(thread + ${uint(turn * threads)}, ${uint(count - 1)})`;
      return { from: layout.place(plane, `${first} + ${id}`), to: `${uint(plane * count)} + ${id}` };
    })
  );
  const fromTile = (plane: number): string => `tile[${uint(plane * count)} + id]`;
  const four = range(4).map((k) => `k + ${uint(k * lanes)}`);
  return wgsl`
    var<workgroup> tile: array<vec4u, ${uint(planes.length * count)}>;
    ${neighborLoader(system, "fromTile", "id", `${first} + id`, fromTile)}

    fn visitNeighbors(halted: bool, thread: u32) {
      ${copies.map(({ from }, at) => `let copy${at} = currentFour(${from});`)}
      ${copies.map(({ to }, at) => `tile[${to}] = copy${at};`)}
      workgroupBarrier();
      for (var k = lane; k < ${uint(count)}; k += ${uint(4 * lanes)}) {
        ${
    four.map((id) =>
      `meet(select(me, ${first} + ${id}, ${id} < ${uint(count)}), fromTile(min(${id}, ${uint(count - 1)})));`
    )
  }
      }
    }`;
}

function throughAll({ search, count }: System): Wgsl {
  return wgsl`${rangeVisitor(search.lanes)}

    fn visitNeighbors(halted: bool, thread: u32) {
      visitRange(system * ${uint(count)}, (system + u32(!halted)) * ${uint(count)});
    }`;
}

/** `lists` declares `visitList`, which is tried first. */
function throughCells(system: System, lists: Wgsl | false): Wgsl {
  const { search, form } = system, shape = binnedShape(form);
  return wgsl`
    ${rangeVisitor(search.lanes)}
    ${cellWalk(system)}
    fn fromAnchor() -> vec { return fromQuanta(vec(bitcast<ivec>(upright(p.fixed, ${shape}) - anchor)), ${shape}); }
    ${lists}

    fn visitNeighbors(halted: bool, thread: u32) {
      // Distances are those of the box in which the particles were binned. None has gone farther than the drift since.
      let drift = sqrt(bitcast<f32>(clock.drift))${form.moving && wgsl` + ${plan}.range * bitcast<f32>(clock.squeeze)`};
      ${lists && "if (visitList(drift, halted)) { return; }"}
      if (halted) { return; }
      ${
    onEachGrid(system, `p.${SIZE_FIELD.name}`, (reach) =>
      wgsl`walkCells(upright(p.fixed, ${shape}), ${reach} + drift, 0, 1);`)
  }
    }`;
}
