/**
 * From the residual of a field to its move: each mode is divided by how the residual answers in the uniform mixture.
 * For the pressure that is J(k) = e·S₀e, and for an imaginary exchange field 1 + λ v·S₀v / n.
 */
import { range, sum } from "../core/arrays.ts";
import { logarithm, type Precision } from "../core/precision.ts";
import { define, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import type { Launch } from "../fft/pass.ts";
import { planConvolution } from "../fft/plan.ts";
import { dot, type Point } from "../shapes/vectors.ts";
import { idle, readControl } from "./control.ts";
import type { Mixing } from "./mixing.ts";
import { applied, type Mixture, monomerFractions, sizeOf, stepsIn } from "./mixture.ts";
import type { CellTable } from "./propagators/cells.ts";
import { type ExchangeMode, idealResponse } from "./theory.ts";

/** The factors are tabulated against ln k², and followed by that at k = 0. */
const TABLE = { first: -7, spacing: 0.25, nodes: 84 };

/** ln φ₊, continued as its tangent where φ₊ is small or, on a rough field, negative. */
export function pressureResidual(precision: Precision): Wgsl {
  return define(
    "pressureResidual",
    wgsl`
    fn pressureResidual(phi: real) -> real {
      let kink = max(phi, real(0.05));
      return ${logarithm(precision)}(kink) + (phi - kink) / kink;
    }`,
  );
}

/** The residual of an exchange field, which is a field, times this is a density like the pressure's. */
export function residualScale(modes: readonly ExchangeMode[]): number {
  return (modes.length + 1) / Math.max(1, ...modes.map(({ value }) => Math.abs(value)));
}

/** S₀ at each entry of a table. */
export function tabulatedResponses(mixture: Mixture, fractions: Point): number[][][] {
  const response = idealResponse(mixture, fractions);
  return [...range(TABLE.nodes).map((node) => response(Math.exp(TABLE.first + node * TABLE.spacing))), response(0)];
}

/** The tables for some exchange fields, and then for the pressure. A real field moves by `realMove` times its residual. */
export function responseTables(
  mixture: Mixture,
  fractions: Point,
  modes: readonly ExchangeMode[],
  scale: number,
  realMove = 0.5,
): number[] {
  const n = mixture.names.length;
  const responses = tabulatedResponses(mixture, fractions);
  const phi = monomerFractions(mixture, fractions);
  // At large k, the response of fourth-order steps levels off at δ/3.
  const plateau = mixture.N ? 0 : sum(mixture.species.map((molecule, p) => {
    const steps = molecule.blocks.map((block) => molecule.point ? 0 : block.length ** 2 / stepsIn(mixture, block));
    return fractions[p] * sum(steps) / (3 * sizeOf(molecule));
  }));
  const exchange = modes.flatMap(({ value, vector }) => {
    // The residual holds the composition φ/φ₊ rather than φ.
    const centred = vector.map((v) => v - dot(vector, phi));
    const stiffness = (S: number[][]): number =>
      dot(centred, applied(S, centred)) + plateau * dot(phi, centred.map((v) => v * v));
    return responses.map((S) => (value < 0 ? realMove : 1 / (1 + value * stiffness(S) / n)) / scale);
  });
  return [...exchange, ...responses.map((S) => 1 / (sum(S.flat()) + plateau)).with(-1, 0)];
}

/** Finds z from ρ for the first `fields` fields among the unknowns. */
export function preconditioner(cells: CellTable, mixing: Mixing, fields: number): Launch[] {
  const { size } = cells.layout.extent;
  const own = (of: "z" | "rho", point: string): Wgsl => mixing.entry(of, "i", `field * ${uint(size)} + ${point}`);
  return applyResponses(cells, fields, (point) => own("rho", point), (point, z) => wgsl`${own("z", point)} = ${z};`);
}

/**
 * Multiplies the modes of some arrays by their tables in the buffer `responses`, which has `fields` of them for each
 * timetable. `load` and `store` see `system`, `field` and the iteration `i`.
 */
export function applyResponses(
  cells: CellTable,
  fields: number,
  load: (point: string) => Wgsl,
  store: (point: string, value: string) => Wgsl,
): Launch[] {
  const { layout } = cells;
  const { systems, size } = layout.extent;
  const factor = define(
    "responseFactor",
    wgsl`
    var<storage> responses: array<real>;

    fn responseFactor(table: u32, k2: f32) -> real {
      let place = clamp((log(max(k2, 1e-30)) - ${TABLE.first}) / ${TABLE.spacing}, 0.0, ${TABLE.nodes - 1.001});
      let node = table * ${uint(TABLE.nodes + 1)} + select(u32(place), ${uint(TABLE.nodes)}, k2 == 0.0);
      let share = select(real(fract(place)), real(0.0), k2 == 0.0);
      return responses[node] + share * (responses[node + u32(k2 > 0.0)] - responses[node]);
    }`,
  );
  return planConvolution(layout.target, {
    name: "preconditioner",
    shape: [systems * fields, ...layout.setup.points],
    setup: wgsl`
      let system = batch / ${uint(fields)};
      let field = batch % ${uint(fields)};
      let i = ${readControl}.solves[system].iteration;`,
    skip: idle("system"),
    load: (point) => wgsl`complex(${load(point)}, 0.0)`,
    store: { apply: (point, value) => store(point, `${value}.x`) },
  }, {
    fetch: (point) =>
      wgsl`${factor}(${layout.rowOf("system")} * ${uint(fields)} + field, f32(${
        cells.squaredWavenumber("system", point)
      }))`,
    apply: (_, value, gain) => wgsl`${value} *= ${gain} * ${1 / size};`,
  });
}
