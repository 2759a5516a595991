/** Directions in formulas, and the forces and torques that follow from an energy that depends on them. */
import { range } from "../../../core/arrays.ts";
import type { Random } from "../../../core/host_random.ts";
import { construct, type Wgsl, wgsl } from "../../../core/wgsl.ts";
import { dependsOn, type Expression, negative, product, rewritten, sum, symbol } from "../../../formula/algebra.ts";
import type { Code } from "../../../formula/code.ts";
import { gradient } from "../../../formula/gradient.ts";
import type { Operator, Vector } from "../../../formula/operators.ts";
import { inSpace, toSpace } from "../../rotation/quaternions.ts";

export type PairEnd = "p" | "q";

const vectorSymbol = (name: string, dimension: number): Vector =>
  range(dimension).map((k) => symbol(`${name}.${"xyz"[k]}`, true));

/** The rows of a rotation matrix, made of three turns in the coordinate planes. */
function randomAxes(dimension: number, random: Random): number[][] {
  const axes = range(dimension).map((k) => range(dimension).map((a) => Number(a === k)));
  for (const a of range(3).map((turn) => turn % (dimension - 1))) {
    const angle = 2 * Math.PI * random.uniform();
    const [c, s] = [Math.cos(angle), Math.sin(angle)];
    for (const axis of axes) [axis[a], axis[a + 1]] = [c * axis[a] - s * axis[a + 1], s * axis[a] + c * axis[a + 1]];
  }
  return axes;
}

export class Directions {
  /** The unit vector from `p` to `q`. */
  readonly n: Vector;

  constructor(readonly dimension: number) {
    this.n = vectorSymbol("_n", dimension);
  }

  /** One of a particle's own axes, in space. The first is its heading. */
  axis(end: PairEnd, k: number): Vector {
    return vectorSymbol(k === 0 ? `${end}.heading` : `_${end}Axis${k}`, this.dimension);
  }

  /** The function that turns a vector which is fixed in the particle into space. */
  body(end: PairEnd): Operator {
    const { dimension } = this;
    return {
      takes: ["vector"],
      make: (v: Vector) =>
        v.length < dimension || v.length > 3
          ? `a vector in a body has ${dimension} components, not ${v.length}`
          : range(dimension).map((a) => sum(...range(dimension).map((k) => product(v[k], this.axis(end, k)[a])))),
    };
  }

  #usedAxes(U: Expression, end: PairEnd): number[] {
    return range(this.dimension).filter((k) => this.axis(end, k).some((part) => dependsOn(U, part)));
  }

  /** Whether the energy depends on any direction. */
  matter(U: Expression): boolean {
    return this.n.some((part) => dependsOn(U, part)) ||
      this.#usedAxes(U, "p").length + this.#usedAxes(U, "q").length > 0;
  }

  /** The same expression as the other particle sees it: their axes change places, and n turns round. */
  swapped(whole: Expression): Expression {
    const replacements = new Map(this.n.map((part) => [part.key, negative(part)]));
    for (const k of range(this.dimension)) {
      const [own, other] = [this.axis("p", k), this.axis("q", k)];
      own.forEach((part, a) => replacements.set(part.key, other[a]).set(other[a].key, part));
    }
    return rewritten(whole, ({ key }) => replacements.get(key));
  }

  /** Values for the symbols of n and of both particles' axes, all turned at random. */
  randomValues(random: Random): Record<string, number> {
    const axesOf = (end: PairEnd): Vector[] => range(this.dimension).map((k) => this.axis(end, k));
    return Object.fromEntries([[this.n], axesOf("p"), axesOf("q")].flatMap((vectors) => {
      const axes = randomAxes(this.dimension, random);
      return vectors.flatMap((vector, k) => vector.map(({ key }, a) => [key, axes[k][a]]));
    }));
  }

  /** The state that the energy needs of the other particle. */
  reads(U: Expression): string[] {
    return [...new Set(this.#usedAxes(U, "q").map((k) => k === 0 ? "heading" : "orientation"))];
  }

  /** Statements that declare the axes. */
  declarations(U: Expression): Wgsl[] {
    return (["p", "q"] as const).flatMap((end) =>
      this.#usedAxes(U, end).filter(Boolean).map((k) => {
        const unit = construct("vec3f", range(3).map((own) => Number(own === k)));
        return wgsl`let _${end}Axis${`${k}`} = ${toSpace}(${end}.orientation, ${unit});`;
      })
    );
  }

  /**
   * The slopes of the energy by the `coordinates`, and a statement that adds the torque on `p`. Turning by δφ takes an
   * axis a to a + δφ × a, so the torque is −Σ a × ∂U/∂a.
   */
  derive(U: Expression, coordinates: readonly Expression[], code: Code): { slopes: Wgsl[]; torque: Wgsl[] } {
    const { dimension } = this;
    const axes = this.#usedAxes(U, "p").map((k) => this.axis("p", k));
    const all = gradient(U, [...coordinates, ...axes.flat()]).map(code.of);
    const vector = (parts: readonly Wgsl[]): Wgsl => inSpace(dimension, construct("vec", parts));
    const torque = axes.map((axis, at) => {
      const slope = all.slice(coordinates.length + at * dimension).slice(0, dimension);
      return wgsl`p.torque -= cross(${vector(axis.map(code.of))}, ${vector(slope)});`;
    });
    return { slopes: all.slice(0, coordinates.length), torque };
  }
}
