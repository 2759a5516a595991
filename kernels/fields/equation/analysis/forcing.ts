/** The forcing of an equation: the terms of its rates that vary in space where the evolving fields and the noise are zero. */
import { apply, type Expression, number, partsOf, product, rewritten } from "../../../formula/algebra.ts";
import { isZero } from "../../../formula/complex_parts.ts";
import { bothWalls } from "../../field_mesh.ts";
import { BASIC_OPERATORS, SLOPES, withVaryingDerivatives } from "./operators.ts";
import { type EquationScope, isNoise } from "./scope.ts";
import { WALL_DISTANCES } from "./walls.ts";

export interface Forcing {
  /** The field in whose rate it stands. */
  readonly field: string;
  /** The term without its derivatives, and without its amplitude, which may be zero at first. */
  readonly pattern: Expression;
  /** The walls in which it changes sign. */
  readonly odd: number;
}

export function forcingsOf(scope: EquationScope): Forcing[] {
  const evolves = (part: Expression): boolean =>
    isNoise(part) || scope.evolving.some(({ symbol }) => symbol.key === part.key);
  const isGiven = ({ key, value }: Expression): boolean =>
    Number.isFinite(Math.fround(value)) && !WALL_DISTANCES.some((distance) => distance.key === key);
  const atZero = (whole: Expression): Expression =>
    rewritten(whole, (part) => {
      if (evolves(part)) return number(0);
      if (!BASIC_OPERATORS.includes(part.op)) return;
      const operand = atZero(part.args[0]);
      return isZero(operand) ? operand : withVaryingDerivatives(apply(part.op, operand));
    });
  function within(term: Expression, field: string, odd: number): Forcing[] {
    const { op, args } = term;
    // The inverse Laplacian leaves little of short waves anyway.
    if (!term.varies || op === "invlap") return [];
    const varying = args.filter(({ varies }) => varies);
    if (SLOPES.includes(op)) return within(args[0], field, odd ^ bothWalls(SLOPES.indexOf(op)));
    if (op === "sum" || op === "lap" || (op === "product" && varying.length === 1)) {
      return varying.flatMap((part) => within(part, field, odd));
    }
    if (partsOf(term).some(evolves)) return op === "product" ? within(atZero(term), field, odd) : [];
    if (!partsOf(term).every(isGiven)) return [];
    return [{ field, pattern: op === "product" ? product(...varying) : term, odd }];
  }
  return scope.rates().flatMap((rate, row) => within(rate, scope.evolving[row].field, scope.evolving[row].odd));
}
