/**
 * Well-tempered metadynamics on the first exchange field (Beardsley and Matsen, J. Chem. Phys. 157, 114902):
 *
 *     Ψ = [Σ_k y(k) |ω̂|^ℓ]^(1/ℓ)        y = 1 / (1 + exp(12 (k/k_c − 1)))
 *
 * The weight of a state is exp(−√N̄ V H − U(Ψ)). Every so many steps, U gains exp(−U/ΔT) exp(−(Ψ − Ψ₀)²/2σ²).
 */
import { checkOptions, positive, wholeNumber } from "../../core/options.ts";
import { define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { scratchArray } from "../../fft/long_axis.ts";
import { type Launch, needing } from "../../fft/pass.ts";
import { planTransform } from "../../fft/plan.ts";
import { perSystem, Sum, THREADS } from "../../fields/mesh_loops.ts";
import type { CellTable } from "../propagators/cells.ts";
import type { MeltFields } from "./fields.ts";
import { isAction } from "./langevin.ts";

/** Options for {@linkcode fieldMetadynamics}. */
export interface FieldMetadynamicsOptions {
  /** k_c: waves up to about this count towards Ψ. Take 1.4 times the peak of S(k). Default 6.02, for diblocks near f = ½. */
  readonly cutoff?: number;
  /** σ, the width in Ψ of each Gaussian. Default 0.16. */
  readonly width?: number;
  /** ΔT in kT. The bias fills barriers that are a few times as high. Default 5. */
  readonly deltaT?: number;
  /** The steps between two Gaussians. Default 1000. */
  readonly every?: number;
  /** ℓ, an even number. Default 4. */
  readonly power?: number;
}

/** Made by {@linkcode fieldMetadynamics}. */
export interface FieldMetadynamics extends Required<FieldMetadynamicsOptions> {
  /** The function that made it. */
  readonly name: "fieldMetadynamics";
}

/**
 * A bias that drives a melt back and forth between disorder and order. `sim.orderProfile()` then gives the free energy
 * against the order parameter Ψ, and `sim.transition()` the χN of the order-disorder transition.
 *
 * @example
 * ```ts
 * import { fieldMetadynamics } from "../../../mod.ts";
 *
 * const bias = fieldMetadynamics({ cutoff: 6.02, every: 1000 });
 * ```
 */
export function fieldMetadynamics(options?: FieldMetadynamicsOptions): FieldMetadynamics {
  const checked = checkOptions("fieldMetadynamics", {
    cutoff: positive.default(6.02),
    width: positive.default(0.16),
    deltaT: positive.default(5),
    every: wholeNumber(1, 2 ** 31).default(1000),
    power: wholeNumber(2, 8).refine((power) => power % 2 === 0, "must be 2, 4, 6 or 8").default(4),
  }, options);
  return { name: "fieldMetadynamics", ...checked };
}

/** The tables reach to Ψ = `nodes` / `perWidth` widths. */
export const BIAS_TABLE = { nodes: 4096, perWidth: 16 } as const;

/** Each system's tables: U, dU/dΨ, and the sums of the Gaussians without and with the weight ∂H/∂ln χ. */
export const BIAS_ARRAYS = ["bias", "biasSlope", "biasVisits", "biasResponse"] as const;

/** The kernels that find Ψ and the bias force for the accepted state. */
export function biasKernels(bias: FieldMetadynamics, fields: MeltFields, cells: CellTable): Launch[] {
  const { cutoff, width, deltaT, every, power } = bias;
  const { layout: { extent, target, setup: { points } }, summaries } = fields;
  const { systems, size } = extent;
  const { nodes, perWidth } = BIAS_TABLE;
  const skip = wgsl`${isAction("nothing")} | ${isAction("mix")}`;
  const mode = (point: string): Wgsl => wgsl`${scratchArray("modes")}[system * ${uint(size)} + ${point}]`;
  const tables = define("biasTables", wgsl`var<storage, read_write> biasTables: array<real>;`);
  const table = (name: typeof BIAS_ARRAYS[number], node: string): Wgsl =>
    wgsl`${tables}[(system * ${uint(BIAS_ARRAYS.length)} + ${uint(BIAS_ARRAYS.indexOf(name))}) * ${
      uint(nodes)
    } + ${node}]`;
  // Ψ, and what the sum over the modes is multiplied by in the force.
  const order = wgsl`${define("orders", wgsl`var<storage, read_write> orders: array<vec2<real>>;`)}[system]`;
  const weight = define(
    "modeWeight",
    wgsl`
    /// y |ω̂|^(ℓ − 2). The mean of the field says nothing of order, and is left out.
    fn modeWeight(system: u32, point: u32) -> real {
      let k = sqrt(f32(${cells.squaredWavenumber("system", "point")}));
      let square = dot(${mode("point")}, ${mode("point")});
      return real(f32(point > 0u) / (1.0 + exp(min(12.0 * (k / ${cutoff} - 1.0), 80.0))))${
      " * square".repeat(power / 2 - 1)
    };
    }`,
  );
  const job = { name: "bias", shape: [systems, ...points], setup: "let system = batch;", skip };
  const forward = planTransform(target, {
    ...job,
    load: (point) => wgsl`complex(${fields.byMode("w", point)[0]}, 0.0)`,
    store: { apply: (point, value) => wgsl`${mode(point)} = ${value} * ${1 / size};` },
  }, -1);
  const sums = new Sum("orderSums", extent);
  const gather = sums.launch(
    wgsl`if (${skip}) { return; }`,
    wgsl`sum.x += ${weight}(system, point) * dot(${mode("point")}, ${mode("point")});`,
  );
  // All χN are scaled together. Of H, only the exchange energy then differs between states.
  const response = fields.monomers === 2
    ? wgsl`${summaries}[system].trial.wMinusSquared / lambda[0]`
    : wgsl`-${summaries}[system].trial.exchangeEnergy`;
  const deposit = perSystem(
    "bias",
    extent,
    wgsl`
    if (${skip}) { return; }
    let psi = pow(max(f32(${sums.mean("0u", 1)}.x), 1e-30), ${1 / power});
    let step = max(control.done, 1u) - 1u;
    if (${isAction("accept")} && step > 0u && step % ${uint(every)} == 0u) {
      ${fields.interactions("step")}
      for (var node = thread; node < ${uint(nodes)}; node += ${uint(THREADS)}) {
        let distance = f32(node) / ${perWidth} - psi / ${width};
        if (abs(distance) > 8.0) { continue; }
        let gaussian = real(exp(-distance * distance / 2.0));
        let height = gaussian * real(exp(-f32(${table("bias", "node")}) / ${deltaT}));
        ${table("bias", "node")} += height;
        ${table("biasSlope", "node")} -= height * (real(distance) / ${width} + ${
      table("biasSlope", "node")
    } / ${deltaT});
        ${table("biasVisits", "node")} += gaussian;
        ${table("biasResponse", "node")} += gaussian * ${response};
      }
    }
    storageBarrier();
    if (thread > 0u) { return; }
    let place = min(psi * ${perWidth / width}, ${nodes - 1.001});
    let below = ${table("biasSlope", "u32(place)")};
    let slope = below + real(fract(place)) * (${table("biasSlope", "u32(place) + 1u")} - below);
    let chains = ${fields.ofSystem("volume")} * ${fields.chainDensity("step")};
    ${order} = vec2<real>(real(psi), slope * real(pow(max(psi, 1e-4), ${1 - power})) / chains);`,
  );
  const backward = planTransform(target, {
    ...job,
    load: (point) => wgsl`${weight}(system, ${point}) * ${mode(point)}`,
    store: { apply: (point, value) => wgsl`${fields.biasForce(point)} = ${order}.y * ${value}.x;` },
  }, 1);
  return [...forward, gather, deposit, ...backward].map((launch) =>
    needing(launch, { scratch: { modes: systems * size } })
  );
}
