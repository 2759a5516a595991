/** Work that needs several arrays at once: each is transformed along one or two axes, and the results are transformed back. */
import { product, range } from "../core/arrays.ts";
import { construct, type Splice, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import type { Sign } from "./butterflies.ts";
import { fitsTile, transformLine } from "./lines.ts";
import { scratchArray } from "./long_axis.ts";
import { generatePass, type Launch, needing, type PointVisit, type Position } from "./pass.ts";
import { planTransform } from "./plan.ts";
import type { Target } from "./tile.ts";

export interface PointwiseJob {
  readonly name: string;
  /** The number of systems, and then the shape of each array. */
  readonly shape: readonly number[];
  /** In the order in which the inputs are transformed. A tile must hold the plane of two. */
  readonly axes: readonly number[];
  /** That of the transforms before the work. Those after it have the other. */
  readonly sign: Sign;
  /** Along the first of the axes, higher frequencies than this are zero and of no interest, so a pass may skip them. */
  readonly highest: number;
  /** How many arrays of each system come in, and how many go out. Either can be zero. */
  readonly inputs: number;
  readonly outputs: number;
  /** A point is given by its index along each axis of an array. */
  load(system: string, array: string, indices: readonly string[]): Wgsl;
  store(system: string, array: string, indices: readonly string[], value: string): Splice;
  /** What the work needs from memory, in the system `batch`. */
  fetch?(indices: readonly string[]): Wgsl;
  /** Gives the outputs at a point of the system `batch`, from the inputs. Both are {@linkcode listOf} complex values. */
  work(indices: readonly string[], inputs: Wgsl, fetched: string): Wgsl;
  /** Follows the work. */
  readonly finish?: Splice;
  /** Whether the values at a thread's points fit in its registers. If not, they go through memory. */
  readonly fused: boolean;
}

/** WGSL has no empty arrays. */
export const listType = (type: string, count: number): string => `array<${type}, ${Math.max(1, count)}>`;

export const listOf = (type: string, values: readonly Splice[]): Wgsl =>
  values.length === 0 ? wgsl`${listType(type, 0)}()` : construct(listType(type, values.length), values);

/** The indices of the flat index `point`, in arrays whose number and shape are `shape`. */
const indicesOf = (point: string, shape: readonly number[]): string[] =>
  shape.slice(1).map((n, axis) => `(${point} / ${uint(product(shape.slice(axis + 2)))} % ${uint(n)})`);

/** One pass takes all arrays through the same tile, one after the other, and holds the others in registers. */
function inOnePass(target: Target, job: PointwiseJob): Launch {
  const { name, shape, axes, sign, inputs, outputs, finish } = job;
  const arriving = axes.flatMap((axis) => transformLine(axis, shape[axis], sign));
  const leaving = axes.toReversed().flatMap((axis) => transformLine(axis, shape[axis], -sign as Sign));
  const isBeyond = ({ least, most }: Position): boolean => least > job.highest && most < shape[axes[0]] - job.highest;
  const skipsWork = (position: Position): boolean => sign < 0 && isBeyond(position);
  const skipsArrays = (position: Position): boolean => sign > 0 && isBeyond(position);
  const load = (array: number, position: Position): Wgsl =>
    array >= inputs || skipsArrays(position) ? wgsl`complex()` : job.load("batch", uint(array), position.indices);
  const loading = (array: number): PointVisit => ({
    leads: "new array",
    fetch: (_point, position) => load(array, position),
    apply: (_point, value, fetched) => wgsl`${value} = ${fetched};`,
  });
  const holding = (array: number): PointVisit => ({
    apply: (_point, value, _fetched, held) => wgsl`${held(array)} = ${value};`,
  });
  const working: PointVisit = {
    fetch: job.fetch && ((_point, position) => skipsWork(position) ? wgsl`0u` : job.fetch!(position.indices)),
    apply(_point, value, fetched, held, position) {
      const results = skipsWork(position)
        ? wgsl`${listType("complex", outputs)}()`
        : job.work(position.indices, listOf("complex", range(inputs).map(held)), fetched);
      return wgsl`{
        let outputs = ${results};
        ${range(outputs).map((array) => `${array === 0 ? value : held(array)} = outputs[${array}];`)}
      }`;
    },
  };
  const resuming = (array: number): PointVisit => ({
    leads: "new array",
    apply: (_point, value, _fetched, held) => wgsl`${value} = ${held(array)};`,
  });
  const storing = (array: number): PointVisit => ({
    apply: (_point, value, _fetched, _held, position) =>
      wgsl`${!skipsArrays(position) && job.store("batch", uint(array), position.indices, value)}`,
  });
  const operations = [
    ...range(inputs).flatMap((array) => [...array > 0 ? [loading(array)] : [], ...arriving, holding(array)]),
    working,
    ...range(outputs).flatMap((array) => [...array > 0 ? [resuming(array)] : [], ...leaving, storing(array)]),
  ];
  const first = (_point: string, position: Position): Wgsl => load(0, position);
  const held = Math.max(inputs, outputs);
  return generatePass(target, { name, shape, finish, held, values: "complex", load: first, operations });
}

/** The transforms take all arrays as one batch, and the work is a pass of its own. */
function throughMemory(target: Target, job: PointwiseJob): Launch[] {
  const { name, shape, axes, sign, inputs, outputs, finish } = job;
  const arrays = Math.max(inputs, outputs);
  const size = product(shape.slice(1));
  const kept = (system: string, array: string, point: string): Wgsl =>
    wgsl`${scratchArray("pointwise")}[(${system} * ${uint(arrays)} + ${array}) * ${uint(size)} + ${point}]`;
  const keep = (system: string, array: string, point: string, value: string): Wgsl =>
    wgsl`${kept(system, array, point)} = ${value};`;
  const load: typeof kept = (system, array, point) => job.load(system, array, indicesOf(point, shape));
  const store: typeof keep = (system, array, point, value) =>
    wgsl`${job.store(system, array, indicesOf(point, shape), value)}`;
  const fetch = job.fetch && ((point: string): Wgsl => job.fetch!(indicesOf(point, shape)));
  const transform = (count: number, sign: number, load: typeof kept, store: typeof keep): Launch[] => {
    const [system, array] = ["/", "%"].map((operator) => `(batch ${operator} ${uint(count)})`);
    return count === 0 ? [] : planTransform(target, {
      name,
      shape: shape.with(0, shape[0] * count),
      axes,
      load: (point) => load(system, array, point),
      store: { apply: (point, value) => store(system, array, point, value) },
    }, sign as Sign);
  };
  const apply: PointVisit["apply"] = (point, _value, fetched) => {
    const values = listOf("complex", range(inputs).map((array) => kept("batch", uint(array), point)));
    return wgsl`{
      let outputs = ${job.work(indicesOf(point, shape), values, fetched)};
      ${range(outputs).map((array) => keep("batch", uint(array), point, `outputs[${array}]`))}
    }`;
  };
  const work = { name, shape, finish, axes: [], load: () => wgsl`complex()`, store: { fetch, apply } };
  return [
    ...transform(inputs, sign, load, keep),
    ...planTransform(target, work, 1),
    ...transform(outputs, -sign, kept, store),
  ].map((launch) => arrays > 0 ? needing(launch, { scratch: { pointwise: shape[0] * arrays * size } }) : launch);
}

/** One pass where that can be, and otherwise three or more. The transforms are not normalised. */
export function planPointwise(target: Target, job: PointwiseJob): Launch[] {
  const { shape, axes: [axis], inputs, outputs, fused } = job;
  const fits = fitsTile(target, shape[axis], axis < shape.length - 1 ? 2 : 1);
  const suits = (fused || shape[axis] === 1) && fits && inputs + outputs > 0;
  return suits ? [inOnePass(target, job)] : throughMemory(target, job);
}
