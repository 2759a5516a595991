import { join } from "node:path";
import { InputError, KickdriftError, quoted } from "../../kernels/core/errors.ts";
import { isShowable, type Showable } from "../display/page.ts";
import { Device } from "../gpu/device.ts";
import { ensureFolder, writeWhole } from "../io/disk.ts";
import { save } from "../io/save.ts";
import type { Progress } from "../run/run_options.ts";
import { type Simulation, witnesses } from "../run/simulation.ts";
import { flagHelp, type OptionValues, parseFlags, type Schema } from "./flags.ts";
import { ProgressBar } from "./progress_bar.ts";
import { Report } from "./report.ts";
import { VERSION } from "./version.ts";

/** What an experiment's `run` is given beside its options. */
export interface ExperimentContext {
  /** From `--seed`. */
  readonly seed: number;
  /** The names of the options that were given as flags. */
  readonly given: readonly string[];
  /** Spread this into the options of `run` or `stream`, for the progress bar and for stopping on Ctrl-C. */
  readonly monitor: { progress: (progress: Progress) => void; signal: AbortSignal };
  /** The path of a file in the output folder, which the first call makes. */
  path(file: string): Promise<string>;
  /** Saves `value` in the output folder. */
  save(file: string, value: unknown): Promise<void>;
  /** Prints a line without breaking the progress bar. */
  print(line: string): void;
  /** Adds figures, pictures, movies or tables to `report.html`, which already has all that is saved and printed. */
  report(heading: string, ...contents: Showable[]): void;
}

/** A script with flags and an output folder. */
export interface Experiment<S extends Schema> {
  /** The task's name. It starts the name of the output folder. */
  name?: string;
  /** The first lines of `--help`. */
  description?: string;
  /** Gives the flags and their help. `seed`, `out`, `force` and `help` are added. */
  options: S;
  /** The script itself. */
  run(options: OptionValues<S>, context: ExperimentContext): Promise<void>;
}

const COMMON = {
  seed: { default: 0, help: "Fixes all random numbers" },
  out: { kind: "text", help: "Output folder (default out/<name>-<date and time>)" },
  force: { default: false, help: "Write into an output folder that is not empty" },
  help: { default: false, help: "Show this text" },
} as const;

/**
 * Runs a script from the command line. It names the adapter, records options, seed, adapter and version in the output
 * folder's `run.json`, writes `report.html` there, and turns errors into a message and exit code 1. If a run fails, its
 * rows so far are saved.
 */
export async function experiment<const S extends Schema>(script: Experiment<S>): Promise<void> {
  const { name = "experiment", description = "" } = script;
  const bar = new ProgressBar(), stop = new AbortController();
  const interrupt = (): void => stop.signal.aborted ? Deno.exit(130) : stop.abort();
  const report = new Report(), witness = (sim: Simulation): Promise<void> => report.witness(sim);
  let finish: (() => Promise<void>) | undefined;
  let context: ExperimentContext | undefined, folder: string | undefined;
  Deno.addSignalListener("SIGINT", interrupt);
  try {
    const schema = { ...script.options, ...COMMON };
    const { values, given } = parseFlags(schema, Deno.args);
    const { seed, out, force, help, ...options } = values as OptionValues<typeof COMMON>;
    if (help) return console.log(`${description}\n\nUsage: deno task ${name} [flags]\n\n${flagHelp(schema)}`.trim());
    if (out && !await ensureFolder(out) && !force) {
      throw new InputError(`the output folder ${out} is not empty: name another with --out, or add --force`);
    }

    const { adapter } = await Device.open();
    console.log(`Adapter: ${adapter.name}${adapter.software ? " (software: expect it to be slow)" : ""}`);
    const started = new Date().toISOString();
    const record = { experiment: name, options, seed, adapter: adapter.name, version: VERSION, started };
    const path = async (file: string): Promise<string> => {
      if (!folder) {
        // Milliseconds keep runs that start together apart.
        const chosen = out ?? join("out", `${name}-${started.replace(/[-:Z]/g, "").replace(/[T.]/g, "-")}`);
        await ensureFolder(chosen);
        await writeWhole(join(chosen, "run.json"), `${JSON.stringify(record, null, 2)}\n`);
        folder = chosen;
      }
      return join(folder, file);
    };
    context = {
      seed,
      given,
      monitor: { progress: (progress) => (bar.show(progress), report.progress(progress)), signal: stop.signal },
      path,
      async save(file, value) {
        await save(await path(file), value);
        report.save(file, value);
      },
      print: (line) => (bar.close(), console.log(line), report.print(line)),
      report(heading, ...contents) {
        const stray = contents.findIndex((value) => !isShowable(value));
        if (stray >= 0) {
          throw new InputError(`report: expected figures, pictures or tables, got ${quoted(contents[stray])}`);
        }
        report.add(heading, contents);
      },
    };
    finish = async () => writeWhole(await path("report.html"), await report.html(description, record));
    witnesses.add(witness);
    await script.run(options as OptionValues<S>, context);
    bar.close();
    if (stop.signal.aborted) report.print("Interrupted; these are the results so far.");
    await finish();
    if (stop.signal.aborted) console.error("Interrupted; the results so far are kept."), Deno.exitCode = 130;
  } catch (error) {
    bar.close();
    if (!(error instanceof KickdriftError)) throw error;
    console.error(`error: ${error.message}`);
    Deno.exitCode = 1;
    if ("log" in error) {
      await context?.save("log_until_error.csv", error.log);
      report.print(`error: ${error.message}`);
      await finish?.();
    }
  } finally {
    witnesses.delete(witness);
    Deno.removeSignalListener("SIGINT", interrupt);
    if (folder) console.log(`Output: ${folder}`);
  }
}
