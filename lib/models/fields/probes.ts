/** Observers on a mesh, for `melt` and `field` alike. */
import { range } from "../../../kernels/core/arrays.ts";
import { InputError, quoted } from "../../../kernels/core/errors.ts";
import { Formula } from "../../../kernels/formula/formula.ts";
import type { Observer } from "../../../kernels/core/observer.ts";
import { uint, type Wgsl, wgsl } from "../../../kernels/core/wgsl.ts";
import type { Grid } from "../../../kernels/fft/grid.ts";
import type { MeshRecipe } from "../../../kernels/fields/observers.ts";
import { output, powerKernels } from "../../../kernels/fields/spectra.ts";
import { type Extent, extremeKernels, perPoint, perSystem, Sum } from "../../../kernels/fields/mesh_loops.ts";
import type { MeshPicture } from "../../../kernels/render/mesh.ts";
import type { Dispatch } from "../../gpu/commands.ts";
import type { Bindings } from "../../gpu/compile.ts";
import { type Drawn, prepareDrawing } from "../../gpu/draw.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import { type Probe, recipeFor } from "../../run/model.ts";
import { Launcher, type Reals } from "../../gpu/launcher.ts";
import { spectrumSummary, type Summary } from "./spectrum_readings.ts";

/** One observer: its kernels leave the same number of reals for each system in `output`. */
export interface MeshReading {
  readonly dispatches: readonly Dispatch[];
  readonly output: GPUBuffer;
  readonly width: number;
  decode(values: Reals, system: number, step: number): unknown;
}

/** What a model shows of itself. */
export interface Observable {
  readonly key: "melt" | "field";
  /** The mesh that the kernels use, and the shape in which arrays are handed out. */
  readonly grid: Grid;
  readonly shape: readonly number[];
  readonly extent: Extent;
  readonly buffers: Bindings;
  /** What formulas can name, in terms of `system` and `point`. */
  readonly symbols: Readonly<Record<string, Wgsl>>;
  /** Takes the place of `symbols` where a formula needs passes of its own. `buffers` are the ones above. */
  observe?(launcher: Launcher, buffers: Bindings, origin: string, formula: string): Promise<Observed>;
  /** What `picture()` shows, where the picture has no default of its own for this model. */
  readonly pictured?: string;
  /** Each system's mesh, where they can differ. */
  gridOf?(system: number): Grid;
  /** Whether the box changes during a run, so that `grid` has only the first. */
  readonly boxMoves?: boolean;
  /** What the observer of this name takes a spectrum of by default, and how a structure factor follows from V |û|². */
  scattering(observer: string): { formula: string; scale(power: number, system: number, step: number): number };
  saddle?(recipe: Extract<MeshRecipe, { kind: "saddle" }>): MeshReading;
}

/** A formula's real components in terms of `system` and `point`, once the `dispatches` have run. */
export interface Observed {
  readonly dispatches: readonly Dispatch[];
  readonly buffers: Bindings;
  readonly values: readonly Wgsl[];
  /** The same on a periodic mesh, which holds the mirror images in any walls. */
  readonly periodic: { readonly points: readonly number[]; readonly values: readonly Wgsl[] };
}

async function observed(model: Observable, launcher: Launcher, name: string, formula: string): Promise<Observed> {
  const { symbols, extent, buffers, grid } = model;
  if (model.observe) return await model.observe(launcher, buffers, name, formula);
  // The name of a field need not be one that a formula could hold.
  const value = Object.hasOwn(symbols, formula)
    ? symbols[formula]
    : new Formula(name, formula).toWgsl(symbols, extent.precision);
  return { dispatches: [], buffers, values: [value], periodic: { points: grid.points, values: [value] } };
}

function single({ values }: Observed, name: string, formula: string): Wgsl {
  if (values.length === 1) return values[0];
  throw new InputError(
    `${name}: a real number is needed, and ${
      quoted(formula)
    } is complex or a vector; use abs(a), re(a), norm(a) or a.x`,
  );
}

function pointSummary({ extent, shape }: Observable, name: string, kind: string, value: Wgsl): Summary {
  const { size } = extent;
  const decode = ([number]: Reals): number => number;
  if (kind === "min" || kind === "max") {
    return { width: 1, launches: extremeKernels(extent, kind, value, wgsl`${output}[system]`), decode };
  }
  if (kind === "mean") {
    const sum = new Sum("partials", extent);
    const finish = wgsl`let mean = ${sum.mean()}.x;\nif (thread == 0u) { ${output}[system] = mean; }`;
    return { width: 1, launches: [sum.launch("", wgsl`sum.x += ${value};`), perSystem(name, extent, finish)], decode };
  }
  const copy = perPoint(name, extent, wgsl`${output}[system * ${uint(size)} + point] = ${value};`);
  return { width: size, launches: [copy], decode: (values) => ({ data: values.slice(), shape }) };
}

/** Each system's mesh with any mirror images, which make it this many `points`. */
function periodicGrids({ extent, grid, gridOf }: Observable, points: readonly number[]): Grid[] {
  return range(extent.systems).map((system) => {
    const own = gridOf?.(system) ?? grid;
    if (`${points}` === `${own.points}`) return own;
    return { points, box: own.box.map((edge, axis) => edge * points[axis] / own.points[axis]) };
  });
}

async function reading(model: Observable, launcher: Launcher, name: string, recipe: MeshRecipe): Promise<MeshReading> {
  if (recipe.kind === "saddle") return model.saddle!(recipe);
  const { extent } = model;
  const { formula, scale } = recipe.formula === undefined
    ? model.scattering(name)
    : { formula: recipe.formula, scale: Number };
  const source = await observed(model, launcher, name, formula);
  const { points, values } = source.periodic;
  const isSpectrum = recipe.kind === "structure" || recipe.kind === "spectrum" || recipe.kind === "domainSize";
  const { width, launches, buffers, decode } = isSpectrum
    ? await spectrumSummary(launcher, recipe, { extent, grids: periodicGrids(model, points), scale })
    : pointSummary(model, name, recipe.kind, single(source, name, formula));
  const all = [...isSpectrum ? powerKernels(launcher.target, points, extent.systems, values) : [], ...launches];
  const output = await launcher.buffer(`the results of ${name}`, extent.systems * width);
  const dispatches = await launcher.prepare(all, { ...source.buffers, ...buffers, output });
  return { output, width, decode, dispatches: [...source.dispatches, ...dispatches] };
}

interface ProbePart extends Pick<Drawn<unknown>, "output" | "record"> {
  value(output: DataView<ArrayBuffer>, system: number, step: number): unknown;
}

async function partOf(model: Observable, launcher: Launcher, observer: Observer): Promise<ProbePart> {
  const recipe = recipeFor<MeshRecipe | MeshPicture>(model.key, observer);
  const { precision, systems } = model.extent;
  if (recipe.kind === "picture") {
    const { formula = model.pictured! } = recipe;
    const source = await observed(model, launcher, observer.name, formula);
    const value = single(source, observer.name, formula);
    const boxOf = (system: number) => model.boxMoves ? undefined : (model.gridOf?.(system) ?? model.grid).box;
    const drawing = recipe.drawing({ points: model.shape, box: model.grid.box, boxOf, precision, value }, formula);
    const drawn = await prepareDrawing(launcher.workspace, drawing, systems, source.buffers);
    return {
      ...drawn,
      record(commands) {
        commands.dispatch(source.dispatches);
        drawn.record(commands);
      },
    };
  }
  const { dispatches, output, width, decode } = await reading(model, launcher, observer.name, recipe);
  return {
    output,
    record: (commands) => commands.dispatch(dispatches),
    value: (view, system, step) =>
      decode(launcher.view(view, (system + 1) * width).subarray(system * width), system, step),
  };
}

export async function probeMesh(
  model: Observable,
  observers: readonly Observer[],
  workspace: Workspace,
): Promise<Probe> {
  const launcher = new Launcher(workspace, model.extent.precision);
  const parts: ProbePart[] = [];
  for (const observer of observers) parts.push(await partOf(model, launcher, observer));
  return {
    outputs: parts.map(({ output }) => output),
    record: (commands) => parts.forEach(({ record }) => record(commands)),
    decode: (views, step) =>
      parts.map(({ value }, at) => range(model.extent.systems).map((system) => value(views[at], system, step))),
  };
}
