/** Rigid bodies, as a start gives them: particles with the same `body`. A free particle counts as a body of one. */
import { range, sum } from "../../core/arrays.ts";
import { eigenvectors } from "../../core/eigenvectors.ts";
import { brief, counted, InputError } from "../../core/errors.ts";
import { whole } from "../../core/options.ts";
import type { CheckedStart } from "../starts/start.ts";
import type { Space } from "../system/space.ts";
import {
  dot,
  headingTo,
  IDENTITY,
  orientationOf,
  type Quaternion,
  rowOf,
  toBody,
  toSpace,
  type Vector3,
} from "./host_geometry.ts";

/** Each particle of a body adds up the forces on all of them. */
const MOST_MEMBERS = 4096;
/** A kernel picks a particle's place from among this many for less than a load would cost. */
const MOST_IN_A_TEMPLATE = 16;

export interface RigidBody {
  /** By their places in the start. */
  readonly members: readonly number[];
  readonly mass: number;
  /** From the center of mass to each member, in space. */
  readonly arms: readonly Vector3[];
  /** The principal axes, and the moments about them. Nothing for a free particle, which has its own. */
  readonly orientation?: Quaternion;
  readonly moments: Vector3;
}

/** What the start says of each particle's own turning. */
export interface OwnRotation {
  readonly inertia: Float64Array;
  readonly orientation?: Float64Array;
  /** Whether any stage looks at orientations. */
  readonly matters: boolean;
}

export class Bodies {
  /** In the order of their first particles. */
  readonly all: readonly RigidBody[];
  /** For each particle: the number of its body, and its mass as the body counts it. */
  readonly index: Uint32Array;
  readonly masses: Float64Array;
  /** The first body, if all have its size and its mass. Particles then need not carry those. */
  readonly typical?: RigidBody;
  /** The members' places along the body's axes, if all bodies are copies of one small one and come one after another. */
  readonly template?: readonly Vector3[];
  #largest = { label: -1, size: 0 };

  constructor(readonly start: CheckedStart, readonly space: Space, readonly own: OwnRotation) {
    const { count, mass, placement } = start;
    if (placement) throw new InputError("start: rigid bodies need positions that are given: use rigidBodies()");
    const label = start.column("body", 1, whole(-1))!;
    const groups = [...Map.groupBy(range(count), (i) => label[i] < 0 ? -1 - i : label[i]).values()];
    this.masses = typeof mass === "number" ? new Float64Array(count).fill(mass) : Float64Array.from(mass);
    const rigid = groups.filter((members) => members.length > 1);
    if (rigid.length > 1 && rigid.every((members) => this.#hasCentralParticle(members, label))) {
      for (const i of rigid.flatMap((members) => members.slice(1))) this.masses[i] = 0;
    }
    const position = start.column("position", space.dimension)!;
    this.all = groups.map((members) => this.#body(members, label[members[0]], position));
    const [first] = this.all;
    if (this.all.every(({ members, mass }) => members.length === first.members.length && mass === first.mass)) {
      this.typical = first;
    }
    this.index = new Uint32Array(count);
    for (const [number, { members }] of this.all.entries()) for (const i of members) this.index[i] = number;
    this.template = this.#commonOffsets();
  }

  /** The diameter of the largest body about its center of mass. */
  get largestSize(): number {
    return this.#largest.size;
  }

  /** Refuses a box in which nearest images would not join the particles of each body. `prefix` starts the message. */
  checkRoom(prefix: string, { widths, closed }: Space): void {
    const { label, size } = this.#largest;
    const half = Math.min(...widths.filter((_, axis) => !closed[axis])) / 2;
    if (size < half) return;
    throw new InputError(
      `${prefix}body ${label} is ${brief(size)} across, which is more than half the box (${brief(half)}): ` +
        "enlarge the box",
    );
  }

  #commonOffsets(): Vector3[] | undefined {
    const { typical, all } = this;
    if (!typical || typical.members.length > MOST_IN_A_TEMPLATE) return;
    const offsets = typical.members.map((_, member) => offsetOf(typical, member));
    // Copies of one body differ by the rounding of their positions.
    const tolerance = 1e-8 * Math.max(...offsets.flat().map(Math.abs));
    const isCopy = (body: RigidBody, number: number): boolean =>
      body.members.every((i, member) =>
        i === number * offsets.length + member &&
        offsetOf(body, member).every((x, k) => Math.abs(x - offsets[member][k]) <= tolerance)
      );
    return all.every(isCopy) ? offsets : undefined;
  }

  /** HOOMD-blue numbers a body by its first particle, which has the mass and the inertia of the whole. */
  #hasCentralParticle(members: readonly number[], label: ArrayLike<number>): boolean {
    const turns = (i: number): boolean => rowOf(this.own.inertia, i, 3).some(Boolean);
    return label[members[0]] === members[0] && turns(members[0]) && !members.slice(1).some(turns);
  }

  #body(members: readonly number[], label: number, position: ArrayLike<number>): RigidBody {
    const { start, space, own, masses } = this;
    const refuse = (fault: string): never => {
      throw new InputError(`start: ${label < 0 ? start.nameOf(members[0]) : `body ${label}`} ${fault}`);
    };
    const weights = members.map((i) => masses[i]);
    const mass = sum(weights);
    if (mass === 0) refuse("has no mass: give it some");
    if (members.length === 1) return { members, mass, arms: [[0, 0, 0]], moments: rowOf(own.inertia, members[0], 3) };
    if (members.length > MOST_MEMBERS) {
      refuse(
        `has ${counted(members.length)} particles, and ${
          counted(MOST_MEMBERS)
        } is the most: if it stays still, use pinned()`,
      );
    }

    const first = rowOf(position, members[0], space.dimension);
    const arms = members.map((i) =>
      rowOf(space.separation(rowOf(position, i, space.dimension), first), 0, space.dimension, 3)
    );
    for (let k = 0; k < 3; k++) {
      const center = arms.reduce((moment, arm, at) => moment + weights[at] * arm[k], 0) / mass;
      for (const arm of arms) arm[k] -= center;
    }
    const size = 2 * Math.sqrt(Math.max(...arms.map((arm) => dot(arm, arm))));
    if (size > this.#largest.size) {
      this.#largest = { label, size };
      this.checkRoom("start: ", space);
    }

    const given = own.orientation && rowOf(own.orientation, members[0], 4);
    const spreadAsGiven = given && spreadOf(weights, arms, given);
    const fits = spreadAsGiven && (space.dimension === 2 || isDiagonal(spreadAsGiven));
    const orientation = fits ? given : principalAxes(spreadOf(weights, arms, IDENTITY), arms.at(-1)!, space.dimension);
    const spread = fits ? spreadAsGiven : spreadOf(weights, arms, orientation);
    const askew = members.find((i) => this.#isAskew(i, orientation));
    if (askew !== undefined) {
      refuse(
        `has principal axes that are not those of ${
          start.nameOf(askew)
        }: give its particles one such orientation, or none`,
      );
    }
    return { members, mass, arms, orientation, moments: this.#moments(members, spread) };
  }

  /** Whether a particle's own orientation would be lost, where that matters. */
  #isAskew(i: number, ofBody: Quaternion): boolean {
    const { orientation, inertia, matters } = this.own;
    const [x, y, z] = rowOf(inertia, i, 3);
    if (!orientation || !(matters || (this.space.dimension === 3 && (x !== y || y !== z)))) return false;
    return Math.abs(sum(ofBody.map((part, k) => part * orientation[4 * i + k]))) < 1 - 1e-8;
  }

  #moments(members: readonly number[], spread: readonly Vector3[]): Vector3 {
    const trace = sum(spread.map((row, k) => row[k]));
    return range(3).map((k) => {
      if (this.space.dimension === 2 && k < 2) return 0;
      // Rounding gives a straight rod some thickness.
      const ofPoints = trace - spread[k][k] > 1e-8 * trace ? trace - spread[k][k] : 0;
      return ofPoints + sum(members.map((i) => this.own.inertia[3 * i + k]));
    });
  }

  /** A list with `width` numbers for each particle, which are the same throughout a body. */
  sharedColumn(width: number, value: (body: RigidBody, number: number) => ArrayLike<number>): Float64Array {
    let row: ArrayLike<number>;
    return this.column(width, (body, member, number) => member === 0 ? row = value(body, number) : row);
  }

  /** A list with `width` numbers for each particle, from its body and its place among the members. */
  column(width: number, value: (body: RigidBody, member: number, number: number) => ArrayLike<number>): Float64Array {
    const values = new Float64Array(width * this.index.length);
    this.all.forEach((body, number) => {
      const { members } = body;
      for (let member = 0; member < members.length; member++) {
        const row = value(body, member, number);
        for (let k = 0; k < width; k++) values[width * members[member] + k] = row[k];
      }
    });
    return values;
  }
}

/** From the center of a body to one of its members, along the body's own axes. */
export function offsetOf({ orientation, arms }: RigidBody, member: number): Vector3 {
  return orientation ? toBody(orientation, arms[member]) : arms[member];
}

/** Σ m r rᵀ, along the axes of `frame`. */
function spreadOf(masses: readonly number[], arms: readonly Vector3[], frame: Quaternion): Vector3[] {
  const spread = [[0, 0, 0], [0, 0, 0], [0, 0, 0]];
  for (let at = 0; at < arms.length; at++) {
    const r = toBody(frame, arms[at]);
    for (let a = 0; a < 3; a++) for (let b = 0; b < 3; b++) spread[a][b] += masses[at] * r[a] * r[b];
  }
  return spread;
}

function isDiagonal([[xx, xy, xz], [, yy, yz], [, , zz]]: readonly Vector3[]): boolean {
  return Math.hypot(xy, xz, yz) <= 1e-4 * (xx + yy + zz);
}

/** The x axis is the longest, and points to the side of `ahead`. */
function principalAxes(spread: readonly Vector3[], ahead: Vector3, dimension: number): Quaternion {
  const [first, second] = eigenvectors(spread.slice(0, dimension).map((row) => row.slice(0, dimension)))
    .map(({ vector }) => rowOf(vector, 0, dimension, 3)).reverse();
  const forward = dot(first, ahead) < 0 ? first.map((x) => -x) : first;
  return dimension === 2 ? headingTo(forward) : orientationOf(forward, second);
}

/** The heading of an orientation, with as many components as the box. */
export const headingOf = (orientation: Quaternion, dimension: number): number[] =>
  toSpace(orientation, [1, 0, 0]).slice(0, dimension);
