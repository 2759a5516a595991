/** The modes of a mesh: their wave vectors, the user's Û(k) on them, and the sums over them for energy and virial. */
import { range, sum } from "../../core/arrays.ts";
import { brief } from "../../core/errors.ts";
import type { Formula } from "../../core/formula.ts";
import { Knob, sourceOf } from "../../core/parameters.ts";
import { acrossGroup, REDUCE_TILE } from "../../core/reduce.ts";
import { construct, define, groupIndex, isFinite, type Splice, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { Launch } from "../../fields/fft/pass.ts";
import { indexing } from "../../fields/grid.ts";
import { AXES, QUANTA, type Space } from "../space.ts";
import type { Mesh } from "./mesh.ts";

const THREADS = 256;

/** The names that a formula has without `params`. */
export const MODE_SYMBOLS: readonly string[] = ["k2", "k", "kx", "ky", "kz", "t", "dt"];

/** Each system's transformed weights, ρ_k = Σ_j w_j exp(−ik·x_j) times the spline's W. */
export const densityModes: Wgsl = define("densityModes", wgsl`var<storage, read_write> densityModes: array<vec2f>;`);

/** A formula as an expression in the vector `k`. */
function expression({ params, coefficients, system }: Mesh, formula: Formula): Wgsl {
  return formula.toWgsl({
    ...{ k2: "dot(k, k)", k: "length(k)" },
    ...Object.fromEntries(AXES.slice(0, system.dimension).map((axis) => [`k${axis}`, `k.${axis}`])),
    // Once a knob has changed dt, the time is no longer a multiple of it.
    ...sourceOf(system.dt) instanceof Knob ? {} : { t: "(stepNumber * dt)" },
    dt: "dt",
    ...Object.fromEntries(params.map(([name, param]) => [name, coefficients.expression(param)])),
  });
}

/** Declares `name(k)`: the part of `body` that is even in k, or with a negative `sign` odd. Only that part is real. */
function symmetric(name: string, type: string, formula: Formula, body: Wgsl, sign: "+" | "-"): Wgsl {
  const directed = formula.symbols.some((symbol) => /^k[xyz]$/.test(symbol));
  return wgsl`
    fn ${name}AsGiven(k: vec) -> ${type} { return ${body}; }
    fn ${name}(k: vec) -> ${type} {
      return ${directed ? `(${name}AsGiven(k) ${sign} ${name}AsGiven(-k)) / 2` : `${name}AsGiven(k)`};
    }`;
}

/** Declares `enterSystem(index)`, `boxVolume()` and `modeAt(point)`. */
export function modeDeclarations(mesh: Mesh, formula: Formula): Wgsl {
  const { points } = mesh,
    axes = AXES.slice(0, points.length),
    { indicesOf, frequenciesOf } = indexing(points.toReversed());
  const inOrder = axes.toReversed().join("");
  const windows = axes.map((axis, at) => `windows[${uint(sum(points.slice(0, at)))} + indices.${axis}]`).join(" * ");
  return wgsl`${mesh.declarations}
    var<storage> windows: array<vec2f>;
    ${symmetric("transformed", "f32", formula, expression(mesh, formula), "+")}

    struct Mode {
      k: vec,
      counts: bool,
      value: f32, // Û, or zero if the mode does not count
      deconvolution: f32,
      aliased: f32, // the mean of |ρ_k|² for one particle
    }

    fn boxVolume() -> f32 { return ${axes.map((axis) => `box.${axis}`).join(" * ")}; }

    fn modeAt(point: u32) -> Mode {
      let indices = ${indicesOf}(point).${inOrder};
      let k = vec(${frequenciesOf}(point).${inOrder}) * toQuantaMatrix(boxShape) * ${2 * Math.PI / QUANTA};
      let value = transformed(k);
      // A mode at the Nyquist frequency has no direction, so it could exert no force.
      let resolved = all(2u * indices != ${construct("uvec", points.map(uint))});
      let counts = resolved & ((point != 0u) | ${isFinite}(value));
      let window = ${windows};
      return Mode(k, counts, select(0.0, value, counts), window.x, window.y);
    }`;
}

/** The workgroups for each system in a kernel made by {@linkcode overModes}. One reduction can sum their results. */
export const groupsOverModes = ({ size }: Mesh): number => Math.min(REDUCE_TILE, Math.ceil(size / (4 * THREADS)));

/** A kernel that runs `each` for every `point` of every system. */
export function overModes(
  mesh: Mesh,
  { name, declarations, setup, each, finish }:
    & { name: string; declarations: Wgsl; each: Wgsl }
    & Partial<Record<"setup" | "finish", Splice>>,
): Launch {
  const share = groupsOverModes(mesh), groups = share * mesh.system.ensemble.size;
  const code = wgsl`${declarations}

    @compute @workgroup_size(${uint(THREADS)})
    fn overModes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      if (${groupIndex}(group) >= ${uint(groups)}) { return; }
      let part = groupIndex(group) % ${uint(share)};
      enterSystem(groupIndex(group) / ${uint(share)});
      ${setup}
      for (var point = part * ${uint(THREADS)} + thread; point < ${uint(mesh.size)}; point += ${
    uint(share * THREADS)
  }) {
        ${each}
      }
      ${finish}
    }`;
  return { kernel: { name, code }, groups };
}

/** ∇Û, by the chain rule from the derivatives by k2, k and the components. */
function gradient(mesh: Mesh, formula: Formula): Wgsl {
  const by = (symbol: string): Wgsl | number =>
    formula.symbols.includes(symbol) ? expression(mesh, formula.derivative(symbol)) : 0;
  const components = construct("vec", mesh.points.map((_, axis) => by(`k${AXES[axis]}`)));
  return symmetric("slope", "vec", formula, wgsl`(2 * ${by("k2")} + ${by("k")} / length(k)) * k + ${components}`, "-");
}

/**
 * Straining the box by ε takes k to k − εᵀk and leaves ρ_k as it is. So U = Σ_k Û |ρ_k|² / 2V has the virial
 *
 *     W_ab = Σ_k (δ_ab Û + k_b ∂Û/∂k_a) |ρ_k|² / 2V
 *
 * Each system gets 2 d rows in `partials`: the columns of W over the number of particles, and then those of a lone
 * particle's W. The last word of either's first column holds the mean potential, and a lone particle's own potential.
 */
export function sumsPass(mesh: Mesh, formula: Formula, virial: boolean): Launch {
  const { dimension, typeCounts } = mesh.system, axes = AXES.slice(0, dimension), rows = range(2 * dimension);
  const sources = sum(typeCounts.filter((_, type) => mesh.stage.types?.includes(type) ?? true));
  const strained = axes.map((axis, b) =>
    wgsl`{
      var column = select(slope(mode.k) * mode.k.${axis}, vec(0), point == 0u);
      column.${axis} += mode.value;
      let padded = vec4f(column, ${dimension === 2 && "0, "}0) * (mode.deconvolution / 2);
      ${`row${b}`} += padded * (dot(density, density) * ${1 / Math.max(sources, 1)});
      ${`row${dimension + b}`} += padded * mode.aliased;
    }`
  );
  return overModes(mesh, {
    name: "mesh sums",
    declarations: wgsl`${modeDeclarations(mesh, formula)}
      ${virial && gradient(mesh, formula)}
      var<storage, read_write> partials: array<vec4f>;`,
    setup: rows.map((row) => `var row${row} = vec4f(0);`),
    each: wgsl`
      let mode = modeAt(point);
      let density = ${densityModes}[system * ${uint(mesh.size)} + point];
      if (point == 0u) { row0.w = mode.value * density.x; }
      ${`row${dimension}`}.w += mode.value * mode.deconvolution * mode.aliased;
      ${virial && wgsl`if (mode.counts) {\n${strained}\n}`}`,
    finish: rows.map((row) =>
      wgsl`${`row${row}`} = ${acrossGroup("sum", THREADS)}(thread, ${`row${row}`} / boxVolume());
        if (thread == 0u) {
          partials[(system * ${uint(rows.length)} + ${uint(row)}) * ${
        uint(groupsOverModes(mesh))
      } + part] = ${`row${row}`};
        }`
    ),
  });
}

/** The contents of `trial`: a box and a step that need not be those of the state. */
export function encodeTrial({ box: [Lx, Ly, Lz = 1], skew }: Space, step: number): Float32Array<ArrayBuffer> {
  return Float32Array.of(Lx, Ly, Lz, step, ...skew, 0);
}

/** Leaves in `fault` the complement of the first mode, counted through all systems, at which Û is not finite. */
export function trialPass(mesh: Mesh, formula: Formula): Launch {
  return overModes(mesh, {
    name: "mesh trial",
    declarations: wgsl`${modeDeclarations(mesh, formula)}
      var<storage> trial: array<vec4f, 2>;
      var<storage, read_write> fault: atomic<u32>;`,
    setup: wgsl`
      boxShape = BoxShape(trial[0].${AXES.slice(0, mesh.points.length).join("")}, trial[1].xyz, 0);
      stepNumber = trial[0].w;
      loadParameters();`,
    each: wgsl`if (!${isFinite}(modeAt(point).value)) { atomicMax(&fault, ~(system * ${uint(mesh.size)} + point)); }`,
  });
}

/** A mode's wave vector in words. */
export function describeMode({ points }: Mesh, space: Space, point: number): string {
  const frequencies = points.map((n) => {
    const index = point % n;
    point = Math.floor(point / n);
    return 2 * index > n ? index - n : index;
  });
  const k = points.map((_, axis) => {
    const turns = space.toTurns(Float64Array.from(space.origin, (x, at) => x + Number(at === axis)));
    return 2 * Math.PI * sum(turns.map((turn, at) => turn * frequencies[at]));
  });
  return `k = (${k.map((each) => brief(each)).join(", ")}), where k2 = ${brief(Math.hypot(...k) ** 2)}`;
}
