import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../../../shared/reference/", import.meta.url));

/** Results from other programs lie in a folder beside the checkout. Tests that need them are ignored without it. */
export const hasReference = existsSync(ROOT);

export const referencePath = (path) => ROOT + path;
export const referenceJson = (path) => JSON.parse(Deno.readTextFileSync(referencePath(path)));
export const referenceTest = (name, fn) => Deno.test({ name, ignore: !hasReference, fn });
