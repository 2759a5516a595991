import type { Ensemble } from "../../../kernels/core/ensemble.ts";
import { counted, extents, RunError } from "../../../kernels/core/errors.ts";
import type { Observer } from "../../../kernels/core/observer.ts";
import { Knob, type Param, sourceOf } from "../../../kernels/core/parameters.ts";
import { advanceKernel } from "../../../kernels/particles/advance.ts";
import {
  CLOCK_BYTES,
  FIRST_CLOCK,
  HALT,
  HALT_OFFSET,
  HEADER_BYTES,
  readClock,
} from "../../../kernels/particles/clock.ts";
import { Coefficients } from "../../../kernels/particles/hooks.ts";
import { uncountMove } from "../../../kernels/particles/images.ts";
import { BOOKS_BYTES, encodePlan, type Plan, readBooks } from "../../../kernels/particles/neighbors/plan.ts";
import { isBinned } from "../../../kernels/particles/neighbors/search.ts";
import { originsRecipe } from "../../../kernels/particles/observers/origins.ts";
import { coordinates } from "../../../kernels/particles/observers/per_particle.ts";
import type { Recipe } from "../../../kernels/particles/observers/recipe.ts";
import { stageText } from "../../../kernels/particles/stage.ts";
import { packStart } from "../../../kernels/particles/starts/pack.ts";
import type { CheckedStart } from "../../../kernels/particles/starts/start.ts";
import { namedParams, type System } from "../../../kernels/particles/system.ts";
import type { Commands, Dispatch } from "../../gpu/commands.ts";
import { type Bindings, compile } from "../../gpu/compile.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import { sampleNow } from "../../run/blocks.ts";
import { type Halt, type Model, type Probe, recipeFor } from "../../run/model.ts";
import { Binning } from "./binning.ts";
import { blowUp, CROWDED } from "./failures.ts";
import { type Observed, particleProbe } from "./probe.ts";
import { Slabs } from "./slabs.ts";

/** What `create` builds. Every list has an entry for even and for odd steps. */
interface Parts extends Pick<Observed, "coefficients" | "slabs" | "bindings" | "nameOf"> {
  readonly states: readonly GPUBuffer[];
  readonly travelled: GPUBuffer;
  readonly parameters: GPUBuffer;
  readonly binning?: Binning;
  readonly steps: readonly (() => Dispatch[])[];
  /** Only with knobs and a settle hook. */
  readonly settles?: readonly (() => Dispatch[])[];
}

export class ParticleModel implements Model {
  readonly ensemble: Ensemble;
  readonly dt: Param;
  readonly firstBlock: number;
  readonly status: Model["status"];
  /** On the host until an observer needs them. */
  #origins: GPUBuffer | Uint32Array<ArrayBuffer>;

  private constructor(
    readonly workspace: Workspace,
    readonly system: System,
    readonly source: string,
    readonly parts: Parts,
    origins: Uint32Array<ArrayBuffer>,
  ) {
    this.ensemble = system.ensemble;
    this.dt = system.dt;
    this.firstBlock = Math.min(256, (system.search.software ? 1e5 : 1e7) / system.total);
    const books = parts.binning ? [{ buffer: parts.binning.buffers.books, bytes: BOOKS_BYTES }] : [];
    this.status = [...parts.states.map((buffer) => ({ buffer, bytes: CLOCK_BYTES })), ...books];
    this.#origins = origins;
  }

  static async create(workspace: Workspace, system: System, start: CheckedStart): Promise<ParticleModel> {
    const { layout, total, dimension, search, stages } = system, coefficients = new Coefficients(system);
    const step = await compile(workspace.device, advanceKernel(coefficients, "step"));
    const turnable = namedParams(stages).some(({ param }) => sourceOf(param) instanceof Knob);
    const settle = turnable && stages.some((stage) => stage.settle) &&
      await compile(workspace.device, advanceKernel(coefficients, "settle"));

    // All memory is taken before the start is drawn, so that a system too large for the device is refused at once.
    const stateBytes = HEADER_BYTES + 16 * layout.planes * total;
    const states = [await workspace.buffer("the state", stateBytes), await workspace.buffer("the state", stateBytes)];
    const travelled = await workspace.buffer("the image counts", 4 * dimension * total);
    const parameters = await workspace.buffer("the parameters", coefficients.table());
    const plan = await workspace.buffer("the plan", encodePlan(system));
    const pairs = [0, 1].map((parity) => ({ current: states[parity], next: states[1 - parity] }));
    const slabs = new Slabs(workspace, system);
    const binning = isBinned(search) ? await Binning.create(slabs, plan, pairs) : void await slabs.resize(0);
    const bindings: Bindings[] = pairs.map((pair) => ({ ...pair, ...binning?.buffers, travelled, parameters, plan }));

    const packed = packStart(system, start);
    await workspace.write(states[0], new Uint32Array(FIRST_CLOCK));
    await workspace.write(states[0], packed.planes, HEADER_BYTES);
    await workspace.write(travelled, packed.travelled);
    await binning?.start();

    return new ParticleModel(workspace, system, step.source, {
      ...{ coefficients, slabs, bindings, states, travelled, parameters, binning },
      nameOf: start.nameOf,
      steps: bindings.map((buffers) => slabs.over(step, buffers)),
      settles: settle ? bindings.map((buffers) => slabs.over(settle, buffers)) : undefined,
    }, packed.origins);
  }

  get facts(): Model["facts"] {
    const { count, space, stages } = this.system;
    return {
      Size: `${counted(count)} particles in a box of ${extents(space.box)}`,
      Stages: stages.map(stageText).join(", "),
    };
  }

  advance(commands: Commands, from: number, to: number): void {
    const { binning } = this.parts, steps = this.parts.steps.map((dispatches) => dispatches());
    for (let step = from; step < to; step++) {
      binning?.offer(commands, step);
      commands.dispatch(steps[step % 2]);
    }
  }

  probe(observers: readonly Observer[], workspace: Workspace): Promise<Probe> {
    const recipes = observers.map((each) => recipeFor<(system: System) => Recipe>("particles", each)(this.system));
    return this.#probe(recipes, workspace);
  }

  async review(status: ArrayBuffer): Promise<Halt | undefined> {
    const clocks = [readClock(status, 0), readClock(status, CLOCK_BYTES)];
    const halt = Math.max(clocks[0].halt, clocks[1].halt), reason = halt >> 1;
    if (halt === 0) return;
    const { step, drift } = clocks[halt % 2];
    // The cells are in no state to be used again, so this halt stays.
    if (reason === HALT.crowded) return { step, error: new RunError(`at step ${step}, ${CROWDED}`) };
    await this.#clearHalt(step);
    if (reason === HALT.blowUp) {
      await this.#measure({ each: uncountMove(this.system), finish() {} }, step);
      const { culprit } = clocks[1 - halt % 2];
      const positions = await this.#measure(coordinates(this.system, "position"), step);
      const { data } = positions[Math.floor(culprit.index / this.system.count)];
      return { step, error: blowUp(this.system, { step, culprit }, data as Float64Array, this.parts.nameOf) };
    }
    const books = readBooks(status, 2 * CLOCK_BYTES);
    const pace = reason === HALT.drifted ? drift / ((step - books.binnedAt) >>> 0) : books.pace;
    await this.parts.binning!.replan(step, pace, books);
    return { step };
  }

  state(step: number): ReturnType<Model["state"]> {
    const { states, travelled, binning } = this.parts, own = { state: states[step % 2], travelled };
    if (!binning) return { buffers: own };
    const { anchors, starts, books } = binning.buffers;
    return { buffers: { ...own, anchors, starts, books }, host: binning.plan };
  }

  async restore(step: number, plan: unknown): Promise<void> {
    await this.#clearHalt(step);
    await this.parts.binning?.restore(step, plan as Plan);
  }

  async retune(step: number): Promise<void> {
    const { states, settles, parameters, coefficients, binning } = this.parts;
    this.system.check();
    if (settles) {
      await this.workspace.run((commands) => {
        commands.dispatch(settles[step % 2]());
        commands.copy(states[1 - step % 2], states[step % 2]);
      });
    }
    await this.workspace.write(parameters, coefficients.table());
    if (binning && binning.plan.range !== this.system.range) await binning.restart(step);
  }

  /** Makes the state at `step` the origin of displacements. */
  async markOrigin(step: number): Promise<void> {
    const bySystem = await this.#measure(originsRecipe(this.system), step), origins = await this.#originBuffer();
    for (const [index, words] of bySystem.entries()) {
      await this.workspace.write(origins, words, index * words.byteLength);
    }
  }

  async #originBuffer(): Promise<GPUBuffer> {
    if (this.#origins instanceof Uint32Array) this.#origins = await this.workspace.buffer("the origins", this.#origins);
    return this.#origins;
  }

  #probe(recipes: readonly Recipe[], workspace: Workspace): Promise<Probe> {
    return particleProbe({ ...this.parts, origins: () => this.#originBuffer() }, recipes, workspace);
  }

  async #measure<T>(recipe: Recipe<T>, step: number): Promise<T[]> {
    using scratch = this.workspace.child();
    return (await sampleNow(scratch, await this.#probe([recipe], scratch), step)).values[0] as T[];
  }

  /** Lets the GPU go on from `step`, with no trace of a later one in either header. */
  async #clearHalt(step: number): Promise<void> {
    const current = this.parts.states[step % 2], next = this.parts.states[1 - step % 2];
    await this.workspace.write(current, new Uint32Array(2), HALT_OFFSET);
    await this.workspace.run((commands) => commands.copy(current, next, { bytes: CLOCK_BYTES }));
  }
}
