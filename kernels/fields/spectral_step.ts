/** The FFT step as a stage: into ← real × F⁻¹[fourier × F of]. The multiplications ride on the transform's passes. */
import { product } from "../core/arrays.ts";
import type { Ensemble } from "../core/ensemble.ts";
import { InputError, quoted } from "../core/errors.ts";
import { Formula } from "../core/formula.ts";
import { checkOptions, z } from "../core/options.ts";
import { Knob, type Param, param, sourceOf } from "../core/parameters.ts";
import { philox, toNormals } from "../core/random.ts";
import { construct, define, isFinite, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { conjugate, times } from "./fft/butterflies.ts";
import type { Launch } from "./fft/pass.ts";
import { type Job, planTransform } from "./fft/plan.ts";
import { planRealConvolution } from "./fft/real.ts";
import type { Target } from "./fft/tile.ts";
import { type Grid, indexing, mirrorOf } from "./grid.ts";

/** Options for {@linkcode spectralStep}. Every formula can use `params`, the time `t` and the step `dt`. */
export interface SpectralStepOptions {
  /** The field to transform, or a formula in the fields, `x`, `y`, `z` and `noise`, a fresh standard normal number. */
  readonly of: string;
  /** The field that gets the result. Default: `of`. */
  readonly into?: string;
  /** Named numbers, sweeps, ramps and knobs. */
  readonly params?: Readonly<Record<string, Param>>;
  /** What each mode is multiplied by: a formula in `k2`, `k`, `kx`, `ky` and `kz`. Without it, nothing is transformed. */
  readonly fourier?: string;
  /** The imaginary part of that factor, which must be odd in k: `"kx"` gives ∂/∂x. */
  readonly imaginary?: string;
  /** What each point is multiplied by afterwards: a formula in the same symbols as `of`. */
  readonly real?: string;
}

/** Made by {@linkcode spectralStep}. */
export interface SpectralStep extends SpectralStepOptions {
  /** The function that made it. */
  readonly name: "spectralStep";
  /** The field that gets the result. */
  readonly into: string;
  /** Its parameters, by name. */
  readonly params: Readonly<Record<string, Param>>;
}

/**
 * Transforms a field, multiplies each mode, transforms back and multiplies each point.
 *
 * @example The heat equation, exactly
 * ```ts
 * import { spectralStep } from "../../mod.ts";
 *
 * const diffuse = spectralStep({ of: "T", params: { D: 0.1 }, fourier: "exp(-D * k2 * dt)" });
 * ```
 */
export function spectralStep(options: SpectralStepOptions): SpectralStep {
  const formula = z.string().optional();
  const checked = checkOptions("spectralStep", {
    of: z.string(),
    into: z.string().optional(),
    params: z.record(z.string(), param()).default({}),
    fourier: formula,
    imaginary: formula,
    real: formula,
  }, options);
  return { name: "spectralStep", ...checked, into: checked.into ?? checked.of.trim() };
}

/** The fields that stages work on. One that a stage writes has two copies, so that a failed step leaves the last whole. */
export class FieldSpace {
  /** The first array of each field in the buffer `values`, and the number of arrays. */
  readonly slots: Map<string, number> = new Map();
  readonly arrays: number = 0;

  constructor(
    readonly grid: Grid,
    names: readonly string[],
    readonly stages: readonly SpectralStep[],
    readonly ensemble: Ensemble,
    readonly dt: Param,
    readonly seed: number,
  ) {
    for (const name of names) {
      this.slots.set(name, this.arrays);
      this.arrays += stages.some(({ into }) => into === name) ? 2 : 1;
    }
    for (const { into, params } of stages) {
      const clash = Object.keys(params).find((name) => names.includes(name));
      if (clash) throw new InputError(`spectralStep: ${quoted(clash)} is both a field and a parameter: rename one`);
      if (names.includes(into)) continue;
      throw new InputError(
        `spectralStep: the result goes to ${quoted(into)}, which is not a field; set into to one of: ${
          names.join(", ")
        }`,
      );
    }
  }

  /** Each field at `point` of `system`, once the first `done` stages of a step have run. */
  fields(done = 0): Record<string, Wgsl> {
    const values = define("values", wgsl`var<storage, read_write> values: array<real>;`);
    return Object.fromEntries([...this.slots].map(([name, slot]) => {
      const first = this.stages.findIndex(({ into }) => into === name);
      const copy = first >= 0 && wgsl` + (${clock} + ${uint(Number(first < done))}) % 2u`;
      const array = wgsl`system * ${uint(this.arrays)} + ${uint(slot)}${copy}`;
      return [name, wgsl`${values}[(${array}) * ${uint(product(this.grid.points))} + point]`];
    }));
  }

  get positions(): Record<string, Wgsl> {
    const { points, box } = this.grid, { indicesOf } = indexing(points);
    return Object.fromEntries(
      points.map((n, axis) => ["xyz"[axis], wgsl`(real(${indicesOf}(point).${"xyz"[axis]}) * ${box[axis] / n})`]),
    );
  }

  /** The passes of stage number `index`. */
  async passes(target: Target, index: number): Promise<Launch[]> {
    const { grid: { points, box }, ensemble } = this, stage = this.stages[index];
    const value = (param: Param): Wgsl => ensemble.expression(param, "system", "real(clock)");
    const params = Object.fromEntries(Object.entries(stage.params).map(([name, param]) => [name, value(param)]));
    // Once a knob has changed dt, the time is no longer a multiple of it.
    const time: Record<string, Wgsl> = sourceOf(this.dt) instanceof Knob
      ? {}
      : { t: wgsl`(real(clock) * ${value(this.dt)})` };
    const shared = { ...time, dt: value(this.dt), ...params };
    const key = `vec2u(${uint(this.seed)}, system % ${uint(ensemble.replicas)})`;
    const noise = wgsl`real(${toNormals}(${philox}(vec4u(point, clock, 0u, ${uint(index)}), ${key})).x)`;
    const inSpace = { ...this.positions, noise, ...shared, ...this.fields(index) };
    const components = box.map((edge, axis) =>
      wgsl`(real(${indexing(points).frequenciesOf}(point).${"xyz"[axis]}) * ${2 * Math.PI / edge})`
    );
    const k2 = wgsl`(${components.map((k) => wgsl`${k} * ${k}`).reduce((a, b) => wgsl`${a} + ${b}`)})`;
    const inModes = {
      k2,
      k: wgsl`sqrt(${k2})`,
      ...Object.fromEntries(components.map((k, axis) => [`k${"xyz"[axis]}`, k])),
      ...shared,
    };

    const compile = async (
      option: "of" | "fourier" | "imaginary" | "real",
      symbols: Record<string, Wgsl>,
      fallback: number,
    ) => {
      const text = stage[option], name = `${option}At`;
      const body = text === undefined
        ? fallback
        : (await Formula.parse(`spectralStep: ${option}`, text)).toWgsl(symbols, target.precision);
      const called = define(
        name,
        wgsl`fn ${name}(system: u32, point: u32) -> real {\n_ = ${clock};\nreturn ${body};\n}`,
      );
      return (point: string): Wgsl => wgsl`${called}(batch, ${point})`;
    };
    const of = await compile("of", inSpace, 0), real = await compile("real", inSpace, 1);
    const factor = [await compile("fourier", inModes, stage.imaginary ? 0 : 1), await compile("imaginary", inModes, 0)];
    const put = define(
      "put",
      wgsl`
      fn put(system: u32, point: u32, value: real) {
        ${this.fields(index + 1)[stage.into]} = value;
        // Later stages inherit the fault, so the first one wins.
        if (!${isFinite}(f32(value))) { atomicMax(&${fault}, ~(${uint(index * ensemble.size)} + system)); }
      }`,
    );
    const job = {
      name: "spectralStep",
      shape: [ensemble.size, ...points],
      load: (point) => wgsl`complex(${of(point)}, 0.0)`,
      store: { fetch: real, apply: (point, value, factor) => wgsl`${put}(batch, ${point}, ${value}.x * ${factor});` },
    } satisfies Job;
    if ((stage.fourier ?? stage.imaginary) === undefined) return planTransform(target, { ...job, axes: [] }, 1);

    // Only the part with f(−k) = f(k)* acts on a real field. A real function of |k| has no other.
    const given = (point: string): Wgsl => construct("complex", factor.map((part) => part(point)));
    const acting = (point: string): Wgsl =>
      stage.imaginary === undefined && !/\bk[xyz]\b/.test(stage.fourier!)
        ? given(point)
        : wgsl`(0.5 * (${given(point)} + ${conjugate}(${given(mirrorOf(points, point))})))`;
    return planRealConvolution(target, job, {
      apply: (point, value) => wgsl`${value} = ${times}(${value}, ${acting(point)} * ${1 / product(points)});`,
    });
  }
}

/** The step number. */
const clock = define("clock", wgsl`var<storage> clock: u32;`);
/** Zero, or the complement of stage × systems + system for the first value that was not finite. */
const fault = define("fault", wgsl`var<storage, read_write> fault: atomic<u32>;`);

export const tick: Launch = {
  groups: 1,
  kernel: {
    name: "tick",
    code: wgsl`
      var<storage, read_write> clock: u32;
      @compute @workgroup_size(1) fn tick() { clock += u32(atomicLoad(&${fault}) == 0u); }`,
  },
};
