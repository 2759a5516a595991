import * as kd from "../../mod.ts";
import { assert, assertClose } from "../support/assert.ts";
import { colorAt, draw, inked, WHITE } from "./pixels.ts";

const resting = (start, stages) => kd.particles({ start, stages, integrator: kd.brownian({ dt: 1e-5 }) });
/** 400 pixels, of which 384 span the box. */
const SCALE = 384 / 16;
const at = (x, y) => [8 + SCALE * x, 392 - SCALE * y];

Deno.test("ellipses and rods cover their areas, along their headings", async () => {
  const start = { box: [16, 16], position: [[8, 8]], heading: [[0.6, 0.8]] };
  for (
    const [stage, area] of [[kd.gayBerne({ length: 4, diameter: 2 }), 2 * Math.PI], [
      kd.spherocylinders({ length: 2, diameter: 2 }),
      4 + Math.PI,
    ]]
  ) {
    await using sim = await resting(start, [stage]);
    const frame = await draw(sim, { size: 400 });
    const empty = await draw(sim, { size: 400, radius: 1e-4 });
    assertClose((inked(frame) - inked(empty)) / SCALE ** 2, area, { relative: 0.02 });
    assert.notDeepEqual(colorAt(frame, at(8 + 1.8 * 0.6, 8 + 1.8 * 0.8)), WHITE);
    assert.deepEqual(colorAt(frame, at(8 + 1.2 * 0.8, 8 - 1.2 * 0.6)), WHITE);
  }
});

Deno.test("in 3D a rod and an ellipsoid shrink to a disk when seen along their axis", async () => {
  for (const stage of [kd.gayBerne({ length: 4, diameter: 2 }), kd.spherocylinders({ length: 2, diameter: 2 })]) {
    await using sim = await resting({ box: [16, 16, 16], position: [[8, 8, 8]], heading: [[0, 0, 1]] }, [stage]);
    const area = async (elevation) => {
      const view = { size: 400, azimuth: 0, elevation };
      const [frame, empty] = [await draw(sim, view), await draw(sim, { ...view, radius: 1e-4 })];
      return inked(frame) - inked(empty);
    };
    assertClose(await area(0) / await area(90), stage.shape.capped ? 1 + 4 / Math.PI : 2, { relative: 0.05 });
  }
});

Deno.test("bonds are drawn, also across a periodic face, and patches where they point", async () => {
  const start = {
    box: [16, 16],
    position: [[2, 4], [14, 4], [8, 12]],
    bonds: [[0, 1]],
    heading: [[1, 0], [1, 0], [0, 1]],
  };
  await using sim = await resting(start, [
    kd.harmonicBond({ stiffness: 1, length: 4 }),
    kd.patchy({ patches: [[1, 0]], sigma: 2 }),
  ]);
  const frame = await draw(sim, { size: 400, radius: 1 });
  for (const place of [[0.5, 4], [15.5, 4], [8, 13.1]]) {
    assert.notDeepEqual(colorAt(frame, at(...place)), WHITE, `${place}`);
  }
  for (const place of [[8, 4], [0.5, 4.6], [9.1, 12]]) {
    assert.deepEqual(colorAt(frame, at(...place)), WHITE, `${place}`);
  }
});

Deno.test("flat obstacles are drawn where they have moved to, with their periodic images", async () => {
  const corner = kd.polygon({ vertices: [[1, 1], [7, 1], [7, 3], [3, 3], [3, 5], [1, 5]] });
  const motion = { angularVelocity: Math.PI / 2, about: [1, 1], velocity: [0, 4] };
  await using sim = await kd.particles({
    start: { box: [16, 16], position: [[10, 3]] },
    integrator: kd.brownian({ dt: 0.25, kT: 0 }),
    boundary: kd.walls({ axes: [], obstacles: [kd.moving(corner, motion), kd.ball({ center: [8, 15], radius: 2 })] }),
  });
  await sim.run(4);
  const frame = await draw(sim, { size: 400, radius: 0.2 });
  // After a quarter turn about the corner, which has risen to (1, 5), the arms now point up and to the left.
  const solid = [[0.5, 10.5], [15.5, 10.5], [13.5, 6], [8, 14], [8, 0.5]];
  for (const place of solid) assert.deepEqual(colorAt(frame, at(...place)), [205, 210, 217], `${place}`);
  for (const place of [[4, 2], [14, 9], [1.5, 8], [8, 1.5]]) {
    assert.deepEqual(colorAt(frame, at(...place)), WHITE, `${place}`);
  }
  for (const place of [[1, 8], [8, 13]]) assert(colorAt(frame, at(...place))[0] < 140, `${place}`);
});

Deno.test("a rod that sticks out of the box stays within the picture", async () => {
  const start = { box: [16, 16, 16], position: [[0.01, 8, 8]], heading: [[1, 0, 0]] };
  await using sim = await resting(start, [kd.spherocylinders({ length: 5, diameter: 1 })]);
  const frame = await draw(sim, { size: 200, azimuth: 0, elevation: 0 });
  const row = Array.from({ length: 200 }, (_, x) => colorAt(frame, [x, 100]));
  assertClose(row.filter(([red, , blue]) => blue > red + 20).length, 6 * 200 / frame.span, { absolute: 2 });
});

Deno.test("in 3D an obstacle hides the particles behind it, and a wall around them hides none", async () => {
  const center = [8, 8, 8];
  await using sim = await kd.particles({
    start: { box: [16, 16, 16], position: [[7.5, 8, 12.5], [9.5, 8, 3]] },
    integrator: kd.brownian(),
    boundary: kd.walls({
      obstacles: [kd.ball({ center, radius: kd.sweep([0.5, 3]) }), kd.ball({ center, radius: 7, inside: true })],
    }),
  });
  const [small, large] = await draw(sim, { size: 400, azimuth: 0, elevation: 90, radius: 0.4 });
  const isBlue = (frame, x) => colorAt(frame, at(x, 8))[2] > colorAt(frame, at(x, 8))[0] + 50;
  assert.deepEqual([isBlue(small, 7.5), isBlue(small, 9.5), isBlue(large, 7.5), isBlue(large, 9.5)], [
    true,
    true,
    true,
    false,
  ]);
  assert.notDeepEqual(colorAt(large, at(8, 14.9)), WHITE);
  assert.deepEqual(colorAt(large, at(8, 15.1)), WHITE);
});
