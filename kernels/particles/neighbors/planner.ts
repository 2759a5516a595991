/** Chooses the skin, the period and the room for lists from a model of what a step costs. */
import { ballVolume } from "../space.ts";
import type { System } from "../system.ts";
import { gridFor } from "./grid.ts";
import { censusStride } from "./list.ts";
import type { Books, Plan } from "./plan.ts";
import { hasLists } from "./search.ts";

/** Costs for one particle, in units of a list entry in the step, which is about 2 ps on an H200. */
export const COST = {
  /** For each neighbor found by walking the cells, in a step or for a list. */
  walk: 3,
  rows: 20,
  sort: 50,
  /** The dispatches of one binning, which all particles share. */
  launch: 1.2e7,
  /** The share of the skin that the fastest particle is planned to cover. Beyond a half, some walk the cells. */
  use: 0.48,
};

const LONGEST_PERIOD = 4096;
const LONGEST_WINDOW = 64;

/** A plan with a thin skin, which the GPU has replaced as soon as it knows the pace. */
export function firstPlan(system: System, capacity: number, start: number): Plan {
  const { range, search, count, space } = system, skin = search.skin ?? 0.12 * range;
  const known = { start, range, pace: 0, density: count / space.volume, window: 1 };
  return complete(system, capacity, { ...known, skin, period: 4 }, hasLists(search), 0);
}

/** The cheapest plan for particles that drift at `pace`. */
export function nextPlan(
  system: System,
  capacity: number,
  last: Plan,
  start: number,
  pace: number,
  books: Books,
): Plan {
  const { search, dimension, total, range } = system;
  const volume = (skin: number): number => ballVolume(range + skin, dimension);
  const sampled = Math.ceil(total / censusStride(system));
  const density = last.fours > 0 ? books.census / sampled / volume(last.skin) : last.density;

  const periodFor = (skin: number): number =>
    Math.min(1 + Math.floor(COST.use * skin / (pace || 1e-30)), LONGEST_PERIOD);
  const cost = ({ skin, listed }: { skin: number; listed: boolean }): number => {
    const binning = COST.sort + COST.launch / total,
      walk = (by: number) => COST.rows + COST.walk * density * volume(by);
    if (!listed) return walk(0.35 * skin) + binning / periodFor(skin);
    return density * volume(skin) + (walk(skin) + binning) / periodFor(skin);
  };
  // Each skin is the thinnest that lasts for its period.
  const tight = (skin: number): number => Math.min(skin, 1.001 * (periodFor(skin) - 1) * pace / COST.use);
  const skins = search.skin ? [search.skin] : Array.from({ length: 101 }, (_, k) => tight(range * k / 100));
  const methods = search.method === "either" ? [true, false] : [hasLists(search)];
  const { skin, listed } = methods.flatMap((listed) => skins.map((skin) => ({ skin, listed })))
    .reduce((best, choice) => cost(choice) < cost(best) ? choice : best);

  const window = Math.min(Math.max(2 * last.window, 4), LONGEST_WINDOW);
  // Room that was needed once is kept, or clumps that come and go would ask for it again and again.
  const needed = Math.max(1.1 * books.longest, last.grown ? 4 * last.fours : 0) * volume(skin) / volume(last.skin);
  const chosen = { start, range, pace, density, window, skin, period: periodFor(skin) };
  return complete(system, capacity, chosen, listed, needed);
}

function complete(
  system: System,
  capacity: number,
  chosen: Omit<Plan, "fours" | "mayGrow" | "grown" | "grid">,
  listed: boolean,
  needed: number,
): Plan {
  const { range, skin, density } = chosen, mean = density * ballVolume(range + skin, system.dimension);
  // A few crowded particles walk the cells rather than have every list made as long as theirs.
  const usual = mean + 2 * Math.sqrt(mean) + 4, most = 4 * mean + 32;
  const room = Math.min(Math.max(usual, needed), most, system.count + 3);
  const grid = gridFor(system, range + (listed ? skin : skin / 2), capacity);
  return { ...chosen, grid, fours: listed ? Math.ceil(room / 4) : 0, mayGrow: room < most, grown: needed > usual };
}
