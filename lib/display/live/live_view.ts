/**
 * Looks at a simulation's runs when a screen is ready for a picture, and does what the reader asks.
 *
 * The run loop records the picture and observers at the end of a block, and reads them back with that block's results.
 * In a page the pixels stay on the GPU. Elsewhere the host packs them while the GPU steps on. Where that makes the GPU
 * wait, as for small systems, a run at full speed gets only as many pictures as `LOST_SHARE` allows, and more while the
 * reader turns the view. The camera lies in a buffer, so turning compiles nothing.
 */
import { brief, counted } from "../../../kernels/core/errors.ts";
import type { Knob } from "../../../kernels/core/parameters.ts";
import { type UnitNames, withUnit } from "../../../kernels/core/units.ts";
import { cellText } from "../../data/table_view.ts";
import { stops } from "../../figures/colors.ts";
import type { Picture } from "../../figures/picture.ts";
import { type Sample, sampleNow } from "../../run/blocks.ts";
import type { Glance, Onlooker } from "../../run/onlooker.ts";
import { History } from "./history.ts";
import type { ViewProbes } from "./view_probes.ts";
import type { GpuPixels, Screen, ViewCommand, ViewUpdate } from "./screen.ts";

/** In milliseconds: between pictures at a set pace, between plots, and between samples that nobody is looking at. */
const INTERVAL = { picture: 1000 / 60, plots: 250, unseen: 500 };
/** At full speed, pictures and plots keep the GPU waiting for no more than this share of the time. */
const LOST_SHARE = 0.05;

/** What a reader may do to a simulation that `watch` runs. */
export interface Steering {
  readonly knobs: Readonly<Record<string, Knob>>;
  obey(command: ViewCommand): void;
}

let subjects = 0;

export class LiveView implements Onlooker {
  readonly history: History;
  paused = false;
  ended = false;
  message = "";
  readonly #subject = subjects++;
  #system = 0;
  /** The step of the picture on the screen, unless that is out of date for another reason. */
  #shownStep?: number;
  /** With a set pace, the step of the next picture. */
  #target = -1;
  /** Whether the pace has held the GPU back, so that looking costs no speed. */
  #idle = false;
  #broken = false;
  /** The milliseconds that a picture and its plots have lately taken on the host. Until one has come, each block has one. */
  #cost = 0;
  /** Those for which the host has lately waited for the GPU in each block, and may show at no cost. */
  #slack = 0;
  readonly #due = { pace: 0, look: 0, plots: 0 };
  #speed = { step: 0, time: 0, text: "" };
  #wake?: () => void;

  /** `every` is the number of steps between pictures, or 0 for full speed. */
  constructor(
    readonly probes: ViewProbes,
    readonly screen: Screen,
    private every: number,
    readonly steering?: Steering,
  ) {
    this.history = new History({}, probes.engine.unitsOf(probes.observe));
  }

  readonly #listener = (command: ViewCommand): void => {
    if (command.kind === "pause") this.paused = command.paused;
    if (command.kind === "every") this.every = command.value;
    this.probes.obey(command);
    if (command.kind === "system" && command.value < this.probes.engine.model.ensemble.size) {
      this.#system = command.value;
      this.history.clear();
    }
    this.steering?.obey(command);
    if (command.kind !== "ready") {
      // A reader who does something sees the answer at once, whatever that costs.
      this.#shownStep = undefined;
      this.#due.look = 0;
    }
    if (!["ready", "turn", "zoom"].includes(command.kind)) this.sendControls();
    this.#wake?.();
  };

  /** Several simulations may share the screen, which shows the one that ran last. */
  #takeScreen(): void {
    if (this.screen.listener === this.#listener) return;
    this.screen.listener = this.#listener;
    this.sendControls();
  }

  sendControls(): Promise<void> {
    const { ensemble } = this.probes.engine.model;
    const { every, paused, ended, message, steering } = this;
    const sliders = Object.entries(steering?.knobs ?? {}).map(([name, { values, range }]) => (
      { name, value: values[this.#system] ?? values[0], range: range! }
    ));
    const systems = Array.from({ length: ensemble.size }, (_, system) => {
      const { replica, ...swept } = ensemble.labels(system);
      return cellText(ensemble.replicas > 1 ? { ...swept, replica } : swept);
    });
    const steerable = Boolean(steering);
    return this.screen.send({
      controls: {
        subject: this.#subject,
        system: this.#system,
        sliders,
        systems,
        every,
        paused,
        steerable,
        ended,
        message,
      },
    });
  }

  async allowance(step: number): Promise<number> {
    this.#takeScreen();
    const { every } = this;
    if (this.paused) return 0;
    if (every === 0) return Infinity;
    if (step >= this.#target || this.#target - step > every) {
      const early = this.#due.pace - performance.now();
      this.#idle = early > 0;
      if (this.#idle) await new Promise((resolve) => setTimeout(resolve, early));
      this.#due.pace = Math.max(this.#due.pace, performance.now() - INTERVAL.picture) + INTERVAL.picture;
      this.#target = (Math.floor(step / every) + 1) * every;
    }
    return this.#target - step;
  }

  async wait(step: number, signal?: AbortSignal): Promise<void> {
    this.#speed.time = 0;
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = this.#wake = () => resolve();
    signal?.addEventListener("abort", wake);
    if (this.screen.ready && this.#shownStep !== step) await this.#guarded(() => this.lookNow(step));
    if (this.paused && !signal?.aborted) await promise;
    signal?.removeEventListener("abort", wake);
  }

  /** Shows the model, which must stand at `step` with nothing under way. */
  async lookNow(step: number): Promise<void> {
    this.#takeScreen();
    this.#shownStep = step;
    this.#due.plots = 0;
    const probe = await this.probes.probe(true, this.screen.drawsFromGpu);
    await this.#show(await sampleNow(this.probes.engine.model.workspace, probe, step), true);
  }

  async glance(step: number): Promise<Glance | undefined> {
    const start = performance.now();
    const { screen, probes, every } = this;
    const inTurn = every === 0
      ? start >= this.#due.look
      : step === this.#target && (this.#idle || start >= this.#due.look);
    const withPicture = screen.ready;
    if (!inTurn || this.#broken || (!withPicture && Object.keys(probes.observe).length === 0)) return;
    if (!withPicture && start < this.#due.look + INTERVAL.unseen) return;
    // Blocks vary, so a quarter of the cost counts as lost however much the host waits.
    this.#due.look = start + Math.max(this.#cost - this.#slack, this.#cost / 4) / LOST_SHARE;
    const probe = await this.#guarded(() => probes.probe(withPicture, screen.drawsFromGpu));
    return probe && {
      probe,
      see: (sample) =>
        this.#guarded(async () => {
          const start = performance.now();
          await this.#show(await sample(), withPicture);
          const taken = performance.now() - start;
          if (withPicture) this.#cost = (taken + (this.#cost || taken)) / 2;
        }),
    };
  }

  idled(milliseconds: number): void {
    this.#slack += (milliseconds - this.#slack) / 4;
  }

  note(rows: readonly Record<string, unknown>[], units: UnitNames): void {
    Object.assign(this.history.units, units);
    const { keys } = this.probes.engine.clock;
    const row = rows[this.#system];
    this.history.add(
      row.time as number,
      Object.fromEntries(Object.entries(row).filter(([key]) => !keys.includes(key))),
    );
  }

  async #show({ step, values }: Sample, withPicture: boolean): Promise<void> {
    const { engine: { clock }, observe } = this.probes;
    const own = values.map((bySystem) => bySystem[this.#system]);
    const time = clock.timeOf(this.#system, step);
    this.history.add(time, Object.fromEntries(Object.keys(observe).map((name, at) => [name, own[at]])));
    if (!withPicture || this.screen.listener !== this.#listener) return;
    const picture = own.at(-1) as Picture | GpuPixels;
    const unit = this.probes.engine.model.units?.time;
    const now = performance.now();
    const withPlots = now >= this.#due.plots;
    if (withPlots) this.#due.plots = now + INTERVAL.plots;
    await this.screen.send({
      status: `Step ${counted(step)} · time ${brief(time, 4)}${unit ? ` ${unit}` : ""}${this.#speedText(step, now)}`,
      picture,
      scale: scaleOf(picture),
      readouts: await this.history.readouts(withPlots),
    });
  }

  #speedText(step: number, time: number): string {
    const last = this.#speed;
    if (this.paused || this.ended) return "";
    if (last.time === 0 || step < last.step) this.#speed = { step, time, text: "" };
    else if (time - last.time > 1000) {
      const speed = 1000 * (step - last.step) / (time - last.time);
      this.#speed = { step, time, text: ` · ${counted(Number(brief(speed, 2)))} steps/s` };
    }
    return this.#speed.text;
  }

  /** A picture that fails must not end the run. The run itself reports a state that has gone wrong. */
  async #guarded<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.#broken = !this.steering;
      this.message = (error as Error).message;
      await this.sendControls();
    }
  }
}

export function scaleOf({ scale, units }: Picture | GpuPixels): ViewUpdate["scale"] {
  if (!scale || scale.colormap === "categories") return;
  const colors = stops(scale.colormap).map(([, color]) => color);
  return { name: withUnit(scale.name, units.color), ends: scale.range.map((end) => brief(end, 3)), colors };
}
