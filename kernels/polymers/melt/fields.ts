/**
 * The fields of a fluctuating melt on the GPU. They are w = Σ ω_a v_a + ω₊, with the exchange modes v_a of χ, and the
 * densities that go with them are c_a = v_a·φ. With two monomers, ω is w₋ and c is φ₋.
 */
import { range, sum } from "../../core/arrays.ts";
import type { Ensemble } from "../../core/ensemble.ts";
import type { Param } from "../../core/parameters.ts";
import { define, type Splice, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { dot } from "../../shapes/vectors.ts";
import { applied, type Mixture } from "../mixture.ts";
import type { PropagatorLayout } from "../propagators/layout.ts";
import { reals } from "../propagators/partition.ts";
import { type ExchangeMode, exchangeModes } from "../theory.ts";

/** A power of two of the propagators counts as this share of a rescaling. */
export const RESCALING = 32;

export interface Dynamics {
  /** What the tabulated χN are multiplied by. It is 1 unless they follow a ramp. */
  readonly strength: Param;
  readonly dt: Param;
  readonly nBar: Param;
  readonly seed: number;
  /** How many noise fields are given, in place of the first random ones. */
  readonly givenNoise: number;
  /** How many of the exchange fields, counted from the last, may be imaginary. */
  readonly imaginary: number;
  /** Whether the imaginary fields and the pressure stay as they were given. */
  readonly fixed: boolean;
  /** Whether a bias acts on the first exchange field. */
  readonly biased: boolean;
}

/** An exchange mode, with the value s = v·χe/n² around which its field fluctuates. */
export interface MeltMode extends ExchangeMode {
  readonly center: number;
}

export function meltModes(chiN: Mixture["chiN"]): MeltMode[] {
  const pull = applied(chiN, chiN.map(() => 1 / chiN.length ** 2));
  return exchangeModes(chiN).map((mode) => ({ ...mode, center: dot(mode.vector, pull) }));
}

export const added = (terms: readonly Splice[]): Wgsl => wgsl`(${terms.reduce((a, b) => wgsl`${a} + ${b}`)})`;

const SYSTEM = ["contacts", "volume", "scale", "composition"] as const;

/**
 * A system's entries in the table that follows the ensemble's. The bare χN are `chiN` / (1 − `contacts`/√N̄), so
 * `contacts` is zero if they are bare already. `phi` has the densities of the uniform mixture.
 */
export function systemTable(
  chiN: Mixture["chiN"],
  phi: readonly number[],
  contacts: number,
  volume: number,
  scale: number,
): number[] {
  const modes = meltModes(chiN);
  return [
    contacts,
    volume,
    scale,
    dot(modes[0].vector, phi),
    ...modes.flatMap(({ value, center, vector }) => [value, center, ...vector]),
  ];
}

/** Expressions for the state of `system`, at `point`. */
export class MeltFields {
  readonly monomers: number;
  /** The exchange modes. */
  readonly modes: readonly number[];
  /** Each system's arrays in the buffer `fields`: n accepted fields, n densities, the trial ω_a, and a bias force. */
  readonly width: number;
  /** What is known of an evaluation beside its fields. Each system has one for the trial and one for the accepted state. */
  readonly summary: readonly string[];
  readonly summaries: Wgsl;
  readonly #tableWidth: number;

  constructor(readonly layout: PropagatorLayout, readonly ensemble: Ensemble, readonly dynamics: Dynamics) {
    const n = this.monomers = layout.monomers;
    this.modes = range(n - 1);
    this.width = 3 * n - 1 + Number(dynamics.biased);
    this.#tableWidth = SYSTEM.length + (n - 1) * (n + 2);
    const bySpecies = layout.setup.timetables[0].mixture.species.flatMap(({ mu }, p) =>
      ["total", "rescalings", ...mu === undefined ? [] : ["fraction"]].map((name) => MeltFields.ofSpecies(name, p))
    );
    const exchange = n === 2 ? ["wMinus", "wMinusSquared"] : ["exchangeEnergy"];
    this.summary = [...exchange, "wPlus", "pressure", "shift", "error", "evaluations", ...bySpecies];
    this.summaries = define(
      "summaries",
      wgsl`
      struct Summary { ${reals(this.summary)} }
      struct Summaries { trial: Summary, accepted: Summary }
      var<storage, read_write> summaries: array<Summaries>;`,
    );
  }

  static ofSpecies(name: string, p: number): string {
    return p > 0 ? `${name}${p}` : name;
  }

  /** The names of the accepted arrays, in their order. Two monomers have the sum and the difference of theirs. */
  static arrays(names: readonly string[]): string[] {
    if (names.length === 2) return ["wMinus", "wPlus", "phiMinus", "phiPlus"];
    return ["w", "phi"].flatMap((kind) => names.map((name) => `${kind}.${name}`));
  }

  /** Where the given noise begins in the buffer `parameters`. */
  get noiseStart(): number {
    return this.ensemble.tableLength + this.ensemble.size * this.#tableWidth;
  }

  array(place: number, point = "point"): Wgsl {
    const fields = define("fields", wgsl`var<storage, read_write> fields: array<real>;`);
    return wgsl`${fields}[(system * ${uint(this.width)} + ${uint(place)}) * ${
      uint(this.layout.extent.size)
    } + ${point}]`;
  }

  trial(mode: number, point = "point"): Wgsl {
    return this.array(2 * this.monomers + mode, point);
  }

  biasForce(point = "point"): Wgsl {
    return this.array(this.width - 1, point);
  }

  #entry(place: number): Wgsl {
    return this.ensemble.entryAt(`${uint(this.ensemble.tableLength + place)} + system * ${uint(this.#tableWidth)}`);
  }

  ofSystem(name: typeof SYSTEM[number]): Wgsl {
    return this.#entry(SYSTEM.indexOf(name));
  }

  value(param: Param, step: string): Wgsl {
    return this.ensemble.expression(param, "system", `real(${step})`);
  }

  /** √N̄. It is a call, since the compiler cannot take the root of an f64 constant. */
  chainDensity(step: string): Wgsl {
    const root = define("chainDensity", wgsl`fn chainDensity(nBar: real) -> real { return sqrt(nBar); }`);
    return wgsl`${root}(${this.value(this.dynamics.nBar, step)})`;
  }

  /** Statements that define the bare `lambda` and `center` of each mode, at a step. */
  interactions(step: string): Wgsl {
    const { strength } = this.dynamics;
    const list = (offset: number): Wgsl[] =>
      this.modes.map((a) => wgsl`bare * ${this.#entry(SYSTEM.length + a * (this.monomers + 2) + offset)},`);
    return wgsl`
      let bare = ${this.value(strength, step)} / (1.0 - ${this.ofSystem("contacts")} / ${this.chainDensity(step)});
      let lambda = array<real, ${uint(this.modes.length)}>(${list(0)});
      let center = array<real, ${uint(this.modes.length)}>(${list(1)});`;
  }

  /** Entry i of v_a. The pressure's, which comes last, is 1. */
  vector(a: number, i: number): Splice {
    if (a === this.monomers - 1) return 1;
    return this.monomers === 2 ? [1, -1][i] : this.#entry(SYSTEM.length + a * (this.monomers + 2) + 2 + i);
  }

  /** v_a·u for each mode, and then the sum of u. */
  projected(values: readonly Splice[]): Wgsl[] {
    return values.map((_, a) => added(values.map((value, i) => wgsl`${this.vector(a, i)} * ${value}`)));
  }

  /** Σ_a x_a v_a */
  combined(amounts: readonly Splice[]): Wgsl[] {
    return amounts.map((_, i) => added(amounts.map((amount, a) => wgsl`${this.vector(a, i)} * ${amount}`)));
  }

  #stored(kind: "w" | "phi"): Wgsl[] {
    return range(this.monomers).map((at) => this.array(kind === "w" ? at : this.monomers + at));
  }

  /** The accepted ω_a and ω₊, or c_a and φ₊. */
  byMode(kind: "w" | "phi", point = "point"): Wgsl[] {
    const stored = range(this.monomers).map((at) => this.array(kind === "w" ? at : this.monomers + at, point));
    if (this.monomers === 2) return stored;
    return this.projected(stored).map((total) => kind === "w" ? wgsl`(${total} / ${this.monomers})` : total);
  }

  /** The accepted field or density of each monomer. */
  byMonomer(kind: "w" | "phi"): Wgsl[] {
    if (this.monomers > 2) return this.#stored(kind);
    return this.combined(this.#stored(kind)).map((total) => kind === "w" ? total : wgsl`(0.5 * ${total})`);
  }

  /** Statements that accept these ω_a and ω₊, and the density of each monomer. */
  accept(fields: readonly Splice[], densities: readonly Splice[]): Wgsl {
    const values = this.monomers === 2
      ? [...fields, ...this.projected(densities)]
      : [...this.combined(fields), ...densities];
    return wgsl`${values.map((value, place) => wgsl`${this.array(place)} = ${value};`)}`;
  }

  /** The place among the solver's unknowns of an exchange field that may be imaginary, or of the pressure. */
  unknown(mode: number): string {
    const first = this.monomers - 1 - this.dynamics.imaginary;
    return `${uint((mode - first) * this.layout.extent.size)} + point`;
  }

  mayBeImaginary(mode: number): boolean {
    return mode >= this.monomers - 1 - this.dynamics.imaginary;
  }
}

/** e·χe / 2n², the constant in H. */
export const uniformEnergy = (chiN: Mixture["chiN"]): number => sum(chiN.flat()) / (2 * chiN.length ** 2);
