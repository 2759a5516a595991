/** What a live view has observed of one system, and its plots. */
import { isArrayData } from "../../../kernels/core/observer.ts";
import { Table } from "../../data/table.ts";
import { plottable } from "../../data/table_plot.ts";
import { type Cells, cellText } from "../../data/table_view.ts";
import { screenSvg } from "../../figures/figure.ts";
import { Picture } from "../../figures/picture.ts";
import type { Readout } from "./screen.ts";

/** When there are more, every other one is dropped, so the past grows coarser. */
const MOST_ROWS = 600;
/** Longer arrays are the state itself, which a plot would not explain. */
const LONGEST_ARRAY = 4096;
const PLOT_SIZE = [400, 210] as const;

const isCurve = (value: unknown): boolean => isArrayData(value) && !value.labels;

export class History {
  #rows: Cells[] = [];
  #latest: Cells = {};

  /** `plotting` has options for the plots against time. */
  constructor(
    readonly plotting: { xLabel?: string; logY?: boolean } = {},
    readonly units: Record<string, string> = {},
  ) {}

  clear(): void {
    this.#rows = [];
    this.#latest = {};
  }

  add(time: number, values: Cells): void {
    const shown = Object.entries(values).filter(([, value]) =>
      !(value instanceof Picture || (isArrayData(value) && value.data.length > LONGEST_ARRAY))
    );
    if (shown.length === 0) return;
    // A run that was restored, or looked at twice, passes the same times again.
    while (this.#rows.at(-1)?.time as number >= time) this.#rows.pop();
    this.#latest = { ...this.#latest, ...Object.fromEntries(shown) };
    this.#rows.push({ ...Object.fromEntries(shown.filter(([, value]) => !isCurve(value))), time });
    if (this.#rows.length > MOST_ROWS) this.#rows = this.#rows.filter((_, at) => at % 2 === 0);
  }

  /** Numbers are plotted against time, and a curve such as g(r) as it is now. */
  readouts(withPlots: boolean): Promise<Readout[]> {
    return Promise.all(
      Object.entries(this.#latest).map(async ([name, value]) => {
        const text = typeof value === "number" ? cellText(Number(value.toPrecision(4))) : cellText(value);
        const unit = Object.hasOwn(this.units, name) && !isCurve(value) ? this.units[name] : undefined;
        if (!withPlots) return { name, text, unit };
        const rows = isCurve(value) ? [{ [name]: value }] : this.#rows.filter((row) => name in row);
        const table = new Table(["time", name], rows, ["time"], this.units);
        if (rows.length === 0 || plottable(table, name).length === 0) return { name, text, unit };
        const marks = rows.length > 1 || isCurve(value) ? "line" : "points";
        const figure = table.plot(name, { marks, size: PLOT_SIZE, yLabel: "", ...this.plotting });
        return { name, text, unit, svg: await screenSvg(figure) };
      }),
    );
  }
}
