import { isParam } from "../../core/parameters.ts";
import type { BaseUnits, ModelUnits } from "../../core/units.ts";
import { type Coefficient, isMatrix } from "../stage/coefficient.ts";
import type { Stage } from "../stage/stage.ts";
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

function lengthUnit({ sigma, diameter }: Stage["params"]): string | undefined {
  if (sigma !== undefined) return isOne(sigma) ? "σ" : undefined;
  if (diameter === 2) return "a";
  return isOne(diameter) ? "d" : undefined;
}

/** τ is σ √(m / ε), or without inertia σ² γ / ε, so it needs m or γ at 1. Swimmers of speed 1 need neither. */
function timeUnit(
  { start, stages, integrator, state, mass }: System,
  length: string,
  energy?: string,
): string | undefined {
  const drag = state.has("velocity") ? start.massByType?.[0] ?? (mass.equal && mass.least) : integrator.params.friction;
  if (energy && drag === 1) return "τ";
  return stages.some(({ role, params }) => role === "propulsion" && params.speed === 1) ? `${length}/v₀` : undefined;
}

/**
 * Those of the file that the start came from. Or else they are reduced units, where the first pair force with a size has
 * its σ, its diameter d or its radius a at 1, and its ε too.
 */
export function particleUnits(system: System): ModelUnits {
  const { start, stages, dimension } = system;
  const ofFile = OF_FILES[start.given.units as string];
  if (ofFile) return { ...ofFile, dimension };
  const { params = {} } = stages.find(({ pair, params }) => pair && ("sigma" in params || "diameter" in params)) ?? {};
  const length = lengthUnit(params);
  const energy = isOne(params.epsilon) ? "ε" : undefined;
  return { length, energy, time: length && timeUnit(system, length, energy), dimension };
}
