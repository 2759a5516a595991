/**
 * The grid of cells. Particles are sorted by cell with x running fastest, so a stretch of cells along x is one range of
 * particles. Cells are short along x, which lets each row's range be trimmed to the chord of the search sphere.
 *
 * A sparse box is folded: several slices of it share one grid. That only adds candidates, which the distance test
 * drops, and keeps the number of cells in proportion to the number of particles.
 */
import { product, sum } from "../../core/arrays.ts";
import { define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { binnedShape } from "../codegen/box.ts";
import { SIZE_FIELD } from "../system/fields.ts";
import type { Space } from "../system/space.ts";
import type { System } from "../system/system.ts";
import { type CellGrid, plan } from "./plan.ts";
import { LISTS } from "./search.ts";

const MOST_CELLS_PER_PARTICLE = 4;
/** Beyond this, f32 cell coordinates get too coarse. */
const MOST_CELLS_PER_AXIS = 2 ** 16;

/** All systems have as many cells. This is the box that they should suit: half of all pairs lie in smaller ones. */
export function typicalSpace(systems: readonly { space: Space; count: number }[]): Space {
  const ascending = systems.toSorted((a, b) => a.space.volume - b.space.volume);
  const pairs = ascending.map(({ space, count }) => count ** 2 / space.volume);
  let left = sum(pairs) / 2;
  return ascending.find((_, at) => (left -= pairs[at]) <= 0)!.space;
}

/** The cells that each system has room for, by class of size. */
export function cellCapacities(system: System): number[] {
  const starts = Array.from(
    system.variants?.byValue.values() ?? [],
    ({ space, start }) => ({ space, count: start.count }),
  );
  const spaces = starts.length > 0 ? [system.space, typicalSpace(starts)] : [system.space];
  const finest = spaces.map((space) => gridsFor(system, space, 0, []));
  return system.sizes.counts.map((count, size) =>
    Math.min(Math.max(...finest.map((grids) => cellCount(grids[size]))), MOST_CELLS_PER_PARTICLE * count + 256)
  );
}

/** Each class's grid suits those who search it most: the most numerous class. */
export function gridsFor(
  { sizes, search }: System,
  space: Space,
  skin: number,
  capacities: readonly number[],
): CellGrid[] {
  const ranges = sizes.ranges()[sizes.counts.indexOf(Math.max(...sizes.counts))];
  // Where lists are long, narrow rows waste fewer tests, and the lists of a warp grow at a like pace.
  const rows = search.listed > LISTS.long ? 2 : 1;
  const perReach = space.dimension === 2 ? [2, rows] : [4, rows, rows];
  return ranges.map((range, size) => gridFor(space, range + skin, perReach, capacities[size]));
}

/** A grid of at most `capacity` cells for searches up to `reach`, with `perReach` cells in that along each axis. */
function gridFor(space: Space, reach: number, perReach: readonly number[], capacity = Infinity): CellGrid {
  const folds: number[] = space.closed.map((closed) => closed ? 2 : 1);
  while (true) {
    const reaches = space.periods.map((period, axis) => period / folds[axis] / reach);
    const cells = reaches.map((length, axis) => Math.max(1, Math.floor(length * perReach[axis])));
    if (cellCount({ cells, folds }) <= capacity && Math.max(...cells) <= MOST_CELLS_PER_AXIS) return { cells, folds };
    const divisible = reaches.map((length, axis) => cells[axis] > 1 ? length : 0);
    const longest = divisible.indexOf(Math.max(...divisible));
    folds[longest] = Math.ceil(1.1 * folds[longest]);
  }
}

export function cellCount({ cells }: CellGrid): number {
  return product(cells);
}

/** Where each particle was last binned, which is its position then plus any lead, with its id in the last word. */
export const rebuildPositions: Wgsl = define("rebuildPositions", wgsl`var<storage> rebuildPositions: array<vec4u>;`);

export function rebuildPositionOf(dimension: number, index: string): Wgsl {
  return wgsl`${rebuildPositions}[${index}].${"xyz".slice(0, dimension)}`;
}

/** The first particle of each cell. */
export const starts: Wgsl = define("starts", wgsl`var<storage> starts: array<u32>;`);

/** The class of size whose cells are meant. */
const gridSize = define("gridSize", wgsl`var<private> gridSize: u32;`);
const grid = wgsl`${plan}.sizes[${gridSize}]`;

/** Statements that take the grid of particle `index` in `state`, and name its class `ownSize`. */
export function takeOwnGrid({ layout, sizes }: System, index: string, state = "current"): Wgsl {
  const own = sizes.classOf ? layout.word(layout.find(SIZE_FIELD.name)!, 0, index, state) : "0u";
  return wgsl`let ownSize = ${own};\n${gridSize} = ownSize;`;
}

/** Runs `body` on each class's grid, given the range between that class and `ownSize`. */
export function onEachGrid({ sizes }: System, ownSize: string, body: (range: Wgsl) => Wgsl): Wgsl {
  if (!sizes.classOf) return body(wgsl`${plan}.range`);
  return wgsl`for (${gridSize} = 0u; gridSize < ${uint(sizes.counts.length)}; gridSize++) {
      ${body(wgsl`${plan}.sizes[${ownSize}].ranges[gridSize]`)}
    }`;
}

/** `gridPoint(fixed)`: a position in units of cells. */
function gridPoint(dimension: number): Wgsl {
  const axes = "xyz".slice(0, dimension);
  return define(
    "gridPoint",
    wgsl`
    fn gridPoint(fixed: uvec) -> vec {
      return vec((fixed * ${grid}.folds.${axes}) >> uvec(8u)) * (vec(${grid}.cells.${axes}) * ${2 ** -24});
    }`,
  );
}

/** `cellOf(fixed, system)`: a cell's number among those of all systems. */
export function cellOf(dimension: number): Wgsl {
  return define(
    "cellOf",
    wgsl`
    fn cellOf(fixed: uvec, system: u32) -> u32 {
      let cell = min(uvec(${gridPoint(dimension)}(fixed)), ${grid}.cells.${"xyz".slice(0, dimension)} - 1u);
      return system * plan.cellsInSystem + ${grid}.firstCell + (cell.y${
      dimension === 3 && wgsl` + cell.z * ${grid}.cells.y`
    }) * ${grid}.cells.x + cell.x;
    }`,
  );
}

/** Declares `visitRange(first, end)`. Places past the end are filled with the particle itself, which `visit` skips. */
export function rangeVisitor(lanes: number): Wgsl {
  return wgsl`
    fn visitRange(first: u32, end: u32) {
      for (var j = first + 4u * lane; j < end; j += ${uint(4 * lanes)}) {
        let quad = j + vec4u(0u, 1u, 2u, 3u);
        visit(select(vec4u(me), quad, quad < vec4u(end)));
      }
    }`;
}

export interface WalkOptions {
  /** Statements to run at the end of each row or layer of cells. */
  readonly afterRow?: string;
  readonly afterLayer?: string;
  /** Whether `offset` and `stride` count rows in 3D too. */
  readonly byRows?: boolean;
}

/**
 * Declares `walkCells(center, radius, offset, stride)`, which visits each cell that reaches into the sphere exactly
 * once, or only every `stride`-th layer of them. A tilted box is searched as if it stood upright, with a sphere that is
 * larger by as much as that can lengthen a distance.
 */
export function cellWalk(
  { dimension, form }: System,
  { afterRow, afterLayer, byRows }: WalkOptions = {},
  names = { walk: "walkCells", visit: "visitRange" },
): Wgsl {
  const layered = dimension === 3;
  const visitRow = wgsl`
    let inRow = inLayer - squaredGap(at, y, 1u);
    if (inRow < 0) { continue; }
    let across = wrapped(y, 1u)${layered && wgsl` + wrapped(z, 2u) * ${grid}.cells.y`};
    let row = system * plan.cellsInSystem + ${grid}.firstCell + across * ${grid}.cells.x;
    let xs = cellsWithin(at, inRow, 0u);
    // A stretch that crosses the boundary is two ranges.
    var first = wrapped(xs.x, 0u);
    var left = u32(xs.y - xs.x + 1);
    while (left > 0u) {
      let cells = min(left, ${grid}.cells.x - first);
      ${names.visit}(${starts}[row + first], starts[row + first + cells]);
      left -= cells;
      first = 0u;
    }
    ${afterRow}`;
  const rows = (offset: string, stride: string): Wgsl =>
    wgsl`let ys = cellsWithin(at, inLayer, 1u);
      for (var y = ys.x + ${offset}; y <= ys.y; y += ${stride}) {
        ${visitRow}
      }`;
  const layers = wgsl`let zs = cellsWithin(at, radius2, 2u);
    for (var z = zs.x + offset; z <= zs.y; z += stride) {
      let inLayer = max(radius2 - squaredGap(at, z, 2u), 0);
      ${rows("0", "1")}
      ${afterLayer}
    }`;
  // One loop for all layers, so that threads with different offsets keep in step.
  const rowsOfAllLayers = wgsl`let ys = cellsWithin(at, radius2, 1u);
    let zs = cellsWithin(at, radius2, 2u);
    let rows = ys.y - ys.x + 1;
    for (var k = offset; k < rows * (zs.y - zs.x + 1); k += stride) {
      let y = ys.x + k % rows;
      let z = zs.x + k / rows;
      let inLayer = radius2 - squaredGap(at, z, 2u);
      ${visitRow}
    }`;
  const deep = byRows ? rowsOfAllLayers : layers;
  const flat = wgsl`let inLayer = radius2;\n${rows("offset", "stride")}`;
  const helpers = wgsl`
    fn cellWidth(axis: u32) -> f32 { return ${binnedShape(form)}.periods[axis] * ${grid}.share[axis]; }

    /// Covers the rounding of grid points, in cells.
    fn slack(axis: u32) -> f32 { return f32(${grid}.cells[axis]) * ${2 ** -20}; }

    /// The first and last cell along an axis within the root of \`radius2\`, not yet wrapped, and none of them twice.
    fn cellsWithin(at: vec, radius2: f32, axis: u32) -> vec2i {
      let half = min(sqrt(radius2) / cellWidth(axis) + slack(axis), f32(${grid}.cells[axis]));
      let span = vec2i(floor(at[axis] + vec2f(-half, half)));
      let last = i32(${grid}.cells[axis]) - 1;
      return select(span, vec2i(0, last), span.y - span.x >= last);
    }

    fn wrapped(cell: i32, axis: u32) -> u32 {
      let n = i32(${grid}.cells[axis]);
      return u32(cell + select(0, n, cell < 0) - select(0, n, cell >= n));
    }

    /// The squared distance along an axis to the nearest image of a cell.
    fn squaredGap(at: vec, cell: i32, axis: u32) -> f32 {
      let offset = abs(f32(cell) + 0.5 - at[axis]);
      let gap = max(min(offset, abs(f32(${grid}.cells[axis]) - offset)) - 0.5 - slack(axis), 0) * cellWidth(axis);
      return gap * gap;
    }`;
  return wgsl`${define("", helpers)}
    fn ${names.walk}(center: uvec, radius: f32, offset: i32, stride: i32) {
      let at = ${gridPoint(dimension)}(center);
      let reach = radius * untilting(${binnedShape(form)});
      let radius2 = reach * reach * 1.00001;
      ${layered ? deep : flat}
    }`;
}
