/** Compiles observers into as few kernels as their needs allow, and reads their results. */
import { RunError } from "../../../kernels/core/errors.ts";
import { measuredSpace, measureKernel, needsForces, NOTES, wordOffsets } from "../../../kernels/particles/measure.ts";
import type { Recipe } from "../../../kernels/particles/observers/recipe.ts";
import { isArrayData } from "../../data/nd_array.ts";
import { compile } from "../../gpu/compile.ts";
import { reduceRows } from "../../gpu/reduce.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import type { Probe } from "../../run/model.ts";
import { CROWDED } from "./failures.ts";
import type { Passes, PassHost } from "./passes.ts";

/** What a probe needs of the model. */
export interface Observed extends PassHost {
  readonly passes: Passes;
  origins(): Promise<GPUBuffer>;
}

export async function particleProbe(model: Observed, recipes: readonly Recipe[], workspace: Workspace): Promise<Probe> {
  const { system } = model.coefficients;
  const groups = [...Map.groupBy(recipes, (recipe) => recipe.pair ? recipe : needsForces(system, recipe)).values()];
  const probes: Probe[] = [];
  for (const group of groups) probes.push(await oneKernel(model, group, workspace));
  return {
    outputs: probes.flatMap(({ outputs }) => outputs),
    record: (commands, step) => probes.forEach((probe) => probe.record(commands, step)),
    async decode(outputs, step) {
      const rest = [...outputs], order = groups.flat(), values: unknown[][] = [];
      for (const probe of probes) values.push(...await probe.decode(rest.splice(0, probe.outputs.length), step));
      return recipes.map((recipe) => values[order.indexOf(recipe)]);
    },
  };
}

async function oneKernel(model: Observed, recipes: readonly Recipe[], workspace: Workspace): Promise<Probe> {
  const { system } = model.coefficients, { ensemble, search } = system, offsets = wordOffsets(system, recipes);
  const fours = Math.ceil(recipes.flatMap(({ sums = [] }) => sums).length / 4), rows = fours * ensemble.size;
  const program = await compile(workspace.device, measureKernel(model.coefficients, recipes));
  const results = await workspace.buffer("the observers' results", 4 * offsets.at(-1)!);
  const partials = await workspace.buffer("the observers' sums", 16 * rows * search.groups);
  const totals = await reduceRows(workspace, "sum", { input: partials, rows, length: fours && search.groups });
  const forces = needsForces(system, recipes[0]);
  const origins = program.names.includes("origins") ? await model.origins() : undefined;
  const kernels = model.bindings.map((buffers) =>
    model.slabs.over(program, { ...buffers, results, partials, origins })
  );

  return {
    outputs: fours > 0 ? [results, totals.output] : [results],
    record(commands, step) {
      if (recipes.some(({ zeroed }) => zeroed)) commands.clear(results);
      if (forces) model.passes.record(commands, step);
      commands.dispatch(kernels[step % 2]());
      commands.dispatch(totals.dispatches);
    },
    decode([resultView, sumView], step) {
      const allWords = new Uint32Array(resultView.buffer, resultView.byteOffset, resultView.byteLength / 4);
      if (allWords[NOTES.halt] || allWords[NOTES.cutShort]) throw new RunError(`at step ${step}, ${CROWDED}`);
      const pair = (): string =>
        [NOTES.particle, NOTES.partner].map((note) => system.start.nameOf(allWords[note])).join(" and ");
      const place = `at step ${step}${ensemble.describe(allWords[NOTES.system])}`;
      if (allWords[NOTES.overstretches]) {
        throw new RunError(
          `${place}, the bond between ${pair()} is overstretched: start with shorter bonds, or shorten dt`,
        );
      }
      let firstSum = 0;
      return recipes.map(({ sums: terms = [], words: length = 0, finish }, at) => {
        const first = (firstSum += terms.length) - terms.length;
        return Array.from({ length: ensemble.size }, (_, index) => {
          const sums = terms.map((_, k) => sumView.getFloat32(4 * (4 * fours * index + first + k), true));
          const words = allWords.subarray(offsets[at] + index * length, offsets[at] + (index + 1) * length);
          const value = finish({
            sums,
            words,
            space: measuredSpace(system, allWords, index),
            valueOf: (param) => ensemble.value(param, index, step),
          });
          const overlap = allWords[NOTES.overlaps] > 0;
          if (sums.every(Number.isFinite) && !(overlap && isArrayData(value) && !value.data.every(Number.isFinite))) {
            return value;
          }
          throw new RunError(
            overlap
              ? `${place}, the force between ${pair()} is not ` +
                "finite: they overlap. Start from a lattice, or from scattered() with a spacing"
              : `at step ${step}${ensemble.describe(index)}, a measured value is not finite: check the stages' hooks`,
          );
        });
      });
    },
  };
}
