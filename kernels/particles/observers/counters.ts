/**
 * Counters of 64 bits, as a low and a high word. Integer sums do not depend on the order of the atomics. A million
 * particles would queue for a hundred counters, so each workgroup fills a copy of its own and then adds that.
 */
import { isFinite, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";

/** What `accumulate` adds for 1. Sums resolve 4e-9 and reach 3e10. */
export const COUNTER_UNIT = 2 ** 28;

function adder(name: string, words: string): Wgsl {
  return wgsl`
    fn ${name}(at: u32, amount: vec2u) {
      let low = atomicAdd(&${words}[at], amount.x) + amount.x;
      let high = amount.y + u32(low < amount.x);
      if (high != 0u) { atomicAdd(&${words}[at + 1u], high); }
    }`;
}

export interface CounterPlace {
  /** Where the first system's counters start in `results`. */
  readonly offset: number;
  /** How many each system has. */
  readonly length: number;
  /** The threads of a workgroup, if it is to have its own copy. */
  readonly threads?: number;
  /** Runs for a value that is not finite, or too large. */
  readonly onUnfit: Wgsl;
}

/**
 * Declares `tally(counter)`, which adds one, `addSquare(counter, n)`, `accumulate(counter, x)`, which adds x in fixed
 * point, `requireFinite(x)`, which objects to any other value, and `flushCounters(thread)`, which all threads call last.
 */
export function counters({ offset, length, threads, onUnfit }: CounterPlace): Wgsl {
  const inResults = `${uint(offset)} + 2u * (system * ${uint(length)} + counter)`;
  const flush = wgsl`
    workgroupBarrier();
    for (var counter = thread; counter < ${uint(length)}; counter += ${uint(threads ?? 1)}) {
      let amount = vec2u(atomicLoad(&groupCounters[2u * counter]), atomicLoad(&groupCounters[2u * counter + 1u]));
      if (any(amount != vec2u(0u))) { addInResults(${inResults}, amount); }
    }`;
  const own = [`var<workgroup> groupCounters: array<atomic<u32>, ${uint(2 * length)}>;`];
  return wgsl`
    ${adder("addInResults", "results")}
    ${threads !== undefined && [own, adder("addInGroup", "groupCounters")]}

    fn addTo(counter: u32, amount: vec2u) {
      ${threads ? "addInGroup(2u * counter, amount);" : `addInResults(${inResults}, amount);`}
    }

    // A single workgroup never counts to 2³².
    fn tally(counter: u32) { ${
    threads ? "atomicAdd(&groupCounters[2u * counter], 1u);" : "addTo(counter, vec2u(1u, 0u));"
  } }

    // The high word follows from an f32, which is off by far less than 2³¹.
    fn addSquare(counter: u32, n: u32) {
      addTo(counter, vec2u(n * n, u32(round((f32(n) * f32(n) - f32(n * n)) * ${2 ** -32}))));
    }

    fn requireFinite(x: f32) { if (!${isFinite}(x)) { ${onUnfit} } }

    fn accumulate(counter: u32, x: f32) {
      let size = abs(x) * ${COUNTER_UNIT / 2 ** 32};
      if (!isFinite(x) || size > ${2 ** 24}) { ${onUnfit} }
      var amount = vec2u(u32(fract(size) * ${2 ** 32}), u32(size));
      if (x < 0) { amount = vec2u(0u - amount.x, ~amount.y + u32(amount.x == 0u)); }
      addTo(counter, amount);
    }

    fn flushCounters(thread: u32) { ${threads !== undefined && flush} }`;
}

/** The values of `length` counters that start at the word `first`. */
export function readCounters(words: Uint32Array, first: number, length: number): Float64Array {
  const values = new Float64Array(length);
  for (let at = 0; at < length; at++) values[at] = words[first + 2 * at] + 2 ** 32 * (words[first + 2 * at + 1] | 0);
  return values;
}
