/**
 * Clusters by union-find on the GPU. Each particle's word holds the complement of a smaller id in its cluster, or zero
 * if it knows none. The links depend on the order of the atomics, but the roots, each cluster's least id, do not.
 */
import { counted, InputError } from "../../core/errors.ts";
import type { ArrayData, Observer } from "../../core/observer.ts";
import { checkOptions, positive } from "../../core/options.ts";
import { define, wgsl } from "../../core/wgsl.ts";
import { isBinned, MOST_FOR_ALL_PAIRS } from "../neighbors/search.ts";
import { particleObserver } from "./recipe.ts";

/** Options for {@linkcode clusterSizes} and {@linkcode clusterLabels}. */
export interface ClusterOptions {
  /** Particles nearer than this belong together, across periodic boundaries too. Default: the stages' longest range. */
  distance?: number;
}

/** What {@linkcode clusterSizes} measures. Single particles count as clusters. */
export interface ClusterSizes {
  /** The number of clusters. */
  count: number;
  /** The number of particles in the largest. */
  largest: number;
  /** The size of the cluster that a random particle is in, on average: Σ s² / N. */
  typical: number;
  /** The number of clusters of size 1, 2 to 3, 4 to 7, and so on. */
  histogram: ArrayData;
}

const join = define(
  "join",
  wgsl`
  fn root(first: u32, id: u32) -> u32 {
    var node = id;
    var link = atomicLoad(&results[first + node]);
    while (link != 0u) {
      let above = atomicLoad(&results[first + ~link]);
      if (above != 0u) { atomicMax(&results[first + node], above); } // Shortens the way for the next search.
      node = ~link;
      link = above;
    }
    return node;
  }

  fn join(first: u32, one: u32, other: u32) {
    var a = root(first, one);
    var b = root(first, other);
    while (a != b) {
      let earlier = atomicMax(&results[first + max(a, b)], ~min(a, b));
      if (earlier == 0u) { return; }
      // Another thread linked that root first, and one of the two links is now lost: join their other ends.
      b = root(first, min(a, b));
      a = root(first, ~earlier);
    }
  }`,
);

function clustering<T>(name: string, options: unknown, finish: (labels: Uint32Array) => T): Observer<T> {
  const { distance } = checkOptions(name, { distance: positive.optional() }, options);
  return particleObserver(name, ({ count, range, search }) => {
    if (!distance && !range) throw new InputError(`${name}: distance is missing, and no stage has a range to take`);
    if (!isBinned(search) && count > MOST_FOR_ALL_PAIRS) {
      throw new InputError(`${name}: without a pair stage it takes at most ${counted(MOST_FOR_ALL_PAIRS)} particles`);
    }
    return {
      words: count,
      zeroed: true,
      pair: { range: distance ?? range, code: wgsl`if (j < me) { ${join}(first, p.id, q.id); }` },
      finish({ words }) {
        const labels = new Uint32Array(count);
        for (let id = 0; id < count; id++) labels[id] = words[id] === 0 ? id : labels[~words[id]];
        return finish(labels);
      },
    };
  });
}

/** For each particle, the first particle of its cluster. */
export function clusterLabels(options?: ClusterOptions): Observer<ArrayData> {
  return clustering("clusterLabels", options, (data) => ({ data, shape: [data.length] }));
}

/** How many clusters there are, and how large. */
export function clusterSizes(options?: ClusterOptions): Observer<ClusterSizes> {
  return clustering("clusterSizes", options, (labels) => {
    const sizes = new Uint32Array(labels.length), data = new Float64Array(32 - Math.clz32(labels.length));
    for (const label of labels) sizes[label]++;
    let count = 0, largest = 0, squares = 0;
    for (const size of sizes) {
      if (size > 0) count++, largest = Math.max(largest, size), squares += size * size, data[31 - Math.clz32(size)]++;
    }
    const axis = { name: "size", values: Array.from(data, (_, k) => 2 ** k) };
    return { count, largest, typical: squares / labels.length, histogram: { data, shape: [data.length], axis } };
  });
}
