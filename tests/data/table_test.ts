import { NdArray, save, Table } from "../../mod.ts";
import { assert, assertRefuses } from "../support/assert.ts";
import { scratchFolder } from "../support/task.ts";

const keys = ["step", "time", "replica", "speed"];
const vector = (...data) => new NdArray({ data: Float64Array.from(data), shape: [data.length] });
const rows = [1, 2].flatMap((step) =>
  [5, 6].flatMap((speed) =>
    [0, 1].map((replica) => ({
      step,
      time: step,
      replica,
      speed,
      x: step * speed + 2 * replica,
      v: vector(replica, 7),
    }))
  )
);
const log = new Table([...keys, "x", "v"], rows, keys);

Deno.test("average() gives the mean and standard error over replicas, for arrays too", () => {
  const means = log.average();
  assert.deepEqual(means.columns, ["step", "time", "speed", "x", "xError", "v", "vError"]);
  assert.deepEqual([means.column("x"), means.column("xError")], [[6, 7, 11, 13], [1, 1, 1, 1]]);
  assert.deepEqual([means.rows[0].v, means.rows[0].vError], [vector(0.5, 7), vector(0.5, 0)]);
});

Deno.test("an average over time takes its error from the replicas alone", () => {
  const means = log.average({ overTime: true });
  assert.deepEqual(means.rows.map(({ speed, x, xError }) => [speed, x, xError]), [[5, 8.5, 1], [6, 10, 1]]);
});

Deno.test("CSV has a column for each entry, and keeps text as text", async () => {
  await using folder = await scratchFolder();
  const tensor = new NdArray({ data: Float64Array.of(1, -2), shape: [2], labels: ["xx", "xy"] });
  const row = { "=SUM(A1)": -1e-7, 'a,"b"': "@x", P: tensor, v: vector(3, 4), D: { value: 5, error: 6 } };
  await save(`${folder.path}/log.CSV`, new Table(Object.keys(row), [row]));
  assert.equal(
    await Deno.readTextFile(`${folder.path}/log.CSV`),
    `'=SUM(A1),"a,""b""",P.xx,P.xy,v[0],v[1],D.value,D.error\n-1e-7,'@x,1,-2,3,4,5,6\n`,
  );
});

Deno.test("a wrong column, extension or folder is named", async () => {
  await assertRefuses(() => log.column("y"), /no column "y"; it has: step/);
  await assertRefuses(() => save("log.xls", log), /no known extension/);
  await assertRefuses(() => save("log.csv", 3), /can hold a table, got 3/);
  await assertRefuses(() => save("no/such/folder/log.csv", log), /cannot write no\/such\/folder/);
});

Deno.test("arrays of several types are stacked without rounding, and those of several shapes are refused", async () => {
  const counts = new NdArray({ data: Int32Array.of(1, 2), shape: [2] });
  assert.deepEqual(NdArray.stack([counts, vector(0.5, 1e10)]).toArray(), [[1, 2], [0.5, 1e10]]);
  await assertRefuses(() => NdArray.stack([counts, vector(1)]), /shapes \[2\] and \[1\] cannot be stacked/);
});

Deno.test("the mean of a column of lists is a list", () => {
  const boxes = new Table(["replica", "box"], [{ replica: 0, box: [1, 4] }, { replica: 1, box: [3, 4] }], ["replica"]);
  assert.deepEqual(boxes.average().rows, [{ box: [2, 4], boxError: [1, 0] }]);
});
