import * as kd from "../../mod.ts";
import { lj, MILLION, workload } from "./particle_workload.ts";

const formula = kd.pairPotential({
  energy: "4 * epsilon * ((sigma / r)^12 - (sigma / r)^6)",
  params: { epsilon: 1, sigma: 1 },
  cutoff: 2.5,
});

const r = Array.from({ length: 1000 }, (_, k) => 0.6 + 1.9 * k / 999);
const table = kd.pairPotential({ table: { r, energy: r.map((r) => 4 * (r ** -12 - r ** -6)) } });

const dpd = (count) => ({
  start: kd.scattered({ count, box: Array(3).fill(Math.cbrt(count / 3)), kT: 1 }),
  stages: [kd.dpd()],
  integrator: kd.velocityVerlet({ dt: 0.02 }),
});

export const workloads = [[20, 32_000], [64, MILLION]].flatMap(([cells, count]) => [
  workload("lj formula", count, () => lj(cells, { stage: formula }), 1000),
  workload("lj table", count, () => lj(cells, { stage: table }), 1000),
  workload("dpd", count, () => dpd(count), 500),
]);
