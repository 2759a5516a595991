import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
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
  const { search, count } = system;
  const all = `visitRange(system * ${uint(count)}, (system + u32(!halted)) * ${uint(count)});`;
  const binned = wgsl`
    let drift = sqrt(bitcast<f32>(current.clock.drift));
    ${range === undefined && hasLists(search) && "if (visitList(drift, halted)) { return; }"}
    if (halted) { return; }
    // The cells hold the particles where they were binned, and none has gone farther than the drift since.
    walkCells(p.fixed, ${range ?? wgsl`${plan}.range`} + drift, 0, 1);`;
  return wgsl`
    ${rangeVisitor(search.lanes)}
    ${isBinned(search) && cellWalk(system)}
    ${range === undefined && hasLists(search) && listTraversal(system)}

    fn visitNeighbors(halted: bool) {
      ${isBinned(search) ? binned : all}
    }`;
}
