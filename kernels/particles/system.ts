/** Everything about a particle simulation that is compiled into its kernels. */
import type { Ensemble, NamedParam } from "../core/ensemble.ts";
import { brief, counted, InputError, quoted } from "../core/errors.ts";
import { isParam, type Param } from "../core/parameters.ts";
import { type Coefficient, extremeEntries, isMatrix, most, variablesOf } from "./coefficient.ts";
import { type Field, Layout } from "./layout.ts";
import type { Search } from "./neighbors/search.ts";
import { AXES, type Space } from "./space.ts";
import { BUILT_IN_STATE, type FieldType, GIVEN, HOOKS, membersOf, type Stage, textOf } from "./stage.ts";

export interface SystemOptions {
  readonly space: Space;
  /** Particles in each system. */
  readonly count: number;
  readonly types: number;
  /** The least mass, and whether all are the same. */
  readonly mass: { least: number; equal: boolean };
  /** In order: the user's stages, the integrator, the boundaries. */
  readonly stages: readonly Stage[];
  readonly integrator: Stage;
  readonly ensemble: Ensemble;
  readonly seed: number;
  readonly search: Search;
}

/** In cutoffs. Positions then resolve 2e-5 of one, as plain f32 does in a box of 200. */
const LONGEST_BOX = 100_000;

function coefficientsOf({ params, range }: Stage): [string, Coefficient][] {
  return Object.entries(params).concat(range === undefined ? [] : [["range", range]]);
}

/** The stages' sweeps, ramps and knobs. */
export function namedParams(stages: readonly Stage[]): NamedParam[] {
  return stages.flatMap((stage) =>
    coefficientsOf(stage).flatMap(([name, value]) =>
      variablesOf(value).map((param) => ({ owner: stage.name, name, param }))
    )
  );
}

/** Zero if no stage has a pair hook. Knobs count as they are set now. */
export function longestRange(stages: readonly Stage[]): number {
  return Math.max(0, ...stages.map(({ range }) => range === undefined ? 0 : most(range)));
}

export interface System extends SystemOptions {}

export class System {
  readonly layout: Layout;
  /** What the stages keep from step to step, by name. */
  readonly state: Map<string, FieldType> = new Map();
  readonly sums: Map<string, FieldType> = new Map();
  /** Coefficients with a value for each particle travel with it as fields. */
  readonly perParticle: Map<Coefficient, Field> = new Map();
  /** The fields that are loaded for a neighbor. */
  readonly shared: readonly Field[];

  constructor(options: SystemOptions) {
    Object.assign(this, options);
    for (const stage of this.stages) this.#declare(stage);
    const shared = new Set(["fixed"]);
    for (const stage of this.stages) {
      for (const [name, value] of coefficientsOf(stage)) {
        const field = this.#fieldBehind(stage, name, value);
        if (field && stage.pair) shared.add(field);
      }
      const unknown = stage.reads.find((name) => !this.state.has(name) && !GIVEN.includes(name));
      if (unknown) throw new InputError(`${stage.name} reads ${quoted(unknown)}, which no stage keeps in its state`);
      for (const name of [...stage.reads, ...membersOf("q", stage.pair)]) shared.add(name === "type" ? "kind" : name);
    }
    const fields: Field[] = [
      { name: "fixed", type: "uvec" },
      ...this.types > 1 ? [{ name: "kind", type: "u32" } as const] : [],
      ...[...this.state].map(([name, type]) => ({ name, type })),
      ...this.mass.equal ? [] : [{ name: "mass", type: "f32" } as const],
      ...new Set(this.perParticle.values()),
    ];
    this.shared = fields.filter(({ name }) => shared.has(name));
    const rest = fields.filter(({ name }) => !shared.has(name));
    this.layout = new Layout([...this.shared, ...rest], this.dimension, this.total);
  }

  get dimension(): number {
    return this.space.dimension;
  }

  /** Particles in all systems. */
  get total(): number {
    return this.count * this.ensemble.size;
  }

  get dt(): Param {
    return this.integrator.params.dt as Param;
  }

  get range(): number {
    return longestRange(this.stages);
  }

  get stride(): number {
    return Math.min(...this.stages.map(({ stride }) => stride ?? Infinity));
  }

  /** Momentum is conserved along a periodic axis, and takes up no heat, unless an outside force or noise acts. */
  get degreesOfFreedom(): number {
    const driven = this.stages.some((stage) =>
      membersOf("p", stage.force).includes("force") || HOOKS.some((hook) => /\brandom\w*\(/.test(textOf(stage[hook])))
    );
    const conserved = driven || this.count === 1 ? 0 : this.space.closed.filter((closed) => !closed).length;
    return this.dimension * this.count - conserved;
  }

  /** Refuses values of the parameters that cannot work. Knobs are checked again whenever they are turned. */
  check(): void {
    const { box, closed } = this.space;
    for (const { name, range } of this.stages) {
      const axis = range === undefined ? -1 : box.findIndex((edge, axis) => !closed[axis] && most(range) > edge / 2);
      if (axis < 0) continue;
      throw new InputError(
        `${name}: cutoff ${brief(most(range!), 7)} exceeds half the box (${brief(box[axis] / 2, 7)} along ` +
          `${AXES[axis]}, whose edge is ${brief(box[axis], 7)}): enlarge the box or shorten the cutoff` +
          (axis === 2 && box[2] === 1 ? ", or load a flat file with dimension 2" : ""),
      );
    }
    if (this.range > 0 && Math.max(...box) > LONGEST_BOX * this.range) {
      throw new InputError(
        `a box edge of ${brief(Math.max(...box))} is over ${
          counted(LONGEST_BOX)
        } cutoffs long, where 32-bit positions ` +
          "get too coarse for the forces: shrink the box",
      );
    }
    for (let system = 0; system < this.ensemble.size; system += this.ensemble.replicas) {
      const extremes = (value: Coefficient): { least: number; most: number } => {
        const ends = extremeEntries(value).flatMap((entry) =>
          [0, Infinity].map((at) => this.ensemble.value(entry, system, at))
        );
        return { least: ends.reduce((a, b) => Math.min(a, b)), most: ends.reduce((a, b) => Math.max(a, b)) };
      };
      for (const { name, check } of this.stages) {
        const complaint = check?.({ box, stages: this.stages, leastMass: this.mass.least, extremes });
        if (complaint) throw new InputError(`${name}${this.ensemble.describe(system)}: ${complaint}`);
      }
    }
  }

  #declare(stage: Stage): void {
    const mentioned = [...stage.reads, ...HOOKS.flatMap((hook) => membersOf("p", stage[hook]))];
    const implied = Object.entries(BUILT_IN_STATE)
      .filter(([name]) => mentioned.includes(name) && !stage.optional.includes(name));
    const clash = (name: string): InputError =>
      new InputError(`${stage.name}: the name ${quoted(name)} already has another use in this simulation: rename it`);
    for (const [name, type] of [...implied, ...Object.entries(stage.state)]) {
      if (this.sums.has(name) || (this.state.get(name) ?? BUILT_IN_STATE[name] ?? type) !== type) throw clash(name);
      this.state.set(name, type);
    }
    for (const [name, type] of Object.entries(stage.sums)) {
      if (this.sums.has(name) || this.state.has(name) || name in BUILT_IN_STATE) throw clash(name);
      this.sums.set(name, type);
    }
  }

  /** Checks a coefficient's size, and names the field that selects its value. */
  #fieldBehind(stage: Stage, name: string, value: Coefficient): string | undefined {
    if (isParam(value)) return;
    if (value.length === this.types && Array.isArray(value)) return "kind";
    const types = `${this.types} type${this.types > 1 ? "s" : ""}`;
    if (isMatrix(value)) {
      throw new InputError(
        `${stage.name}: ${name} is a ${value.length} × ${value.length} matrix, but the start has ${types}: ` +
          "give a row and a column for each type",
      );
    }
    if (value.length !== this.count || variablesOf(value).length > 0) {
      throw new InputError(
        `${stage.name}: ${name} has ${value.length} entries, but the start has ${types} and ${this.count} particles: ` +
          "give a value for each type, or a number for each particle",
      );
    }
    const same = (other: Coefficient): boolean => (other as number[]).every((entry, at) => entry === value[at]);
    const twin = [...this.perParticle].find(([other]) => same(other))?.[1];
    this.perParticle.set(value, twin ?? { name: `param_${this.perParticle.size}`, type: "f32" });
    return this.perParticle.get(value)!.name;
  }
}
