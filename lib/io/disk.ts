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

export async function sizeOf(path: string): Promise<number> {
  try {
    return (await Deno.stat(path)).size;
  } catch (cause) {
    throw refusal("read", path, cause);
  }
}

/** A text file's lines, many at a time, since an await for each would cost more than parsing it. */
export async function* readLines(path: string): AsyncGenerator<string[]> {
  let rest = "";
  try {
    for await (const text of (await Deno.open(path)).readable.pipeThrough(new TextDecoderStream())) {
      // A carriage return at the very end waits for the next piece, which may begin with its line feed.
      const lines = text.split(/\r\n|\r(?!$)|\n/);
      if (rest.endsWith("\r") && !text.startsWith("\n")) lines.unshift("");
      lines[0] = rest + lines[0];
      rest = lines.pop()!;
      yield lines;
    }
  } catch (cause) {
    throw refusal("read", path, cause);
  }
  if (rest) yield [rest];
}

/** What a file holds, or a function that has another program write it. */
export type Contents = string | Uint8Array | ((path: string) => Promise<void>);

/** Writes beside the file and then renames, so that a failed write leaves an earlier version whole. */
export async function writeWhole(path: string, contents: Contents): Promise<void> {
  const partial = `${path}.${crypto.randomUUID().slice(0, 8)}.partial`;
  try {
    if (typeof contents === "function") await contents(partial);
    else await Deno.writeFile(partial, typeof contents === "string" ? new TextEncoder().encode(contents) : contents);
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
