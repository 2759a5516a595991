/** The only place where the library touches files. */
import { InputError } from "../../kernels/core/errors.ts";

function refusal(verb: string, path: string, cause: unknown): InputError {
  return new InputError(`cannot ${verb} ${path}: ${(cause as Error).message.replace(/ \(os error.*/, "")}`, { cause });
}

export async function readText(path: string): Promise<string> {
  try {
    return new TextDecoder().decode(await Deno.readFile(path));
  } catch (cause) {
    throw refusal("read", path, cause);
  }
}

/** Writes beside the file and then renames, so that a failed write leaves an earlier version whole. */
export async function writeWhole(path: string, contents: string | Uint8Array): Promise<void> {
  const partial = `${path}.${crypto.randomUUID().slice(0, 8)}.partial`;
  try {
    await Deno.writeFile(partial, typeof contents === "string" ? new TextEncoder().encode(contents) : contents);
    await Deno.rename(partial, path);
  } catch (cause) {
    await Deno.remove(partial).catch(() => {});
    throw refusal("write", path, cause);
  }
}

/** Makes a folder if need be, and says whether it is empty. */
export async function ensureFolder(path: string): Promise<boolean> {
  try {
    await Deno.mkdir(path, { recursive: true });
    return (await Array.fromAsync(Deno.readDir(path))).length === 0;
  } catch (cause) {
    throw refusal("make the folder", path, cause);
  }
}
