/**
 * Frees the simulations that a notebook can no longer reach, such as those of a cell that was run again. The garbage
 * collector does not see GPU memory and so feels no need to run.
 */
import type { Workspace } from "../../gpu/workspace.ts";
import { afterEachCell } from "./kernel.ts";

const tracked = new Set<{ owner: WeakRef<Disposable>; workspace: Workspace }>();
/** The kernel holds on to every cell's result for good, so the collector can say nothing about these. */
const results = new Set<Disposable>();
let started = false, pending = false;

export function track(owner: Disposable, workspace: Workspace): void {
  if (!started) afterEachCell(sweep);
  started = pending = true;
  tracked.add({ owner: new WeakRef(owner), workspace });
}

function sweep(result: unknown): void {
  for (const entry of tracked) {
    if (entry.workspace.bytes === 0) tracked.delete(entry);
    else if (typeof result === "object" && entry.owner.deref() === result) results.add(result as Disposable);
  }
  // In a later task, since a weak reference holds its target until the present one ends.
  if (pending && tracked.size > 1) setTimeout(collect);
  pending = false;
}

function collect(): void {
  const { getBuiltinModule } = globalThis.process;
  getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  getBuiltinModule("node:vm").runInNewContext("gc")();
  const named = results.size > 0 ? reachable() : results;
  for (const { owner, workspace } of tracked) {
    const sim = owner.deref();
    if (!sim) workspace[Symbol.dispose]();
    else if (!named.has(sim) && results.delete(sim)) sim[Symbol.dispose]();
  }
}

/** All objects to which the notebook's variables lead, through properties, lists, maps and sets. */
function reachable(): Set<unknown> {
  const session = new (globalThis.process.getBuiltinModule("node:inspector").Session)(),
    found = new Set<unknown>([globalThis]);
  session.connect();
  session.post("Runtime.globalLexicalScopeNames", (_, { names }) => {
    for (const name of names) {
      try {
        found.add(globalThis.eval(name));
      } catch { /* Its declaration failed, so it holds nothing. */ }
    }
  });
  session.disconnect();
  // Should the inspector not answer, nothing is freed.
  if (found.size === 1) return results;
  for (const value of found) {
    // A log may have a million rows, and holds no simulation.
    if (typeof value !== "object" || !value || ArrayBuffer.isView(value) || value.constructor?.name === "Table") {
      continue;
    }
    const entries = value instanceof Map || value instanceof Set ? [...value.keys(), ...value.values()] : [];
    const properties = Object.values(Object.getOwnPropertyDescriptors(value)).map((property) => property.value);
    for (const entry of [...entries, ...properties]) if (typeof entry === "object") found.add(entry);
  }
  return found;
}
