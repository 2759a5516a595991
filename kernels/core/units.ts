/** The units of what is measured, from those of length, time and energy. They only label figures: nothing is converted. */
import type { Observer } from "./observer.ts";

/** The names of a simulation's units, as far as they are known. */
export interface BaseUnits {
  /** Such as `"σ"` or `"Å"`. */
  readonly length?: string;
  /** Such as `"τ"` or `"ps"`. */
  readonly time?: string;
  /** Such as `"ε"` or `"eV"`. Temperatures are energies too. */
  readonly energy?: string;
}

/** Units by the name of a column or an axis. `"g.r"` is the entry or the axis `r` of the column `g`. */
export type UnitNames = Readonly<Record<string, string>>;

/** What a model knows of its units. */
export interface ModelUnits extends BaseUnits {
  readonly dimension?: number;
}

/** R₀ is the size of the reference chain. */
export const POLYMER_UNITS: BaseUnits = { length: "R₀", energy: "kT" };

/** For an array on a polymer's mesh. */
export const POLYMER_MESH: UnitNames = { x: "R₀", y: "R₀", z: "R₀" };

/** The powers of the base units. `volume` stands for as many lengths as space has dimensions. */
type Powers = Partial<Record<keyof BaseUnits | "volume", number>>;

const LENGTH = { length: 1 };
const ENERGY = { energy: 1 };
const SPEED = { length: 1, time: -1 };
const FORCE = { energy: 1, length: -1 };
const PRESSURE = { energy: 1, volume: -1 };
const DENSITY = { volume: -1 };
const WAVENUMBER = { k: { length: -1 } };
const PLACE = { x: LENGTH, y: LENGTH, z: LENGTH };

/** By the name that `read`, a picture's `color`, a sweep or a column of the library has for them. */
const QUANTITIES: Record<string, Powers> = {
  ...{ ...PLACE, position: LENGTH, unwrapped: LENGTH, displacement: LENGTH, cutoff: LENGTH, msd: { length: 2 } },
  ...{ time: { time: 1 }, dt: { time: 1 }, velocity: SPEED, speed: SPEED, force: FORCE, pressure: PRESSURE },
  ...{ energy: ENERGY, kinetic: ENERGY, virial: ENERGY, torque: ENERGY, kT: ENERGY },
};

/** For each observer: its `value`, and its entries and axes by their names. */
const OBSERVED: Record<string, Record<string, Powers>> = {
  ...Object.fromEntries(
    ["potentialEnergy", "kineticEnergy", "totalEnergy", "conservedEnergy", "temperature", "rotationalTemperature"]
      .concat("hamiltonian", "hillFreeEnergy").map((name) => [name, { value: ENERGY }]),
  ),
  pressure: { value: PRESSURE },
  pressureTensor: { value: PRESSURE },
  surfaceTension: { value: { ...PRESSURE, length: 1 } },
  momentum: { value: { energy: 1, time: 1, length: -1 } },
  wallForce: { value: FORCE },
  volume: { value: { volume: 1 } },
  boxEdges: { value: LENGTH },
  domainSize: { value: LENGTH },
  meanSquaredDisplacement: { value: { length: 2 } },
  velocityAutocorrelation: { value: { length: 2, time: -2 } },
  radiusOfGyration: { radius: LENGTH, endToEnd: LENGTH, radiusSquared: { length: 2 }, endToEndSquared: { length: 2 } },
  radialDistribution: { r: LENGTH },
  velocityCorrelation: { r: LENGTH },
  structureFactor: WAVENUMBER,
  powerSpectrum: WAVENUMBER,
  selfIntermediateScattering: WAVENUMBER,
  densityHistogram: { density: DENSITY },
  meshValues: PLACE,
  particleProfile: PLACE,
  densityProfile: { ...PLACE, value: DENSITY },
  velocityProfile: { ...PLACE, value: SPEED },
  temperatureProfile: { ...PLACE, value: ENERGY },
  pressureProfile: { ...PLACE, value: PRESSURE },
};

export const OBSERVERS_WITH_UNITS: readonly string[] = Object.keys(OBSERVED);

const raised = (power: number): string =>
  power === 1 ? "" : [...`${power}`].map((k) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(k)]).join("");

const bracketed = (name: string): string => /[ /]/.test(name) ? `(${name})` : name;

/** Such as "ε/σ³", or nothing if a unit that it needs is not known. */
export function unitOf(base: ModelUnits, { volume = 0, energy = 0, length = 0, time = 0 }: Powers): string | undefined {
  const powers = [[base.energy, energy], [base.length, length + volume * (base.dimension ?? 3)], [
    base.time,
    time,
  ]] as const;
  if (powers.some(([name, power]) => power !== 0 && !name)) return;
  const factors = powers.filter(([, power]) => power !== 0);
  if (factors.length === 1 && factors[0][1] === 1) return factors[0][0];
  const [above, below] = [1, -1].map((side) =>
    factors.filter(([, power]) => side * power > 0).map(([name, power]) => bracketed(name!) + raised(side * power))
      .join(" ")
  );
  return below ? `${above || 1}/${below.includes(" ") ? `(${below})` : below}` : above;
}

function known(base: ModelUnits, powers: Record<string, Powers>): UnitNames {
  return Object.fromEntries(
    Object.entries(powers).map(([name, own]) => [name, unitOf(base, own)]).filter(([, unit]) => unit),
  );
}

/** Those of the quantities with these names. A component, such as "velocity.x", has that of its vector. */
export function quantityUnits(base: ModelUnits, names: readonly string[]): UnitNames {
  const powers = names.map((name) => [name, name.replace(/\.[xyz]$/, "")]).filter(([, own]) =>
    Object.hasOwn(QUANTITIES, own)
  );
  return known(base, Object.fromEntries(powers.map(([name, own]) => [name, QUANTITIES[own]])));
}

/** That of an observer's `value`, and those of its entries and axes. */
export function observedUnits(base: ModelUnits, { name, settings }: Observer): UnitNames {
  if (name !== "perParticle") return Object.hasOwn(OBSERVED, name) ? known(base, OBSERVED[name]) : {};
  const unit = quantityUnits(base, [settings as string])[settings as string];
  // A plot takes the components of vectors for its axes.
  return unit ? { value: unit, x: unit, y: unit, z: unit } : {};
}

/** Those of a log with these `keys` and observers. */
export function logUnits(base: ModelUnits, keys: readonly string[], observers: Record<string, Observer>): UnitNames {
  const measured = Object.entries(observers).flatMap(([column, observer]) =>
    Object.entries(observedUnits(base, observer)).map((
      [part, unit],
    ) => [part === "value" ? column : `${column}.${part}`, unit])
  );
  return { ...quantityUnits(base, keys), ...Object.fromEntries(measured) };
}

/** A label such as "time [τ]". */
export const withUnit = (name: string, unit?: string): string => name && unit ? `${name} [${unit}]` : name;
