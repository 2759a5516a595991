/** Runs observers on frames that no simulation stands behind. */
import { logUnits, type ModelUnits } from "../../../../kernels/core/units.ts";
import { InputError, KickdriftError, quoted } from "../../../../kernels/core/errors.ts";
import { checkOptions, checkValue, positive, satisfying, z } from "../../../../kernels/core/options.ts";
import { mentionedIn } from "../../../../kernels/particles/codegen/measure.ts";
import { flatten } from "../../../../kernels/particles/starts/columns.ts";
import type { Recipe } from "../../../../kernels/particles/observers/recipe.ts";
import type { Space } from "../../../../kernels/particles/system/space.ts";
import { type Stage, stageOption } from "../../../../kernels/particles/stage/stage.ts";
import type { Start } from "../../../../kernels/particles/starts/start.ts";
import type { System } from "../../../../kernels/particles/system/system.ts";
import { Table } from "../../../data/table.ts";
import type { Staging } from "../../../gpu/staging.ts";
import { RunClock } from "../../../run/clock.ts";
import { recipeFor } from "../../../run/model.ts";
import { flushing } from "../../../run/recorder.ts";
import { checkObservers, type Observers, type Row, type Values } from "../../../run/run_options.ts";
import { Sampler } from "../../../run/sampler.ts";
import { FrameFeed } from "./frame_feed.ts";
import type { ParticleModel } from "../model.ts";
import { modelOf, startFrom } from "./frame_model.ts";

/** Options for {@linkcode analyze}. */
export interface AnalyzeOptions {
  /** The forces, for observers of energy or pressure. */
  stages?: readonly Stage[];
  /** As for `particles`: particles up to this many bonds apart feel no pair stage. */
  exclude?: number;
  /** A frame, such as a data file, whose bonds, angles, molecules, types and masses hold for all frames. */
  topology?: Start;
  /** The time of a step, for frames that give only their step. Default 1. */
  dt?: number;
  /** A WebGPU device to run on. */
  device?: GPUDevice;
}

const KEYS = ["step", "time"];
/** A readback takes 11 ms whatever it holds, so samples wait on the GPU for each other. */
const BATCH = { frames: 256, bytes: 2 ** 24 };

const isFrame = (value: unknown): value is Start => typeof value === "object" && value !== null && "box" in value;
const frameOption = satisfying<Start>("a loaded file or { box, position }", isFrame);
const OPTIONS = {
  stages: z.array(stageOption).default([]),
  exclude: z.custom<number>().optional(),
  topology: frameOption.optional(),
  dt: positive.default(1),
  device: z.custom<GPUDevice>().optional(),
};
type AnalysisSettings = z.output<z.ZodObject<typeof OPTIONS>>;

/** Refuses what would quietly go wrong: without stages, an energy or a pressure would be that of an ideal gas. */
function checkNeeds(system: System, observers: Observers, { stages }: AnalysisSettings): void {
  const [swept] = system.ensemble.swept;
  if (swept) throw new InputError(`analyze: a frame is one system, so ${swept} cannot be a sweep: give one value`);
  for (const observer of stages.length > 0 ? [] : Object.values(observers)) {
    const recipe = recipeFor<(system: System) => Recipe>("particles", observer)(system);
    if (!["force", "energy", "virial"].some((name) => mentionedIn([recipe]).has(name))) continue;
    throw new InputError(`analyze: ${observer.name}() needs the forces: give them as { stages: [lennardJones()] }`);
  }
}

/** One compiled model, for as long as the frames have the same particles. */
interface FrameSeries extends AsyncDisposable {
  readonly reader: FrameSource;
  readonly feed?: FrameFeed;
  /** Whether an observer compares each particle with itself in the first frame. */
  readonly follows: boolean;
}

async function seriesFrom(
  start: Start,
  observers: Observers,
  options: AnalysisSettings,
  frames: number,
): Promise<FrameSeries> {
  await using stack = new AsyncDisposableStack();
  const model = await modelOf(start, options);
  stack.use(model.workspace);
  checkNeeds(model.system, observers, options);
  const reader = await FrameSource.create(model, observers, frames);
  const owned = stack.move();
  const follows = model.storage.originsAreUsed;
  const feed = frames > 1 ? new FrameFeed(model) : undefined;
  return { reader, feed, follows, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

async function* samples(
  frames: Iterable<unknown> | AsyncIterable<unknown>,
  observers: Observers,
  options: AnalysisSettings,
): AsyncGenerator<{ step: number; time: number; values: Record<string, unknown>; units: ModelUnits }> {
  await using stack = new AsyncDisposableStack();
  let series: FrameSeries | undefined;
  stack.defer(() => series?.[Symbol.asyncDispose]());
  stack.use(flushing(observers));
  let index = -1;
  for await (const given of frames) {
    const frame = checkValue("analyze", `frame ${++index}`, frameOption, given);
    if (isEmpty(frame)) continue;
    const start = startFrom(frame, options);
    try {
      const change = await series?.feed?.load(start);
      if (change && series!.follows) {
        throw new InputError(`${change}, so displacements have no meaning: select the particles that stay`);
      }
      if (!series || change) {
        if (series) yield* series.reader.results();
        await series?.[Symbol.asyncDispose]();
        series = await seriesFrom(start, observers, options, Array.isArray(frames) ? frames.length : Infinity);
      }
    } catch (error) {
      throw index > 0 ? inFrame(error, index) : error;
    }
    const step = frame.step as number ?? index;
    await series.reader.measure({ index, step, time: frame.time as number ?? step * options.dt });
    if (series.reader.full) yield* series.reader.results();
  }
  if (!series) throw new InputError(`analyze: there are no frames${index < 0 ? "" : " with particles"}`);
  yield* series.reader.results();
}

const isEmpty = ({ position, box }: Start): boolean =>
  typeof position !== "function" && flatten("position", position, box.length).length === 0;

function inFrame(error: unknown, index: number): unknown {
  if (error instanceof KickdriftError) error.message = `analyze: frame ${index}: ${error.message}`;
  return error;
}

interface FrameMoment {
  readonly index: number;
  readonly step: number;
  readonly time: number;
}

/** Measures frames with one set of kernels, and reads their samples back in batches. */
class FrameSource {
  #waiting: (FrameMoment & { space: Space })[] = [];

  private constructor(
    readonly model: ParticleModel,
    readonly sampler: Sampler,
    readonly log: Staging,
    readonly bytes: number,
  ) {}

  static async create(model: ParticleModel, observers: Observers, frames: number): Promise<FrameSource> {
    const sampler = await Sampler.create(model, new RunClock(model.ensemble, model.dt), observers);
    const bytes = sampler.probe.outputs.reduce((all, { size }) => all + size, 16);
    const room = Math.min(frames, BATCH.frames, Math.ceil(BATCH.bytes / bytes));
    return new FrameSource(model, sampler, await model.workspace.staging(room * bytes), bytes);
  }

  get full(): boolean {
    return this.#waiting.length * this.bytes === this.log.size;
  }

  async measure(moment: FrameMoment): Promise<void> {
    const { model: { workspace, system: { space } }, sampler: { probe } } = this;
    let to = (this.#waiting.push({ ...moment, space }) - 1) * this.bytes;
    await workspace.run((commands) => {
      probe.record(commands, 0);
      for (const output of probe.outputs) {
        commands.copy(output, this.log, { to });
        to += output.size;
      }
    });
  }

  async *results(): AsyncGenerator<FrameMoment & { values: Record<string, unknown>; units: ModelUnits }> {
    const { model: { workspace, storage }, sampler } = this;
    const latest = storage.system;
    const waiting = this.#waiting.splice(0);
    const all = waiting.length > 0 ? await workspace.download(this.log, waiting.length * this.bytes) : undefined;
    for (const [at, { space, ...moment }] of waiting.entries()) {
      let offset = at * this.bytes;
      const views = sampler.probe.outputs.map(({ size }) => new DataView(all!, (offset += size) - size, size));
      storage.system = latest.with({ space });
      const values = await sampler.values({
        step: moment.step,
        values: await sampler.probe.decode(views, moment.step),
      });
      storage.system = latest;
      yield {
        ...moment,
        units: this.model.units!,
        values: Object.fromEntries(Object.keys(sampler.observers).map((name, k) => [name, values[k][0]])),
      };
    }
  }
}

/**
 * Measures a frame on the GPU, with no simulation to set up.
 *
 * @example
 * ```ts
 * import { analyze, fcc, steinhardt } from "../../../../mod.ts";
 *
 * const { q6 } = await analyze(fcc({ cells: 3, density: 1 }), { q6: steinhardt({ l: 6 }) }); // 0.5745
 * ```
 */
export function analyze<O extends Observers>(frame: Start, observers: O, options?: AnalyzeOptions): Promise<Values<O>>;
/**
 * Measures each of a list of frames, or of `frames(path)`, into a table. Displacements count from the first frame.
 * Default ranges follow that frame too. A jump of the tilt xy by more than Lx / 2 is taken for a flip of a sheared box.
 */
export function analyze<O extends Observers>(
  frames: Iterable<Start> | AsyncIterable<Start>,
  observers: O,
  options?: AnalyzeOptions,
): Promise<Table<Omit<Row<O>, "replica">>>;
export async function analyze(source: unknown, given: Observers, options?: AnalyzeOptions): Promise<unknown> {
  const observers = checkObservers("analyze", given);
  const checked = checkOptions("analyze", OPTIONS, options);
  if (isFrame(source)) return (await Array.fromAsync(samples([source], observers, checked)))[0].values;
  if (typeof source !== "object" || !(Symbol.iterator in Object(source) || Symbol.asyncIterator in Object(source))) {
    throw new InputError(`analyze: it takes a frame from await load(path), or frames(path), got ${quoted(source)}`);
  }
  const taken = Object.keys(observers).find((name) => KEYS.includes(name));
  if (taken) throw new InputError(`analyze: the table already has a column ${quoted(taken)}: rename that observer`);
  const all = await Array.fromAsync(samples(source as Iterable<unknown>, observers, checked));
  const rows = all.map(({ step, time, values }) => ({ step, time, ...values }));
  return new Table([...KEYS, ...Object.keys(observers)], rows, KEYS, logUnits(all[0].units, KEYS, observers));
}
