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
import { visitAll } from "./threads.ts";

const MOST_FOURS_KEPT = 3;
const COMPLETE = "!skip & (fours > 0u) & (length(fromAnchor()) + drift <= plan.skin)";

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
      let complete = ${COMPLETE};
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

/**
 * The same for a burst, where every load waits for the far cache. `keepList()` takes this lane's first fours into
 * registers for all steps, and their neighbors are loaded at once.
 */
export function keptListTraversal(system: System): Wgsl {
  const { lanes, listed } = system.search, share = Math.round(listed / (4 * lanes));
  const kept = Array.from({ length: Math.min(Math.max(share, 1), MOST_FOURS_KEPT) }, (_, k) => `kept${k}`);
  const keep = (name: string, at: number): Wgsl =>
    wgsl`if (lane + ${uint(at * lanes)} < fours) { ${name} = ${listFour(system, `lane + ${uint(at * lanes)}`)}; }`;
  return wgsl`
    var<storage> lists: array<vec4u>;
    var<private> fours: u32;
    ${kept.map((name) => `var<private> ${name}: vec4u;`)}

    fn keepList() {
      if (${plan}.fours > 0u) { fours = ${listFour(system, "0u")}.x; }
      ${kept.map((name, at) => [`${name} = vec4u(me);`, keep(name, at)])}
      kept0.x = select(kept0.x, me, lane == 0u);
    }

    fn visitList(drift: f32, skip: bool) -> bool {
      let complete = ${COMPLETE};
      ${visitAll(kept, "complete")}
      for (var k = lane + ${uint(kept.length * lanes)}; k < select(0u, fours, complete); k += ${uint(lanes)}) {
        visit(${listFour(system, "k")});
      }
      return complete;
    }`;
}
