/** The buffers and dispatches of one stage's mesh. */
import { InputError, quoted } from "../../../../kernels/core/errors.ts";
import { rampEnds, valuesOf } from "../../../../kernels/core/parameters.ts";
import { reduceKernel } from "../../../../kernels/core/reduce.ts";
import type { Launch } from "../../../../kernels/fft/pass.ts";
import { depositFormat, depositPass } from "../../../../kernels/particles/mesh/deposit.ts";
import { parameterContents } from "../../../../kernels/particles/codegen/time.ts";
import { ParticleMesh } from "../../../../kernels/particles/mesh/mesh.ts";
import { groupsOverModes } from "../../../../kernels/particles/mesh/modes.ts";
import { solvePasses, tabulatingPass } from "../../../../kernels/particles/mesh/solve.ts";
import { windowTable } from "../../../../kernels/particles/mesh/spline.ts";
import { sumsPass } from "../../../../kernels/particles/mesh/sums.ts";
import { describeMode, encodeTrial, trialPass } from "../../../../kernels/particles/mesh/trial.ts";
import { uses } from "../../../../kernels/particles/stage/roles.ts";
import type { Space } from "../../../../kernels/particles/system/space.ts";
import type { Dispatch } from "../../../gpu/commands.ts";
import type { Bindings } from "../../../gpu/compile.ts";
import type { Launcher } from "../../../gpu/launcher.ts";
import type { ParticleMemory } from "../memory/storage.ts";

export class MeshPasses {
  #lastTrial?: string;
  /** By whether the box is read from the state. */
  readonly #inSteps = new Map<boolean, Dispatch[][]>();

  private constructor(
    readonly memory: ParticleMemory,
    readonly launcher: Launcher,
    readonly mesh: ParticleMesh,
    readonly buffers: Bindings,
  ) {}

  /** `results` are the mesh's `sums` and `fields` in the shared buffer. */
  static async create(
    memory: ParticleMemory,
    launcher: Launcher,
    mesh: ParticleMesh,
    results: Bindings,
  ): Promise<MeshPasses> {
    const { workspace } = memory.storage;
    return new MeshPasses(memory, launcher, mesh, {
      ...results,
      deposits: await workspace.buffer("a mesh's deposits", 4 * depositFormat(mesh).words * mesh.total),
      windows: await workspace.buffer("a mesh's deconvolution", windowTable(mesh)),
    });
  }

  /** A stage that only moves the particles has none, and so no part in a measurement. */
  get hasEnergy(): boolean {
    return Boolean(this.mesh.stage.force ?? this.mesh.stage.settle);
  }

  /** The dispatches for even and for odd steps. While the box is that of the start, it is compiled in. */
  async forSteps(): Promise<Dispatch[][]> {
    const { system } = this.memory.storage;
    const { stored } = system.form;
    if (!this.#inSteps.has(stored)) {
      const readsSums = this.hasEnergy && (system.hooksRead("energy") || system.hooksRead("virial"));
      const mesh = stored ? this.mesh : new ParticleMesh(system, this.mesh.stage, system.form);
      this.#inSteps.set(stored, await this.#dispatches(mesh, readsSums || uses(mesh.stage, "meshValue")));
    }
    return this.#inSteps.get(stored)!;
  }

  /** The same for a measurement. */
  forMeasurements(): Promise<Dispatch[][]> {
    return this.#dispatches(this.mesh, true);
  }

  /** `complete` adds the potential, and what energy and virial need. */
  async #dispatches(mesh: ParticleMesh, complete: boolean): Promise<Dispatch[][]> {
    const { memory: { storage: { workspace }, bindings }, launcher } = this;
    const buffers = { ...this.buffers };
    const launches: Launch[] = [depositPass(mesh), ...solvePasses(launcher.target, mesh, complete)];
    if (mesh.isTabulated) buffers.influences = await this.#tabulate(mesh);
    if (complete) {
      const rows = 2 * mesh.points.length * mesh.system.ensemble.size;
      const length = groupsOverModes(mesh);
      launches.push(sumsPass(mesh), { kernel: reduceKernel("sum", rows, length), groups: rows });
      buffers.densityModes = await workspace.buffer("a mesh's modes", 8 * mesh.total);
      buffers.input = buffers.partials = await workspace.buffer("a mesh's sums", 16 * rows * length);
      buffers.output = buffers.sums;
    }
    const bind = await launcher.compile(launches);
    const byParity: Dispatch[][] = [];
    for (const own of bindings) byParity.push(await bind({ ...own, ...buffers }));
    return byParity;
  }

  async #tabulate(mesh: ParticleMesh): Promise<GPUBuffer> {
    const { storage: { workspace }, bindings } = this.memory;
    const influences = await workspace.buffer("a mesh's influence function", 4 * mesh.size);
    const { kernel, groups } = tabulatingPass(mesh);
    const dispatch = await workspace.prepare(kernel, { ...bindings[0], ...this.buffers, influences }, groups);
    await workspace.run((commands) => commands.dispatch([dispatch]));
    return influences;
  }

  /** Refuses a formula that is not finite on some mode, at this step or at the end of a ramp. */
  async check(space: Space, step: number): Promise<void> {
    const { mesh, memory: { storage: { workspace }, bindings } } = this;
    const { ensemble } = mesh.system;
    const params = Object.values(mesh.params);
    const inputs = String([space.box, space.tilt, params.map(valuesOf)]);
    if (inputs === this.#lastTrial) return;
    const ends = rampEnds(params).filter((end) => end > step);
    for (const at of new Set([step, ...ends])) {
      using scratch = workspace.child();
      const { kernel, groups } = trialPass(mesh);
      const fault = await scratch.buffer("a trial", 4);
      const trial = await scratch.buffer("a trial", encodeTrial(space, at));
      const parameters = await scratch.buffer("a trial", parameterContents(mesh.system));
      const buffers = { ...bindings[0], ...this.buffers, parameters, trial, fault };
      const dispatch = await scratch.prepare(kernel, buffers, groups);
      await scratch.run((commands) => commands.dispatch([dispatch]));
      const [word] = new Uint32Array(await scratch.read(fault, 4));
      const first = ~word >>> 0;
      if (word === 0) continue;
      const owner = mesh.stage.name + ensemble.describe(Math.floor(first / mesh.size));
      const place = describeMode(mesh, space, first % mesh.size) +
        (at > step ? `, when a ramp ends at step ${at}` : "");
      throw new InputError(
        `${owner}: fourier ${quoted(mesh.formula.text)} is not finite at ${place}: change the formula or its params. ` +
          "Only the term at k = 0 may be infinite",
      );
    }
    this.#lastTrial = inputs;
  }
}
