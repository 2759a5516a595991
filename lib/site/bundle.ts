/**
 * Turns TypeScript that uses the library into one ES module for browsers. The library is the same there, but for the
 * few modules in `STAND_INS`.
 */
import { cpSync, globSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { transform } from "npm:esbuild@0.28.2";
import { InputError } from "../../kernels/core/errors.ts";

/** The modules that touch files, the terminal or the kernel, and those of lib/browser that take their places. */
const STAND_INS: Record<string, string> = {
  "io/local_files.ts": "local_files.ts",
  "io/gzip.ts": "zlib.ts",
  "data/checksum.ts": "checksum.ts",
  "figures/static/print.ts": "print.ts",
  "display/live/open_screen.ts": "open_screen.ts",
  "display/notebook/present.ts": "present.ts",
  "cli/experiment.ts": "experiment.ts",
  "node:zlib": "zlib.ts",
  "node:buffer": "buffer.ts",
  "npm:zod@4.6.7": "zod.ts",
  "npm:@zip.js/zip.js@2.25.1/lib/zip-core-native.js": "zip.ts",
};

/** Modules are replaced by their URLs, so links among the folders are followed to give each module only one. */
export const realUrl = (path: string | URL): string => pathToFileURL(Deno.realPathSync(path)).href;

const HERE = realUrl(new URL(import.meta.url));

/** The URL of a file, from the library's root. */
export const inLibrary = (path: string): string => new URL(`../../${path}`, HERE).href;

/** Code that imports the library by its package name, where it gave a path to mod.ts. */
export function importingByName(code: string): string {
  return code.replace(/(?<=from )(["'])[^"']*\bmod\.ts\1/g, '"@kickdrift/kickdrift"');
}

const FOLDERS = ["lib/", "kernels/"];

/**
 * What a minifier cannot do for a module of the library. It leaves the text of shaders alone, whose plain comments and indents
 * go here. And it keeps either all names or none, so each class is told its own, which messages and facts show.
 */
function trimmed(source: string): string {
  const named = source.replace(/^(?:export )?(?:abstract )?class (\w+)\b.*\{(?=\}?$)/gm, '$& static name = "$1";');
  return named.includes("wgsl`") ? named.replace(/^ *\/\/[^`$\n]*\n|^ +/gm, "") : named;
}

/**
 * A bundler leaves out an unused module only if its package.json allows that. The checkout's own would also speak for the
 * user's scripts, so the library is copied to a package of its own. Gives the URL of that.
 */
function copyInto(folder: string): string {
  const copy = `${folder}/kickdrift/`;
  for (const part of FOLDERS) cpSync(new URL(inLibrary(part)), copy + part, { recursive: true });
  for (const file of globSync("**/*.ts", { cwd: copy })) {
    Deno.writeTextFileSync(copy + file, trimmed(Deno.readTextFileSync(copy + file)));
  }
  Deno.writeTextFileSync(`${copy}package.json`, JSON.stringify({ type: "module", sideEffects: false }));
  return pathToFileURL(copy).href;
}

/**
 * Gives `work` the arguments that have Deno load some `modules` in turn, with the stand-ins. `more` replaces some of
 * those, and `copied` is for the bundler.
 */
export async function withStandIns<T>(
  modules: readonly string[],
  work: (args: string[], folder: string) => Promise<T>,
  { more = {}, copied = false }: { more?: Record<string, string>; copied?: boolean },
): Promise<T> {
  const folder = await Deno.makeTempDir({ prefix: "kickdrift-" });
  try {
    const root = copied ? copyInto(await Deno.realPath(folder)) : inLibrary("");
    const imports: Record<string, string> = { "@kickdrift/kickdrift": inLibrary("mod.ts") };
    for (const part of FOLDERS) imports[inLibrary(part)] = root + part;
    for (const [from, to] of Object.entries({ ...STAND_INS, ...more })) {
      for (const base of [inLibrary(""), root]) imports[new URL(from, `${base}lib/`).href] = `${root}lib/browser/${to}`;
    }
    await Deno.writeTextFile(`${folder}/deno.json`, JSON.stringify({ imports, lock: false }));
    for (const [at, source] of modules.entries()) await Deno.writeTextFile(`${folder}/${at}.ts`, source);
    await Deno.writeTextFile(`${folder}/entry.ts`, modules.map((_, at) => `export * from "./${at}.ts";`).join("\n"));
    return await work(["--config", `${folder}/deno.json`, `${folder}/entry.ts`], folder);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

/** Gives what a subcommand of Deno prints. An error says that we cannot do `what`. */
export async function runDenoTool(args: string[], what: string): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, env: { NO_COLOR: "1" } })
    .output();
  if (!success) throw new InputError(`cannot ${what}:\n${new TextDecoder().decode(stderr).trim()}`);
  return new TextDecoder().decode(stdout);
}

async function denoBundle(args: string[], folder: string): Promise<string> {
  const output = `${folder}/bundle.js`;
  // Unless it minifies, it names each module by its path on this computer.
  const flags = ["bundle", "--quiet", "--platform", "browser", "--minify", "--output", output];
  await runDenoTool([...flags, ...args], "bundle the script");
  return await Deno.readTextFile(output);
}

export async function bundle(...modules: string[]): Promise<string> {
  const polyfills = `import { addPolyfills } from "${inLibrary("lib/browser/polyfills.ts")}";\naddPolyfills();`;
  const joined = await withStandIns([polyfills, ...modules], denoBundle, { copied: true });
  const builtIn = joined.match(/\b(?:from|import)"(node:[\w/]+)"/)?.[1];
  if (builtIn) {
    throw new InputError(
      `a browser has no ${builtIn}: take it out of the script, and import the library from ${inLibrary("mod.ts")}`,
    );
  }
  // Deno's bundler leaves `using` as it is, which Safari cannot parse.
  return (await transform(joined, { format: "esm", target: "es2022", minify: true, charset: "utf8" })).code;
}

/** All of the library. */
export const bundleLibrary = (): Promise<string> => bundle(`export * from "${inLibrary("mod.ts")}";`);

/** A script as it is if it is JavaScript too, and otherwise without its types, which also drops its comments. */
export async function javaScriptOf(source: string, path: string): Promise<string> {
  try {
    return await transform(source, { loader: "js" }).then(
      () => source,
      async () => (await transform(source, { loader: "ts", charset: "utf8" })).code,
    );
  } catch (cause) {
    throw new InputError(`cannot read ${path}: ${(cause as Error).message}`, { cause });
  }
}
