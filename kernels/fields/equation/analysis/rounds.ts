/**
 * The transforms that evaluate formulas. In a round, linear combinations of modes become factors at the points, and
 * products of those go back to modes. A product under a derivative inside another product takes an earlier round.
 */
import { range } from "../../../core/arrays.ts";
import {
  apply,
  type Expression,
  onceEach,
  partsOf,
  product,
  rewritten,
  sum,
  symbol,
} from "../../../formula/algebra.ts";
import { bothWalls } from "../../field_mesh.ts";
import { derivativeKey, isIdentity, oddWallsOf, totalOrder } from "./derivative.ts";
import { BASIC_OPERATORS } from "./operators.ts";
import type { EquationScope } from "./scope.ts";
import { evaluated, type LinearTerm, plainTerm, termsIn } from "./terms.ts";

/** An array that is transformed. */
export interface Transformed {
  readonly symbol: Expression;
  /** The walls in which it changes sign. */
  readonly odd: number;
  /** The first round in which it can be had. */
  readonly round: number;
}

export interface Factor extends Transformed {
  /** Their sources are evolving components and products. */
  readonly terms: readonly LinearTerm[];
}

export interface Product extends Transformed {
  /** In factors, and in what is known at a point anyway. */
  readonly value: Expression;
}

export interface TransformRound {
  readonly factors: readonly Factor[];
  readonly products: readonly Product[];
}

export class TransformRounds {
  readonly termsOf: (whole: Expression) => LinearTerm[];
  readonly #factors = new Map<string, Factor>();
  readonly #products = new Map<string, Product>();
  /** Components, factors and products, by the keys of their symbols. */
  readonly #known = new Map<string, Transformed>();
  readonly #walls: number;

  constructor(readonly scope: EquationScope) {
    this.termsOf = termsIn(scope);
    this.#walls = scope.mesh.walls.reduce((mask, axis) => mask | bothWalls(axis), 0);
    for (const { symbol, odd } of scope.evolving) this.#known.set(symbol.key, { symbol, odd, round: 0 });
  }

  get products(): Product[] {
    return [...this.#products.values()];
  }

  /** The factors and the products of each round. */
  get all(): TransformRound[] {
    const count = Math.max(0, ...this.products.map(({ round }) => round + 1));
    return range(count).map((round) => {
      const products = this.products.filter((product) => product.round === round);
      return { products, factors: this.factorsIn(products.map(({ value }) => value)) };
    });
  }

  factorsIn(values: readonly Expression[]): Factor[] {
    const used = new Set(values.flatMap(partsOf).map(({ key }) => key));
    return [...this.#factors.values()].filter(({ symbol }) => used.has(symbol.key));
  }

  /** The order of the highest derivative that the terms take of the `components`, or −∞ if they hold none of those. */
  orderIn(terms: readonly LinearTerm[], components: readonly Expression[]): number {
    const orderOf = ({ key }: Expression): number => {
      if (components.some((component) => component.key === key)) return 0;
      const values = this.products.filter(({ symbol }) => symbol.key === key).map(({ value }) => value);
      return this.orderIn(this.factorsIn(values).flatMap((factor) => factor.terms), components);
    };
    return Math.max(...terms.map(({ derivative, source }) => totalOrder(derivative) + orderOf(source)));
  }

  /** The walls in which a derivative turns the sign. */
  turnedBy({ derivative }: LinearTerm): number {
    return oddWallsOf(derivative) & this.#walls;
  }

  isComponent({ key }: Expression): boolean {
    return this.scope.evolving.some(({ symbol }) => symbol.key === key);
  }

  /** The walls in which a formula in factors or components changes sign. Where it is neither, it counts as even. */
  readonly oddWalls = onceEach<number>(({ op, args, value, key }, of) => {
    if (op === "symbol") return this.#known.get(key)?.odd ?? 0;
    if (op === "product") return args.map(of).reduce((a, b) => a ^ b);
    if (op === "sum") return args.map(of).reduce((a, b) => a & b);
    return (op === "power" && Math.abs(value) % 2 === 1) || ["sin", "sinh", "tanh"].includes(op) ? of(args[0]) : 0;
  });

  /** The symbol for the modes of a formula in factors, which continues beyond the walls as `odd` says. */
  product(value: Expression, odd: number): Expression {
    const round = Math.max(0, ...this.factorsIn([value]).map(({ round }) => round));
    return this.#entered(this.#products, `${odd} ${value.key}`, "product", { value, odd, round });
  }

  /** The formula with factors in the place of components and derivatives. */
  readonly inFactors = (whole: Expression): Expression =>
    rewritten(whole, (part) => {
      if (this.isComponent(part)) return this.#factor([plainTerm(part)]);
      if (BASIC_OPERATORS.includes(part.op)) return this.#combined(part);
      if (part.op !== "sum" || !part.args.some((term) => this.#isMultiple(term, false))) return;
      // A sum of derivatives takes one transform.
      const linear = part.args.filter((term) => this.#isMultiple(term, true));
      const others = part.args.filter((term) => !linear.includes(term));
      return sum(this.#combined(apply("sum", ...linear)), ...others.map(this.inFactors));
    });

  /** Whether it is a constant times a derivative, or else times a component if those count. */
  #isMultiple(term: Expression, orComponent: boolean): boolean {
    const factors = (term.op === "product" ? term.args : [term])
      .filter((factor) => factor.varies || this.scope.dependsOnTime(factor));
    if (factors.length !== 1) return false;
    return BASIC_OPERATORS.includes(factors[0].op) || (orComponent && this.isComponent(factors[0]));
  }

  #combined(linear: Expression): Expression {
    const local: Expression[] = [];
    const spectral: LinearTerm[] = [];
    for (const term of this.termsOf(linear).flatMap(evaluated)) {
      if (this.isComponent(term.source)) {
        spectral.push(term);
        continue;
      }
      const value = this.inFactors(term.source);
      if (isIdentity(term.derivative)) local.push(product(term.coefficient, value));
      else spectral.push({ ...term, source: this.product(value, this.oddWalls(value)) });
    }
    const bySymmetry = Map.groupBy(spectral, (term) => this.#oddWallsOf(term));
    return sum(...local, ...[...bySymmetry.values()].map((terms) => this.#factor(terms)));
  }

  #oddWallsOf(term: LinearTerm): number {
    return this.oddWalls(term.source) ^ this.turnedBy(term);
  }

  #factor(terms: readonly LinearTerm[]): Expression {
    const keys = terms.map((term) => `${term.coefficient.key} ${derivativeKey(term.derivative)} ${term.source.key}`);
    const rounds = terms.map(({ source }) => this.isComponent(source) ? 0 : this.#known.get(source.key)!.round + 1);
    const factor = { terms, odd: this.#oddWallsOf(terms[0]), round: Math.max(...rounds) };
    return this.#entered(this.#factors, keys.sort().join(), "factor", factor);
  }

  #entered<T extends Transformed>(
    list: Map<string, T>,
    key: string,
    kind: string,
    entry: Omit<T, "symbol">,
  ): Expression {
    if (!list.has(key)) list.set(key, { ...entry, symbol: symbol(`#${kind}${list.size}`, true) } as T);
    const own = list.get(key)!;
    this.#known.set(own.symbol.key, own);
    return own.symbol;
  }
}
