/** Other programs, as .ci/install.d/interop leaves them, or else from the PATH. */
import { existsSync } from "node:fs";
import { runProgram } from "../support/program.ts";

const BIN = `${Deno.env.get("XDG_CACHE_HOME") ?? `${Deno.env.get("HOME") ?? "/tmp"}/.cache`}/kickdrift/interop/bin`;
export const found = (name) => existsSync(`${BIN}/${name}`) ? `${BIN}/${name}` : name;

/** Runs `script` in `folder`, and returns what it leaves in the variable `result`. */
export async function python(folder, script) {
  const ending = "print(json.dumps(result, default=lambda array: array.tolist()))";
  const printed = await runProgram(
    found("python3"),
    ["-c", `import json\nresult = None\n${script}\n${ending}`],
    folder,
  );
  return JSON.parse(printed);
}

export async function lammps(folder, script) {
  await Deno.writeTextFile(`${folder}/in.lammps`, script);
  return await runProgram(found("lmp"), ["-in", "in.lammps", "-log", "none"], folder);
}

/** As a number such as 20240829. */
export async function lammpsVersion(folder) {
  return Number((await lammps(folder, 'print "version $(version)"')).match(/^version (\d+)/m)[1]);
}
