/** Fields that evolve by an equation or by spectral steps. */
import { Ensemble, type NamedParam } from "../../../kernels/core/ensemble.ts";
import { InputError, quoted } from "../../../kernels/core/errors.ts";
import { checkValue, POSITIVE, z } from "../../../kernels/core/options.ts";
import { type Param, steadyParam, timeStep } from "../../../kernels/core/parameters.ts";
import type { Precision } from "../../../kernels/core/precision.ts";
import { gridWith, precision } from "../../../kernels/fft/grid.ts";
import { EquationScope, type FieldParts } from "../../../kernels/fields/equation/analysis/scope.ts";
import { mirrorCopies, wallValues } from "../../../kernels/fields/equation/analysis/walls.ts";
import type { Equation } from "../../../kernels/fields/equation/equation.ts";
import { type FieldGrid, FieldMesh } from "../../../kernels/fields/field_mesh.ts";
import { meshValues } from "../../../kernels/fields/observers.ts";
import { FieldSpace } from "../../../kernels/fields/spectral/field_space.ts";
import type { SpectralStep } from "../../../kernels/fields/spectral/spectral_step.ts";
import type { NdArray } from "../../data/nd_array.ts";
import { Device } from "../../gpu/device.ts";
import { Launcher } from "../../gpu/launcher.ts";
import { Workspace } from "../../gpu/workspace.ts";
import { checkModelOptions, type Model, type ModelOptions } from "../../run/model.ts";
import { Simulation } from "../../run/simulation.ts";
import { equationEvolution } from "./equation_evolution.ts";
import { fieldModel, type FieldSetup } from "./field_model.ts";
import { mixedEvolution } from "./mixed_evolution.ts";
import { madeBy } from "./schemas.ts";
import { spectralEvolution } from "./spectral_evolution.ts";
import { type FieldStart, fieldStart, paramsOfStarts, partsOf, type RealStarts, realStarts } from "./starts.ts";

/** Options for {@linkcode field}. */
export interface FieldOptions extends ModelOptions {
  /** The mesh and the box. */
  grid: FieldGrid;
  /** The fields by name, each a number, an array, a function or formula of position or `randomField()`, or `{ re, im }` or `{ x, y, z }` of those. A formula with `i` makes a complex field. */
  state: Readonly<Record<string, FieldStart>>;
  /** Spectral steps and at most one `equation`. A step applies them in order. */
  stages: readonly (SpectralStep | Equation)[];
  /** The time that a step takes, which formulas know as `dt`. Default 1. */
  dt?: Param;
  /** Default `"f32"`. */
  precision?: Precision;
}

/**
 * A simulation of fields on a mesh. Made by {@linkcode field}.
 *
 * @example
 * ```ts
 * import { field, type FieldSimulation, spectralStep } from "../../../mod.ts";
 *
 * await using sim: FieldSimulation = await field({
 *   grid: { points: [64], box: [2 * Math.PI] },
 *   state: { T: (x) => Math.cos(x) },
 *   stages: [spectralStep({ of: "T", fourier: "exp(-k2 * dt)" })],
 *   dt: 0.1,
 * });
 * const { box, T } = await sim.fields();
 * ```
 */
export class FieldSimulation extends Simulation {
  readonly #mesh: FieldMesh;
  readonly #parts: FieldParts;

  /** @internal */
  constructor(model: Model, mesh: FieldMesh, parts: FieldParts) {
    super(model);
    this.#mesh = mesh;
    this.#parts = parts;
  }

  /**
   * A field at every point, in the shape of the mesh. A complex field comes as `{ re, im }` and a vector as `{ x, y, z }`;
   * a name such as `"psi.re"` gives one part.
   */
  async read<Values = NdArray>(name: string): Promise<Values> {
    checkValue("read", "name", z.enum([...new Set([...Object.keys(this.#parts), ...this.#realNames])]), name);
    if (this.#realNames.includes(name)) return await this.readArray(meshValues(name)) as Values;
    const parts = this.#parts[name].map(async (part) => [part, await this.read(`${name}.${part}`)]);
    return Object.fromEntries(await Promise.all(parts));
  }

  /** The box with all real fields and parts by name, which `save` writes as VTK. A swept box is left out. */
  async fields(): Promise<Record<string, NdArray | readonly number[]>> {
    const entries = this.#realNames.map(async (name) => [name, await this.read(name)]);
    const box = !this.#mesh.isSwept && { box: this.#mesh.gridOf(0).box };
    return { ...box, ...Object.fromEntries(await Promise.all(entries)) };
  }

  get #realNames(): string[] {
    return Object.entries(this.#parts).flatMap(([name, parts]) =>
      parts.length > 0 ? parts.map((part) => `${name}.${part}`) : name
    );
  }
}

function paramsOfStage(stage: SpectralStep | Equation): NamedParam[] {
  const owner = stage.name === "equation" ? stage.name : stage.into;
  const named = Object.entries(stage.params).map(([name, param]) => ({ name, param }));
  return [...named, ...stage.name === "equation" ? wallValues(stage) : []].map((own) => ({ owner, ...own }));
}

/** The equation, if there is one. */
function equationAmong(stages: FieldOptions["stages"], parts: FieldParts): Equation | undefined {
  const [equation, second] = stages.filter((stage) => stage.name === "equation");
  if (second) throw new InputError("field: there are two equations among the stages: give all rates to one");
  if (equation && stages.length === 1) return equation;
  const compound = Object.keys(parts).find((name) => parts[name].length > 0);
  if (compound !== undefined) {
    const fault = `spectralStep takes real fields, and ${quoted(compound)} has the parts ${parts[compound].join(", ")}`;
    throw new InputError(`field: ${fault}: use an equation alone, or a field for each part`);
  }
  if (Object.values(equation?.walls ?? {}).some((wall) => wall !== undefined)) {
    throw new InputError(
      "field: spectralStep needs a periodic mesh, and the equation has walls: use the equation alone",
    );
  }
  return equation;
}

async function modelOf(
  launcher: Launcher,
  setup: FieldSetup,
  starts: RealStarts,
  equation?: Equation,
): Promise<Model> {
  const { mesh, parts, stages, dt, seed } = setup;
  if (!equation) {
    const space = new FieldSpace(mesh, Object.keys(parts), stages as SpectralStep[], dt, seed);
    return fieldModel(launcher, setup, await spectralEvolution(launcher, space, starts));
  }
  const scope = new EquationScope(equation, mesh, parts, dt);
  const evolution = stages.length === 1
    ? await equationEvolution(launcher, scope, seed, starts)
    : await mixedEvolution(launcher, scope, stages, seed, starts);
  return fieldModel(launcher, setup, evolution);
}

/**
 * Fields on a mesh, advanced by an equation or by FFT steps.
 *
 * @example
 * ```ts
 * import { field, spectralStep } from "../../../mod.ts";
 *
 * await using heat = await field({
 *   grid: { points: [64], box: [2 * Math.PI] },
 *   state: { T: (x) => Math.cos(x) },
 *   stages: [spectralStep({ of: "T", fourier: "exp(-k2 * dt)" })],
 *   dt: 0.1,
 * });
 * await heat.run(10);
 * const { data } = await heat.read("T");
 * ```
 */
export async function field(options: FieldOptions): Promise<FieldSimulation> {
  const { grid, state, stages, dt, replicas, seed, noise, device, ...checked } = checkModelOptions("field", {
    grid: gridWith(steadyParam(POSITIVE)),
    state: z.record(z.string(), fieldStart).refine(
      (state) => Object.keys(state).length > 0,
      "must hold at least one field",
    ),
    stages: z.array(madeBy<SpectralStep | Equation>("spectralStep", "equation")).min(1, "must hold at least one stage"),
    dt: timeStep.default(1),
    precision,
  }, options);
  const names = Object.keys(state);
  const parts = Object.fromEntries(names.map((name) => [name, partsOf(name, state[name])]));
  const starts = realStarts(state);
  const equation = equationAmong(stages, parts);
  const params = [
    ...stages.flatMap(paramsOfStage),
    { owner: "field", name: "dt", param: dt },
    ...grid.box.map((param, axis) => ({ owner: "field", name: `L${"xyz"[axis]}`, param, passive: true })),
    ...paramsOfStarts(starts),
  ];
  const ensemble = new Ensemble(params, replicas, checked.precision, noise);
  const mesh = new FieldMesh(grid, ensemble, equation && mirrorCopies(equation, grid.points.length));
  const workspace = new Workspace(await Device.open(device));
  const setup = { mesh, parts, stages, dt, seed };
  const model = await workspace.building(() =>
    modelOf(new Launcher(workspace, checked.precision), setup, starts, equation)
  );
  return new FieldSimulation(model, mesh, parts);
}
