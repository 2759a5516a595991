/** Kernels for either precision compute with the types `real` and `complex`. */
import { define, type Wgsl, wgsl } from "./wgsl.ts";

/** The floating-point type that kernels compute and store in. */
export type Precision = "f32" | "f64";

export const BYTES = { f32: 4, f64: 8 } as const;

/** The arrays that hold such numbers on the host. */
export const REALS = { f32: Float32Array, f64: Float64Array } as const;

/** Splice this anywhere in a kernel to declare `real` and `complex`. */
export function types(precision: Precision): Wgsl {
  return define("", wgsl`alias real = ${precision};\nalias complex = vec2<real>;`);
}

/** 2ⁿ, exactly. It saturates at the range of f32. */
export const twoTo: Wgsl = define(
  "twoTo",
  wgsl`fn twoTo(n: i32) -> real { return real(bitcast<f32>(clamp(n + 127, 0, 255) << 23u)); }`,
);

/** x (1 + x/2 (1 + x/3 (…))), to the last place for |x| < 0.35. */
function series(precision: Precision): Wgsl {
  let tail = wgsl`1.0`;
  for (let n = precision === "f32" ? 8 : 14; n > 2; n--) tail = wgsl`(1.0 + x * ${1 / n} * ${tail})`;
  return define("expSeries", wgsl`fn expSeries(x: real) -> real { return x + x * x * 0.5 * ${tail}; }`);
}

/** eˣ. The built-in is some units off in the last place, and exists for f32 only. */
export function exponential(precision: Precision): Wgsl {
  return define(
    "exponential",
    wgsl`
    fn exponential(x: real) -> real {
      let n = i32(round(clamp(f32(x), -800.0, 800.0) * ${Math.LOG2E}));
      // The first part of ln 2 has few digits, so that its product with n is exact.
      let rest = fma(real(n), real(${0.693359375 - Math.LN2}), fma(real(n), real(-0.693359375), x));
      var power = 1.0 + ${series(precision)}(clamp(rest, real(-1.0), real(1.0)));
      ${
      Array.from({ length: 10 }, (_, k) =>
        precision === "f64" && wgsl`power *= ${twoTo}((n + 2000 + ${`${k}`}) / 10 - 200);`)
    }
      ${precision === "f32" && wgsl`power *= ${twoTo}(n);`}
      // A clamp would hide a NaN.
      return select(x, power, (bitcast<u32>(f32(x)) & 0x7fffffffu) <= 0x7f800000u);
    }`,
  );
}

/** eˣ − 1, with full relative precision near zero. */
export function expm1(precision: Precision): Wgsl {
  return define(
    "expm1",
    wgsl`
    fn expm1(x: real) -> real {
      return select(${exponential(precision)}(x) - 1.0, ${series(precision)}(x), abs(x) < 0.35);
    }`,
  );
}

/** ln x, for x within the range of f32. */
export function logarithm(precision: Precision): Wgsl {
  if (precision === "f32") return wgsl`log`;
  return define(
    "logarithm",
    wgsl`
    /// One step of Halley's method triples the digits of the f32 value.
    fn logarithm(x: real) -> real {
      let rough = real(log(f32(x)));
      let back = ${exponential(precision)}(rough);
      return rough + 2.0 * (x - back) / (x + back);
    }`,
  );
}

/** (cos x, sin x) in f64. */
export const cosSin: Wgsl = define(
  "cosSin",
  wgsl`
  fn cosSin(x: real) -> complex {
    let turns = real(round(f32(x) * ${0.5 / Math.PI}));
    let angle = fma(turns, real(-2.4492935982947064e-16), fma(turns, real(${-2 * Math.PI}), x));
    var sum = complex(1.0, 0.0);
    for (var n = 30; n > 0; n--) { sum = complex(1.0, 0.0) + complex(-sum.y, sum.x) * (angle / real(n)); }
    return sum;
  }`,
);
