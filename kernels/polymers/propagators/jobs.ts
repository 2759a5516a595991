/**
 * What each lane does between two convolutions. The way back, from the middle of a molecule to its ends, is the way in
 * reversed: each site gets the derivative of Σ (φ/α) ln Q by its own value, which is the propagator r over Q. Where
 * several sites used one stored value, their derivatives add, so equal side chains are gone through once both ways.
 */
import { range } from "../../core/arrays.ts";
import { define, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { Link, Site } from "./graph.ts";
import type { PropagatorLayout } from "./layout.ts";
import { stagesOf, type Strand, type Timetable } from "./timetable.ts";

/** Where a turn's value comes from. */
export const INPUT = {
  idle: 0,
  /** The strand begins: with 1, or on the way back with the array `other`. */
  begin: 1,
  arriving: 2,
  /** U(δ) q is complete, and trades places with q. */
  swap: 3,
  /** U(δ/2) U(δ/2) q is complete, and is extrapolated with U(δ) q. */
  extrapolate: 4,
} as const;

export const FLAG = { site: 1, stores: 2, sums: 4, bead: 8 } as const;

const WORDS = [
  "input",
  "flags",
  "ending",
  "beginning",
  "factor",
  "other",
  "into",
  "slot",
  "sum",
  "scale",
  "before",
  "carried",
] as const;
const FLOATS = ["base", "linear", "quarters", "weight", "weightRest"] as const;

export const JOB_WORDS = WORDS.length + FLOATS.length;

/**
 * `ending` and `beginning` number the rates of the convolutions around the turn. With u the array `factor`, a site
 * multiplies by base + linear u, and the next link by (1 + u)^quarters. `scale`, `before` and `carried` are entries of
 * `scales`: its own, and those of the site before it and of its operand.
 */
type LaneJob = Partial<Record<typeof WORDS[number] | typeof FLOATS[number], number>>;

export const jobs: Wgsl = define(
  "jobs",
  wgsl`
  struct Job { ${[...WORDS.map((name) => `${name}: u32`), ...FLOATS.map((name) => `${name}: f32`)].join(", ")} }
  var<storage> jobs: array<Job>;`,
);

/** The jobs of one timetable. */
class JobWriter {
  /** For each page, the weight of each slot in the stress. */
  readonly stresses: number[][];

  constructor(
    readonly layout: PropagatorLayout,
    readonly timetable: Timetable,
    readonly put: (back: boolean, stage: number, lane: number, job: LaneJob) => void,
  ) {
    this.stresses = layout.pages.map(() => []);
    timetable.strands.forEach((strand, number) => {
      const slots = strand.sites.map(({ stress = 0 }, at) =>
        this.stresses[layout.pageOf(strand.stages[at])].push(stress) - 1
      );
      for (const back of [false, true]) this.#strand(strand, number, slots, back);
    });
  }

  #strand({ lane, sites, stages }: Strand, number: number, slots: readonly number[], back: boolean): void {
    const { layout, timetable } = this;
    const { first } = layout;
    const spare = first.spare + lane;
    const direction = back ? -1 : 1;
    sites.forEach((site, at) => {
      const links = [at > 0 ? site.link : undefined, sites[at + 1]?.link];
      const [ending, beginning] = back ? links.reverse() : links;
      const job: LaneJob = {
        input: INPUT.begin,
        other: first.adjoint + number,
        slot: slots[at],
        base: 1,
        flags: FLAG.site,
      };
      job.scale = layout.scaleOf(stages[at], lane);
      job.before = at > 0 ? layout.scaleOf(stages[at - 1], lane) : 0;
      const store = (into: number): void => void Object.assign(job, { into, flags: job.flags! | FLAG.stores });
      this.#multiply(job, site, lane);
      if (ending) Object.assign(job, { input: INPUT.arriving, ending: timetable.rate(ending, stagesOf(ending) > 1) });
      if (ending && stagesOf(ending) > 1) {
        Object.assign(job, { input: INPUT.extrapolate, other: spare, factor: first.factor + ending.quarter! });
      }
      if (beginning) job.beginning = timetable.rate(beginning);
      if (!beginning && !back) store(first.stored + number);
      if (beginning && stagesOf(beginning) > 1) {
        Object.assign(job, { quarters: 2, factor: first.factor + beginning.quarter! });
        store(spare);
        this.#insideStep(beginning, spare).forEach((inner, k) => {
          const stage = stages[at] + direction * (k + 1);
          this.put(back, stage, lane, { ...inner, scale: layout.scaleOf(stage, lane) });
        });
      }
      this.put(back, stages[at], lane, job);
    });
  }

  /** The site's factor, and the array that gets q r on the way back. */
  #multiply(job: LaneJob, { bead, operand, kind, weight }: Site, lane: number): void {
    const { layout } = this;
    const { first } = layout;
    if (bead !== undefined) {
      Object.assign(job, { factor: first.factor + bead, linear: 1, flags: job.flags! | FLAG.bead });
    }
    if (weight) {
      const sum = first.density + lane * layout.kinds.length + kind!;
      // Two f32 have nearly the digits of an f64.
      Object.assign(job, { sum, weight, weightRest: weight - Math.fround(weight), flags: job.flags! | FLAG.sums });
    }
    if (!operand) return;
    const { strand, stage, lane: from } = this.timetable.storedAt(operand);
    Object.assign(job, { factor: first.stored + strand, base: 0, linear: 1, carried: layout.scaleOf(stage, from) });
    Object.assign(job, { sum: first.adjoint + strand, weight: 1, flags: job.flags! | FLAG.sums });
  }

  /** The two turns inside a fourth-order step: after U(δ), and between the two U(δ/2). */
  #insideStep(link: Link, spare: number): LaneJob[] {
    const [whole, half] = [false, true].map((halved) => this.timetable.rate(link, halved));
    const common = { factor: this.layout.first.factor + link.quarter!, base: 1, beginning: half };
    return [
      { ...common, input: INPUT.swap, ending: whole, other: spare, quarters: 1 },
      { ...common, input: INPUT.arriving, ending: half, quarters: 2 },
    ];
  }
}

/**
 * All jobs, with `stride` words for each stage: first those on the way in, and then those on the way back. For each
 * page, also the weights in the stress, by timetable and slot.
 */
export function jobTable(
  layout: PropagatorLayout,
  stride: number,
): { words: Uint32Array<ArrayBuffer>; stresses: Float64Array[] } {
  const { stages, lanes, pages, capacity, setup: { timetables, stressed } } = layout;
  const words = new Uint32Array(2 * stages * stride);
  const floats = new Float32Array(words.buffer);
  const stresses = pages.map(() => new Float64Array(stressed ? timetables.length * capacity : 0));
  const width = lanes * JOB_WORDS;
  timetables.forEach((timetable, row) => {
    // The rows that round up a batch repeat an earlier one.
    const like = timetables.indexOf(timetable);
    if (like < row) {
      for (let start = 0; start < words.length; start += stride) {
        words.copyWithin(start + row * width, start + like * width, start + (like + 1) * width);
      }
      for (const weights of stresses) weights.copyWithin(row * capacity, like * capacity, (like + 1) * capacity);
      return;
    }
    const writer = new JobWriter(layout, timetable, (back, stage, lane, job) => {
      const start = (back ? 2 * stages - 1 - stage : stage) * stride + row * width + lane * JOB_WORDS;
      // A kernel loads these arrays whether it needs them or not. Loading the factor once more costs least.
      const complete = { other: job.factor, sum: job.factor, ...job };
      WORDS.forEach((name, at) => words[start + at] = complete[name] ?? 0);
      FLOATS.forEach((name, at) => floats[start + WORDS.length + at] = job[name] ?? 0);
    });
    if (stressed) range(pages.length).forEach((page) => stresses[page].set(writer.stresses[page], row * capacity));
  });
  return { words, stresses };
}
