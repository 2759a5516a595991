/** The dispatches that come before each evaluation of the forces: the part of the schedule that cannot fuse into the step. */
import {
  bodyForcesKernel,
  gatherKernel,
  tripletListKernel,
} from "../../../../kernels/particles/codegen/early_passes.ts";
import { collectedVec4s, type PreparedPart, preparedPlaces } from "../../../../kernels/particles/codegen/prepared.ts";
import { ParticleMesh } from "../../../../kernels/particles/mesh/mesh.ts";
import type { Space } from "../../../../kernels/particles/system/space.ts";
import type { Commands, Dispatch } from "../../../gpu/commands.ts";
import { type Bindings, compile } from "../../../gpu/compile.ts";
import { Launcher } from "../../../gpu/launcher.ts";
import type { ParticleMemory } from "../memory/storage.ts";
import { collectedSumKernel, collectKernel } from "../../../../kernels/particles/collective/kernels.ts";
import { MeshPasses } from "./meshes.ts";

/** For even and for odd steps. */
type ByParity<T> = readonly T[];

/** It keeps nothing from one step to the next. */
export class Preparation {
  /** The same as was given, with the buffer `prepared` among its bindings. */
  readonly memory: ParticleMemory;
  #overNeighbors: ByParity<() => Dispatch[]>[] = [];
  #meshesInSteps: ByParity<Dispatch[]>[] = [];
  #meshesInMeasurements?: ByParity<Dispatch[]>[];

  private constructor(given: ParticleMemory, readonly meshes: readonly MeshPasses[], readonly buffers: Bindings) {
    this.memory = { ...given, bindings: given.bindings.map((own) => ({ ...own, ...buffers })) };
  }

  static async create(memory: ParticleMemory): Promise<Preparation> {
    const { workspace, system } = memory.storage;
    const places = preparedPlaces(system);
    if (places.length === 0) return await new Preparation(memory, [], {}).#compile();

    const launcher = new Launcher(workspace, "f32");
    for (const { mesh } of places.meshes.keys()) launcher.requireRoom(mesh!.points, 4 * system.ensemble.size);
    const prepared = await workspace.buffer("the meshes and triplets", 16 * places.length);
    const part = ({ first, length }: PreparedPart): GPUBufferBinding => (
      { buffer: prepared, offset: 16 * first, size: 16 * length }
    );
    const meshes: MeshPasses[] = [];
    for (const [stage, { sums, fields }] of places.meshes) {
      const results = { sums: part(sums), fields: part(fields) };
      meshes.push(await MeshPasses.create(memory, launcher, new ParticleMesh(system, stage), results));
    }
    const buffers = {
      prepared,
      triplets: places.triplets && part(places.triplets),
      ...places.collected && {
        collectedSums: part(places.collected),
        collectedShares: await workspace.buffer(
          "the collected sums",
          16 * collectedVec4s(system) * system.ensemble.size * system.search.groups,
        ),
      },
      copiedLinks: places.links && part(places.links),
    };
    return await new Preparation(memory, meshes, buffers).#compile();
  }

  async #compile(): Promise<this> {
    const { system } = this.memory.storage;
    await this.check(system.space, 0);
    await this.compileSums();
    return this;
  }

  /** The passes of a step, for the present form of the box. */
  async compileSums(): Promise<void> {
    const { storage: { workspace, system }, slabs, bindings } = this.memory;
    const meshes: ByParity<Dispatch[]>[] = [];
    for (const own of this.meshes) meshes.push(await own.forSteps());
    const passes: ByParity<() => Dispatch[]>[] = [];
    for (const fusion of system.schedule.before.filter(({ kernel }) => kernel !== "mesh")) {
      const make = {
        collect: collectKernel,
        gather: gatherKernel,
        forces: bodyForcesKernel,
        listTriplets: tripletListKernel,
      };
      const kernel = make[fusion.kernel as keyof typeof make](system, fusion);
      const program = await compile(workspace.device, kernel);
      passes.push(bindings.map((buffers) => slabs.over(program, buffers)));
      if (fusion.kernel !== "collect") continue;
      const addUp = await workspace.prepare(collectedSumKernel(system), this.buffers, system.ensemble.size);
      passes.push(bindings.map(() => () => [addUp]));
    }
    this.#meshesInSteps = meshes;
    this.#overNeighbors = passes;
  }

  /** A measurement needs the meshes' energy and virial too. */
  async compileForMeasuring(): Promise<void> {
    if (this.#meshesInMeasurements) return;
    const lists: ByParity<Dispatch[]>[] = [];
    for (const own of this.meshes.filter(({ hasEnergy }) => hasEnergy)) lists.push(await own.forMeasurements());
    this.#meshesInMeasurements = lists;
  }

  /** Records the dispatches that precede the forces at `step`. */
  record(commands: Commands, step: number, purpose: "step" | "measurement" = "step"): void {
    const copy = this.buffers.copiedLinks as GPUBufferBinding | undefined;
    if (copy) commands.copy(this.memory.storage.buffers.links!, copy.buffer, { to: copy.offset });
    const meshes = purpose === "step" ? this.#meshesInSteps : this.#meshesInMeasurements!;
    for (const byParity of meshes) commands.dispatch(byParity[step % 2]);
    for (const byParity of this.#overNeighbors) commands.dispatch(byParity[step % 2]());
  }

  /** Refuses a box, or knobs as they are set, with which a mesh cannot work from `step` on. */
  async check(space: Space, step: number): Promise<void> {
    for (const own of this.meshes) await own.check(space, step);
  }
}
