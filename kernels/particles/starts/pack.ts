/** Writes a start into the words that the GPU holds. */
import { brief, InputError, quoted } from "../../core/errors.ts";
import { Random } from "../../core/host_random.ts";
import { type Domain, whole } from "../../core/options.ts";
import { MAX_IMAGE, sixteenthsOf } from "../images.ts";
import type { Field } from "../layout.ts";
import { originWords } from "../observers/origins.ts";
import { AXES } from "../space.ts";
import type { System } from "../system.ts";
import { maxwellVelocities, randomVectors } from "./draws.ts";
import { type CheckedStart, flatten } from "./start.ts";

export interface PackedStart {
  readonly planes: Uint32Array<ArrayBuffer>;
  readonly travelled: Int32Array<ArrayBuffer>;
  /** What displacements and turns are measured from. */
  readonly origins: Uint32Array<ArrayBuffer>;
}

const DOMAINS: Record<string, Domain> = { i32: whole(-(2 ** 31), 2 ** 31 - 1), u32: whole(0, 2 ** 32 - 1) };

export function packStart(system: System, start: CheckedStart): PackedStart {
  const { layout, ensemble, count, dimension, total } = system;
  const planes = new Uint32Array(4 * layout.planes * total), floats = new Float32Array(planes.buffer);
  const travelled = new Int32Array(dimension * total);
  for (let replica = 0; replica < ensemble.replicas; replica++) {
    const { fixed, sixteenths } = encodePositions(system, start, replica);
    for (let index = replica; index < ensemble.size; index += ensemble.replicas) {
      travelled.set(sixteenths, index * count * dimension);
      for (const field of layout.fields) {
        const values = field.name === "fixed" ? fixed : initialValues(system, start, field, index);
        const words = field.type === "f32" || field.type === "vec" ? floats : planes, width = layout.width(field);
        for (let component = 0; values && component < width; component++) {
          const offset = layout.offset(field, component) + 4 * index * count;
          for (let i = 0; i < count; i++) words[offset + 4 * i] = values[i * width + component];
        }
      }
    }
  }
  return { planes, travelled, origins: originWords(system, planes, travelled) };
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
  const fences = stages.filter(({ admits }) => admits);
  const outside = (i: number, where: string): InputError => {
    const at = box.map((_, axis) => Number(brief(position[i * dimension + axis], 7)));
    return new InputError(`start: ${start.nameOf(i)}, at ${quoted(at)}, lies ${where}: move it inside`);
  };
  for (let i = 0; i < count; i++) {
    for (let axis = 0, at = i * dimension; axis < dimension; axis++, at++) {
      // A coordinate that was rounded to 32 bits may lie a hair beyond its wall.
      if (closed[axis] && Math.abs((position[at] - origin[axis]) / box[axis] - 0.5) > 0.5 + 1e-6) {
        throw outside(
          i,
          `beyond the walls at ${AXES[axis]} = ${brief(origin[axis])} and ${brief(origin[axis] + box[axis])}`,
        );
      }
      const encoded = space.encode(position[at], axis);
      if (Math.abs(encoded.image) >= MAX_IMAGE) throw outside(i, `over ${MAX_IMAGE} box lengths away`);
      fixed[at] = encoded.fixed;
      sixteenths[at] = sixteenthsOf(encoded.image + (images && !closed[axis] ? images[at] : 0), encoded.fixed);
    }
    for (const { name, admits } of fences) {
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
): ArrayLike<number> | undefined {
  const { ensemble, seed, layout } = system, { name } = field;
  const random = new Random(seed, ensemble.replicaOf(index), name);
  if (name === "kind") return start.type;
  if (name === "mass") return start.mass as ArrayLike<number>;
  if (name === "heading") return headings(system, start, random);
  if (name === "velocity" && start.kT !== undefined) {
    return maxwellVelocities(system, ensemble.value(start.kT, index), start.mass, random);
  }
  const coefficient = [...system.perParticle].find(([, holder]) => holder === field)?.[0];
  return coefficient as ArrayLike<number> ?? start.column(name, layout.width(field), DOMAINS[field.type]);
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
