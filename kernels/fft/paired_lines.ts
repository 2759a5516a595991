/** Two neighbouring real lines travel as one complex line, as in cycle.ts. It leaves Z_k and Z*_(n−k) in their places. */
import { define, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { conjugate } from "./butterflies.ts";
import { join, separate } from "./cycle.ts";
import { type BandArray, Depot, type Packing } from "./packing.ts";
import { inThree, type RealSpectrum } from "./spectrum.ts";

export function pairedLines({ points, kept: [, , kept], width }: RealSpectrum): Packing {
  const [first, middle, n] = inThree(points, 1);
  const lines = first * middle;
  const pairs = Math.ceil(lines / 2);
  const [toPoints, toModes] = ["linesToPoints", "linesToModes"].map((name) => new Depot(name, 2 * pairs * width));
  // The two lines' values at a frequency lie side by side, so that one load takes both.
  const indexOf = (pair: string, second: string, k: string): string =>
    `2u * (${pair} * ${uint(width)} + ${k}) + ${second}`;
  const both = (depot: Depot, array: BandArray, pair: string, k: string): Wgsl =>
    depot.twoAt(array, `${pair} * ${uint(width)} + ${k}`);
  const decode = ([pair, index]: readonly string[]) => ({
    pair,
    paired: lines % 2 === 0 ? "true" : `(${pair} < ${uint(pairs - 1)})`,
    k: `min(${index}, ${uint(n)} - ${index})`,
    mirrored: `(2u * ${index} > ${uint(n)})`,
    ownMirror: `((${index} == 0u) | (2u * ${index} == ${uint(n)}))`,
  });
  const lineAt = ([x, y]: readonly string[]): string => `(${x} * ${uint(middle)} + ${y})`;
  return {
    shape: [pairs, n],
    axes: [2],
    highest: kept - 1,
    toPoints,
    toModes,
    pointsAt(indices) {
      const { pair, paired } = decode(indices);
      const first = `(${pair} * ${uint(2 * n)} + ${indices[1]})`;
      return { first, second: `(${first} + select(0u, ${uint(n)}, ${paired}))`, paired };
    },
    load(array, indices) {
      const { pair, paired, k, mirrored, ownMirror } = decode(indices);
      const modes = both(toPoints, array, pair, `min(${k}, ${uint(kept - 1)})`);
      return wgsl`${joinReal}(${modes}.xy, select(complex(), ${modes}.zw, ${paired}), ${mirrored}, ${ownMirror}, ${k} < ${
        uint(kept)
      })`;
    },
    store(array, indices, value) {
      const { pair, k, mirrored, ownMirror } = decode(indices);
      const entry = (second: string): Wgsl => toModes.at(array, indexOf(pair, second, k));
      return wgsl`
        if (${k} < ${uint(kept)}) {
          ${entry(`u32(${mirrored})`)} = select(${value}, ${conjugate}(${value}), ${mirrored});
        }
        if (${k} < ${uint(kept)} && ${ownMirror}) { ${entry("1u")} = ${conjugate}(${value}); }`;
    },
    arrived(array, indices) {
      const line = lineAt(indices);
      const modes = both(toModes, array, `${line} / 2u`, indices[2]);
      return wgsl`${separate}(${modes}.xy, ${modes}.zw, false, false, ${line} % 2u == 1u)`;
    },
    leaving: (array, indices) =>
      toPoints.at(array, indexOf(`${lineAt(indices)} / 2u`, `${lineAt(indices)} % 2u`, indices[2])),
  };
}

const joinReal = define(
  "joinReal",
  wgsl`
  /// A real line has a real mode where n − k is k, and none outside the band.
  fn joinReal(A: complex, B: complex, mirrored: bool, ownMirror: bool, kept: bool) -> complex {
    return select(complex(), select(${join}(A, B, mirrored), complex(A.x, B.x), ownMirror), kept);
  }`,
);
