/**
 * Many steps in one dispatch, for systems so small that a step is mostly the wait for its dispatch. The workgroups
 * meet after each step, by counting arrivals in one word.
 *
 * WebGPU does not promise that all workgroups run at once. One that waits too long calls the meetings off, and halts at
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
  `if (fromOdd) { ${statement("oddState", "evenState")} } else { ${statement("evenState", "oddState")} }`;

function meeting({ search, ensemble }: System): Wgsl {
  const groups = search.groups * ensemble.size;
  return wgsl`
    /// Bit 0 calls the meetings off, and the next four take turns to say that a step has raised the drift. The rest
    /// counts arrivals, where the first workgroup adds as much more as makes a full round.
    var<storage, read_write> arrivals: atomic<u32>;
    const ARRIVAL = 32u;
    const ROUND = ${uint(2 ** 20)};
    var<workgroup> heard: u32;

    fn driftNews(step: u32) -> u32 { return 2u << (step % 4u); }
    fn announceDrift() { atomicOr(&arrivals, driftNews(clock.step.x)); }

    /// The next dispatch may start from either state.
    fn haltBoth(halt: u32) {
      atomicMax(&evenState.clock.halt, halt);
      atomicMax(&oddState.clock.halt, halt);
    }

    fn raiseHalt(halt: u32) {
      haltBoth(halt);
      atomicOr(&arrivals, 1u);
    }

    /// Returns the word as last seen. If \`completes\`, the others' coming makes the next state whole.
    fn awaitOthers(group: u32, completes: bool) -> u32 {
      if (group == 0u) { atomicAnd(&arrivals, ~driftNews(clock.step.x + 1u)); }
      let share = select(ARRIVAL, ROUND - ${uint(groups - 1)} * ARRIVAL, group == 0u);
      let ticket = atomicAdd(&arrivals, share);
      var seen = ticket + share;
      for (var polls = 0u; (seen ^ ticket) < ROUND && seen % 2u == 0u; polls++) {
        if (polls < ${uint(MOST_POLLS)}) {
          seen = atomicLoad(&arrivals);
          continue;
        }
        seen = atomicOr(&arrivals, 1u);
        if (seen % 2u == 0u) { haltBoth(${haltWord("stalled")} ^ u32(completes && (seen ^ ticket) >= ROUND)); }
        return 1u;
      }
      return seen;
    }

    /// Says whether all came. The first barrier hands this workgroup's writes over, and the second takes the others'.
    fn meetOthers(group: u32, thread: u32, completes: bool) -> bool {
      storageBarrier();
      if (thread == 0u) { heard = awaitOthers(group, completes); }
      storageBarrier();
      let word = workgroupUniformLoad(&heard);
      driftIsKnown = (word & driftNews(clock.step.x)) == 0u;
      return word % 2u == 0u;
    }`;
}

export function burstKernel(coefficients: Coefficients): Kernel {
  const { system } = coefficients, { search, totals, form } = system, threads = search.lanes * search.particles;
  const control = wgsl`
    if (!meetOthers(group, thread, false)) { return false; }
    if (group % ${uint(search.groups)} == 0u) {
      ${sumTotals(system, threads)}
      if (thread == 0u) { control(); }
    }`;
  const load = (...words: string[]): string =>
    on((current) => words.map((word) => `clock.${word} = atomicLoad(&${current}.clock.${word});`).join(" "));
  const code = wgsl`
    @coherent var<storage, read_write> evenState: ${AtomicState};
    @coherent var<storage, read_write> oddState: AtomicState;
    /// The parity of the first step, and the number of steps.
    var<uniform> burst: vec2u;
    var<private> fromOdd: bool;
    var<private> stepsLeft: u32;
    /// It seldom changes, and every thread asking for the one word would take a twentieth of a step.
    var<private> driftIsKnown: bool;
    fn currentFour(place: u32) -> vec4u { ${on((current) => `return ${current}.planes[place];`)} }
    ${writing(on)}
    ${meeting(system)}
    ${stepFunction(coefficients, "burst")}
    ${totals.planes > 0 && controlling(coefficients)}

    /// Says whether to go on.
    fn stepAndMeet(group: u32, thread: u32, odd: bool) -> bool {
      fromOdd = odd;
      if (!driftIsKnown) { ${load("drift")} }
      ${form.moving && load("squeeze")}
      takeStep(group, thread);
      ${totals.planes > 0 && control}
      stepsLeft--;
      if (stepsLeft == 0u || !meetOthers(group, thread, true)) { return false; }
      ${clock}.step = nextStep();
      clock.settled = 0u;
      return true;
    }

    @compute @workgroup_size(${uint(threads)})
    fn advance(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      fromOdd = burst.x == 1u;
      stepsLeft = burst.y;
      ${on((current) => `clock.step = ${current}.clock.step; clock.settled = ${current}.clock.settled;`)}
      ${load("halt")}
      place(group.x, thread);
      keepList();
      // Written out for each parity, so that no load has to choose its buffer.
      loop {
        if (stepsLeft < burst.y || burst.x == 0u) {
          if (!stepAndMeet(group.x, thread, false)) { return; }
        }
        if (!stepAndMeet(group.x, thread, true)) { return; }
      }
    }`;
  return { name: "advance", code };
}
