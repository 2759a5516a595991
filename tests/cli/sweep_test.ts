import { batchesOf, valuesIn } from "../../lib/cli/sweep/grid.ts";
import { assert, assertRefuses } from "../support/assert.ts";
import { fc, forAll } from "../support/property.ts";

const list = { default: [1], sweep: true };
const schema = {
  count: { default: 10 },
  replicas: { default: 1 },
  a: list,
  b: list,
  c: list,
  box: { default: [1, 1] },
};
const upTo = (n) => Array.from({ length: n }, (_, k) => k);

Deno.test("batches hold every point of the grid once, and none is over full", async () => {
  const length = fc.integer({ min: 1, max: 7 });
  await forAll(
    fc.tuple(length, length, length, length, fc.integer({ min: 1, max: 3000 })),
    ([a, b, c, replicas, fill]) => {
      const grid = new Map(
        Object.entries({ count: [3, 10], replicas: [replicas], a: upTo(a), b: upTo(b), c: upTo(c) }),
      );
      const points = batchesOf({}, schema, grid, fill).flatMap((batch) => {
        const own = batch.a.flatMap((a) => batch.b.flatMap((b) => batch.c.map((c) => `${[batch.count, a, b, c]}`)));
        assert(own.length === 1 || own.length * replicas * batch.count <= fill);
        return own;
      });
      assert.deepEqual([points.length, new Set(points).size], [2 * a * b * c, 2 * a * b * c]);
    },
    200,
  );
});

Deno.test("batches are as few and as even as they can be, by the script's own measure of size", () => {
  const sizes = (script, fill) => batchesOf(script, schema, new Map([["a", upTo(10)]]), fill).map(({ a }) => a.length);
  assert.deepEqual([sizes({}, 100), sizes({}, 90), sizes({ size: () => 2 }, 8)], [[10], [5, 5], [4, 3, 3]]);
});

Deno.test("commas separate a sweep's values, but not those of a text or a box", async () => {
  assert.deepEqual(valuesIn("--count", schema.count, "1,2"), [1, 2]);
  assert.deepEqual(valuesIn("--box", schema.box, "1,2"), [[1, 2]]);
  assert.deepEqual(valuesIn("--label", { default: "" }, "a,b"), ["a,b"]);
  assert.deepEqual(valuesIn("--shape", { default: "a", choices: ["a", "b"] }, "a,b"), ["a", "b"]);
  const huge = new Map(["a", "b", "c"].map((name) => [name, upTo(1000)]));
  await assertRefuses(() => batchesOf({}, schema, huge, 1), /1,000,000,000 batches.*limit is 100,000/);
});
