/** The fused measurement: completes the present step as `advance` would, runs observers, and stores no state. */
import { acrossGroup } from "../core/reduce.ts";
import { construct, type Kernel, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { BOX_FIELDS, spaceFrom } from "./box.ts";
import { reading } from "./clock.ts";
import { evaluation, visitor } from "./evaluation.ts";
import { withKind } from "./hooks.ts";
import { viewAs } from "./layout.ts";
import { BUILT_IN_SUMS, membersOf, PER_STEP } from "./members.ts";
import { cutShort } from "./neighbors/threads.ts";
import { traversal } from "./neighbors/traversal.ts";
import type { Recipe } from "./observers/recipe.ts";
import type { Coefficients } from "./parameter_table.ts";
import { particleDeclarations } from "./particle.ts";
import type { Space } from "./space.ts";
import type { System } from "./system.ts";

/** The words at the start of `results`. The last three name the first pair that overlaps or is overstretched. */
export const NOTES = {
  ...{ halt: 0, cutShort: 1, overlaps: 2, overstretches: 3, faults: 4 },
  ...{ system: 5, particle: 6, partner: 7 },
} as const;
/** If the steps change the box, each system's follows. */
const FIRST_BOX = 8, BOX_WORDS = 8;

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

/** Whether a recipe looks at anything that needs the forces. */
export function needsForces(system: System, recipe: Recipe): boolean {
  const settled = system.stages.flatMap(({ settle }) => membersOf("p", settle)).filter((name) =>
    system.state.has(name)
  );
  const derived = [...Object.keys({ ...BUILT_IN_SUMS, ...PER_STEP }), "virial", ...system.sums.keys(), ...settled];
  return membersOf("p", wgsl`${recipe.sums} ${recipe.each}`).some((name) => derived.includes(name));
}

/** Where each recipe's words begin, and the end of the last. */
export function wordOffsets(system: System, recipes: readonly Recipe[]): number[] {
  let offset = FIRST_BOX + (system.form.moving ? BOX_WORDS * system.ensemble.size : 0);
  return [offset, ...recipes.map(({ words = 0 }) => offset += words * system.ensemble.size)];
}

/**
 * Recipes that all need forces, or none of which do, or a single one with a pair hook. Sums go four at a time to
 * `partials`, which has a row for each system and four, and a column for each of the system's workgroups. The box is
 * always read from the state, so a compiled measurement outlasts `setBox`.
 */
export function measureKernel(coefficients: Coefficients, recipes: readonly Recipe[]): Kernel {
  const { system } = coefficients, { search } = system, threads = search.lanes * search.particles;
  const forces = needsForces(system, recipes[0]), { pair } = recipes[0];
  const offsets = wordOffsets(system, recipes);
  const first = (at: number): string => `let first = ${uint(offsets[at])} + system * ${uint(recipes[at].words ?? 0)};`;
  const note = (name: keyof typeof NOTES): string => `&results[${uint(NOTES[name])}]`;

  const mentioned = membersOf("p", wgsl`${recipes.map(({ sums, each }) => [sums, each])}`);
  const fault = (kind: "overlaps" | "overstretches"): Wgsl =>
    wgsl`if (atomicAdd(${note(kind)}, 1u) == 0u && atomicAdd(${note("faults")}, 1u) == 0u) {
      atomicStore(${note("system")}, system);
      atomicStore(${note("particle")}, p.id);
      atomicStore(${note("partner")}, q.id);
    }`;
  const evaluated = {
    ...{ energy: true, virial: mentioned.includes("virial") || system.hooksRead("virial") },
    ...{ onOverlap: fault("overlaps"), onOverstretch: fault("overstretches") },
  };
  const boxWords = BOX_FIELDS.flatMap((field) => system.globals.components("global", field));
  const noteBox = boxWords.map((word, at) =>
    `atomicStore(&results[${uint(FIRST_BOX + at)} + system * ${uint(BOX_WORDS)}], bitcast<u32>(${word}));`
  );
  const neighbors = pair
    ? [
      visitor(wgsl`${first(0)}\nif (present && j != me && r2 < ${pair.range ** 2}) {\n${pair.code}\n}`),
      traversal(system, pair.range),
    ]
    : forces && evaluation(coefficients, evaluated);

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
    ${particleDeclarations(coefficients, { ...system.form, stored: true, tilted: true })}
    var<storage, read_write> results: array<atomic<u32>>;
    ${fours > 0 && "var<storage, read_write> partials: array<vec4f>;"}
    ${neighbors}

    @compute @workgroup_size(${uint(threads)})
    fn measure(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      loadClock();
      loadParticle(group.x, thread);
      ${system.form.moving && wgsl`if (me == system * ${uint(system.count)} && thread == 0u) { ${noteBox} }`}
      ${
    neighbors && wgsl`
        if (me == 0u && thread == 0u) { atomicStore(${note("halt")}, clock.halt); }
        if (clock.halt != 0u) { return; }
        ${pair ? "visitNeighbors(false);" : "evaluate(thread, false);"}
        ${cutShort(search, wgsl`atomicStore(${note("cutShort")}, 1u);`)}`
  }
      ${recipes.map(({ each }, at) => each && wgsl`if (owner) {\n${first(at)}\n${each}\n}`)}
      ${Array.from({ length: fours }, (_, four) => reduce(four))}
    }`;
  return { name: "measure", code: withKind(code) };
}
