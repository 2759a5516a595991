/** How particles are dealt out to threads. */
import { define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { System } from "../system/system.ts";
import { plan } from "./plan.ts";
import type { Search } from "./search.ts";
import { extentName, storedTally } from "../population/tallies.ts";

/**
 * Declares `place(group, thread)`, which finds a thread's particle. Spare threads shadow their system's last one. With a
 * population, the global `extent` says where that is.
 */
export function placement(system: System, extent: string = extentName(system)): Wgsl {
  const { count, population, search: { particles, groups } } = system;
  const end = population ? storedTally(system, extent) : uint(count);
  const last = population ? `max(${end}, 1u) - 1u` : uint(count - 1);
  // The addresses of a lone system's parameters are then constants. But with that, NVIDIA's compiler makes a persistent
  // kernel with a moving box 9% slower.
  const alone = system.ensemble.size === 1 && !(system.search.persistent && system.form.moving);
  return wgsl`
    /// The first workgroup of this dispatch. Large systems take several, each with its own piece of the lists.
    var<uniform> slab: u32;
    var<private> me: u32;
    var<private> lane: u32;
    var<private> present: bool;
    var<private> owner: bool;
    var<private> seat: vec2u; // the workgroup within the dispatch, and the particle within the workgroup

    fn place(group: u32, thread: u32) {
      let first = (slab + group)${!alone && ` % ${uint(groups)}`} * ${uint(particles)};
      let index = first + thread % ${uint(particles)};
      system = ${alone ? "0u" : `(slab + group) / ${uint(groups)}`};
      me = system * ${uint(count)} + min(index, ${last});
      lane = thread / ${uint(particles)};
      present = index < ${end};
      owner = present && lane == 0u;
      seat = vec2u(group, min(index, ${population ? `max(${last}, first)` : last}) - first);
    }`;
}

/** Statements that meet the candidates in `vec4s`, if `counting`. All loads are under way before the first is needed. */
export function visitAll(vec4s: readonly string[], counting = "true"): string[] {
  const places = vec4s.flatMap((quad) => [..."xyzw"].map((k) => `${quad}.${k}`));
  return [
    ...places.map((j, at) => `let q${at} = loadNeighbor(${j});`),
    ...places.map((j, at) => `visitPair(select(me, ${j}, ${counting}), q${at});`),
  ];
}

const loopsEnded = define(
  "loopsEnded",
  wgsl`
  /// Mesa's software adapter silently ends all of a thread's loops after 65,535 iterations, this one too.
  fn loopsEnded() -> bool {
    var turns = 0u;
    while (turns < ${plan}.two) { turns++; }
    return turns < 2u;
  }`,
);

/** Runs `report` if the adapter may have dropped pairs. */
export function cutShort({ software }: Search, report: Wgsl): Wgsl | false {
  return software && wgsl`if (${loopsEnded}()) { ${report} }`;
}
