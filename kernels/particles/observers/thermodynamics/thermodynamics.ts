/** Energies, pressure and momentum. All are totals over one system. */
import { range, sum } from "../../../core/arrays.ts";
import { InputError } from "../../../core/errors.ts";
import type { ArrayData, Observer } from "../../../core/observer.ts";
import { checkOptions, wholeNumber, z } from "../../../core/options.ts";
import { isParam, type Param } from "../../../core/parameters.ts";
import { type Wgsl, wgsl } from "../../../core/wgsl.ts";
import { AXES } from "../../system/space.ts";
import { bodyMass } from "../../rotation/kinematics.ts";
import type { System } from "../../system/system.ts";
import { particleObserver, type Recipe, requireState } from "../recipe.ts";
import { movingCounts, type Selection, selectiveObserver, type TypesOptions } from "../selection.ts";
import { isOneOf } from "../../stage/members.ts";
import type { Stage } from "../../stage/contract.ts";

/** The particles of a rigid body share its energy by their masses. */
export function rotationalEnergy({ rotors }: System): Wgsl {
  return wgsl`${rotors?.bodies && wgsl`p.mass / ${bodyMass(rotors.bodies)} * `}dot(p.spin, p.angularMomentum) / 2`;
}

export function kineticOf(system: System): Wgsl {
  return wgsl`(p.mass * dot(p.velocity, p.velocity) / 2${system.rotors && wgsl` + ${rotationalEnergy(system)}`})`;
}

function ofMotion<T>(
  name: string,
  options: TypesOptions | undefined,
  recipe: (chosen: Selection, system: System) => Recipe<T>,
): Observer<T> {
  return selectiveObserver(name, options, (system, chosen) => {
    requireState(system, "velocity", name);
    return recipe(chosen, system);
  });
}

function total(chosen: Selection, ...terms: Wgsl[]): Recipe<number> {
  return { sums: terms.map((term) => chosen.term(term)), finish: ({ sums }) => sum(sums) };
}

/**
 * The total potential energy U. With `types`, each particle brings half of each of its pairs.
 *
 * @example
 * ```ts
 * import { potentialEnergy } from "../../../../mod.ts";
 *
 * const observe = { U: potentialEnergy() };
 * ```
 */
export function potentialEnergy(options?: TypesOptions): Observer<number> {
  return selectiveObserver("potentialEnergy", options, (_, chosen) => total(chosen, wgsl`p.energy`));
}

/**
 * The total kinetic energy K = Σ m v² / 2, with that of rotation.
 *
 * @example
 * ```ts
 * import { kineticEnergy } from "../../../../mod.ts";
 *
 * const observe = { K: kineticEnergy() };
 * ```
 */
export function kineticEnergy(options?: TypesOptions): Observer<number> {
  return ofMotion("kineticEnergy", options, (chosen, system) => total(chosen, kineticOf(system)));
}

/**
 * K + U.
 *
 * @example
 * ```ts
 * import { totalEnergy } from "../../../../mod.ts";
 *
 * const observe = { E: totalEnergy() };
 * ```
 */
export function totalEnergy(options?: TypesOptions): Observer<number> {
  return ofMotion("totalEnergy", options, (chosen, system) => total(chosen, kineticOf(system), wgsl`p.energy`));
}

/**
 * The total momentum Σ m v.
 *
 * @example
 * ```ts
 * import { momentum } from "../../../../mod.ts";
 *
 * const observe = { p: momentum() };
 * ```
 */
export function momentum(options?: TypesOptions): Observer<ArrayData> {
  return ofMotion("momentum", options, (chosen, { dimension }) => {
    const labels = AXES.slice(0, dimension);
    return {
      sums: labels.map((axis) => chosen.term(wgsl`p.mass * p.velocity.${axis}`)),
      finish: ({ sums }) => ({ data: Float64Array.from(sums), shape: [dimension], labels }),
    };
  });
}

/** Options for {@linkcode pressure} and {@linkcode pressureTensor}. */
export interface PressureOptions {
  /** Whether to count the motion of the particles as well as the forces between them. Default true. */
  kinetic?: boolean;
}

const bathsOf = ({ stages }: System): Stage[] =>
  stages.filter(({ params }) => params.dt !== undefined && params.kT !== undefined);

/** A particle's term of `idealTerm`, for a population, whose particles the host does not know. */
function idealShare(system: System): Wgsl {
  const terms = bathsOf(system).map(({ params: { kT }, types }) =>
    wgsl` + f32(${isOneOf("p.kind", types)} & (p._pinned == 0u)) * ${system.parameters.expression(kT)}`
  );
  return wgsl`(0.0${terms})`;
}

/** Σ kT over the particles and bodies that move, each at the temperature of its bath. */
function idealTerm(system: System, valueOf: (param: Param) => number): number {
  const { count, types, start, pinned } = system;
  const firsts = system.rotors?.bodies?.all.map(({ members }) => members[0]);
  return sum(
    bathsOf(system).map(({ params: { kT }, types: heated }) => {
      const heats = (type: number): boolean => heated?.includes(type) ?? true;
      const ofType = (type: number): number => valueOf(isParam(kT) ? kT : kT[type] as Param);
      const byParticle = system.perParticle.has(kT);
      if (!byParticle && !firsts) {
        return sum(range(types).filter(heats).map((type) => movingCounts(system)[type] * ofType(type)));
      }
      const moving = (firsts ?? range(count)).filter((i) => !pinned?.[i] && heats(start.type?.[i] ?? 0));
      return sum(moving.map((i) => byParticle ? (kT as ArrayLike<number>)[i] : ofType(start.type?.[i] ?? 0)));
    }),
  );
}

/** The share of `p` in the entry `ab` of V P. */
export function stressOf(a: string, b: string, withMotion: boolean): Wgsl {
  return wgsl`p.virial[${`${"xyz".indexOf(b)}`}].${a}${withMotion && ` + p.mass * p.velocity.${a} * p.velocity.${b}`}`;
}

/** The entries `ab` of V P = Σ m v_a v_b + Σ_pairs r_a F_b. Without velocities, the first sum is N kT δ_ab. */
function stress(system: System, entries: string[], withKinetic: boolean): Recipe<number[]> {
  const inertial = withKinetic && system.state.has("velocity");
  const shared = withKinetic && !inertial && system.population && wgsl` + ${idealShare(system)}`;
  const onDiagonal = entries.map(([a, b]) => a === b);
  return {
    sums: entries.map(([a, b]) => wgsl`${stressOf(a, b, inertial)}${a === b && shared}`),
    finish({ sums, space: { volume }, valueOf }) {
      const ideal = withKinetic && !inertial && !shared ? idealTerm(system, valueOf) : 0;
      return sums.map((sum, at) => (sum + (onDiagonal[at] ? ideal : 0)) / volume);
    },
  };
}

const checked = (name: string, options?: PressureOptions): boolean =>
  checkOptions(name, { kinetic: z.boolean().default(true) }, options).kinetic;

/**
 * P = (2 K + Σ_pairs r·F) / (d V). Each Brownian particle that is not pinned gives kT / V in place of its motion.
 *
 * @example
 * ```ts
 * import { pressure } from "../../../../mod.ts";
 *
 * const observe = { P: pressure() };
 * ```
 */
export function pressure(options?: PressureOptions): Observer<number> {
  const withKinetic = checked("pressure", options);
  return particleObserver("pressure", (system) => {
    const diagonal = stress(system, AXES.slice(0, system.dimension).map((axis) => axis + axis), withKinetic);
    return { ...diagonal, finish: (result) => sum(diagonal.finish(result)) / system.dimension };
  }, options);
}

/**
 * P_ab = (Σ m v_a v_b + Σ_pairs r_a F_b) / V, as a d × d array.
 *
 * @example
 * ```ts
 * import { pressureTensor } from "../../../../mod.ts";
 *
 * const observe = { P: pressureTensor() };
 * ```
 */
export function pressureTensor(options?: PressureOptions): Observer<ArrayData> {
  const withKinetic = checked("pressureTensor", options);
  return particleObserver("pressureTensor", (system) => {
    const axes = AXES.slice(0, system.dimension);
    const labels = axes.flatMap((a) => axes.map((b) => a + b));
    const all = stress(system, labels, withKinetic);
    const shape = [axes.length, axes.length];
    return { ...all, finish: (result) => ({ data: new Float64Array(all.finish(result)), shape, labels }) };
  }, options);
}

/** Options for {@linkcode surfaceTension}. */
export interface SurfaceTensionOptions {
  /** The axis at right angles to the interfaces. Default: the last. */
  axis?: "x" | "y" | "z";
  /** How many flat interfaces the box holds. Default 2, as a slab has. */
  interfaces?: number;
}

/**
 * The surface tension of n flat interfaces, by Kirkwood and Buff [energy/area]. In 2D it is a line tension.
 *
 *     γ = L_z (P_zz − (P_xx + P_yy) / 2) / n
 *
 * @example
 * ```ts
 * import { surfaceTension } from "../../../../mod.ts";
 *
 * const observe = { gamma: surfaceTension({ axis: "z" }) };
 * ```
 */
export function surfaceTension(options?: SurfaceTensionOptions): Observer<number> {
  const name = "surfaceTension";
  const { axis, interfaces } = checkOptions(name, {
    axis: z.enum(AXES).optional(),
    interfaces: wholeNumber(1).default(2),
  }, options);
  return particleObserver(name, (system) => {
    const { dimension } = system;
    const normal = axis ? AXES.indexOf(axis) : dimension - 1;
    if (normal >= dimension) throw new InputError(`${name}: a 2D box has no z axis: use x or y`);
    const diagonal = stress(system, AXES.slice(0, dimension).map((own) => own + own), true);
    return {
      ...diagonal,
      finish(result) {
        const P = diagonal.finish(result);
        return result.space.box[normal] * (P[normal] - (sum(P) - P[normal]) / (dimension - 1)) / interfaces;
      },
    };
  }, options);
}
