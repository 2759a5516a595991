/**
 * A live view in a cell. Deno's kernel takes no messages from the notebook while a cell runs, so the controls talk to it
 * over a socket of their own. Until a browser has reached that, which one on another computer cannot, the picture and
 * plots come as ordinary output.
 */
import { dataUrl, literal, markup, type MediaBundle, PLAIN } from "../../figures/html.ts";
import { type Picture, shown } from "../../figures/picture.ts";
import { encodePng } from "../../figures/png.ts";
import { Output } from "../notebook/kernel.ts";
import { PANEL } from "./panel.ts";
import type { Readout, ViewUpdate } from "./screen.ts";
import { connecting, ServedScreen } from "./server.ts";

const NOTHING = { "text/plain": "", "text/html": "<span></span>" };

export class NotebookScreen extends ServedScreen {
  readonly #panel = new Output();
  readonly #still = new Output();
  readonly #readouts = new Map<string, Readout>();
  #last: ViewUpdate = {};
  #stillShown = false;

  constructor(port?: number) {
    super("kickdrift", port);
    const name = `view-${crypto.randomUUID()}`;
    // A notebook may run the script before it has put the output on the page.
    const html = markup`<div class="${name}" hidden>${PANEL}</div><script type="module">
const find = () => document.querySelector(${literal(`.${name}`)});
for (let tries = 0; !find() && tries < 600; tries++) await new Promise((wake) => setTimeout(wake, 100));
if (find() && ["localhost", "127.0.0.1"].includes(location.hostname)) ${
      connecting(markup`find()`, literal(this.address))
    }
</script>`;
    this.#panel.update(() => ({ "text/plain": "", "text/html": html.text }));
  }

  override get ready(): boolean {
    return this.connected ? super.ready : !this.#still.settled;
  }

  override async send(update: ViewUpdate): Promise<void> {
    this.#last = { ...this.#last, ...update };
    for (const readout of update.readouts ?? []) {
      this.#readouts.set(readout.name, { ...this.#readouts.get(readout.name), ...readout });
    }
    if (this.connected && this.#stillShown) this.#still.update(() => NOTHING);
    if (!this.connected && this.#last.picture) {
      // Made here, so that its time counts as the view's.
      const bundle = await this.#bundle();
      this.#still.update(() => bundle);
    }
    this.#stillShown = !this.connected;
    await super.send(update);
  }

  async #bundle(): Promise<MediaBundle> {
    const { picture, status, controls } = this.#last;
    const png = await encodePng(await shown(picture as Picture), 1);
    const plots = [...this.#readouts.values()].map(({ name, text, unit, svg }) => {
      const source = svg && dataUrl("image/svg+xml", new TextEncoder().encode(svg));
      return markup`<div>${name} = ${text}${unit && ` ${unit}`}</div>${
        source && markup`<img alt="A plot of ${name}" src="${source}">`
      }`;
    });
    const html =
      markup`<div class="kd-figure ${PLAIN}" style="display:flex;flex-wrap:wrap;gap:1em;align-items:flex-start">
      <div><img alt="Picture" src="${
        dataUrl("image/png", png)
      }"><div>${status}</div><div>${controls?.message}</div></div>
      <div>${plots}</div></div>`;
    return { "text/plain": status, "image/png": png.toBase64(), "text/html": html.text };
  }

  /** Leaves the last picture in the cell, and takes the address out of it. */
  override async [Symbol.asyncDispose](): Promise<void> {
    this.#panel.update(() => NOTHING);
    if (this.#last.picture) this.#still.update(() => this.#bundle());
    await Promise.all([this.#panel.settled, this.#still.settled]);
    await super[Symbol.asyncDispose]();
  }
}
