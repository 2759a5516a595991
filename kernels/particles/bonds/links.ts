/**
 * The topology as each particle's own list of links to others: first its bonds, then the further particles that it is
 * excluded from, then two for each of its angles. So every particle gathers its own forces, and nothing needs atomics.
 */
import { counted, InputError } from "../../core/errors.ts";
import type { Topology } from "./topology.ts";

/** A particle's three counts share one word. */
export const COUNT_BITS = 10;
const MOST_OF_A_KIND = 2 ** COUNT_BITS - 1;
const NOBODY: readonly number[] = [];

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
    const partnersOf = (i: number): number[] =>
      Array.from(bonds.places.subarray(bonds.starts[i], bonds.starts[i + 1]), (place) => bond.members[place ^ 1]);
    const further: number[] = [];
    this.first = new Uint32Array(count), this.counts = new Uint32Array(count);
    for (let i = 0; i < count; i++) {
      this.first[i] = bonds.starts[i] + further.length + 2 * angles.starts[i];
      const others = use.exclude > 1 ? beyondBonds(i, partnersOf, use.exclude) : NOBODY, excluded = others.length;
      const bonded = bonds.starts[i + 1] - bonds.starts[i], bent = angles.starts[i + 1] - angles.starts[i];
      if (Math.max(bonded, excluded, bent) > MOST_OF_A_KIND) {
        throw new InputError(
          `start: ${nameOf(i)} has ${counted(Math.max(bonded, excluded, bent))} bonds, angles or exclusions, ` +
            `and ${counted(MOST_OF_A_KIND)} of each is the most`,
        );
      }
      if (excluded > 0) further.push(...others);
      this.counts[i] = bonded | excluded << COUNT_BITS | bent << 2 * COUNT_BITS;
      if (use.exclude > 0) this.mostExcluded = Math.max(this.mostExcluded, bonded + excluded);
    }

    const targets = new Uint32Array(bonds.places.length + further.length + 2 * angles.places.length);
    const entries = this.entries = new Uint32Array(2 * targets.length);
    let link = 0, taken = 0;
    const add = (target: number, tag: number): void => {
      targets[link] = entries[2 * link] = target, entries[2 * link++ + 1] = tag;
    };
    for (let i = 0; i < count; i++) {
      for (let at = bonds.starts[i]; at < bonds.starts[i + 1]; at++) {
        add(bond.members[bonds.places[at] ^ 1], 4 * bond.type[bonds.places[at] >> 1]);
      }
      for (let left = this.counts[i] >> COUNT_BITS & MOST_OF_A_KIND; left > 0; left--) add(further[taken++], 0);
      for (let at = angles.starts[i]; at < angles.starts[i + 1]; at++) {
        const place = angles.places[at], own = place % 3, tag = 4 * angle.type[(place - own) / 3] + own;
        for (let other = 0; other < 3; other++) if (other !== own) add(angle.members[place - own + other], tag);
      }
    }
    // Links are mutual, so as many lead to a particle as away from it.
    this.incoming = memberships(targets, count).places;
  }

  get length(): number {
    return this.incoming.length;
  }
}

/** Sorts the places of `members` by the particle that stands there. Each particle's begin at its entry in `starts`. */
function memberships(members: Uint32Array, count: number): Record<"places" | "starts", Uint32Array<ArrayBuffer>> {
  const starts = new Uint32Array(count + 2), places = new Uint32Array(members.length);
  for (let place = 0; place < members.length; place++) starts[members[place] + 2]++;
  for (let i = 2; i < starts.length; i++) starts[i] += starts[i - 1];
  for (let place = 0; place < members.length; place++) places[starts[members[place] + 1]++] = place;
  return { places, starts };
}

/** The particles from two to `depth` bonds away, by the shortest way. */
function beyondBonds(particle: number, partnersOf: (particle: number) => number[], depth: number): number[] {
  const reached = new Set([particle, ...partnersOf(particle)]), bonded = reached.size;
  for (let away = 2; away <= depth && reached.size <= bonded + MOST_OF_A_KIND; away++) {
    for (const other of [...reached].flatMap(partnersOf)) reached.add(other);
  }
  return [...reached].slice(bonded);
}
