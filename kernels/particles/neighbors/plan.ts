/**
 * When to bin again. A dispatch that does nothing still costs 2 µs, so the host offers the binning passes only every
 * `period` steps, and the GPU decides whether to take the offer. The GPU also keeps statistics on how fast the particles
 * drift, and halts for a new plan when the present one no longer fits. All of this follows from the state and the step
 * number, never from a timing, and a poor plan costs time but no pair.
 */
import { sum } from "../../core/arrays.ts";
import { define, type Kernel, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { BoxForm } from "../codegen/box.ts";
import { haltWord, State } from "../codegen/clock.ts";
import type { System } from "../system/system.ts";
import { cellmateLimits, mayCrowd } from "./crowding.ts";
import { MOST_SIZES, type Ranges } from "./sizes.ts";

export interface CellGrid {
  readonly cells: number[];
  /** How many times each period goes round the grid. */
  readonly folds: number[];
}

export interface Plan {
  /** The step at which it was made. */
  readonly start: number;
  readonly period: number;
  readonly ranges: Ranges;
  readonly skin: number;
  /** Capacity of each particle's list, by class; zero for no lists. */
  readonly vec4s: readonly number[];
  /** Whether lists that do not fit are a reason for a new plan. */
  readonly mayGrow: boolean;
  /** Whether the lists have needed more capacity than their mean length suggests. */
  readonly grown: boolean;
  readonly grids: readonly CellGrid[];
  /** How fast the largest displacement is expected to grow [length/step]; zero if that is not yet known. */
  readonly displacementPerStep: number;
  /** The number density around a typical particle. */
  readonly density: number;
  /** How many binnings the displacement per step is averaged over before it is judged. */
  readonly window: number;
  /** How long the lists are expected to last [time], for the lead; zero for no lead. */
  readonly lifetime: number;
  /** Along each axis, if the lists are made from rough positions. */
  readonly windows?: readonly number[];
  /** Whether steps give each particle more threads than usual. */
  readonly crowded?: boolean;
}

export const plan: Wgsl = define(
  "plan",
  wgsl`
  struct SizePlan {
    cells: vec3u, // along each axis
    firstCell: u32, // among those of its system
    folds: vec3u,
    vec4s: u32,
    share: vec4f, // of a period, in one cell
    ranges: vec4f, // to each class
  }
  struct Plan {
    range: f32, // the longest
    skin: f32,
    slowest: f32, // the displacements per step that this plan suits
    fastest: f32,
    displacementFloor: f32, // squared; smaller displacements are not tracked
    displacementLimit: f32, // beyond it, walking the cells costs more than a halt
    period: u32,
    window: u32,
    cellsInSystem: u32,
    overflowLimit: u32,
    two: u32,
    lifetime: f32,
    windows: vec3u, // zero for exact tests
    cellmates: vec2f, // the range of their sum that this plan suits
    sizes: array<SizePlan, ${`${MOST_SIZES}`}>,
  }
  var<uniform> plan: Plan;`,
);

/** The cells that each system has room for. A population has one more, for its spare places. */
export const cellsInSystem = ({ population }: System, capacities: readonly number[]): number =>
  sum(capacities) + Number(population !== undefined);

/** `capacities` has the capacity for each class's cells. */
export function encodePlan(
  system: System,
  chosen?: Plan,
  capacities: readonly number[] = [],
): Uint32Array<ArrayBuffer> {
  const { total, range } = system;
  const words = new Uint32Array(20 + 16 * MOST_SIZES);
  const floats = new Float32Array(words.buffer);
  floats[0] = range;
  words[10] = 2;
  if (!chosen) return words;
  const { grids, ranges, skin, displacementPerStep, period, window, vec4s, mayGrow } = chosen;
  // In a small system the displacement per step is noisier, and a halt costs more steps' time.
  const small = Math.min(32_768 / total, 1);
  floats.set([
    skin,
    (0.92 - 0.22 * small) * displacementPerStep,
    (1.056 + 0.084 * small) * displacementPerStep,
    (0.24 * skin) ** 2,
    1.5 * skin,
  ], 1);
  words.set([period, window, cellsInSystem(system, capacities), mayGrow ? total >> 14 : total], 6);
  floats[11] = chosen.lifetime;
  floats.set(cellmateLimits(system, chosen.crowded).map((mean) => mean * samplesOf(system)), 16);
  words.set(chosen.windows ?? [], 12);
  for (const [size, { cells, folds }] of grids.entries()) {
    const at = 20 + 16 * size;
    words.set(cells, at);
    words[at + 3] = sum(capacities.slice(0, size));
    words.set(folds, at + 4);
    words[at + 7] = vec4s[size];
    floats.set(cells.map((along, axis) => 1 / folds[axis] / along), at + 8);
    floats.set(ranges[size], at + 12);
  }
  return words;
}

/** How much of half the skin is used up: by the largest displacement, and by the box strain, which both ends of a pair share. */
export function skinUsed({ moving }: BoxForm, header = "clock"): Wgsl {
  const strained = moving && wgsl` + ${plan}.range * bitcast<f32>(${header}.boxStrain) / 2`;
  return wgsl`(sqrt(bitcast<f32>(${header}.maxDisplacement))${strained})`;
}

/** One particle in this many adds to the statistics. */
export function samplingStride({ total }: System): number {
  return Math.ceil(total / 1024);
}

const samplesOf = (system: System): number => Math.ceil(system.total / samplingStride(system));

export const statistics: Wgsl = define(
  "statistics",
  wgsl`
  struct Statistics {
    binnedAt: u32,
    binnings: u32,
    summedPerStep: f32,
    // About the latest lists:
    sampledNeighbors: atomic<u32>,
    overflows: atomic<u32>,
    fullest: atomic<u32>, // the bits of a float
    lead: f32,
    // Zero except during a binning:
    wayAlongFlight: atomic<i32>,
    squaredFlight: atomic<i32>,
    /// The numbers in some particles' own cells, if the system may crowd.
    sampledCellmates: atomic<u32>,
  }
  var<storage, read_write> statistics: Statistics;`,
);

export const STATISTICS_BYTES = 40;

export interface Statistics {
  /** The low word of the step. */
  readonly binnedAt: number;
  /** The mean since the displacement per step was last judged. */
  readonly displacementPerStep: number;
  /** The total length of some particles' lists. */
  readonly sampledNeighbors: number;
  /** The most by which a list exceeded its capacity, as a factor, or zero. */
  readonly overflow: number;
  /** The λ of `lead.ts`. */
  readonly lead: number;
  readonly sampledCellmates: number;
}

export function readStatistics(bytes: ArrayBuffer, offset: number): Statistics {
  const words = new Uint32Array(bytes, offset, STATISTICS_BYTES / 4);
  const [binnedAt, binnings, , sampledNeighbors] = words;
  const floats = new Float32Array(bytes, offset, 7);
  return {
    binnedAt,
    displacementPerStep: floats[2] / binnings,
    sampledNeighbors,
    overflow: floats[5],
    lead: floats[6],
    sampledCellmates: words[9],
  };
}

/** Whether the system is crowded, by the same test that halts the GPU under the `last` plan. */
export function isCrowded(system: System, last: Plan, { sampledCellmates }: Statistics): boolean {
  const [least, most] = cellmateLimits(system, last.crowded).map((mean) => Math.fround(mean * samplesOf(system)));
  return last.crowded ? mayCrowd(system) && sampledCellmates >= least : sampledCellmates > most;
}

/** The statistics at the start of a plan. */
export function encodeStatistics({ binnedAt, lead }: Pick<Statistics, "binnedAt" | "lead">): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(STATISTICS_BYTES / 4);
  words[0] = binnedAt;
  new Float32Array(words.buffer)[6] = lead;
  return words;
}

/** Opens the gate for the binning passes if the lists would not last until the next offer. */
export const decideKernel = ({ form }: System): Kernel => ({
  name: "rebuild decision",
  code: wgsl`
    var<storage, read_write> current: ${State};
    var<storage, read_write> gate: u32;

    @compute @workgroup_size(1)
    fn decide() {
      gate = 0u;
      let age = current.clock.step.x - ${statistics}.binnedAt;
      if (current.clock.halt != 0u || age == 0u) { return; }
      let displacementPerStep = ${skinUsed(form, "current.clock")} / f32(age);
      let overflowed = atomicLoad(&statistics.overflows) > ${plan}.overflowLimit;
      // The age is kept from wrapping round.
      if (displacementPerStep * f32(age + plan.period - 1u) <= plan.skin / 2 && !overflowed && age < 0x40000000u) { return; }

      statistics.summedPerStep += displacementPerStep;
      statistics.binnings++;
      let mean = statistics.summedPerStep / f32(statistics.binnings);
      let judged = statistics.binnings >= plan.window;
      let cellmates = f32(atomicLoad(&statistics.sampledCellmates));
      let crowdingChanged = cellmates < plan.cellmates.x || cellmates > plan.cellmates.y;
      if (overflowed || crowdingChanged || (judged && (mean < plan.slowest || mean > plan.fastest))) {
        current.clock.halt = ${haltWord("replan", "current.clock")};
        return;
      }
      if (judged) {
        statistics.summedPerStep = 0;
        statistics.binnings = 0u;
      }
      statistics.binnedAt = current.clock.step.x;
      atomicStore(&statistics.sampledNeighbors, 0u);
      atomicStore(&statistics.sampledCellmates, 0u);
      atomicStore(&statistics.overflows, 0u);
      atomicStore(&statistics.fullest, 0u);
      gate = 1u;
    }`,
});
