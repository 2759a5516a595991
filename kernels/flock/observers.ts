import type { ArrayData, Observer } from "../core/observer.ts";
import { define, type Kernel, uint, wgsl } from "../core/wgsl.ts";
import type { PictureDrawing } from "../render/paint.ts";
import type { FlockDesign } from "./parameters.ts";
import { overFlocks, positions, TALLIES } from "./search/passes.ts";
import { FLOCK_MODES } from "./rule.ts";

/** What the GPU can report about one flock. Modes and tallies are those of the step that would come next. */
export interface Readings {
  readonly positions: Float32Array;
  /** The greatest x, y, −x and −y. */
  readonly extremes: Float32Array;
  readonly modes: Uint32Array;
  readonly tallies: Uint32Array;
  /** The steps taken, which stop counting once a flock is frozen for good, and the last one that moved a bird. */
  readonly clocks: Uint32Array;
}

/** An observer's recipe for `vFormation`. */
export interface FlockRecipe<T = unknown> {
  readonly needs: readonly (keyof Readings)[];
  value(readings: Readings): T;
}

/** The recipe of `picture()`. What it needs stays on the GPU. */
export interface FlockPicture<T = unknown> {
  readonly needs: readonly "modes"[];
  drawing(count: number): PictureDrawing<T>;
}

function observer<T>(name: string, recipe: FlockRecipe<T>): Observer<T> {
  return { name, vFormation: recipe } as Observer<T>;
}

/** Writes what `extremes` is the maximum of. */
export function extremesKernel({ count, ensemble }: FlockDesign): [Kernel, groups: number] {
  const signs = define("signs", wgsl`var<storage, read_write> signs: array<vec4f>;`);
  const body = wgsl`
    let at = ${positions}[system * ${uint(count)} + i];
    ${signs}[index] = vec4f(at, -at);`;
  return overFlocks("extremes", ensemble.size, count, body);
}

const isFrozen = ({ tallies }: Readings): boolean => tallies[TALLIES - 1] === 0;

/**
 * The greatest x of a flock minus the least [length]. A V of N birds is close to (N − 1) S wide.
 *
 * @example
 * ```ts
 * import { flockWidth, vFormation } from "../../mod.ts";
 *
 * await using flock = await vFormation({ start: 15 });
 * const log = await flock.run(2000, { every: 500, observe: { width: flockWidth() } });
 * ```
 */
export function flockWidth(): Observer<number> {
  return observer("flockWidth", { needs: ["extremes"], value: ({ extremes }) => extremes[0] + extremes[2] });
}

/**
 * The greatest y of a flock minus the least [length].
 *
 * @example
 * ```ts
 * import { flockDepth, vFormation } from "../../mod.ts";
 *
 * await using flock = await vFormation({ start: [[0, 0], [40, -90]] });
 * const { depth } = await flock.measure({ depth: flockDepth() }); // 90
 * ```
 */
export function flockDepth(): Observer<number> {
  return observer("flockDepth", { needs: ["extremes"], value: ({ extremes }) => extremes[1] + extremes[3] });
}

/**
 * How many birds have nobody ahead. Birds see all round, so the rule leaves exactly one.
 *
 * @example
 * ```ts
 * import { flockLeads, vFormation } from "../../mod.ts";
 *
 * await using flock = await vFormation({ start: 15 });
 * const { leads } = await flock.measure({ leads: flockLeads() }); // 1
 * ```
 */
export function flockLeads(): Observer<number> {
  return observer("flockLeads", { needs: ["tallies"], value: ({ tallies }) => tallies[FLOCK_MODES.indexOf("lead")] });
}

/**
 * How many birds will lead, pursue, hold, slide and back off in the next step.
 *
 * @example
 * ```ts
 * import { flockModes, vFormation } from "../../mod.ts";
 *
 * await using flock = await vFormation({ start: 15 });
 * const { pursue, hold } = (await flock.measure({ modes: flockModes() })).modes;
 * ```
 */
export function flockModes(): Observer<Record<typeof FLOCK_MODES[number], number>> {
  const value = ({ tallies }: Readings) => Object.fromEntries(FLOCK_MODES.map((mode, at) => [mode, tallies[at]]));
  return observer("flockModes", { needs: ["tallies"], value }) as Observer<Record<typeof FLOCK_MODES[number], number>>;
}

/**
 * Whether the next step would move nobody. Its mean over replicas is the fraction that has frozen.
 *
 * @example Fly until the V stands
 * ```ts
 * import { flockFrozen, vFormation } from "../../mod.ts";
 *
 * await using flock = await vFormation({ start: 15 });
 * for await (const { frozen } of flock.stream(5000, { every: 500, observe: { frozen: flockFrozen() } })) {
 *   if (frozen) break;
 * }
 * ```
 */
export function flockFrozen(): Observer<boolean> {
  return observer("flockFrozen", { needs: ["tallies"], value: isFrozen });
}

/**
 * The step at which a flock froze, which is the last that moved a bird, or NaN while it still moves. It is exact
 * however rarely it is sampled.
 *
 * @example
 * ```ts
 * import { flockFreezeStep, vFormation } from "../../mod.ts";
 *
 * await using flocks = await vFormation({ start: 15, replicas: 8 });
 * const log = await flocks.run(5000, { observe: { frozeAt: flockFreezeStep() } });
 * ```
 */
export function flockFreezeStep(): Observer<number> {
  const value = (readings: Readings): number => isFrozen(readings) ? readings.clocks[1] : NaN;
  return observer("flockFreezeStep", { needs: ["tallies", "clocks"], value });
}

/**
 * Every bird's [x, y], for keeping a trajectory in a log.
 *
 * @example
 * ```ts
 * import { flockPositions, vFormation } from "../../mod.ts";
 *
 * await using flock = await vFormation({ start: 15 });
 * const log = await flock.run(100, { every: 50, observe: { birds: flockPositions() } }); // [15, 2] in each row
 * ```
 */
export function flockPositions(): Observer<ArrayData> {
  const value = ({ positions }: Readings): ArrayData => ({ data: positions.slice(), shape: [positions.length / 2, 2] });
  return observer("flockPositions", { needs: ["positions"], value });
}

/** Every bird's mode in the next step, as an index into FLOCK_MODES. */
export function birdModes(): Observer<ArrayData> {
  const value = ({ modes }: Readings): ArrayData => ({ data: modes.slice(), shape: [modes.length] });
  return observer("birdModes", { needs: ["modes"], value });
}
