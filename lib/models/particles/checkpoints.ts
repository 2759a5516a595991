/** What a checkpoint holds of particles: everything in id order, so that it does not depend on the adapter. */
import { finite, nonNegative, positive, z } from "../../../kernels/core/options.ts";
import type { ArrayData } from "../../../kernels/core/observer.ts";
import { CLOCK_BYTES, encodeClock, HEADER_BYTES, readClock } from "../../../kernels/particles/clock.ts";
import { sixteenthsOf } from "../../../kernels/particles/images.ts";
import { type Field, type FieldArray, viewAs } from "../../../kernels/particles/layout.ts";
import { joinOrigins, originPart, originParts } from "../../../kernels/particles/observers/origins.ts";
import { fixedValues } from "../../../kernels/particles/starts/pack.ts";
import type { System } from "../../../kernels/particles/system.ts";
import type { Json } from "../../data/checkpoint.ts";
import type { Checkpoints } from "../../run/model.ts";
import type { Saved } from "../../run/saved.ts";
import type { ParticleModel } from "./model.ts";
import { acceptLists, takeLists } from "./saved_lists.ts";

export function particleCheckpoints(model: ParticleModel): Checkpoints {
  return {
    settings: () => settingsOf(model.system),
    take: (step) => take(model, step),
    accept: (saved) => accept(model, saved),
  };
}

function settingsOf({ start, stages, seed, exclude, pinned, search }: System): ReturnType<Checkpoints["settings"]> {
  const { count, box, origin, tilt, types, type, mass, topology: { bond, angle } } = start;
  return {
    ...{ model: "particles", count, box, origin, tilt, types, type: Uint32Array.from(type ?? []) },
    mass: typeof mass === "number" ? mass : Float32Array.from(mass),
    ...{ bonds: bond.members, bondType: bond.type, angles: angle.members, angleType: angle.type, exclude },
    pinned: Uint32Array.from(pinned ?? []),
    stages: stages.map(({ name, params, settings, tables, types, closes, range, state }) => (
      { name, ...params, ...settings, ...tables, types, closes, range, state }
    )),
    ...{ skin: search.skin, seed },
  };
}

/** The fields that steps change, and their names in a checkpoint. The rest follow from the settings. */
function changing({ layout, state }: System): [string, Field][] {
  return [
    ["fraction", layout.find("fixed")!],
    ...[...state.keys()].map((name): [string, Field] => [`state.${name}`, layout.find(name)!]),
  ];
}

const ORIGINS: Record<string, [string, Field["type"]]> = {
  fixed: ["origin.fraction", "uvec"],
  sixteenths: ["origin.image", "i32"],
  heading: ["origin.heading", "vec"],
  velocity: ["origin.velocity", "vec"],
};

const shapeOf = (lengths: number[], width: number): number[] => width > 1 ? [...lengths, width] : lengths;
const imagesOf = (sixteenths: Uint32Array): Int32Array => Int32Array.from(sixteenths, (count) => count >> 4);

/** Moves item `i` of each system to its place `to[i]`, or back. */
function reordered<T extends FieldArray>(values: T, to: Uint32Array | undefined, back = false): T {
  if (!to) return values;
  const moved = values.slice() as T, width = values.length / to.length;
  for (let i = 0; i < to.length; i++) {
    for (let k = 0; k < width; k++) moved[(back ? i : to[i]) * width + k] = values[(back ? to[i] : i) * width + k];
  }
  return moved;
}

function inEverySystem(system: System, field: Field): FieldArray {
  const values = viewAs(field.type, new Uint32Array(system.total)), own = fixedValues(system, field);
  for (let first = 0; own && first < system.total; first += system.count) values.set(own, first);
  return values;
}

async function take({ system, storage, binning }: ParticleModel, step: number): ReturnType<Checkpoints["take"]> {
  const { layout, globals, count, dimension, total, form, space, ensemble: { size } } = system;
  const state = storage.states[step % 2], vectors = [size, count, dimension], arrays: Record<string, ArrayData> = {};
  const { settled, drift, squeeze } = readClock((await storage.read(state, CLOCK_BYTES / 4)).buffer, 0);
  const planes = await storage.read(state, layout.length, HEADER_BYTES), lists = binning && await takeLists(binning);
  for (const [name, field] of changing(system)) {
    const data = reordered(layout.read(planes, field), lists?.order);
    arrays[name] = { data, shape: shapeOf([size, count], layout.width(field)) };
  }
  arrays.image = { data: imagesOf(await storage.read(storage.buffers.travelled, dimension * total)), shape: vectors };
  if (lists) arrays["binned.fraction"] = { data: reordered(lists.anchors, lists.order), shape: vectors };

  const origins = await storage.readOrigins(), globalWords = await storage.readGlobals(step);
  for (const part of originParts(system)) {
    const [name, type] = ORIGINS[part], words = originPart(system, origins, part);
    arrays[name] = { data: part === "sixteenths" ? imagesOf(words) : viewAs(type, words), shape: vectors };
  }
  for (const field of globals.fields) {
    arrays[`global.${field.name}`] = {
      data: globals.read(globalWords, field),
      shape: shapeOf([size], globals.width(field)),
    };
  }
  const box = { edges: space.box, tilt: space.tilt, wasSet: form.stored, wasTilted: form.tilted };
  return {
    arrays,
    values: { settled, drift, squeeze, box, lists: lists?.values ?? null } as unknown as Record<string, Json>,
  };
}

function accept(model: ParticleModel, saved: Saved): () => Promise<void> {
  const { system, storage, workspace, binning } = model, { step } = saved;
  const { layout, globals, count, dimension, ensemble: { size } } = system, vectors = [size, count, dimension];
  const array = (name: string, type: Field["type"], shape: number[]): FieldArray =>
    saved.finite(name, viewAs(type, new Uint32Array(0)).constructor as Float32ArrayConstructor, shape) as FieldArray;
  const sixteenths = (prefix: string): Int32Array<ArrayBuffer> => {
    const fixed = array(`${prefix}fraction`, "uvec", vectors);
    return Int32Array.from(array(`${prefix}image`, "i32", vectors), (image, at) => sixteenthsOf(image, fixed[at]));
  };

  const fields = new Map(
    changing(system).map((
      [name, field],
    ) => [field, array(name, field.type, shapeOf([size, count], layout.width(field)))]),
  );
  const travelled = sixteenths(""), globalWords = new Uint32Array(globals.length);
  for (const field of globals.fields) {
    globals.write(globalWords, field, array(`global.${field.name}`, field.type, shapeOf([size], globals.width(field))));
  }
  const origins = joinOrigins(system, (part) => {
    const { buffer, byteOffset, length } = part === "sixteenths"
      ? sixteenths("origin.")
      : array(...ORIGINS[part], vectors);
    return new Uint32Array(buffer, byteOffset, length);
  });
  const box = saved.value(
    "box",
    z.object({
      ...{ edges: z.array(positive).length(dimension), tilt: z.array(finite).length(3) },
      ...{ wasSet: z.boolean(), wasTilted: z.boolean() },
    }),
  );
  const [drift, squeeze] = ["drift", "squeeze"].map((name) => saved.value(name, nonNegative));
  const clock = encodeClock({ step, settled: saved.value("settled", z.boolean()), drift, squeeze });
  const lists = binning &&
    acceptLists(binning, saved, { fixed: fields.get(layout.find("fixed")!) as Uint32Array, globalWords, drift });

  return async () => {
    const state = storage.states[step % 2], planes = new Uint32Array(layout.length);
    await model.reshape(system.space.with(box.edges, box.tilt), { stored: box.wasSet, tilted: box.wasTilted });
    await model.writeParameters();
    await workspace.write(state, clock);
    await model.clearHalt(step);
    await binning?.numberInOrder();
    const order = await lists?.sort();
    for (const field of layout.fields) {
      layout.write(planes, field, reordered(fields.get(field) ?? inEverySystem(system, field), order, true));
    }
    await workspace.write(state, clock);
    await workspace.write(state, planes, HEADER_BYTES);
    await workspace.write(storage.buffers.travelled, travelled);
    await storage.writeGlobals(globalWords);
    await storage.writeOrigins(origins);
    await model.clearHalt(step);
    await (lists && order ? lists.resume() : binning?.restart(step));
  };
}
