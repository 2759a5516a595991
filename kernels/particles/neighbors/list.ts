/**
 * Verlet lists. A particle's entries come in fours, and the k-th fours of a workgroup's particles lie side by side, so
 * a warp reads them in one sweep. The first entry is the number of fours, or zero if they did not fit.
 *
 * The list of particle i holds all that were within range + skin when they were binned, so it is complete as long as
 * i's own displacement and the largest of all add up to less than the skin. A particle for which that fails, or whose
 * list did not fit, walks the cells instead. So no pair is missed, whenever the lists are renewed.
 */
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { System } from "../system.ts";
import { plan } from "./plan.ts";

/** The k-th four of this thread's particle. */
export function listFour({ search }: System, k: string): Wgsl {
  return wgsl`lists[(seat.x * ${plan}.fours + ${k}) * ${uint(search.particles)} + seat.y]`;
}

/**
 * Declares `visitList(drift, skip)`, which says whether the list was complete; if not, it visits no neighbor.
 * No load hides behind a branch, since in a small system each wait for memory in turn shows in the step's time.
 */
export function listTraversal(system: System): Wgsl {
  const { lanes } = system.search;
  return wgsl`
    var<storage> lists: array<vec4u>;

    fn visitList(drift: f32, skip: bool) -> bool {
      if (${plan}.fours == 0u) { return false; }
      var four = ${listFour(system, "min(lane, plan.fours - 1u)")};
      let fours = ${lanes > 1 ? wgsl`${listFour(system, "0u")}.x` : "four.x"};
      let complete = !skip & (fours > 0u) & (length(fromAnchor()) + drift <= plan.skin);
      let end = select(0u, fours, complete);
      four.x = select(four.x, me, lane == 0u);
      four = select(vec4u(me), four, lane < end);
      var k = lane;
      loop {
        k += ${uint(lanes)};
        let upcoming = ${listFour(system, "min(k, max(end, 1u) - 1u)")};
        visit(four);
        four = upcoming;
        continuing { break if k >= end; }
      }
      return complete;
    }`;
}
