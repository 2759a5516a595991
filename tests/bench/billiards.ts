/** Collisions a second, with the mean squared displacement and the mean free path sampled every ten steps. */
import { ball, billiard, collisionCount, lostParticles, meanFreePath, meanSquaredDisplacement } from "../../mod.ts";
import { chaosMap, ellipseTable, mushroomTable, randomLorentzGas, squareLorentzGas } from "../../mod.ts";
import { cubicLorentzGas, polygonTable, stadiumTable, triangularLorentzGas } from "../../mod.ts";
import { secondsPerStep } from "./timing.ts";

/** side³ balls on a regular grid in the unit cube, as in peers/billiard_baseline.cu. */
function lattice(side, radius = 0.4) {
  const center = (k) => [k, k / side, k / side ** 2].map((i) => (Math.floor(i) % side + 0.5) / side);
  const obstacles = Array.from({ length: side ** 3 }, (_, k) => ball({ center: center(k), radius: radius / side }));
  return { cell: [1, 1, 1], obstacles };
}

/** At the packing of the lattice, with the radius of its one ball. */
const random = (balls) => ({ table: randomLorentzGas({ balls, packing: 0.268, radius: 0.4, dimension: 3 }) });

function workload(name, scene, { size = 2 ** 22, every = 10, ...flags } = {}) {
  async function run() {
    await using gas = await billiard({ ...scene(), count: size, seed: 1 });
    const seconds = await secondsPerStep(gas, {
      every,
      observe: { msd: meanSquaredDisplacement(), path: meanFreePath() },
    }, 1);
    const { path, total, out } = await gas.measure({
      path: meanFreePath(),
      total: collisionCount(),
      out: lostParticles(),
    });
    const note = `path ${path.toFixed(6)}; ${out.lost} lost, ${out.caught} caught in ${total.toExponential(1)}; ` +
      `${Math.round(gas.memory / size)} B a particle`;
    return { microseconds: 1e6 * seconds, rate: size / path / seconds, unit: "collisions/s", note };
  }
  return { name: `billiard ${name}`, size, run, ...flags };
}

/** The time of one map of 1024 × 1024 starts, each followed for 250 mean free paths. */
async function mushroomMap() {
  await using sim = await billiard({ table: mushroomTable(), count: 1 });
  const observe = { map: chaosMap({ points: 1024 }) };
  await sim.measure(observe);
  const start = performance.now();
  await sim.measure(observe);
  const seconds = (performance.now() - start) / 1000;
  return { microseconds: 1e6 * seconds, rate: 2 ** 20 / seconds, unit: "orbits/s" };
}

const PLANE_TABLES = {
  square: squareLorentzGas,
  triangular: triangularLorentzGas,
  stadium: stadiumTable,
  ellipse: ellipseTable,
  mushroom: mushroomTable,
  polygon: polygonTable,
};

const extra = true;
export const workloads = [
  workload("1 ball", () => lattice(1), { size: 2 ** 14, small: true }),
  workload("1 ball", () => lattice(1)),
  workload("64 balls", () => lattice(4)),
  workload("64 random", () => random(64)),
  workload("1e5 random", () => random(100_000)),
  workload("1 ball /1", () => lattice(1), { every: 1, extra }),
  workload("1 ball /100", () => lattice(1), { every: 100, extra }),
  workload("1 ball f64", () => ({ ...lattice(1), precision: "f64" }), { extra }),
  workload("overlapping", () => lattice(1, 0.6), { extra }),
  ...Object.entries(PLANE_TABLES).flatMap(([name, table]) => [
    workload(name, () => ({ table: table() }), { extra }),
    workload(`${name} magnetic`, () => ({ table: table(), magnetic: 0.5 }), { extra }),
  ]),
  workload("lenses", () => ({ table: cubicLorentzGas({ surface: { index: 1.5 } }) }), { extra }),
  { name: "billiard chaos map", size: 2 ** 20, run: mushroomMap, extra },
];
