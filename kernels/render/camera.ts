/** An orthographic view of a box, shared by the shaders and by the host. */
import { range } from "../core/arrays.ts";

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
}

const MARGIN = 0.02;
const dot = (a: readonly number[], b: ArrayLike<number>): number => a.reduce((sum, x, k) => sum + x * b[k], 0);

export class Camera {
  readonly width: number;
  readonly height: number;
  /** Pixels in a unit of length. */
  readonly scale: number;
  /** The unit vectors to the right, down and towards the viewer. */
  readonly axes: readonly (readonly number[])[];
  readonly center: readonly number[];
  /** The box's extent along the line of sight, in pixels. */
  readonly depth: number;

  constructor(readonly corner: readonly number[], readonly box: readonly number[], framing: Framing) {
    const { size, zoom = 1, azimuth = 30, elevation = 20 } = framing;
    const [a, e] = [azimuth, elevation].map((degrees) => degrees * Math.PI / 180), { sin, cos } = Math;
    this.axes = box.length === 2 ? [[1, 0], [0, -1], [0, 0]] : [
      [cos(a), sin(a), 0],
      [sin(a) * sin(e), -cos(a) * sin(e), -cos(e)],
      [sin(a) * cos(e), -cos(a) * cos(e), sin(e)],
    ];
    const [across, down, deep] = this.axes.map((axis) => dot(axis.map(Math.abs), box));
    const fitting = size * (1 - 2 * MARGIN) / Math.max(across, down);
    // Even, as video codecs need.
    const side = (extent: number): number => Math.min(size, 2 * Math.ceil(extent * fitting * zoom / 2 + size * MARGIN));
    this.width = side(across), this.height = side(down);
    this.scale = fitting * zoom;
    this.depth = deep * this.scale;
    this.center = corner.map((low, k) => low + box[k] / 2);
  }

  /** A point's column, row and nearness, all in pixels. */
  project(point: ArrayLike<number>): number[] {
    const offset = this.center.map((middle, k) => (point[k] - middle) * this.scale);
    return this.axes.map((axis, k) => dot(axis, offset) + [this.width / 2, this.height / 2, 0][k]);
  }

  /** The point at a column and row that is as near as the box's centre. */
  unproject(column: number, row: number): number[] {
    const [right, down] = this.axes, u = column - this.width / 2, v = row - this.height / 2;
    return this.center.map((middle, k) => middle + (u * right[k] + v * down[k]) / this.scale);
  }

  /** The ends of the box's edges, and whether each lies on a face that is turned to the viewer. */
  get edges(): { from: number[]; to: number[]; front: boolean }[] {
    const { corner, box } = this,
      vertex = (bits: number): number[] => corner.map((x, k) => x + (bits >> k & 1) * box[k]);
    return box.flatMap((_, along) =>
      range(2 ** box.length).filter((bits) => !(bits >> along & 1)).map((bits) => ({
        from: vertex(bits),
        to: vertex(bits | 1 << along),
        front: box.length === 2 || this.axes[2].some((x, k) => k !== along && x > 0 === Boolean(bits >> k & 1)),
      }))
    );
  }
}
