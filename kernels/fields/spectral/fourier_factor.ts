/** What a spectral step multiplies each mode by. */
import { range } from "../../core/arrays.ts";
import { InputError, quoted } from "../../core/errors.ts";
import { Random } from "../../core/host_random.ts";
import { construct, define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { times } from "../../fft/butterflies.ts";
import { type Grid, indexing } from "../../fft/grid.ts";
import type { Needs, PointVisit } from "../../fft/pass.ts";
import { signed } from "../../fft/spectrum.ts";
import {
  dependsOn,
  type Expression,
  isNumber,
  number,
  partsOf,
  power,
  quotient,
  symbol,
  valueOf,
} from "../../formula/algebra.ts";
import { lessOne } from "../../formula/near_one.ts";
import type { FieldMesh } from "../field_mesh.ts";
import type { StageScope } from "../stage_scope.ts";
import type { SpectralStep } from "./spectral_step.ts";
import { tabulatedFactor } from "./tabulated_factor.ts";

export interface FourierFactor extends Needs {
  /** Multiplies each mode in the given step, and by `norm`. */
  multiply(step: Wgsl, norm: number): PointVisit;
  /** Whether that is the factor less one, so that the transform gives only the change. */
  readonly givesChange: boolean;
  /** Where the factor is exp(−rate k²), with one rate for all systems and steps. */
  readonly rate?: number;
}

const k2 = symbol("k2", true);
const COMPONENTS = ["kx", "ky", "kz"].map((name) => symbol(name, true));

export function fourierFactor(scope: StageScope, stage: SpectralStep, mesh: FieldMesh): FourierFactor | undefined {
  if (stage.fourier === undefined && stage.imaginary === undefined) return;
  const grid = mesh.gridOf(0);
  if ([stage.fourier, stage.imaginary].some((part) => typeof part === "object")) {
    return tabulatedFactor(scope.index, stage, grid);
  }
  const components = COMPONENTS.slice(0, grid.points.length);
  const symbols = { k2, k: power(k2, 0.5), ...Object.fromEntries(components.map((k) => [k.key, k])) };
  const [real, imaginary] = (["fourier", "imaginary"] as const).map((option) => {
    const text = stage[option];
    if (typeof text !== "string") return number(0);
    const part = scope.read(`spectralStep: ${option}`, text, symbols);
    requireParity(option, text, part, grid);
    return part;
  });

  const change = lessOne(real);
  const isotropic = stage.imaginary === undefined && !components.some((k) => dependsOn(real, k));
  const known = { k2: "dot(k, k)", ...Object.fromEntries(components.map(({ key }) => [key, `k.${key[1]}`])) };
  const factor = scope.function("factor", "k: vec3<real>", [change ?? real, imaginary], known);
  const atMode = isotropic ? factor : evenAtNyquist(factor, grid);
  const exponent = isotropic && !mesh.isSwept && real.op === "exp" && quotient(real.args[0], k2);
  return {
    multiply: (step, norm) => ({
      apply(point, value, _fetched, _held, { indices }) {
        const k = mesh.unitWavenumbers("batch").map((unit, axis) =>
          wgsl`real(${signed(indices[axis], grid.points[axis])}) * ${unit}`
        );
        const vector = construct("vec3<real>", range(3).map((axis) => k[axis] ?? 0));
        if (isotropic) return wgsl`${value} *= ${factor}(batch, ${step}, ${vector}).x * ${norm};`;
        return wgsl`${value} = ${times}(${value}, ${atMode}(batch, ${step}, ${vector}, ${point}) * ${norm});`;
      },
    }),
    givesChange: change !== undefined,
    rate: exponent && isNumber(exponent) && exponent.value < 0 && exponent.value > -Infinity
      ? -exponent.value
      : undefined,
  };
}

/** The mesh cannot tell k from −k along an axis at its highest frequency, so there the factor is the mean of both. */
function evenAtNyquist(factor: Wgsl, { points }: Grid): Wgsl {
  const mesh = construct("vec3u", range(3).map((axis) => uint(points[axis] ?? 1)));
  const name = `${factor.text}AtMode`;
  return define(
    name,
    wgsl`fn ${name}(system: u32, step: vec2u, k: vec3<real>, point: u32) -> complex {
      let highest = 2u * ${indexing(points).indicesOf}(point) == ${mesh};
      if (!any(highest)) { return ${factor}(system, step, k); }
      var sum = complex();
      for (var signs = 0u; signs < ${uint(2 ** points.length)}; signs++) {
        let flipped = highest & ((vec3u(signs) & vec3u(1u, 2u, 4u)) != vec3u());
        sum += ${factor}(system, step, select(k, -k, flipped));
      }
      return sum * ${2 ** -points.length};
    }`,
  );
}

/** A real field stays real only if f(−k) = f(k)*. This tries some of the mesh's modes, with any values for the rest. */
function requireParity(option: "fourier" | "imaginary", text: string, part: Expression, { points, box }: Grid): void {
  const random = new Random(1);
  const sign = option === "fourier" ? 1 : -1;
  for (let trial = 0; trial < 100; trial++) {
    const others = Object.fromEntries(partsOf(part).map(({ key }) => [key, random.uniform()]));
    const k = points.map((n, axis) => 2 * Math.PI / box[axis] * Math.trunc((n / 2) * (2 * random.uniform() - 1) ** 3));
    const [here, there] = [1, -1].map((way) =>
      valueOf(part, { ...others, k2: Math.hypot(...k) ** 2, kx: way * k[0], ky: way * k[1], kz: way * k[2] })
    );
    if (!(Math.abs(here - sign * there) > 1e-9 * (Math.abs(here) + Math.abs(there)) + 1e-14)) continue;
    throw new InputError(
      `spectralStep: ${option} ${quoted(text)} is not ${sign > 0 ? "even" : "odd"} in k, so it would make a real ` +
        "field complex. Keep the real and the imaginary part in two fields, with a stage for each term",
    );
  }
}
