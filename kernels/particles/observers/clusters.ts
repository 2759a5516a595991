/**
 * Clusters by union-find on the GPU. Each particle's word holds the complement of a smaller id in its cluster, or zero
 * if it knows none. The links depend on the order of the atomics, but the roots, each cluster's least id, do not.
 */
import { InputError } from "../../core/errors.ts";
import type { ArrayData, Observer } from "../../core/observer.ts";
import { checkOptions, positive } from "../../core/options.ts";
import { define, wgsl } from "../../core/wgsl.ts";
import { curve, particleObserver } from "./recipe.ts";
import { Selection, TYPES, type TypesOptions } from "./selection.ts";

/** Options for {@linkcode clusterSizes} and {@linkcode clusterLabels}. */
export interface ClusterOptions extends TypesOptions {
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

function clustering<T>(
  name: string,
  options: unknown,
  finish: (labels: Uint32Array, counts: (particle: number) => boolean) => T,
): Observer<T> {
  const { distance, types } = checkOptions(name, { distance: positive.optional(), ...TYPES }, options);
  return particleObserver(name, (system) => {
    const { count, range, start: { type } } = system, chosen = new Selection(name, system, types);
    if (!distance && !range) throw new InputError(`${name}: distance is missing, and no stage has a range to take`);
    const code = wgsl`if (j < me && ${chosen.holds("p")} && ${chosen.holds("q")}) { ${join}(first, p.id, q.id); }`;
    return {
      words: count,
      zeroed: true,
      pair: { what: `${name}: distance`, range: distance ?? range, code },
      finish({ words }) {
        const labels = new Uint32Array(count);
        for (let id = 0; id < count; id++) labels[id] = words[id] === 0 ? id : labels[~words[id]];
        return finish(labels, (particle) => chosen.includes(type?.[particle] ?? 0));
      },
    };
  });
}

/**
 * For each particle, the first particle of its cluster. One that is not of the `types` stands alone.
 *
 * @example
 * ```ts
 * import { clusterLabels } from "../../../mod.ts";
 *
 * const observe = { cluster: clusterLabels({ distance: 1.5 }) };
 * ```
 */
export function clusterLabels(options?: ClusterOptions): Observer<ArrayData> {
  return clustering("clusterLabels", options, (data) => ({ data, shape: [data.length] }));
}

/**
 * How many clusters there are, and how large.
 *
 * @example
 * ```ts
 * import { clusterSizes } from "../../../mod.ts";
 *
 * const observe = { clusters: clusterSizes({ distance: 1.5 }) };
 * ```
 */
export function clusterSizes(options?: ClusterOptions): Observer<ClusterSizes> {
  return clustering("clusterSizes", options, (labels, counts) => {
    const sizes = new Uint32Array(labels.length), data = new Float64Array(32 - Math.clz32(labels.length));
    for (let id = 0; id < labels.length; id++) sizes[labels[id]]++;
    let count = 0, largest = 0, members = 0, squares = 0;
    for (let id = 0; id < sizes.length; id++) {
      const size = sizes[id];
      if (size === 0 || !counts(id)) continue;
      count++,
        largest = Math.max(largest, size),
        members += size,
        squares += size * size,
        data[31 - Math.clz32(size)]++;
    }
    return { count, largest, typical: squares / members, histogram: curve(data, "size", (k) => 2 ** k) };
  });
}
