/** Turns the words of one kernel's sample into the observers' values, or into the error that they report. */
import { range } from "../../../../kernels/core/arrays.ts";
import { RunError } from "../../../../kernels/core/errors.ts";
import { isArrayData } from "../../../../kernels/core/observer.ts";
import { momentOf } from "../../../../kernels/particles/codegen/time.ts";
import { readCounters } from "../../../../kernels/particles/observers/counters.ts";
import { beyondReach } from "../../../../kernels/particles/observers/reach.ts";
import { finished, type Recipe } from "../../../../kernels/particles/observers/recipe.ts";
import {
  measuredParticles,
  measuredSpace,
  NOTES,
  resultPlaces,
} from "../../../../kernels/particles/observers/results.ts";
import { nameIn } from "../../../../kernels/particles/population/members.ts";
import type { System } from "../../../../kernels/particles/system/system.ts";
import { crowded } from "../step/failures.ts";

/** Gives the values by recipe, then by system. `system` has the box as it is set now. */
export type Decoder = (system: System, results: DataView<ArrayBuffer>, sums: DataView, step: number) => unknown[][];

const NO_WORDS = new Uint32Array();
const NO_COUNTERS = new Float64Array();

function placeOf({ ensemble }: System, notes: Uint32Array, step: number): string {
  return `at step ${step}${ensemble.describe(notes[NOTES.system])}`;
}

function pairOf(system: System, notes: Uint32Array): string {
  return [NOTES.particle, NOTES.partner].map((note) => nameIn(system, notes[NOTES.system], notes[note])).join(" and ");
}

function notFinite(system: System, notes: Uint32Array, step: number, where = ""): RunError {
  return new RunError(
    notes[NOTES.overlaps] > 0
      ? `${placeOf(system, notes, step)}, the force between ${pairOf(system, notes)} is not ` +
        "finite: they overlap. Start from a lattice, or from scattered() with a spacing"
      : `at step ${step}${where}, a measured value is not finite: check the stages' hooks and the observers' expressions`,
  );
}

function throwNotedFault(system: System, { pair }: Recipe, notes: Uint32Array, step: number): void {
  if (notes[NOTES.halt] || notes[NOTES.cutShort]) {
    throw new RunError(`at step ${step}, ${crowded(system, pair && "observer's range")}`);
  }
  if (notes[NOTES.failure]) {
    const { stage, name } = system.faults[notes[NOTES.failure] - 1];
    const particle = nameIn(system, notes[NOTES.system], notes[NOTES.particle]);
    throw new RunError(`${stage.name}: ${placeOf(system, notes, step)}, for ${particle}, ${stage.faults[name]}`);
  }
  if (notes[NOTES.overstretches]) {
    throw new RunError(
      `${placeOf(system, notes, step)}, the bond between ${pairOf(system, notes)} is overstretched: ` +
        "start with shorter bonds, or shorten dt",
    );
  }
  if (notes[NOTES.unfit]) throw notFinite(system, notes, step);
}

/** A small system can give 100,000 samples a second, so all that they share is worked out once. */
export function decoder(compiled: System, recipes: readonly Recipe[]): Decoder {
  const places = resultPlaces(compiled, recipes);
  const indices = range(compiled.ensemble.size);
  let allSums = 0;
  const sumPlaces = recipes.map(({ sums = [] }) => sums.map(() => allSums++));
  const sumsInASystem = 4 * Math.ceil(allSums / 4);

  return (system, results, totals, step) => {
    const { ensemble } = system;
    const all = new Uint32Array(results.buffer, results.byteOffset, results.byteLength / 4);
    throwNotedFault(system, recipes[0], all, step);
    const particles = indices.map((index) => measuredParticles(system, places, all, index));
    return recipes.map((recipe, at) =>
      indices.map((index) => {
        const { words: length = 0, counters: counted = 0, pair } = recipe;
        const space = measuredSpace(system, all, index);
        const complaint = pair && beyondReach(pair, space);
        if (complaint) throw new RunError(`at step ${step}${ensemble.describe(index)}, ${complaint}`);
        const sums = sumPlaces[at].map((place) => totals.getFloat32(4 * (sumsInASystem * index + place), true));
        const firstWord = places.words[at] + index * length;
        const words = length > 0 ? all.subarray(firstWord, firstWord + length) : NO_WORDS;
        const firstCounter = index * places.firstCounters.at(-1)! + places.firstCounters[at];
        const counters = counted > 0 ? readCounters(all, places.counters + 2 * firstCounter, counted) : NO_COUNTERS;
        const { count, tallies, ids, rows } = particles[index];
        const { time, valueOf } = momentOf(system, index, step);
        const value = finished(recipe, {
          index,
          count,
          tallies,
          ids,
          rows,
          sums,
          words,
          counters,
          space,
          time,
          valueOf,
        });
        const spoilt = all[NOTES.overlaps] > 0 && isArrayData(value) && !value.data.every(Number.isFinite);
        if (spoilt || !sums.every(Number.isFinite)) throw notFinite(system, all, step, ensemble.describe(index));
        return value;
      })
    );
  };
}
