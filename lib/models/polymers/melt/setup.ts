/** A melt's systems, and the checks that involve several options at once. */
import { range } from "../../../../kernels/core/arrays.ts";
import { Ensemble, type NamedParam } from "../../../../kernels/core/ensemble.ts";
import { brief, InputError } from "../../../../kernels/core/errors.ts";
import { type Param, Ramp, sourceOf } from "../../../../kernels/core/parameters.ts";
import { type Dynamics, type MeltMode, meltModes, systemTable } from "../../../../kernels/polymers/melt/fields.ts";
import { selfContacts } from "../../../../kernels/polymers/melt/renormalization.ts";
import { type Mixture, monomerFractions } from "../../../../kernels/polymers/mixture.ts";
import { residualScale } from "../../../../kernels/polymers/preconditioner.ts";
import { uniformFractions } from "../../../../kernels/polymers/theory.ts";
import type { Point } from "../../../../kernels/shapes/vectors.ts";
import { type MixtureRecipe, recipeOf } from "../mixture_options.ts";
import { type CheckedMelt, checkMelt } from "./options.ts";

export const padded = (list: Point): number[] => [...list, 1, 1].slice(0, 3);

function refuse(problem: string): never {
  throw new InputError(`melt: ${problem}`);
}

/** The boxes of all systems, and the step at which `boxMoves` last tried to change them. */
export interface MovedBoxes {
  readonly boxes: readonly Point[];
  readonly step: number;
}

export class MeltSetup {
  readonly options: CheckedMelt;
  readonly recipe: MixtureRecipe;
  readonly N: number;
  /** The mesh, with three axes. */
  readonly points: Point;
  readonly dynamics: Dynamics;
  readonly ensemble: Ensemble;
  /** Whether the systems differ in their molecules or their boxes. */
  readonly varied: boolean;
  moved?: MovedBoxes;
  /** The boxes before the last move, which samples up to its step had. */
  earlierBoxes?: readonly Point[];
  readonly #contacts = new Map<string, number>();

  constructor(given: unknown) {
    const options = this.options = checkMelt(given);
    const { chiN, effectiveChiN, integrator: { dt, nBar, noise }, seed, grid, start, boxMoves, bias } = options;
    if ((chiN === undefined) === (effectiveChiN === undefined)) {
      refuse("give either chiN, the bare interaction, or effectiveChiN, but not both");
    }
    const { recipe, N } = recipeOf("melt", options, chiN ?? effectiveChiN!, chiN ? "chiN" : "effectiveChiN");
    this.recipe = recipe;
    this.N = N ?? Object(start).mixture?.N ??
      refuse("N is missing; it must be the number of beads in a unit of length");
    this.points = padded(grid.points);
    const edges = grid.box.map((param, axis) => ({ owner: "melt", name: `box${"XYZ"[axis]}`, param }));
    const shapes = [...recipe.moleculeParams, ...edges];
    const isSwept = ({ param }: NamedParam): boolean => typeof param !== "number";
    this.varied = shapes.some(isSwept);
    const [{ blocks } = { blocks: [] }] = recipe.species.filter((species) => species.name === "polymer");
    // The noise of a diblock melt follows from its interaction and its integrator alone, unless more is swept.
    const isDiblock = recipe.species.length === 1 && blocks.length === 2;
    const own = Object.entries({ dt, nBar }).map(([name, param]) => ({ owner: "melt", name, param }));
    const params = [...recipe.interactionParams, ...own, ...isDiblock ? shapes.filter(isSwept) : shapes];
    const ensemble = this.ensemble = new Ensemble(params, options.replicas, options.precision, options.noise);

    const imaginary = ensemble.distinct.reduce((most, system) => Math.max(most, this.#imaginaryIn(system)), 0);
    const fixed = options.saddle.name === "fixedPressure";
    this.dynamics = {
      strength: this.#strength(),
      dt,
      nBar,
      seed,
      givenNoise: noise.length,
      imaginary,
      fixed,
      biased: Boolean(bias),
    };
    if (noise.length > 0 && recipe.names.length > 2) {
      refuse("the integrator's noise is for one field, and so for two monomers: leave it out");
    }
    const taken = recipe.names.find((name) => ["Plus", "Minus"].includes(name));
    if (taken) refuse(`w${taken} is a field of every melt, so no monomer can be called "${taken}": rename it`);
    if (boxMoves) this.#checkBoxMoves();
    this.check(0);
  }

  /** The interaction that all follow, if they change with the step. */
  #strength(): Param {
    const { pairs, chiName } = this.recipe;
    const ramped = pairs.find(({ value }) => sourceOf(value) instanceof Ramp);
    if (!ramped) return 1;
    const alone = pairs.find(({ value }) => value !== 0 && sourceOf(value) !== sourceOf(ramped.value));
    if (alone) {
      refuse(
        `${ramped.name} is a ramp, so ${alone.name} must follow it: make each entry of ${chiName} times(factor, ramp)`,
      );
    }
    return ramped.value;
  }

  #checkBoxMoves(): void {
    const { boxMoves, grid: { points }, saddle } = this.options;
    const axes = range(points.length).filter((axis) => points[axis] > 1);
    if (axes.length < 2) refuse("boxMoves keeps the volume, so the mesh needs at least two axes");
    if (boxMoves!.axis !== undefined && !axes.includes(boxMoves!.axis)) {
      refuse(`the axis of boxMoves is ${boxMoves!.axis}, and the mesh has the axes ${axes.join(", ")}`);
    }
    if (saddle.name === "fixedPressure") {
      refuse("boxMoves compares saddle points, so it does not go with fixedPressure()");
    }
  }

  #imaginaryIn(system: number): number {
    return meltModes(this.mixture(system).chiN).filter(({ value }) => value > 0).length;
  }

  /** With the χN that were given, which may be effective ones. */
  mixture(system: number, step = 0): Mixture {
    const { ensemble, N } = this;
    return this.recipe.resolve((param) => ensemble.value(param, system, step), { N }, ensemble.describe(system));
  }

  /** As it is now, or as it was for a sample at `step`. */
  box(system: number, step = Infinity): Point {
    const boxes = this.moved && step <= this.moved.step && this.earlierBoxes ? this.earlierBoxes : this.moved?.boxes;
    return boxes?.[system] ?? this.options.grid.box.map((edge) => this.ensemble.value(edge, system));
  }

  /** K in z∞ = 1 − K/√N̄. It is NaN unless all segments are equally long. */
  #selfContacts(system: number, box: Point): number {
    const [b, ...others] = this.recipe.names.map((name) =>
      this.ensemble.value(this.recipe.monomers?.[name] ?? 1, system)
    );
    if (others.some((other) => other !== b)) return NaN;
    const key = `${b} ${box}`;
    if (!this.#contacts.has(key)) {
      if (this.#contacts.size > 4 * this.ensemble.size) this.#contacts.clear();
      this.#contacts.set(
        key,
        selfContacts(this.N, { points: this.points, box: padded(box).map((edge) => edge / b) }) / b ** 3,
      );
    }
    return this.#contacts.get(key)!;
  }

  zInfinity(system: number, step: number, box: Point = this.box(system)): number {
    return 1 - this.#selfContacts(system, box) / Math.sqrt(this.ensemble.value(this.dynamics.nBar, system, step));
  }

  bareChiN(system: number, step: number, box: Point = this.box(system)): Mixture["chiN"] {
    const chiN = this.recipe.interactions((param) => this.ensemble.value(param, system, step));
    const z = this.options.effectiveChiN === undefined ? 1 : this.zInfinity(system, step, box);
    return chiN.map((row) => row.map((chi) => chi / z));
  }

  modes(system: number, step: number, box?: Point): MeltMode[] {
    return meltModes(this.bareChiN(system, step, box));
  }

  /** The number of reference chains in the box, √N̄ V. */
  chains(system: number, step: number): number {
    return Math.sqrt(this.ensemble.value(this.dynamics.nBar, system, step)) * this.#volume(system);
  }

  #volume(system: number): number {
    return this.options.grid.box.reduce<number>((volume, edge) => volume * this.ensemble.value(edge, system), 1);
  }

  /** What the kernels know of a system. */
  table(system: number): number[] {
    const strength = this.ensemble.value(this.dynamics.strength, system);
    const chiN = this.recipe.interactions((param) => this.ensemble.value(param, system) / strength);
    const contacts = this.options.effectiveChiN === undefined ? 0 : this.#selfContacts(system, this.box(system));
    const mixture = this.mixture(system);
    const phi = monomerFractions(mixture, uniformFractions(mixture));
    return systemTable(chiN, phi, contacts, this.#volume(system), residualScale(this.modes(system, 0)));
  }

  /** The bare mixture at the start, whose response the preconditioner follows. */
  bareMixture(system: number): Mixture {
    return { ...this.mixture(system), chiN: this.bareChiN(system, 0) };
  }

  /** Why a system cannot take a step in this box, if it cannot. */
  complaint(system: number, step: number, box: Point = this.box(system)): string | undefined {
    const { ensemble, points, options, dynamics: { dt, nBar, strength, imaginary } } = this;
    const where = ensemble.describe(system);
    const z = this.zInfinity(system, step, box);
    if (options.effectiveChiN !== undefined && Number.isNaN(z)) {
      return `an effective χN needs all segments to be equally long${where}: give the bare chiN`;
    }
    if (options.effectiveChiN !== undefined && z <= 0) {
      const [least, given] = [this.#selfContacts(system, box) ** 2, ensemble.value(nBar, system, step)].map((value) =>
        brief(value)
      );
      return `an effective χN has no meaning on this mesh${where}, where z∞ = ${brief(z)} is not positive: use a ` +
        `coarser mesh than ${points.join(" × ")}, an nBar above ${least} rather than ${given}, or the bare chiN`;
    }
    if (!(ensemble.value(strength, system, step) * ensemble.value(strength, system) > 0)) {
      return `the ramp of ${this.recipe.chiName}${where} must not reach or cross zero`;
    }
    const values = this.modes(system, step, box).map(({ value }) => value);
    if (values.filter((value) => value > 0).length > imaginary) {
      return `these χN${where} make another exchange field imaginary than at the start: make a new melt with them`;
    }
    if (options.bias && !(values[0] < 0)) {
      return `metadynamics needs a field that fluctuates, and these χN${where} leave none`;
    }
    // Short waves relax at the rate n/|λ|, so a step multiplies them by 1 − n dt/|λ|.
    const limit = Math.min(...values.filter((value) => value < 0).map((value) => -2 * value / (values.length + 1)));
    const delta = ensemble.value(dt, system);
    if (delta < limit) return;
    const bound = values.length > 1 ? "2|λ|/n for the weakest real exchange field" : "the bare χN";
    return `the Langevin step dt = ${brief(delta)} is unstable${where}: it must be below ${bound}, ${
      brief(limit)
    }; half of that is safe`;
  }

  /** Refuses parameters that are wrong at `step` or, through a ramp, later. */
  check(step: number): void {
    for (const system of this.moved ? range(this.ensemble.size) : this.ensemble.distinct) {
      const complaint = this.complaint(system, step) ?? this.complaint(system, Infinity);
      if (complaint) refuse(complaint);
    }
  }
}
