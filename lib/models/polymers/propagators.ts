/** The buffers and dispatches that take all propagators of a batch of systems along their molecules. */
import { range, sum } from "../../../kernels/core/arrays.ts";
import { DeviceError } from "../../../kernels/core/errors.ts";
import { BYTES } from "../../../kernels/core/precision.ts";
import { link, type Wgsl } from "../../../kernels/core/wgsl.ts";
import type { Launch } from "../../../kernels/fft/pass.ts";
import { CellTable } from "../../../kernels/polymers/propagators/cells.ts";
import { JOB_WORDS, jobTable } from "../../../kernels/polymers/propagators/jobs.ts";
import type { PropagatorLayout } from "../../../kernels/polymers/propagators/layout.ts";
import { PARTITION, Partitions, type Surroundings } from "../../../kernels/polymers/propagators/partition.ts";
import { SCALE_BYTES, stagePasses } from "../../../kernels/polymers/propagators/stages.ts";
import { Stress } from "../../../kernels/polymers/propagators/stress.ts";
import { type Dispatch, shifted } from "../../gpu/commands.ts";
import type { Launcher } from "../../gpu/launcher.ts";
import { BINDING_ALIGNMENT, megabytes } from "../../gpu/workspace.ts";

/** The arrays that each system takes: in the largest buffer, and in all. */
export function arraysOf(layout: PropagatorLayout): { largest: number; all: number } {
  const { first, pages, lanes, capacity, setup: { stressed } } = layout;
  const kept = pages.map((page) => layout.arraysIn(page));
  const scratch = stressed ? 2 * capacity : 0;
  return { largest: Math.max(first.count, scratch, ...kept), all: first.count + sum(kept) + 2 * (lanes + scratch) };
}

/** Refuses what the device cannot hold, before anything is allocated. `own` counts the solver's arrays likewise. */
export function requireMemory(
  caller: string,
  launcher: Launcher,
  layout: PropagatorLayout,
  own: { largest: number; all: number },
): void {
  const { device } = launcher.workspace;
  const { points, systems } = layout.setup;
  const { largest, all } = arraysOf(layout);
  launcher.requireRoom(points, systems * Math.max(largest, own.largest));
  const bytes = (all + own.all) * systems * layout.extent.size * BYTES[launcher.precision];
  if (bytes <= device.memoryLimit) return;
  throw new DeviceError(
    `${caller}: the propagators on ${points.join(" × ")} points need ${megabytes(bytes)}, which is too much for ` +
      `${device.adapter.name}: use fewer steps along the chains, a coarser mesh or fewer systems`,
  );
}

/** The stages differ only in their place in the table of jobs. */
const withShiftingJobs = (launch: Launch): Launch => ({ ...launch, kernel: { ...launch.kernel, dynamic: "jobs" } });

export class Propagators {
  readonly cells: CellTable;
  readonly partitions: Partitions;
  readonly stress: Stress;
  /** What the solver's own kernels share with these. */
  buffers!: Record<"work" | "cells" | "recipes" | "partitions" | "scales", GPUBuffer>;
  /** One density evaluation, from the Boltzmann factors on. */
  readonly evaluation: Dispatch[] = [];
  #stageCode!: Wgsl;
  #pages: { kept: GPUBuffer; page?: GPUBuffer }[] = [];

  private constructor(readonly launcher: Launcher, readonly layout: PropagatorLayout) {
    this.cells = new CellTable(layout);
    this.partitions = new Partitions(layout);
    this.stress = new Stress(this.cells);
  }

  /** The shader of a stage. */
  get source(): string {
    return link(this.#stageCode);
  }

  /**
   * `control` says which systems are being solved. The stages of `shortLived` propagators share their bindings, which
   * makes them much quicker to set up and a little slower to record.
   */
  static async create(
    launcher: Launcher,
    layout: PropagatorLayout,
    control: GPUBuffer,
    { shortLived = false } = {},
  ): Promise<Propagators> {
    const propagators = new Propagators(launcher, layout);
    await propagators.#build(control, shortLived);
    return propagators;
  }

  async #build(control: GPUBuffer, shortLived: boolean): Promise<void> {
    const { launcher, layout } = this;
    const { workspace } = launcher;
    const { stages, lanes, extent: { systems, size }, setup: { timetables, stressed } } = layout;
    const recipe = this.partitions.recipe(0, { offsets: Array(layout.monomers).fill(0), filled: 1 });
    this.buffers = {
      work: await launcher.buffer("the densities", systems * layout.first.count * size),
      cells: await launcher.buffer("the bonds", timetables.length * this.cells.width),
      recipes: await launcher.buffer("the species", timetables.length * recipe.length),
      partitions: await launcher.buffer("the partition functions", systems * layout.species * PARTITION.length),
      scales: await workspace.buffer("the propagators' scales", systems * SCALE_BYTES * layout.scaleOf(stages + 1, 0)),
    };
    const bytes = BINDING_ALIGNMENT * Math.ceil(4 * JOB_WORDS * lanes * timetables.length / BINDING_ALIGNMENT);
    const { words, stresses } = jobTable(layout, bytes / 4);
    const buffer = await workspace.buffer("the steps along the chains", words);
    for (const [at, page] of layout.pages.entries()) {
      const header = [Math.ceil(page.slots / 2), Number(at === 0)];
      this.#pages.push({
        kept: await launcher.buffer("the propagators", systems * layout.arraysIn(page) * size),
        page: stressed ? await launcher.buffer("the stress's weights", [...header, ...stresses[at]]) : undefined,
      });
    }

    const shared = { ...this.buffers, control };
    for (const back of [false, true]) {
      if (back) this.evaluation.push(...await launcher.prepare(this.partitions.middle(), shared));
      const passes = layout.remembered(`stages ${back}`, () => stagePasses(this.cells, back));
      const compile = (launches: Launch[]) => launcher.compile(shortLived ? launches.map(withShiftingJobs) : launches);
      const even = await compile(passes[0]);
      const binders = [even, passes[1] === passes[0] ? even : await compile(passes[1])];
      let bound: Dispatch[][] = [];
      let page: number | undefined;
      for (const turn of range(stages)) {
        const own = layout.pageOf(back ? stages - 1 - turn : turn);
        if (!shortLived || own !== page) bound = [];
        page = own;
        const offset = (Number(back) * stages + turn) * bytes;
        const jobs = { buffer, offset: shortLived ? 0 : offset, size: bytes };
        bound[turn % 2] ??= await binders[turn % 2]({ ...shared, kept: this.#pages[page].kept, jobs });
        this.evaluation.push(...bound[turn % 2].map((dispatch) => shifted(dispatch, offset)));
      }
      if (!back) this.#stageCode = passes[0][0].kernel.code;
    }
  }

  /** The dispatches that find the stress of the last evaluation, for the systems that `control` says are being solved. */
  async stressDispatches(control: GPUBuffer): Promise<Dispatch[]> {
    const shared = { ...this.buffers, control };
    const bind = await this.launcher.compile(this.layout.remembered("stress", () => this.stress.page()));
    const pages = await Promise.all(this.#pages.map((page) => bind({ ...shared, ...page })));
    return [...pages.flat(), ...await this.launcher.prepare([this.stress.total()], shared)];
  }

  /** Sets the species of each timetable. */
  setSpecies(surroundings: readonly Surroundings[]): Promise<void> {
    return this.launcher.write(
      this.buffers.recipes,
      surroundings.flatMap((own, row) => this.partitions.recipe(row, own)),
    );
  }

  /** Sets the cell of each timetable, given the entries of its reciprocal metric. Without those, the GPU will. */
  async setCells(metrics: readonly (readonly number[])[] = []): Promise<void> {
    const { launcher, cells, buffers, layout } = this;
    await Promise.all(
      layout.setup.timetables.map((_, row) =>
        launcher.write(buffers.cells, cells.row(row, metrics[row]), row * cells.width)
      ),
    );
  }
}
