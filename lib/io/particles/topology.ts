/** Bonds and their kin, which every format treats alike. */
import type { NdArray } from "../../data/nd_array.ts";
import type { Frame } from "../frame.ts";

/** How many particles each joins. */
export const MEMBERS = { bond: 2, angle: 3, dihedral: 4, improper: 4 } as const;
export type Joint = keyof typeof MEMBERS;
export const JOINTS = Object.keys(MEMBERS) as Joint[];
/** A file may hold more than a simulation takes. */
export const MOST_JOINT_TYPES = 2 ** 16;

/** The entries of a frame for one kind of joint. For bonds, they are `bonds`, `bondType`, `bondTypes` and so on. */
export interface Joints {
  readonly s: NdArray;
  readonly Type: NdArray;
  readonly Types: number;
  readonly TypeNames?: readonly string[];
  readonly Style?: string;
  readonly Coefficients?: readonly (readonly (number | string)[])[];
}

export function jointEntries(joint: Joint, joints: Joints): Partial<Frame> {
  const given = Object.entries(joints).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([ending, value]) => [joint + ending, value]));
}

/** The frame's joints of each kind that it has. */
export function jointsIn(frame: Frame): [Joint, Joints][] {
  return JOINTS.filter((joint) => frame[`${joint}s`]).map((joint) => {
    const own = Object.entries(frame).filter(([name]) => name.startsWith(joint));
    return [
      joint,
      Object.fromEntries(own.map(([name, value]) => [name.slice(joint.length), value])) as unknown as Joints,
    ];
  });
}

/** A, B, …, Z, AA, AB, …: what a type is called where a format needs a name and the frame has none. */
export function defaultName(type: number): string {
  return (type < 26 ? "" : defaultName(Math.floor(type / 26) - 1)) + String.fromCharCode(65 + type % 26);
}

/** `names`, unless they are only the default ones. */
export function ownNames(names?: readonly string[]): readonly string[] | undefined {
  return names?.some((name, type) => name !== defaultName(type)) ? names : undefined;
}
