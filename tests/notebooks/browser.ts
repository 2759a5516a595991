import { chromium } from "npm:playwright-core@1.66.1";
import { runProgram } from "../support/program.ts";

/** How long to wait for what should happen, on a machine that may be busy. */
export const PATIENCE = Number(Deno.env.get("PATIENCE") ?? 180_000);

/** A page in the Chromium on the PATH, or the one that $CHROMIUM names. It can reach nothing beyond this machine. */
export async function openPage() {
  const executablePath = Deno.env.get("CHROMIUM") ?? (await runProgram("sh", ["-c", "command -v chromium"])).trim();
  const args = [
    "--enable-unsafe-swiftshader",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    // Without these, a WebGPU canvas loses its device.
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  const browser = await chromium.launch({ executablePath, args, timeout: PATIENCE });
  const page = await browser.newPage({ viewport: { width: 1460, height: 2400 } });
  page.setDefaultTimeout(PATIENCE);
  return { page, [Symbol.asyncDispose]: () => browser.close() };
}

/** Kept only where $SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  const folder = Deno.env.get("SCREENSHOTS");
  if (folder) await page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
}
