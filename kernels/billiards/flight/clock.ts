/**
 * Time, and the flags that say whether every particle has reached it.
 *
 * A running f32 clock would soon stop, so a particle counts whole laps and a phase within the lap. A lap is a power of
 * two just above the longest leg. The time to be reached is kept in laps as a 128-bit fixed-point number: sums of
 * steps are then exact, however a run is cut.
 */
import { type Kernel, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";

export const CONTROL_BYTES = 48;
export const CLOCK_BYTES = 16;

/** What the next flight kernel is to do: nothing, start on a new plan, or go on with the particles left behind. */
export const ROUNDS = { none: 0, first: 1, later: 2 } as const;

/** The most samples in a plan, where each of their terms counts. */
export const MAX_SAMPLES = 32;
/** The alignment of bindings rounds it up. */
export const PLAN_BYTES = 256 + CLOCK_BYTES * MAX_SAMPLES;

/** The times that a table's particles are to reach, "steps" apart. Each bit of "terms" asks for a sum at all of them. */
export const PLAN: Wgsl = wgsl`
  struct Plan { steps: u32, samples: u32, terms: u32, @align(256) clocks: array<vec4u, ${uint(MAX_SAMPLES)}> }`;

/** `flag` is the type of the words that many threads write. */
export function control(access: "read" | "read_write", flag = "u32"): Wgsl {
  return wgsl`
    struct Control {
      step: vec2u,
      round: u32,
      /// Whether the last flight kernel left work undone.
      behind: ${flag},
      /// Set when a step was due while particles were behind. Only the host clears it.
      halted: u32,
      lost: ${flag},
      caught: ${flag},
      /// Those that stragglers have taken in this round.
      extensions: ${flag},
      /// Set once a particle has gone so far that its count of voxels would soon overflow.
      strayed: ${flag},
      /// For each table, lowest word first, with the point in the middle.
      clocks: array<vec4u>,
    }
    var<storage${access === "read_write" && ", read_write"}> control: Control;`;
}

export const HALTED_OFFSET = 16;

export interface Status {
  readonly step: number;
  readonly behind: boolean;
  readonly lost: number;
  readonly caught: number;
  readonly strayed: boolean;
}

export function readStatus(view: DataView): Status {
  const word = (k: number): number => view.getUint32(4 * k, true);
  const step = word(0) + 2 ** 32 * word(1);
  return { step, behind: word(3) > 0, lost: word(5), caught: word(6), strayed: word(8) > 0 };
}

/** A table's time, in laps. */
export function readClock(view: DataView, table: number): { whole: number; fraction: number } {
  const half = (k: number): number => Number(view.getBigUint64(CONTROL_BYTES + CLOCK_BYTES * table + 8 * k, true));
  return { whole: half(1), fraction: half(0) / 2 ** 64 };
}

/** What {@linkcode tickKernel} adds for a step, given each table's step in laps. */
export function strides(laps: readonly number[]): BigUint64Array<ArrayBuffer> {
  const scaled = laps.map((step) => BigInt(Math.round(step * 2 ** 64)));
  return new BigUint64Array(scaled.flatMap((time) => [time, time >> 64n]));
}

/** Makes a new plan, and moves the clock on to its end. It takes a workgroup for each table. */
export const tickKernel: Kernel = {
  name: "clock",
  code: wgsl`
    ${control("read_write")}
    ${PLAN}
    var<storage> strides: array<vec4u>;
    var<storage, read_write> plans: array<Plan>;
    /// The two bytes of the steps between samples.
    var<uniform> lowSteps: u32;
    var<uniform> highSteps: u32;
    var<uniform> samples: u32;
    var<uniform> terms: u32;

    fn addWide(a: vec4u, b: vec4u) -> vec4u {
      var sum = a + b;
      var carry = 0u;
      for (var k = 0; k < 4; k++) {
        let next = u32(sum[k] < a[k]) | u32(sum[k] + carry < carry);
        sum[k] += carry;
        carry = next;
      }
      return sum;
    }

    fn timesWide(factor: u32, a: vec4u) -> vec4u {
      var product = vec4u();
      for (var bit = firstLeadingBit(i32(factor)); bit >= 0; bit--) {
        let doubled = (product << vec4u(1u)) | vec4u(0u, product.xyz >> vec3u(31u));
        product = addWide(doubled, a * ((factor >> u32(bit)) & 1u));
      }
      return product;
    }

    @compute @workgroup_size(${uint(MAX_SAMPLES)})
    fn tick(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) k: u32) {
      let table = group.x;
      let halted = control.halted | control.behind;
      let steps = 256u * highSteps + lowSteps;
      let clock = addWide(control.clocks[table], timesWide((k + 1u) * steps, strides[table]));
      storageBarrier();
      if (halted == 0u) { plans[table].clocks[k] = clock; }
      if (k + 1u != samples) { return; }
      if (table == 0u) {
        control.halted = halted;
        control.round = select(${uint(ROUNDS.none)}, ${uint(ROUNDS.first)}, halted == 0u);
      }
      if (halted != 0u) { return; }
      plans[table].steps = steps;
      plans[table].samples = samples;
      plans[table].terms = terms;
      control.clocks[table] = clock;
      if (table != 0u) { return; }
      control.extensions = 0u;
      control.step = addWide(vec4u(control.step, 0u, 0u), vec4u(samples * steps, 0u, 0u, 0u)).xy;
    }`,
};

/** Opens another round of flight if the last one left particles behind. */
export const againKernel: Kernel = {
  name: "next round",
  code: wgsl`
    ${control("read_write")}

    @compute @workgroup_size(1)
    fn again() {
      if (control.halted != 0u) { return; }
      control.round = select(${uint(ROUNDS.none)}, ${uint(ROUNDS.later)}, control.behind != 0u);
      control.behind = 0u;
      control.extensions = 0u;
    }`,
};
