/** The first step of every writer: from what it is given to a frame whose entries fit together. */
import { product } from "../../../kernels/core/arrays.ts";
import { InputError, quoted } from "../../../kernels/core/errors.ts";
import { Random } from "../../../kernels/core/host_random.ts";
import { type ArrayData, isArrayData } from "../../../kernels/core/observer.ts";
import { checkOptions, checkValue, finite, wholeNumber, z } from "../../../kernels/core/options.ts";
import { jointsOf } from "../../../kernels/particles/bonds/topology.ts";
import { CARRIED } from "../../../kernels/particles/starts/carried.ts";
import { boxOption, CheckedStart, type Start, tiltOption } from "../../../kernels/particles/starts/start.ts";
import type { Frame } from "../frame.ts";
import { arrayOf, countingFromOne, VECTORS } from "./assemble.ts";
import { KINDS } from "./kinds.ts";
import { type Joint, jointEntries, JOINTS, MEMBERS, MOST_JOINT_TYPES } from "./topology.ts";

const ENTRIES = {
  box: boxOption,
  tilt: tiltOption.optional(),
  step: wholeNumber(0).optional(),
  time: finite.optional(),
  periodic: z.array(z.boolean()).optional(),
};

export const isFrameLike = (value: unknown): value is Start => "box" in Object(value) && "position" in Object(value);

/** A frame or a start, with arrays for all its columns. Those that no format has a name for are gathered in `extra`. */
export function checkedFrame(given: Start, caller = "save"): Frame {
  try {
    return check(given);
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.message.replace(/^(start|save):/, `${caller}:`)) : error;
  }
}

function check(given: Start): Frame {
  if (given.kT !== undefined && !given.velocity && !given.id) {
    throw new InputError(
      "save: a start with kT has no velocities yet: save `await sim.frame()`, or set kT to undefined",
    );
  }
  const { box, origin, type, types, id, tilt, step, time, periodic } = given;
  checkOptions("save", ENTRIES, { box, tilt, step, time, periodic });
  // As a periodic simulation with the default seed would draw them.
  const position = typeof given.position === "function"
    ? given.position({ random: new Random(0, 0, "position"), closed: box.map(() => false) })
    : given.position;
  const start = new CheckedStart({ box, origin, position, type, types, id, mass: given.mass }), { count } = start;
  const typed = (values: ArrayLike<number>): ArrayData["data"] =>
    isArrayData({ data: values, shape: [] }) ? values as ArrayData["data"] : new Float64Array(values);
  const values: Record<string, unknown> = {
    ...given,
    position,
    id: id ?? countingFromOne(count),
    type: start.type ?? 0,
    mass: start.mass,
  };
  const columns = [...new Set([...VECTORS, ...Object.keys(KINDS), "type"])].flatMap((name) => {
    const width = VECTORS.includes(name) ? box.length : 1;
    const flat = start.column(name, width, KINDS[name]?.domain, values[name]);
    return flat ? [[name, arrayOf(typed(flat), width)] as const] : [];
  });

  const named = new Set([...CARRIED, ...columns.map(([name]) => name)]);
  const states = Object.entries(given).filter(([name, value]) => !named.has(name) && isArrayData(value));
  const extra = [...Object.entries(given.extra ?? {}), ...states].map(([name, value]) => {
    if (isArrayData(value) && value.shape[0] === count && /^[\w.-]+$/.test(name)) {
      return [name, arrayOf(value.data, product(value.shape.slice(1)))];
    }
    throw new InputError(`save: ${quoted(name)} must be an array with a row for each particle, named by one word`);
  });
  return {
    ...given,
    origin: start.origin,
    types: start.types,
    typeNames: checkedNames("typeNames", given.typeNames, start.types),
    ...Object.fromEntries(columns) as Pick<Frame, "id" | "type" | "mass" | "position">,
    ...Object.assign({}, ...JOINTS.map((joint) => checkedJoints(given, joint, count))),
    extra: Object.fromEntries(extra),
  };
}

function checkedNames(name: string, names: unknown, types: number): string[] | undefined {
  if (names === undefined) return;
  const schema = z.array(z.string().min(1)).length(types, `must have a name for each of the ${types} types`);
  return checkValue("save", name, schema, names);
}

function checkedJoints(given: Start, joint: Joint, count: number): Partial<Frame> {
  const width = MEMBERS[joint],
    { members, type, types } = jointsOf(given, joint, count, { width, mostTypes: MOST_JOINT_TYPES });
  if (members.length === 0) return { [`${joint}s`]: undefined };
  checkedNames(`${joint}TypeNames`, given[`${joint}TypeNames`], types);
  return jointEntries(joint, { s: arrayOf(members, width), Type: arrayOf(type), Types: types });
}
