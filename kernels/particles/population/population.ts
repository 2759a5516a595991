/**
 * Systems whose particles differ from each other's, or change. Each has room for `capacity` particles, and tallies in
 * its globals says how many it holds. Other simulations have no population, and their counts are compiled in.
 */
import { range } from "../../core/arrays.ts";
import { InputError } from "../../core/errors.ts";
import { turningColumn } from "../rotation/rotors.ts";
import type { Stage } from "../stage/contract.ts";
import { eventsOf } from "../stage/roles.ts";
import type { CheckedStart } from "../starts/start.ts";
import type { JoinedStarts } from "./joined.ts";

export interface ParticlePopulation extends JoinedStarts {
  readonly capacity: number;
  /** Whether a hook, or `write`, changes types. */
  readonly retyped: boolean;
  /** Whether hooks divide or remove particles. Then ids have gaps, and arrays by particle go by a row that is reused. */
  readonly turnover: boolean;
  readonly divides: boolean;
  /** Whether any hook has events, which a dispatch after each step must then commit. */
  readonly eventful: boolean;
  /** What follows a particle's type when that changes. */
  readonly typeMasses?: readonly number[];
  readonly pinnedTypes?: readonly number[];
}

/** What may change about a population while its simulation lives. */
export interface PopulationShape {
  readonly capacity?: number;
  /** Whether `write` has set the types. */
  readonly retyped?: boolean;
}

export const isSameShape = (a?: ParticlePopulation, b?: ParticlePopulation): boolean =>
  a?.capacity === b?.capacity && a?.retyped === b?.retyped;

/** More room for a small simulation would cost nothing on a GPU, and each growth compiles its kernels again. */
const ROOM = { inASystem: 512, inAll: 2 ** 14, small: 2 ** 14, large: 2 ** 18 };

function firstCapacity(count: number, systems: number): number {
  const free = Math.min(ROOM.inASystem, Math.floor(ROOM.inAll / systems));
  return Math.max(free, Math.ceil(count * (count * systems < ROOM.large ? 2 : 1.25)));
}

/** A step adds at most `count` particles, so growing by this again and again always makes room. */
export function nextCapacity(capacity: number, systems: number): number {
  const total = capacity * systems;
  if (total < ROOM.small) return 4 * capacity;
  return Math.ceil(capacity * (total < ROOM.large ? 2 : 1.5));
}

export function populationOf(
  { start, joined, stages, systems }: {
    start: CheckedStart;
    joined?: JoinedStarts;
    stages: readonly Stage[];
    systems: number;
  },
  shape: PopulationShape = {},
): ParticlePopulation | undefined {
  const events = new Set(stages.flatMap(eventsOf));
  if (!joined && events.size === 0 && !shape.retyped) return;
  const { all, firsts } = joined ?? { all: start, firsts: new Map([[start, 0]]) };
  const starts = [...firsts.keys()];
  const most = starts.reduce((most, { count }) => Math.max(most, count), 0);
  const divides = events.has("divide");
  const retyped = events.has("type") || Boolean(shape.retyped);
  const turnover = divides || events.has("remove");
  if (starts.some(({ hasBodies }) => hasBodies)) {
    throw new InputError(
      `start: rigid bodies need the same particles in every system and at every step, but ${
        joined ? "the starts of the sweep differ" : "their types or their number would change"
      }: leave out body, or run each case as a simulation of its own`,
    );
  }
  const fixedNumber = turnover && stages.find(({ fixedNumber }) => fixedNumber);
  if (fixedNumber) {
    throw new InputError(`${fixedNumber.name}: ${fixedNumber.fixedNumber}, so no hook may call divide() or remove()`);
  }
  const changes = retyped || turnover;
  const uneven = starts.some(({ count }) => count !== most);
  if (retyped) refuseInertiaByType(all, stages, starts[0].massByType);
  const moving = stages.find(({ between }) =>
    (between?.kind === "swap" && (changes || uneven)) || (between?.kind === "exchange" && changes)
  );
  if (moving) {
    const cause = changes
      ? "their types or their number would change"
      : "the starts of the sweep differ in their number";
    throw new InputError(`${moving.name}: it needs the same particles in every system and at every step, but ${cause}`);
  }
  return {
    ...{ all, firsts, retyped, turnover, divides, eventful: events.size > 0 },
    capacity: shape.capacity ?? (divides ? firstCapacity(most, systems) : most),
    ...retyped && { typeMasses: typeMassesOf(starts), pinnedTypes: pinnedTypesOf(stages, all.types, most) },
  };
}

function typeMassesOf(starts: readonly CheckedStart[]): readonly number[] | undefined {
  const [{ massByType }] = starts;
  if (starts.some((start) => `${start.massByType}` !== `${massByType}`)) {
    throw new InputError("start: where types change, a list of masses by type must be the same in all starts");
  }
  return new Set(massByType).size > 1 ? massByType : undefined;
}

/** A particle keeps its inertia, which would be wrong where a stage derives that from the type. */
function refuseInertiaByType(all: CheckedStart, stages: readonly Stage[], massByType?: readonly number[]): void {
  const derives = stages.find(({ inertiaPerMass }) => inertiaPerMass);
  const given = Array.prototype.some.call(turningColumn(all, "inertia") ?? [], Boolean);
  if (!derives || given) return;
  const moments = range(all.types).map((type) => derives.inertiaPerMass!(0, type) * (massByType?.[type] ?? 1));
  if (new Set(moments).size === 1) return;
  throw new InputError(
    `${derives.name}: a particle's inertia would not follow the mass and the diameter of its new type: give those for ` +
      "each particle, or give the start an inertia to keep",
  );
}

/** The types that are held still, unless particles are held whatever their type. */
function pinnedTypesOf(stages: readonly Stage[], types: number, count: number): number[] | undefined {
  const pinning = stages.filter(({ pins }) => pins);
  if (pinning.length === 0) return;
  const held = (particle: number, type: number): boolean => pinning.some(({ pins }) => pins!(particle, type));
  const all = range(types);
  const byType = all.map((type) => held(0, type));
  if (range(count).every((i) => all.every((type) => held(i, type) === held(i, 0)))) return;
  if (range(count).every((i) => all.every((type) => held(i, type) === byType[type]))) {
    return all.filter((type) => byType[type]);
  }
  throw new InputError(
    `${pinning[0].name}: where types change, hold particles by their types or by their places, not both`,
  );
}
