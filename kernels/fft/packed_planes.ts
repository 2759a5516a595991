/**
 * A real plane of m × n points travels as a complex one of m × h, where h = n / 2 and z_j = x_2j + i x_(2j+1) along the
 * last axis. A tile holds it whole, so one pass transforms both axes. With w = exp(−2πi k/n), the modes are related by
 *
 *     Z(q, k) = (X + M) + i w* (X − M),       where X = X(q, k) and M = X*(−q, h − k)
 *     X(q, k) = (Z + M) / 2 − i w (Z − M) / 2,    where Z = Z(q, k) and M = Z*(−q, h − k)
 */
import { define, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { conjugate, times } from "./butterflies.ts";
import { rotations } from "./long_axis.ts";
import { type BandArray, Depot, type Packing } from "./packing.ts";
import { type RealSpectrum, signed, wrapped } from "./spectrum.ts";

export function packedPlanes({ points, highest, kept, width, columns }: RealSpectrum): Packing {
  const [first, m, n] = points;
  const h = n / 2;
  // They share a buffer, since the work on modes has all the others that WebGPU promises a kernel.
  const length = first * (columns + m * h);
  const toPoints = new Depot("packedPlanes", length);
  const toModes = new Depot("packedPlanes", length, first * columns);
  const { at, constants } = rotations("halfRotations", n, h + 1, 2);
  const rotation = (k: string): Wgsl => at(`${uint(h + 1)} + ${k}`);
  const opposite = (q: string): string => `select(${uint(m)} - ${q}, 0u, ${q} == 0u)`;
  const isKept = (q: string): string =>
    kept[1] === m ? "true" : `(min(${q}, ${uint(m)} - ${q}) <= ${uint(highest[1])})`;
  const inBand = (x: string, q: string, k: string): string => {
    const row = kept[1] === m ? q : `min(${wrapped(signed(q, m), kept[1])}, ${uint(kept[1] - 1)})`;
    return `${x} * ${uint(columns)} + ${row} * ${uint(width)} + ${k}`;
  };
  const mode = (array: BandArray, x: string, q: string, k: string): Wgsl => {
    const value = toPoints.at(array, inBand(x, q, `min(${k}, ${uint(kept[2] - 1)})`));
    return kept[1] === m && kept[2] > h
      ? value
      : wgsl`select(complex(), ${value}, ${isKept(q)} & (${k} < ${uint(kept[2])}))`;
  };
  const inPlanes = (x: string, q: string, k: string): string => `(${x} * ${uint(m)} + ${q}) * ${uint(h)} + ${k}`;
  return {
    shape: [first, m, h],
    axes: [2, 3],
    highest: highest[1],
    toPoints,
    toModes,
    constants,
    pointsAt([x, y, j]) {
      const first = `(2u * (${inPlanes(x, y, j)}))`;
      return { first, second: `(${first} + 1u)`, paired: "true" };
    },
    load: (array, [x, q, k]) =>
      wgsl`${packed}(${mode(array, x, q, k)}, ${mode(array, x, opposite(q), `(${uint(h)} - ${k})`)}, ${rotation(k)})`,
    store: (array, [x, q, k], value) => wgsl`if (${isKept(q)}) { ${toModes.at(array, inPlanes(x, q, k))} = ${value}; }`,
    arrived(array, [x, q, index]) {
      const k = `min(${index}, ${uint(h)})`;
      const Z = toModes.at(array, inPlanes(x, q, `${k} % ${uint(h)}`));
      const mirror = toModes.at(array, inPlanes(x, opposite(q), `(${uint(h)} - ${k}) % ${uint(h)}`));
      return wgsl`${unpacked}(${Z}, ${mirror}, ${rotation(k)})`;
    },
    leaving: (array, [x, q, k]) => toPoints.at(array, inBand(x, q, k)),
  };
}

const packed = define(
  "packed",
  wgsl`
  fn packed(X: complex, mirror: complex, w: complex) -> complex {
    let M = ${conjugate}(mirror);
    return X + M + ${times}(X - M, w.yx);
  }`,
);

const unpacked = define(
  "unpacked",
  wgsl`
  fn unpacked(Z: complex, mirror: complex, w: complex) -> complex {
    let M = ${conjugate}(mirror);
    return 0.5 * (Z + M + ${times}(Z - M, complex(w.y, -w.x)));
  }`,
);
