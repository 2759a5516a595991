/** The buffers and dispatches that tell the flight kernels how far to go. */
import { againKernel, CLOCK_BYTES, CONTROL_BYTES, PLAN_BYTES } from "../../../kernels/billiards/flight/clock.ts";
import { strides, tickKernel } from "../../../kernels/billiards/flight/clock.ts";
import { range } from "../../../kernels/core/arrays.ts";
import type { Dispatch } from "../../gpu/commands.ts";
import { compile, type Program } from "../../gpu/compile.ts";
import type { Workspace } from "../../gpu/workspace.ts";

const KEPT_TICKS = 256;

export class GpuClock {
  readonly #ticks = new Map<string, Dispatch>();

  private constructor(
    readonly workspace: Workspace,
    readonly tables: number,
    readonly buffers: Record<"control" | "strides" | "plans", GPUBuffer>,
    /** A binding for each number from 0 to 255. */
    readonly numbers: readonly GPUBufferBinding[],
    readonly program: Program,
    /** Opens another round of flight. */
    readonly again: Dispatch,
  ) {}

  static async create(workspace: Workspace, tables: number): Promise<GpuClock> {
    const buffers = {
      control: await workspace.buffer("the clocks", CONTROL_BYTES + CLOCK_BYTES * tables),
      strides: await workspace.buffer("the time step", CLOCK_BYTES * tables),
      plans: await workspace.buffer("the times of the samples", PLAN_BYTES * tables),
    };
    const numbers = await workspace.records("small numbers", range(256).map((number) => [number]));
    const program = await compile(workspace.device, tickKernel);
    return new GpuClock(workspace, tables, buffers, numbers, program, await workspace.prepare(againKernel, buffers, 1));
  }

  get control(): GPUBuffer {
    return this.buffers.control;
  }

  /** What one table's kernels need. */
  of(table: number): { control: GPUBuffer; table: number; plan: GPUBufferBinding } {
    const { control, plans } = this.buffers;
    return { control, table, plan: { buffer: plans, offset: table * PLAN_BYTES, size: PLAN_BYTES } };
  }

  /** Takes each table's step in laps. */
  setSteps(laps: readonly number[]): Promise<void> {
    return this.workspace.write(this.buffers.strides, strides(laps));
  }

  /** The dispatch that makes a plan. Call it while recording. */
  tick(steps: number, samples: number, terms: number): Dispatch {
    const key = [steps, samples, terms].join();
    if (!this.#ticks.has(key)) {
      if (this.#ticks.size === KEPT_TICKS) this.#ticks.clear();
      const numbers = Object.entries({ lowSteps: steps & 255, highSteps: steps >> 8, samples, terms })
        .map(([name, number]) => [name, this.numbers[number]]);
      this.#ticks.set(key, this.program.dispatch({ ...this.buffers, ...Object.fromEntries(numbers) }, this.tables));
    }
    return this.#ticks.get(key)!;
  }
}
