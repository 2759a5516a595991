/**
 * Work on one Fourier mode. A field is kept as the modes û = ⟨u exp(−ik·r)⟩ of the mirrored mesh whose last frequency is
 * not negative. With r counted from the walls, a mode equals its mirror images up to a sign.
 */
import { range } from "../../../core/arrays.ts";
import { construct, define, type Splice, uint, type Wgsl, wgsl } from "../../../core/wgsl.ts";
import type { ModesJob } from "../../../fft/band.ts";
import { conjugate, times } from "../../../fft/butterflies.ts";
import { listOf, listType } from "../../../fft/pointwise.ts";
import { apply, difference, type Expression, number, product, sum } from "../../../formula/algebra.ts";
import { type ComplexParts, isZero } from "../../../formula/complex_parts.ts";
import { wallBit } from "../../field_mesh.ts";
import { FREQUENCIES, multiplierOf, type Wavevectors } from "../analysis/derivative.ts";
import type { EquationScope } from "../analysis/scope.ts";
import type { LinearTerm } from "../analysis/terms.ts";

/** What terms with the same source multiply it by. */
export function multiplierOfAll(terms: readonly LinearTerm[], modes: Wavevectors): ComplexParts {
  const part = (index: number): Expression =>
    sum(...terms.map(({ coefficient, derivative }) => product(coefficient, multiplierOf(derivative, modes)[index])));
  return [part(0), part(1)];
}

/** Builds the two functions of a {@linkcode ModesJob}. Code in either sees `system`, the frequencies `n` and `mode`. */
export class ModeCode {
  readonly #fetched = new Map<string, { type: "real" | "complex"; value: Wgsl; member: string }>();
  readonly #multipliers: Expression[] = [];
  readonly #statements: Splice[] = [];
  #names = 0;

  /** `inBand` is an expression for the index of the mode `n` in the band. */
  constructor(readonly scope: EquationScope, readonly inBand: string, readonly modes: Wavevectors) {}

  /** An evolving component at the index `mode`, after `steps` steps. Steps write two copies in turn. */
  stored(row: number, steps: Splice, mode = "mode"): Wgsl {
    const { evolving, mesh } = this.scope;
    const array = wgsl`(2u * system + (${steps}) % 2u) * ${uint(evolving.length)} + ${uint(row)}`;
    const buffer = define("modes", wgsl`var<storage, read_write> modes: array<complex>;`);
    return wgsl`${buffer}[(${array}) * ${uint(mesh.spectrum.size)} + ${mode}]`;
  }

  /** Loads a value before any work begins. */
  fetch(type: "real" | "complex", value: Wgsl): string {
    if (!this.#fetched.has(value.text)) {
      this.#fetched.set(value.text, { type, value, member: `m${this.#fetched.size}` });
    }
    return `fetched.${this.#fetched.get(value.text)!.member}`;
  }

  add(...statements: Splice[]): void {
    this.#statements.push(statements);
  }

  /** A variable that holds the sum of complex values. */
  sum(terms: readonly Splice[]): string {
    const name = `z${this.#names++}`;
    this.add(wgsl`var ${name} = ${terms.length === 0 ? "complex()" : terms.reduce((a, b) => wgsl`${a} + ${b}`)};`);
    return name;
  }

  /** The sum of terms, given the mode of each source. */
  combination(terms: readonly LinearTerm[], modeOf: (source: Expression) => Splice): string {
    const bySource = [...Map.groupBy(terms, ({ source }) => source.key).values()];
    return this.sum(bySource.map((own) => this.#multiplied(multiplierOfAll(own, this.modes), modeOf(own[0].source))));
  }

  /** Moves a mode's origin from the walls to the first point, half a cell away, or with the `sign` −1 back. */
  shifted(value: Splice, sign: number): Splice {
    const { walls, mirrored } = this.scope.mesh;
    if (walls.length === 0) return value;
    const angle = sum(...walls.map((axis) => {
      const n = FREQUENCIES[axis];
      const highest = mirrored[axis] / 2;
      return apply("choose", difference(n, number(highest)), product(number(Math.PI / 2 / highest), n), number(0));
    }));
    return this.#multiplied([apply("cos", angle), product(number(sign), apply("sin", angle))], value);
  }

  /**
   * The mean of a mode and its mirror images, as a field that changes sign in the walls `odd` must have them. `at` gives
   * a value for frequencies. Rounding breaks these symmetries, and the points would never see that part, nor stop its growth.
   */
  symmetrized(odd: number, at: (frequencies: string) => Wgsl): Wgsl {
    const { walls, mirrored, copies } = this.scope.mesh;
    const signIn = (axis: number, side: number): number => odd & wallBit(axis, side) ? -1 : 1;
    const last = "xyz"[mirrored.length - 1];
    const images = range(2 ** walls.length).map((subset) => {
      const flipped = walls.filter((_, index) => subset >> index & 1);
      // The highest mode is its own image, and was not shifted.
      const isHighest = (axis: number): string => `n.${"xyz"[axis]} == ${mirrored[axis] / 2}`;
      const signs = flipped.map((axis) => ` * real(select(1, -1, ${isHighest(axis)}) * ${signIn(axis, 0)})`);
      const flips = range(3).map((axis) => flipped.includes(axis) ? `select(-1, 1, ${isHighest(axis)})` : "1");
      const image = `(n * vec3i(${flips.join(", ")}))`;
      const negative = `${image}.${last} < 0`;
      const own = `select(${image}, -${image}, ${negative})`;
      const isEdge = `2 * n.${last} % ${mirrored.at(-1)} == 0`;
      const [value, opposite] = [own, `select(${own}, -${own}, ${isEdge})`].map((n) => at(n));
      return wgsl`${hermitian}(${value}, ${opposite}, ${isEdge}, ${negative})${signs.join("")}`;
    });
    // Over four copies, a field with unlike walls has only odd frequencies, and any other only even ones.
    const masks = walls.filter((axis) => copies[axis] === 4)
      .map((axis) => ` * real((n.${"xyz"[axis]} & 1) == ${Number(signIn(axis, 0) !== signIn(axis, 1))})`);
    return wgsl`((${images.reduce((a, b) => wgsl`${a} + ${b}`)}) * ${1 / images.length}${masks.join("")})`;
  }

  /** The job's functions. The work sees `meant` and `inputs` too, and gives these `outputs`. */
  functions(inputs: number, outputs: readonly Splice[]): Omit<ModesJob, "name"> {
    const { scope } = this;
    const index = scope.mesh.spectrum.indexAt("n");
    const modeAt = define("modeAt", wgsl`fn modeAt(n: vec3i) -> u32 { return ${index}; }`);
    const place = wgsl`let mode = ${modeAt}(n);\nlet inBand = ${this.inBand};`;
    if (this.#fetched.size === 0) this.fetch("real", wgsl`0.0`);
    const fetched = [...this.#fetched.values()];
    const fetch = define(
      "fetchMode",
      wgsl`
      struct Fetched { ${fetched.map(({ member, type }) => `${member}: ${type}`).join(", ")} }

      fn fetchMode(system: u32, n: vec3i) -> Fetched {
        ${place}
        return ${construct("Fetched", fetched.map(({ value }) => value))};
      }`,
    );
    const known = Object.fromEntries(FREQUENCIES.map(({ key }) => [key, `real(${key})`]));
    const multipliers = scope.function("multipliers", "n: vec3i", this.#multipliers, known);
    const parameters = `system: u32, n: vec3i, meant: bool, inputs: ${listType("complex", inputs)}, fetched: Fetched`;
    const work = define(
      "atMode",
      wgsl`
      fn atMode(${parameters}) -> ${listType("complex", outputs.length)} {
        ${place}
        let multipliers = ${multipliers}(system, vec2u(), n);
        ${this.#statements}
        return ${listOf("complex", outputs)};
      }`,
    );
    const fetches = fetched.reduce((count, { type }) => count + (type === "real" ? 1 : 2), 0);
    return { inputs, outputs: outputs.length, fetch, fetches, work };
  }

  #multiplied(multiplier: ComplexParts, value: Splice): Wgsl {
    const [re, im] = multiplier.map((part) => !isZero(part) && `multipliers[${this.#multipliers.push(part) - 1}]`);
    if (!im) return wgsl`${re || "0.0"} * ${value}`;
    return re ? wgsl`${times}(complex(${re}, ${im}), ${value})` : wgsl`${im} * ${conjugate}(${value}).yx`;
  }
}

const hermitian = define(
  "hermitian",
  wgsl`
  /// At an edge of the half spectrum the mode −k is kept too. A \`negative\` frequency is not kept, but its opposite is.
  fn hermitian(value: complex, opposite: complex, edge: bool, negative: bool) -> complex {
    let mean = select(value, 0.5 * (value + ${conjugate}(opposite)), edge);
    return select(mean, ${conjugate}(mean), negative);
  }`,
);
