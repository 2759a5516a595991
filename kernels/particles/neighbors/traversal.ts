import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { binnedShape } from "../box.ts";
import type { System } from "../system.ts";
import { cellWalk, rangeVisitor } from "./grid.ts";
import { listTraversal } from "./list.ts";
import { plan } from "./plan.ts";
import { hasLists, isBinned } from "./search.ts";

/**
 * Declares `visitNeighbors(halted)`, which passes this lane's share of the candidates to `visit`, four at a time. They
 * include every particle within the stages' range, or within `range` if that is given.
 */
export function traversal(system: System, range?: number): Wgsl {
  const { search, count, form } = system;
  const all = `visitRange(system * ${uint(count)}, (system + u32(!halted)) * ${uint(count)});`;
  const reach = range ?? wgsl`${plan}.range`, shape = binnedShape(form);
  const binned = wgsl`
    // Distances are those of the box in which the particles were binned. None has gone farther than the drift since.
    let drift = sqrt(bitcast<f32>(clock.drift))${form.moving && wgsl` + ${reach} * bitcast<f32>(clock.squeeze)`};
    ${range === undefined && hasLists(search) && "if (visitList(drift, halted)) { return; }"}
    if (halted) { return; }
    walkCells(upright(p.fixed, ${shape}), ${reach} + drift, 0, 1);`;
  const fromAnchor = `
    fn fromAnchor() -> vec { return fromQuanta(vec(bitcast<ivec>(upright(p.fixed, ${shape}) - anchor)), ${shape}); }`;
  return wgsl`
    ${rangeVisitor(search.lanes)}
    ${isBinned(search) && [cellWalk(system), fromAnchor]}
    ${range === undefined && hasLists(search) && listTraversal(system)}

    fn visitNeighbors(halted: bool) {
      ${isBinned(search) ? binned : all}
    }`;
}
