/** Billiards, birds and fields, pixel by pixel against geometry in f64. A view leaves a margin of 2% on each side. */
import * as kd from "../../mod.ts";
import { painter } from "../../lib/figures/colors.ts";
import { meshPicture } from "../../lib/display/pictures/mesh.ts";
import { assert, assertAllClose, assertRefuses } from "../support/assert.ts";
import { bytesRead, colorAt, draw, inked, pixelsOf, WHITE } from "./pixels.ts";

const SOLID = [205, 210, 217];
const INK = [51, 51, 51];
const BLUE = [31, 119, 180];
const ORANGE = [255, 127, 14];
const blend = (under, over, share) => under.map((part, k) => part + Math.min(Math.max(share, 0), 1) * (over[k] - part));

function fromSegment([x, y], [a, b], [c, d]) {
  const along = Math.min(Math.max(((x - a) * (c - a) + (y - b) * (d - b)) / ((c - a) ** 2 + (d - b) ** 2), 0), 1);
  return Math.hypot(x - a - along * (c - a), y - b - along * (d - b));
}

/** `distance` gives the signed distance from the obstacles, and `path` the collisions, in a square view. */
function assertTable(frame, { middle, side }, distance, path) {
  const scale = 0.96 * frame.width / side;
  let onPath = 0;
  for (const [column, row, color] of pixelsOf(frame)) {
    const point = [middle[0] + (column - frame.width / 2) / scale, middle[1] - (row - frame.height / 2) / scale];
    const wall = scale * distance(...point);
    const flight = scale * Math.min(...path.slice(1).map((to, k) => fromSegment(point, path[k], to)));
    const table = blend(wall < 0 ? SOLID : WHITE, INK, 1.2 - Math.abs(wall));
    // Coverage has five bits, and below a twentieth it is dropped.
    assertAllClose(color, blend(table, BLUE, 1 - flight), { absolute: 14 }, `pixel ${column}, ${row}`);
    if (flight < 0.5) onPath++;
  }
  assert(onPath > frame.width / 2);
}

const pathsOf = async (sim, collisions) =>
  [(await sim.measure({ hits: kd.collisionPoints({ particles: 1, collisions }) })).hits].flat()
    .map((hits) => hits.toArray()[0]);

Deno.test("a closed table's picture has its thin walls and each replica's own path", async () => {
  await using sim = await kd.billiard({ table: kd.stadiumTable(), count: 5, replicas: 2 });
  await sim.run(3);
  const frames = await draw(sim, { size: 100, paths: 1, collisions: 8 });
  const paths = await pathsOf(sim, 8);
  const stadium = (x, y) => Math.abs(Math.hypot(Math.max(Math.abs(x) - 1, 0), y) - 1);
  frames.forEach((frame, k) => assertTable(frame, { middle: [0, 0], side: 4.002 }, stadium, paths[k]));
  await assertRefuses(() => draw(sim, { paths: 6 }), /picture: it needs 6 particles/);
});

Deno.test("all that lies outside a round table is solid", async () => {
  const obstacles = [kd.ball({ center: [1e5, -3], radius: 2, inside: true })];
  await using sim = await kd.billiard({ obstacles, count: 1 });
  const frame = await draw(sim, { size: 200, collisions: 4 });
  const [path] = await pathsOf(sim, 4);
  assertTable(frame, { middle: [1e5, -3], side: 4.002 }, (x, y) => 2 - Math.hypot(x - 1e5, y + 3), path);
});

Deno.test("a periodic table's picture follows a path that was moved home, among balls of any size", async () => {
  const balls = [[0.5, 0.5, 0.3], [0.1, 0.95, 0.2], [0.75, 0.7, 0.15], [0.55, 0.05, 0.004]];
  const obstacles = balls.map(([x, y, radius]) => kd.ball({ center: [x, y], radius }));
  await using sim = await kd.billiard({ cell: [1, 1], obstacles, count: 1, seed: 3 });
  await sim.run(500);
  const [far] = await pathsOf(sim, 12);
  const path = far.map((hit) => hit.map((x, k) => x - Math.floor(far[0][k])));
  assert(Math.hypot(...far[0]) > 3);
  const spans = [0, 1].map((k) => [Math.min, Math.max].map((pick) => pick(0, 1, ...path.map((hit) => hit[k]))));
  const side = Math.max(...spans.map(([low, high]) => high - low));
  const middle = spans.map(([low, high]) => (low + high) / 2);
  const nearest = (x) => x - Math.round(x);
  const distance = (x, y) => Math.min(...balls.map(([a, b, r]) => Math.hypot(nearest(x - a), nearest(y - b)) - r));
  assertTable(await draw(sim, { size: 120, collisions: 12 }), { middle, side }, distance, path);
});

Deno.test("in three dimensions a ball hides the path behind it and not the one in front", async () => {
  const position = [[0, -0.4, 0.1], [0, 0.4, -0.1], [0, 0, 0.4]];
  const direction = [[1, 0, 0], [1, 0, 0], [0, 0, 1]];
  await using sim = await kd.billiard({ table: kd.sinaiTable({ dimension: 3 }), start: { position, direction } });
  const seen = async (azimuth) => {
    const frame = await draw(sim, { size: 100, collisions: 3, azimuth, elevation: 0 });
    const hue = ([red, , blue]) => {
      if (Math.abs(red - blue) > 60) return red > blue ? "orange" : "blue";
      return red < 250 ? "ball" : "none";
    };
    // The ball's radius is 24 pixels.
    return [[45, 40], [45, 59], [10, 40], [10, 59], [28, 50], [24, 50]].map((place) => hue(colorAt(frame, place)));
  };
  assert.deepEqual(await seen(0), ["blue", "ball", "blue", "orange", "ball", "none"]);
  assert.deepEqual(await seen(180), ["ball", "orange", "blue", "orange", "ball", "none"]);
});

Deno.test("birds are drawn where they are, facing up, in the colours of their modes", async () => {
  await using sim = await kd.vFormation({ start: [[1000, -500], [1180, -600]] });
  const frame = await draw(sim, { size: 500, radius: 40, color: "mode" });
  // The view is 180 + 3 × 40 wide, which makes 1.6 pixels a unit and 64 a half span.
  for (const [x, y, color] of [[250 - 144, 250 - 80, BLUE], [250 + 144, 250 + 80, ORANGE]]) {
    for (const [dx, dy] of [[0, 0], [-62, 12], [62, 12], [0, 28]]) {
      assert.deepEqual(colorAt(frame, [x + dx, y + dy]), color);
    }
    for (const [dx, dy] of [[62, -12], [0, -28], [72, 12]]) assert.deepEqual(colorAt(frame, [x + dx, y + dy]), WHITE);
  }
});

Deno.test("birds smaller than a pixel darken it by their number, in each replica", async () => {
  await using sim = await kd.vFormation({ start: 4000, replicas: 2 });
  const frames = await draw(sim, { size: 50 });
  const flocks = (await sim.read("position")).toArray();
  flocks.forEach((birds, replica) => {
    const spans = [0, 1].map((k) => [Math.min, Math.max].map((pick) => pick(...birds.map((bird) => bird[k]))));
    const scale = 48 / (Math.max(...spans.map(([low, high]) => high - low)) + 66);
    const counts = Map.groupBy(
      birds,
      (bird) =>
        spans.map(([low, high], k) => Math.floor(25 + (1 - 2 * k) * scale * (bird[k] - (low + high) / 2)) + 0.5).join(),
    );
    const wrong = [...pixelsOf(frames[replica])].filter(([column, row, [red]]) =>
      Math.abs(red - (51 + 204 * 0.4 ** (counts.get(`${column},${row}`)?.length ?? 0))) > 6
    );
    // Rounding may put a bird or two across the edge of a pixel.
    assert(wrong.length <= 4, `${wrong.length} pixels are wrong`);
  });
});

const fieldOf = (points, box, q, more) =>
  kd.field({ grid: { points, box }, state: { q }, stages: [kd.spectralStep({ of: "q", fourier: "1" })], ...more });

Deno.test("a field's slice shows the values on that plane, on the scale of the whole field", async () => {
  const q = (x, y, z) => x * y - 3 * z;
  await using sim = await fieldOf([8, 4, 8], [4, 2, 1], q);
  for (const range of [undefined, [-1, 2]]) {
    const frame = await draw(sim, { size: 100, color: "q", slice: { axis: "z", at: 0.3 }, range });
    assertAllClose(frame.scale.range, range ?? [-5.25, 5.25], { absolute: 1e-5 });
    for (const [column, row, color] of pixelsOf(frame)) {
      // Linear interpolation is exact for this field, up to the last points of the mesh.
      const x = (column - 2) / 24;
      const y = (50 - row) / 24;
      const outside = Math.abs(x - 2) > 2.05 || Math.abs(y - 1) > 1.05;
      if (outside) assert.deepEqual(color, WHITE);
      if (x < 0.05 || x > 3.5 || y < 0.05 || y > 1.5) continue;
      assertAllClose(color, painter(frame.scale)(q(x, y, 0.3)), { absolute: 5 });
    }
  }
  assert.deepEqual((await draw(sim, { size: 16 })).pixels, (await draw(sim, { size: 16, color: "q" })).pixels);
});

Deno.test("each face of a field's box shows its own values, and saved values look the same", async () => {
  const q = (x, y, z) => x + 2 * y + 4 * z;
  await using sim = await fieldOf([8, 8, 8], [1, 1, 1], q);
  // Where the viewer stands, the face's brightness, and the point at which it looks; the far faces wrap to 0.
  const views = [[0, 0, 0.9, (u, v) => [u, 0, v]], [90, 0, 0.78, (u, v) => [0, u, v]], [0, 90, 1, (u, v) => [u, v, 0]]];
  for (const [azimuth, elevation, light, point] of views) {
    const frame = await draw(sim, { size: 100, color: "q", azimuth, elevation });
    const expected = painter(frame.scale)(q(...point(28.5 / 96, 67.5 / 96))).map((part) => light * part);
    assertAllClose(colorAt(frame, [30, 30]), expected, { absolute: 4 });
  }
  const saved = await meshPicture(await sim.read("q"), [1, 1, 1], "q", { size: 64 });
  assert.deepEqual(saved.pixels, (await draw(sim, { size: 64, color: "q" })).pixels);
});

Deno.test("each box of a sweep has its own scale, and one of another shape has none", async () => {
  const edge = kd.sweep([1, 3]);
  await using sim = await fieldOf([4, 4, 4], [edge, edge, 1], (x) => x);
  const spans = async (slice) => (await draw(sim, { size: 50, slice })).map(({ span }) => span);
  assertAllClose(await spans({ axis: "z" }), [1 / 0.96, 3 / 0.96], { relative: 1e-9 });
  assert.equal((await spans({ axis: "x" }))[1], undefined);
});

Deno.test("a uniform field has one colour, and a faint one all of them", async () => {
  await using sim = await fieldOf([6, 6], [1, 1], (x) => Math.cos(2 * Math.PI * x));
  const colors = async (color) => {
    const frame = await draw(sim, { size: 100, color });
    return new Set([...pixelsOf(frame)].filter(([x, y]) => Math.hypot(x - 50, y - 50) < 46).map(([, , c]) => c.join()));
  };
  assert.equal((await colors("0.7 + 0 * q")).size, 1);
  assert((await colors("1e-20 * q")).size > 40);
});

Deno.test("only pixels come back, however large the system", async () => {
  const systems = [
    [kd.billiard({ table: kd.stadiumTable(), count: 2000 }), { paths: 200, collisions: 50 }, 4 * 32 * 18],
    [kd.vFormation({ start: 5000 }), { color: "mode" }, 4 * 32 * 32],
    [fieldOf([32, 32, 32], [1, 1, 1], (x) => x), { color: "q" }, 4 * 32 * 32],
  ];
  for (const [making, options, expected] of systems) {
    await using sim = await making;
    const bytes = await bytesRead(async () => assert(inked(await draw(sim, { size: 32, ...options })) > 200));
    // The rest is the model's status, and the receipt that the GPU did the work.
    assert(bytes >= expected && bytes < expected + 128, `${bytes} bytes`);
  }
});
