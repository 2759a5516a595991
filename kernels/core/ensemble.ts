import { counted, InputError } from "./errors.ts";
import { Knob, Multiple, type Param, Ramp, sourceOf, Sweep } from "./parameters.ts";
import type { Precision } from "./precision.ts";
import { define, uint, type Wgsl, wgsl } from "./wgsl.ts";

export const MAX_SYSTEMS = 2 ** 20;

/** A parameter with the names that a swept column may take: `name`, or `owner.name` if that is taken. */
export interface NamedParam {
  readonly owner: string;
  readonly name: string;
  readonly param: Param;
}

/**
 * The systems that run side by side: every combination of the swept values, `replicas` times each.
 * The first sweep varies slowest and the replica fastest.
 */
export class Ensemble {
  readonly size: number;
  /** Sweeps and knobs, in the order of a row of {@linkcode table}. */
  readonly #variables: (Sweep | Knob)[] = [];
  readonly #axes = new Map<Sweep, { column: string; stride: number }>();
  readonly #applied = new Map<Knob, number>();

  constructor(params: readonly NamedParam[], readonly replicas: number, readonly precision: Precision = "f32") {
    const taken = new Set(["step", "time", "replica"]);
    for (const { owner, name, param } of params) {
      const source = sourceOf(param);
      if (!(source instanceof Sweep || source instanceof Knob) || this.#variables.includes(source)) continue;
      this.#variables.push(source);
      if (source instanceof Knob) {
        this.#applied.set(source, source.value);
        continue;
      }
      const base = source.name ?? name;
      const column = [base, `${owner}.${base}`].find((label) => !taken.has(label)) ?? `${base}${taken.size}`;
      taken.add(column);
      this.#axes.set(source, { column, stride: 0 });
    }
    this.size = replicas;
    for (const [sweep, axis] of [...this.#axes].reverse()) {
      axis.stride = this.size;
      this.size *= sweep.values.length;
    }
    if (this.size > MAX_SYSTEMS) {
      throw new InputError(
        `the sweeps and replicas make ${counted(this.size)} systems, and one simulation holds at most ` +
          `${counted(MAX_SYSTEMS)}: split them over several`,
      );
    }
  }

  /** The names of the swept columns. */
  get swept(): string[] {
    return [...this.#axes.values()].map(({ column }) => column);
  }

  /** The sweeps, the slowest first. */
  get sweeps(): Sweep[] {
    return [...this.#axes.keys()];
  }

  get knobs(): Knob[] {
    return [...this.#applied.keys()];
  }

  replicaOf(system: number): number {
    return system % this.replicas;
  }

  /** What tells one system's rows from the others': its replica and swept values. */
  labels(system: number): { replica: number } & Record<string, number> {
    const swept = [...this.#axes].map(([sweep, { column }]) => [column, this.value(sweep, system)]);
    return { replica: this.replicaOf(system), ...Object.fromEntries(swept) };
  }

  /** Names a system in a message, as " (replica 1, speed 2)"; empty when there is only one. */
  describe(system: number): string {
    if (this.size === 1) return "";
    return ` (${Object.entries(this.labels(system)).map((entry) => entry.join(" ")).join(", ")})`;
  }

  /** The value on the host, with knobs as they were last applied. */
  value(param: Param, system: number, step = 0): number {
    if (param instanceof Multiple) return param.factor * this.value(param.base, system, step);
    if (param instanceof Ramp) return param.from + (param.to - param.from) * Math.min(step / param.steps, 1);
    if (param instanceof Knob) return this.#applied.get(param)!;
    if (!(param instanceof Sweep)) return param;
    return param.values[Math.floor(system / this.#axes.get(param)!.stride) % param.values.length];
  }

  /** Whether a knob was set since {@linkcode applyKnobs}. */
  get knobsTurned(): boolean {
    return [...this.#applied].some(([knob, value]) => knob.value !== value);
  }

  applyKnobs(): void {
    for (const knob of this.#applied.keys()) this.#applied.set(knob, knob.value);
  }

  /** The number of values in {@linkcode table}. */
  get tableLength(): number {
    return this.size * this.#variables.length;
  }

  /** The start of the `parameters` buffer that {@linkcode expression} reads: a row for each system. */
  table(): Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer> {
    const width = this.#variables.length;
    const values = Float64Array.from(
      { length: this.tableLength },
      (_, at) => this.value(this.#variables[at % width], Math.floor(at / width)),
    );
    return this.precision === "f32" ? new Float32Array(values) : values;
  }

  /** The value in WGSL, given expressions for the system (u32) and the step number (a float of this precision). */
  expression(param: Param, system: string, step: string): Wgsl {
    if (typeof param === "number") return wgsl`${this.precision}(${param})`;
    if (param instanceof Multiple) return wgsl`(${param.factor} * ${this.expression(param.base, system, step)})`;
    if (param instanceof Ramp) return wgsl`mix(${param.from}, ${param.to}, min(${step} / ${param.steps}, 1.0))`;
    const place = `${system} * ${uint(this.#variables.length)} + ${uint(this.#variables.indexOf(param))}`;
    return this.precision === "f32" ? wgsl`${parameterAt}(${place})` : wgsl`${wideParameters}[${place}]`;
  }
}

const wideParameters = define("parameters", wgsl`var<storage> parameters: array<f64>;`);

/** The buffer of values that are not compiled in. They lie in fours, so that a table's row can be one load. */
export const parameters: Wgsl = define("parameters", wgsl`var<storage> parameters: array<vec4f>;`);

export const parameterAt: Wgsl = define(
  "parameterAt",
  wgsl`fn parameterAt(place: u32) -> f32 { return ${parameters}[place / 4u][place % 4u]; }`,
);
