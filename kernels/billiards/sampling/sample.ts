/** A particle at the clock's time. It is carried on along its present leg, and nothing is stored. */
import { type Wgsl, wgsl } from "../../core/wgsl.ts";
import { chordCode, revolutionCode } from "../flight/cyclotron.ts";
import type { Flight } from "../flight/flight.ts";
import { HIT_BASE, lapOf } from "../flight/particle.ts";

/** The terms that the flight kernel can sum on its way. Each is the body of a function from `s: Sample` to a vec4f. */
export const FLIGHT_TERMS = {
  travel: wgsl`return vec4f(f32(dot(s.displacement, s.displacement)), s.flying, s.flown, s.collisions);`,
  memory: wgsl`return vec4f(f32(dot(s.v, s.initial)), s.flying, s.flying * f32(s.collisions == 0.0), s.absorbed);`,
  fates: wgsl`return vec4f(f32(s.fate == PINNED), f32(s.fate == LOST), f32(s.fate == CAUGHT), 1.0);`,
} as const;

/** Declares `sample`, and `term0`, `term1` and so on. It needs the declarations of particle.ts. */
export function sampleCode({ grid, precision, curvature, entries }: Flight, terms: readonly Wgsl[]): Wgsl {
  const lap = lapOf(grid);
  const onCircle = wgsl`
    let since = select(deadline(p) - p.phase, timeInRevolution(clock, p.goal), p.fate == PINNED);
    let chord = chordInRevolution(p.v, since);
    p.v += ${curvature} * vec(-chord.y, chord.x);
    if (p.fate == PINNED) { p.fate = FLYING; }`;
  return wgsl`
    ${curvature !== 0 && chordCode(curvature, precision, 0.5, "chordInRevolution")}
    ${curvature !== 0 && revolutionCode(curvature, lap)}
    var<storage> headings: array<quad>;

    struct Sample {
      /// 1 or 0. A pinned particle is flying. One that is neither has been lost or caught, and is in no average.
      flying: f32,
      absorbed: f32,
      fate: u32,
      displacement: vec,
      v: vec,
      initial: vec,
      collisions: f32,
      /// The time since step 0, and how much of it the particle flew.
      time: f32,
      flown: f32,
      /// The time since it was absorbed. The difference of those two would lose its digits late in a run.
      gone: f32,
    }

    /// "state" is what the particle was unpacked from.
    fn sample(particle: Particle, state: State, origin: quad, clock: vec4u) -> Sample {
      var p = particle;
      // Whole numbers are added as such, so that it does not matter when the particle was last stored.
      let counters = pack(p, state, clock).counters;
      ${curvature === 0 ? "let chord = (deadline(p) - p.phase) * p.v;" : onCircle}
      let displacement = span(vec(counters.${"xyz".slice(0, grid.scene.dimension)})) + p.x - toVec(origin) + chord;
      let flying = p.fate == FLYING;
      let absorbed = ${entries.has("absorbing") ? "p.fate == ABSORBED" : "false"};
      let time = (f32(clock.w) * ${2 ** 32} + f32(clock.z)) * ${lap} + f32(p.goal);
      let rested = f32(bitcast<u32>(counters.w)) * ${lap} + f32(p.phase);
      let gone = f32(clock.z - bitcast<u32>(counters.w)) * ${lap} + f32(p.goal - p.phase);
      return Sample(
        f32(flying), f32(absorbed), particle.fate,
        select(vec(), displacement, flying), select(vec(), p.v, flying), toVec(headings[p.id]),
        select(0.0, f32(p.hits) + f32(p.hitsAbove) * ${HIT_BASE}, flying | absorbed),
        time, select(select(0.0, rested, absorbed), time, flying), select(gone, 0.0, flying),
      );
    }

    ${terms.map((body, k) => wgsl`fn term${String(k)}(s: Sample) -> vec4f { ${body} }`)}`;
}
