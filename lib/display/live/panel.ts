/**
 * The picture, controls and plots of a live view, in a browser. A page calls `mountPanel`, and a terminal or a notebook
 * sends its text, so it may use nothing from outside itself.
 */
import { Markup, markup, PLAIN } from "../../figures/html.ts";
import { NOTEBOOK_THEME } from "../../figures/theme.ts";
import type { PageElement } from "./dom.ts";
import type { ViewCommand, ViewUpdate } from "./screen.ts";

const STYLE = `
.kd-panel { display: flex; flex-wrap: wrap; gap: 1em 1.5em; align-items: flex-start; margin: 0 0 1em; font: 14px/1.4 system-ui, sans-serif }
.kd-panel [hidden] { display: none !important }
.kd-panel > div { flex: 1 1 290px; min-width: 0; display: grid; gap: 0.6em; grid-template-columns: minmax(0, 1fr) }
.kd-panel > .kd-view { flex-grow: 4; max-width: min(640px, 80vh) }
.kd-panel canvas { width: 100%; border-radius: 6px; background: white; cursor: grab; touch-action: pan-y }
.kd-row { display: flex; flex-wrap: wrap; gap: 0.4em; align-items: center }
.kd-panel button, .kd-panel select { font: inherit; color: inherit; background: #8882; border: 1px solid #8886; border-radius: 6px; padding: 0.35em 0.7em; max-width: 100% }
.kd-panel option { color: black }
.kd-panel :disabled { opacity: 0.5 }
.kd-sliders { display: grid; grid-template-columns: fit-content(40%) minmax(0, 1fr) 4.5em; gap: 0.5em; align-items: center; overflow-wrap: anywhere }
.kd-sliders label { display: contents }
.kd-sliders input { min-height: 1.8em; margin: 0 }
.kd-bar { flex: 1; max-width: 14em; height: 0.8em; border-radius: 2px }
.kd-status { opacity: 0.7 }
.kd-status, .kd-panel output { font-variant-numeric: tabular-nums }
.kd-message { color: #d9482b; overflow-wrap: anywhere }
.kd-readouts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(280px, 100%), 1fr)); gap: 0.6em }
.kd-readouts figure { margin: 0; overflow-wrap: anywhere }
.kd-readouts img { display: block; width: 100%; max-width: 440px }
${NOTEBOOK_THEME}`;

export const PANEL: Markup = markup`<style>${new Markup(STYLE)}</style>
<div class="kd-panel ${PLAIN}">
  <div class="kd-view">
    <canvas tabindex="0" aria-label="The simulation. Drag or use the arrow keys to turn it."></canvas>
    <div class="kd-row kd-scale" hidden><span></span><span></span><span class="kd-bar"></span><span></span></div>
    <div class="kd-status">Starting…</div>
  </div>
  <div>
    <div class="kd-row">
      <button class="kd-pause">Pause</button><button class="kd-reset">Reset</button><button class="kd-stop">Stop</button>
      <button class="kd-in" aria-label="Zoom in">+</button><button class="kd-out" aria-label="Zoom out">−</button>
      <select class="kd-every" aria-label="Pace"></select><select class="kd-system" aria-label="System"></select>
    </div>
    <div class="kd-sliders"></div>
    <div class="kd-message" role="alert" hidden></div>
    <div class="kd-readouts kd-figure"></div>
  </div>
</div>`;

/** Brings the {@linkcode PANEL} in `root` to life, and returns what shows an update. `draw` puts a picture on its canvas. */
export function mountPanel<Image>(
  root: PageElement,
  send: (command: ViewCommand) => void,
  draw: (canvas: PageElement, picture: Image) => void | Promise<void>,
): (update: ViewUpdate<Image>) => Promise<void> {
  const part = (name: string): PageElement => root.querySelector(`.kd-${name}`);
  const canvas = root.querySelector("canvas");
  const make = (tag: string, properties: object, ...children: (PageElement | string)[]): PageElement => {
    const element = Object.assign(root.ownerDocument.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const short = (value: number): string => String(Number(value.toPrecision(3)));
  const zoom = (value: number): void => send({ kind: "zoom", value });
  const turn = (right: number, down: number): void => send({ kind: "turn", azimuth: -right, elevation: down });
  const figures = new Map<string, PageElement>();
  let shown: ViewUpdate["controls"];
  let grip: number[] | undefined;

  part("pause").addEventListener("click", () => send({ kind: "pause", paused: !shown?.paused }));
  for (const kind of ["reset", "stop"] as const) part(kind).addEventListener("click", () => send({ kind }));
  for (const kind of ["every", "system"] as const) {
    part(kind).addEventListener("change", () => send({ kind, value: Number(part(kind).value) }));
  }
  part("in").addEventListener("click", () => zoom(1.25));
  part("out").addEventListener("click", () => zoom(0.8));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(2 ** Math.max(Math.min(-event.deltaY / 400, 0.5), -0.5));
  }, { passive: false });
  canvas.addEventListener("pointerdown", ({ pointerId, clientX, clientY }) => {
    canvas.setPointerCapture(pointerId);
    grip = [clientX, clientY];
  });
  canvas.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!grip) return;
    const degrees = 180 / canvas.clientWidth;
    turn(degrees * (clientX - grip[0]), degrees * (clientY - grip[1]));
    grip = [clientX, clientY];
  });
  for (const end of ["pointerup", "pointercancel"]) canvas.addEventListener(end, () => grip = undefined);
  canvas.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] }[event.key];
    if (!way) return;
    event.preventDefault();
    turn(way[0], way[1]);
  });

  function build({ sliders, systems, every }: NonNullable<ViewUpdate["controls"]>): void {
    part("sliders").replaceChildren(...sliders.map(({ name, value, range: [min, max] }) => {
      const input = make("input", { type: "range", name, ariaLabel: name, min, max, step: "any", value });
      const output = make("output", {}, short(value));
      input.addEventListener("input", () => {
        output.textContent = short(Number(input.value));
        send({ kind: "knob", name, value: Number(input.value) });
      });
      return make("label", {}, make("span", {}, name), input, output);
    }));
    const paces = [...new Set([1, 3, 10, 30, 100, 300, 1000, every || 1])].sort((a, b) => a - b);
    part("every").replaceChildren(
      ...paces.map((value) => make("option", { value }, `${value} step${value > 1 ? "s" : ""} a picture`)),
      make("option", { value: 0 }, "Full speed"),
    );
    part("system").replaceChildren(...systems.map((name, value) => make("option", { value }, name)));
    part("every").hidden = every === undefined;
    part("system").hidden = systems.length < 2;
    part("readouts").replaceChildren();
    figures.clear();
  }

  function showControls(controls: NonNullable<ViewUpdate["controls"]>): void {
    if (controls.subject !== shown?.subject) build(controls);
    shown = controls;
    part("pause").textContent = controls.paused ? "Play" : "Pause";
    part("reset").hidden = part("stop").hidden = !controls.steerable;
    part("every").value = String(controls.every);
    part("system").value = String(controls.system);
    part("message").textContent = controls.message;
    part("message").hidden = !controls.message;
    for (const control of root.querySelectorAll("button, select, input")) control.disabled = controls.ended;
    // A slider that is being dragged is ahead of what comes back, unless its value was refused.
    root.querySelectorAll("input").forEach((input, at) => {
      if (input === root.ownerDocument.activeElement && !controls.message) return;
      input.value = String(controls.sliders[at].value);
      root.querySelectorAll(".kd-sliders output")[at].textContent = short(controls.sliders[at].value);
    });
  }

  async function showPicture(picture: Image, scale: ViewUpdate["scale"]): Promise<void> {
    await draw(canvas, picture);
    part("scale").hidden = !scale;
    if (!scale) return;
    const [name, low, bar, high] = part("scale").querySelectorAll("span");
    name.textContent = `${scale.name}:`;
    [low.textContent, high.textContent] = scale.ends;
    bar.style.background = `linear-gradient(90deg, ${scale.colors})`;
  }

  return async ({ controls, status, picture, scale, readouts = [] }) => {
    if (controls) showControls(controls);
    if (status) part("status").textContent = status;
    for (const { name, text, unit, svg } of readouts) {
      if (!figures.has(name)) {
        const caption = make("figcaption", {}, `${name} = `, make("output", { name }), ` ${unit ?? ""}`);
        figures.set(name, make("figure", {}, caption, make("img", { alt: `A plot of ${name}`, hidden: true })));
        part("readouts").append(figures.get(name)!);
      }
      figures.get(name)!.querySelector("output").textContent = text;
      const src = svg && `data:image/svg+xml,${encodeURIComponent(svg)}`;
      if (src) Object.assign(figures.get(name)!.querySelector("img"), { src, hidden: false });
    }
    if (picture) await showPicture(picture, scale);
  };
}

/** Shows in `root` the view that is served at `address`. It too is sent as text, and is handed `mountPanel`. */
export function connectPanel(root: PageElement, address: string, mount: typeof mountPanel): void {
  const socket = new WebSocket(address.replace(/^http/, "ws"));
  const send = (command: ViewCommand): void => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
  };
  const show = mount<string>(root, send, async (canvas, src) => {
    const image = Object.assign(root.ownerDocument.createElement("img"), { src });
    await image.decode();
    Object.assign(canvas, { width: image.width, height: image.height }).getContext("2d").drawImage(image, 0, 0);
  });
  socket.onmessage = async ({ data }) => {
    const update = JSON.parse(data);
    root.hidden = false;
    await show(update).catch(console.error);
    // A hidden tab gets no animation frames, and so asks for no pictures.
    if (update.status) Reflect.get(globalThis, "requestAnimationFrame")(() => send({ kind: "ready" }));
  };
  socket.onclose = () => {
    root.querySelector(".kd-status").append(" · ended");
    for (const control of root.querySelectorAll("button, select, input")) control.disabled = true;
  };
}
