/** Starts another experiment with `sweep` as its first argument, which makes it run a grid of options in batches. */
import { existsSync } from "node:fs";
import { join } from "node:path";

const [name = "", ...flags] = Deno.args;
const tasks = Array.from(Deno.readDirSync(import.meta.dirname!), ({ name }) => name)
  .filter((file) => file.endsWith(".ts"))
  .filter((file) => /await (kd\.)?experiment\(/.test(Deno.readTextFileSync(join(import.meta.dirname!, file))))
  .map((file) => file.replace(/\.ts$/, "")).sort();
const script = tasks.includes(name) ? join(import.meta.dirname!, `${name}.ts`) : name;

if (!/\.[jt]s$/.test(script) || !existsSync(script)) {
  const asked = name === "" || name === "--help";
  console[asked ? "log" : "error"](
    `${asked ? "" : `error: there is no task or script ${JSON.stringify(name)}\n\n`}` +
      `Usage: deno task sweep TASK [flags]\n\nTASK is the path of your own experiment, or one of: ${
        tasks.join(", ")
      }.\n` +
      `Add --help after it for the flags.`,
  );
  Deno.exit(asked ? 0 : 1);
}

const child = new Deno.Command(Deno.execPath(), { args: ["run", "--allow-all", script, "sweep", ...flags] }).spawn();
for (const signal of Deno.build.os === "windows" ? [] : ["SIGINT", "SIGTERM"] as const) {
  Deno.addSignalListener(signal, () => child.kill(signal));
}
Deno.exit((await child.status).code);
