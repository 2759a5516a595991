/** Partial differential equations as a stage: ∂u/∂t = L u + N(u), stepped by exponential Runge-Kutta. */
import { checkOptions, numberIn, satisfying, z } from "../../core/options.ts";
import { type Param, param, steadyParam } from "../../core/parameters.ts";

/**
 * What holds at the two walls of an axis: no flux or a fixed value, for both walls or as a pair for the lower and the
 * upper one. A value is a number or a sweep.
 */
export type WallCondition = "noFlux" | Param | readonly ["noFlux" | Param, "noFlux" | Param];

/** For each axis that ends in walls, the condition of all fields, or that of each field by name. */
export type EquationWalls = Readonly<
  Partial<Record<"x" | "y" | "z", WallCondition | Readonly<Record<string, WallCondition>>>>
>;

/** Options for {@linkcode equation}. */
export interface EquationOptions {
  /**
   * ∂u/∂t for each field that changes. A formula knows the fields, `params`, `x`, `y`, `z`, `t` and `noise`, and the
   * operators `dx`, `dy`, `dz`, `lap`, `invlap`, `grad`, `div`, `curl`, `advect` and `project`.
   */
  readonly rates: Readonly<Record<string, string>>;
  /** Formulas by name, for use in the rates, in each other and in observers. */
  readonly where?: Readonly<Record<string, string>>;
  /** Named numbers, sweeps, ramps and knobs. */
  readonly params?: Readonly<Record<string, Param>>;
  /** The order of the Runge-Kutta method, which is also how often a step evaluates the nonlinear terms. Default 4. */
  readonly order?: 1 | 2 | 4;
  /** The share of the modes along each axis that take part in products. By default two thirds, or half for cubic and higher terms. */
  readonly dealias?: number | false;
  /** Axes that are left out are periodic. */
  readonly walls?: EquationWalls;
}

/** Made by {@linkcode equation}. */
export interface Equation extends EquationOptions {
  /** The function that made it. */
  readonly name: "equation";
  /** Its named formulas. */
  readonly where: Readonly<Record<string, string>>;
  /** Its parameters, by name. */
  readonly params: Readonly<Record<string, Param>>;
  /** The order of its Runge-Kutta method. */
  readonly order: 1 | 2 | 4;
  /** The share of the modes that take part in products, if it was given. */
  readonly dealias?: number;
}

const suitsWall = (value: unknown): boolean => value === "noFlux" || steadyValue.safeParse(value).success;
const steadyValue = steadyParam();

export function isWallCondition(value: unknown): value is WallCondition {
  return suitsWall(value) || (Array.isArray(value) && value.length === 2 && value.every(suitsWall));
}

const wall = satisfying<EquationWalls["x"]>(
  '"noFlux", a value, a pair of those, or one of those for each field by name',
  (value) => isWallCondition(value) || (value?.constructor === Object && Object.values(value).every(isWallCondition)),
).optional();

const formulas = z.record(z.string(), z.string());
const share = numberIn({ what: "false, or a number above 0 and at most 1", has: (x) => x > 0 && x <= 1 });

/**
 * Solves ∂u/∂t = `rates`. The linear terms are found and integrated exactly, and products are dealiased.
 *
 * @example The Kuramoto-Sivashinsky equation
 * ```ts
 * import { equation, field } from "../../../mod.ts";
 *
 * await using flame = await field({
 *   grid: { points: [32], box: [22] },
 *   state: { u: (x) => Math.cos(2 * Math.PI * x / 22) },
 *   stages: [equation({ rates: { u: "-u * dx(u) - lap(u) - lap(lap(u))" }, order: 2 })],
 *   dt: 0.1,
 * });
 * await flame.run(10);
 * ```
 */
export function equation(options: EquationOptions): Equation {
  const checked = checkOptions("equation", {
    rates: formulas.refine((rates) => Object.keys(rates).length > 0, "must hold the rate of at least one field"),
    where: formulas.default({}),
    params: z.record(z.string(), param()).default({}),
    order: z.literal([1, 2, 4]).default(4),
    dealias: z.preprocess((value) => value === false ? 1 : value, share).optional(),
    walls: z.strictObject({ x: wall, y: wall, z: wall }).optional(),
  }, options);
  return { name: "equation", ...checked };
}
