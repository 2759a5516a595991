import * as kd from "../../mod.ts";
import { assert, assertAllClose, assertRefuses, assertWithinError } from "../support/assert.ts";
import { forPairs } from "./direct.ts";

const { stage, wgsl } = kd;
const gas = { start: kd.scattered({ count: 20, box: [8, 8] }), integrator: kd.brownian() };

Deno.test("a user's alignment stage turns each heading as its formula says", async () => {
  const alignment = stage({
    name: "alignment",
    params: { J: 2 },
    range: 3,
    reads: ["heading"],
    sums: { pull: "vec" },
    pair: wgsl`p.pull += J * q.heading;`,
    move: wgsl`p.heading = normalize(p.heading + dt * p.pull);`,
  });
  const box = [20, 15];
  const dt = 0.01;
  await using sim = await kd.particles({
    start: kd.scattered({ count: 200, box }),
    stages: [alignment],
    integrator: kd.brownian({ dt }),
  });
  const observe = { x: kd.perParticle("position"), e: kd.perParticle("heading") };
  const [before, after] = (await sim.run(1, { initial: true, observe })).rows;
  const sums = before.e.toArray();
  forPairs(
    before.x.data,
    box,
    (i, j, _, r) => r < 3 && [0, 1].forEach((k) => sums[i][k] += dt * 2 * before.e.get(j, k)),
  );
  assertAllClose(after.e.data, sums.flatMap((e) => e.map((x) => x / Math.hypot(...e))), { absolute: 1e-6 });
  assert.match(sim.source, /p\.pull \+= J \* q\.heading;/);
});

Deno.test("a user's trap holds kT/2 for each degree of freedom, at each swept stiffness", async () => {
  const count = 2048;
  const kT = 1;
  const dt = 0.01;
  const trap = stage({
    name: "trap",
    params: { k: kd.sweep([4, 8]) },
    force: wgsl`
      let x = p.position - box / 2;
      p.force -= k * x;
      p.energy += k * dot(x, x) / 2;`,
  });
  await using sim = await kd.particles({
    start: kd.scattered({ count, box: [20, 20] }),
    stages: [trap],
    integrator: kd.brownian({ dt, kT }),
  });
  const log = await sim.run(300, { observe: { U: kd.potentialEnergy() } });
  assert.equal(log.length, 2);
  for (const { k, U } of log) {
    // Euler–Maruyama widens the well by a known factor, and in 2D the energy's spread equals its mean.
    const expected = kT / (1 - k * dt / 2);
    assertWithinError(U / count, expected, { standardError: expected / Math.sqrt(count) });
  }
});

Deno.test("state and per-particle values follow their particle through the sorts, and a ramp follows the step", async () => {
  const count = 300;
  const tag = Array.from({ length: count }, (_, i) => 7 * i - 50);
  const rate = Float32Array.from(tag);
  const tally = stage({
    name: "tally",
    params: { rate, growth: kd.ramp({ from: 0, to: 64, steps: 64 }) },
    state: { tag: "i32", total: "f32" },
    move: wgsl`p.total += rate + growth + f32(p.type);`,
  });
  await using sim = await kd.particles({
    start: { ...kd.scattered({ count, box: [30, 30] }), tag, type: tag.map((_, i) => i % 2) },
    stages: [kd.softSpheres({ diameter: 1, stiffness: 1 }), tally],
    integrator: kd.brownian({ dt: 0.1, kT: 1 }),
  });
  const [row] = await sim.run(100, { observe: { tag: kd.perParticle("tag"), total: kd.perParticle("total") } });
  assert.deepEqual([...row.tag.data], tag);
  assert.deepEqual([...row.total.data], tag.map((own, i) => 100 * (own + i % 2) + 63 * 32 + 36 * 64));
});

Deno.test("a mistake in a hook is traced to its stage, hook and line", async () => {
  const broken = (move) => () => kd.particles({ ...gas, stages: [stage({ name: "mine", move })] });
  await assertRefuses(broken(wgsl`let a = 1.0;\np.shift.x += sped;`), /stage "mine", move hook, line 2.*sped/);
  await assertRefuses(broken(wgsl`let a = 1u;\n\np.shift.x += p.radius * p.id;`), /stage "mine", move hook, line 3/);
  await assertRefuses(broken(wgsl`p.shift.x += p.colour;`), /line 1.*colour/);
  const reserved = stage({ name: "mine", state: { target: "vec" } });
  await assertRefuses(() => kd.particles({ ...gas, stages: [reserved] }), /state and sums.*.target. is a reserved/);
});

Deno.test("a parameter may have a name that WGSL reserves or that a bias uses, but not that of a statement", async () => {
  const values = kd.sweep([1, 2], { name: "a" });
  const stages = [
    kd.externalPotential({ energy: "type * mod * sin(pi * x / 4)", params: { type: values, mod: values } }),
    stage({ name: "mine", params: { target: values }, force: wgsl`p.energy += target * f32(p.type + 1);` }),
    kd.bias({ variable: { s: "mean(x) / Lx" }, energy: "box * (s - origin)^2", params: { box: values, origin: 3 } }),
  ];
  await using sim = await kd.particles({ ...gas, start: { box: [8, 8], position: [[2, 1]] }, stages });
  const log = await sim.run(0, { initial: true, observe: { U: kd.potentialEnergy() } });
  assertAllClose(log.column("U"), [1, 2].map((a) => a * a + a + a * 2.75 ** 2), { relative: 1e-4 });
  const looping = kd.pairPotential({ energy: "loop * exp(-r^2)", params: { loop: values }, cutoff: 2 });
  await assertRefuses(() => kd.particles({ ...gas, stages: [looping] }), /pairPotential: "loop" is a keyword.*rename/);
});

Deno.test("a stage's name stays text in the shader", async () => {
  await using sim = await kd.particles({
    ...gas,
    stages: [stage({ name: 'x"\n} fn /* \u2028 ${', move: wgsl`p.shift.x += 0.5;` })],
  });
  const [{ msd }] = await sim.run(2, { observe: { msd: kd.meanSquaredDisplacement() } });
  assertAllClose([msd], [1], { relative: 1e-6 });
});

Deno.test("stages that would break the contract are refused", async () => {
  const pair = (code, more) => () => stage({ name: "s", range: 1, pair: code, ...more });
  await assertRefuses(() => stage({ name: "s", move: wgsl`p.position.x += 1;` }), /add to p\.shift instead/);
  await assertRefuses(() => stage({ name: "s", pair: wgsl`` }), /needs a range/);
  await assertRefuses(() => stage({ name: "s", move: "p.shift = 0;" }), /tagged with wgsl/);
  await assertRefuses(() => stage({ name: "s", params: { "a b": 1 } }), /cannot be a name/);
  await assertRefuses(() => stage({ name: "s", state: { force: "vec" } }), /belongs to the engine/);
  await assertRefuses(pair(wgsl`p.heading += separation;`), /may only add to p\.force/);
  await assertRefuses(pair(wgsl`p.top = max(p.top, r);`, { sums: { top: "f32" } }), /use \+= or -=/);
  await assertRefuses(pair(wgsl`p.force += q.heading;`), /add "heading" to reads/);
  await assertRefuses(() => stage({ name: "s", bond: wgsl`p.force += randomVector();` }), /cannot draw random/);
  await assertRefuses(() => stage({ name: "s", bond: wgsl``, move: wgsl`` }), /make a stage for each/);
  await assertRefuses(() => stage({ name: "s", totals: { n: "f32" } }), /need a control hook/);
  await assertRefuses(() => stage({ name: "s", control: wgsl`global.box *= p.mass;` }), /cannot see p\.mass/);
  await assertRefuses(() => stage({ name: "s", control: wgsl``, move: wgsl`global.box *= 2;` }), /only control may/);
  const twice = pair(wgsl`p.n += 1;`, { sums: { n: "f32" } })();
  await assertRefuses(() => kd.particles({ ...gas, stages: [twice, twice] }), /"n" already has another use/);
});

Deno.test("an integrator among the stages runs as if it were given apart, and two are refused", async () => {
  const { start } = gas;
  const [bath, force] = [kd.brownian({ kT: 1 }), kd.softSpheres()];
  const positions = [];
  for (const options of [{ stages: [force], integrator: bath }, { stages: [bath, force] }]) {
    await using sim = await kd.particles({ start, ...options });
    await sim.run(5);
    positions.push((await sim.read("position")).data);
  }
  assert.deepEqual(positions[1], positions[0]);
  await assertRefuses(
    () => kd.particles({ start, stages: [bath, kd.langevin({ kT: 1 })] }),
    /brownian.*langevin|langevin.*brownian/,
  );
  await assertRefuses(() => kd.particles({ start, stages: [force] }), /integrator is missing/);
});
