/**
 * The billiard's side of the run loop. The work in a step is not known beforehand: enough rounds of flight are queued
 * for the usual particle, and if one is still behind after them, the model halts and the host queues more.
 */
import { CONTROL_BYTES, HALTED_OFFSET, MAX_SAMPLES, readStatus } from "../../../kernels/billiards/flight/clock.ts";
import type { Status } from "../../../kernels/billiards/flight/clock.ts";
import { MAX_TRAVEL } from "../../../kernels/billiards/flight/advance.ts";
import type { Flight } from "../../../kernels/billiards/flight/flight.ts";
import { lapOf } from "../../../kernels/billiards/flight/particle.ts";
import { refuse } from "../../../kernels/billiards/geometry/scene.ts";
import type { Ensemble } from "../../../kernels/core/ensemble.ts";
import { brief, counted, InputError, RunError } from "../../../kernels/core/errors.ts";
import type { Observer } from "../../../kernels/core/observer.ts";
import type { Param } from "../../../kernels/core/parameters.ts";
import type { Commands, Dispatch } from "../../gpu/commands.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import { userCodeOf } from "../../run/identity.ts";
import type { Checkpoints, Halt, Model, Probe } from "../../run/model.ts";
import { type GpuTable, type Population, uploadTable } from "./gpu_table.ts";
import { billiardCheckpoints } from "./checkpoints.ts";
import { GpuClock } from "./gpu_clock.ts";
import { billiardProbe } from "./probe.ts";

/** The most steps between two times of a plan. */
const MAX_STEPS = 2 ** 16 - 1;
/** What a sample adds to a flight, in turns of the event loop. */
const SAMPLE_TURNS = 2;
const MAX_LAPS = 2 ** 30;
const MAX_ROUNDS = 256;
const MAX_SPARE_ROUNDS = 16;

/** Options that cannot be swept, such as centres and surfaces, show only in what was built from them. */
function geometryOf({ setting: { grid: { scene } } }: GpuTable): object {
  const bodies = scene.bodies.map(({ shape, surface, center, params }) => ({
    shape: shape.name,
    surface,
    center,
    params,
  }));
  const code = [...new Set(scene.bodies.map(({ shape }) => shape))].map(userCodeOf).filter(Boolean);
  const edges = scene.edges.filter((_, k) => scene.periodic[k]);
  return { periodic: scene.periodic, edges, bodies, ...code.length > 0 && { code } };
}

export class BilliardModel implements Model {
  readonly status: Model["status"];
  readonly checkpoints: Checkpoints;
  readonly control: GPUBuffer;
  readonly #flights: Dispatch[];
  /** Turns of the event loop in a step, as a fraction of what one dispatch may do; for the busiest table. */
  #load = 0;
  /** Grows while stragglers keep halting the model. Like all scheduling, it never shows in a result. */
  #spareRounds = 0;
  #reported = 0;

  private constructor(
    readonly workspace: Workspace,
    readonly ensemble: Ensemble,
    readonly dt: Param,
    readonly gpuTables: readonly GpuTable[],
    readonly clock: GpuClock,
    settings: ReturnType<Checkpoints["settings"]>,
  ) {
    this.control = clock.control;
    this.checkpoints = billiardCheckpoints(this, () => ({ ...settings, ...geometryOf(gpuTables[0]) }));
    this.status = [{ buffer: this.control, bytes: CONTROL_BYTES }];
    this.#flights = gpuTables.flatMap(({ advance }) => advance);
  }

  static async build(
    workspace: Workspace,
    ensemble: Ensemble,
    dt: Param,
    flightOf: (system: number) => Flight,
    population: Population,
    settings: ReturnType<Checkpoints["settings"]>,
  ): Promise<BilliardModel> {
    const tables = ensemble.size / ensemble.replicas;
    const clock = await GpuClock.create(workspace, tables);
    const gpuTables = [];
    for (let table = 0; table < tables; table++) {
      const system = table * ensemble.replicas;
      try {
        const seed = ensemble.seedOf(population.seed, system);
        gpuTables.push(await uploadTable(workspace, flightOf(system), { ...population, seed }, clock.of(table)));
      } catch (error) {
        if (error instanceof InputError && tables > 1) error.message += ensemble.describe(system);
        throw error;
      }
    }
    const model = new BilliardModel(workspace, ensemble, dt, gpuTables, clock, settings);
    await model.retune();
    return model;
  }

  get source(): string {
    return this.gpuTables[0].source;
  }

  get firstBlock(): number {
    const [{ round: { turns }, setting, replicas }] = this.gpuTables;
    return Math.min(1e6 / (this.#load * turns * setting.count * replicas * this.gpuTables.length), MAX_STEPS);
  }

  async retune(): Promise<void> {
    const steps = this.gpuTables.map((_, table) => this.ensemble.value(this.dt, table * this.ensemble.replicas));
    const laps = this.gpuTables.map(({ flight }, table) => {
      const lap = lapOf(flight.grid);
      const [least, most] = [lap / MAX_LAPS, lap * MAX_LAPS];
      const dt = steps[table];
      if (dt < least || dt > most) refuse(`dt must be from ${brief(least)} to ${brief(most)} on this table, got ${dt}`);
      return dt / lap;
    });
    this.#load = Math.max(...this.gpuTables.map(({ pace, round }, table) => pace * steps[table] / round.turns));
    await this.clock.setSteps(laps);
  }

  get facts(): Model["facts"] {
    const { count, grid: { scene } } = this.gpuTables[0].setting;
    const kinds = [...Map.groupBy(scene.bodies, ({ shape }) => shape.name)];
    return {
      Size: `${counted(count)} particles in ${scene.dimension} dimensions`,
      Obstacles: kinds.map(([name, { length }]) => `${counted(length)} × ${name}`).join(", "),
    };
  }

  advance(commands: Commands, from: number, to: number): void {
    this.fly(commands, to - from, 1, 0);
  }

  /** How many samples of so many `terms` one flight can sum, if they are `steps` apart. */
  samplesInFlight(steps: number, terms: number): number {
    if (!this.gpuTables.every(({ round }) => round.sumsMany)) return 1;
    const turns = Math.min(...this.gpuTables.map(({ round }) => round.turns));
    const fitting = Math.floor(0.5 / (steps * this.#load + SAMPLE_TURNS / turns));
    return steps > MAX_STEPS ? 1 : Math.max(1, Math.min(fitting, Math.floor(MAX_SAMPLES / terms)));
  }

  /** Records `samples` times `steps` steps. After each `steps`, the terms whose bits are set in `terms` are summed. */
  fly(commands: Commands, steps: number, samples: number, terms: number): void {
    const longest = Math.min(Math.max(Math.floor(0.5 / this.#load), 1), MAX_STEPS);
    for (let pieces = Math.max(Math.ceil(steps / longest), 1); pieces > 0; pieces--) {
      const piece = Math.ceil(steps / pieces);
      commands.dispatch([this.clock.tick(piece, samples, pieces === 1 ? terms : 0), ...this.#flights]);
      const rounds = Math.min(Math.floor(1.9 * piece * this.#load), MAX_ROUNDS) + Math.floor(this.#spareRounds);
      if (piece > 0) this.#repeat(commands, rounds);
      steps -= piece;
    }
  }

  #repeat(commands: Commands, rounds: number): void {
    for (let round = 0; round < rounds; round++) commands.dispatch([this.clock.again, ...this.#flights]);
  }

  async review(bytes: ArrayBuffer): Promise<Halt | undefined> {
    let status = readStatus(new DataView(bytes));
    const halted = status.behind;
    this.#spareRounds = halted ? Math.min(2 * this.#spareRounds + 1, MAX_SPARE_ROUNDS) : 0.98 * this.#spareRounds;
    if (halted) await this.workspace.write(this.control, new Uint32Array(1), HALTED_OFFSET);
    for (let rounds = 4; status.behind; rounds = Math.min(2 * rounds, MAX_ROUNDS)) {
      await this.workspace.run((commands) => this.#repeat(commands, rounds));
      status = readStatus(new DataView(await this.workspace.read(this.control, CONTROL_BYTES)));
    }
    this.#report(status);
    if (status.strayed) {
      const cause = `a particle has flown over ${
        brief(MAX_TRAVEL)
      } voxels from its start, which is as far as they are counted`;
      return { step: status.step, error: new RunError(`billiard: ${cause}: start anew from read("position")`) };
    }
    return halted ? { step: status.step } : undefined;
  }

  /** Warns of the first particles taken out, and again whenever their number has grown tenfold. */
  #report({ step, lost, caught }: Status): void {
    if (lost + caught === 0 || lost + caught < 10 * this.#reported) return;
    this.#reported = lost + caught;
    console.warn(
      `billiard: by step ${counted(step)}, particles lost through a wall: ${counted(lost)}; caught in a cusp: ` +
        `${counted(caught)}. They are left out of every average, and lostParticles() counts them`,
    );
  }

  probe(observers: readonly Observer[], workspace: Workspace): Promise<Probe> {
    return billiardProbe(this, observers, workspace);
  }

  state(): ReturnType<Model["state"]> {
    const particles = this.gpuTables.flatMap(({ buffers }, table) =>
      (["states", "fates", "origins", "headings"] as const).map((name) => [`${name}${table}`, buffers[name]])
    );
    return { buffers: { control: this.control, ...Object.fromEntries(particles) } };
  }

  restore(): Promise<void> {
    return Promise.resolve();
  }
}
