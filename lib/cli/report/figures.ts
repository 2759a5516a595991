/** The figures that a report makes of what was saved, knowing nothing of what it means. */
import type { ArrayData } from "../../../kernels/core/observer.ts";
import { POLYMER_UNITS } from "../../../kernels/core/units.ts";
import type { Table } from "../../data/table.ts";
import type { Figure } from "../../figures/figure.ts";
import { plot } from "../../figures/plot.ts";
import { measuredIn, plottable, sweptIn, varies } from "../../data/table_plot.ts";
import type { Showable } from "../../display/page.ts";
import { meshPicture } from "../../display/pictures/mesh.ts";
import { cellText } from "../../data/table_view.ts";
import { namedArrays, slantedAxes } from "../../io/formats/mesh_arrays.ts";

const MOST_PLOTS = 12;
const MOST_CURVES = 10;

/** On log axes where the samples were taken at ever longer intervals. */
function overTime(table: Table, clock: string, measured: string[]): Figure[] {
  const { rows } = table;
  const times = [...new Set(table.column(clock) as number[])].filter((time) => time > 0);
  const logX = times.length > 8 && times.at(-1)! > 4 * times[times.length >> 1];
  // A table without keys may name its parts, each with its own clock, in a column of text.
  const by = table.keys.length > 0 ? undefined : table.columns.find((name) => typeof rows[0][name] === "string");
  return measured.map((name) => {
    const ends = [rows.find((row) => row[clock] as number > 0) ?? rows[0], rows.at(-1)!].map((row) =>
      Number(row[name])
    );
    return table.plot(name, {
      by,
      marks: "line",
      logX,
      logY: logX && Math.min(...ends) > 0 && Math.max(...ends) > 100 * Math.min(...ends),
    });
  });
}

/** Each measured column against time, a swept parameter, or a first column that runs one way. */
export function figuresOf(table: Table): Figure[] {
  const { columns, rows } = table;
  // Coordinates are better seen in the picture.
  if (rows.length === 0 || (columns.includes("x") && columns.includes("y") && table.keys.length === 0)) return [];
  const measured = measuredIn(table).filter((name) =>
    name !== "step" && name !== "time" && plottable(table, name).length > 0
  )
    .slice(0, MOST_PLOTS);
  const clock = ["time", "step"].find((name) => columns.includes(name) && varies(table, name));
  if (clock) return overTime(table, clock, measured);
  if (sweptIn(table).length > 0) return measured.map((name) => table.plot(name));

  const arrays = measured.filter((name) => (rows[0][name] as ArrayData).axis);
  const [first, ...others] = measured.filter((name) => typeof rows[0][name] === "number" && varies(table, name));
  if (table.keys.length > 0 || others.length === 0) return arrays.map((name) => table.plot(name));
  const values = table.column(first) as number[];
  const signs = new Set(values.slice(1).map((x, k) => Math.sign(x - values[k])));
  if (signs.size === 1) return others.map((name) => table.plot(name, { x: first }));
  if (others.length !== 2) return [];
  const by = new Set(values).size <= MOST_CURVES ? first : undefined;
  return [table.plot(others[1], { x: others[0], by, marks: "points" })];
}

/** Fields as they are saved for VTK. */
export type Mesh = { readonly box: readonly number[] } & Record<string, unknown>;

export const isMesh = (value: unknown): value is Mesh =>
  Array.isArray(Object(value).box) && fieldsOf(value as Mesh).length > 0;

/** Particles also come with a box and arrays. */
function fieldsOf(mesh: Mesh): [string, ArrayData][] {
  return namedArrays("position" in mesh ? {} : mesh).filter(([, { shape }]) => shape.length === mesh.box.length);
}

/** A solution of field theory is headed by its phase and its place in a sweep, and any other mesh by its file. */
export function meshHeading(mesh: Mesh, file: string): string {
  const place = Object.keys(Object(mesh.swept)).length > 0 ? ` at ${cellText(mesh.swept)}` : "";
  const skew = slantedAxes(mesh, mesh.box.length) ? ", with the cell's axes drawn at right angles" : "";
  return (typeof mesh.phase === "string" ? `Composition${place}: ${mesh.phase}` : file) + skew;
}

/** A composition if there is one, or else the first field. Along one axis, it is that of every monomer. */
export async function meshView(mesh: Mesh): Promise<Showable> {
  const fields = fieldsOf(mesh);
  const [name, values] = fields.find(([name]) => name.startsWith("phi")) ?? fields[0];
  const length = mesh.phase ? POLYMER_UNITS.length! : "";
  if (values.shape.length > 1) return await meshPicture(values, mesh.box, name, { size: 400 }, length);
  const x = Array.from(values.data, (_, point) => point * mesh.box[0] / values.data.length);
  if (!mesh.phase) return plot({ x, y: values.data }, { yLabel: name });
  const profiles = fields.filter(([name]) => name.startsWith("phi")).map(([name, { data }]) => ({ name, x, y: data }));
  return plot(profiles, { yLabel: "volume fraction", units: { x: length } });
}
