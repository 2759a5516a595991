/** The trajectory that a particle task can write beside its log. */
import { InputError, Table, trajectory } from "../../mod.ts";
import type { ExperimentContext, Observers, Particles, Row, RunOptions } from "../../mod.ts";
import { barOver, requireWhole } from "./common.ts";

/** Spread this into a task's options. */
export const FRAME_OPTIONS = {
  trajectory: { kind: "text", help: "Write frames to this .gsd, .lammpstrj or .xyz file in the output folder" },
  frameEvery: { kind: "number", help: "Steps between frames (default: one with each row of the log)" },
} as const;

export interface Frames {
  readonly trajectory?: string;
  readonly frameEvery?: number;
}

/** `sim.run` with the context's monitor, and with the frames that were asked for. */
export async function runWithFrames<O extends Observers>(
  sim: Particles,
  steps: number,
  options: RunOptions<O> & { observe: O },
  { trajectory: file, frameEvery }: Frames,
  { monitor, path }: ExperimentContext,
): Promise<Table<Row<O>>> {
  if (frameEvery !== undefined && !file) throw new InputError("--frame-every needs --trajectory");
  if (frameEvery !== undefined) requireWhole({ "frame-every": frameEvery }, 1);
  if (!file || !(Number.isInteger(steps) && steps >= 0)) return await sim.run(steps, { ...options, ...monitor });
  if (/[/\\]/.test(file)) {
    throw new InputError(`--trajectory names a file in the output folder: drop the path from ${file}`);
  }
  const frame = trajectory(await path(file), { overwrite: true });
  if (!frameEvery) {
    const { columns, rows, keys, units } = await sim.run(steps, {
      ...options,
      observe: { ...options.observe, frame },
      ...monitor,
    });
    return new Table(columns.slice(0, -1), rows as readonly Row<O>[], keys, units);
  }

  const first = sim.step;
  const last = first + steps;
  const logs: Table<Row<O>>[] = [];
  const joined = (): Table<Row<O>> =>
    new Table(logs[0].columns, logs.flatMap(({ rows }) => rows), logs[0].keys, logs[0].units);
  const inOneBar = barOver(steps, monitor);
  if (options.initial) await sim.measure({ frame });
  do {
    const length = Math.min(frameEvery - sim.step % frameEvery, last - sim.step);
    const own = { ...options, initial: options.initial && logs.length === 0, ...inOneBar(sim.step - first) };
    logs.push(
      await sim.run(length, own).catch((error) => {
        if (error.log instanceof Table) {
          logs.push(error.log);
          Object.defineProperty(error, "log", { value: joined() });
        }
        throw error;
      }),
    );
    if (length > 0 && sim.step % frameEvery === 0 && !monitor.signal.aborted) await sim.measure({ frame });
  } while (sim.step < last && !monitor.signal.aborted);
  return joined();
}
