import { MAX_GROUPS } from "../../../kernels/core/wgsl.ts";
import { foursBefore } from "../../../kernels/particles/neighbors/list.ts";
import { MOST_FOR_ALL_PAIRS } from "../../../kernels/particles/neighbors/search.ts";
import type { System } from "../../../kernels/particles/system.ts";
import type { Dispatch } from "../../gpu/commands.ts";
import type { Bindings, Program } from "../../gpu/compile.ts";
import type { Workspace } from "../../gpu/workspace.ts";

/** Cuts the workgroups over all particles into dispatches whose lists fit a buffer, and that end soon enough. */
export class Slabs {
  #pieces: { groups: number; slab: GPUBuffer; lists: GPUBuffer }[] = [];
  #memory?: Workspace;
  #fours?: string;

  constructor(readonly workspace: Workspace, readonly system: System) {}

  /** Makes room for `fours` × 4 entries in the lists of each class. The lists' contents are lost. */
  async resize(fours: readonly number[]): Promise<void> {
    if (`${fours}` === this.#fours) return;
    this.#memory?.[Symbol.dispose]();
    const memory = this.#memory = this.workspace.child(), { search, ensemble, count } = this.system;
    const total = search.groups * ensemble.size, fourBytes = 16 * search.particles;
    const fitting = memory.device.bindingLimit / (fourBytes * fours[0]);
    const inTime = search.method === "all" ? MOST_FOR_ALL_PAIRS ** 2 / (search.particles * count) : Infinity;
    const most = Math.max(1, Math.floor(Math.min(MAX_GROUPS, fitting, inTime)));
    this.#pieces = [], this.#fours = `${fours}`;
    for (let first = 0; first < total; first += most) {
      const groups = Math.min(most, total - first), slab = await memory.buffer("a slab", new Uint32Array([first]));
      const room = foursBefore(this.system, fours, first + groups) - foursBefore(this.system, fours, first);
      this.#pieces.push({ groups, slab, lists: await memory.buffer("the neighbor lists", room * fourBytes) });
    }
  }

  /** Gives the dispatches of `program` over the slabs as they are at the time. Call it while recording. */
  over(program: Program, buffers: Bindings): () => Dispatch[] {
    let bound: unknown, dispatches: Dispatch[];
    return () => {
      if (bound !== this.#pieces) {
        dispatches = this.#pieces.map(({ groups, ...own }) => program.dispatch({ ...buffers, ...own }, groups));
        bound = this.#pieces;
      }
      return dispatches;
    };
  }
}
