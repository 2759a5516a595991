/**
 * Particles that exert no forces, such as boids, may gather without bound. A few threads then have thousands of
 * neighbors each, and all others wait for them. So while a system is crowded, its steps search the cells with several
 * threads for each particle.
 */
import { ballVolume } from "../system/space.ts";
import type { System } from "../system/system.ts";
import { cellList, chooseSearch, COUNTERS_BESIDE_LANES, GROUP_THREADS, threadBytesFor } from "./search.ts";

const LANES = 8;
/** More than these keep a large GPU busy anyway. */
const MOST_PARTICLES = 2 ** 18;
/** The neighbors of a typical particle with which crowding begins and ends. */
const NEIGHBORS = { begins: 120, ends: 40 };

/** The step must be the only kernel that searches, and keep nothing by workgroup. */
export function mayCrowd(system: System): boolean {
  const { search, schedule, totals, population, rotors, pairSlots, sizes, sums, state, total } = system;
  const plainStep = schedule.before.length === 0 && totals.columns === 0 && !population && !rotors && !pairSlots;
  const forceless = !state.has("velocity") && !schedule.phases.some(({ writes }) => writes.includes("force"));
  const fits = GROUP_THREADS * threadBytesFor(sums.size) + 8 * COUNTERS_BESIDE_LANES <= search.memory;
  return search.method === "either" && search.lanes < LANES && total <= MOST_PARTICLES && !sizes.classOf && plainStep &&
    forceless && fits;
}

/** The same particles, as a crowded step sees them. */
export function whenCrowded(system: System): System {
  const { count, ensemble, sums, search: { software, memory } } = system;
  const workload = { count, systems: ensemble.size, neighbors: NEIGHBORS.begins, software, memory, sums: sums.size };
  return system.with({ search: chooseSearch(cellList({ lanes: LANES }), workload) });
}

/** The range of the mean number in a particle's own cell that suits a plan. */
export function cellmateLimits(system: System, crowded = false): [number, number] {
  // A cell is one reach wide, and half or a quarter of that along x.
  const cellsInReach = ballVolume(1, system.dimension) * (system.dimension === 2 ? 2 : 4);
  if (!mayCrowd(system)) return [0, 2 ** 100];
  return crowded ? [NEIGHBORS.ends / cellsInReach, 2 ** 100] : [0, NEIGHBORS.begins / cellsInReach];
}
