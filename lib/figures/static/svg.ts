/** The static image of a chart, for paper and for viewers that run no scripts. Plotly cannot draw without a browser. */
import { brief } from "../../../kernels/core/errors.ts";
import type { Camera } from "../../../kernels/render/camera.ts";
import {
  type Chart,
  type Cloud,
  type Heat,
  type Isosurface,
  type Panels,
  type Plate,
  sizeOf,
  type Trace,
} from "../chart.ts";
import { barLength } from "../scale_bar.ts";
import { CATEGORIES } from "../colors.ts";
import { dataUrl, Markup, markup } from "../html.ts";
import { type Picture, SMALL } from "../picture.ts";
import { encodePng } from "../png.ts";
import { toScale } from "../plotly.ts";
import { DARK_RULES } from "../theme.ts";
import { axisOf, colorBar, framed, pageOf, text } from "./axes.ts";
import { curvesSvg, legend, legendWidth } from "./curves.ts";
import { cameraFor, heatPicture, spacePicture } from "./raster.ts";

const BAR_WIDTH = 110;
/** A scene of up to this many pixels a side is drawn at twice the size, and halved. */
const MOST_HALVED = 1200;

export interface Medium {
  /** Whether it follows the theme of a screen. */
  readonly themed: boolean;
  /** The pixels of a scene in three dimensions to each of the figure's. */
  readonly density: number;
}

/** With `blocks`, each pixel is a square of one colour, however large it is shown. */
async function image(picture: Picture, [left, top, width, height]: number[], blocks = false): Promise<Markup> {
  const box = markup`x="${left}" y="${top}" width="${width}" height="${height}" preserveAspectRatio="none"`;
  const style = blocks && markup` image-rendering="optimizeSpeed" style="image-rendering:pixelated"`;
  return markup`<image ${box}${style} href="${dataUrl("image/png", await encodePng(picture, SMALL))}"/>`;
}

async function heat(chart: Heat): Promise<Markup> {
  const { box, xRange = [0, box[0]], yRange = [0, box[1]] } = chart;
  const { left, top, bottom, ...page } = pageOf(chart);
  const room = [Math.max(page.width - left - BAR_WIDTH, 20), bottom - top];
  const shown = [xRange, yRange].map(([low, high]) => high - low);
  const fit = Math.min(room[0] / shown[0], room[1] / shown[1]);
  const [width, height] = toScale(box) ? shown.map((edge) => Math.round(edge * fit)) : room;
  const x = axisOf(xRange, [left, left + width]);
  const y = axisOf(yRange, [bottom, bottom - height]);
  const whole = [x.place(0), y.place(box[1]), x.place(box[0]) - x.place(0), y.place(0) - y.place(box[1])];
  const colors = await image(heatPicture(chart), whole, true);
  return markup`${framed(x, y, chart, [colors])}${colorBar(chart.scale, left + width + 16, chart)}`;
}

/** Numbers and a label along the two lowest edges of the box and the leftmost upright one, as `place` shows them. */
function spaceAxes(camera: Camera, labels: readonly string[], place: (point: number[]) => number[]): Markup[] {
  return labels.map((label, axis) => {
    const edges = camera.edges.slice(4 * axis, 4 * axis + 4).map(({ from, to }) => [place(from), place(to)]);
    const outward = ([[u, v], [, otherV]]: number[][]): number => axis === 2 ? -u : v + otherV;
    const [from, to] = edges.reduce((best, edge) => outward(edge) > outward(best) ? edge : best);
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    const normal = axis === 2 ? [-1, 0] : [(from[1] - to[1]) / length, (to[0] - from[0]) / length];
    const at = (along: number, away: number): [number, number] =>
      [0, 1].map((k) => from[k] + along / length * (to[k] - from[k]) + away * normal[k]) as [number, number];
    const scale = axisOf([camera.corner[axis], camera.corner[axis] + camera.box[axis]], [0, length]);
    const ticks = scale.ticks.map(({ value, label }) => {
      const [u, v] = at(scale.place(value), axis === 2 ? 7 : 15);
      const mark = `M${at(scale.place(value), 0).map((x) => x.toFixed(1))}l${normal.map((x) => (4 * x).toFixed(1))}`;
      return markup`<path d="${mark}" stroke="#333"/>${text(u, v + 4, label, axis === 2 ? "end" : "middle", 11)}`;
    });
    const [u, v] = at(length / 2, axis === 2 ? 44 : 38);
    const turn = axis === 2 ? -90 : Math.atan2(to[1] - from[1], to[0] - from[0]) * 180 / Math.PI;
    const transform = `translate(${u.toFixed(1)} ${v.toFixed(1)}) rotate(${turn.toFixed(1)})`;
    return markup`${ticks}<g transform="${transform}">${text(0, 5, label + scale.note)}</g>`;
  });
}

async function space(chart: Cloud | Isosurface, medium: Medium): Promise<Markup> {
  const page = pageOf(chart);
  const { colored, names = [] } = chart as Partial<Cloud>;
  const named = names.map((name, k): Trace => ({
    name,
    x: [],
    y: [],
    marks: "line",
    color: CATEGORIES[k % CATEGORIES.length],
  }));
  const aside = colored ? BAR_WIDTH : legendWidth(named);
  const room = [Math.max(page.width - 56 - aside, 40), page.height - page.top - 36];
  const rough = cameraFor(chart, 1000);
  const fit = 1000 * Math.min(room[0] / rough.width, room[1] / rough.height);
  const halved = medium.density * fit <= MOST_HALVED;
  const density = (halved ? 2 : 1) * medium.density;
  const camera = cameraFor(chart, 2 * Math.floor(density * fit / 2));
  const [width, height] = [camera.width / density, camera.height / density];
  const corner = [56 + (room[0] - width) / 2, page.top + (room[1] - height) / 2];
  const place = (point: number[]): number[] => corner.map((x, k) => x + camera.project(point)[k] / density);
  const labels = [chart.xLabel ?? "x", chart.yLabel ?? "y", chart.zLabel ?? "z"];
  const right = corner[0] + width + 16;
  // The scene is painted on white, so its words keep their colour in a dark theme.
  return markup`<g fill="#232323"><rect x="${corner[0] - 56}" y="${page.top}" width="${width + 68}" height="${
    page.height - page.top
  }" fill="white"/>
    ${await image(spacePicture(chart, camera, density, halved), [...corner, width, height])}${
    spaceAxes(camera, labels, place)
  }</g>
    ${colored ? colorBar(colored.scale, right, chart) : legend(named, right, page.top)}`;
}

/** A picture with a colour bar, and a bar of a round length below it. */
async function plate(chart: Plate): Promise<Markup> {
  const { picture, lengthUnit } = chart;
  const page = pageOf(chart);
  const scale = picture.scale?.colormap === "categories" ? undefined : chart.scale;
  const room = [Math.max(page.width - 16 - (scale ? BAR_WIDTH : 0), 20), page.height - page.top - 36];
  const fit = Math.min(room[0] / picture.width, room[1] / picture.height);
  const [width, height] = [fit * picture.width, fit * picture.height];
  const parts = [await image(picture, [8, page.top, width, height])];
  if (scale) parts.push(colorBar(scale, width + 20, chart));
  if (picture.span) {
    const length = barLength(picture.span);
    const end = 16 + length / picture.span * width;
    const row = Math.round(page.top + height + 16);
    parts.push(markup`<path d="M16 ${row}H${end.toFixed(1)}" stroke="#222" stroke-width="4"/>`);
    parts.push(text(end + 8, row + 5, `${brief(length, 3)} ${lengthUnit ?? ""}`.trim(), "start"));
  }
  return markup`${parts}`;
}

async function panels(chart: Panels, medium: Medium): Promise<Markup> {
  const { charts, columns, letters } = chart;
  const [width, height] = sizeOf(chart);
  const top = chart.title ? 32 : 0;
  const rows = Math.ceil(charts.length / columns);
  const size = [Math.floor(width / columns), Math.floor((height - top) / rows)] as const;
  const parts: Markup[] = [];
  for (const [k, part] of charts.entries()) {
    // A blank title leaves room for the letter.
    const own = await body({ ...part, size, title: part.title || (letters ? " " : "") }, medium);
    const letter = letters && text(6, 22, `(${String.fromCharCode(97 + k)})`, "start", 16);
    parts.push(
      markup`<g transform="translate(${k % columns * size[0]} ${
        top + Math.floor(k / columns) * size[1]
      })">${own}${letter}</g>`,
    );
  }
  return markup`${parts}`;
}

async function body(chart: Chart, medium: Medium): Promise<Markup> {
  const draw = { curves: curvesSvg, heat, cloud: space, isosurface: space, plate, panels }[chart.kind];
  return markup`${text(sizeOf(chart)[0] / 2, 22, chart.title, "middle", 16)}${await draw(chart as never, medium)}`;
}

export async function toSvg(chart: Chart, medium: Medium): Promise<string> {
  const [width, height] = sizeOf(chart);
  const size = markup`width="${width}" height="${height}"`;
  const style = medium.themed && markup`<style>${new Markup(DARK_RULES)}</style>`;
  return markup`<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="14" fill="#222">
    ${style}<rect ${size} fill="#fff"/>${await body(chart, medium)}</svg>`.text;
}
