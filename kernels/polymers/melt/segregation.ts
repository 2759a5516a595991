/**
 * The pressure's preconditioner for a melt with domains. A pressure m e, with m the local composition and e a long wave,
 * pushes the blocks of a molecule in opposite ways. So the density answers less than in the uniform mixture, and the
 * move for a residual ρ gets a second part:
 *
 *     z = J⁻¹ρ + m C (m ρ)        C(k) = 3 [1 − S(k)/S(k*)] / J(k*)  below k*
 *
 * S is the ideal structure factor of m, with its peak at k*. If that is at 0, as in a blend of homopolymers, C vanishes.
 */
import { sum } from "../../core/arrays.ts";
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { scratchArray } from "../../fft/long_axis.ts";
import { type Launch, needing } from "../../fft/pass.ts";
import { perPoint } from "../../fields/mesh_loops.ts";
import { dot, type Point } from "../../shapes/vectors.ts";
import { idle } from "../control.ts";
import type { Mixing } from "../mixing.ts";
import { applied, type Mixture } from "../mixture.ts";
import { applyResponses, tabulatedResponses } from "../preconditioner.ts";
import type { CellTable } from "../propagators/cells.ts";
import { incompressible } from "../theory.ts";
import type { MeltFields } from "./fields.ts";

// Measured. It decides only how fast the solve converges.
const STRENGTH = 3;

/** The table of C for the composition along `v`. */
export function segregationTable(mixture: Mixture, fractions: Point, v: Point): number[] {
  const responses = tabulatedResponses(mixture, fractions);
  const S = responses.map((response) => dot(v, applied(incompressible(response), v)));
  // The entry for k = 0 comes last.
  const last = S.length - 1;
  const peak = S.indexOf(Math.max(...S));
  const J = sum(responses[peak].flat());
  // Where all molecules have one composition, S is only rounding error.
  if (peak === last || S[peak] < 1e-9 * J) return S.map(() => 0);
  return S.map((own, node) => node < peak || node === last ? STRENGTH * (1 - own / S[peak]) / J : 0);
}

/** m and C (m ρ) at a point of `system`. */
const segregation = ({ layout }: MeltFields, point: string): Wgsl =>
  wgsl`${scratchArray("segregation")}[system * ${uint(layout.extent.size)} + ${point}]`;

/** A statement that keeps m, given the density of the first exchange mode and the total density. */
export const keepComposition = (fields: MeltFields, c: Wgsl, plus: string): Wgsl =>
  wgsl`${segregation(fields, "point")}.x = ${c} / max(${plus}, real(0.05)) - ${fields.ofSystem("composition")};`;

export const withSegregation = (launch: Launch, { layout: { extent } }: MeltFields): Launch =>
  needing(launch, { scratch: { segregation: extent.systems * extent.size } });

/** Finds z from ρ. The table of C follows those of the imaginary fields and of the pressure. */
export function meltPreconditioner(fields: MeltFields, cells: CellTable, mixing: Mixing): Launch[] {
  const { extent } = fields.layout;
  const { imaginary } = fields.dynamics;
  const pressure = uint(imaginary);
  const own = (of: "z" | "rho", field: string, point: string): Wgsl =>
    mixing.entry(of, "i", `${field} * ${uint(extent.size)} + ${point}`);
  const convolution = applyResponses(
    cells,
    imaginary + 2,
    (point) =>
      wgsl`${own("rho", `min(field, ${pressure})`, point)} * select(1.0, ${
        segregation(fields, point)
      }.x, field > ${pressure})`,
    (point, z) =>
      wgsl`if (field > ${pressure}) { ${segregation(fields, point)}.y = ${z}; } else { ${
        own("z", "field", point)
      } = ${z}; }`,
  );
  const addition = perPoint(
    "segregation",
    extent,
    wgsl`
    if (${idle("system")}) { return; }
    let i = control.solves[system].iteration;
    let parts = ${segregation(fields, "point")};
    ${own("z", pressure, "point")} += parts.x * parts.y;`,
  );
  return [...convolution, addition].map((launch) => withSegregation(launch, fields));
}
