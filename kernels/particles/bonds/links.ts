/**
 * The topology as each particle's own list of links to others: first its bonds, then the further particles that it is
 * excluded from, then two for each of its angles. So every particle gathers its own forces, and nothing needs atomics.
 */
import { counted, InputError } from "../../core/errors.ts";
import type { Topology } from "./topology.ts";

/** A particle's three counts share one word. */
export const COUNT_BITS = 10;
const MOST_OF_A_KIND = 2 ** COUNT_BITS - 1;

export interface LinkUse {
  readonly bonds: boolean;
  readonly angles: boolean;
  /** Particles up to this many bonds apart are excluded from the pair hooks. */
  readonly exclude: number;
}

export class Links {
  /** For each particle: its first link, and its counts of bonds, further exclusions and angles. */
  readonly first: Uint32Array;
  readonly counts: Uint32Array;
  /** For each link: the particle that it leads to, and the type times four plus, in an angle, the owner's place. */
  readonly entries: Uint32Array<ArrayBuffer>;
  /** For each link of a particle, a link that leads to that particle. Each is listed once. */
  readonly incoming: Uint32Array<ArrayBuffer>;
  /** The most particles that one is excluded from. */
  readonly mostExcluded: number = 0;

  constructor(topology: Topology, count: number, readonly use: LinkUse, nameOf: (particle: number) => string) {
    const none = new Uint32Array(0), { bond, angle } = topology;
    const bonds = memberships(use.bonds || use.exclude > 0 ? bond.members : none, count);
    const angles = memberships(use.angles ? angle.members : none, count);
    const partnersOf = (i: number): number[] => Array.from(bonds.of(i), (place) => bond.members[place ^ 1]);
    const entries: number[] = [];
    this.first = new Uint32Array(count), this.counts = new Uint32Array(count);
    for (let i = 0; i < count; i++) {
      const further = use.exclude > 1 ? beyondBonds(i, partnersOf, use.exclude) : [];
      const sizes = [bonds.of(i).length, further.length, angles.of(i).length];
      if (Math.max(...sizes) > MOST_OF_A_KIND) {
        throw new InputError(
          `start: ${nameOf(i)} has ${counted(Math.max(...sizes))} bonds, angles or exclusions, ` +
            `and ${counted(MOST_OF_A_KIND)} of each is the most`,
        );
      }
      this.first[i] = entries.length / 2;
      this.counts[i] = sizes[0] | sizes[1] << COUNT_BITS | sizes[2] << 2 * COUNT_BITS;
      if (use.exclude > 0) this.mostExcluded = Math.max(this.mostExcluded, sizes[0] + sizes[1]);
      for (const place of bonds.of(i)) entries.push(bond.members[place ^ 1], 4 * bond.type[place >> 1]);
      for (const other of further) entries.push(other, 0);
      for (const place of angles.of(i)) {
        const own = place % 3, tag = 4 * angle.type[(place - own) / 3] + own;
        for (const other of [0, 1, 2]) if (other !== own) entries.push(angle.members[place - own + other], tag);
      }
    }
    this.entries = Uint32Array.from(entries);
    // Links are mutual, so as many lead to a particle as away from it.
    this.incoming = memberships(this.entries.filter((_, at) => at % 2 === 0), count).places;
  }

  get length(): number {
    return this.incoming.length;
  }
}

/** Sorts the places of `members` by the particle that stands there. */
function memberships(
  members: Uint32Array,
  count: number,
): { places: Uint32Array<ArrayBuffer>; of(particle: number): Uint32Array } {
  const starts = new Uint32Array(count + 2), places = new Uint32Array(members.length);
  for (const particle of members) starts[particle + 2]++;
  for (let i = 2; i < starts.length; i++) starts[i] += starts[i - 1];
  members.forEach((particle, place) => places[starts[particle + 1]++] = place);
  return { places, of: (particle) => places.subarray(starts[particle], starts[particle + 1]) };
}

/** The particles from two to `depth` bonds away, by the shortest way. */
function beyondBonds(particle: number, partnersOf: (particle: number) => number[], depth: number): number[] {
  const reached = new Set([particle, ...partnersOf(particle)]), bonded = reached.size;
  for (let away = 2; away <= depth && reached.size <= bonded + MOST_OF_A_KIND; away++) {
    for (const other of [...reached].flatMap(partnersOf)) reached.add(other);
  }
  return [...reached].slice(bonded);
}
