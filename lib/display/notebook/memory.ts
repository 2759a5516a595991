/**
 * Frees the simulations that a notebook can no longer reach, such as those of a cell that was run again. The garbage
 * collector does not see GPU memory and so feels no need to run.
 */
import { KickdriftError } from "../../../kernels/core/errors.ts";
import { Table } from "../../data/table.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import { afterEachCell } from "./kernel.ts";

const tracked = new Set<{ owner: WeakRef<Disposable>; workspace: Workspace }>();
/** The kernel holds on to every cell's result for good, so the collector can say nothing about these. */
const results = new Set<Disposable>();
// A collection takes tens of milliseconds, which a loop over many small simulations would feel.
const PAUSE_MS = 1000;
let started = false, pending = false, collected = 0;

export function track(owner: Disposable, workspace: Workspace): void {
  if (!started) afterEachCell(sweep);
  started = pending = true;
  tracked.add({ owner: new WeakRef(owner), workspace });
  // A cell that keeps failing never gets as far as `sweep`.
  if (tracked.size > 1 && performance.now() - collected > PAUSE_MS) setTimeout(collect);
}

function sweep(result: unknown): void {
  for (const entry of tracked) {
    if (entry.workspace.bytes === 0) tracked.delete(entry);
    else if (typeof result === "object" && entry.owner.deref() === result) results.add(result as Disposable);
  }
  // In a later task, since a weak reference holds its target until the present one ends.
  if (pending && tracked.size > 1) setTimeout(() => (collect(), releaseResults().catch(console.error)));
  pending = false;
}

function collect(): void {
  const { getBuiltinModule } = globalThis.process;
  getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  getBuiltinModule("node:vm").runInNewContext("gc")();
  for (const { owner, workspace } of tracked) if (!owner.deref()) workspace[Symbol.dispose]();
  collected = performance.now();
}

async function releaseResults(): Promise<void> {
  if (results.size === 0) return;
  const names = await variableNames();
  for (const sim of results.difference(reachable(names))) results.delete(sim), sim[Symbol.dispose]();
}

/** Call it from a timer: the inspector also runs the cells, and Deno aborts if it is used from within one. */
function variableNames(): Promise<string[]> {
  const session = new (globalThis.process.getBuiltinModule("node:inspector").Session)();
  session.connect();
  return new Promise((resolve, reject) =>
    session.post("Runtime.globalLexicalScopeNames", (error, answer) =>
      setTimeout(() => {
        session.disconnect();
        if (error) reject(error);
        else resolve(answer.names);
      }))
  );
}

/** All objects to which the notebook's variables lead, through properties, lists, maps and sets. */
function reachable(names: readonly string[]): Set<unknown> {
  const found = new Set<unknown>([globalThis]);
  for (const name of names) {
    try {
      found.add(globalThis.eval(name));
    } catch { /* Its declaration failed, so it holds nothing. */ }
  }
  for (const value of found) {
    // A log may have a million rows, and holds no simulation.
    if (typeof value !== "object" || !value || ArrayBuffer.isView(value) || value instanceof Table) continue;
    const entries = Array.isArray(value) || value instanceof Map || value instanceof Set
      ? value.values()
      : Object.values(Object.getOwnPropertyDescriptors(value)).map((property) => property.value);
    for (const entry of entries) if (typeof entry === "object") found.add(entry);
    if (value instanceof Map) found.add([...value.keys()]);
  }
  return found;
}

/** The kernel also keeps every uncaught error, whose stack trace would keep the simulation that threw it. */
export function dropTrace(error: unknown): void {
  if (error instanceof KickdriftError) error.stack = `${error.name}: ${error.message}`;
}
