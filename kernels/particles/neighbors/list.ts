/**
 * Verlet lists. A particle's entries come in fours, and the k-th fours of a workgroup's particles lie side by side, so
 * a warp reads them in one sweep. The first entry is the number of fours, or zero if they did not fit.
 *
 * The list of particle i holds all that were within range + skin when they were binned, so it is complete as long as
 * i's own displacement and the largest of all add up to less than the skin. A particle for which that fails, or whose
 * list did not fit, walks the cells instead. So no pair is missed, whenever the lists are renewed.
 */
import { type Kernel, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { haltWord, State } from "../clock.ts";
import type { System } from "../system.ts";
import { anchorOf, cellWalk, rangeVisitor } from "./grid.ts";
import { books, plan } from "./plan.ts";
import { cutShort, placement } from "./threads.ts";

function four({ search }: System, k: string): Wgsl {
  return wgsl`lists[(seat.x * ${plan}.fours + ${k}) * ${uint(search.particles)} + seat.y]`;
}

/** Declares `visitList(drift)`, which returns false, having done nothing, if the list may be incomplete. */
export function listTraversal(system: System): Wgsl {
  const { lanes } = system.search;
  return wgsl`
    var<storage> lists: array<vec4u>;

    fn visitList(drift: f32) -> bool {
      if (${plan}.fours == 0u) { return false; }
      var upcoming = ${four(system, "min(lane, plan.fours - 1u)")};
      let fours = ${lanes > 1 ? wgsl`${four(system, "0u")}.x` : "upcoming.x"};
      if (fours == 0u || length(between(p.fixed, anchor)) + drift > plan.skin) { return false; }
      if (lane == 0u) { upcoming.x = me; }
      for (var k = lane; k < fours;) {
        let four = upcoming;
        k += ${uint(lanes)};
        if (k < fours) { upcoming = ${four(system, "k")}; }
        visit(four);
      }
      return true;
    }`;
}

/** One particle in this many adds its list's length to the books. */
export function censusStride({ total }: System): number {
  return Math.ceil(total / 4096);
}

/** Writes the lists from the anchors, with one thread for each particle. */
export function listKernel(system: System): Kernel {
  const { dimension, space, search } = system, each = [..."xyzw"];
  const code = wgsl`${space.declarations}
    var<storage> gate: u32;
    var<storage, read_write> current: ${State};
    var<storage, read_write> lists: array<vec4u>;
    ${placement(system)}
    var<private> center: uvec;
    var<private> latest: vec4u;
    var<private> entries = 1u;

    // Entries gather in registers: scattered 4-byte stores would cost more than the whole search.
    fn append(j: u32) {
      latest = vec4u(latest.yzw, j);
      entries++;
      if (entries % 4u == 0u && entries <= 4u * ${plan}.fours) { ${four(system, "entries / 4u - 1u")} = latest; }
    }

    fn visit(four: vec4u) {
      let reach = (plan.range + plan.skin) * 1.00001;
      ${each.map((k) => wgsl`let ${k} = between(center, ${anchorOf(dimension, `four.${k}`)});`)}
      ${each.map((k) => `if (dot(${k}, ${k}) < reach * reach && four.${k} != me) { append(four.${k}); }`)}
    }
    ${rangeVisitor(1)}
    ${cellWalk(system)}

    @compute @workgroup_size(${uint(search.particles)})
    fn buildLists(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      place(group.x, thread);
      if (gate == 0u || !present) { return; }
      center = ${anchorOf(dimension, "me")};
      walkCells(center, (plan.range + plan.skin) * 1.00001);
      if (me % ${uint(censusStride(system))} == 0u) { atomicAdd(&${books}.census, entries - 1u); }

      while (entries % 4u != 0u) { append(me); }
      let fits = entries <= 4u * plan.fours;
      ${four(system, "0u")}.x = select(0u, entries / 4u, fits);
      if (!fits) {
        atomicAdd(&books.overflows, 1u);
        atomicMax(&books.longest, entries);
      }
      ${cutShort(search, wgsl`current.clock.halt = ${haltWord("crowded")};`)}
    }`;
  return { name: "neighbor list", code };
}
