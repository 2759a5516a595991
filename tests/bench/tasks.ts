/** Each task as a user starts it, in a process of its own. One step here is the whole task, from start to exit. */
import { runDeno } from "../support/program.ts";
import { scratchFolder } from "../support/task.ts";

const lftsInput = (points, steps) =>
  `90 40 17 100 8 0\n${points} ${points} ${points} 4.38 4.38 4.38\n${steps} ${steps} 10 ${steps} 0\n`;

/**
 * The size and flags of each task's default system, and of a large one. Where the steps of either would take more than
 * about a second on an H200, flags shorten the run. `lfts` has no default, so it gets the text of an input file.
 */
export const TASKS = {
  lj: [[2048, ""], [1_048_576, "--cells 64"]],
  glass: [[1000, ""], [100_000, "--count 1e5 --melting 1000 --equilibration 1000 --steps 2000 --every 500"]],
  polymer: [[2500, ""], [500_000, "--chains 5000 --length 100 --equilibration 1000 --steps 3000"]],
  abp: [[2000, ""], [1_000_000, "--count 1e6"]],
  mips: [[14_400, ""], [1_040_400, "--side 340 --time 100"]],
  vicsek: [[14_336, ""], [1_020_600, "--box 270,270"]],
  boids: [[400, ""], [1_000_000, "--count 1e6 --box 7500,7500"]],
  chemotaxis: [[2000, ""], [1_000_000, "--count 5e5"]],
  lorentz: [[100_000, ""], [10_000_000, "--count 1e7"]],
  billiard: [[100_000, ""], [10_000_000, "--count 1e7 --every 10"]],
  vflock: [[25, ""], [100_000, "--birds 1e5 --steps 2000"]],
  spectral: [[16_384, ""], [4_194_304, "--points 2048"]],
  scft: [[32, ""], [262_144, "--phase gyroid --f 0.4 --points 64"]],
  lfts: [[32_768, "", lftsInput(32, 100)], [884_736, "", lftsInput(96, 10)]],
};

/** The flags of one run, whose files go into `folder`. */
export async function flagsIn(folder, flags, input) {
  if (input) await Deno.writeTextFile(`${folder}/input`, input);
  return [
    ...flags.split(" ").filter(Boolean),
    ...input ? ["--input", `${folder}/input`] : [],
    "--out",
    `${folder}/out`,
  ];
}

async function timed(task, flags, input) {
  await using folder = await scratchFolder();
  const args = ["task", "-q", task, ...await flagsIn(folder.path, flags, input)], begun = performance.now();
  await runDeno(args);
  const seconds = (performance.now() - begun) / 1000;
  const [, stepping] = (await Deno.readTextFile(`${folder.path}/out/report.html`)).match(/>[\d,]+ in (\S+) s</) ?? [];
  const note = `${seconds.toFixed(2)} s${stepping ? `, of which the steps take ${stepping} s` : ""}`;
  return { microseconds: 1e6 * seconds, rate: 1 / seconds, unit: "runs/s", note };
}

export const workloads = Object.entries(TASKS).flatMap(([task, cases]) =>
  cases.map(([size, flags, input]) => ({
    name: `task ${task}`,
    size,
    extra: true,
    run: () => timed(task, flags, input),
  }))
);
