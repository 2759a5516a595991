/** The fused measurement: completes the present step as `advance` would, runs observers, and stores no state. */
import { acrossGroup } from "../core/reduce.ts";
import { construct, isFinite, type Kernel, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { type Coefficients, withKind } from "./hooks.ts";
import { cutShort } from "./neighbors/threads.ts";
import { traversal } from "./neighbors/traversal.ts";
import type { Recipe } from "./observers/recipe.ts";
import { evaluation, particleDeclarations, visitor } from "./particle.ts";
import { BUILT_IN_SUMS, membersOf, PER_STEP } from "./stage.ts";
import type { System } from "./system.ts";

/** The words at the start of `results`. The last three name a pair whose force is not finite. */
export const NOTES = { halt: 0, cutShort: 1, badPairs: 2, system: 3, particle: 4, partner: 5 } as const;
const FIRST_WORD = 8;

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
  let offset = FIRST_WORD;
  return [offset, ...recipes.map(({ words = 0 }) => offset += words * system.ensemble.size)];
}

/**
 * Recipes that all need forces, or none of which do, or a single one with a pair hook. Sums go four at a time to
 * `partials`, which has a row for each system and four, and a column for each of the system's workgroups.
 */
export function measureKernel(coefficients: Coefficients, recipes: readonly Recipe[]): Kernel {
  const { system } = coefficients, { search, dimension } = system, threads = search.lanes * search.particles;
  const forces = needsForces(system, recipes[0]), { pair } = recipes[0];
  const offsets = wordOffsets(system, recipes);
  const first = (at: number): string => `let first = ${uint(offsets[at])} + system * ${uint(recipes[at].words ?? 0)};`;
  const note = (name: keyof typeof NOTES): string => `&results[${uint(NOTES[name])}]`;

  const withVirial = membersOf("p", wgsl`${recipes.map(({ sums, each }) => [sums, each])}`).includes("virial");
  const virial: Record<string, string> = withVirial ? { virial: `mat${dimension}x${dimension}f` } : {};
  const columns = system.space.box.map((_, axis) => `separation * (p.force[${axis}] / 2)`);
  const pairForce = wgsl`
    // The hooks start from zero, which leaves this pair's force alone for the virial.
    let others = p.force;
    p.force = vec(0);
    pairHooks(q, separation, r2, j != me);
    if (!${isFinite}(p.force.x + p.energy) && ${isFinite}(others.x) && atomicAdd(${note("badPairs")}, 1u) == 0u) {
      atomicStore(${note("system")}, system);
      atomicStore(${note("particle")}, p.id);
      atomicStore(${note("partner")}, q.id);
    }
    ${withVirial && wgsl`p.virial += ${construct(virial.virial, columns)};`}
    p.force += others;`;
  const neighbors = pair
    ? [
      visitor(wgsl`${first(0)}\nif (present && j != me && r2 < ${pair.range ** 2}) {\n${pair.code}\n}`),
      traversal(system, pair.range),
    ]
    : forces && [visitor(pairForce), traversal(system), evaluation(coefficients, { ...BUILT_IN_SUMS, ...virial })];

  const sums = recipes.flatMap(({ sums = [] }) => sums), fours = Math.ceil(sums.length / 4);
  const reduce = (four: number): Wgsl =>
    wgsl`{
      let own = ${construct("vec4f", [0, 1, 2, 3].map((k) => sums[4 * four + k] ?? 0))};
      let total = ${acrossGroup("sum", threads)}(thread, select(vec4f(0), own, owner));
      let row = system * ${uint(fours)} + ${uint(four)};
      if (thread == 0u) { partials[row * ${uint(search.groups)} + (slab + group.x) % ${uint(search.groups)}] = total; }
    }`;

  const code = wgsl`
    ${particleDeclarations(coefficients, virial)}
    var<storage, read_write> results: array<atomic<u32>>;
    ${fours > 0 && "var<storage, read_write> partials: array<vec4f>;"}
    ${neighbors}

    @compute @workgroup_size(${uint(threads)})
    fn measure(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      loadParticle(group.x, thread);
      ${
    neighbors && wgsl`
        if (me == 0u && thread == 0u) { atomicStore(${note("halt")}, current.clock.halt); }
        if (current.clock.halt != 0u) { return; }
        ${pair ? "visitNeighbors(false);" : "evaluate(thread, false);"}
        ${cutShort(search, wgsl`atomicStore(${note("cutShort")}, 1u);`)}`
  }
      ${recipes.map(({ each }, at) => each && wgsl`if (owner) {\n${first(at)}\n${each}\n}`)}
      ${Array.from({ length: fours }, (_, four) => reduce(four))}
    }`;
  return { name: "measure", code: withKind(code) };
}
