/** The mesh of a `field`, whose box can differ from one system to the next and can have walls. */
import { product, range } from "../core/arrays.ts";
import type { Ensemble } from "../core/ensemble.ts";
import { extents } from "../core/errors.ts";
import type { Param } from "../core/parameters.ts";
import { type Splice, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { describeGrid, type Grid, indexing } from "../fft/grid.ts";
import { RealSpectrum } from "../fft/spectrum.ts";

/** A rectangular mesh in one to three dimensions. */
export interface FieldGrid {
  /** The number of points along each axis. */
  readonly points: readonly number[];
  /** The length of each edge: a number or a sweep. */
  readonly box: readonly Param[];
}

/** A set of walls has a bit for the lower and one for the upper wall of each axis. `side` is 0 or 1 for those. */
export const wallBit = (axis: number, side: number): number => 1 << 2 * axis + side;
export const bothWalls = (axis: number): number => wallBit(axis, 0) | wallBit(axis, 1);

/**
 * Between walls the points lie in the middles of their cells. Transforms take the mesh together with its mirror image
 * in each such wall, which makes them cosine and sine transforms. A field that changes sign in only one of the two
 * walls repeats after four copies.
 */
export class FieldMesh {
  readonly points: readonly number[];
  readonly box: readonly Param[];
  /** The points along each axis with the mirror images. */
  readonly mirrored: readonly number[];
  /** All modes of that mesh. */
  readonly spectrum: RealSpectrum;
  /** The axes that end in walls. */
  readonly walls: readonly number[];
  readonly #grids = new Map<string, Grid>();

  /** `copies` says how many copies of the mesh lie along each axis of {@linkcode mirrored}. */
  constructor(
    { points, box }: FieldGrid,
    readonly ensemble: Ensemble,
    readonly copies: readonly number[] = points.map(() => 1),
  ) {
    this.walls = range(points.length).filter((axis) => copies[axis] > 1);
    this.points = points;
    this.box = box;
    this.mirrored = points.map((n, axis) => n * this.copies[axis]);
    this.spectrum = new RealSpectrum(this.mirrored);
  }

  get size(): number {
    return product(this.points);
  }

  get isSwept(): boolean {
    return this.box.some((edge) => typeof edge !== "number");
  }

  get description(): string {
    return this.isSwept ? `${extents(this.points)} points in a swept box` : describeGrid(this.gridOf(0));
  }

  /** Where the first point lies along an axis, in cells. */
  offset(axis: number): number {
    return this.walls.includes(axis) ? 0.5 : 0;
  }

  /** Systems with the same box get the same object. */
  gridOf(system: number): Grid {
    const box = this.box.map((edge) => this.ensemble.value(edge, system));
    if (!this.#grids.has(`${box}`)) this.#grids.set(`${box}`, { points: this.points, box });
    return this.#grids.get(`${box}`)!;
  }

  /** The length of an edge, given an expression for the system. */
  edge(axis: number, system = "system"): Wgsl {
    return this.ensemble.expression(this.box[axis], system, "0.0");
  }

  /** 2π / L for each axis, where L includes any mirror image. */
  unitWavenumbers(system: string): Splice[] {
    return this.box.map((edge, axis) => {
      const turn = 2 * Math.PI / this.copies[axis];
      return typeof edge === "number" ? turn / edge : wgsl`(${turn} / ${this.edge(axis, system)})`;
    });
  }

  /** `x`, `y` and `z` at the flat index `point` of `system`. */
  get positions(): Record<string, Wgsl> {
    const { indicesOf } = indexing(this.points);
    return Object.fromEntries(this.points.map((n, axis) => {
      const edge = this.box[axis];
      const spacing = typeof edge === "number" ? edge / n : wgsl`(${this.edge(axis)} / ${n})`;
      const index = wgsl`real(${indicesOf}(point).${"xyz"[axis]})`;
      return ["xyz"[axis], wgsl`(${this.offset(axis) ? wgsl`(${index} + 0.5)` : index} * ${spacing})`];
    }));
  }

  /** The flat index of the point of which `image`, a flat index of the mirrored mesh, is the image. */
  original(image: string): string {
    if (this.walls.length === 0) return image;
    const terms = this.points.map((n, axis) => {
      const index = `${this.#indexAlong(axis, image)} % ${uint(2 * n)}`;
      const own = this.walls.includes(axis) ? `min(${index}, ${uint(2 * n - 1)} - ${index})` : index;
      return `${own} * ${uint(product(this.points.slice(axis + 1)))}`;
    });
    return `(${terms.join(" + ")})`;
  }

  /** The flat index in the mirrored mesh of a point of this one. */
  embedded(point: string): string {
    if (this.walls.length === 0) return point;
    const terms = this.points.map((n, axis) => {
      const [own, there] = [this.points, this.mirrored].map((sizes) => uint(product(sizes.slice(axis + 1))));
      return `${point} / ${own} % ${uint(n)} * ${there}`;
    });
    return `(${terms.join(" + ")})`;
  }

  /** What a value is multiplied by at `image`, if it changes sign in the walls `odd`. */
  signAt(image: string, odd: number): string {
    const flips = this.walls.flatMap((axis) => {
      const copy = `${this.#indexAlong(axis, image)} / ${uint(this.points[axis])}`;
      // On the way to a copy lie the upper wall, an image of the lower one, and so on in turn.
      return [`${copy} / 2u`, `(${copy} + 1u) / 2u`].filter((_, side) => odd & wallBit(axis, side));
    });
    return flips.length === 0 ? "1.0" : `real(1 - 2 * i32((${flips.join(" + ")}) % 2u))`;
  }

  #indexAlong(axis: number, image: string): string {
    return `${image} / ${uint(product(this.mirrored.slice(axis + 1)))} % ${uint(this.mirrored[axis])}`;
  }
}
