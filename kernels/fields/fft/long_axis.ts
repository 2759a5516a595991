/** Transforms along an axis that no tile can hold: it is too long, or has a large prime factor. */
import { product } from "../../core/arrays.ts";
import { define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { conjugate, factorise, type Sign, times } from "./butterflies.ts";
import { type Constants, generatePass, type Launch, rootsOfUnity } from "./pass.ts";
import { fitsTile, isSmooth, type Target } from "./tile.ts";

/** A complex buffer that the host provides for any kernel that names it in `scratch`. */
export const scratchArray = (name: string): Wgsl =>
  define(name, wgsl`var<storage, read_write> ${name}: array<complex>;`);

const table = (name: string): Wgsl => define(name, wgsl`var<storage> ${name}: array<complex>;`);

/** The middle axis of an array of shape [outer, n, inner]. */
export interface Lines {
  readonly outer: number;
  readonly n: number;
  readonly inner: number;
}

/** Access to entry `j` of a line. The WGSL sees the line's place as `outer` and `inner`. */
interface Ends {
  readonly load: Wgsl;
  /** Statements that put `value` away. */
  readonly store: Wgsl;
}

const entry = (array: string, { n, inner }: Lines): Wgsl =>
  wgsl`${scratchArray(array)}[(outer * ${uint(n)} + j) * ${uint(inner)} + inner]`;

/** Stockham's algorithm, with a pass for each of a few large factors of n. */
function stockham(target: Target, lines: Lines, sign: Sign, ends: Ends, skip?: Wgsl): Launch[] {
  const { outer, n, inner } = lines, factors = fitsTile(target, "complex", [n]) ? [n] : factorise(n, 256);
  return factors.map((radix, at) => {
    const done = product(factors.slice(0, at)), rest = n / radix, last = at === factors.length - 1;
    const place = wgsl`
      let inner = point % ${uint(inner)};
      let column = point / ${uint(inner)} % ${uint(rest)};
      let row = point / ${uint(inner * rest)} % ${uint(radix)};
      let outer = point / ${uint(inner * n)};`;
    const root = wgsl`${table("longRoots")}[column % ${uint(done)} * row * ${uint(rest / done)}]`;
    const twiddle = sign < 0 ? root : wgsl`${conjugate}(${root})`;
    const load = define(
      "loadEntry",
      wgsl`fn loadEntry(point: u32) -> complex {${place}
        let j = row * ${uint(rest)} + column;
        return ${at === 0 ? ends.load : wgsl`${times}(${entry(`relay${(at - 1) % 2}`, lines)}, ${twiddle})`};
      }`,
    );
    const store = define(
      "storeEntry",
      wgsl`fn storeEntry(point: u32, value: complex) {${place}
        let j = (column / ${uint(done)} * ${uint(radix)} + row) * ${uint(done)} + column % ${uint(done)};
        ${last ? ends.store : wgsl`${entry(`relay${at % 2}`, lines)} = value;`}
      }`,
    );
    const launch = generatePass(target, {
      name: "long transform",
      shape: [1, outer, radix, rest * inner],
      values: "complex",
      skip,
      load: (point) => wgsl`${load}(${point})`,
      operations: [{ axis: 2, sign }, { apply: (point, value) => wgsl`${store}(${point}, ${value});` }],
    });
    const constants = { ...launch.constants, ...at > 0 && { longRoots: rootsOfUnity([n]) } };
    return { ...launch, constants, scratch: last ? {} : { [`relay${at % 2}`]: outer * n * inner } };
  });
}

/** c_j = exp(sign πi j²/n). */
function chirpOf(n: number, sign: Sign): Constants {
  const values = (): Float64Array => {
    const chirp = new Float64Array(2 * n);
    for (let j = 0, square = 0; j < n; square = (square + 2 * j++ + 1) % (2 * n)) {
      chirp[2 * j] = Math.cos(Math.PI * square / n), chirp[2 * j + 1] = sign * Math.sin(Math.PI * square / n);
    }
    return chirp;
  };
  return { key: `chirp ${n} ${sign}`, values };
}

/** Bluestein's algorithm: X_k = c_k Σ_j (x_j c_j) c*_(k−j), a convolution that can be padded to a power of two. */
function bluestein(target: Target, lines: Lines, sign: Sign, own: Wgsl, skip?: Wgsl): Launch[] {
  const n = uint(lines.n), size = 2 ** Math.ceil(Math.log2(2 * lines.n - 1)), long = { ...lines, n: size };
  const chirp = table("chirp"), response = wgsl`${scratchArray("response")}[j]`, distance = `min(j, ${uint(size)} - j)`;
  return [
    ...stockham(target, { outer: 1, n: size, inner: 1 }, -1, {
      load: wgsl`select(complex(), ${conjugate}(${chirp}[${distance}]), ${distance} < ${n})`,
      store: wgsl`${response} = value * ${1 / size};`,
    }, skip),
    ...stockham(target, long, -1, {
      load: wgsl`select(complex(), ${times}(${own}, ${chirp}[j]), j < ${n})`,
      store: wgsl`${entry("padded", long)} = ${times}(value, ${response});`,
    }, skip),
    ...stockham(target, long, 1, {
      load: entry("padded", long),
      store: wgsl`if (j < ${n}) { ${own} = ${times}(value, ${chirp}[j]); }`,
    }, skip),
  ].map((launch) => ({
    ...launch,
    constants: { ...launch.constants, chirp: chirpOf(lines.n, sign) },
    scratch: { ...launch.scratch, response: size, padded: lines.outer * size * lines.inner },
  }));
}

/** Transforms `lines` of the scratch buffer `array` in place. */
export function longTransform(target: Target, array: string, lines: Lines, sign: Sign, skip?: Wgsl): Launch[] {
  const own = entry(array, lines);
  if (!isSmooth(lines.n)) return bluestein(target, lines, sign, own, skip);
  return stockham(target, lines, sign, { load: own, store: wgsl`${own} = value;` }, skip);
}
