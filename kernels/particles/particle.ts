/** What the kernels that run hooks have in common: the particle `p`, its neighbors, and the sum over them. */
import { attributed, construct, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { State } from "./clock.ts";
import { type Coefficients, hookFunctions } from "./hooks.ts";
import { anchorOf, anchors } from "./neighbors/grid.ts";
import { isBinned } from "./neighbors/search.ts";
import { placement } from "./neighbors/threads.ts";
import { noise } from "./noise.ts";
import { BUILT_IN_STATE, BUILT_IN_SUMS, PER_STEP } from "./stage.ts";

/** Declares `p`, `loadParticle(group, thread)` and `loadNeighbor(j)`. `extra` are further members of `p`. */
export function particleDeclarations(coefficients: Coefficients, extra: Record<string, string> = {}): Wgsl {
  const { system } = coefficients, { layout, mass, count, space } = system;
  const given = { fixed: "uvec", position: "vec", id: "u32", kind: "u32", mass: "f32" };
  const typed = (fields: readonly { name: string; type: string }[]): Record<string, string> =>
    Object.fromEntries(fields.map(({ name, type }) => [name, type]));
  const members = (types: Record<string, string>): string[] =>
    Object.entries(types).map(([name, type]) => `${name}: ${type},`);
  const optional = system.stages.flatMap((stage) => stage.optional).map((
    name,
  ) => [name, BUILT_IN_STATE[name] ?? "vec"]);
  const own = { headroom: "vec", ...BUILT_IN_SUMS, ...PER_STEP, ...Object.fromEntries([...optional, ...system.sums]) };
  const fill = (into: string, index: string): Wgsl =>
    wgsl`${into}.position = vec(${into}.fixed) * QUANTUM;
      ${into}.id = ${isBinned(system.search) ? wgsl`${anchors}[${index}].w` : `${index} % ${uint(count)}`};
      ${mass.equal && wgsl`${into}.mass = ${mass.least};`}`;
  const top = construct("uvec", space.closed.map((closed) => closed ? "0x7fffffffu" : "0xffffffffu"));

  return wgsl`${space.declarations}
    var<storage> current: ${State};

    struct Particle {
      ${
    attributed("the stages' state and sums", wgsl`${members({ ...given, ...own, ...typed(layout.fields), ...extra })}`)
  }
    }
    struct Neighbor {
      ${members({ ...given, ...typed(system.shared) })}
    }
    var<private> p: Particle;
    var<private> stepNumber: f32;
    ${isBinned(system.search) && "var<private> anchor: uvec;"}
    ${placement(system)}
    ${coefficients.declarations}
    ${noise(system)}

    fn loadParticle(group: u32, thread: u32) {
      place(group, thread);
      ${layout.load("p", layout.fields, "me")}
      ${fill("p", "me")}
      p.headroom = vec(${top} - p.fixed) * QUANTUM;
      ${isBinned(system.search) && wgsl`anchor = ${anchorOf(system.dimension, "me")};`}
      stepNumber = f32(current.clock.step.x) + ${2 ** 32} * f32(current.clock.step.y);
      loadParameters();
    }

    fn loadNeighbor(j: u32) -> Neighbor {
      var q: Neighbor;
      ${layout.load("q", system.shared, "j")}
      ${fill("q", "j")}
      return q;
    }`;
}

/**
 * Declares `visit(four)`, which runs `action` with `q`, `j`, `separation` and `r2` for each of four candidates.
 * A candidate may be the particle itself, `me`.
 */
export function visitor(action: Wgsl): Wgsl {
  const each = [..."xyzw"];
  return wgsl`
    fn meet(j: u32, q: Neighbor) {
      let separation = between(p.fixed, q.fixed);
      let r2 = dot(separation, separation);
      ${action}
    }

    fn visit(four: vec4u) {
      // All four loads are under way before the first is needed.
      ${each.map((k) => `let ${k} = loadNeighbor(four.${k});`)}
      ${each.map((k) => `meet(four.${k}, ${k});`)}
    }`;
}

/**
 * Declares `evaluate(thread, halted)`, which completes `p` at the present step: pair sums, one-body forces and settling.
 * With several lanes only the first gets the totals, and only of the `builtIn` sums and the stages' own.
 */
export function evaluation(coefficients: Coefficients, builtIn: Record<string, string>): Wgsl {
  const { search, sums } = coefficients.system, { lanes, particles } = search;
  const names = [...Object.entries(builtIn), ...sums];
  const others = Array.from({ length: lanes - 1 }, (_, other) => `shares[thread + ${uint(other * particles)}]`);
  const gather = wgsl`
    if (lane > 0u) { shares[thread - ${uint(particles)}] = ${construct("Sums", names.map(([name]) => `p.${name}`))}; }
    workgroupBarrier();
    if (lane > 0u) { return; }
    ${others.map((other) => names.map(([name]) => `p.${name} += ${other}.${name};`))}`;
  return wgsl`
    ${(["pair", "force", "settle"] as const).map((hook) => hookFunctions(coefficients, hook))}
    ${lanes > 1 && `struct Sums { ${names.map(([name, type]) => `${name}: ${type}`).join(", ")} }`}
    ${lanes > 1 && `var<workgroup> shares: array<Sums, ${uint((lanes - 1) * particles)}>;`}

    fn evaluate(thread: u32, halted: bool) {
      ${search.method !== "none" && "visitNeighbors(halted);"}
      ${lanes > 1 && gather}
      forceHooks();
      if (current.clock.settled == 0u) { settleHooks(); }
    }`;
}
