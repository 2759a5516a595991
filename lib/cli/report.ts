/** An experiment's report.html, put together from what the experiment saves, prints and runs. */
import { brief, counted, KickdriftError } from "../../kernels/core/errors.ts";
import { Table } from "../data/table.ts";
import type { Figure } from "../display/figures/figure.ts";
import { measuredIn, plottable, sweptIn, varies } from "../display/figures/table_plot.ts";
import { factsHtml, type Markup, markup } from "../display/html.ts";
import { htmlOf, isShowable, page, type Showable } from "../display/page.ts";
import type { Picture } from "../display/picture.ts";
import { picture } from "../display/pictures/observer.ts";
import { cellText } from "../display/table_view.ts";
import type { Progress } from "../run/run_options.ts";
import type { Simulation } from "../run/simulation.ts";

const MOST_PLOTS = 12, MOST_PICTURES = 4, MOST_SYSTEMS = 64;
/** The first of these that a model has colours its picture. */
const COLORS: Record<string, string[]> = { Particles: ["heading", "speed"] };

/** Each measured column against time or a swept parameter; in a narrow table, the last column against the one before. */
function figuresOf(table: Table): Figure[] {
  const { columns, rows } = table;
  if (rows.length === 0) return [];
  const measured = measuredIn(table).filter((name) => plottable(table, name).length > 0);
  const clock = ["time", "step"].find((name) => columns.includes(name) && varies(table, name));
  if (clock || sweptIn(table).length > 0) {
    const times = clock ? [...new Set(table.column(clock) as number[])].filter((time) => time > 0) : [];
    const logX = times.length > 8 && times.at(-1)! > 4 * times[times.length >> 1];
    const wide = (name: string): boolean => {
      const ends = [rows[0][name], rows.at(-1)![name]].map(Number);
      return logX && Math.min(...ends) > 0 && Math.max(...ends) > 100 * Math.min(...ends);
    };
    return measured.filter((name) => name !== "step" && name !== "time").slice(0, MOST_PLOTS)
      .map((name) => table.plot(name, { logX, logY: wide(name) }));
  }
  if (rows.length < 3 || measured.length < 2 || measured.length > 3) return [];
  const [x, y] = measured.slice(-2), ordered = rows.every((row, k) => k === 0 || row[x]! > rows[k - 1][x]!);
  return [table.plot(y, { x, marks: ordered ? "line" : "points" })];
}

export class Report {
  readonly #lines: string[] = [];
  readonly #saved = new Map<string, Showable>();
  readonly #added = new Map<string, readonly Showable[]>();
  readonly #runs: Progress[] = [];
  #last?: { facts: Record<string, string>; pictures: [caption: string, Picture][] };
  readonly #start = performance.now();

  print(line: string): void {
    this.#lines.push(line);
  }

  save(file: string, value: unknown): void {
    if (isShowable(value)) this.#saved.set(file, value);
  }

  add(heading: string, values: readonly Showable[]): void {
    this.#added.set(heading, values);
  }

  progress(progress: Progress): void {
    const last = this.#runs.at(-1);
    if (last?.total === progress.total && last.done < last.total && last.seconds <= progress.seconds) this.#runs.pop();
    this.#runs.push(progress);
  }

  /** Describes and draws a simulation that is about to be freed. Of several, the last is shown. */
  async witness(sim: Simulation): Promise<void> {
    const { facts, systems } = sim, last = this.#last = { facts, pictures: [] as [string, Picture][] };
    if (systems.length > MOST_SYSTEMS) return;
    for (const color of [...COLORS[facts.Model] ?? [], undefined]) {
      try {
        const frames = [(await sim.measure({ frame: picture({ color }) })).frame].flat();
        const first = [...systems.keys()].filter((k) => systems[k].replica === 0).slice(0, MOST_PICTURES);
        const caption = ({ replica: _, ...swept }: Record<string, number>): string => cellText(swept);
        return void last.pictures.push(...first.map((k): [string, Picture] => [caption(systems[k]), frames[k]]));
      } catch (error) {
        // A model that has failed, or has no such quantity, goes without.
        if (!(error instanceof KickdriftError)) throw error;
      }
    }
  }

  #speed(): Record<string, string> {
    const [steps, seconds] = (["done", "seconds"] as const).map((key) =>
      this.#runs.reduce((sum, run) => sum + run[key], 0)
    );
    return {
      ...steps > 0 && {
        Steps: `${counted(steps)} in ${brief(seconds, 3)} s`,
        Rate: `${counted(Number(brief(steps / seconds, 3)))} steps/s, or ${brief(1e6 * seconds / steps, 3)} µs a step`,
      },
      "Whole experiment": `${brief((performance.now() - this.#start) / 1000, 3)} s`,
    };
  }

  /** `record` is what run.json holds. */
  async html(description: string, record: { experiment: string; options: object }): Promise<string> {
    const { experiment: name, options, ...rest } = record;
    const section = (heading: string, ...rows: Markup[][]): Markup =>
      markup`<h2>${heading}</h2>${rows.map((parts) => markup`<section>${parts}</section>`)}\n`;
    const listed = (values: object): Markup =>
      factsHtml(Object.fromEntries(
        Object.entries(values).filter(([, value]) => value !== undefined).map(([key, value]) => [key, String(value)]),
      ));
    const all = (values: readonly Showable[]): Promise<Markup[]> => Promise.all(values.map(htmlOf));

    const parts = [markup`<h1>${name}</h1><p>${description}</p>`];
    if (this.#lines.length > 0) parts.push(section("Summary", [markup`<pre>${this.#lines.join("\n")}</pre>`]));
    parts.push(section("Options and speed", [listed(options), listed({ ...rest, ...this.#speed() })]));
    for (const [heading, values] of this.#added) parts.push(section(heading, await all(values)));
    if (this.#last) {
      const { facts, pictures } = this.#last, drawn = await all(pictures.map(([, frame]) => frame));
      const captioned = drawn.map((image, k) => markup`<div><div>${pictures[k][0]}</div>${image}</div>`);
      parts.push(section("The simulation at its end", [factsHtml(facts)], captioned));
    }
    for (const [file, value] of this.#saved) {
      parts.push(section(file, await all(value instanceof Table ? figuresOf(value as Table) : []), await all([value])));
    }
    return await page(`${name}: report`, markup`${parts}`);
  }
}
