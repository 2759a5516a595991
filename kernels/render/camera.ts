/** An orthographic view of a box, shared by the shaders and by the host. */
import { range, sum } from "../core/arrays.ts";
import { construct, define, type Splice, type Wgsl, wgsl } from "../core/wgsl.ts";

/** Where a three-dimensional scene is seen from. */
export interface View {
  /** Degrees anticlockwise about the z axis, from the −y side. Default 30. */
  azimuth?: number;
  /** Degrees above the xy plane. Default 20. */
  elevation?: number;
}

export interface Framing extends View {
  /** The longer side of the picture, in pixels. */
  readonly size: number;
  readonly zoom?: number;
  /** How far what is drawn may stick out of the box. The box is drawn smaller if the margin is too narrow for that. */
  readonly overhang?: number;
  /**
   * For a live view. Kernels read the direction and the scale from a buffer, so that turning compiles nothing, and the
   * picture has one size from every side.
   */
  readonly movable?: boolean;
}

/** How a box leans. Its edge vectors are (Lx, 0, 0), (xy, Ly, 0) and (xz, yz, Lz). */
export interface Lean {
  /** xy, xz and yz. */
  readonly tilt: readonly number[];
  /** Leaves room for any xy within ±Lx / 2, so that the view holds still under shear. */
  readonly sheared?: boolean;
}

const MARGIN = 0.02;
const XYZ = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
const UPRIGHT: Lean = { tilt: [0, 0, 0] };
/** The first three columns take a vector into the camera's axes, and the last begins with its scale. */
const viewpoint = define("viewpoint", wgsl`var<uniform> viewpoint: mat4x4f;`);
const dot = (a: readonly number[], b: ArrayLike<number>): number => sum(a.map((x, k) => x * b[k]));

function edgeVectors([Lx, Ly, Lz]: readonly number[], [xy, xz, yz]: readonly number[]): number[][] {
  return Lz === undefined ? [[Lx, 0], [xy, Ly]] : [[Lx, 0, 0], [xy, Ly, 0], [xz, yz, Lz]];
}

export class Camera {
  readonly width: number;
  readonly height: number;
  /** Pixels in a unit of length. */
  readonly scale: number;
  /** The unit vectors to the right, down and towards the viewer. */
  readonly axes: readonly (readonly number[])[];
  readonly center: readonly number[];
  /** The box's extent along each of those. */
  readonly extents: readonly number[];
  readonly movable: boolean;
  readonly #vectors: number[][];

  constructor(
    readonly corner: readonly number[],
    readonly box: readonly number[],
    framing: Framing,
    readonly lean: Lean = UPRIGHT,
  ) {
    const { size, zoom = 1, azimuth = 30, elevation = 20, movable = false, overhang = 0 } = framing;
    this.movable = movable;
    const { tilt, sheared } = lean;
    const [a, e] = [azimuth, elevation].map((degrees) => degrees * Math.PI / 180);
    const { sin, cos } = Math;
    this.axes = box.length === 2 ? [[1, 0], [0, -1], [0, 0]] : [
      [cos(a), sin(a), 0],
      [sin(a) * sin(e), -cos(a) * sin(e), -cos(e)],
      [sin(a) * cos(e), -cos(a) * cos(e), sin(e)],
    ];
    this.#vectors = edgeVectors(box, tilt);
    this.center = corner.map((low, k) => low + sum(this.#vectors.map((vector) => vector[k])) / 2);
    const spanning = sheared ? edgeVectors([1.5 * box[0], ...box.slice(1)], tilt.with(0, 0)) : this.#vectors;
    const extentAlong = (axis: readonly number[]): number => sum(spanning.map((vector) => Math.abs(dot(axis, vector))));
    this.extents = this.#turns ? Array(3).fill(Math.hypot(...XYZ.map(extentAlong))) : this.axes.map(extentAlong);

    const [across, down] = this.extents;
    const fitting = size * (1 - 2 * MARGIN) / Math.max(across, down);
    // Even, as video codecs need.
    const side = (extent: number): number =>
      Math.min(size, 2 * Math.ceil(extent * fitting * (movable ? 1 : zoom) / 2 + size * MARGIN));
    this.width = side(across);
    this.height = side(down);
    const fits = [across, down].map((extent) => (extent * fitting + 2 * size * MARGIN) / (extent + 2 * overhang));
    this.scale = Math.min(fitting, ...fits) * zoom;
  }

  /** Whether it leaves room for the box's diagonal in every direction. */
  get #turns(): boolean {
    return this.movable && this.box.length === 3;
  }

  /** What the kernels of a movable camera read. */
  get viewpoint(): Float32Array<ArrayBuffer> {
    const columns = range(3).flatMap((k) => [...this.axes.map((axis) => axis[k] ?? 0), 0]);
    return Float32Array.of(...columns, this.scale, 0, 0, 0);
  }

  /** The scale, for a kernel. */
  get scaleInKernel(): Wgsl {
    return this.movable ? wgsl`${viewpoint}[3].x` : wgsl`${this.scale}`;
  }

  /** The matrix that takes a vector in the box to columns, rows and nearness. */
  get projection(): Wgsl {
    const { scale, axes, box } = this;
    const type = `mat${box.length}x3f`;
    if (!this.movable) return construct(type, box.flatMap((_, k) => axes.map((axis) => scale * axis[k])));
    return wgsl`(${this.scaleInKernel} * ${construct(type, box.map((_, k) => wgsl`viewpoint[${`${k}`}].xyz`))})`;
  }

  /** The box's extent along the line of sight, in pixels, for a kernel. */
  get depth(): Wgsl {
    return wgsl`(${this.extents[2]} * ${this.scaleInKernel})`;
  }

  /** The box's edge vectors in pixels, as the columns of a mat3x3f. A flat box's third is zero. */
  get outline(): Wgsl {
    const vectors = this.#vectors.map((vector) => construct(`vec${vector.length}f`, vector));
    return this.#projected(vectors);
  }

  #projected(vectors: readonly Splice[]): Wgsl {
    return construct("mat3x3f", range(3).map((k) => vectors[k] ? wgsl`${this.projection} * ${vectors[k]}` : "vec3f()"));
  }

  /**
   * Statements that fit another `box` and its `tilt`, both vec3f, into the room that this camera's box takes. They set
   * `viewCenter`, from the box's corner, `viewGrowth`, the ratio of the scales, `viewDepth` and `viewOutline`.
   */
  following(box: Wgsl, tilt: Wgsl): Wgsl {
    const axes = construct(
      "mat3x3f",
      range(3).flatMap((k) => (this.#turns ? XYZ : this.axes).map((axis) => axis[k] ?? 0)),
    );
    const spans = "abs(viewEdges[0]) + abs(viewEdges[1]) + abs(viewEdges[2])";
    const [across, down] = this.extents;
    const { sheared } = this.lean;
    const vectors = ["viewBox.x, 0, 0", "viewTilt.x, viewBox.y, 0", "viewTilt.yz, viewBox.z"].slice(0, this.box.length)
      .map((parts) => `vec3f(${parts})${this.box.length === 2 ? ".xy" : ""}`);
    return wgsl`
      let viewBox = ${box};
      let viewTilt = ${tilt};
      let viewCenter = (viewBox + vec3f(viewTilt.x + viewTilt.y, viewTilt.z, 0)) / 2;
      let viewEdges = ${axes} * mat3x3f(
        viewBox.x * ${sheared ? 1.5 : 1}, 0, 0, ${
      sheared ? 0 : "viewTilt.x"
    }, viewBox.y, 0, viewTilt.y, viewTilt.z, viewBox.z);
      let viewExtents = ${this.#turns ? `vec3f(length(${spans}))` : spans};
      let viewGrowth = min(${across} / viewExtents.x, ${down} / viewExtents.y);
      let viewDepth = viewExtents.z * viewGrowth * ${this.scaleInKernel};
      let viewOutline = viewGrowth * ${this.#projected(vectors)};`;
  }

  /** A point's column, row and nearness, all in pixels. */
  project(point: ArrayLike<number>): number[] {
    const offset = this.center.map((middle, k) => (point[k] - middle) * this.scale);
    return this.axes.map((axis, k) => dot(axis, offset) + [this.width / 2, this.height / 2, 0][k]);
  }

  /** The point at a column and row that is as near as the box's centre. */
  unproject(column: number, row: number): number[] {
    const [right, down] = this.axes;
    const u = column - this.width / 2;
    const v = row - this.height / 2;
    return this.center.map((middle, k) => middle + (u * right[k] + v * down[k]) / this.scale);
  }

  /** The ends of the box's edges, and whether each lies on a face that is turned to the viewer. */
  get edges(): { from: number[]; to: number[]; front: boolean }[] {
    const { corner, box } = this;
    const vectors = this.#vectors;
    const toward = [...this.axes[2]];
    const vertex = (bits: number): number[] =>
      corner.map((x, k) => x + sum(vectors.map((vector, along) => (bits >> along & 1) * vector[k])));
    // The line of sight in multiples of the edge vectors, whose signs say which faces it leaves by.
    for (let k = box.length - 1; k >= 0; k--) {
      toward[k] /= box[k];
      for (let i = 0; i < k; i++) toward[i] -= toward[k] * vectors[k][i];
    }
    return box.flatMap((_, along) =>
      range(2 ** box.length).filter((bits) => !(bits >> along & 1)).map((bits) => ({
        from: vertex(bits),
        to: vertex(bits | 1 << along),
        front: box.length === 2 || toward.some((x, k) => k !== along && x > 0 === Boolean(bits >> k & 1)),
      }))
    );
  }
}
