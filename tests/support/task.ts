import { fileURLToPath } from "node:url";

export const PROJECT = fileURLToPath(new URL("../../", import.meta.url));

/** A temporary folder for `await using`. */
export async function scratchFolder() {
  const path = await Deno.makeTempDir({ prefix: "kickdrift-" });
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }) };
}

/** Runs `deno task name …args` as a user would. */
export async function runTask(name, args = [], env = {}) {
  const command = new Deno.Command(Deno.execPath(), { args: ["task", "-q", name, ...args], cwd: PROJECT, env });
  const { code, stdout, stderr } = await command.output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}
