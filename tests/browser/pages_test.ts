import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { decode } from "npm:fast-png@8.0.0";
import * as kd from "../../mod.ts";
import { z } from "../../lib/browser/zod.ts";
import { openPage, screenshot } from "../notebooks/browser.ts";
import { assert, assertAllClose, assertClose } from "../support/assert.ts";
import { PROJECT, runTask, scratchFolder } from "../support/task.ts";
import { referenceValues } from "./reference.ts";
import { assertFitsPhone, browserTest, build, panelOf, troubleOn } from "./support.ts";

const LABEL = "</script><b>";
const LIBRARY = JSON.stringify(pathToFileURL(`${PROJECT}mod.ts`).href);

Deno.test("the browser's zod has all that the library uses", () => {
  const used = ["kernels", "lib"].flatMap((folder) =>
    readdirSync(PROJECT + folder, { recursive: true }).filter((name) => name.endsWith(".ts")).flatMap((name) =>
      Deno.readTextFileSync(`${PROJECT}${folder}/${name}`).match(/(?<=[^\w.$]z\s*\.)[a-z]\w*(?=(<.*>)?\()/g) ?? []
    )
  );
  assert(used.length > 50);
  assert.deepEqual(used.filter((name) => !(name in z)), []);
});

/** From LAMMPS and from theory. */
const EXACT = {
  latticeEnergy: [-6.773368053, 1e-5],
  freePath: [(1 - Math.PI * 0.16) / 0.8, 0.02],
  decay: [Math.exp(-1) / 2, 1e-4],
  namesSurvive: [1, 0],
  refusesDamage: [1, 0],
  vti: [Math.exp(-0.5), 1e-4],
};

async function oneModule(page, folder) {
  await build(folder, "bundle");
  const headers = { "content-type": "text/javascript" };
  const module = await Deno.readTextFile(`${folder}/out/kickdrift.js`);
  const answer = ({ url }) =>
    url.endsWith(".js")
      ? new Response(module, { headers })
      : new Response("", { headers: { "content-type": "text/html" } });
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, answer);
  await page.goto(`http://127.0.0.1:${server.addr.port}/`);
  // As in Safari.
  await page.evaluate(
    "delete globalThis.DisposableStack; delete globalThis.AsyncDisposableStack; delete ReadableStream.from",
  );
  const inBrowser = await page.evaluate(`import("/kickdrift.js").then(${referenceValues})`);
  const inDeno = await referenceValues(kd);
  for (const [name, value] of Object.entries(inDeno)) {
    const [exact, relative] = EXACT[name] ?? [value, 1e-3];
    for (const found of [value, inBrowser[name]]) assertClose(found, exact, { relative }, name);
  }
  const inF64 = 'kd.billiard({ table: kd.squareLorentzGas(), count: 1, precision: "f64" })';
  await assert.rejects(
    page.evaluate(`import("/kickdrift.js").then((kd) => ${inF64})`),
    /WebGPU in a browser lacks: use "f32"/,
  );
  await page.goto("about:blank");
}

async function onePage(page, folder) {
  await kd.save(`${folder}/start.data`, kd.fcc({ cells: 4, density: 0.8442 }));
  await Deno.writeTextFile(
    `${folder}/melt.ts`,
    `import * as kd from ${LIBRARY};
    const label: string = "${LABEL}";
    const kT = kd.knob(1, { range: [0.1, 3] });
    await using sim = await kd.particles({
      start: await kd.load("start.data"),
      stages: [kd.lennardJones({ cutoff: 2.5 })],
      integrator: kd.langevin({ dt: 0.005, kT }),
    });
    console.log(label);
    await kd.watch(sim, { picture: { color: "speed" }, observe: { [label]: kd.temperature() }, controls: { [label]: kT } });
    const log = await sim.run(2, { every: 1, observe: { [label]: kd.temperature() } });
    await kd.show([log, log.plot(label, { title: label })]);
    await kd.save("log.csv", log);`,
  );
  await build(folder, "page", "melt.ts", "--include", "start.data", "--title", LABEL, "--still-seconds", "0.01");
  const trouble = troubleOn(page);
  const { after, until, press, pixels, pixelsOtherThan } = panelOf(page);
  await page.goto(pathToFileURL(`${folder}/melt.html`).href);
  await after(10);
  await press("Pause");
  await press("Reset");
  await until(({ step }) => step === 0);
  const front = await pixels();
  await page.locator("canvas").dragTo(page.locator("canvas"), { targetPosition: { x: 30, y: 60 } });
  await pixelsOtherThan(front);
  const turned = await pixels();
  await press("Zoom in");
  await pixelsOtherThan(turned);
  await press("Stop");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download log.csv").click()]);
  assert.deepEqual((await kd.load(await download.path(), { format: "csv" })).column("step"), [1, 2]);
  assert.deepEqual(await page.locator("h1, pre, label span, th:last-child").allTextContents(), Array(4).fill(LABEL));
  assert.deepEqual([await page.locator("b").count(), await page.locator("#still").isVisible(), trouble], [
    0,
    false,
    [],
  ]);
  await assertFitsPhone(page);
  await screenshot(page, "page");

  const without = await page.context().browser().newPage();
  await without.addInitScript("delete Navigator.prototype.gpu");
  await without.goto(page.url());
  await without.getByText("This browser offers no WebGPU").waitFor();
  assert.equal(await without.getByAltText("A still").evaluate((image) => image.naturalWidth), 512);
  await without.close();
}

/** The second table of a sweep has a buffer of its own, and its second replica lies in the middle of that. */
async function straightToCanvas(page, folder) {
  await Deno.writeTextFile(
    `${folder}/gas.ts`,
    `import * as kd from ${LIBRARY};
    const { getMappedRange } = GPUBuffer.prototype;
    GPUBuffer.prototype.getMappedRange = function (...part) {
      const range = getMappedRange.apply(this, part);
      globalThis.longestRead = Math.max(globalThis.longestRead ?? 0, range.byteLength);
      return range;
    };
    const gas = await kd.billiard({ table: kd.sinaiTable({ radius: kd.sweep([0.2, 0.3]) }), count: 3, replicas: 2 });
    await kd.watch(gas, { picture: { size: 200 }, every: 1 });
    globalThis.whileWatching = globalThis.longestRead;
    globalThis.expected = [...(await gas.measure({ frame: kd.picture({ size: 200 }) })).frame[3].pixels];`,
  );
  await build(folder, "page", "gas.ts", "--still-seconds", "0");
  await page.goto(pathToFileURL(`${folder}/gas.html`).href);
  const { after, press } = panelOf(page);
  await after(1);
  await page.getByLabel("System").selectOption("3");
  await after(3);
  await press("Stop");
  const expected = await (await page.waitForFunction("globalThis.expected")).jsonValue();
  const longest = await page.evaluate("whileWatching");
  assert(longest < 160_000, `${longest} bytes were read at once, and a picture has 160,000`);
  const canvas = page.locator("canvas");
  await canvas.evaluate((own) =>
    own.style.cssText = "position:fixed;z-index:1;left:0;top:0;width:200px;border-radius:0"
  );
  assert.equal(await canvas.evaluate((own) => own.getContext("2d")), null);
  const { data, channels } = decode(await canvas.screenshot());
  const colors = (pixels, channels) => [...pixels].filter((_, at) => at % channels < 3);
  // A camera that can move rounds its scale to 32 bits.
  assertAllClose(colors(data, channels), colors(expected, 4), { absolute: 14 });
}

async function servedTask(page, folder) {
  const flags = ["--box", "8,8", "--steps", "1000000000", "--every", "50", "--watch", "--out", `${folder}/run`];
  const args = ["run", "--allow-all", `${PROJECT}experiments/active/vicsek.ts`, ...flags];
  const task = new Deno.Command(Deno.execPath(), { args, stdout: "null", stderr: "piped" }).spawn();
  try {
    let printed = "";
    for await (const text of task.stderr.pipeThrough(new TextDecoderStream()).values({ preventCancel: true })) {
      if ((printed += text).includes("ssh -L")) break;
    }
    await page.goto(printed.match(/http\S+/)[0]);
    const { until, press } = panelOf(page);
    await until(({ order }) => order >= 0 && order <= 1);
    assert.equal(await page.getByRole("button", { name: "Reset" }).count(), 0);
    await press("Pause");
    await page.getByRole("button", { name: "Play" }).waitFor();
    await screenshot(page, "task");
  } finally {
    task.kill("SIGINT");
  }
  // A paused task still saves what it has, and ends.
  assert.equal((await task.status).code, 130);
  assert((await kd.load(`${folder}/run/log.csv`)).length > 0);
}

browserTest("the library in a browser", async (t) => {
  await using folder = await scratchFolder();
  await using browser = await openPage();
  const step = (name, test) => t.step(name, () => test(browser.page, folder.path));
  await step("one module gives the values that Deno gives, for every model and from bytes", oneModule);
  await step("a page works offline, keeps text as text, and has a still for readers without WebGPU", onePage);
  await step("watch() draws the chosen system on a WebGPU canvas, and reads no pixels back", straightToCanvas);
  await step("a task with --watch serves its view", servedTask);
  await step("a task runs as a page, with its options in the address", async (page, folder) => {
    await build(folder, "page", `${PROJECT}experiments/active/vicsek.ts`, "--out", "task.html", "--still-seconds", "0");
    await page.goto(`${pathToFileURL(`${folder}/task.html`)}?box=8,8&steps=30&every=10`);
    await page.locator("pre.log, pre.error").waitFor();
    assert.match(await page.locator("pre.log, pre.error").textContent(), /order/);
    await page.getByText("Download order.csv").waitFor();
  });
});

Deno.test("a particle page that saves and watches is under 400 kB gzipped, with its still", async () => {
  await using folder = await scratchFolder();
  const script = await Deno.readTextFile(`${PROJECT}gallery/lennard_jones.ts`);
  const files = `import { fcc as lattice, save } from ${LIBRARY};
    await save("a.npz", { x: lattice({ cells: 1, density: 1 }).box });`;
  await Deno.writeTextFile(`${folder.path}/lj.ts`, files + script.replace('"../mod.ts"', LIBRARY));
  await build(folder.path, "page", "lj.ts", "--still-seconds", "0.01");
  const html = await Deno.readTextFile(`${folder.path}/lj.html`);
  const { length } = gzipSync(html);
  assert.doesNotMatch(html, /kickdrift\/kernels\/|\/zod\/\d/, "it names no path of this computer");
  assert.match(html, /data:image\/jpeg/);
  assert(length < 400_000, `it has ${length} bytes`);
});

Deno.test("a script that cannot become a page is refused with the cause", async () => {
  await using folder = await scratchFolder();
  await Deno.writeTextFile(`${folder.path}/files.ts`, 'import { readFileSync } from "node:fs";\nreadFileSync("a");');
  const cases = [["files.ts", /a browser has no node:fs/], ["missing.ts", /cannot read .*missing.ts/]];
  for (const [script, message] of cases) {
    const { code, stderr } = await runTask("page", [`${folder.path}/${script}`]);
    assert.equal(code, 1);
    assert.match(stderr, message);
  }
});
