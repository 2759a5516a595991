/** Compiles observers into as few kernels as their needs allow, and reads their results. */
import { RunError } from "../../../../kernels/core/errors.ts";
import { isArrayData } from "../../../../kernels/core/observer.ts";
import { type Kernel, link } from "../../../../kernels/core/wgsl.ts";
import { handOver, measureKernel, needsForces, passKernel } from "../../../../kernels/particles/codegen/measure.ts";
import { momentOf } from "../../../../kernels/particles/codegen/time.ts";
import { readCounters } from "../../../../kernels/particles/observers/counters.ts";
import { walkFor } from "../../../../kernels/particles/observers/pair_search.ts";
import { beyondReach, checkReach } from "../../../../kernels/particles/observers/reach.ts";
import { finished, type Recipe } from "../../../../kernels/particles/observers/recipe.ts";
import {
  measuredParticles,
  measuredSpace,
  NOTES,
  resultPlaces,
} from "../../../../kernels/particles/observers/results.ts";
import type { System } from "../../../../kernels/particles/system/system.ts";
import type { Dispatch } from "../../../gpu/commands.ts";
import { compile } from "../../../gpu/compile.ts";
import { prepareDrawing } from "../../../gpu/draw.ts";
import { reduceRows } from "../../../gpu/reduce.ts";
import { clearing } from "../../../gpu/transfer.ts";
import type { Workspace } from "../../../gpu/workspace.ts";
import type { Probe } from "../../../run/model.ts";
import { Launcher } from "../../../gpu/launcher.ts";
import { crowded } from "../step/failures.ts";
import type { ParticleMemory } from "../memory/storage.ts";
import type { Preparation } from "../step/preparation.ts";
import { type SortedCopy, sortedCopy } from "./sorted_copy.ts";
import { nameIn } from "../../../../kernels/particles/population/members.ts";
import { range } from "../../../../kernels/core/arrays.ts";

/** WebGPU's default limit for one kernel. */
const MOST_STORAGE_BUFFERS = 8;

export async function particleProbe(
  preparation: Preparation,
  recipes: readonly Recipe[],
  workspace: Workspace,
): Promise<Probe> {
  const { memory } = preparation;
  const { system } = memory.storage;
  const copies = new Map<string, SortedCopy>();
  const probes: Probe[] = [];
  for (const { pair } of recipes) if (pair) checkReach(pair, system);
  const alone = ({ pair, buffers, passes }: Recipe): boolean => Boolean(pair || buffers || passes);
  const groups = [...Map.groupBy(recipes, (recipe) => alone(recipe) ? recipe : needsForces(system, recipe)).values()];
  for (const group of groups) {
    const { pair } = group[0];
    const walk = pair && walkFor(pair, system);
    const key = JSON.stringify(walk);
    if (walk && !copies.has(key)) copies.set(key, await sortedCopy(memory, walk, workspace));
    if (group[0].drawing) probes.push(await pictureProbe(preparation, group[0], workspace));
    else probes.push(await oneKernel(preparation, copies.get(key) ?? memory, group, workspace));
  }
  return {
    outputs: probes.flatMap(({ outputs }) => outputs),
    record: (commands, step) => [...copies.values(), ...probes].forEach((part) => part.record(commands, step)),
    async decode(outputs, step) {
      const rest = [...outputs];
      const order = groups.flat();
      const values: unknown[][] = [];
      for (const probe of probes) values.push(...await probe.decode(rest.splice(0, probe.outputs.length), step));
      return recipes.map((recipe) => values[order.indexOf(recipe)]);
    },
  };
}

async function pictureProbe(preparation: Preparation, recipe: Recipe, workspace: Workspace): Promise<Probe> {
  const { memory } = preparation;
  const drawn = await prepareDrawing(workspace, recipe.drawing!, memory.storage.system.ensemble.size, {});
  const drawing = await oneKernel(preparation, memory, [recipe], workspace, drawn.buffers);
  return {
    outputs: [...drawing.outputs, drawn.output],
    record: (commands, step) => drawn.record(commands, () => drawing.record(commands, step)),
    async decode(outputs, step) {
      const [systems] = await drawing.decode(outputs, step);
      return [systems.map((_, system) => drawn.value(outputs.at(-1)!, system))];
    },
  };
}

/** One fused kernel if its buffers are few enough, or else two, of which the first runs `keep`. */
function kernelsFor(system: System, recipes: readonly Recipe[]): { kernels: Kernel[]; keep?: Recipe } {
  const fused = measureKernel(system, recipes);
  const fits = link(fused.code).match(/^var<storage/gm)!.length <= MOST_STORAGE_BUFFERS;
  if (fits || !needsForces(system, recipes[0])) return { kernels: [fused] };
  const { keep, restore } = handOver(system, recipes);
  const kernels = [measureKernel(system, [keep]), measureKernel(system, recipes, restore)];
  return { kernels, keep };
}

/** `host` holds the particles that are measured: the model's own, or a sorted copy. */
async function oneKernel(
  preparation: Preparation,
  host: ParticleMemory,
  recipes: readonly Recipe[],
  workspace: Workspace,
  given: Record<string, GPUBuffer> = {},
): Promise<Probe> {
  const { storage } = preparation.memory;
  const { system } = host.storage;
  const { ensemble, search } = system;
  const [first] = recipes;
  const vec4s = Math.ceil(recipes.flatMap(({ sums = [] }) => sums).length / 4);
  const rows = vec4s * ensemble.size;
  const { kernels, keep } = kernelsFor(system, recipes);
  const results = await workspace.buffer("the observers' results", 4 * resultPlaces(system, recipes).length);
  const partials = await workspace.buffer("the observers' sums", 16 * rows * search.groups);
  const totals = await reduceRows(workspace, "sum", { input: partials, rows, length: vec4s && search.groups });
  const own: Record<string, GPUBuffer> = { results, partials, ...given };
  if (keep) own.completed = await workspace.buffer("the observed forces", 4 * resultPlaces(system, [keep]).length);
  const written = keep ? [results, own.completed] : [results];
  const listed = resultPlaces(system, recipes).roster !== undefined;
  const cleared = listed || recipes.some(({ zeroed, counters }) => zeroed || counters) ? written : [];
  for (const [name, contents] of recipes.flatMap(({ buffers = {} }) => Object.entries(buffers))) {
    own[name] = await workspace.buffer("an observer", contents);
    if (first.zeroed && !first.lasting && typeof first.buffers?.[name] === "number") cleared.push(own[name]);
  }

  const byParity: (() => Dispatch[])[][] = host.bindings.map(() => []);
  for (const kernel of kernels) {
    const program = await compile(workspace.device, kernel);
    if (program.names.includes("origins")) {
      own.origins = await storage.originBuffer();
      storage.originsAreUsed = true;
    }
    const bound = keep && kernel === kernels[0] ? { ...own, results: own.completed } : own;
    host.bindings.forEach((buffers, parity) =>
      byParity[parity].push(host.slabs.over(program, { ...buffers, ...bound }))
    );
  }
  const launcher = new Launcher(workspace, "f32");
  const bind = await launcher.compile((first.passes ?? []).flatMap((pass) => {
    if (typeof pass === "function") return pass(launcher.target);
    const kernel = passKernel(system, first, pass);
    return { kernel, groups: kernel.groups };
  }));
  for (const [parity, buffers] of host.bindings.entries()) {
    const round = await bind({ ...buffers, ...own });
    for (let turn = 0; turn < (first.rounds ?? 1); turn++) byParity[parity].push(() => round);
  }

  const forces = needsForces(system, first);
  if (forces) await preparation.compileForMeasuring();
  const clears = await Promise.all(cleared.map((buffer) => clearing(workspace, buffer)));
  return {
    outputs: vec4s > 0 ? [results, totals.output] : [results],
    record(commands, step) {
      commands.dispatch(clears);
      if (forces) preparation.record(commands, step, "measurement");
      for (const dispatches of byParity[step % 2]) commands.dispatch(dispatches());
      commands.dispatch(totals.dispatches);
    },
    decode: ([results, sums], step) => decode(storage.system, recipes, { results, sums, vec4s, step }),
  };
}

interface ProbeResults {
  readonly results: DataView<ArrayBuffer>;
  readonly sums: DataView;
  readonly vec4s: number;
  readonly step: number;
}

/** By recipe, then by system. */
function decode(system: System, recipes: readonly Recipe[], sampled: ProbeResults): unknown[][] {
  const { results, vec4s, step } = sampled;
  const { ensemble } = system;
  const places = resultPlaces(system, recipes);
  const allWords = new Uint32Array(results.buffer, results.byteOffset, results.byteLength / 4);
  if (allWords[NOTES.halt] || allWords[NOTES.cutShort]) {
    throw new RunError(`at step ${step}, ${crowded(system, recipes[0].pair && "observer's range")}`);
  }
  const nameAt = (note: number): string => nameIn(system, allWords[NOTES.system], allWords[note]);
  const pair = (): string => [NOTES.particle, NOTES.partner].map(nameAt).join(" and ");
  const place = `at step ${step}${ensemble.describe(allWords[NOTES.system])}`;
  const overlap = allWords[NOTES.overlaps] > 0;
  if (allWords[NOTES.failure]) {
    const { stage, name } = system.faults[allWords[NOTES.failure] - 1];
    const particle = nameAt(NOTES.particle);
    throw new RunError(`${stage.name}: ${place}, for ${particle}, ${stage.faults[name]}`);
  }
  if (allWords[NOTES.overstretches]) {
    throw new RunError(
      `${place}, the bond between ${pair()} is overstretched: start with shorter bonds, or shorten dt`,
    );
  }
  const notFinite = (where: string): RunError =>
    new RunError(
      overlap
        ? `${place}, the force between ${pair()} is not ` +
          "finite: they overlap. Start from a lattice, or from scattered() with a spacing"
        : `at step ${step}${where}, a measured value is not finite: check the stages' hooks and the observers' expressions`,
    );
  if (allWords[NOTES.unfit]) throw notFinite("");

  let firstSum = 0;
  const particles = range(ensemble.size).map((index) => measuredParticles(system, places, allWords, index));
  return recipes.map((recipe, at) => {
    const { sums: terms = [], words: length = 0, counters = 0, pair } = recipe;
    const first = (firstSum += terms.length) - terms.length;
    return Array.from({ length: ensemble.size }, (_, index) => {
      const space = measuredSpace(system, allWords, index);
      const complaint = pair && beyondReach(pair, space);
      if (complaint) throw new RunError(`at step ${step}${ensemble.describe(index)}, ${complaint}`);
      const sums = terms.map((_, k) => sampled.sums.getFloat32(4 * (4 * vec4s * index + first + k), true));
      const firstCounter = index * places.firstCounters.at(-1)! + places.firstCounters[at];
      const value = finished(recipe, {
        ...particles[index],
        sums,
        words: allWords.subarray(places.words[at] + index * length, places.words[at] + (index + 1) * length),
        counters: readCounters(allWords, places.counters + 2 * firstCounter, counters),
        space,
        ...momentOf(system, index, step),
      });
      if (sums.every(Number.isFinite) && !(overlap && isArrayData(value) && !value.data.every(Number.isFinite))) {
        return value;
      }
      throw notFinite(ensemble.describe(index));
    });
  });
}
