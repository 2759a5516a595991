/** The host's side of neighbor binning: its buffers, its dispatches, and the plan in force. */
import {
  BINNING_THREADS,
  countKernel,
  orderKernel,
  scatterKernel,
} from "../../../kernels/particles/neighbors/binning.ts";
import { cellCapacity, cellCount, gridFor } from "../../../kernels/particles/neighbors/grid.ts";
import { listKernel } from "../../../kernels/particles/neighbors/list_builder.ts";
import {
  type Books,
  BOOKS_BYTES,
  decideKernel,
  encodePlan,
  type Plan,
} from "../../../kernels/particles/neighbors/plan.ts";
import { firstPlan, nextPlan } from "../../../kernels/particles/neighbors/planner.ts";
import { hasLists } from "../../../kernels/particles/neighbors/search.ts";
import type { System } from "../../../kernels/particles/system.ts";
import type { Commands, Dispatch } from "../../gpu/commands.ts";
import { type Bindings, compile } from "../../gpu/compile.ts";
import { prefixSum } from "../../gpu/scan.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import type { Slabs } from "./slabs.ts";

type Buffers = Record<"plan" | "gate" | "books" | "anchors" | "starts", GPUBuffer>;

/** The dispatches for one parity of the step. */
interface Passes {
  readonly decide: Dispatch;
  readonly sort: Dispatch[];
  readonly lists: () => Dispatch[];
}

export class Binning {
  plan: Plan;

  private constructor(
    readonly workspace: Workspace,
    readonly system: System,
    readonly slabs: Slabs,
    readonly buffers: Buffers,
    readonly capacity: number,
    readonly passes: readonly Passes[],
  ) {
    this.plan = firstPlan(system, capacity, 0);
  }

  /** `states` holds `current` and `next` for even and for odd steps. */
  static async create(slabs: Slabs, plan: GPUBuffer, states: readonly Bindings[]): Promise<Binning> {
    const { workspace, system } = slabs, { total, ensemble } = system;
    const capacity = cellCapacity(system, cellCount(gridFor(system, system.range)));
    const cellBytes = 4 * (capacity * ensemble.size + 1), counts = await workspace.buffer("the cells", cellBytes);
    const buffers = {
      plan,
      gate: await workspace.buffer("the binning gate", 4),
      books: await workspace.buffer("the binning books", BOOKS_BYTES),
      anchors: await workspace.buffer("the binned positions", 16 * total),
      starts: await workspace.buffer("the cells", cellBytes),
    };
    const ids = await workspace.buffer("the sort", 4 * total), groups = Math.ceil(total / BINNING_THREADS);
    const scan = await prefixSum(workspace, { input: counts, output: buffers.starts, gate: buffers.gate });
    const builder = hasLists(system.search) && await compile(workspace.device, listKernel(system));
    const passes: Passes[] = [];
    for (const state of states) {
      const all = { ...buffers, ...state, counts, ids };
      passes.push({
        decide: await workspace.prepare(decideKernel, all, 1),
        sort: [
          await workspace.prepare(countKernel(system), all, groups),
          ...scan,
          await workspace.prepare(scatterKernel(system), all, groups),
          await workspace.prepare(orderKernel(system), all, groups),
        ],
        lists: builder ? slabs.over(builder, all) : () => [],
      });
    }
    const binning = new Binning(workspace, system, slabs, buffers, capacity, passes);
    await slabs.resize(binning.plan.fours);
    return binning;
  }

  /** Bins the start, whose particles are in id order. */
  async start(): Promise<void> {
    const { total, count } = this.system, anchors = new Uint32Array(4 * total);
    for (let i = 0; i < total; i++) anchors[4 * i + 3] = i % count;
    await this.workspace.write(this.buffers.anchors, anchors);
    await this.#adopt(this.plan);
  }

  /** Records the passes that are due before the step from `step`. */
  offer(commands: Commands, step: number): void {
    if ((step - this.plan.start) % this.plan.period !== 0) return;
    commands.dispatch([this.passes[step % 2].decide]);
    this.#bin(commands, step);
  }

  /** Forgets what is known of the pace, and bins now. */
  restart(step: number): Promise<void> {
    return this.#adopt(firstPlan(this.system, this.capacity, step));
  }

  /** Plans for `pace`, and bins now. */
  replan(step: number, pace: number, books: Books): Promise<void> {
    return this.#adopt(nextPlan(this.system, this.capacity, this.plan, step, pace, books));
  }

  /** Takes up a saved plan whose anchors, cells and books are back in place. The lists follow from them. */
  async restore(step: number, plan: Plan): Promise<void> {
    await this.#install(plan);
    using scratch = this.workspace.child();
    const { books } = this.buffers, kept = await scratch.buffer("the binning books", BOOKS_BYTES);
    await this.workspace.run((commands) => {
      commands.copy(books, kept);
      if (plan.fours > 0) commands.dispatch(this.passes[step % 2].lists());
      commands.copy(kept, books);
    });
  }

  async #adopt(plan: Plan): Promise<void> {
    await this.#install(plan);
    const books = new Uint32Array(BOOKS_BYTES / 4);
    books[0] = plan.start;
    await this.workspace.write(this.buffers.books, books);
    await this.workspace.run((commands) => this.#bin(commands, plan.start));
  }

  async #install(plan: Plan): Promise<void> {
    this.plan = plan;
    await this.slabs.resize(plan.fours);
    await this.workspace.write(this.buffers.plan, encodePlan(this.system, plan, this.capacity));
    await this.workspace.write(this.buffers.gate, new Uint32Array([1]));
  }

  #bin(commands: Commands, step: number): void {
    const { sort, lists } = this.passes[step % 2];
    commands.dispatch(sort);
    if (this.plan.fours > 0) commands.dispatch(lists());
  }
}
