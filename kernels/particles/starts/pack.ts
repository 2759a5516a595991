/** Writes a start into the words that the GPU holds. */
import { brief, InputError, quoted } from "../../core/errors.ts";
import { Random } from "../../core/host_random.ts";
import { type Domain, whole } from "../../core/options.ts";
import { MAX_IMAGE, sixteenthsOf } from "../images.ts";
import type { Field } from "../layout.ts";
import { joinOrigins } from "../observers/origins.ts";
import { AXES } from "../space.ts";
import type { System } from "../system.ts";
import { flatten } from "./columns.ts";
import { maxwellVelocities, peculiarVelocities, randomVectors } from "./draws.ts";
import type { CheckedStart } from "./start.ts";

export interface PackedStart {
  readonly planes: Uint32Array<ArrayBuffer>;
  readonly travelled: Int32Array<ArrayBuffer>;
  /** What displacements and turns are measured from. */
  origins(): Uint32Array<ArrayBuffer>;
}

const DOMAINS: Record<string, Domain> = { i32: whole(-(2 ** 31), 2 ** 31 - 1), u32: whole(0, 2 ** 32 - 1) };

export function packStart(system: System): PackedStart {
  const { start, layout, ensemble, count, dimension, total } = system;
  const planes = new Uint32Array(layout.length), travelled = new Int32Array(dimension * total);
  for (let replica = 0; replica < ensemble.replicas; replica++) {
    const { fixed, sixteenths } = encodePositions(system, start, replica);
    for (let index = replica; index < ensemble.size; index += ensemble.replicas) {
      travelled.set(sixteenths, index * count * dimension);
      for (const field of layout.fields) {
        const values = field.name === "fixed" ? fixed : initialValues(system, start, field, index, fixed);
        if (values) layout.write(planes, field, values, index * count);
      }
    }
  }
  const part = (name: string): Uint32Array =>
    new Uint32Array((name === "sixteenths" ? travelled : layout.read(planes, layout.find(name)!)).buffer);
  return { planes, travelled, origins: () => joinOrigins(system, part) };
}

function encodePositions(
  { space, seed, count, dimension, stages }: System,
  start: CheckedStart,
  replica: number,
): { fixed: Uint32Array; sixteenths: Int32Array } {
  const { position: given } = start.given, { box, origin, closed } = space;
  const drawn = typeof given === "function" ? given({ random: new Random(seed, replica, "position"), closed }) : given;
  const position = start.column("position", dimension, undefined, drawn ?? null)!;
  const images = start.column("image", dimension, whole(-MAX_IMAGE, MAX_IMAGE));
  const fixed = new Uint32Array(count * dimension), sixteenths = new Int32Array(count * dimension);
  const outside = (i: number, where: string): InputError => {
    const at = box.map((_, axis) => Number(brief(position[i * dimension + axis], 7)));
    return new InputError(`start: ${start.nameOf(i)}, at ${quoted(at)}, lies ${where}: move it inside`);
  };
  // A sheared box starts with its tilt within half an edge, and the image flags must follow.
  const turns = new Float64Array(dimension), flips = Math.round((start.tilt[0] - space.tilt[0]) / box[0]);
  // As a function of its own this is compiled once; nested in one long loop, V8 keeps dropping it.
  const encode = (i: number): void => {
    for (let axis = 0; axis < dimension; axis++) turns[axis] = position[i * dimension + axis];
    space.toTurns(turns);
    if (images) turns[0] += flips * images[i * dimension + 1];
    for (let axis = 0, at = i * dimension; axis < dimension; axis++, at++) {
      // A coordinate that was rounded to 32 bits may lie a hair beyond its wall.
      if (closed[axis] && Math.abs((position[at] - origin[axis]) / box[axis] - 0.5) > 0.5 + 1e-6) {
        throw outside(
          i,
          `beyond the walls at ${AXES[axis]} = ${brief(origin[axis])} and ${brief(origin[axis] + box[axis])}`,
        );
      }
      const encoded = space.encode(turns[axis], axis);
      if (Math.abs(encoded.image) >= MAX_IMAGE) throw outside(i, `over ${MAX_IMAGE} box lengths away`);
      fixed[at] = encoded.fixed;
      sixteenths[at] = sixteenthsOf(encoded.image + (images && !closed[axis] ? images[at] : 0), encoded.fixed);
    }
  };
  for (let i = 0; i < count; i++) encode(i);
  for (const { name, admits } of stages.filter(({ admits }) => admits)) {
    for (let i = 0; i < count; i++) {
      const inBox = box.map((_, axis) => position[i * dimension + axis] - origin[axis]);
      if (!admits!(inBox, box)) throw outside(i, `outside ${name}()`);
    }
  }
  return { fixed, sixteenths };
}

function initialValues(
  system: System,
  start: CheckedStart,
  field: Field,
  index: number,
  fixed: Uint32Array,
): ArrayLike<number> | undefined {
  const { ensemble, seed, layout } = system, { name } = field;
  const random = new Random(seed, ensemble.replicaOf(index), name);
  if (!system.state.has(name)) return fixedValues(system, field);
  if (name === "heading") return headings(system, start, random);
  if (name === "velocity" && start.kT !== undefined) {
    return maxwellVelocities(system, ensemble.value(start.kT, index), start.mass, random);
  }
  if (name === "velocity" && system.form.sheared) {
    const given = start.column(name, system.dimension);
    return given && peculiarVelocities(system, given, fixed, ensemble.value(system.shearRate!, index));
  }
  return start.column(name, layout.width(field), DOMAINS[field.type]);
}

/** The values of a field that no step changes. */
export function fixedValues(
  { start, pinned, links, sizes, perParticle }: System,
  field: Field,
): ArrayLike<number> | undefined {
  const coefficient = [...perParticle].find(([, holder]) => holder === field)?.[0];
  const given = {
    kind: start.type,
    mass: start.mass,
    _pinned: pinned,
    _size: sizes.classOf,
    _firstLink: links?.first,
    _linkCounts: links?.counts,
  };
  return (coefficient ?? given[field.name as keyof typeof given]) as ArrayLike<number> | undefined;
}

function headings(system: System, start: CheckedStart, random: Random): Float64Array {
  const { count, dimension } = system, given = start.given.heading;
  const angles = given && dimension === 2 && flatten("heading", given, 2).length === count;
  const vectors = angles
    ? Float64Array.from(Array.from(start.column("heading", 1)!).flatMap((angle) => [Math.cos(angle), Math.sin(angle)]))
    : given
    ? Float64Array.from(start.column("heading", dimension)!)
    : randomVectors(system, random);
  for (let at = 0; at < vectors.length; at += dimension) {
    const length = Math.sqrt(vectors[at] ** 2 + vectors[at + 1] ** 2 + (dimension === 3 ? vectors[at + 2] ** 2 : 0));
    if (length === 0) {
      throw new InputError(`start: the heading of ${start.nameOf(at / dimension)} is zero: give a direction`);
    }
    for (let axis = 0; axis < dimension; axis++) vectors[at + axis] /= length;
  }
  return vectors;
}
