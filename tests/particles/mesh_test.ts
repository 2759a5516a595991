import * as kd from "../../mod.ts";
import { assert, assertAllClose, assertClose, assertRefuses } from "../support/assert.ts";
import { longTest } from "../support/long.ts";
import { directSum, gaussian, randomStart, relativeError, SUMS } from "./mesh_direct.ts";

const integrator = kd.velocityVerlet();

Deno.test("meshForce gives a direct sum's force, energy and pressure, for any charges, box and knob", async () => {
  const start = randomStart(40, { box: [10, 9], tilt: [3, 0, 0] });
  const A = kd.knob(2);
  const widths = [1.2, 1.5];
  const weight = Float64Array.from(start.position, (_, i) => Math.sin(i) + 0.3);
  const params = { A, s: kd.sweep(widths) };
  const stages = [kd.meshForce({ points: [25, 24], order: 4, fourier: gaussian(2), params, weight })];
  await using sim = await kd.particles({ start, stages, integrator });

  for (const box of [start.box, [9, 10]]) {
    if (box !== start.box) {
      A.set(-1);
      await sim.setBox({ box, tilt: [-2, 0, 0] });
    }
    const measured = await sim.measure({ ...SUMS, at: kd.perParticle("position") });
    for (const [system, s] of widths.entries()) {
      const now = { box, tilt: box === start.box ? start.tilt : [-2, 0, 0], position: measured.at[system].data };
      const expected = directSum(now, { A: A.value, s }, (i) => weight[i]);
      // The leading alias of a wave with k ≈ 2 / s is (k h / 2π)⁴ of it, or 1e-4.
      for (const name of Object.keys(SUMS)) {
        assertClose(relativeError(measured[name][system].data, expected[name]), 0, { absolute: 5e-4 }, name);
      }
    }
  }
});

Deno.test("a step in 3D turns and moves each particle by its own response to each of two fields", async () => {
  const type = Array.from({ length: 30 }, (_, i) => i % 2);
  const start = { ...randomStart(30, { box: [8, 7, 9] }), type };
  const emission = [1, -0.5];
  const turning = [0.5, -1];
  const drift = [0, 2];
  const dt = 0.1;
  const scent = { A: 1, s: 1.7 };
  const push = { A: 0.3, s: 2 };
  const mesh = { points: [9, 9, 9], order: 4, fourier: gaussian(3) };
  await using sim = await kd.particles({
    start: { ...start, heading: type.map(() => [0.6, 0, 0.8]) },
    stages: [
      kd.chemotaxis({ ...mesh, params: scent, emission, turning, drift }),
      kd.meshForce({ ...mesh, params: push }),
    ],
    integrator: kd.brownian({ dt }),
  });
  await sim.run(1);
  const { x, e } = await sim.measure({ x: kd.perParticle("unwrapped"), e: kd.perParticle("heading") });

  const { force } = directSum(start, push);
  const weightOf = (i) => emission[type[i]];
  const gradient = directSum(start, scent, weightOf).force.map((f, at) => -f / weightOf(Math.floor(at / 3)));
  const shift = force.map((f, at) => dt * (f + drift[type[Math.floor(at / 3)]] * gradient[at]));
  const sideways = type.map((own, i) => dt * turning[own] * gradient[3 * i + 1]);
  const flat = start.position.flat();
  assertClose(relativeError(x.data.map((now, at) => now - flat[at]), shift), 0, { absolute: 2e-3 }, "shift");
  // The tangent of the turn toward y.
  const turns = type.map((_, i) => e.data[3 * i + 1] / (0.6 * e.data[3 * i] + 0.8 * e.data[3 * i + 2]));
  assertClose(relativeError(turns, sideways), 0, { absolute: 2e-3 }, "turn");
});

Deno.test("a cell holds any number of particles of either sign, and a lone particle does not push itself", async () => {
  // The crowd's sum is many times 2³², and the last particle probes its field.
  const crowd = 20_000;
  const box = [8, 8];
  const crowdWeight = kd.sweep([1, -1, 0]);
  const position = [...Array(crowd).fill([2.3, 4.1]), [3.7, 4.9]];
  const start = { box, position, type: position.map((_, i) => Number(i === crowd)) };
  const attraction = kd.meshForce({ points: [9, 10], fourier: "k2 > 0 ? -1 / k2 : 0", weight: [crowdWeight, 1] });
  await using sim = await kd.particles({ start, stages: [attraction], integrator });
  const [pulled, pushed, alone] = (await sim.measure({ force: SUMS.force })).force.map(({ data }) => data);

  // In 2D, 1 / k² is the transform of −ln(r) / 2π, and the background within r takes back π r² / V of the force.
  const r = [1.4, 0.8];
  const r2 = 1.4 ** 2 + 0.8 ** 2;
  const pair = r.map((x) => -x / (2 * Math.PI * r2) * (1 - Math.PI * r2 / 64));
  assertAllClose(pulled.slice(-2), pair.map((f) => crowd * f), { relative: 0.1 });
  assertAllClose(pushed.slice(-2), pulled.slice(-2).map((f) => -f), { relative: 1e-5 });
  assertAllClose(alone.slice(-2), [0, 0], { absolute: 1e-6 * Math.hypot(...pair) });
});

longTest("a mesh that is one point thick holds a crowd, whose field is that of a sheet", async () => {
  const position = [...Array(200).fill([2, 4]), [5, 1]];
  const stages = [kd.meshForce({ points: [64, 1], fourier: "-exp(-k2 / 10) / k2" })];
  await using sim = await kd.particles({ start: { box: [8, 8], position }, stages, integrator });
  // The sheet pulls with half its density, and the background takes back 2 x / L of that.
  assertAllClose((await sim.read("force")).data.slice(-2), [-200 / 8 / 2 * (1 - 6 / 8), 0], { absolute: 1e-3 });
});

longTest("swimmers on two meshes run bit for bit the same, however they are cut, observed or resumed", async () => {
  const field = { points: [6, 5], order: 2, fourier: "q / (k2 + 0.1)" };
  const options = {
    start: kd.scattered({ count: 300, box: [45, 45], spacing: 2 }),
    stages: [
      kd.softSpheres({ stiffness: 20 }),
      kd.selfPropulsion({ speed: kd.sweep([1, 2]) }),
      kd.meshForce({ ...field, params: { q: kd.ramp({ from: 0, to: -2, steps: 30 }) } }),
      kd.chemotaxis({ ...field, params: { q: 3 }, drift: 0.5 }),
    ],
    integrator: kd.brownian({ dt: 0.01 }),
    neighbors: kd.verletList({ lanes: 2 }),
  };
  await using whole = await kd.particles(options);
  await using cut = await kd.particles(options);
  await using resumed = await kd.particles(options);
  await whole.run(60);
  await cut.run(17, { every: 3, observe: { U: kd.potentialEnergy() } });
  await resumed.restore(await cut.checkpoint());
  const { data } = await whole.read("position");
  for (const sim of [cut, resumed]) {
    await sim.run(43);
    assert.deepEqual((await sim.read("position")).data, data);
  }
  await using other = await kd.particles({
    ...options,
    stages: options.stages.with(
      3,
      kd.chemotaxis({ ...field, fourier: "q / (0.1 + k2)", params: { q: 3 }, drift: 0.5 }),
    ),
  });
  await assertRefuses(async () => other.restore(await cut.checkpoint()), /stages\[3\]\.mesh\.fourier/);
});

Deno.test("a formula that is not finite on a mode is refused with its k, also after a knob or the box", async () => {
  const start = randomStart(3, { box: [2 * Math.PI, 2 * Math.PI] });
  const withTop = (top) => {
    const stages = [kd.meshForce({ points: [3, 3], order: 2, fourier: "sqrt(top - k2) / k2", params: { top } })];
    return kd.particles({ start, stages, integrator });
  };
  await assertRefuses(() => withTop(kd.sweep([3, 1.5])), /top 1\.5\).*not finite at k = \(1, 1\), where k2 = 2/);
  await assertRefuses(() => withTop(kd.ramp({ from: 3, to: 0.5, steps: 70 })), /k = \(1, 0\).*ends at step 70/);

  const top = kd.knob(3);
  await using sim = await withTop(top);
  await assertRefuses(() => sim.setBox({ box: [2 * Math.PI, Math.PI] }), /k = \(0, 2\)/);
  top.set(1.5);
  assert(await assertRefuses(() => sim.run(1), /k = \(1, 1\)/) instanceof kd.InputError);
  assert.equal(sim.step, 0);
});

Deno.test("mesh stages name what is wrong with their options and their box", async () => {
  const good = { points: [8, 8], fourier: "1 / k2" };
  const start = randomStart(3, { box: [5, 5] });
  const mistakes = [
    [{ points: [8] }, {}, /points must have two or three entries/],
    [{ points: [8, 8.5] }, {}, /points\[1\] must be a whole number/],
    [{ points: [8, 8, 8] }, {}, /points is 8 × 8 × 8, but the box has 2 edges/],
    [{ points: [60_000, 60_000] }, {}, /60000 × 60000 points is too large/],
    [{ order: 9 }, {}, /order must be a whole number from 2 to 6/],
    [{ fourier: "1 / (k2 + kappa)" }, {}, /meshForce: fourier: unknown symbol "kappa".*k2, k, kx, ky.*t, dt/],
    [{ fourier: "kz" }, {}, /unknown symbol "kz"/],
    [{ params: { k: 1 } }, {}, /name "k"/],
    [{ weight: [1, 2] }, {}, /weight has 2 entries/],
    [{}, { boundary: [kd.periodic(), kd.walls()] }, /periodic.*walls along y/],
  ];
  for (const [own, others, message] of mistakes) {
    const make = () => kd.particles({ start, stages: [kd.meshForce({ ...good, ...own })], integrator, ...others });
    await assertRefuses(make, message);
  }
});

for (const points of [[160, 150], [36, 32, 30]]) {
  longTest(
    `deposits in ${points.length}D agree, whether neighbors in the list lie near or far`,
    async () => {
      const { box, position } = randomStart(3000, { box: points.map((n) => n / 4) });
      const row = (x) => x.slice(1).reduceRight((number, along) => 100 * number + Math.floor(along / 1.5), 0);
      const inRows = [...position.keys()].sort((a, b) =>
        row(position[a]) - row(position[b]) || position[a][0] - position[b][0]
      );
      const forces = [];
      for (const order of [[...position.keys()], inRows]) {
        const stages = [kd.meshForce({ points, order: 4, fourier: "1 / (k2 + 1)" })];
        await using sim = await kd.particles({
          start: { box, position: order.map((i) => position[i]) },
          stages,
          integrator,
        });
        const { data } = await sim.read("force");
        const placeOf = new Map(order.map((i, place) => [i, place]));
        forces.push(position.map((x, i) => x.map((_, axis) => data[placeOf.get(i) * x.length + axis])));
      }
      // A compiler may round a share differently in the two ways of pooling, by 1e-7 of a weight.
      assertClose(relativeError(forces[1].flat(), forces[0].flat()), 0, { absolute: 2e-6 });
    },
  );
}
