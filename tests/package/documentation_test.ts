import config from "../../deno.json" with { type: "json" };
import { VERSION } from "../../lib/cli/version.ts";
import { assert } from "../support/assert.ts";
import { runDeno } from "../support/program.ts";
import { PROJECT } from "../support/task.ts";

Deno.test("every export is documented", async () => void await runDeno(["doc", "--lint", "mod.ts"]));

Deno.test("the package can be published", async () => void await runDeno(["publish", "--dry-run", "--allow-dirty"]));

Deno.test("runs record the version that deno.json gives", () => assert.equal(VERSION, config.version));

Deno.test("the examples in the JSDoc pass the type check and run", async () => {
  const printed = await runDeno(["test", "--doc", "--allow-all", "kernels", "lib", "mod.ts"]);
  assert(Number(printed.match(/(\d+) passed/)[1]) > 20);
});

Deno.test("every experiment is a task with a line on it", async () => {
  for await (const { name } of Deno.readDir(`${PROJECT}experiments`)) {
    if (!(await Deno.readTextFile(`${PROJECT}experiments/${name}`)).includes("await experiment(")) continue;
    const task = Object.values(config.tasks).find(({ command }) => command.includes(`experiments/${name}`));
    assert(task?.description, `${name} has no task with a description`);
  }
});
