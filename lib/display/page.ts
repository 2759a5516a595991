/** Stand-alone HTML pages, which need no network. */
import { Table } from "../data/table.ts";
import { Figure, figureHtml } from "../figures/figure.ts";
import { DISPLAY, Markup, markup } from "../figures/html.ts";
import { Movie } from "./movie.ts";
import { Picture } from "../figures/picture.ts";
import { tableHtml } from "../data/table_view.ts";

const STYLE = `
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: white; max-width: 1400px; margin: 2em auto; padding: 0 1em }
h2 { border-bottom: 1px solid #ddd; margin-top: 1.5em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.15em 0.8em; text-align: right; vertical-align: top }
thead { border-bottom: 1px solid #333 }
tbody tr:nth-child(even), pre { background: #f5f5f5 }
pre { padding: 0.8em }
section { display: flex; flex-wrap: wrap; gap: 1em; align-items: flex-start; margin-bottom: 1em }
section > * { max-width: 100%; overflow-x: auto }`;

/** What a page can hold. */
export type Showable = Figure | Picture | Movie | Table<object>;

export const isShowable = (value: unknown): value is Showable =>
  [Figure, Picture, Movie, Table].some((kind) => value instanceof kind);

export async function htmlOf(value: Showable): Promise<Markup> {
  if (value instanceof Table) return tableHtml(value);
  if (value instanceof Figure) return figureHtml(await value.svg(), value.plotly(), markup`globalThis.Plotly`);
  const { "text/html": html, "image/png": png } = await value[DISPLAY]() as Record<string, string>;
  return html ? new Markup(html) : markup`<img alt="Picture" src="data:image/png;base64,${new Markup(png)}">`;
}

/** A literal specifier would make everyone who imports the library download these 5 MB. */
async function plotlyScript(): Promise<Markup> {
  const url = import.meta.url.replace(/page(?=\.[jt]s$)/, "plotly_bundle");
  const { default: bundle }: typeof import("./plotly_bundle.ts") = await import(url);
  return markup`<script>${new Markup(bundle)}</script>`;
}

export async function page(title: string, body: Markup): Promise<string> {
  const library = body.text.includes("<script") && await plotlyScript().catch((error) => {
    console.warn(`plotly.js could not be loaded, so the page has static figures only: ${error.message}`);
    return undefined;
  });
  return markup`<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<title>${title}</title><style>${new Markup(STYLE)}</style></head>
<body>
${body}
${library}
</body>
</html>
`.text;
}
