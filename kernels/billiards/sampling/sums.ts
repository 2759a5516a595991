/** Sums over the particles at the clock's time. */
import { acrossGroup, REDUCE_TILE } from "../../core/reduce.ts";
import { groupIndex, type Kernel, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { control } from "../flight/clock.ts";
import type { Flight } from "../flight/flight.ts";
import { particleCode } from "../flight/particle.ts";
import { sampleCode } from "./sample.ts";

const THREADS = 256;

/** How many particles one workgroup sums: as few as leave one further pass to finish the sum, and at most 8192. */
export function averageTile(count: number): number {
  return THREADS * Math.min(Math.ceil(count / (THREADS * REDUCE_TILE)), 32);
}

/**
 * For the terms that the flight kernel does not sum. Writes a row of partial sums for each term and replica, the
 * replicas running fastest.
 */
export function averagesKernel(flight: Flight, terms: readonly Wgsl[], tile: number): Kernel {
  const each = (line: (k: string) => Wgsl | string) => terms.map((_, k) => line(String(k)));
  const code = wgsl`
    ${particleCode(flight.grid, flight.precision)}
    ${control("read")}
    var<storage> states: array<State>;
    var<storage> fates: array<u32>;
    var<storage> origins: array<quad>;
    var<storage, read_write> partials: array<vec4f>;
    ${sampleCode(flight, terms)}

    @compute @workgroup_size(${uint(THREADS)})
    fn average(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      let tiles = (batch.count + ${uint(tile - 1)}) / ${uint(tile)};
      let replica = ${groupIndex}(group) / tiles;
      let tile = groupIndex(group) % tiles;
      let replicas = batch.total / batch.count;
      if (replica >= replicas) { return; }
      let clock = control.clocks[batch.table];
      ${each((k) => `var sum${k} = vec4f();`)}
      // Last particles first: the flight kernel has just left them in the cache, and starts with the first again.
      for (var row = ${uint(tile / THREADS)}; row > 0u; row--) {
        let index = ((row - 1u) * tiles + tile) * ${uint(THREADS)} + thread;
        if (index >= batch.count) { continue; }
        let id = replica * batch.count + index;
        let state = states[id];
        let s = sample(unpack(id, state, origins[id], fates[id], clock), state, origins[id], clock);
        ${each((k) => `sum${k} += term${k}(s);`)}
      }
      ${each((k) => wgsl`sum${k} = ${acrossGroup("sum", THREADS)}(thread, sum${k});`)}
      if (thread != 0u) { return; }
      ${each((k) => `partials[(${k}u * replicas + replica) * tiles + tile] = sum${k};`)}
    }`;
  return { name: "billiard averages", code };
}

/**
 * Puts one table's sums into `rows`, with a workgroup for each sample of a flight. A row has `place.width` entries. Its
 * first holds the sample's number, the number of samples, and whether particles were behind.
 */
export const arrangeKernel: Kernel = {
  name: "arrange the sums",
  code: wgsl`
    ${control("read")}
    struct Place { first: u32, length: u32, width: u32 }
    var<uniform> place: Place;
    var<storage> sums: array<vec4f>;
    var<storage, read_write> rows: array<vec4f>;

    @compute @workgroup_size(${uint(THREADS)})
    fn arrange(
      @builtin(workgroup_id) group: vec3u,
      @builtin(num_workgroups) groups: vec3u,
      @builtin(local_invocation_index) thread: u32,
    ) {
      let row = group.x * place.width;
      if (thread == 0u) { rows[row] = vec4f(vec4u(group.x, groups.x, control.behind, 0u)); }
      for (var k = thread; k < place.length; k += ${uint(THREADS)}) {
        rows[row + place.first + k] = sums[group.x * place.length + k];
      }
    }`,
};
