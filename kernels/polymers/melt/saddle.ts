/**
 * From the densities to the next iterate of the pressure and of the imaginary fields. Their residuals are ln φ₊ and
 * λ c/(n φ₊) + s − ω. The solve stops on the root-mean-square of φ₊ − 1 and of the second, scaled to a density.
 */
import { range } from "../../core/arrays.ts";
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { Launch } from "../../fft/pass.ts";
import { Sum } from "../../fields/mesh_loops.ts";
import { idle } from "../control.ts";
import type { Mixing } from "../mixing.ts";
import { pressureResidual } from "../preconditioner.ts";
import type { CellTable } from "../propagators/cells.ts";
import { type Partitions, partitions as found } from "../propagators/partition.ts";
import { added, MeltFields, RESCALING } from "./fields.ts";
import { keepComposition, meltPreconditioner, withSegregation } from "./segregation.ts";

/** The kernels between the propagators and the update of the fields. */
export function saddleKernels(fields: MeltFields, cells: CellTable, partitions: Partitions, mixing: Mixing): Launch[] {
  const { layout, modes, monomers: n, dynamics: { imaginary, fixed } } = fields;
  const { extent, species } = layout;
  const { mixture } = layout.setup.timetables[0];
  const sums = new Sum("errors", extent);
  const c = fields.projected(range(n).map((i) => `phi[${uint(i)}]`));
  const rho = (a: number): Wgsl => mixing.entry("rho", "i", fields.unknown(a));
  const offset = (a: number): Wgsl => wgsl`(${fields.trial(a)} - center[${uint(a)}])`;
  const ofImaginary = (a: number): Wgsl =>
    wgsl`{
      let imbalance = lambda[${uint(a)}] * ${c[a]} / (${n} * max(plus, real(0.05))) - ${offset(a)};
      let residual = select(real(0.0), ${fields.ofSystem("scale")} * imbalance, lambda[${uint(a)}] > 0.0);
      ${rho(a)} = residual;
      sum.x += residual * residual;
    }`;
  const energies = modes.map((a) =>
    wgsl`select(${-n / 2} * ${offset(a)} * ${offset(a)} / lambda[${uint(a)}], real(0.0), lambda[${uint(a)}] == 0.0)`
  );
  const exchange = n === 2
    ? wgsl`${fields.trial(0)}, ${fields.trial(0)} * ${fields.trial(0)}`
    : wgsl`${added(energies)}, 0.0`;
  const residuals = sums.launch(
    wgsl`
    if (${idle("system")}) { return; }
    let i = control.solves[system].iteration;
    ${(n > 2 || imaginary > 0) && fields.interactions("control.done")}`,
    wgsl`
    let phi = ${partitions.densities};
    let plus = ${c[n - 1]};
    ${rho(n - 1)} = ${pressureResidual(extent.precision)}(plus);
    ${!fixed && keepComposition(fields, c[0], "plus")}
    ${modes.filter((a) => fields.mayBeImaginary(a)).map(ofImaginary)}
    sum += vec4<real>((plus - 1.0) * (plus - 1.0), ${mixing.entry("x", "i", fields.unknown(n - 1))}, ${exchange});`,
  );

  const of = (p: number): Wgsl => wgsl`${found}[system * ${uint(species)} + ${uint(p)}]`;
  // The accepted pressure is the solver's less `wPlus`. At fixed fractions its mean is free, and is taken out.
  const open = mixture.species.some(({ mu }) => mu !== undefined);
  const removed = open || fixed ? wgsl`-${of(0)}.shift` : wgsl`means.y`;
  const entries: Record<string, Wgsl | string> = {
    ...n === 2 ? { wMinus: "means.z", wMinusSquared: "means.w" } : { exchangeEnergy: "means.z" },
    ...{
      wPlus: removed,
      pressure: wgsl`means.y - (${removed})`,
      shift: "0.0",
      error: "error",
      evaluations: "real(i + 1u)",
    },
  };
  for (const p of range(species)) {
    entries[MeltFields.ofSpecies("total", p)] = wgsl`${mixture.N!} * ${of(p)}.mean`;
    entries[MeltFields.ofSpecies("rescalings", p)] = wgsl`-${of(p)}.power / ${RESCALING}`;
    entries[MeltFields.ofSpecies("fraction", p)] = wgsl`${of(p)}.fraction`;
  }
  return [
    ...fixed
      ? [residuals]
      : [withSegregation(residuals, fields), ...meltPreconditioner(fields, cells, mixing), mixing.products()],
    mixing.decide(wgsl`
      let means = ${sums.mean()};
      let error = real(sqrt(f32(means.x)) + ${partitions.soundness});
      if (thread == 0u) {
        ${fields.summary.map((name) => wgsl`${fields.summaries}[system].trial.${name} = ${entries[name]};`)}
      }`),
  ];
}
