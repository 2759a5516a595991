import { assert, assertClose } from "../support/assert.ts";
import { runTask, scratchFolder } from "../support/task.ts";

Deno.test("the vflock task runs until its flocks freeze, and saves them", async () => {
  await using folder = await scratchFolder();
  const flags = ["--birds", "3", "--wingspan", "50,100", "--lambda", "0", "--out", folder.path];
  const { code, stdout, stderr } = await runTask("vflock", flags);
  assert.equal(code, 0, stderr);
  assert.match(stdout, /wingspan 100: 1 of 1 froze, at step \d+.*leads 1, width/);

  const read = async (file) => {
    const [header, ...lines] = (await Deno.readTextFile(`${folder.path}/${file}`)).trim().split("\n");
    return lines.map((line) => Object.fromEntries(line.split(",").map((cell, at) => [header.split(",")[at], cell])));
  };
  const flocks = await read("flocks.csv");
  assert.equal(flocks.length, 2);
  // Each of the two followers stops within dX of its goal.
  for (const { wingspan, width } of flocks) assertClose(Number(width), 2 * wingspan, { absolute: 1 });
  const last = Math.max(...flocks.map(({ freezeStep }) => Number(freezeStep)));
  assert.equal(Number((await read("log.csv")).at(-1).step), Math.ceil(last / 100) * 100);
  assert.deepEqual((await read("birds.csv")).slice(3).map(({ mode }) => mode).sort(), ["hold", "hold", "lead"]);
});
