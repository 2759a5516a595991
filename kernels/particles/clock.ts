/**
 * The state's header. There are two state buffers: a step reads the one of its own parity and writes the other, so a
 * step that fails leaves the state before it whole.
 */
import { define, uint, type Wgsl, wgsl } from "../core/wgsl.ts";

/** Keeps the planes aligned to cache lines. */
export const HEADER_BYTES = 256;
export const CLOCK_BYTES = 24;

/** Why the GPU stopped. A halt word is `reason << 1 | parity of the good state`, and the larger word wins. */
export const HALT = { replan: 1, drifted: 2, blowUp: 3, crowded: 4 } as const;

export interface Clock {
  readonly step: number;
  /** No particle is farther from where it was last binned. */
  readonly drift: number;
  readonly halt: number;
  /** After a blow-up: the first particle at fault, counted through all systems. */
  readonly culprit: { index: number; finite: boolean };
}

export function readClock(bytes: ArrayBuffer, offset: number): Clock {
  const [low, high, , halt, culprit] = new Uint32Array(bytes, offset, 5);
  const drift = Math.sqrt(new Float32Array(bytes, offset)[2]);
  return { step: high * 2 ** 32 + low, drift, halt, culprit: { index: ~culprit >>> 1, finite: culprit % 2 === 0 } };
}

/** Where `halt` and `culprit` lie. */
export const HALT_OFFSET = 12;

/** At step 0 no earlier step is left to settle. */
export const FIRST_CLOCK: readonly number[] = [0, 0, 0, 0, 0, 1];

function structs(prefix: string, word: string): Wgsl {
  return define(
    `${prefix}State`,
    wgsl`
    struct ${prefix}Clock {
      step: vec2u, // low and high word
      drift: ${word}, // the bits of the squared distance, which sort as the numbers do
      halt: ${word},
      culprit: ${word},
      settled: u32,
    }
    struct ${prefix}State { @size(${`${HEADER_BYTES}`}) clock: ${prefix}Clock, planes: array<vec4u> }`,
  );
}

export const State: Wgsl = structs("", "u32");
export const AtomicState: Wgsl = structs("Atomic", "atomic<u32>");

export function haltWord(reason: keyof typeof HALT): string {
  return `(${uint(HALT[reason] << 1)} | (current.clock.step.x & 1u))`;
}
