/** The surface on which a periodic field has one value, as triangles that share their corners. */
import type { ArrayData } from "../../kernels/core/observer.ts";

export interface Triangles {
  /** x, y and z of each corner. */
  readonly corners: readonly number[];
  /** The direction in which the field falls, at each corner. */
  readonly normals: readonly number[];
  /** Three corners for each triangle. */
  readonly faces: readonly number[];
}

/** A coarser mesh is interpolated to at least this many points an axis, so that its surface shows no facets. */
const FEWEST_POINTS = 32;

/** A surface that crosses more of the mesh's edges, as that of noise does, comes from a coarser mesh. */
const MOST_CROSSINGS = 400_000;

function crossingsOf({ data }: ArrayData, level: number): number {
  let alongZ = 0;
  for (let at = 1; at < data.length; at++) if (data[at] > level !== data[at - 1] > level) alongZ++;
  return 3 * alongZ;
}

/** Every other point along the axes that have many, or as near to that as keeps the period. */
function coarsened({ data, shape }: ArrayData): ArrayData {
  const [is, js, ks] = shape.map((n) => {
    const kept = n > 2 * FEWEST_POINTS ? Math.ceil(n / 2) : Math.min(n, FEWEST_POINTS);
    return Array.from({ length: kept }, (_, k) => Math.round(k * n / kept));
  });
  const kept = is.flatMap((i) => js.flatMap((j) => ks.map((k) => data[(i * shape[1] + j) * shape[2] + k])));
  return { data: Float64Array.from(kept), shape: [is.length, js.length, ks.length] };
}

/** `factor` times as many points along one axis, on periodic Catmull-Rom splines. */
function refined({ data, shape }: ArrayData, axis: number, factor: number): ArrayData {
  const n = shape[axis];
  const stride = shape.slice(axis + 1).reduce((a, b) => a * b, 1);
  const finer = Float64Array.from({ length: data.length * factor }, (_, at) => {
    const place = Math.floor(at / stride) % (n * factor);
    const line = Math.floor(at / (stride * n * factor)) * stride * n + at % stride;
    const value = (offset: number): number => data[line + (Math.floor(place / factor) + offset + n) % n * stride];
    const [a, b, c, d] = [value(-1), value(0), value(1), value(2)];
    const t = place % factor / factor;
    return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
  });
  return { data: finer, shape: shape.with(axis, n * factor) };
}

/**
 * Surface nets (Gibson 1998): each cell that the surface cuts gets one corner, at the mean of the crossings on its edges,
 * and each edge that it cuts joins the four cells around it. A flat layer of cells on each face of the box closes the gap
 * to it.
 */
export function surfaceOf(values: ArrayData, box: readonly number[], level: number): Triangles {
  if (crossingsOf(values, level) > MOST_CROSSINGS) return surfaceOf(coarsened(values), box, level);
  const { data, shape } = values.shape.reduce(
    (field, n, axis) => n < FEWEST_POINTS ? refined(field, axis, Math.ceil(FEWEST_POINTS / n)) : field,
    values,
  );
  // The points along each axis: those of the mesh and the periodic image of the first, with both ends twice.
  const places = shape.map((n) => Array.from({ length: n + 3 }, (_, at) => Math.min(Math.max(at - 1, 0), n)));
  const strides = [shape[1] * shape[2], shape[2], 1];
  const [is, js, ks] = places.map((list, axis) => list.map((place) => place % shape[axis] * strides[axis]));
  const cells = shape.map((n) => n + 2);
  const steps = [cells[1] * cells[2], cells[2], 1];
  const cornerOf = new Int32Array(cells[0] * steps[0]).fill(-1);
  const corners: number[] = [];
  const normals: number[] = [];
  const faces: number[] = [];
  const excess = new Float64Array(8);

  /** Central differences at the cell's eight points, weighted by their nearness to a place within it. */
  function addNormal(cell: readonly number[], shares: readonly number[]): void {
    const fall = [0, 0, 0];
    for (let bits = 0; bits < 8; bits++) {
      const point = cell.map((at, k) => places[k][at + (bits >> k & 1)] % shape[k]);
      const weight = shares.reduce((all, share, k) => all * (bits >> k & 1 ? share : 1 - share), 1);
      const index = point[0] * strides[0] + point[1] * strides[1] + point[2];
      for (let k = 0; k < 3; k++) {
        const beside = (step: number): number => data[index + ((point[k] + step) % shape[k] - point[k]) * strides[k]];
        fall[k] += weight * (beside(shape[k] - 1) - beside(1)) * shape[k] / box[k];
      }
    }
    const length = Math.hypot(...fall);
    for (const part of fall) normals.push(part / length || 0);
  }

  function addCorner(cell: readonly number[]): void {
    const total = [0, 0, 0];
    let crossings = 0;
    for (let from = 0; from < 8; from++) {
      for (let axis = 0; axis < 3; axis++) {
        const to = from | 1 << axis;
        if (excess[from] > 0 === excess[to] > 0) continue;
        crossings++;
        for (let k = 0; k < 3; k++) total[k] += k === axis ? excess[from] / (excess[from] - excess[to]) : from >> k & 1;
      }
    }
    addNormal(cell, total.map((sum) => sum / crossings));
    cell.forEach((at, k) => {
      const low = places[k][at];
      corners.push((low + total[k] / crossings * (places[k][at + 1] - low)) * box[k] / shape[k]);
    });
  }

  function addFaces(cell: readonly number[], at: number): void {
    for (let axis = 0; axis < 3; axis++) {
      const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
      if (cell[u] === 0 || cell[v] === 0 || excess[0] > 0 === excess[1 << axis] > 0) continue;
      const ring = [at, at - steps[u], at - steps[u] - steps[v], at - steps[v]].map((other) => cornerOf[other]);
      const [a, b, c, d] = excess[0] > 0 ? ring : ring.reverse();
      if (Math.min(a, b, c, d) >= 0) faces.push(a, b, c, a, c, d);
    }
  }

  for (let i = 0, at = 0; i < cells[0]; i++) {
    for (let j = 0; j < cells[1]; j++) {
      for (let k = 0; k < cells[2]; k++, at++) {
        let above = 0;
        let sum = 0;
        for (let bits = 0; bits < 8; bits++) {
          excess[bits] = data[is[i + (bits & 1)] + js[j + (bits >> 1 & 1)] + ks[k + (bits >> 2)]] - level;
          sum += excess[bits];
          if (excess[bits] > 0) above++;
        }
        if (above === 0 || above === 8 || !Number.isFinite(sum)) continue;
        cornerOf[at] = corners.length / 3;
        addCorner([i, j, k]);
        addFaces([i, j, k], at);
      }
    }
  }
  return { corners, normals, faces };
}
