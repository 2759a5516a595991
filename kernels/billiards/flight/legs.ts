/** The legs of an orbit, each of which ends at an obstacle or at a voxel's face. These are straight. */
import { product } from "../../core/arrays.ts";
import type { Precision } from "../../core/precision.ts";
import { construct, type Splice, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { norm, type Point, unit } from "../../shapes/vectors.ts";
import type { VoxelGrid } from "../geometry/voxels.ts";

/** How particles move between events. */
export interface Legs {
  /** Declares `nextExit(x, v)` and `crossFace(p, exit)`. */
  readonly code: Wgsl;
  /** Moves `p` as far as a `Hit` or an `Exit` says. `before` sees the time `t` that this takes. */
  fly(length: string, before: Splice): Wgsl;
  /** A turn of the event loop where obstacles keep clear of the faces, from `hit` and the statements for its parts. */
  throughVoxel(fly: (length: string) => Wgsl, collide: Wgsl, until?: string): Wgsl;
}

/** `weights · name`, without the terms that vanish. */
function along(weights: Point, name: string): Wgsl {
  const terms = weights.flatMap((w, k) => w === 0 ? [] : [wgsl`${w !== 1 && wgsl`${w} * `}${name}.${"xyz"[k]}`]);
  return terms.reduce((sum, term) => wgsl`${sum} + ${term}`);
}

/** The parts of the vector `name` along the normals of a voxel's faces. */
export function projected({ duals }: VoxelGrid, name: string): Wgsl {
  return construct("vec", duals.map((dual) => along(unit(dual), name)));
}

/** How far the faces are from a voxel's centre, if they are moved out by so many voxels. */
export function faces({ duals }: VoxelGrid, beyond: number): Wgsl {
  return construct("vec", duals.map((dual) => (0.5 + beyond) / norm(dual)));
}

/** 1 or −1 for each part of the vector `name`. */
export function signs(name: string, precision: Precision): string {
  return precision === "f32"
    ? `bitcast<vec>((bitcast<vecu>(${name}) & vecu(0x80000000u)) | vecu(0x3f800000u))`
    : `select(vec(1.0), vec(-1.0), ${name} < vec())`;
}

/** Declares `Exit` and `crossFace`, which moves the particle on by the `crossed` voxels along each axis. */
export function crossingCode({ edges, counts, scene: { periodic } }: VoxelGrid, crossed: Splice): Wgsl {
  const shift = edges.map((_, k) => along(edges.map((edge) => edge[k]), "crossed"));
  const closed = periodic.flatMap((isPeriodic, k) => isPeriodic ? [] : [`at[${k}] >= ${counts[k]}u`]);
  return wgsl`
    /// For each pair of faces, the side that the particle heads for and when it gets there; "t" is the earliest.
    struct Exit { t: real, times: vec, sides: vec }

    /// Enters the next voxel. Only a particle that has leaked through a wall can leave along a closed axis.
    fn crossFace(p: ptr<function, Particle>, exit: Exit) {
      let crossed = ${crossed};
      (*p).x -= ${construct("vec", shift)};
      (*p).moved += crossed;
      let at = (*p).at + bitcast<vecu>(wholeOf(crossed));
      ${closed.length > 0 && `if (${closed.join(" || ")}) { (*p).fate = LOST; }`}
      ${product(counts) > 1 && "(*p).at = min(at, min(at + vecu(COUNTS), at - vecu(COUNTS)));"}
    }`;
}

export const FACES_REACHED = "exit.sides * step(exit.times, vec(exit.t))";

export function straightLegs(grid: VoxelGrid, precision: Precision): Legs {
  const { clearance, scene: { dimension } } = grid;
  const passed = wgsl`exit.sides * step(${faces(grid, -clearance)}, exit.sides * ${projected(grid, "(*p).x")})`;
  const rate = clearance > 0 ? "abs(speed)" : "(abs(speed) + TINY)";
  const earliest = dimension === 2 ? "min(times.x, times.y)" : "min(min(times.x, times.y), times.z)";
  return {
    code: wgsl`
      ${crossingCode(grid, clearance > 0 ? passed : FACES_REACHED)}

      /// Where obstacles keep clear of the faces, a leg runs on as far as the next voxel's obstacle could begin, and
      /// crosses every face whose obstacle it has passed. That saves a quarter of the legs in a cubic lattice.
      fn nextExit(x: vec, v: vec) -> Exit {
        let speed = ${projected(grid, "v")};
        let sides = ${signs("speed", precision)};
        let times = (${faces(grid, clearance)} - sides * ${projected(grid, "x")}) / ${rate};
        return Exit(${earliest}, times, sides);
      }`,
    fly: (length, before) =>
      wgsl`{
        let t = ${clearance > 0 ? length : `max(${length}, 0.0)`};
        ${before}
        p.x += t * p.v;
        p.phase += t;
      }`,
    // A warp pays for both branches, so where a bounce is sure to be followed by a crossing, one turn does both.
    // Such a turn starts well clear of the obstacle and of the faces ahead, so it needs no guards.
    // A hit that comes too late is passed over, since the leg to the exit then ends later still.
    throughVoxel: (fly, collide, until) =>
      wgsl`
      if (${until ? `p.phase + hit.t <= ${until}` : "hit.t < LAP"}) {
        ${fly("hit.t")}
        ${collide}
      }
      let exit = nextExit(p.x, p.v);
      ${fly("exit.t")}
      crossFace(&p, exit);`,
  };
}
