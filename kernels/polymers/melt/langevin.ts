/**
 * The end of a round: the next iterate of the solve or, once it has converged, a Langevin step of each real field, with
 * symmetrised noise,
 *
 *     ω ← ω − Δ (c − n (ω − s)/λ) + (η_(t−1) + η_t)/2        ⟨η²⟩ = 2 M Δ / (√N̄ V)
 */
import { range } from "../../core/arrays.ts";
import { philox, toNormals } from "../../core/random.ts";
import { define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import type { Launch } from "../../fft/pass.ts";
import { perPoint } from "../../fields/mesh_loops.ts";
import { ACTION, readControl, STATE } from "../control.ts";
import type { Mixing } from "../mixing.ts";
import type { Partitions } from "../propagators/partition.ts";
import { added, type MeltFields } from "./fields.ts";

export const isAction = (action: keyof typeof ACTION): Wgsl => wgsl`(${readControl}.action == ${uint(ACTION[action])})`;

/**
 * Keeps a converged trial as the accepted state. Within the update, a compiler could round the step after it in another
 * way than the step of a run that is resumed.
 */
export function acceptKernel(fields: MeltFields, partitions: Partitions, mixing: Mixing): Launch {
  const { modes, monomers: n, summaries, layout: { extent } } = fields;
  const pressure = wgsl`(${mixing.entry("x", "solve.evaluated", fields.unknown(n - 1))} - trial.wPlus)`;
  return perPoint(
    "accept",
    extent,
    wgsl`
    let solve = ${readControl}.solves[system];
    if (!${isAction("accept")} || solve.state != ${uint(STATE.solving)}) { return; }
    let trial = ${summaries}[system].trial;
    let phi = ${partitions.densities};
    let omega = array<real, ${uint(n)}>(${modes.map((a) => wgsl`${fields.trial(a)},`)} ${pressure});
    ${fields.accept(range(n).map((a) => `omega[${uint(a)}]`), range(n).map((i) => `phi[${uint(i)}]`))}
    if (point == 0u) { summaries[system].accepted = trial; }`,
  );
}

export function updateKernel(fields: MeltFields, partitions: Partitions, mixing: Mixing): Launch {
  const { ensemble, dynamics, modes, monomers: n, layout: { extent } } = fields;
  const { givenNoise, biased } = dynamics;
  const { size } = extent;
  const given = ensemble.entryAt(`${uint(fields.noiseStart)} + step * ${uint(size)} + point`);
  const eta = define(
    "eta",
    wgsl`
    fn eta(system: u32, point: u32, step: u32, mode: u32, sigma: real) -> real {
      ${givenNoise > 0 && wgsl`if (step < ${uint(givenNoise)}) { return ${given}; }`}
      let key = ${ensemble.noiseKey(dynamics.seed, "system")};
      return sigma * real(${toNormals}(${philox}(vec4u(point, step, mode, 0u), key)).x);
    }`,
  );
  const pressure = n - 1;
  const omega = range(n).map((a) => `omega[${uint(a)}]`);
  const solved = [...modes.filter((a) => fields.mayBeImaginary(a)), pressure];
  const x = (a: number, iterate: string): Wgsl => mixing.entry("x", iterate, fields.unknown(a));
  const trials = wgsl`${modes.map((a) => wgsl`${omega[a]} = ${fields.trial(a)};`)}`;
  const setTrials = wgsl`${modes.map((a) => wgsl`${fields.trial(a)} = ${omega[a]};`)}`;

  const langevinStep = (a: number): Wgsl => {
    const mode = uint(a);
    return wgsl`
      if (lambda[${mode}] < 0.0) {
        let c = ${fields.byMode("phi")[a]};
        let force = c - ${n} * (${omega[a]} - center[${mode}]) / lambda[${mode}]${
      biased && a === 0 && wgsl` + ${fields.biasForce()}`
    };
        let kick = (${eta}(system, point, step, ${mode}, sigma) + eta(system, point, step + 1u, ${mode}, sigma)) / 2.0;
        change[${mode}] = kick - dt * force;
      }
      if (lambda[${mode}] == 0.0) { change[${mode}] = center[${mode}] - ${omega[a]}; }`;
  };
  // The change in ω₊ that leaves each point's own beads as dense as they were, N ln Σ φ exp(−δw/N), to second order: a
  // better start for the solve.
  const changes = fields.combined(range(n).map((a) => `change[${uint(a)}]`));
  const moment = (power: number): Wgsl =>
    added(
      fields.byMonomer("phi").map((phi, i) => wgsl`${phi} * ${changes[i]}${power === 2 && wgsl` * ${changes[i]}`}`),
    );
  const pressureChange = wgsl`
    let mean = ${moment(1)};
    change[${uint(pressure)}] = (${moment(2)} - mean * mean) / ${
    2 * fields.layout.setup.timetables[0].mixture.N!
  } - mean;`;
  return perPoint(
    "update",
    extent,
    wgsl`
    let solve = ${readControl}.solves[system];
    if (${isAction("nothing")} || solve.state != ${uint(STATE.solving)}) { return; }
    var omega: array<real, ${uint(n)}>;
    if (${isAction("mix")}) {
      ${trials}
      ${solved.map((a) => wgsl`${omega[a]} = ${mixing.next("solve.evaluated", fields.unknown(a))};`)}
    } else {
      ${fields.byMode("w").map((value, a) => wgsl`${omega[a]} = ${value};`)}
      if (!${isAction("start")}) {
        let step = control.done - 1u;
        let dt = ${fields.value(dynamics.dt, "step")};
        let sigma = sqrt(${2 * size} * dt / (${fields.ofSystem("volume")} * ${fields.chainDensity("step")}));
        ${fields.interactions("step")}
        var change: array<real, ${uint(n)}>;
        ${modes.map(langevinStep)}
        ${!dynamics.fixed && pressureChange}
        ${omega.map((field, a) => `${field} += change[${uint(a)}];`)}
      }
    }
    ${setTrials}
    ${solved.map((a) => wgsl`${x(a, "solve.iteration")} = ${omega[a]};`)}
    ${partitions.boltzmann(fields.combined(omega))}`,
  );
}
