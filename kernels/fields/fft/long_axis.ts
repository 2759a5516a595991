/** Axes that no tile can hold. */
import { product } from "../../core/arrays.ts";
import { define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { conjugate, factorise, type Sign, times } from "./butterflies.ts";
import { chirp, paddedLength, transformLength } from "./lines.ts";
import type { Constants, Needs, Visit } from "./pass.ts";
import type { Job } from "./plan.ts";
import { phaseFactors } from "./tables.ts";
import { BANKS, capacity, linesThatFit, SECTOR_VALUES, type Target } from "./tile.ts";

/** A complex buffer that the host provides for any kernel that names it in `scratch`. */
export const scratchArray = (name: string): Wgsl =>
  define(name, wgsl`var<storage, read_write> ${name}: array<complex>;`);

const table = (name: string): Wgsl => define(name, wgsl`var<storage> ${name}: array<complex>;`);

/**
 * A shape whose long axes are cut into several. With j = j₁ n₂ + j₂ and k = k₁ + n₁ k₂, a transform of n₁ n₂ points is
 * one over j₁, a factor exp(sign 2πi k₁j₂/n), and one over j₂. That leaves mode k at k₁ n₂ + k₂.
 */
export class CutShape {
  readonly shape: number[] = [];
  /** For each axis that is transformed, from the last to the first: the axes that it became. */
  readonly pieces: number[][] = [];
  readonly constants: Record<string, Constants> = {};

  constructor(target: Target, whole: readonly number[], axes: readonly number[]) {
    const longest = capacity(target) / SECTOR_VALUES - BANKS;
    whole.forEach((n, axis) => {
      // Neighbouring lines of any axis but the last share memory sectors, so a tile must hold several.
      const fits = linesThatFit(target, transformLength(n)) >= (product(whole.slice(axis + 1)) > 1 ? 2 : 1);
      const transformed = axes.includes(axis) && n > 1, factors = transformed && !fits ? factorise(n, longest) : [n];
      const pieces = factors.map((factor) => this.shape.push(factor) - 1);
      if (transformed) this.pieces.unshift(pieces);
    });
  }

  /** The factor between the transforms along `axis` and along the later `pieces`. */
  rotation(pieces: readonly number[], axis: number, sign: Sign): Visit {
    const end = pieces.at(-1)! + 1, n = product(this.shape.slice(axis, end)), rest = n / this.shape[axis];
    const name = `rotations${axis}`, inner = uint(product(this.shape.slice(end)));
    this.constants[name] = phaseFactors(`rotations ${n} ${rest}`, n, (at) => -Math.floor(at / rest) * (at % rest) / n);
    return {
      fetch: (point) => wgsl`${table(name)}[${point} / ${inner} % ${uint(n)}]`,
      apply: (_, value, factor) =>
        wgsl`${value} = ${times}(${value}, ${sign < 0 ? factor : wgsl`${conjugate}(${factor})`});`,
    };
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

/** Bluestein's algorithm for a long prime `axis` of the scratch buffer `array`: a transform, and then a convolution. */
export function longChirp(array: string, shape: readonly number[], axis: number, sign: Sign, skip?: Wgsl): {
  response: Job;
  convolution: [Job, Visit];
  needs: Needs;
} {
  const n = shape[axis], size = paddedLength(n), inner = product(shape.slice(axis + 1));
  const common = { name: "long transform", skip }, factors = table("chirp"), response = scratchArray("response");
  const index = (point: string): string => `(${point} / ${uint(inner)} % ${uint(size)})`;
  const own = (point: string): Wgsl =>
    wgsl`${scratchArray(array)}[${point} - ${point} / ${uint(size * inner)} * ${uint((size - n) * inner)}]`;
  const inside = (j: string, value: Wgsl): Wgsl => wgsl`select(complex(), ${value}, ${j} < ${uint(n)})`;
  const distance = (j: string): string => `min(${j}, ${uint(size)} - ${j})`;
  return {
    response: {
      ...common,
      shape: [1, size],
      load: (j) => inside(distance(j), wgsl`${conjugate}(${factors}[${distance(j)}])`),
      store: { apply: (k, value) => wgsl`${response}[${k}] = ${value} * ${1 / size};` },
    },
    convolution: [{
      ...common,
      shape: [1, product(shape.slice(0, axis)), size, inner],
      axes: [2],
      load: (point) => inside(index(point), wgsl`${times}(${own(point)}, ${factors}[${index(point)}])`),
      store: {
        fetch: (point) => wgsl`${factors}[${index(point)}]`,
        apply: (point, value, factor) =>
          wgsl`if (${index(point)} < ${uint(n)}) { ${own(point)} = ${times}(${value}, ${factor}); }`,
      },
    }, {
      fetch: (point) => wgsl`${response}[${index(point)}]`,
      apply: (_, value, factor) => wgsl`${value} = ${times}(${value}, ${factor});`,
    }],
    needs: { constants: { chirp: chirp(n, sign, n) }, scratch: { response: size } },
  };
}
