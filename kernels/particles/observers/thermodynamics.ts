/** Energies, temperature, pressure and momentum. All are totals over one system. */
import { sum } from "../../core/arrays.ts";
import type { ArrayData, Observer } from "../../core/observer.ts";
import { checkOptions, z } from "../../core/options.ts";
import { isParam } from "../../core/parameters.ts";
import { type Wgsl, wgsl } from "../../core/wgsl.ts";
import { AXES } from "../space.ts";
import type { System } from "../system.ts";
import { particleObserver, type Recipe, requireState } from "./recipe.ts";

export const kinetic: Wgsl = wgsl`p.mass * dot(p.velocity, p.velocity) / 2`;

function ofMotion<T>(name: string, recipe: (system: System) => Recipe<T>): Observer<T> {
  return particleObserver(name, (system) => (requireState(system, "velocity", name), recipe(system)));
}

/** The total potential energy U. */
export function potentialEnergy(): Observer<number> {
  return particleObserver("potentialEnergy", () => ({ sums: [wgsl`p.energy`], finish: ({ sums: [U] }) => U }));
}

/** The total kinetic energy K = Σ m v² / 2. */
export function kineticEnergy(): Observer<number> {
  return ofMotion("kineticEnergy", () => ({ sums: [kinetic], finish: ({ sums: [K] }) => K }));
}

/** K + U. */
export function totalEnergy(): Observer<number> {
  return ofMotion("totalEnergy", () => ({ sums: [kinetic, wgsl`p.energy`], finish: ({ sums: [K, U] }) => K + U }));
}

/** kT = 2 K / f. The degrees of freedom f are d N, less one for each axis along which momentum is conserved. */
export function temperature(): Observer<number> {
  return ofMotion("temperature", ({ degreesOfFreedom }) => ({
    sums: [kinetic],
    finish: ({ sums: [K] }) => 2 * K / degreesOfFreedom,
  }));
}

/** The total momentum Σ m v. */
export function momentum(): Observer<ArrayData> {
  return ofMotion("momentum", ({ dimension }) => {
    const labels = AXES.slice(0, dimension);
    return {
      sums: labels.map((axis) => wgsl`p.mass * p.velocity.${axis}`),
      finish: ({ sums }) => ({ data: Float64Array.from(sums), shape: [dimension], labels }),
    };
  });
}

/** Options for {@linkcode pressure} and {@linkcode pressureTensor}. */
export interface PressureOptions {
  /** Whether to count the motion of the particles as well as the forces between them. Default true. */
  kinetic?: boolean;
}

/** The entries `ab` of V P = Σ m v_a v_b + Σ_pairs r_a F_b. Without velocities, the first sum is N kT δ_ab. */
function stress(system: System, entries: string[], withKinetic: boolean): Recipe<number[]> {
  const { state, integrator: { params: { kT } }, count } = system, moving = withKinetic && state.has("velocity");
  return {
    sums: entries.map(([a, b]) =>
      wgsl`p.virial[${`${"xyz".indexOf(b)}`}].${a}${moving && ` + p.mass * p.velocity.${a} * p.velocity.${b}`}`
    ),
    finish({ sums, space, valueOf }) {
      const ideal = withKinetic && !moving && isParam(kT) ? count * valueOf(kT) : 0;
      return entries.map(([a, b], at) => (sums[at] + (a === b ? ideal : 0)) / space.volume);
    },
  };
}

const checked = (name: string, options?: PressureOptions): boolean =>
  checkOptions(name, { kinetic: z.boolean().default(true) }, options).kinetic;

/** P = (2 K + Σ_pairs r·F) / (d V). Brownian particles contribute N kT / V in place of their kinetic energy. */
export function pressure(options?: PressureOptions): Observer<number> {
  const withKinetic = checked("pressure", options);
  return particleObserver("pressure", (system) => {
    const diagonal = stress(system, AXES.slice(0, system.dimension).map((axis) => axis + axis), withKinetic);
    return { ...diagonal, finish: (result) => sum(diagonal.finish(result)) / system.dimension };
  });
}

/** P_ab = (Σ m v_a v_b + Σ_pairs r_a F_b) / V, as a d × d array. */
export function pressureTensor(options?: PressureOptions): Observer<ArrayData> {
  const withKinetic = checked("pressureTensor", options);
  return particleObserver("pressureTensor", (system) => {
    const axes = AXES.slice(0, system.dimension), labels = axes.flatMap((a) => axes.map((b) => a + b));
    const all = stress(system, labels, withKinetic), shape = [axes.length, axes.length];
    return { ...all, finish: (result) => ({ data: Float64Array.from(all.finish(result)), shape, labels }) };
  });
}
