/**
 * The neighbor search in a checkpoint. The order of a sum follows from where the particles were last binned and from
 * the plan, so those are kept, and the cells and lists are made from them again.
 */
import { nonNegative, positive, wholeNumber, z } from "../../../kernels/core/options.ts";
import { HEADER_BYTES } from "../../../kernels/particles/clock.ts";
import { cellCount, SIZE_FIELD } from "../../../kernels/particles/neighbors/grid.ts";
import { BOOKS_BYTES } from "../../../kernels/particles/neighbors/plan.ts";
import { hasLists } from "../../../kernels/particles/neighbors/search.ts";
import { QUANTA } from "../../../kernels/particles/space.ts";
import type { Saved } from "../../run/saved.ts";
import type { Binning } from "./binning.ts";

type Words = Uint32Array<ArrayBuffer>;

/** `order` gives, for each place in the arrays, the particle that stands there, counted through all systems. */
export async function takeLists(binning: Binning): Promise<{ order: Words; anchors: Words; values: unknown }> {
  const { system: { total, count, dimension }, storage, buffers, plan } = binning;
  const words = await storage.read(buffers.anchors, 4 * total);
  return {
    order: new Uint32Array(total).map((_, i) => i - i % count + words[4 * i + 3]),
    anchors: new Uint32Array(dimension * total).map((_, at) => words[4 * Math.floor(at / dimension) + at % dimension]),
    values: { plan, books: [...await storage.read(buffers.books, BOOKS_BYTES / 4)] },
  };
}

/** Nothing if the checkpoint's lists do not suit this simulation; its particles are then binned afresh. */
export function acceptLists(
  binning: Binning,
  saved: Saved,
  state: { fixed: Uint32Array; globalWords: Words; drift: number },
): { sort(): Promise<Words | undefined>; resume(): Promise<void> } | undefined {
  const { system, storage, workspace, capacities } = binning, { count, dimension, layout, search, ensemble } = system;
  const along = z.array(wholeNumber(1, 2 ** 20)).length(dimension);
  const { data: lists } = z.object({
    books: z.array(wholeNumber(0, 2 ** 32 - 1)).length(BOOKS_BYTES / 4),
    plan: z.object({
      ...{ start: wholeNumber(0, saved.step), period: wholeNumber(1), window: wholeNumber(1) },
      ...{ ranges: z.array(z.array(positive)), skin: nonNegative, pace: nonNegative, density: positive },
      ...{
        fours: z.array(wholeNumber(0, hasLists(search) ? count / 4 + 2 : 0)).length(capacities.length),
        mayGrow: z.boolean(),
        grown: z.boolean(),
      },
      grids: z.array(z.object({ cells: along, folds: along })).length(capacities.length).refine((grids) =>
        grids.every((grid, size) => cellCount(grid) <= capacities[size])
      ),
    }),
  }).safeParse(saved.value("lists", z.unknown()));
  if (!lists) return;
  const anchors = saved.array("binned.fraction", Uint32Array, [ensemble.size, count, dimension]);
  if (farthestDrift(binning, state.fixed, anchors, state.globalWords) > 1.001 * state.drift) return;

  return {
    async sort() {
      if (!binning.suits(lists.plan)) return;
      const planes = new Uint32Array(layout.length), { classOf } = system.sizes;
      for (let first = 0; classOf && first < system.total; first += count) {
        layout.write(planes, SIZE_FIELD, classOf, first);
      }
      layout.write(planes, layout.find("fixed")!, anchors);
      await workspace.write(storage.states[saved.step % 2], planes, HEADER_BYTES);
      // Anchors have their flips in them already.
      await storage.writeGlobals(new Uint32Array(system.globals.length));
      await binning.sort(saved.step, lists.plan);
      return (await takeLists(binning)).order;
    },
    async resume() {
      await workspace.write(binning.buffers.books, Uint32Array.from(lists.books));
      await binning.restore(saved.step, lists.plan);
    },
  };
}

/** Positions that were edited in the file may have left their cells. */
function farthestDrift(
  { system, storage }: Binning,
  fixed: Uint32Array,
  anchors: Uint32Array,
  globalWords: Words,
): number {
  const { count, dimension, globals, space: { origin } } = system, move = new Float64Array(dimension);
  const flips = globals.read(globalWords, globals.find("binned_flips") ?? globals.find("flips")!);
  let farthest = 0;
  for (const [index, space] of storage.spacesIn(globalWords, "binned_").entries()) {
    for (let at = index * count * dimension; at < (index + 1) * count * dimension; at += dimension) {
      for (let axis = 0; axis < dimension; axis++) {
        const flipped = axis === 0 ? Math.imul(flips[index], fixed[at + 1]) : 0;
        move[axis] = (fixed[at + axis] + flipped - anchors[at + axis] | 0) / QUANTA;
      }
      space.fromTurns(move);
      let squared = 0;
      for (let axis = 0; axis < dimension; axis++) squared += (move[axis] - origin[axis]) ** 2;
      farthest = Math.max(farthest, squared);
    }
  }
  return Math.sqrt(farthest);
}
