/** Runs the `test` task on SwiftShader, with the least device in every process. Arguments go on to that task. */
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { PROJECT } from "../support/task.ts";

const FOLDERS = ["/usr/lib/chromium", "/usr/lib64/chromium-browser", "/opt/google/chrome"];
const named = Deno.env.get("SWIFTSHADER_ICD");
const places = named ? [named] : FOLDERS.map((folder) => `${folder}/vk_swiftshader_icd.json`);
const driver = places.find(existsSync);
if (!driver) {
  console.error(
    `SwiftShader is not at ${places.join(" or ")}. It comes with Chromium: run "apt-get install chromium", ` +
      "or set SWIFTSHADER_ICD to the path of a vk_swiftshader_icd.json",
  );
  Deno.exit(1);
}

Deno.env.delete("VK_DRIVER_FILES");
const env = {
  VK_ICD_FILENAMES: driver,
  DENO_WEBGPU_BACKEND: "vulkan",
  // Unlike --preload, this reaches the processes that tests start.
  NODE_OPTIONS: `--require "${fileURLToPath(new URL("../support/least_device.ts", import.meta.url))}"`,
};
const runs = [["test", "--allow-all", "--no-check", "tests/portable/adapter.ts"], ["task", "test", ...Deno.args]];
for (const args of runs) {
  const { code } = await new Deno.Command(Deno.execPath(), { args, env, cwd: PROJECT }).spawn().status;
  if (code !== 0) Deno.exit(code);
}
