/**
 * Many steps in one dispatch, for systems so small that a step is mostly the wait for its dispatch. The workgroups
 * meet after each step, by counting arrivals in one word.
 *
 * WebGPU does not promise that all workgroups run at once. One that waits too long calls the meeting off, and halts at
 * the last whole state; the host then takes one step a dispatch with this same kernel, so no result depends on it.
 */
import { type Kernel, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { stepFunction } from "./advance.ts";
import { AtomicState, clock, haltWord, type OnStates, writing } from "./clock.ts";
import { controlling, sumTotals } from "./control.ts";
import type { Coefficients } from "./parameter_table.ts";
import type { System } from "./system.ts";

/** A few milliseconds. */
const MOST_POLLS = 2 ** 14;

const on: OnStates = (statement) =>
  `if (swapped) { ${statement("next", "current")} } else { ${statement("current", "next")} }`;

function meeting({ search, ensemble, form }: System): Wgsl {
  const groups = search.groups * ensemble.size;
  const latest = (word: string): string => on((_, next) => `heard.${word} = atomicLoad(&${next}.clock.${word});`);
  return wgsl`
    /// Bit 0 calls the meetings off. Each arrival adds 2, and the first workgroup's as much more as makes a full round.
    var<storage, read_write> arrivals: atomic<u32>;
    const ROUND = ${uint(2 ** 16)};
    struct News { going: u32, halt: u32, drift: u32, squeeze: u32 }
    var<workgroup> news: News;

    fn haltBoth(halt: u32) {
      atomicMax(&current.clock.halt, halt);
      atomicMax(&next.clock.halt, halt);
    }

    /// Whether all came. If \`completes\`, their coming makes the next state whole.
    fn awaitOthers(group: u32, completes: bool) -> bool {
      let share = select(2u, ROUND - ${uint(2 * (groups - 1))}, group == 0u);
      let ticket = atomicAdd(&arrivals, share);
      var seen = ticket + share;
      for (var polls = 0u; (seen ^ ticket) < ROUND && seen % 2u == 0u; polls++) {
        if (polls < ${uint(MOST_POLLS)}) {
          seen = atomicLoad(&arrivals);
          continue;
        }
        seen = atomicOr(&arrivals, 1u);
        if (seen % 2u == 0u) { haltBoth(${haltWord("stalled")} ^ u32(completes && (seen ^ ticket) >= ROUND)); }
        return false;
      }
      return seen % 2u == 0u;
    }

    /// Waits for all workgroups, and tells every thread the next state's header.
    fn meetOthers(group: u32, thread: u32, halt: u32, completes: bool) -> News {
      storageBarrier();
      var heard: News;
      if (thread == 0u) {
        if (halt != 0u) { haltBoth(halt); } else { heard.going = u32(awaitOthers(group, completes)); }
      }
      storageBarrier();
      if (thread == 0u) {
        ${["halt", "drift", ...form.moving ? ["squeeze"] : []].map(latest)}
        news = heard;
      }
      return workgroupUniformLoad(&news);
    }`;
}

export function burstKernel(coefficients: Coefficients): Kernel {
  const { system } = coefficients, { search, totals } = system, threads = search.lanes * search.particles;
  const control = wgsl`
    let midway = meetOthers(group.x, thread, halt, false);
    if (midway.going == 0u) { return; }
    if (group.x % ${uint(search.groups)} == 0u) {
      ${sumTotals(system, threads)}
      if (thread == 0u && midway.halt == 0u) { control(); }
    }`;
  const first = (word: string): string => `atomicLoad(&current.clock.${word})`;
  const code = wgsl`
    @coherent var<storage, read_write> current: ${AtomicState};
    @coherent var<storage, read_write> next: AtomicState;
    var<uniform> steps: u32;
    var<private> swapped: bool;
    fn currentFour(place: u32) -> vec4u { ${on((current) => `return ${current}.planes[place];`)} }
    ${writing(on)}
    ${stepFunction(coefficients, "step")}
    ${totals.planes > 0 && controlling(coefficients)}
    ${meeting(system)}

    @compute @workgroup_size(${uint(threads)})
    fn advance(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      ${clock} = Clock(current.clock.step, ${first("drift")}, ${first("halt")}, 0u, current.clock.settled, ${
    first("squeeze")
  });
      for (var taken = 1u;; taken++) {
        let halt = takeStep(group.x, thread);
        ${totals.planes > 0 && control}
        if (taken == steps) { return; }
        let heard = meetOthers(group.x, thread, halt, true);
        if (heard.going == 0u) { return; }
        clock = Clock(nextStep(), heard.drift, heard.halt, 0u, 0u, heard.squeeze);
        swapped = !swapped;
      }
    }`;
  return { name: "advance", code };
}
