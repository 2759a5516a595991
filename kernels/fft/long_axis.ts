/** Axes that no tile can hold. */
import { product, range } from "../core/arrays.ts";
import { counted, DeviceError } from "../core/errors.ts";
import { BYTES } from "../core/precision.ts";
import { define, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { conjugate, factorise, type Sign, times } from "./butterflies.ts";
import { chirp, fitsTile, paddedLength } from "./lines.ts";
import type { Constants, Needs, PointVisit } from "./pass.ts";
import type { FftJob } from "./codegen/operations.ts";
import { phaseFactors } from "./tables.ts";
import { BANKS, capacity, SECTOR_VALUES, type Target } from "./tile.ts";

/** A complex buffer that the host provides for any kernel that names it in `scratch`. */
export const scratchArray = (name: string): Wgsl =>
  define(name, wgsl`var<storage, read_write> ${name}: array<complex>;`);

const table = (name: string): Wgsl => define(name, wgsl`var<storage> ${name}: array<complex>;`);

/** The longest line of which a tile holds enough to read whole memory sectors. */
export const longestPiece = (target: Target): number => capacity(target) / SECTOR_VALUES - BANKS;

/** A table of exp(−2πi kj/n) at k × `rest` + j, for k below `rows`. */
export function rotations(name: string, n: number, rest: number, rows: number) {
  const kj = (at: number): number => Math.floor(at / rest) * (at % rest);
  return {
    constants: { [name]: phaseFactors(`rotations ${n} ${rest} ${rows}`, rows * rest, -1, n, kj) },
    at: (index: string): Wgsl => wgsl`${table(name)}[${index}]`,
  };
}

/**
 * A shape whose long axes are cut into several. With j = j₁ n₂ + j₂ and k = k₁ + n₁ k₂, a transform of n₁ n₂ points is
 * one over j₁, a factor exp(sign 2πi k₁j₂/n), and one over j₂. That leaves mode k at k₁ n₂ + k₂.
 */
export class CutShape {
  readonly shape: number[] = [];
  /** For each axis that is transformed, from the last to the first: the axes that it became. */
  readonly pieces: number[][] = [];
  readonly constants: Record<string, Constants> = {};
  /** The axes that each axis became, whether transformed or not. */
  readonly #all: number[][] = [];

  constructor(target: Target, whole: readonly number[], axes: readonly number[]) {
    whole.forEach((n, axis) => {
      // Neighbouring lines of any axis but the last share memory sectors, so a tile must hold several.
      const fits = fitsTile(target, n, product(whole.slice(axis + 1)) > 1 ? 2 : 1);
      const transformed = axes.includes(axis) && n > 1;
      const factors = transformed && !fits ? factorise(n, longestPiece(target)) : [n];
      const pieces = factors.map((factor) => this.shape.push(factor) - 1);
      this.#all.push(pieces);
      if (transformed) this.pieces.unshift(pieces);
    });
  }

  /** The factor between the transforms along `axis` and along the later `pieces`. */
  rotation(pieces: readonly number[], axis: number, sign: Sign): PointVisit {
    const end = pieces.at(-1)! + 1;
    const n = product(this.shape.slice(axis, end));
    const rest = n / this.shape[axis];
    const { constants, at } = rotations(`rotations${axis}`, n, rest, this.shape[axis]);
    Object.assign(this.constants, constants);
    return {
      fetch: (point) => at(`${point} / ${uint(product(this.shape.slice(end)))} % ${uint(n)}`),
      apply: (_, value, factor) =>
        wgsl`${value} = ${times}(${value}, ${sign < 0 ? factor : wgsl`${conjugate}(${factor})`});`,
    };
  }

  /**
   * The index along each whole axis, from the last of these `indices`, which are those of the pieces. For `modes`, it
   * is that of the mode which the forward transforms leave there.
   */
  wholeIndices(indices: readonly string[], modes: boolean): string[] {
    return this.#all.slice(1).map((pieces) => {
      const sizes = pieces.map((axis) => this.shape[axis]);
      const terms = pieces.map((axis, at) => {
        const weight = product(modes ? sizes.slice(0, at) : sizes.slice(at + 1));
        return `${indices.at(axis - this.shape.length)} * ${uint(weight)}`;
      });
      return `(${terms.join(" + ")})`;
    });
  }

  /** The flat index of the mode that the forward transforms leave at `point`. */
  modeAt(point: string): string {
    const moves = this.pieces.filter(({ length }) => length > 1).flatMap((pieces) =>
      pieces.map((axis) => {
        const stride = product(this.shape.slice(axis + 1));
        const weight = product([...this.shape.slice(pieces[0], axis), ...this.shape.slice(pieces.at(-1)! + 1)]);
        // A negative move wraps around, and so does the sum.
        return ` + ${point} / ${uint(stride)} % ${uint(this.shape[axis])} * ${uint((weight - stride) >>> 0)}`;
      })
    );
    return moves.length > 0 ? `(${point}${moves.join("")})` : point;
  }
}

/**
 * Bluestein's algorithm for a long prime `axis` of the scratch buffer `array`: the transform that gives its response,
 * and a convolution for as many lines at a time as fit one buffer once they are padded.
 */
export function longChirp(target: Target, array: string, shape: readonly number[], axis: number, sign: Sign): {
  response: FftJob;
  convolutions: FftJob[];
  fourier: PointVisit;
  needs: Needs;
} {
  const n = shape[axis];
  const size = paddedLength(n);
  const inner = product(shape.slice(axis + 1));
  const lines = product(shape) / n;
  const room = Math.floor(target.binding / (2 * BYTES[target.precision]));
  if (size > room) {
    throw new DeviceError(
      `a line of ${counted(n)} points, a prime, is padded to ${counted(size)}, and a buffer of this device holds ` +
        `${counted(room)}: use a length with smaller factors`,
    );
  }
  const rounds = Math.ceil(lines / Math.floor(room / size));
  const count = Math.ceil(lines / rounds);
  // Lines that lie side by side in the array do so when padded too.
  const abreast = inner < SECTOR_VALUES ? 1 : count;

  const name = "long transform";
  const factors = table("chirp");
  const responseName = `response${n}${sign < 0 ? "" : "Inverse"}`;
  const index = (point: string): string => `(${point} / ${uint(abreast)} % ${uint(size)})`;
  const below = (count: number, j: string): string => `min(${j}, ${uint(count - 1)})`;
  const factor = (j: string): Wgsl => wgsl`${factors}[${below(n, j)}]`;
  const inside = (j: string, value: Wgsl): Wgsl => wgsl`select(complex(), ${value}, ${j} < ${uint(n)})`;
  const distance = (j: string): string => `min(${j}, ${uint(size)} - ${j})`;
  const convolution = (round: number): FftJob => {
    const line = (point: string): string =>
      `(${uint(round * count)} + ${point} ${abreast > 1 ? `% ${uint(count)}` : `/ ${uint(size)}`})`;
    const own = (point: string): Wgsl => {
      const row = `${below(lines, line(point))} / ${uint(inner)} * ${uint(n)} + ${below(n, index(point))}`;
      return wgsl`${scratchArray(array)}[(${row}) * ${uint(inner)} + ${line(point)} % ${uint(inner)}]`;
    };
    return {
      name,
      shape: [1, count / abreast, size, abreast],
      axes: [2],
      load: (point) => inside(index(point), wgsl`${times}(${own(point)}, ${factor(index(point))})`),
      store: {
        fetch: (point) => factor(index(point)),
        apply: (point, value, factor) =>
          wgsl`if (${index(point)} < ${uint(n)} && ${line(point)} < ${uint(lines)}) {
            ${own(point)} = ${times}(${value}, ${factor});
          }`,
      },
    };
  };
  return {
    response: {
      name,
      shape: [1, size],
      load: (j) => inside(distance(j), wgsl`${conjugate}(${factor(distance(j))})`),
      store: { apply: (k, value) => wgsl`${scratchArray(responseName)}[${k}] = ${value} * ${1 / size};` },
    },
    convolutions: range(rounds).map(convolution),
    fourier: {
      fetch: (point) => wgsl`${scratchArray(responseName)}[${index(point)}]`,
      apply: (_, value, factor) => wgsl`${value} = ${times}(${value}, ${factor});`,
    },
    needs: { constants: { chirp: chirp(n, sign, n) }, scratch: { [responseName]: size } },
  };
}
