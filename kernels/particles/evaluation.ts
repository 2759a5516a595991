/** The sums over a particle's neighbors, bonds and angles, and the hooks that complete a step with them. */
import { construct, isFinite, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { exclusions, linkTraversal } from "./bonds/traversal.ts";
import { hookFunctions } from "./hooks.ts";
import { BUILT_IN_SUMS } from "./members.ts";
import { visitAll } from "./neighbors/threads.ts";
import { burstTraversal, traversal } from "./neighbors/traversal.ts";
import type { Coefficients } from "./parameter_table.ts";
import type { System } from "./system.ts";

/**
 * Declares `meet(j, q)`, which runs `action` with `separation` and `r2`, and `visit(four)`, which does so for four
 * candidates. A candidate may be the particle itself, `me`.
 */
export function visitor(action: Wgsl): Wgsl {
  return wgsl`
    fn meet(j: u32, q: Neighbor) {
      let separation = between(p.fixed, q.fixed);
      let r2 = dot(separation, separation);
      ${action}
    }

    fn visit(four: vec4u) {
      ${visitAll(["four"])}
    }`;
}

export interface Evaluation {
  /** Whether these sums must be complete. The force always is. */
  readonly energy: boolean;
  readonly virial: boolean;
  /** Whether each load waits for the far cache, as in a burst. */
  readonly farLoads?: boolean;
  /** Runs, with `q`, for a bond that is overstretched. */
  readonly onOverstretch: Wgsl;
  /** Runs, with `q`, for the first pair whose force is not finite. */
  readonly onOverlap?: Wgsl;
}

/** Stops a pinned particle. */
export function holdStill({ pinned, state }: System): Wgsl | undefined {
  return pinned && wgsl`if (p._pinned != 0u) { p.shift = vec(0); ${state.has("velocity") && "p.velocity = vec(0);"} }`;
}

/**
 * Declares `evaluate(thread, halted)`, which completes `p` at the present step: sums over neighbors and links, one-body
 * forces and settling. With several lanes only the first gets the outcome.
 */
export function evaluation(coefficients: Coefficients, wishes: Evaluation): Wgsl {
  const { energy, virial, farLoads, onOverstretch, onOverlap } = wishes;
  const { system } = coefficients, { search, sums, space, typeCounts, stages } = system, { lanes, particles } = search;
  const overlaps = wgsl`!${isFinite}(p.force.x + p.energy) && ${isFinite}(others.x)`;
  const twoBody = (call: Wgsl): Wgsl =>
    !virial && !onOverlap ? call : wgsl`
      // The hooks start from zero, which leaves this pair's force alone.
      let others = p.force;
      p.force = vec(0);
      ${call}
      ${onOverlap && wgsl`if (${overlaps}) { ${onOverlap} }`}
      ${virial && "p.virial += virialOf(separation, p.force / 2);"}
      p.force += others;`;
  const onBond = wgsl`if (!bondHooks(jointType, q, separation, r2)) { ${onOverstretch} }`;

  const gathered = [
    ["force", BUILT_IN_SUMS.force],
    ...energy ? [["energy", BUILT_IN_SUMS.energy]] : [],
    ...virial ? [["virial", "mat"]] : [],
    ...sums,
  ];
  const others = Array.from({ length: lanes - 1 }, (_, other) => `shares[thread + ${uint(other * particles)}]`);
  const gather = wgsl`
    if (lane > 0u) { shares[thread - ${uint(particles)}] = ${
    construct("Sums", gathered.map(([name]) => `p.${name}`))
  }; }
    workgroupBarrier();
    if (lane > 0u) { return; }
    ${others.map((other) => gathered.map(([name]) => `p.${name} += ${other}.${name};`))}`;

  const tails = wgsl`
    var typeCounts = ${construct("array", typeCounts.map((count) => wgsl`f32(${count})`))};
    for (var q = Neighbor(); q.kind < ${uint(typeCounts.length)}; q.kind++) {
      tailHooks(q, typeCounts[q.kind] / boxVolume());
    }`;

  return wgsl`
    ${(["pair", "bond", "angle", "tail", "force", "settle"] as const).map((hook) => hookFunctions(coefficients, hook))}
    ${lanes > 1 && `struct Sums { ${gathered.map((member) => member.join(": ")).join(", ")} }`}
    ${lanes > 1 && `var<workgroup> shares: array<Sums, ${uint((lanes - 1) * particles)}>;`}

    fn virialOf(arm: vec, force: vec) -> mat {
      return ${construct("mat", space.box.map((_, axis) => `arm * force[${axis}]`))};
    }
    ${exclusions(system)}
    ${visitor(twoBody(wgsl`pairHooks(q, separation, r2, interacts(j));`))}
    ${farLoads ? burstTraversal(system) : traversal(system)}
    ${linkTraversal(system, twoBody(onBond), virial)}

    fn evaluate(thread: u32, halted: bool) {
      ${search.method !== "none" && "loadExclusions();\nvisitNeighbors(halted, thread);"}
      visitLinks();
      ${lanes > 1 && gather}
      ${(energy || virial) && stages.some(({ tail }) => tail) && tails}
      forceHooks();
      if (clock.settled == 0u) { settleHooks(); }
      ${holdStill(system)}
    }`;
}
