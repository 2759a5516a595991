/**
 * The kernels of a stage: the end of one convolution, the turn that a job describes, and the start of the next.
 *
 * A Boltzmann factor is kept less 1 and applied as x + x u, since a rounded one would make the same error at each site.
 * Propagators are rescaled by powers of two. The way back applies the same powers, which keeps ⟨q r⟩ as it is.
 */
import { product } from "../../core/arrays.ts";
import { expm1, exponential, twoTo } from "../../core/precision.ts";
import { define, type Splice, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { planCycle } from "../../fft/cycle.ts";
import { asIncrement, planSeparableCycle } from "../../fft/gaussian.ts";
import { convolveLine, transformLength } from "../../fft/lines.ts";
import type { Constants, Launch } from "../../fft/pass.ts";
import type { Turn } from "../../fft/turn.ts";
import { idle } from "../control.ts";
import type { CellTable } from "./cells.ts";
import { FLAG, INPUT, jobs } from "./jobs.ts";
import type { PropagatorLayout } from "./layout.ts";

// The peak of a propagator is kept between these powers of two. The stress transforms two at once, so they are close.
const PEAK = { least: -8, most: 6 };

/** An entry of `scales`, for `system`. */
export function scale({ extent }: PropagatorLayout, entry: string): Wgsl {
  const scales = define(
    "scales",
    wgsl`
    /// The exponent bits of the peak that came to a turn, the power of two that it applied, and the sum of those so far.
    struct Scale { peak: atomic<u32>, applied: i32, total: i32 }
    var<storage, read_write> scales: array<Scale>;`,
  );
  return wgsl`${scales}[(${entry}) * ${uint(extent.systems)} + system]`;
}

export const SCALE_BYTES = 12;

function jobOf(layout: PropagatorLayout): Wgsl {
  const lanes = uint(layout.lanes);
  return wgsl`${jobs}[${layout.rowOf(`batch / ${lanes}`)} * ${lanes} + batch % ${lanes}]`;
}

/** The work between two convolutions, on values of `type`. */
function turn(layout: PropagatorLayout, type: string, back: boolean): Turn {
  const { continuous, separable, lanes, first, setup: { stressed, increments } } = layout;
  const work = (array: string): Wgsl => layout.work(array, "point", type);
  const kept = (returning: boolean): Wgsl => layout.kept("job.slot", returning, "point", type);
  const is = (input: keyof typeof INPUT): string => `job.input == ${uint(INPUT[input])}`;
  const has = (flag: keyof typeof FLAG): string => `(job.flags & ${uint(FLAG[flag])}) != 0u`;
  // On a discrete chain every turn is at a site.
  const atSite = (code: Wgsl): Wgsl => continuous ? wgsl`if (${has("site")}) {\n${code}\n}` : code;
  const sent = increments && !separable && work(`${uint(first.sent)} + lane`);
  // Loads inside branches wait for each other, so a turn makes those that it often needs whether it needs them or not.
  const loadOther = wgsl`fetched.other = ${work("job.other")};`;
  const partner = layout.kept("job.slot", false, continuous ? `select(0u, point, ${has("site")})` : "point", type);

  const inward = wgsl`
    x = select(x * power, ${type}(1.0), ${is("begin")});
    ${atSite(wgsl`${kept(false)} = x;`)}
    let value = x * real(job.base) + x * (real(job.linear) * u);`;
  const outward = wgsl`
    x = select(x, fetched.other, ${is("begin")});
    let r = x * real(job.base) + x * (real(job.linear) * u);
    let weight = real(job.weight) + real(job.weightRest);
    if (${has("sums")}) { ${work("job.sum")} = fetched.sum + select(x, r, ${has("bead")}) * weight * fetched.partner; }
    ${stressed && atSite(wgsl`${kept(true)} = r;`)}
    let value = r * power;`;
  const fourthOrder = wgsl`
    let twice = u * (2.0 + u);
    let whole = x + x * twice;
    let halves = x + x * u;
    x = select(x, halves + (halves - fetched.other) / 3.0, ${is("extrapolate")});
    x = select(x, fetched.other, ${is("swap")});`;
  const take = define(
    "takeTurn",
    wgsl`
    struct Fetched { factor: ${type}, other: ${type}, partner: ${type}, sum: ${type}, sent: ${type} }

    fn fetchTurn(job: Job, system: u32, lane: u32, point: u32) -> Fetched {
      var fetched: Fetched;
      fetched.factor = ${work("job.factor")};
      ${continuous ? loadOther : back && wgsl`if (${is("begin")}) { ${loadOther} }`}
      ${back && wgsl`fetched.partner = ${partner};\nfetched.sum = ${work("job.sum")};`}
      ${sent && wgsl`fetched.sent = ${sent};`}
      return fetched;
    }

    fn takeTurn(job: Job, system: u32, lane: u32, power: real, point: u32, arriving: ${type}, fetched: Fetched) -> ${type} {
      let u = fetched.factor;
      var x = arriving${sent && " + fetched.sent"};
      ${continuous && fourthOrder}
      ${back ? outward : inward}
      ${
      (continuous || !back) &&
      wgsl`if (${has("stores")}) { ${work("job.into")} = ${
        continuous ? `select(value, whole, ${is("swap")})` : "value"
      }; }`
    }
      let leaving = value${continuous && " + value * select(real(job.quarters) * u, twice, job.quarters == 2.0)"};
      ${sent && wgsl`${sent} = leaving;`}
      return leaving;
    }`,
  );

  const entry = (name: string): Wgsl => scale(layout, name);
  const choosePower = wgsl`
    let exponent = i32(atomicLoad(&${entry("job.scale")}.peak)) - 127;
    let raised = clamp(${`${PEAK.least}`} - exponent, 0, 32);
    let rescales = ${has("site")} && !(${is("begin")}) && exponent > -127;
    let applied = select(0, select(raised, -min(exponent, 126), exponent >= ${`${PEAK.most}`}), rescales);
    // Loaded at the end, these would keep the next dispatch waiting.
    let earlier = ${entry("job.before")}.total + ${entry("job.carried")}.total;
    var peak = ${type}();`;
  const record = wgsl`
    // All threads look out for large values, and a few are enough to tell that the propagator has become small.
    let highest = ${type === "real" ? "f32(peak)" : "f32(max(peak.x, peak.y))"};
    if (highest >= ${2 ** PEAK.most} || thread == 0u) {
      atomicMax(&${entry(`job.scale + ${uint(lanes)}`)}.peak, bitcast<u32>(highest) >> 23u);
    }
    if (thread == 0u && part == 0u) {
      ${entry("job.scale")}.applied = applied;
      ${entry("job.scale")}.total = applied + earlier;
    }`;
  return {
    laterSetup: wgsl`
      let system = batch / ${uint(lanes)};
      let lane = batch % ${uint(lanes)};
      let job = ${jobOf(layout)};
      ${back ? wgsl`let applied = ${entry("job.scale")}.applied;` : choosePower}
      let power = ${twoTo}(applied);`,
    visits: [{
      fetch: (point) => wgsl`fetchTurn(job, system, lane, ${point})`,
      apply: (point, value, fetched) =>
        wgsl`${value} = ${take}(job, system, lane, power, ${point}, ${value}, ${fetched});
        ${!back && `peak = max(peak, abs(${value}));`}`,
    }],
    finish: !back && record,
  };
}

/** The passes of an even and of an odd stage, on the way in or on the way `back`. */
export function stagePasses(cells: CellTable, back: boolean): Launch[][] {
  const { layout } = cells;
  const { target, lanes, extent, setup: { points, increments } } = layout;
  const system = `batch / ${uint(lanes)}`;
  const cycle = {
    name: "chain",
    shape: [extent.systems * lanes, ...points],
    skip: wgsl`${idle(system)} | (${jobOf(layout)}.input == ${uint(INPUT.idle)})`,
    turn: turn(layout, "real", back),
    wideTurn: turn(layout, "complex", back),
  };
  const rateOf = (which: string): Splice => layout.rates === 1 ? "0u" : wgsl`${jobOf(layout)}.${which}`;
  if (!layout.separable) {
    const gain = (increments ? expm1 : exponential)(target.precision);
    const passes = planCycle(target, cycle, {
      fetch: (point) => wgsl`${cells.rate(system, rateOf("beginning"))} * ${cells.squaredWavenumber(system, point)}`,
      apply: (_, value, exponent) => wgsl`${value} *= ${gain}(-${exponent}) * ${1 / extent.size};`,
    });
    return [passes, passes];
  }
  // A lone bond's factors join the pass's own tables. On a small mesh, each buffer that a dispatch binds costs time.
  const constant = (axis: number): Constants | undefined => {
    const { fixedMetric, timetables } = layout.setup;
    const [rate] = timetables[0].rates.items;
    if (!fixedMetric || timetables.length > 1 || timetables[0].rates.items.length !== 1) return;
    return {
      key: `bond ${rate} ${points[axis]} ${fixedMetric[axis]}`,
      values: () => cells.line(rate, axis, fixedMetric),
    };
  };
  return [false, true].map((odd) =>
    planSeparableCycle(target, cycle, odd, "real", (axis, beginning) => {
      const rate = rateOf(beginning ? "beginning" : "ending");
      const convolution = convolveLine(
        axis,
        points[axis - 1],
        constant(axis - 1) ?? {
          key: `bond ${axis} ${layout.rates > 1 && beginning}`,
          at: (index) => cells.lineFactor(system, rate, axis - 1, index),
        },
      );
      return increments ? asIncrement(convolution, (earlier, value) => wgsl`${value} += ${earlier};`) : convolution;
    })
  );
}

/** What the rounding of 1/n in one convolution adds to ln Q. It is the same each time, so it does not average out. */
export function roundingOfLnQ({ separable, target, setup: { points, increments } }: PropagatorLayout): number {
  if (increments || target.precision === "f64") return 0;
  const divisors = separable ? points.filter((n) => transformLength(n) === n) : [product(points)];
  return Math.log(product(divisors.map((n) => n * Math.fround(1 / n))));
}
