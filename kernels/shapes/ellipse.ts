/** Ellipses and ellipsoids: a unit sphere, once a point is taken in the frame of the axes and divided by the radii. */
import { InputError, quoted } from "../core/errors.ts";
import { checkOptions, finite, POSITIVE, z } from "../core/options.ts";
import type { Param } from "../core/parameters.ts";
import { wgsl } from "../core/wgsl.ts";
import { angleAfter, lengthUpTo, nearestPoint, orbitToEllipse } from "./ellipse_geometry.ts";
import { QUARTIC_STEPS, signedDistance } from "./ellipse_geometry.ts";
import { direction, flatPoint, type Obstacle, point, type Shape, solid, still } from "./obstacle.ts";
import { type Surface, surface, type SurfaceOptions } from "./surface.ts";
import { combine, cross, dot, leftOf, norm, type Point, scaled, unit, without } from "./vectors.ts";

/** `first` and `second` are the unit vectors along the first two radii. An ellipse needs only the first. */
interface Ellipsoid {
  readonly radii: Point;
  readonly first: Point;
  readonly second?: Point;
}

function axesOf({ first, second }: Ellipsoid): Point[] {
  return second ? [first, second, cross(first, second)] : [first, leftOf(first)];
}

const inFrame = (q: Point, params: Ellipsoid): Point => axesOf(params).map((axis) => dot(axis, q));

function reach(n: Point, params: Ellipsoid): number {
  return norm(inFrame(n, params).map((part, k) => part * params.radii[k]));
}

/** `side` is 1 for a solid and −1 for a table. */
function ellipsoidShape(dimension: number, side: number): Shape<Ellipsoid> {
  const frame = wgsl`
    let axes = ${
    dimension === 2 ? "mat2x2(first, vec(-first.y, first.x))" : "mat3x3(first, second, cross(first, second))"
  };
    let y = q * axes;`;
  const stretched = (sphereTime: string) =>
    wgsl`
    ${frame}
    let velocity = v * axes / radii;
    let slowness = 1.0 / length(velocity);
    return ${sphereTime}(y / radii, velocity * slowness, 1.0) * slowness;`;
  const gradient = wgsl`${frame} let gradient = y / (radii * radii);`;
  const solid = side > 0;
  return {
    name: dimension === 2 ? "ellipse" : "ellipsoid",
    convex: solid,
    time: stretched(solid ? "timeToSphere" : "timeOutOfSphere"),
    exit: solid ? stretched("timeOutOfSphere") : undefined,
    normal: wgsl`${gradient} return ${side} * normalize(axes * gradient);`,
    inside: wgsl`${gradient} return ${side} * (1.0 - dot(y, gradient)) > 2.0 * margin * length(gradient);`,
    turn: wgsl`
      ${gradient}
      let change = axes * (dq * axes / (radii * radii));
      return ${side} * (change - dot(change, n) * n) / length(gradient);`,
    onto: solid ? undefined : wgsl`${gradient} return q + (dot(y, gradient) - 1.0) / (2.0 * length(gradient)) * n;`,
    nearest: wgsl`
      ${frame}
      ${nearestPoint(dimension)}
      let away = ${side} * (axes * gradient);
      let gap = ${side} * distance;`,
    distance: (q, params) => side * signedDistance(inFrame(q, params), params.radii),
    reach: solid ? reach : () => Infinity,
    confines: solid
      ? undefined
      : (params) =>
        params.radii.flatMap((_, k) => [1, -1].map((sign) => params.radii.map((_, i) => i === k ? sign : 0)))
          .map((normal) => ({ normal, offset: reach(normal, params) })),
    ...dimension === 2 && {
      magneticTime: wgsl`${frame} return ${orbitToEllipse}(y, v * axes, radii, ${side});`,
      magneticExit: solid ? wgsl`${frame} return ${orbitToEllipse}(y, v * axes, radii, -1.0);` : undefined,
      magneticLoops: QUARTIC_STEPS,
      usualMagneticLoops: solid ? 8 : 4,
      arcLength(q, params) {
        const [x, y] = inFrame(q, params).map((part, k) => part / params.radii[k]);
        const total = lengthUpTo(2 * Math.PI, params.radii);
        return { at: lengthUpTo(Math.PI + Math.atan2(-y, -x), params.radii), total };
      },
      pointAt(at, params) {
        const angle = angleAfter(at, params.radii);
        const [a, b] = params.radii;
        const [x, y] = [Math.cos(angle), Math.sin(angle)];
        const axes = axesOf(params);
        return { q: combine([a * x, b * y], axes), normal: scaled(side, unit(combine([x / a, y / b], axes))) };
      },
    },
  };
}
const SHAPES = [2, 3].map((dimension) => [1, -1].map((side) => ellipsoidShape(dimension, side)));

interface Checked {
  center: Point;
  radii: Param[];
  inside: boolean;
  surface: Surface;
}

function place({ center, radii, inside, surface }: Checked, axes: Omit<Ellipsoid, "radii">): Obstacle {
  const shape = SHAPES[center.length - 2][Number(inside)];
  const params = Object.fromEntries(radii.map((radius, k) => ["abc"[k], radius]));
  return solid(shape, surface, params, (value) => [center, { radii: radii.map(value), ...axes }]);
}

const radiiIn = (dimension: number) =>
  z.array(still(POSITIVE), "must be a list").length(dimension, `must hold ${dimension} lengths`);
const inside = z.boolean().default(false);

/** Options for {@linkcode ellipse}. */
export interface EllipseOptions extends SurfaceOptions {
  /** Its centre [length]. */
  center: Point;
  /** Its semi-axes [length]. A sweep of one is named `a` or `b`. */
  radii: readonly Param[];
  /** From the x axis to the first semi-axis, anticlockwise [radians]. Default 0. */
  angle?: number;
  /** Keeps the particles inside it. Default false. */
  inside?: boolean;
}

const ELLIPSE = { center: flatPoint, radii: radiiIn(2), angle: finite.default(0), inside, surface };

/**
 * A solid ellipse, or with `inside` an elliptic table.
 *
 * @example
 * ```ts
 * import { ellipse } from "../../mod.ts";
 *
 * const table = ellipse({ center: [0, 0], radii: [2, 1], inside: true });
 * const lens = ellipse({ center: [0, 0], radii: [0.1, 0.4], angle: 0.3, surface: { index: 1.5 } });
 * ```
 */
export function ellipse(options: EllipseOptions): Obstacle {
  const { angle, ...checked } = checkOptions("ellipse", ELLIPSE, options);
  return place(checked, { first: [Math.cos(angle), Math.sin(angle)] });
}

/** Options for {@linkcode ellipsoid}. */
export interface EllipsoidOptions extends Omit<EllipseOptions, "radii" | "angle"> {
  /** Its semi-axes [length]. A sweep of one is named `a`, `b` or `c`. */
  radii: readonly Param[];
  /** The directions of the first two semi-axes, at right angles. Default: x and y. */
  axes?: readonly Point[];
}

const spatial = (schema: typeof point) =>
  schema.refine((p) => p.length === 3, "must have three components; in two dimensions use ellipse()");
const ELLIPSOID = {
  center: spatial(point),
  radii: radiiIn(3),
  axes: z.array(spatial(direction)).length(2, "must hold two directions").default([[1, 0, 0], [0, 1, 0]]),
  inside,
  surface,
};

/**
 * A solid ellipsoid, or with `inside` an ellipsoidal cavity.
 *
 * @example A spheroid along a face diagonal
 * ```ts
 * import { ellipsoid } from "../../mod.ts";
 *
 * const grain = ellipsoid({ center: [0.5, 0.5, 0.5], radii: [0.5, 0.2, 0.2], axes: [[1, 1, 0], [0, 0, 1]] });
 * ```
 */
export function ellipsoid(options: EllipsoidOptions): Obstacle {
  const { axes, ...checked } = checkOptions("ellipsoid", ELLIPSOID, options);
  const [first, second] = axes.map(unit);
  // Directions are often typed to three or four digits.
  if (Math.abs(dot(first, second)) > 1e-3) {
    throw new InputError(`ellipsoid: the axes ${quoted(axes)} must be at right angles`);
  }
  return place(checked, { first, second: unit(without(second, [first])) });
}
