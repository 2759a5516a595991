/** Draws the chart of performance.md from its table: deno run --allow-read --allow-write docs/images/throughput.ts */
import { plot, save } from "../../mod.ts";

const page = await Deno.readTextFile(new URL("../performance.md", import.meta.url));
const rows = page.slice(0, page.indexOf("### Molecules")).split("\n").map((line) => line.split("|").slice(1));
const number = (cell: string): number => parseFloat(cell.replace("HOOMD-blue,", "").replaceAll(",", ""));

const series = ["lj", "abp"].flatMap((workload) =>
  Object.entries({ "kickdrift": 2, "HOOMD-blue": 3 }).map(([program, column]) => {
    const timed = rows.filter((cells) =>
      cells[0]?.trim() === `\`${workload}\`` && cells.length > 4 && cells[column].includes("µs") &&
      number(cells[column])
    );
    const x = timed.map((cells) => number(cells[1]));
    return { name: `${workload}, ${program}`, x, y: timed.map((cells, at) => 1e6 * x[at] / number(cells[column])) };
  })
);
const labels = { xLabel: "particles", yLabel: "particle-steps a second" };
await save(`${import.meta.dirname}/throughput.svg`, plot(series, { logX: true, logY: true, marks: "line", ...labels }));
