/** What observers see of a melt. */
import { product, range, sum } from "../../../../kernels/core/arrays.ts";
import { InputError } from "../../../../kernels/core/errors.ts";
import type { Observer } from "../../../../kernels/core/observer.ts";
import { type Wgsl, wgsl } from "../../../../kernels/core/wgsl.ts";
import type { MeshRecipe } from "../../../../kernels/fields/observers.ts";
import { MeltFields, RESCALING, uniformEnergy } from "../../../../kernels/polymers/melt/fields.ts";
import { compositionOf, sizeOf } from "../../../../kernels/polymers/mixture.ts";
import type { Point } from "../../../../kernels/shapes/vectors.ts";
import type { Workspace } from "../../../gpu/workspace.ts";
import { type Probe, recipeFor } from "../../../run/model.ts";
import { type MeshReading, probeMesh } from "../../fields/probes.ts";
import { padded } from "./setup.ts";
import type { MeltSolver } from "./solver.ts";

/** The fields that formulas can name. */
export function symbolsOf({ fields, setup, meanPressure }: MeltSolver): Record<string, Wgsl> {
  const { names } = setup.recipe;
  const symbols: Record<string, Wgsl> = {};
  for (const kind of ["w", "phi"] as const) {
    const whole = (value: Wgsl): Wgsl => kind === "w" ? wgsl`(${value} + ${meanPressure})` : value;
    const [byMode, byMonomer] = [fields.byMode(kind), fields.byMonomer(kind).map(whole)];
    symbols[`${kind}Minus`] = byMode[0];
    symbols[`${kind}Plus`] = whole(byMode.at(-1)!);
    // A and B stand for the first two monomers, unless a monomer has that name.
    [symbols[`${kind}A`], symbols[`${kind}B`]] = byMonomer;
    names.forEach((name, i) => symbols[kind + name] = byMonomer[i]);
  }
  return symbols;
}

/** What the accepted summary in `values` says of a system at `step`, in this box. */
export function saddleValues(
  solver: MeltSolver,
  values: ArrayLike<number>,
  system: number,
  step: number,
  box: Point,
): { lnQ: number[]; fractions: number[]; H: number; error: number; evaluations: number } {
  const { setup, fields: { summary, layout }, propagators, meanPressure } = solver;
  const known = Object.fromEntries(summary.map((name, at) => [name, values[summary.length + at]]));
  const { timetables, systems } = layout.setup;
  const row = Math.floor(system * timetables.length / systems);
  const { species } = timetables[row].mixture;
  const entries = species.flatMap((_, p) => {
    const [total, rescalings, fraction] = ["total", "rescalings", "fraction"].map((name) =>
      known[MeltFields.ofSpecies(name, p)]
    );
    return [total / setup.N, -RESCALING * rescalings, fraction, 0];
  });
  const found = propagators.partitions.decode(row, solver.surroundings, entries);
  const lnQ = species.map((molecule, p) => {
    const [first, second] = compositionOf(molecule);
    return found[p].lnQ + sizeOf(molecule) * (known.wPlus - known.shift * (first - second));
  });
  const fractions = found.map(({ fraction }) => fraction);
  // At fixed μ, the term of a species is −exp(μ) Q/α.
  const ideal = sum(
    species.map((molecule, p) => fractions[p] / sizeOf(molecule) * (molecule.mu === undefined ? lnQ[p] : 1)),
  );
  const chiN = setup.bareChiN(system, step, box);
  const exchange = known.exchangeEnergy ?? (chiN[0][1] && known.wMinusSquared / chiN[0][1]);
  const H = exchange - ideal - known.pressure - meanPressure + uniformEnergy(chiN);
  return { lnQ, fractions, H, error: known.error, evaluations: known.evaluations };
}

function saddleReading(solver: MeltSolver, recipe: Extract<MeshRecipe, { kind: "saddle" }>): MeshReading {
  const { setup, buffers, fields } = solver;
  const { quantity, species = 0 } = recipe;
  if (species >= fields.layout.species) {
    throw new InputError(`species is ${species}, and those of the melt go from 0 to ${fields.layout.species - 1}`);
  }
  if (quantity === "order") {
    if (!buffers.orders) throw new InputError("orderParameter() is that of metadynamics: give the melt a bias");
    return { dispatches: [], output: buffers.orders, width: 2, decode: ([psi]) => psi };
  }
  const decode: MeshReading["decode"] = (values, system, step) => {
    const box = setup.box(system, step);
    if (quantity === "box") return { data: Float64Array.from(box), shape: [box.length] };
    const found = saddleValues(solver, values, system, step, box);
    // By custom, the H of a diblock melt lacks its constant χN/4.
    const constant = setup.recipe.f ? uniformEnergy(setup.bareChiN(system, step, box)) : 0;
    return { ...found, H: found.H - constant, lnQ: found.lnQ[species], fraction: found.fractions[species] }[quantity];
  };
  return { dispatches: [], output: buffers.summaries, width: 2 * fields.summary.length, decode };
}

function probeInBox(
  solver: MeltSolver,
  box: Point,
  observers: readonly Observer[],
  workspace: Workspace,
): Promise<Probe> {
  const { setup, buffers, fields } = solver;
  const scale = (power: number, system: number, step: number): number => {
    const [{ value }] = setup.modes(system, step);
    return setup.chains(system, step) / product(box) * power / value ** 2 + 1 / (fields.monomers * value);
  };
  return probeMesh(
    {
      key: "melt",
      grid: { points: setup.points, box: padded(box) },
      shape: setup.options.grid.points,
      boxMoves: Boolean(setup.options.boxMoves),
      extent: fields.layout.extent,
      buffers,
      symbols: symbolsOf(solver),
      scattering: () => ({ formula: "wMinus", scale }),
      saddle: (recipe) => saddleReading(solver, recipe),
    },
    observers,
    workspace,
  );
}

/** Shells of wavevectors and pictures go by the box, so those observers are compiled for each box of a sweep. */
export async function probeMelt(
  solver: MeltSolver,
  observers: readonly Observer[],
  workspace: Workspace,
): Promise<Probe> {
  const { setup } = solver;
  const kinds = observers.map((observer) => recipeFor<{ kind: string }>("melt", observer).kind);
  if (setup.options.boxMoves && kinds.includes("structure")) {
    throw new InputError(
      "structureFactor() needs a fixed box: once boxMoves has found one, go on in a melt with that box and these fields",
    );
  }
  const keyOf = (system: number): string => setup.options.boxMoves ? "" : setup.box(system).join();
  const leaders = new Map(range(setup.ensemble.size).reverse().map((system) => [keyOf(system), system]));
  const shaped = observers.filter((_, at) => ["structure", "picture"].includes(kinds[at]));
  if (leaders.size === 1 || shaped.length === 0) return await probeInBox(solver, setup.box(0), observers, workspace);

  const plain = observers.filter((observer) => !shaped.includes(observer));
  const probes = [await probeInBox(solver, setup.box(0), plain, workspace)];
  for (const system of leaders.values()) probes.push(await probeInBox(solver, setup.box(system), shaped, workspace));
  const keys = [...leaders.keys()];
  return {
    outputs: probes.flatMap(({ outputs }) => outputs),
    record: (commands, step) => probes.forEach((probe) => probe.record(commands, step)),
    async decode(views, step) {
      const rest = [...views];
      const [common, ...byBox] = await Promise.all(
        probes.map((probe) => probe.decode(rest.splice(0, probe.outputs.length), step)),
      );
      return observers.map((observer) =>
        common[plain.indexOf(observer)] ??
          range(setup.ensemble.size).map((system) =>
            byBox[keys.indexOf(keyOf(system))][shaped.indexOf(observer)][system]
          )
      );
    },
  };
}
