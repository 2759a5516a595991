import { ball, billiard, collisionLog, cubicLorentzGas, lostParticles, lyapunovExponents } from "../../billiards.ts";
import { obstacle, plane, polygon, segment, squareLorentzGas, sweep } from "../../billiards.ts";
import { meanAndError } from "../../lib/data/statistics.ts";
import { assert, assertAllClose, assertClose, assertRefuses, assertWithinError } from "../support/assert.ts";
import { longTest } from "../support/long.ts";
import { hasF64 } from "../support/sized.ts";
import { assertExponentsFollowTracer, assertFollowsTracer } from "./against_tracer.ts";
import { channel, ellipse } from "./tables.ts";
import { dot, pieces } from "./tracer.ts";

const { PI, sin, cos } = Math;
const rows = async (sim, name) => (await sim.read(name)).toArray();
const binomial = (p, count) => ({ standardError: Math.sqrt(p * (1 - p) / count) });
const glass = (index) => ({ surface: { index } });

/** The upper half of a channel is glass. */
const halfFilled = (surface) => ({
  cell: [1, 1],
  obstacles: [...channel(), plane({ normal: [0, 1], offset: 0.5, surface })],
});

const LENSES = [
  pieces.ball({ center: [0, 0], radius: 1, inside: true }),
  pieces.plane({ normal: [0, -1], offset: 0.6, ...glass(1.2) }),
  pieces.ball({ center: [-0.4, 0.2], radius: 0.4, ...glass(1.5) }),
  pieces.ball({ center: [-0.4, 0.2], radius: 0.15, ...glass(0.8) }),
  pieces.ellipse({ center: [0.1, 0.4], radii: [0.4, 0.15], angle: 0.4, ...glass(1.5) }),
  pieces.polygon({ vertices: [[0.1, -0.8], [0.7, -0.3], [0.2, 0]], ...glass(2) }),
];

Deno.test("Snell's law holds for each index of a sweep, with total reflection beyond the critical angle", async () => {
  const angles = [0, 0.3, 0.7, 1.2];
  const start = {
    position: angles.flatMap(() => [[0.5, 0.4], [0.5, 0.6]]),
    direction: angles.flatMap((angle) => [1, -1].map((up) => [sin(angle), up * cos(angle)])),
  };
  const indices = [1.5, 0.75];
  await using sim = await billiard({ ...halfFilled({ index: sweep(indices) }), start });
  const { hits } = await sim.measure({ hits: collisionLog({ collisions: 1 }) });
  indices.forEach((index, system) => {
    assert.deepEqual(hits[system].shape, [8, 1, 6]);
    hits[system].toArray().forEach(([[, , y, vx, vy]], k) => {
      const [along, up] = start.direction[k];
      const sine = up > 0 ? along / index : along * index;
      const expected = sine < 1 ? [sine, Math.sign(up) * Math.sqrt(1 - sine ** 2)] : [along, -up];
      assertAllClose([y, vx, vy], [0.5, ...expected], { absolute: 2e-6 });
    });
  });
});

Deno.test("nested and overlapping lenses of every shape bend rays as in the reference", () =>
  assertFollowsTracer(LENSES));

longTest("lenses follow the reference in a field, in f64 and in three dimensions", async () => {
  await assertFollowsTracer(LENSES, { magnetic: 1.7 });
  if (hasF64) await assertFollowsTracer(LENSES, { precision: "f64" });
  await assertFollowsTracer([
    pieces.spheroid({ center: [0, 0, 0], radii: [1.2, 0.9, 0.9], axes: [[1, 2, 2], [2, -1, 0]], inside: true }),
    pieces.cylinder({ center: [0.3, 0, 0], axis: [0, 1, 1], radius: 0.3, ...glass(1.3) }),
    pieces.ball({ center: [0, 0.2, 0], radius: 0.4, ...glass(1.6) }),
    pieces.spheroid({ center: [-0.3, -0.3, 0], radii: [0.2, 0.4, 0.4], axes: [[1, 1, 0], [0, 0, 1]], ...glass(2) }),
  ]);
});

longTest("Lyapunov exponents among lenses are those of two neighbouring orbits", async () => {
  if (!hasF64) return;
  const lens = (index) => [pieces.ellipse({ center: [0.5, 0.5], radii: [0.4, 0.3], angle: 0.5, ...glass(index) })];
  await assertExponentsFollowTracer(lens(0.6), 10, { period: 1 });
  await assertExponentsFollowTracer(lens(0.7), 10, { period: 1, magnetic: 0.8 });
});

longTest("Fresnel's equations give the share that is reflected, for each polarisation", async () => {
  const count = 20_000;
  const angle = Math.atan(1.5); // Brewster's, where the other polarisation has sin²(θ₁ − θ₂).
  const s = sin(2 * angle - PI / 2) ** 2;
  for (const [fresnel, expected] of [["s", s], ["p", 0], [true, s / 2]]) {
    const start = { position: [0.5, 0.4], direction: [sin(angle), cos(angle)] };
    await using sim = await billiard({ ...halfFilled({ index: 1.5, fresnel }), start, count, dt: 0.3 });
    await sim.run(1);
    const reflected = (await rows(sim, "velocity")).filter(([, vy]) => vy < 0).length / count;
    assertWithinError(reflected, expected, binomial(expected, count));
    await assertRefuses(() => sim.measure({ l: lyapunovExponents() }), /at random, by Fresnel/);
  }
});

longTest(
  "particles start with the density n^(d − 1), keep it, and collide as often as Santaló's formula says",
  async () => {
    const count = 2 ** 14;
    const surface = { index: 1.5, fresnel: true };
    for (const [table, d] of [[squareLorentzGas({ surface }), 2], [cubicLorentzGas({ surface }), 3]]) {
      const [volume, area, flux] = d === 2 ? [PI * 0.16, 0.8 * PI, 1 / PI] : [4 * PI * 0.064 / 3, 4 * PI * 0.16, 1 / 4];
      const weight = 1.5 ** (d - 1);
      const total = 1 + (weight - 1) * volume;
      await using sim = await billiard({ table, count, dt: 10 });
      for (const steps of [0, 1]) {
        await sim.run(steps);
        const within = (await rows(sim, "position")).filter((x) => Math.hypot(...x.map((part) => part - 0.5)) < 0.4);
        assertWithinError(within.length / count, weight * volume / total, binomial(0.5, count));
      }
      const { mean, error } = meanAndError(await rows(sim, "collisions"));
      assertWithinError(mean, 10 * flux * area * (1 + weight) / total, { standardError: error });
    }
  },
);

longTest("glass that lies flush with walls and with other glass keeps n sin θ, and lets nothing out", async () => {
  const layer = (low, high, index) =>
    polygon({ vertices: [[0, low], [1, low], [1, high], [0, high]], ...glass(index) });
  const box = polygon({ vertices: [[0, 0], [1, 0], [1, 1], [0, 1]], inside: true });
  await using sim = await billiard({ obstacles: [layer(0, 0.25, 2), layer(0.25, 0.5, 1.4), box], count: 2000, dt: 30 });
  const invariants = async () => {
    const velocities = await rows(sim, "velocity");
    return (await rows(sim, "position")).map(([, y], k) =>
      Math.abs(velocities[k][0]) * [2, 1.4, 1, 1, 1][Math.trunc(4 * y)]
    );
  };
  const before = await invariants();
  const [{ removed }] = await sim.run(1, { observe: { removed: lostParticles() } });
  assert.deepEqual(removed, { lost: 0, caught: 0 });
  assertAllClose(await invariants(), before, { absolute: 1e-4 });
});

longTest("a ray that total reflection traps in a ball keeps its angular momentum over 100,000 collisions", async () => {
  const start = { position: [0.5, 0.8], direction: [1, 0] };
  await using sim = await billiard({ table: squareLorentzGas(glass(1.5)), start, dt: 53_000 });
  await sim.run(1);
  const [[x, y], [vx, vy]] = [(await rows(sim, "unwrapped"))[0], (await rows(sim, "velocity"))[0]];
  assertClose(dot([x - 0.5, y - 0.5], [-vy, vx]), 0.3, { absolute: 1e-3 });
  assert((await rows(sim, "collisions"))[0] > 99_000);
});

Deno.test("refraction is refused where there is no inside, and so is an index that is none", async () => {
  const disk = { center: [0, 0], radius: 1 };
  await assertRefuses(() => segment({ from: [0, 0], to: [1, 0], ...glass(1.5) }), /thin wall has no inside/);
  await assertRefuses(() => ball({ ...disk, inside: true, ...glass(1.5) }), /holds the particles in/);
  await assertRefuses(
    () => obstacle({ shape: ellipse, center: [0, 0], ...glass(1.5) }),
    /needs an `inside` and an `exit`/,
  );
  await assertRefuses(() => ball({ ...disk, ...glass(-1) }), /index.*from 0.05 to 20.*-1/);
  await assertRefuses(() => ball({ ...disk, surface: "glass" }), /"specular".*\{ index, fresnel \}.*"glass"/);
});
