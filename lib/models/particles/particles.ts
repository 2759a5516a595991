import { extreme } from "../../../kernels/core/arrays.ts";
import { Ensemble } from "../../../kernels/core/ensemble.ts";
import { counted, DeviceError, InputError, quoted } from "../../../kernels/core/errors.ts";
import { checkValue, satisfying, wholeNumber, z } from "../../../kernels/core/options.ts";
import { isParam, timeStep } from "../../../kernels/core/parameters.ts";
import { periodic } from "../../../kernels/particles/boundaries/periodic.ts";
import { HEADER_BYTES } from "../../../kernels/particles/clock.ts";
import { chooseSearch, type Neighbors, neighborsOption } from "../../../kernels/particles/neighbors/search.ts";
import { originWidth } from "../../../kernels/particles/observers/origins.ts";
import { perParticle } from "../../../kernels/particles/observers/per_particle.ts";
import { ballVolume, Space } from "../../../kernels/particles/space.ts";
import { isStage, type Stage, stage, stageOption } from "../../../kernels/particles/stage.ts";
import { CheckedStart, type Start } from "../../../kernels/particles/starts/start.ts";
import { longestRange, namedParams, System } from "../../../kernels/particles/system.ts";
import { NdArray } from "../../data/nd_array.ts";
import { Device } from "../../gpu/device.ts";
import { megabytes, Workspace } from "../../gpu/workspace.ts";
import type { Frame } from "../../io/frame.ts";
import { checkModelOptions, type ModelOptions } from "../../run/model.ts";
import { Simulation } from "../../run/simulation.ts";
import { ParticleModel } from "./model.ts";

/** Options for {@linkcode particles}. */
export interface ParticlesOptions extends ModelOptions {
  /** A lattice, `scattered()`, a loaded file, or your own arrays. Its box sets the dimension. */
  start: Start;
  /** Forces and other stages. Each hook runs in this order. */
  stages?: readonly Stage[];
  /** A stage with a parameter `dt`, such as `velocityVerlet()`. It runs after the others. */
  integrator: Stage;
  /** `periodic()` (the default) or `walls()`, or a list with one for each axis. */
  boundary?: Stage | readonly Stage[];
  /** By default the fastest way for the system's size and speed. */
  neighbors?: Neighbors;
}

/** A simulation of particles. Made by {@linkcode particles}. */
export class Particles extends Simulation {
  readonly #model: ParticleModel;

  /** @internal */
  constructor(model: ParticleModel) {
    super(model);
    this.#model = model;
  }

  /** The number of particles in each system. */
  get count(): number {
    return this.#model.system.count;
  }

  /** The edges of the box. */
  get box(): number[] {
    return [...this.#model.system.space.box];
  }

  /** A value for every particle, in the order of the start: see {@linkcode perParticle} for the names. */
  read(name: string): Promise<NdArray> {
    return this.readArray(perParticle(name));
  }

  /** The present state of one system as a frame, which `save` can write and another simulation can start from. */
  async frame(system = 0): Promise<Frame> {
    const { space, types, count, state, ensemble } = this.#model.system;
    checkValue("frame", "system", wholeNumber(0, ensemble.size - 1), system);
    const names = ["position", "image", "type", "mass", ...state.keys()];
    const values = await this.measure(Object.fromEntries(names.map((name) => [name, perParticle(name)])));
    const own = Object.entries(values).map(([name, value]) => [name, Array.isArray(value) ? value[system] : value]);
    const id = new NdArray({ data: new Uint32Array(count).map((_, i) => i + 1), shape: [count] });
    return { box: this.box, origin: [...space.origin], types, id, ...Object.fromEntries(own) };
  }

  /** Measures displacements and turns from the present state from now on, rather than from the start. */
  markOrigin(): Promise<void> {
    return this.exclusively(() => this.#model.markOrigin(this.step));
  }
}

/**
 * Fuses stages into a particle simulation on the GPU.
 *
 * @example Melt a Lennard-Jones crystal
 * ```ts
 * import { fcc, lennardJones, particles, temperature, velocityVerlet } from "../../../mod.ts";
 *
 * await using sim = await particles({
 *   start: fcc({ cells: 5, density: 0.8442, kT: 1.44 }),
 *   stages: [lennardJones({ cutoff: 2.5 })],
 *   integrator: velocityVerlet({ dt: 0.005 }),
 * });
 * const log = await sim.run(100, { every: 10, observe: { T: temperature() } });
 * ```
 */
export async function particles(options: ParticlesOptions): Promise<Particles> {
  const { integrator, neighbors, replicas, seed, ...checked } = checkModelOptions("particles", {
    start: satisfying<Start>(
      "a lattice, scattered(), a loaded file or { box, position }",
      (value) => typeof value === "object" && value !== null && "box" in value,
    ),
    stages: z.array(stageOption).default([]),
    integrator: satisfying<Stage>(
      "a stage with a parameter dt, such as velocityVerlet()",
      (value) => isStage(value) && isParam(value.params.dt),
    ),
    boundary: Array.isArray(options?.boundary) ? z.array(stageOption) : stageOption.default(periodic),
    neighbors: neighborsOption.optional(),
  }, options);
  checkValue(integrator.name, "dt", timeStep, integrator.params.dt);
  const start = new CheckedStart(checked.start), { box, origin, count, types, kT, mass } = start;
  const stages = [...checked.stages, integrator, ...boundaries(checked.boundary, box.length)];
  const space = new Space(box, origin, box.map((_, axis) => stages.some(({ closes }) => closes?.includes(axis))));
  const startParams = kT === undefined ? [] : [{ owner: "start", name: "kT", param: kT }];
  const ensemble = new Ensemble([...startParams, ...namedParams(stages)], replicas);

  const device = await Device.open(checked.device);
  const search = chooseSearch(neighbors, {
    count,
    systems: ensemble.size,
    neighbors: count / space.volume * ballVolume(longestRange(stages), box.length),
    software: device.adapter.software,
  });
  const masses = typeof mass === "number"
    ? { least: mass, equal: true }
    : { least: extreme(Math.min, mass), equal: false };
  const system = new System({ space, count, types, mass: masses, stages, integrator, ensemble, seed, search });
  start.checkNames(system.state.keys());
  system.check();
  checkSize(system, device);
  return new Particles(await new Workspace(device).building((own) => ParticleModel.create(own, system, start)));
}

/** In a list, each boundary acts along its own axis only. */
function boundaries(given: Stage | readonly Stage[], dimension: number): Stage[] {
  const list = isStage(given) ? [given] : given;
  const stray = list.find(({ closes, confine }) => !closes && !confine);
  if (stray) throw new InputError(`particles: ${quoted(stray.name)} is not a boundary; use periodic() or walls()`);
  if (isStage(given)) return [given];
  if (list.length !== dimension || list.some(({ admits }) => admits)) {
    throw new InputError(
      `particles: a list of boundaries needs periodic() or walls() for each of the ${dimension} axes`,
    );
  }
  return list.map((boundary, axis) => stage({ ...boundary, closes: boundary.closes?.filter((own) => own === axis) }));
}

/** Only the lists are split over several buffers, so the largest of the others sets the limit. */
function checkSize(system: System, { bindingLimit, adapter }: Device): void {
  const bytes = Math.max(16 * system.layout.planes, 4 * originWidth(system));
  const fitting = Math.floor((bindingLimit - HEADER_BYTES) / bytes);
  if (system.total <= fitting) return;
  throw new DeviceError(
    `${counted(system.total)} particles${system.ensemble.size > 1 ? " in all systems" : ""} are too many for ` +
      `${adapter.name}, whose buffers hold at most ${megabytes(bindingLimit)}: ${counted(fitting)} would fit`,
  );
}
