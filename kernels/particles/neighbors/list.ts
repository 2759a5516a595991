/**
 * Verlet lists. A particle's entries come in fours, and the k-th fours of a workgroup's particles lie side by side, so
 * a warp reads them in one sweep. The first entry is the number of fours, or zero if they did not fit.
 *
 * The list of particle i holds all that were within range + skin when they were binned, so it is complete as long as
 * i's own displacement and the largest of all add up to less than the skin. A particle for which that fails, or whose
 * list did not fit, walks the cells instead. So no pair is missed, whenever the lists are renewed.
 */
import { range, sum } from "../../core/arrays.ts";
import { define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { System } from "../system.ts";
import { plan } from "./plan.ts";
import { visitAll } from "./threads.ts";

const MOST_FOURS_KEPT = 3;
const COMPLETE = "!skip & (fours > 0u) & (length(fromAnchor()) + drift <= plan.skin)";

/** The first workgroup of a system that holds none of the classes before each, and then the number of workgroups. */
function firstGroups({ sizes: { counts }, search }: System): number[] {
  return range(counts.length + 1).map((size) => Math.ceil(sum(counts.slice(0, size)) / search.particles));
}

/** The room in one list of each workgroup before `group`, added up. */
export function foursBefore(system: System, fours: readonly number[], group: number): number {
  const firsts = firstGroups(system), { groups } = system.search;
  const within = (end: number): number =>
    sum(fours.map((room, size) => room * Math.max(Math.min(end, firsts[size + 1]) - firsts[size], 0)));
  return Math.floor(group / groups) * within(groups) + within(group % groups);
}

/** The room in this thread's list. */
export function listRoom(system: System): Wgsl {
  const group = `(slab + seat.x) % ${uint(system.search.groups)}`;
  const size = ["0u", ...firstGroups(system).slice(1, -1).map((first) => `u32(${group} >= ${uint(first)})`)];
  return wgsl`${plan}.sizes[${size.join(" + ")}].fours`;
}

/** The k-th four of this thread's particle. */
export function listFour(system: System, k: string): Wgsl {
  const { search: { groups, particles }, sizes } = system, firsts = firstGroups(system);
  const terms = sizes.counts.map((_, size) => {
    const [first, end] = [firsts[size], firsts[size + 1]];
    const passed = `clamp(group % ${uint(groups)}, ${uint(first)}, ${uint(end)}) - ${uint(first)}`;
    return wgsl`total += ${plan}.sizes[${uint(size)}].fours * (group / ${uint(groups)} * ${
      uint(end - first)
    } + ${passed});`;
  });
  const before = define(
    "foursBefore",
    wgsl`fn foursBefore(group: u32) -> u32 {\nvar total = 0u;\n${terms}\nreturn total;\n}`,
  );
  const start = sizes.classOf ? wgsl`${before}(slab + seat.x) - foursBefore(slab)` : wgsl`seat.x * ${listRoom(system)}`;
  return wgsl`lists[(${start} + ${k}) * ${uint(particles)} + seat.y]`;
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
      let room = ${listRoom(system)};
      if (room == 0u) { return false; }
      var four = ${listFour(system, "min(lane, room - 1u)")};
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
      if (${listRoom(system)} > 0u) { fours = ${listFour(system, "0u")}.x; }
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
