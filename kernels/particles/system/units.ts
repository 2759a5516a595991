import { isParam } from "../../core/parameters.ts";
import type { BaseUnits, ModelUnits } from "../../core/units.ts";
import { type Coefficient, isMatrix } from "../stage/coefficient.ts";
import type { System } from "./system.ts";

/** LAMMPS's systems of units. */
const OF_FILES: Record<string, BaseUnits> = {
  real: { length: "Å", time: "fs", energy: "kcal/mol" },
  metal: { length: "Å", time: "ps", energy: "eV" },
  si: { length: "m", time: "s", energy: "J" },
  cgs: { length: "cm", time: "s", energy: "erg" },
  electron: { length: "bohr", time: "fs", energy: "hartree" },
  micro: { length: "µm", time: "µs", energy: "pg µm² µs⁻²" },
  nano: { length: "nm", time: "ns", energy: "ag nm² ns⁻²" },
};

/** A mixture is measured by its first type. */
function isOne(value?: Coefficient): boolean {
  return value !== undefined && (isParam(value) ? value : isMatrix(value) && value[0][0]) === 1;
}

/**
 * Those of the file that the start came from. Or else they are reduced units, where the first pair force with a size has
 * that at 1, and its ε too. τ is σ √(m / ε), or without inertia σ² γ / ε, so it needs m or γ at 1 as well.
 */
export function particleUnits({ start, stages, integrator, state, mass, dimension }: System): ModelUnits {
  const ofFile = OF_FILES[start.given.units as string];
  if (ofFile) return { ...ofFile, dimension };
  const { params = {} } = stages.find(({ pair, params }) => pair && ("sigma" in params || "diameter" in params)) ?? {};
  const { sigma, diameter, epsilon } = params as Record<string, Coefficient | undefined>;
  const size = sigma === undefined ? "d" : "σ";
  const length = isOne(sigma ?? diameter) ? size : undefined;
  const energy = isOne(epsilon) ? "ε" : undefined;
  const drag = state.has("velocity") ? start.massByType?.[0] ?? (mass.equal && mass.least) : integrator.params.friction;
  return { length, energy, time: length && energy && drag === 1 ? "τ" : undefined, dimension };
}
