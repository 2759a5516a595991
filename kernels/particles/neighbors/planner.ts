/** Chooses the skin, the period and the room for lists from a model of what a step costs. */
import { ballVolume, type Space } from "../space.ts";
import type { System } from "../system.ts";
import { gridFor } from "./grid.ts";
import { censusStride } from "./list_builder.ts";
import type { Books, Plan } from "./plan.ts";
import { hasLists } from "./search.ts";

/** Costs for one particle, in units of a list entry in the step, which is about 2 ps on an H200. */
const COST = {
  /** For each neighbor found by walking the cells, in a step or for a list. */
  walk: 3,
  /** For finding the rows of cells to walk. */
  rows: 30,
  sort: 45,
  /** The dispatches of one binning, which all particles share. */
  launch: 1.2e7,
  /** Fewer particles than this leave the GPU partly idle, and take as long as this many. */
  busy: 32_768,
};

/** From 1 to about 4000, in steps of 5%. */
const PERIODS = [...new Set(Array.from({ length: 171 }, (_, k) => Math.round(1.05 ** k)))];
const LONGEST_WINDOW = 64;

/** A plan with a thin skin, which the GPU has replaced as soon as it knows the pace. */
export function firstPlan(system: System, space: Space, capacity: number, start: number): Plan {
  const { range, search, count } = system, skin = search.skin ?? 0.12 * range;
  const known = { start, range, pace: 0, density: count / space.volume, window: 1 };
  return complete(system, space, capacity, { ...known, skin, period: 4 }, hasLists(search), 0);
}

/** The cheapest plan for particles that drift at `pace`. */
export function nextPlan(
  system: System,
  space: Space,
  capacity: number,
  last: Plan,
  start: number,
  pace: number,
  books: Books,
): Plan {
  const { search, dimension, total, range } = system;
  const volume = (skin: number): number => ballVolume(range + skin, dimension);
  const sampled = Math.ceil(total / censusStride(system));
  // Short lists understate the density, since they are mostly the hole that a particle's core keeps clear.
  const counted = last.fours > 0 ? books.census / sampled / volume(last.skin) : last.density;
  const density = Math.max(counted, system.count / space.volume);

  // Once the fastest particle has covered half the skin, the next fastest walk the cells. That pays for the last step
  // or so of a period, where few are that far.
  const skinFor = (period: number): number => pace * Math.max((period - 1) / 0.56, (period - 1.7) / 0.49);
  const periods = PERIODS.filter((period) => skinFor(period) <= (search.skin ?? range));
  const methods = search.method === "either" ? [true, false] : [hasLists(search)];
  const choices = methods.flatMap((listed) =>
    periods.map((period) => ({ listed, period, skin: search.skin ?? skinFor(period) }))
  );
  const binning = COST.sort + (search.software ? 0 : COST.launch / Math.max(total, COST.busy));
  const walk = (skin: number): number => COST.rows + COST.walk * density * volume(skin);
  const cost = ({ listed, period, skin }: typeof choices[number]): number =>
    listed ? density * volume(skin) + (walk(skin) + binning) / period : walk(0.35 * skin) + binning / period;
  const { listed, period, skin } = choices.reduce((best, choice) => cost(choice) < cost(best) ? choice : best);

  const window = Math.min(Math.max(2 * last.window, 6), LONGEST_WINDOW);
  // Room that was needed once is kept, or clumps that come and go would ask for it again and again.
  const needed = Math.max(1.1 * books.longest, last.grown ? 4 * last.fours : 0) * volume(skin) / volume(last.skin);
  const chosen = { start, range, pace, density, window, skin, period };
  return complete(system, space, capacity, chosen, listed, needed);
}

function complete(
  system: System,
  space: Space,
  capacity: number,
  chosen: Omit<Plan, "fours" | "mayGrow" | "grown" | "grid">,
  listed: boolean,
  needed: number,
): Plan {
  const { range, skin, density } = chosen, mean = density * ballVolume(range + skin, system.dimension);
  // A few crowded particles walk the cells rather than have every list made as long as theirs.
  // A small system has memory to spare, and a halt for more costs it thousands of steps.
  const usual = mean + 2 * Math.sqrt(mean) + (system.total > COST.busy ? 4 : 12), most = 4 * mean + 32;
  const room = Math.min(Math.max(usual, needed), most, system.count + 3);
  const grid = gridFor(space, range + (listed ? skin : skin / 2), capacity);
  return { ...chosen, grid, fours: listed ? Math.ceil(room / 4) : 0, mayGrow: room < most, grown: needed > usual };
}
