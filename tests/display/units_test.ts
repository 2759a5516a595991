import { decode } from "npm:fast-png@8.0.0";
import * as kd from "../../mod.ts";
import { OBSERVERS_WITH_UNITS } from "../../kernels/core/units.ts";
import { decode as thaw, encode } from "../../lib/cli/resume/codec.ts";
import { Canvas } from "../../lib/figures/canvas.ts";
import { painter } from "../../lib/figures/colors.ts";
import { write } from "../../lib/figures/legend/lettering.ts";
import { assert, assertClose } from "../support/assert.ts";
import { longTest } from "../support/long.ts";
import { colorAt, draw } from "./pixels.ts";

function labelsOf(figure) {
  const { xaxis, yaxis } = figure.plotly().layout;
  return [xaxis.title.text, yaxis.title.text];
}

const pair = { box: [10, 10], position: [[3, 7], [7, 7]], velocity: [[1, 0], [0, 3]] };
const simulation = (start, options, integrator = kd.velocityVerlet({ dt: 1e-3 })) =>
  kd.particles({ start: { ...pair, ...start }, stages: [kd.lennardJones(options)], integrator });

Deno.test("a log's figures carry its units, through averages, joins and a resumed run", async () => {
  await using sim = await simulation({}, {});
  const observe = { U: kd.potentialEnergy(), K: kd.kineticEnergy(), P: kd.pressureTensor(), N: kd.particleCount() };
  const log = await sim.run(2, { every: 1, observe });
  assert.deepEqual(sim.units, { length: "σ", time: "τ", energy: "ε" });
  for (const table of [log, log.average(), log.filter(() => true).concat(log), thaw(encode(log))]) {
    assert.deepEqual(labelsOf(table.plot(["U", "K"])), ["time [τ]", "U, K [ε]"]);
  }
  assert.deepEqual(labelsOf(log.plot("P.xy", { x: "U" })), ["U [ε]", "P.xy [ε/σ²]"]);
  assert.deepEqual(labelsOf(log.plot(["U", "N"], { x: "step" })), ["step", "U, N"]);
  assert.deepEqual(labelsOf(log.plot("U", { xLabel: "t / τ", units: { U: "eV" } })), ["t / τ", "U [eV]"]);
  assert.deepEqual(labelsOf(log.plot("U", { yLabel: "energy", units: { time: "", U: "eV" } })), [
    "time",
    "energy [eV]",
  ]);

  const profiles = await sim.run(0, { initial: true, observe: { rho: kd.densityProfile({ axis: "x", bins: 2 }) } });
  const [{ rho }] = profiles.rows;
  assert.deepEqual(labelsOf(profiles.plot("rho")), ["x [σ]", "rho [1/σ²]"]);
  assert.deepEqual(labelsOf(rho.plot()), ["x [σ]", "value [1/σ²]"]);
  assert.deepEqual(labelsOf(kd.blockAverage([rho]).table("rho").plot("rho")), ["x [σ]", "rho [1/σ²]"]);
});

Deno.test("a mesh's axes have units only where they are lengths, and positions always", () => {
  const mesh = new kd.NdArray({ data: Float64Array.of(1, 2, 3, 4), shape: [2, 2] }, { x: "R₀", y: "R₀" });
  assert.deepEqual(labelsOf(kd.heatMap(mesh, { box: [3, 3] })), ["x [R₀]", "y [R₀]"]);
  assert.deepEqual(labelsOf(kd.heatMap(mesh)), ["x", "y"]);
  assert.deepEqual(labelsOf(mesh.plot({ units: { y: "nm" } })), ["x [R₀]", "y [nm]"]);
});

longTest("units are a file's, or reduced ones only where the parameters are 1", async () => {
  const cases = [
    [[{ units: "metal" }, {}], { length: "Å", time: "ps", energy: "eV" }],
    [[{}, { sigma: 1.1 }], { energy: "ε" }],
    [[{}, { epsilon: kd.sweep([1, 2]) }], { length: "σ" }],
    [[{ mass: 2 }, {}], { length: "σ", energy: "ε" }],
    [[{ velocity: undefined }, {}, kd.brownian({ dt: 1e-4, friction: 3 })], { length: "σ", energy: "ε" }],
    [[{ type: [0, 1] }, { sigma: [[1, 0.8], [0.8, 0.88]] }], { length: "σ", time: "τ", energy: "ε" }],
  ];
  for (const [settings, expected] of cases) {
    await using sim = await simulation(...settings);
    assert.deepEqual(sim.units, expected);
  }
  const stages = [kd.softSpheres(), kd.selfPropulsion()];
  await using swimmers = await kd.particles({
    start: { ...pair, velocity: undefined },
    stages,
    integrator: kd.brownian(),
  });
  assert.deepEqual(swimmers.units, { length: "a", time: "a/v₀" });
  const frames = [0, 1].map((step) => ({ ...pair, step, units: "real" }));
  const log = await kd.analyze(frames, { T: kd.temperature(), P: kd.pressure() }, { stages: [kd.lennardJones()] });
  assert.deepEqual(log.units, { time: "fs", T: "kcal/mol", P: "(kcal/mol)/Å²" });
});

Deno.test("each observer that has units goes by its public name", () => {
  const options = { selfIntermediateScattering: { k: 1 }, particleProfile: kd.wgsl`p.mass`, meshValues: "q" };
  assert.deepEqual(OBSERVERS_WITH_UNITS.map((name) => kd[name](options[name]).name), OBSERVERS_WITH_UNITS);
});

Deno.test("a saved picture has a true scale bar and colour bar, and keeps its size and its own pixels", async () => {
  await using sim = await simulation({}, {});
  const frame = await draw(sim, { size: 400, color: "speed" });
  const bare = await draw(sim, { size: 400, color: "speed", legend: false });
  assert.deepEqual([frame.units, frame.pixels], [{ length: "σ", color: "σ/τ" }, bare.pixels]);
  const [saved, plain] = await Promise.all([frame, bare].map(async (own) => decode(await kd.saveBytes("a.png", own))));
  assert.deepEqual(plain.data, Uint8Array.from(bare.pixels.filter((_, at) => at % 4 < 3)));
  assert.deepEqual([saved.width, saved.height], [400, 400]);
  assert.deepEqual(saved.data.slice(0, 3 * 400 * 350), plain.data.slice(0, 3 * 400 * 350));

  const row = (y) => Array.from({ length: 400 }, (_, x) => [...saved.data.subarray(3 * (400 * y + x)).slice(0, 3)]);
  // 384 pixels span the box of 10, so the bar of 2 has 76.8.
  assert.equal(row(392).slice(0, 200).filter((color) => `${color}` === "34,34,34").length, 77);
  const bar = row(380).filter(([red, , blue]) => red !== blue);
  assert.deepEqual([bar[0], bar.at(-1)], [1, 3].map(painter(frame.scale)));
  assert.deepEqual(await thaw(encode(frame)).png(), await frame.png());
  assert.match(await kd.withLegend(frame).svg(), /speed \[σ\/τ\][^]*>2 σ</);
});

Deno.test("letters cover the area of their outlines, and leave their holes open", () => {
  const written = (letter) => {
    const canvas = new Canvas(100, 120);
    write(canvas, letter, 0.3, 100.4, 100, [0, 0, 0]);
    return canvas;
  };
  // DejaVu's l is 184 × 1556, in an em of 2048.
  const ink = written("l").pixels.reduce((sum, part, at) => sum + (at % 4 === 0 ? 1 - part / 255 : 0), 0);
  assertClose(ink, 184 * 1556 * (100 / 2048) ** 2, { relative: 0.05 });
  assert.deepEqual([[30, 73], [10, 73]].map((place) => colorAt(written("o"), place)[0]), [255, 0]);
  assert.deepEqual(written("水").pixels, written("?").pixels);
});
