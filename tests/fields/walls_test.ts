import { sum } from "../../kernels/core/arrays.ts";
import { meshAverage, randomField, sweep } from "../../mod.ts";
import { assertAllClose, assertClose, assertWithinError } from "../support/assert.ts";
import { longTest } from "../support/long.ts";
import { software } from "../support/sized.ts";
import { checkColeHopf, onMesh, solving } from "./equations.ts";

Deno.test("heat flows between walls of two temperatures, and none leaves through the others", async () => {
  const [points, box] = [[4, 5], [1, 2]];
  const wave = (x, y) => Math.cos(Math.PI * x) * Math.sin(2.5 * Math.PI * y);
  const exact = (t) => (x, y) => 3 - y + Math.exp(-0.0725 * Math.PI ** 2 * t) * wave(x, y);
  await using sim = await solving({ points, box, state: { T: exact(0) }, dt: 0.5 }, {
    rates: { T: "0.01 * lap(T)" },
    walls: { x: "noFlux", y: [3, 1] },
  });
  await sim.run(2);
  assertAllClose((await sim.read("T")).data, onMesh(points, box, exact(1), "xy"), { absolute: 2e-6 });
});

Deno.test("a rod that is held at one end and insulated at the other cools as a quarter wave", async () => {
  const [points, box] = [[5], [2]];
  const wave = (t, phase) => (x) => Math.exp(-0.01 * (0.75 * Math.PI) ** 2 * t) * Math.cos(0.75 * Math.PI * x - phase);
  const exact = (t) => ({
    a: (x) => 3 + wave(t, Math.PI / 2)(x),
    b: (x) => wave(t, 0)(x) - 1,
    c: (x) => Math.exp(-0.01 * Math.PI ** 2 * t) * Math.cos(Math.PI * x),
  });
  await using sim = await solving({ points, box, state: exact(0), dt: 2 }, {
    rates: { a: "0.01 * lap(a)", b: "0.01 * lap(b)", c: "0.01 * lap(c)" },
    walls: { x: { a: [3, "noFlux"], b: ["noFlux", -1], c: "noFlux" } },
  });
  await sim.run(2);
  for (const [name, profile] of Object.entries(exact(4))) {
    assertAllClose((await sim.read(name)).data, onMesh(points, box, profile, "x"), { absolute: 2e-6 }, name);
  }
});

longTest("with unlike walls, a source, a drift and nonlinear diffusion reach their steady profiles", async () => {
  const [points, box] = [[32, 2], [1, 1]];
  await using sim = await solving({ points, box, state: { u: 0, c: 1, p: 1 }, dt: 0.004 }, {
    rates: { u: "lap(u) + 2", c: "dx(dx(c) + c)", p: "lap(p + p^2 / 8) + 1" },
    walls: { x: { u: ["noFlux", 0], c: [1, "noFlux"], p: [sweep([1]), "noFlux"] }, y: "noFlux" },
    order: 1,
    dealias: false,
  });
  await sim.run(2000);
  const profiles = {
    u: (x) => 1 - x * x,
    c: (x) => Math.exp(-x),
    p: (x) => Math.sqrt(25 + 8 * x - 4 * x * x) - 4,
  };
  for (const [name, profile] of Object.entries(profiles)) {
    const absolute = name === "c" ? 0.25 / 32 : 1 / 32 ** 2;
    assertAllClose((await sim.read(name)).data, onMesh(points, box, profile, "xy"), { absolute }, name);
  }
});

longTest("noise between unlike walls gives each quarter wave its share of the variance", async () => {
  const [n, replicas] = [4, 4000];
  await using sim = await solving({ points: [n], box: [2], state: { u: 0 }, dt: 50, replicas }, {
    rates: { u: "lap(u) + sqrt(2) * noise" },
    walls: { x: [0, "noFlux"] },
  });
  const squares = (await sim.run(1, { observe: { square: meshAverage("u^2") } })).column("square");
  const shares = Array.from({ length: n }, (_, m) => 1 / (2 * ((m + 0.5) * Math.PI / 2) ** 2));
  const standardError = Math.hypot(...shares) * Math.sqrt(2 / replicas);
  assertWithinError(sum(squares) / replicas, sum(shares), { standardError });
});

longTest("a nonlinear equation between walls follows Cole and Hopf", async () => {
  await checkColeHopf([9, 8], { walls: "xy", order: 2, absolute: 2e-5 });
});

for (const [points, walls] of [[[16], "x"], [[16, 24], "x"], [[24, 15], "y"], [[12, 13, 14], "xyz"]]) {
  Deno.test(
    `it does so with walls along ${walls} of ${points}`,
    { ignore: software },
    () => checkColeHopf(points, { walls }),
  );
}

longTest("a source, a drift and nonlinear diffusion reach their steady profiles", async () => {
  const [points, box] = [[64], [1]];
  await using sim = await solving({ points, box, state: { u: 0, c: 1, p: (x) => 1 + x }, dt: 0.002 }, {
    rates: { u: "lap(u) + 2", c: "dx(dx(c) + c)", p: "lap(p + p^2 / 8)" },
    walls: { x: { u: 0, c: "noFlux", p: [1, sweep([2])] } },
    order: 1,
    dealias: false,
  });
  await sim.run(1000);
  const profiles = {
    u: (x) => x * (1 - x),
    c: (x) => Math.exp(-x) / (1 - Math.exp(-1)),
    p: (x) => Math.sqrt(25 + 11 * x) - 4,
  };
  // A cosine series has no slope at the wall, where c has one, so it converges there only as the spacing does.
  for (const [name, profile] of Object.entries(profiles)) {
    const absolute = name === "c" ? 0.25 / 64 : 1 / 64 ** 2;
    assertAllClose((await sim.read(name)).data, onMesh(points, box, profile, "x"), { absolute }, name);
  }
});

longTest("a mixture between walls keeps its mean and stays bounded", async () => {
  const state = { c: randomField({ mean: 0.1, deviation: 0.1 }) };
  await using sim = await solving({ points: [32], box: [16], state, dt: 0.1 }, {
    rates: { c: "lap(c^3 - c - lap(c))" },
    walls: { x: "noFlux" },
    order: 1,
  });
  const observe = { mean: meshAverage("c"), square: meshAverage("c^2") };
  const [first, last] = (await sim.run(4000, { initial: true, observe })).rows;
  assertClose(last.mean, first.mean, { absolute: 2e-7 });
  // Each interface, tanh(x / √2), takes 2√2 from the integral of c².
  const interfaces = (1 - last.square) * 16 / Math.sqrt(8);
  assertClose(interfaces, Math.max(1, Math.round(interfaces)), { absolute: 0.1 });
});

longTest("convection between plates along which it slips sets in at Rayleigh's 27π⁴/4", async () => {
  const [points, box] = [[8, 6], [2 * Math.SQRT2, 1]];
  const T = (x, y) => 1 - y + 1e-3 * Math.cos(Math.PI * x / Math.SQRT2) * Math.sin(Math.PI * y);
  const critical = 27 * Math.PI ** 4 / 4;
  await using sim = await solving({ points, box, state: { u: { x: 0, y: 0 }, T }, dt: 0.005 }, {
    rates: { u: "project([0, Ra * T] - advect(u, u)) + lap(u)", T: "lap(T) - advect(u, T)" },
    params: { Ra: sweep([0.9 * critical, 1.1 * critical]) },
    walls: { y: { u: "noFlux", T: [1, 0] } },
    order: 2,
  });
  await sim.run(100);
  const { rows } = await sim.run(100, { initial: true, observe: { energy: meshAverage("dot(u, u)") } });
  for (const at of [0, 1]) {
    const rate = 1.5 * Math.PI ** 2 * (Math.sqrt(rows[at].Ra / critical) - 1);
    assertClose(Math.log(rows[at + 2].energy / rows[at].energy), rate, { relative: 0.01 });
  }
});
