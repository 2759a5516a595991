import { product } from "../../../kernels/core/arrays.ts";
import type { ArrayData } from "../../../kernels/core/observer.ts";
import { BYTES, type Precision, REALS } from "../../../kernels/core/precision.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import type { Saved } from "../../run/saved.ts";

/** Each system has `width` places for arrays of one shape. */
interface MeshStateLayout {
  readonly precision: Precision;
  readonly systems: number;
  readonly width: number;
  readonly shape: readonly number[];
  /** If the buffer has an order of its own: the room for an array, and the place of each entry within that. */
  readonly order?: { readonly room: number; places(): Uint32Array };
}

/** Where a checkpoint's arrays lie in a buffer. */
export class MeshState {
  constructor(
    readonly workspace: Workspace,
    readonly buffer: GPUBuffer,
    readonly layout: MeshStateLayout,
  ) {}

  get #Reals(): Float32ArrayConstructor | Float64ArrayConstructor {
    return REALS[this.layout.precision];
  }

  /** `places` gives each array's place, by name. */
  async take(places: Readonly<Record<string, number>>): Promise<Record<string, ArrayData>> {
    const { systems, width, shape, order } = this.layout;
    const size = product(shape);
    const within = order?.places();
    const all = new this.#Reals(await this.workspace.read(this.buffer));
    return Object.fromEntries(
      Object.entries(places).map(([name, place]) => {
        const data = new this.#Reals(systems * size);
        for (let system = 0; system < systems; system++) {
          const from = (system * width + place) * (order?.room ?? size);
          if (within) within.forEach((at, entry) => data[system * size + entry] = all[from + at]);
          else data.set(all.subarray(from, from + size), system * size);
        }
        return [name, { data, shape: [systems, ...shape] }];
      }),
    );
  }

  /** Checks the arrays, and returns what writes them. The other places are zeroed. */
  accept(saved: Saved, places: Readonly<Record<string, number>>): () => Promise<void> {
    const { precision, systems, width, shape, order } = this.layout;
    const size = product(shape);
    const within = order?.places();
    const all = new this.#Reals(this.buffer.size / BYTES[precision]);
    for (const [name, place] of Object.entries(places)) {
      const data = saved.finite(name, this.#Reals, [systems, ...shape]);
      for (let system = 0; system < systems; system++) {
        const to = (system * width + place) * (order?.room ?? size);
        if (within) within.forEach((at, entry) => all[to + at] = data[system * size + entry]);
        else all.set(data.subarray(system * size, (system + 1) * size), to);
      }
    }
    return () => this.workspace.write(this.buffer, all);
  }
}
