/** The fused measurement: completes the present step as `advance` would, runs observers, and stores no state. */
import { range } from "../core/arrays.ts";
import { acrossGroup } from "../core/reduce.ts";
import { construct, define, groupIndex, type Kernel, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { anyBox, BOX_FIELDS, spaceFrom } from "./box.ts";
import { reading } from "./clock.ts";
import { evaluation, visitor } from "./evaluation.ts";
import { withKind } from "./hooks.ts";
import { viewAs } from "./layout.ts";
import { BUILT_IN_SUMS, membersOf, PER_STEP } from "./members.ts";
import { cellWalk, rangeVisitor } from "./neighbors/grid.ts";
import { COUNTERS_BESIDE_LANES } from "./neighbors/search.ts";
import { cutShort } from "./neighbors/threads.ts";
import { counters } from "./observers/counters.ts";
import type { PairSearch, Pass, Recipe } from "./observers/recipe.ts";
import type { Coefficients } from "./parameter_table.ts";
import { globalDeclarations, particleDeclarations } from "./particle.ts";
import type { Space } from "./space.ts";
import type { System } from "./system.ts";

/** The words at the start of `results`. The last three name the first pair that overlaps or is overstretched. */
export const NOTES = {
  ...{ halt: 0, cutShort: 1, overlaps: 2, overstretches: 3, unfit: 4, faults: 5 },
  ...{ system: 6, particle: 7, partner: 8 },
} as const;
/** If the steps change the box, each system's follows. */
const FIRST_BOX = 12, BOX_WORDS = 8;
/** The counters that a workgroup's 16 KiB have room for. With more, few threads meet on any one. */
const MOST_IN_A_GROUP = { alone: 1536, besideLanes: COUNTERS_BESIDE_LANES };
const PASS_THREADS = 128;

/** One system's box in a sample. */
export function measuredSpace(
  { form, space, globals }: System,
  results: Uint32Array<ArrayBuffer>,
  index: number,
): Space {
  if (!form.moving) return space;
  let at = FIRST_BOX + index * BOX_WORDS;
  const values = BOX_FIELDS.map((
    field,
  ) => [field.name, viewAs(field.type, results.subarray(at, at += globals.width(field)))]);
  return spaceFrom(space, Object.fromEntries(values));
}

/** The members of `p` that the recipes look at and that need the forces, with their types. */
function derivedIn(system: System, recipes: readonly Recipe[]): [string, string][] {
  const settled = system.stages.flatMap(({ settle }) => membersOf("p", settle));
  const mentioned = membersOf("p", wgsl`${recipes.map(({ sums, each }) => [sums, each])}`);
  return [
    ...Object.entries({ ...BUILT_IN_SUMS, ...PER_STEP, virial: "mat" }),
    ...system.sums,
    ...[...system.state].filter(([name]) => settled.includes(name)),
  ].filter(([name]) => mentioned.includes(name));
}

export const needsForces = (system: System, recipe: Recipe): boolean => derivedIn(system, [recipe]).length > 0;

/** Where things lie in `results`. */
export interface ResultPlaces {
  /** The first word of each recipe's words, which hold one system after another. */
  readonly words: number[];
  /** The first word of the counters, which hold all recipes' for one system after another. */
  readonly counters: number;
  /** The first of each recipe's among one system's counters, and then their number. */
  readonly firstCounters: number[];
  readonly length: number;
}

export function resultPlaces({ form, ensemble: { size } }: System, recipes: readonly Recipe[]): ResultPlaces {
  let word = FIRST_BOX + (form.moving ? BOX_WORDS * size : 0), counter = 0;
  const words = recipes.map(({ words = 0 }) => (word += words * size) - words * size);
  const firstCounters = [0, ...recipes.map(({ counters = 0 }) => counter += counters)];
  return { words, counters: word, firstCounters, length: word + 2 * counter * size };
}

const note = (name: keyof typeof NOTES): string => `&results[${uint(NOTES[name])}]`;

/** `results`, and the counters in it if there are any. */
function resultDeclarations(places: ResultPlaces, groupThreads: number, room: number): Wgsl {
  const length = places.firstCounters.at(-1)!, onUnfit = wgsl`atomicStore(${note("unfit")}, 1u);`;
  const threads = length <= room ? groupThreads : undefined;
  return wgsl`var<storage, read_write> results: array<atomic<u32>>;
    ${length > 0 && counters({ offset: places.counters, length, threads, onUnfit })}`;
}

/** Tells a recipe's code where its results go. */
function placesOf(places: ResultPlaces, recipes: readonly Recipe[], at: number): string {
  return `let first = ${uint(places.words[at])} + system * ${uint(recipes[at].words ?? 0)};
    let firstCounter = ${uint(places.firstCounters[at])};`;
}

/** Declares `completeParticle(thread)`, which runs the hooks up to `settle`. */
function completion(coefficients: Coefficients, recipes: readonly Recipe[]): Wgsl {
  const { system } = coefficients;
  const fault = (kind: "overlaps" | "overstretches"): Wgsl =>
    wgsl`if (atomicAdd(${note(kind)}, 1u) == 0u && atomicAdd(${note("faults")}, 1u) == 0u) {
      atomicStore(${note("system")}, system);
      atomicStore(${note("particle")}, p.id);
      atomicStore(${note("partner")}, q.id);
    }`;
  const virial = derivedIn(system, recipes).some(([name]) => name === "virial") || system.hooksRead("virial");
  const faults = { onOverlap: fault("overlaps"), onOverstretch: fault("overstretches") };
  return wgsl`${evaluation(coefficients, { energy: true, virial, ...faults })}
    fn completeParticle(thread: u32) { evaluate(thread, false); }`;
}

/** Declares `completeParticle(thread)`, which runs a pair recipe's search. The particles must have just been binned. */
function pairSearch(system: System, { range, code, search }: PairSearch, places: string): Wgsl {
  return wgsl`
    var<private> searchRadius: f32;
    ${visitor(wgsl`${places}\nif (j != me && r2 < searchRadius * searchRadius) {\n${code}\n}`)}
    ${rangeVisitor(1)}
    ${cellWalk(system)}

    fn searchWithin(radius: f32) {
      searchRadius = radius;
      if (present) { walkCells(upright(p.fixed, boxShape), radius, 0, 1); }
    }
    fn completeParticle(thread: u32) { ${search ?? wgsl`searchWithin(${range});`} }`;
}

/**
 * For recipes whose buffers and those of the forces are too many for one kernel. The recipe `keep` puts aside what the
 * forces give, and `restore` takes the forces' place in a second kernel.
 */
export function handOver(system: System, recipes: readonly Recipe[]): { keep: Recipe; restore: Wgsl } {
  const indices = range(system.dimension).map((axis) => `[${axis}]`);
  const parts: Record<string, string[]> = { vec: indices, mat: indices.flatMap((a) => indices.map((b) => a + b)) };
  const words = derivedIn(system, recipes).flatMap(([name, type]) =>
    (parts[type] ?? [""]).map((part) => ({ member: `p.${name}${part}`, type: type in parts ? "f32" : type }))
  );
  const completed = define("completed", wgsl`var<storage, read_write> completed: array<u32>;`);
  const word = (at: number): Wgsl => wgsl`${completed}[${uint(at * system.total)} + me]`;
  return {
    keep: {
      buffers: { completed: 4 * words.length * system.total },
      each: wgsl`${words.map(({ member }, at) => wgsl`${word(at)} = bitcast<u32>(${member});`)}`,
      finish() {},
    },
    restore: wgsl`${words.map(({ member, type }, at) => wgsl`${member} = bitcast<${type}>(${word(at)});`)}`,
  };
}

/**
 * Recipes that all need forces, or none of which do, or a single one with a pair search. Sums go four at a time to
 * `partials`, which has a row for each system and four, and a column for each of the system's workgroups.
 */
export function measureKernel(coefficients: Coefficients, recipes: readonly Recipe[], restore?: Wgsl): Kernel {
  const { system } = coefficients, { search } = system, threads = search.lanes * search.particles;
  const forces = !restore && needsForces(system, recipes[0]), { pair } = recipes[0];
  const places = resultPlaces(system, recipes), counted = places.firstCounters.at(-1)!;
  const boxWords = BOX_FIELDS.flatMap((field) => system.globals.components("global", field));
  const noteBox = boxWords.map((word, at) =>
    `atomicStore(&results[${uint(FIRST_BOX + at)} + system * ${uint(BOX_WORDS)}], bitcast<u32>(${word}));`
  );
  const neighbors = pair
    ? pairSearch(system, pair, placesOf(places, recipes, 0))
    : forces && completion(coefficients, recipes);

  const sums = recipes.flatMap(({ sums = [] }) => sums), fours = Math.ceil(sums.length / 4);
  const reduce = (four: number): Wgsl =>
    wgsl`{
      let own = ${construct("vec4f", [0, 1, 2, 3].map((k) => sums[4 * four + k] ?? 0))};
      let share = ${acrossGroup("sum", threads)}(thread, select(vec4f(0), own, owner));
      let row = system * ${uint(fours)} + ${uint(four)};
      if (thread == 0u) { partials[row * ${uint(search.groups)} + (slab + group.x) % ${uint(search.groups)}] = share; }
    }`;

  const code = wgsl`
    ${reading()}
    ${particleDeclarations(coefficients, anyBox(system.form))}
    ${resultDeclarations(places, threads, MOST_IN_A_GROUP[forces ? "besideLanes" : "alone"])}
    ${fours > 0 && "var<storage, read_write> partials: array<vec4f>;"}
    ${neighbors}

    @compute @workgroup_size(${uint(threads)})
    fn measure(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      loadClock();
      loadParticle(group.x, thread);
      ${system.form.moving && wgsl`if (me == system * ${uint(system.count)} && thread == 0u) { ${noteBox} }`}
      ${restore}
      ${
    neighbors && wgsl`
        if (me == 0u && thread == 0u) { atomicStore(${note("halt")}, clock.halt); }
        if (clock.halt != 0u) { return; }
        completeParticle(thread);
        ${cutShort(search, wgsl`atomicStore(${note("cutShort")}, 1u);`)}`
  }
      ${recipes.map(({ each }, at) => each && wgsl`if (owner) {\n${placesOf(places, recipes, at)}\n${each}\n}`)}
      ${counted > 0 && "flushCounters(thread);"}
      ${Array.from({ length: fours }, (_, four) => reduce(four))}
    }`;
  return { name: "measure", code: withKind(code) };
}

/** Lets a copy of the state be binned, unless it comes from behind a halt, where it may hold anything. */
export const openGateKernel: Kernel = {
  name: "open gate",
  code: wgsl`${reading()}
    var<storage, read_write> gate: u32;

    @compute @workgroup_size(1)
    fn open() { gate = u32(current.clock.halt == 0u); }`,
};

/** One of the `passes` of a recipe that has its kernel to itself, and the workgroups that it takes. */
export function passKernel(system: System, recipe: Recipe, { items, code }: Pass): Kernel & { groups: number } {
  const places = resultPlaces(system, [recipe]), groups = Math.ceil(items / PASS_THREADS);
  return {
    name: "measuring pass",
    groups: groups * system.ensemble.size,
    code: wgsl`${reading()}
      ${globalDeclarations(system, anyBox(system.form))}
      ${resultDeclarations(places, PASS_THREADS, MOST_IN_A_GROUP.alone)}

      @compute @workgroup_size(${uint(PASS_THREADS)})
      fn follow(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
        system = ${groupIndex}(group) / ${uint(groups)};
        let item = groupIndex(group) % ${uint(groups)} * ${uint(PASS_THREADS)} + thread;
        if (system >= ${uint(system.ensemble.size)}) { return; }
        loadGlobals();
        if (item < ${uint(items)}) {
          ${placesOf(places, [recipe], 0)}
          ${code}
        }
        ${recipe.counters !== undefined && "flushCounters(thread);"}
        ${cutShort(system.search, wgsl`atomicStore(${note("cutShort")}, 1u);`)}
      }`,
  };
}
