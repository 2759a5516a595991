/** Products of the basic operators, and what they multiply a Fourier mode by. */
import { sum as total } from "../../../core/arrays.ts";
import { apply, difference, type Expression, number, power, product, sum, symbol } from "../../../formula/algebra.ts";
import type { ComplexParts } from "../../../formula/complex_parts.ts";
import { bothWalls } from "../../field_mesh.ts";
import { SLOPES } from "./operators.ts";

/** ∂ₓᵃ ∂ᵧᵇ ∂zᶜ (∇²)ᵈ, where d can be negative. */
export interface Derivative {
  readonly orders: readonly number[];
  readonly laplacians: number;
  /** Whether it holds an inverse Laplacian, which drops the mean. */
  readonly inverts: boolean;
}

export const IDENTITY: Derivative = { orders: [0, 0, 0], laplacians: 0, inverts: false };

export const derivativeKey = ({ orders, laplacians, inverts }: Derivative): string =>
  `${orders} ${laplacians} ${inverts}`;

export const isIdentity = (derivative: Derivative): boolean => derivativeKey(derivative) === derivativeKey(IDENTITY);

export function followedBy(derivative: Derivative, op: string): Derivative {
  if (op === "lap") return { ...derivative, laplacians: derivative.laplacians + 1 };
  if (op === "invlap") return { ...derivative, laplacians: derivative.laplacians - 1, inverts: true };
  return { ...derivative, orders: derivative.orders.map((order, axis) => order + Number(op === SLOPES[axis])) };
}

export const totalOrder = ({ orders, laplacians }: Derivative): number => total(orders) + 2 * laplacians;

/** The walls, had all axes any, in which it turns an even function into an odd one. */
export const oddWallsOf = ({ orders }: Derivative): number =>
  total(orders.map((order, axis) => order % 2 * bothWalls(axis)));

/** The whole numbers that tell a mode. */
export const FREQUENCIES: readonly Expression[] = [..."xyz"].map((axis) => symbol(`n.${axis}`, true));

/** The modes of a periodic mesh. */
export interface Wavevectors {
  /** The lowest wavenumber along each axis. */
  readonly units: readonly Expression[];
  /** Where a mesh cannot tell k from −k, an odd derivative is zero. These are such frequencies, for any axes. */
  readonly ambiguous: readonly (number | undefined)[];
}

export function multiplierOf(derivative: Derivative, modes: Wavevectors): ComplexParts {
  const { orders, laplacians, inverts } = derivative;
  const k = modes.units.map((unit, axis) => product(unit, FREQUENCIES[axis]));
  const k2 = sum(...k.map((component) => power(component, 2)));
  const unless = (test: Expression, value = number(1)): Expression => apply("choose", test, value, number(0));
  const slopes = k.map((component, axis) => {
    const highest = orders[axis] % 2 === 1 ? modes.ambiguous[axis] : undefined;
    const kept = highest === undefined ? number(1) : unless(difference(FREQUENCIES[axis], number(highest)));
    return product(power(component, orders[axis]), kept);
  });
  const quarterTurns = totalOrder(derivative);
  const size = product(
    number(quarterTurns & 2 ? -1 : 1),
    ...slopes,
    inverts ? unless(k2, power(k2, laplacians)) : power(k2, laplacians),
  );
  return quarterTurns & 1 ? [number(0), size] : [size, number(0)];
}
