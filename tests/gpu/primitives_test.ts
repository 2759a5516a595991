import { Random } from "../../kernels/core/host_random.ts";
import { wgsl } from "../../kernels/core/wgsl.ts";
import { Device } from "../../lib/gpu/device.ts";
import { reduceRows } from "../../lib/gpu/reduce.ts";
import { prefixSum } from "../../lib/gpu/scan.ts";
import { Workspace } from "../../lib/gpu/workspace.ts";
import { assert, assertClose, assertRefuses } from "../support/assert.ts";

Deno.test("prefixSum() is right for odd lengths, in one tile and in many", async () => {
  using workspace = new Workspace(await Device.open());
  const gate = await workspace.buffer("a gate", new Uint32Array([1]));
  const random = new Random(1);
  for (const [length, dispatches] of [[1, 1], [8191, 1], [8193, 2], [2_100_001, 2]]) {
    const counts = Uint32Array.from({ length }, () => 9 * random.uniform());
    const input = await workspace.buffer("counts", counts);
    const output = await workspace.buffer("sums", 4 * length);
    const scan = await prefixSum(workspace, { input, output, gate });
    await workspace.run((commands) => commands.dispatch(scan));
    let sum = 0;
    const expected = counts.map((count) => (sum += count) - count);
    assert.deepEqual(new Uint32Array(await workspace.read(output), 0, length), expected);
    assert.equal(scan.length, dispatches);
  }
});

Deno.test("reduceRows() gives each row's sum to 1e-6, and its extremes", async () => {
  using workspace = new Workspace(await Device.open());
  const length = 70_001;
  const random = new Random(2);
  const values = Float32Array.from({ length: 2 * 4 * length }, (_, at) => at % 4 ? random.uniform() - 0.1 : 0.1);
  const input = await workspace.buffer("values", values);
  for (const [reduction, combine] of [["sum", (a, b) => a + b], ["min", Math.min], ["max", Math.max]]) {
    const { dispatches, output } = await reduceRows(workspace, reduction, { input, rows: 2, length });
    await workspace.run((commands) => commands.dispatch(dispatches));
    new Float32Array(await workspace.read(output)).forEach((result, at) => {
      const column = Array.from({ length }, (_, k) => values[4 * ((at >> 2) * length + k) + at % 4]);
      assertClose(result, column.reduce((a, b) => combine(a, b)), { relative: 1e-6 }, reduction);
    });
  }
});

Deno.test("a WebGPU validation error becomes an exception", async () => {
  using workspace = new Workspace(await Device.open());
  const buffer = await workspace.buffer("a buffer", 16);
  const code = wgsl`
    var<storage> a: u32;
    var<storage, read_write> b: u32;
    @compute @workgroup_size(1) fn copy() { b = a; }`;
  const aliased = await workspace.prepare({ name: "copy", code }, { a: buffer, b: buffer }, 1);
  await assertRefuses(() => workspace.run((commands) => commands.dispatch([aliased])), /WebGPU reported an error/);
  await assertRefuses(() => workspace.buffer("a giant", 2 ** 40), /a giant would take 1,048,576 MiB/);
});

Deno.test("what was read back outlives its staging buffer's next use", async () => {
  using workspace = new Workspace(await Device.open());
  const staging = await workspace.staging(2 ** 16);
  const kept = [];
  for (const word of [1, 2, 3]) {
    const words = await workspace.buffer("words", new Uint32Array(2 ** 14).fill(word));
    await workspace.run((commands) => commands.copy(words, staging));
    kept.push(new Uint32Array(await workspace.download(staging, staging.size)));
  }
  staging.buffer.destroy();
  assert.deepEqual(kept.map((words) => [...new Set(words)]), [[1], [2], [3]]);
});
