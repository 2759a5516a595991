import { assert } from "./assert.ts";
import { PROJECT } from "./task.ts";

/** Runs a program that must succeed, and returns what it printed. */
export async function runProgram(program, args, cwd = PROJECT, env = {}) {
  const command = new Deno.Command(program, { args, cwd, env: { NO_COLOR: "1", ...env } });
  const { code, stdout, stderr } = await command.output();
  const [printed, complaints] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  assert.equal(code, 0, `${program} ${args.join(" ")}\n${printed}${complaints}`);
  return printed;
}

export const runDeno = (args, cwd, env) => runProgram(Deno.execPath(), args, cwd, env);
