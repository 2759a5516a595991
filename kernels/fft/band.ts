/**
 * Real arrays that go back and forth between their points and their modes up to a highest frequency. Lines that hold no
 * such mode are never transformed, so dealiasing saves time.
 *
 * The work on points rides on the transforms along the last axis, and the work on modes on those along the first. A
 * middle axis goes with the last if a tile holds their plane, and otherwise has passes of its own.
 */
import { product, range } from "../core/arrays.ts";
import { define, type Splice, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { factorise, type Sign } from "./butterflies.ts";
import type { FftJob } from "./codegen/operations.ts";
import { transformLength } from "./lines.ts";
import { packedPlanes } from "./packed_planes.ts";
import { type BandArray, Depot, type Packing, scratchFor } from "./packing.ts";
import { pairedLines } from "./paired_lines.ts";
import { type Launch, needing, type PointVisit } from "./pass.ts";
import { planTransform } from "./plan.ts";
import { listOf, listType, planPointwise } from "./pointwise.ts";
import { inThree, type RealSpectrum, signed, wrapped } from "./spectrum.ts";
import { fitsPlane, type Target } from "./tile.ts";

// Measured on an H200: with butterflies of 16 points, a step of Navier-Stokes takes half as long again.
const RADIX = 8;

/** The numbers that a thread can hold beside those of its butterfly. */
const MOST_HELD = 200;

// Measured on an H200: if a workgroup has more points to transform, three passes over lines are as quick as one over planes.
const MOST_IN_PLANES = 40_000;

interface BandJob {
  readonly name: string;
  /** How many arrays of each system come in, and how many go out. */
  readonly inputs: number;
  readonly outputs: number;
  readonly finish?: Splice;
}

export interface PointsJob extends BandJob {
  /** A function from the system, a flat index and a list of the inputs to a list of the outputs, all real. */
  readonly work: Wgsl;
  /** A function of the system and the index that loads a value of this `type`, which `work` gets as a last argument. */
  readonly fetch?: { readonly from: Wgsl; readonly type: string };
}

export interface ModesJob extends BandJob {
  /** A function from the system and a mode's frequencies to what `work` needs from memory, `fetches` numbers. */
  readonly fetch: Wgsl;
  readonly fetches: number;
  /**
   * A function of the system, the frequencies, whether they are meant, a list of the inputs and what was fetched. It
   * gives a list of the outputs. A mode is the mean of u exp(−ik·r). Outside the band it gets another mode, which is not meant.
   */
  readonly work: Wgsl;
}

export class Band {
  readonly target: Target;
  /** The points along the first, the middle and the last axis. */
  readonly #points: readonly number[];
  readonly #packing: Packing;
  /** Where arrays wait between the middle axis and the first, if the middle one has passes of its own. */
  readonly #planes?: { readonly toPoints: Depot; readonly toModes: Depot };

  /** `transforms` is the most inputs and outputs that any work on points has together. */
  constructor(target: Target, readonly systems: number, readonly spectrum: RealSpectrum, transforms: number) {
    this.target = { ...target, radix: RADIX };
    const [first, middle, last] = this.#points = inThree(spectrum.points, 1);
    const halves = middle > 1 && last > 2 && last % 2 === 0;
    const planar = halves && transforms * middle * last <= MOST_IN_PLANES &&
      fitsPlane(target, "complex", [middle, last / 2]);
    this.#packing = planar ? packedPlanes(spectrum) : pairedLines(spectrum);
    if (planar || middle === 1) return;
    const [toPoints, toModes] = ["ToPoints", "ToModes"].map((way) =>
      new Depot(`planes${way}`, first * spectrum.columns)
    );
    this.#planes = { toPoints, toModes };
  }

  /** From the outputs of {@linkcode atModes} to its inputs. */
  atPoints({ name, inputs, outputs, work, fetch, finish }: PointsJob): Launch[] {
    const packing = this.#packing;
    const { shape, axes, toPoints, toModes, constants } = packing;
    const part = (which: string): Wgsl => listOf("real", range(inputs).map((array) => `inputs[${array}].${which}`));
    const worked = (at: number): Wgsl =>
      wgsl`${work}(system, points[${`${at}`}], ${part("xy"[at])}${fetch && `, fetched[${at}]`})`;
    const parameters = `system: u32, points: vec2u, paired: bool, inputs: ${complexList(inputs)}`;
    const inPairs = define(
      "inPairs",
      wgsl`
      fn inPairs(${parameters}${fetch && `, fetched: array<${fetch.type}, 2>`}) -> ${complexList(outputs)} {
        let first = ${worked(0)};
        var second = ${listOf("real", range(outputs).map(() => "0.0"))};
        if (paired) { second = ${worked(1)}; }
        return ${listOf("complex", range(outputs).map((array) => `complex(first[${array}], second[${array}])`))};
      }`,
    );
    const scratch = scratchFor([[toPoints, this.systems * inputs], [toModes, this.systems * outputs]]);
    return planPointwise(this.target, {
      ...{ name, inputs, outputs, axes, finish },
      shape: [this.systems, ...shape],
      sign: 1,
      highest: packing.highest,
      load: (system, array, indices) => packing.load({ count: inputs, system, array }, indices),
      store: (system, array, indices, value) => packing.store({ count: outputs, system, array }, indices, value),
      fetch: fetch && ((indices) => {
        const { first, second } = packing.pointsAt(indices);
        return listOf(fetch.type, [first, second].map((point) => wgsl`${fetch.from}(batch, ${point})`));
      }),
      work(indices, values, fetched) {
        const { first, second, paired } = packing.pointsAt(indices);
        return wgsl`${inPairs}(batch, vec2u(${first}, ${second}), ${paired}, ${values}${fetch && `, ${fetched}`})`;
      },
      fused: 2 * Math.max(inputs, outputs) * radicesOf(shape.at(-1)!)[0] <= MOST_HELD,
    }).map((launch) => needing(launch, { scratch, constants }));
  }

  /** From the outputs of {@linkcode atPoints} to its inputs. */
  atModes({ name, inputs, outputs, fetch, fetches, work, finish }: ModesJob): Launch[] {
    const { spectrum, systems } = this;
    const packing = this.#packing;
    const planes = this.#planes;
    const [first, middle] = this.#points;
    const width = uint(spectrum.width);
    const scale = 1 / product(spectrum.points);
    const masked = range(outputs).map((array) => `select(complex(), outputs[${array}], meant)`);
    const within = define(
      "withinBand",
      wgsl`
      fn withinBand(n: vec3i) -> vec3i {
        return select(vec3i(), n, abs(n) <= vec3i(${range(3).map((axis) => spectrum.highest[axis] ?? 0).join(", ")}));
      }`,
    );
    const inBand = define(
      "inBand",
      wgsl`
      fn inBand(system: u32, n: vec3i, inputs: ${complexList(inputs)}, fetched: Fetched) -> ${complexList(outputs)} {
        let meant = ${spectrum.contains("n")};
        let modes = ${listOf("complex", range(inputs).map((array) => wgsl`inputs[${`${array}`}] * ${scale}`))};
        let outputs = ${work}(system, ${within}(n), meant, modes, fetched);
        return ${listOf("complex", masked)};
      }`,
    );
    const frequencies = ([row, column]: readonly string[]): Wgsl => spectrum.frequenciesAt(row, column, first);
    const inMesh = ([row, column]: readonly string[]): string[] => [
      row,
      wrapped(signed(`${column} / ${width}`, spectrum.kept[1]), middle),
      `(${column} % ${width})`,
    ];
    const inPlanes = ([row, column]: readonly string[]): string => `${row} * ${uint(spectrum.columns)} + ${column}`;
    const held = Math.max(2 * inputs + fetches, 2 * outputs) * radicesOf(first).at(-1)!;
    const launches = planPointwise(this.target, {
      ...{ name, inputs, outputs, finish },
      shape: [systems, first, spectrum.columns],
      axes: [1],
      sign: -1,
      highest: inThree(spectrum.highest, 0)[0],
      load(system, array, indices) {
        const own = { count: inputs, system, array };
        return planes ? planes.toModes.at(own, inPlanes(indices)) : packing.arrived(own, inMesh(indices));
      },
      store(system, array, indices, value) {
        const own = { count: outputs, system, array };
        const place = planes ? planes.toPoints.at(own, inPlanes(indices)) : packing.leaving(own, inMesh(indices));
        return wgsl`${place} = ${value};`;
      },
      fetch: (indices) => wgsl`${fetch}(batch, ${within}(${frequencies(indices)}))`,
      work: (indices, values, fetched) => wgsl`${inBand}(batch, ${frequencies(indices)}, ${values}, ${fetched})`,
      fused: held <= MOST_HELD,
    });
    const depots = planes ? [packing, planes] : [packing];
    const scratch = scratchFor(
      depots.flatMap(({ toModes, toPoints }) => [[toModes, systems * inputs], [toPoints, systems * outputs]]),
    );
    return [...this.#alongMiddle(name, inputs, -1), ...launches, ...this.#alongMiddle(name, outputs, 1)]
      .map((launch) => needing(launch, { scratch, constants: packing.constants }));
  }

  /** The transforms of `count` arrays along the middle axis, if that has passes of its own. */
  #alongMiddle(name: string, count: number, sign: Sign): Launch[] {
    const { kept, width, columns, highest } = this.spectrum;
    const packing = this.#packing;
    const planes = this.#planes;
    if (count === 0 || !planes) return [];
    const [first, middle] = this.#points;
    const array: BandArray = { count, system: `(batch / ${uint(count)})`, array: `(batch % ${uint(count)})` };
    const shape = [this.systems * count, first, middle, width];
    const decode = ([x, y, k]: readonly string[]) => {
      const frequency = signed(y, middle);
      const isKept = `abs(${frequency}) <= ${highest[1]}`;
      const row = wrapped(`select(0, ${frequency}, ${isKept})`, kept[1]);
      return { isKept, index: `${x} * ${uint(columns)} + ${row} * ${uint(width)} + ${k}` };
    };
    const load: FftJob["load"] = (_point, { indices }) => {
      if (sign < 0) return packing.arrived(array, indices);
      const { isKept, index } = decode(indices);
      return wgsl`select(complex(), ${planes.toPoints.at(array, index)}, ${isKept})`;
    };
    const apply: PointVisit["apply"] = (_point, value, _fetched, _held, { indices }) => {
      if (sign > 0) return wgsl`${packing.leaving(array, indices)} = ${value};`;
      const { isKept, index } = decode(indices);
      return wgsl`if (${isKept}) { ${planes.toModes.at(array, index)} = ${value}; }`;
    };
    return planTransform(this.target, { name, shape, axes: [2], load, store: { apply } }, sign);
  }
}

const complexList = (count: number): string => listType("complex", count);
const radicesOf = (n: number): number[] => factorise(transformLength(n), RADIX);
