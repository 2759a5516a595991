/** A sweep as a Slurm job array, with a task for each batch. */
import { join, resolve } from "node:path";
import { InputError } from "../../../kernels/core/errors.ts";
import { crc32 } from "../../data/checksum.ts";
import { writeWhole } from "../../io/disk.ts";
import type { Plan } from "./plan.ts";

/** How long before its time limit a task is told to save and requeue itself. */
const WARNING_SECONDS = 60;

export interface Request {
  readonly partition?: string;
  readonly timeLimit?: string;
  readonly gpus: string;
  /** Further arguments for sbatch, which go last and so override the others. */
  readonly more: readonly string[];
}

/** Between single quotes the shell expands nothing. */
const word = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** `program` starts the experiment, and `flags` are for every batch. No user's text stands outside quotes. */
export function jobScript(plan: Plan, program: readonly string[], flags: readonly string[]): string {
  return `#!/bin/sh
# One batch of a kickdrift sweep. Run the sweep's command again to submit the batches that are left.
sweep=${word(resolve(plan.folder))}
batch=$sweep/batches/$SLURM_ARRAY_TASK_ID
set -- ${program.map(word).join(" ")}
[ -n "\${XDG_RUNTIME_DIR:-}" ] || export NODEVICE_SELECT=1

"$@" --options "$batch.json" --out "$batch" --resume ${flags.map(word).join(" ")} &
run=$!
# USR1 warns of the time limit. On either signal the run saves a checkpoint, for which this script must wait.
trap 'late=1; kill -TERM $run' USR1
trap 'kill -TERM $run' TERM
while wait $run; status=$?; kill -0 $run 2>/dev/null; do :; done

# The last batch to finish finds all the others there.
[ $status = 0 ] && exec "$@" sweep --merge --out "$sweep"
[ -n "\${late:-}" ] && [ $status -gt 128 ] && scontrol requeue "\${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
exit $status
`;
}

/** As in 0-3,7. */
function ranges(indices: readonly number[]): string {
  const firsts = indices.filter((index, at) => indices[at - 1] !== index - 1);
  const lasts = indices.filter((index, at) => indices[at + 1] !== index + 1);
  return firsts.map((first, at) => first === lasts[at] ? first : `${first}-${lasts[at]}`).join(",");
}

async function ask(program: string, args: string[]): Promise<string> {
  const output = await Promise.try(() => new Deno.Command(program, { args, stdin: "null" }).output()).catch((cause) => {
    throw new InputError(
      `cannot start ${program} (${cause.message}): use --slurm on a machine that submits Slurm jobs`,
    );
  });
  const [printed, complaint] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes).trim());
  // With --wait, sbatch also fails if a task does.
  if (!output.success && !printed) throw new InputError(`${program} failed: ${complaint}`);
  return printed;
}

/** Submits those of `batches` that are not in the queue already, and says what it did. */
export async function submit(
  plan: Plan,
  batches: readonly number[],
  script: string,
  request: Request,
): Promise<string> {
  const folder = resolve(plan.folder), path = join(folder, "job.sh");
  const name = `${plan.record.experiment.replace(/\W/g, "_")}-${crc32(folder).toString(16)}`;
  const queued = new Set(
    (await ask("squeue", ["--me", "--noheader", "--array", `--name=${name}`, "--format=%K"])).split("\n"),
  );
  const wanted = batches.filter((index) => !queued.has(String(index)));
  const waiting = wanted.length < batches.length ? `${batches.length - wanted.length} are in the queue already` : "";
  if (wanted.length === 0) return `Nothing was submitted: ${waiting}`;

  await writeWhole(path, script);
  const { partition, timeLimit, gpus, more } = request;
  // Slurm reads % in a log's name as a field, and no field at all in a name with a backslash.
  const log = folder.includes("\\") ? [] : [`--output=${folder.replaceAll("%", "%%")}/batches/%a.log`];
  const job = await ask("sbatch", [
    ...["--parsable", `--job-name=${name}`, `--array=${ranges(wanted)}`, ...log, "--open-mode=append"],
    ...["--nodes=1", "--ntasks=1", "--requeue", `--signal=B:USR1@${WARNING_SECONDS}`],
    ...partition ? [`--partition=${partition}`] : [],
    ...timeLimit ? [`--time=${timeLimit}`] : [],
    ...gpus === "0" || more.some((flag) => /^(--gres|--gpus|-G)/.test(flag)) ? [] : [`--gres=gpu:${gpus}`],
    ...more,
    path,
  ]);
  return [`Submitted job ${job.split(";")[0]} for batches ${ranges(wanted)}`, waiting].filter(Boolean).join("; ");
}
