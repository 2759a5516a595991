import { execute, notebookOf } from "./jupyter.ts";

Deno.test("an interrupt ends scft, but neither the kernel nor the next cell", () =>
  execute(notebookOf([
    `import assert from "node:assert/strict";
    import { scft } from "../mod.ts";
    const lamellae = { f: 0.5, chiN: 15, N: 20, phase: "lamellar", points: [32] };`,
    `const endless = scft({ ...lamellae, tolerance: 1e-30, maxIterations: 1e6, history: 0 });
    setTimeout(() => Deno.kill(Deno.pid, "SIGINT"), 300);
    await assert.rejects(endless, /scft was stopped/);`,
    "assert.equal((await scft(lamellae)).uniform, false);",
  ])));
