/** The fused step: one dispatch runs every hook of every stage and stores the result. */
import { isFinite, type Kernel, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { AtomicState, haltWord } from "./clock.ts";
import { type Coefficients, hookFunctions } from "./hooks.ts";
import { countMove, LONGEST_MOVE } from "./images.ts";
import { plan } from "./neighbors/plan.ts";
import { isBinned } from "./neighbors/search.ts";
import { cutShort } from "./neighbors/threads.ts";
import { traversal } from "./neighbors/traversal.ts";
import { evaluation, particleDeclarations, visitor } from "./particle.ts";
import { BUILT_IN_SUMS, HOOKS, textOf } from "./stage.ts";

/**
 * `"step"` takes a step. `"settle"` only completes the previous one, which must happen with the old parameters before
 * a knob is turned.
 */
export function advanceKernel(coefficients: Coefficients, task: "step" | "settle"): Kernel {
  const { system } = coefficients, { layout, search, space, stride, count } = system;
  const binned = isBinned(search);
  const readsEnergy = system.stages.some((stage) =>
    HOOKS.some((hook) => /\bp\.energy\b(?!\s*[-+]=)/.test(textOf(stage[hook])))
  );
  const stored = layout.fields.filter(({ type }) => type === "f32" || type === "vec");
  const magnitude = [
    "dot(abs(p.shift), vec(1))",
    ...stored.flatMap((f) => layout.components(f)).map((x) => `abs(${x})`),
  ];

  const tooFar = [wgsl`any(abs(p.shift) > ${LONGEST_MOVE} * PERIOD)`];
  const exceeds = (vector: string, limit: number): Wgsl => wgsl`(dot(${vector}, ${vector}) > ${limit ** 2})`;
  if (stride < Infinity) tooFar.push(exceeds("p.shift", stride));
  // Past this kick a steep core is beyond Verlet's limit ω dt = 2, and a pair flies apart with energy that it never had.
  if (stride < Infinity && system.state.has("velocity")) {
    tooFar.push(exceeds("p.force * (dt * dt / p.mass)", 0.6 * stride));
  }

  const trackDrift = wgsl`
    let drift = between(p.fixed, anchor);
    // Rounded up to four bits, so that the record is seldom broken and few threads touch the one shared word.
    let record = (bitcast<u32>(dot(drift, drift)) + 0x7ffffu) & 0xfff80000u;
    if (record > current.clock.drift) { atomicMax(&next.clock.drift, record); }`;

  const step = wgsl`
    moveHooks();
    let finite = ${isFinite}(${magnitude.join(" + ")});
    let tooFar = ${tooFar.reduce((either, or) => wgsl`${either} | ${or}`)};
    confineHooks();
    if (tooFar || !finite || !${isFinite}(${magnitude[0]})) {
      atomicMax(&next.clock.halt, ${haltWord("blowUp")});
      atomicMax(&next.clock.culprit, (~(system * ${uint(count)} + p.id) << 1u) | u32(!finite));
      return;
    }

    let before = p.fixed;
    p.fixed = ${space.displaced}(before, p.shift, current.clock.step.x);
    ${countMove(system, "before")}
    ${binned && trackDrift}`;

  const code = wgsl`
    ${particleDeclarations(coefficients)}
    var<storage, read_write> next: ${AtomicState};
    ${visitor(wgsl`pairHooks(q, separation, r2, j != me);`)}
    ${traversal(system)}
    ${evaluation(coefficients, readsEnergy ? BUILT_IN_SUMS : { force: BUILT_IN_SUMS.force })}
    ${task === "step" && [hookFunctions(coefficients, "move"), hookFunctions(coefficients, "confine")]}

    @compute @workgroup_size(${uint(search.lanes * search.particles)})
    fn advance(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      loadParticle(group.x, thread);
      let clock = current.clock;
      var halt = clock.halt;
      ${
    task === "step" && binned &&
    wgsl`if (halt == 0u && bitcast<f32>(clock.drift) > ${plan}.driftLimit) { halt = ${haltWord("drifted")}; }`
  }
      evaluate(thread, halt != 0u);
      if (me == 0u && thread == 0u) {
        atomicMax(&next.clock.halt, halt);
        if (halt == 0u) {
          next.clock.step = clock.step${task === "step" && " + vec2u(1u, u32(clock.step.x == 0xffffffffu))"};
          next.clock.settled = ${task === "step" ? "0u" : "1u"};
          atomicMax(&next.clock.drift, clock.drift);
        }
      }
      if (halt != 0u) { return; }
      ${cutShort(search, wgsl`atomicMax(&next.clock.halt, ${haltWord("crowded")});`)}
      if (!owner) { return; }
      ${task === "step" && step}
      ${layout.store("me")}
    }`;
  return { name: task === "step" ? "advance" : "settle", code };
}
