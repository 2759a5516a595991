/** The manual's pages, taken apart into code blocks and prose. */
import { readdirSync } from "node:fs";
import { PROJECT } from "../support/task.ts";

const FENCED = /^ *```(.*)\n([^]*?)^ *```$/gm;

function read(path) {
  const text = Deno.readTextFileSync(PROJECT + path);
  const blocks = [...text.matchAll(FENCED)].map(({ 1: language, 2: code, index }) => (
    { language, code, line: text.slice(0, index).split("\n").length }
  ));
  const prose = text.replace(FENCED, "");
  const spans = [...prose.matchAll(/(`+)([^]+?)\1/g)].map(([, , span]) => span.replace(/\s+/g, " ").trim());
  return { path, text, blocks, prose, spans };
}

const docs = readdirSync(`${PROJECT}docs`).filter((name) => name.endsWith(".md")).sort();
export const PAGES = ["README.md", "CHANGELOG.md", ...docs.map((name) => `docs/${name}`)].map(read);

/** A task's command line: its name, its own flags, and what follows them, which is a comment or goes to `sbatch`. */
export const TASK_LINE = /^(?:\.\/run|deno task) ([a-z:]+)(?= |$)(.*?)((?: -- | +#).*)?$/gm;

export const unwrapped = (code) => code.replace(/\\\n */g, "");
