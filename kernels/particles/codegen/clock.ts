/**
 * The state's header. There are two state buffers: a step reads the one of its own parity and writes the other, so a
 * step that fails leaves the state before it whole.
 */
import { define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";

/** Keeps the columns aligned to cache lines. */
export const HEADER_BYTES = 256;
export const CLOCK_BYTES = 32;

/** Why the GPU stopped. A halt word is `reason << 1 | parity of the good state`, and the larger word wins. */
export const HALT = {
  timedOut: 1,
  replan: 2,
  skinExceeded: 3,
  uncontrolled: 4,
  shrunk: 5,
  blowUp: 6,
  crowded: 7,
  full: 8,
  swapsUndecided: 10,
  unknownType: 11,
  bondedEvent: 12,
  wideDivision: 13,
} as const;

export interface Clock {
  readonly step: number;
  /** No particle is farther from where it was last binned. */
  readonly maxDisplacement: number;
  /** Since then, the box's own change has shortened no distance by more than this share. */
  readonly boxStrain: number;
  readonly halt: number;
  /** Whether the step before has been completed by the `settle` hooks. */
  readonly settled: boolean;
  /** After a failure: the first particle at fault, counted through all systems. */
  readonly culprit: { index: number; finite: boolean };
}

export function readClock(bytes: ArrayBuffer, offset: number): Clock {
  const [low, high, , halt, culprit, settled] = new Uint32Array(bytes, offset, 6);
  const [, , squaredDisplacement, , , , boxStrain] = new Float32Array(bytes, offset, 7);
  return {
    ...{
      step: high * 2 ** 32 + low,
      maxDisplacement: Math.sqrt(squaredDisplacement),
      boxStrain,
      halt,
      settled: settled > 0,
    },
    culprit: { index: ~culprit >>> 1, finite: culprit % 2 === 0 },
  };
}

/** Where `halt` and `culprit` lie. */
export const HALT_OFFSET = 12;
export const IDS_COPIED_OFFSET = 28;

export function encodeClock(
  { step, settled, maxDisplacement, boxStrain }: Pick<Clock, "step" | "settled" | "maxDisplacement" | "boxStrain">,
): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(CLOCK_BYTES / 4);
  const floats = new Float32Array(words.buffer);
  words[0] = step;
  words[1] = step / 2 ** 32;
  floats[2] = maxDisplacement ** 2;
  words[5] = Number(settled);
  floats[6] = boxStrain;
  return words;
}

function structs(prefix: string, word: string): Wgsl {
  return define(
    `${prefix}State`,
    wgsl`
    struct ${prefix}Clock {
      step: vec2u, // low and high word
      maxDisplacement: ${word}, // the bits of the squared distance, which sort as the numbers do
      halt: ${word},
      culprit: ${word},
      settled: u32,
      boxStrain: ${word}, // bits too
      idsCopied: u32, // whether the other state has the same ids in the same places: see storeParticle
    }
    struct ${prefix}State { @size(${`${HEADER_BYTES}`}) clock: ${prefix}Clock, columns: array<vec4u> }`,
  );
}

export const State: Wgsl = structs("", "u32");
export const AtomicState: Wgsl = structs("Atomic", "atomic<u32>");

/** The header of the current state. */
export const clock: Wgsl = define("clock", wgsl`// The header of a ${State}.\nvar<private> clock: Clock;`);

export function haltWord(reason: keyof typeof HALT, header: Wgsl | string = clock): Wgsl {
  return wgsl`(${uint(HALT[reason] << 1)} | (${header}.step.x & 1u))`;
}

/** Declares `currentVec4(place)` and `loadClock()`. */
export function reading(access: "read" | "read_write" = "read"): Wgsl {
  return wgsl`
    var<storage${access === "read_write" && ", read_write"}> current: ${State};
    fn currentVec4(place: u32) -> vec4u { return current.columns[place]; }
    fn loadClock() { ${clock} = current.clock; }`;
}

/** Makes a statement from the names of the current and the next state. */
export type OnStates = (statement: (current: string, next: string) => string) => string;

/** Declares what a step writes with, but for `raiseHalt`. */
export function writing(on: OnStates): Wgsl {
  const raise = (word: string): string => on((_, next) => `atomicMax(&${next}.clock.${word}, value);`);
  return wgsl`
    fn setNextVec4(place: u32, quad: vec4u) { ${on((_, next) => `${next}.columns[place] = quad;`)} }
    fn nextVec4(place: u32) -> vec4u { ${on((_, next) => `return ${next}.columns[place];`)} }
    fn nextStep() -> vec2u { return clock.step + vec2u(1u, u32(clock.step.x == 0xffffffffu)); }
    fn setNextStep(step: vec2u, settled: u32) {
      ${on((_, next) => `${next}.clock.step = step; ${next}.clock.settled = settled;`)}
    }
    fn noteIdsCopied() { ${on((_, next) => `${next}.clock.idsCopied = 1u;`)} }
    fn raiseDisplacement(value: u32) { ${raise("maxDisplacement")} }
    fn raiseBoxStrain(value: u32) { ${raise("boxStrain")} }
    fn blame(particle: u32, finite: bool) {
      let value = (~particle << 1u) | u32(!finite);
      ${raise("culprit")}
    }`;
}

/** Both states, for a kernel that takes one step. */
export const stepping: Wgsl = wgsl`${reading()}
  var<storage, read_write> next: ${AtomicState};
  ${writing((statement) => statement("current", "next"))}
  fn raiseHalt(halt: u32) { atomicMax(&next.clock.halt, halt); }`;
