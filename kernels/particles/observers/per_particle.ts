import { InputError, quoted } from "../../core/errors.ts";
import type { ArrayData, Observer } from "../../core/observer.ts";
import { type Wgsl, wgsl } from "../../core/wgsl.ts";
import { sixteenths } from "../images.ts";
import { BUILT_IN_SUMS, type FieldType } from "../stage.ts";
import type { System } from "../system.ts";
import { particleObserver, type Recipe, storeWords } from "./recipe.ts";
import { kinetic } from "./thermodynamics.ts";

const ARRAYS = { f32: Float32Array, vec: Float32Array, i32: Int32Array, u32: Uint32Array };

/**
 * A value for every particle, in the order of the start: `position`, `unwrapped`, `image`, `velocity`, `force`,
 * `energy` (potential), `kinetic`, `type`, `mass`, or any stage's state or sum. `sim.read(name)` gives the same.
 */
export function perParticle(name: string): Observer<ArrayData> {
  return particleObserver("perParticle", (system) => {
    if (["position", "unwrapped", "image"].includes(name)) return coordinates(system, name);
    const members = Object.entries({ ...BUILT_IN_SUMS, type: "u32", mass: "f32" } as Record<string, FieldType>);
    const known = new Map([...members, ...system.state, ...system.sums]);
    if (system.state.has("velocity")) known.set("kinetic", "f32");
    const type = known.get(name);
    if (!type) {
      const names = ["position", "unwrapped", "image", ...known.keys()].join(", ");
      throw new InputError(`these particles have no ${quoted(name)}; they have: ${names}`);
    }
    const { count, dimension } = system, value: Wgsl = name === "kinetic" ? kinetic : wgsl`p.${name}`;
    return {
      ...storeWords(system, [value], type === "vec" ? dimension : 1),
      finish: ({ words }) => ({
        data: new ARRAYS[type](words.slice().buffer),
        shape: type === "vec" ? [count, dimension] : [count],
      }),
    };
  });
}

/** Decoded on the host, in f64, which keeps all 32 bits. */
export function coordinates(system: System, name: string): Recipe<ArrayData> {
  const { count, dimension, space } = system, wrapped = name === "position";
  const parts = wrapped ? [wgsl`p.fixed`] : [wgsl`p.fixed`, sixteenths(system)];
  return {
    ...storeWords(system, parts, dimension),
    finish({ words }) {
      const data = name === "image" ? new Int32Array(count * dimension) : new Float64Array(count * dimension);
      for (let i = 0; i < count; i++) {
        for (let axis = 0, at = i * parts.length * dimension; axis < dimension; axis++, at++) {
          const image = wrapped ? 0 : words[at + dimension] >> 4;
          data[i * dimension + axis] = name === "image" ? image : space.decode(words[at], image, axis);
        }
      }
      return { data, shape: [count, dimension] };
    },
  };
}
