import * as kd from "../../mod.ts";
import { requirePositive, requireWhole, varied, withLast } from "../shared/common.ts";
import { type Example, EXAMPLES } from "./examples.ts";

const BUILT_IN = "x y z t dt Lx Ly Lz pi π e i noise and or not".split(" ");

/** "a = 1; b = 2" by name. A part that has no name gets the one that `unnamed` gives. */
function byName(flag: string, text = "", unnamed?: (value: string) => string): Record<string, string> {
  const entries = text.split(";").filter((part) => part.trim()).map((part) => {
    const [, name, value] = part.match(/^\s*(?:([\p{L}_][\p{L}\d_]*)\s*[:=](?!=))?(.*)$/su)!;
    if (!name && !unnamed) throw new kd.InputError(`--${flag} needs name = value, got "${part.trim()}"`);
    return [name ?? unnamed!(value), value.trim()];
  });
  const twice = entries.find(([name], at) => entries.findIndex(([other]) => other === name) < at);
  if (twice) throw new kd.InputError(`--${flag} gives ${twice[0]} twice: put a name and = before each part`);
  return Object.fromEntries(entries);
}

/** The names in a formula, other than those of functions and components. */
const namesIn = (formula: string): string[] =>
  [...formula.matchAll(/[\d.]+(?:e[-+]?\d+)|\.\p{L}+|([\p{L}_][\p{L}\d_]*)(\s*\()?/giu)]
    .flatMap(([, name, call]) => name && !call ? [name] : []);

const numbersIn = (list: string): number[] => list.split(",").map((value) => value.trim() ? Number(value) : NaN);

function numbersOf(name: string, list: string): number[] {
  const values = numbersIn(list);
  if (values.every(Number.isFinite)) return values;
  throw new kd.InputError(`--params needs numbers for ${name}, got "${list}"; separate parameters by ;`);
}

/** A typed equation with defaults. A rate without a name is that of the one symbol which stands for nothing else. */
function typed(rate: string, where: Record<string, string>, known: string[], starts = ""): Example {
  const text = [rate, ...Object.values(where)].join(";");
  const unknown = [...new Set(namesIn(text))].filter((name) => ![...BUILT_IN, ...known].includes(name));
  const rates = byName("rate", rate, () => unknown.length === 1 ? unknown[0] : "u");
  const isComplex = namesIn(`${text};${starts}`).includes("i") && !known.includes("i");
  const start = isComplex ? { re: "0.1 * noise", im: "0.1 * noise" } : "0.1 * noise";
  const mentions = (axis: string): boolean => new RegExp(`(?<![\\p{L}_])d?${axis}\\b`, "u").test(text);
  const fewest = mentions("x") && !mentions("y") ? 1 : 2;
  return {
    rates,
    start: Object.fromEntries(Object.keys(rates).map((name) => [name, start])),
    usual: { dimension: mentions("z") ? 3 : fewest, spacing: 0.5, dt: 0.01, order: 4, steps: 1000 },
  };
}

await kd.experiment({
  name: "pde",
  description: "Solves a typed equation, or a named example, in a periodic box or between walls.\n" +
    'Separate the parts of a list by semicolons: --rate "u = v; v = lap(u) - a * sin(u)" --params "a = 1, 2".',
  options: {
    rate: { kind: "text", help: 'The time derivative of each field, such as "-u * dx(u) - lap(u) - lap(lap(u))"' },
    example: {
      default: "cahn-hilliard",
      choices: Object.keys(EXAMPLES),
      help: "The equation, unless --rate gives one",
    },
    where: { kind: "text", help: 'Named formulas, such as "psi = -invlap(w)"' },
    params: { kind: "text", help: 'Parameters, such as "a = 1; b = 2, 3". A list is swept' },
    start: {
      kind: "text",
      help: 'Each field at first, as a formula in x, y, z, Lx, Ly, Lz, i and noise (default "0.1 * noise")',
    },
    walls: { kind: "text", help: 'Axes that end in walls, such as "x = noFlux; y = 1, 0; z = noFlux, 1"' },
    dimension: {
      kind: "number",
      help: "1, 2 or 3 (default: that of the example, or the axes that the rate names, or 2)",
    },
    points: { kind: "number", help: "Mesh points along each edge (default 256, 128 or 32, by the dimension)" },
    box: { kind: "number", help: "Length of each edge (default: that of the example, or half the points)" },
    dt: { kind: "number", help: "Time step (default: that of the example, or 0.01)" },
    order: { kind: "number", help: "1, 2 or 4 (default: that of the example, or 4)" },
    steps: { kind: "number", help: "Steps to take (default: those of the example, or 1000)" },
    every: { default: 50, help: "Steps between rows of the log" },
  },
  async run(flags, { seed, given, monitor, inEffect, save, print, report }) {
    if (flags.rate !== undefined && given.includes("example")) {
      throw new kd.InputError("give --rate or --example, not both");
    }
    const where = byName("where", flags.where);
    const lists = Object.entries(byName("params", flags.params)).map(([name, list]) => [name, numbersOf(name, list)]);
    const params = varied<string>(Object.fromEntries(lists));
    const example: Example = flags.rate === undefined
      ? EXAMPLES[flags.example as keyof typeof EXAMPLES]
      : typed(flags.rate, where, Object.keys({ ...where, ...params }), flags.start);
    const formulas = { ...example.where, ...where };
    const unused = Object.keys(params).find((name) =>
      !namesIn(Object.values({ ...formulas, ...example.rates }).join(";")).includes(name)
    );
    if (unused) throw new kd.InputError(`--params gives ${unused}, which the equation does not use`);

    const { usual } = example;
    const { dimension = usual.dimension, dt = usual.dt, order = usual.order, steps = usual.steps, every } = flags;
    if (![1, 2, 3].includes(dimension)) throw new kd.InputError(`--dimension must be 1, 2 or 3, got ${dimension}`);
    const { points = [256, 128, 32][dimension - 1], box = points * usual.spacing } = flags;
    requireWhole({ points, steps }, 1);
    requirePositive({ box, dt });
    inEffect({ dimension, points, box, dt, order, steps });

    const fields = Object.keys(example.rates);
    const isComplex = (name: string): boolean => typeof example.start[name] === "object";
    const starts = Object.entries(byName("start", flags.start, () => fields[0]))
      .map((
        [name, formula],
      ) => [name, isComplex(name) && !namesIn(formula).includes("i") ? { re: formula, im: "0" } : formula]);
    const walls = Object.entries(byName("walls", flags.walls)).map(([axis, text]) => {
      const values = text.split(",").map((side) => Number.isNaN(numbersIn(side)[0]) ? side.trim() : numbersIn(side)[0]);
      return [axis, values.length === 1 ? values[0] : values];
    });
    const equation = kd.equation({
      rates: example.rates,
      where: formulas,
      params: { ...example.params, ...params },
      order: order as typeof usual.order,
      walls: Object.fromEntries(walls),
    });
    for (const name of fields) print(`∂${name}/∂t = ${example.rates[name]}`);
    await using sim = await kd.field({
      grid: { points: Array(dimension).fill(points), box: Array(dimension).fill(box) },
      state: { ...example.start, ...Object.fromEntries(starts) },
      stages: [equation],
      dt,
      seed,
    });

    const shown = fields.map((name) => isComplex(name) ? `abs(${name})^2` : name);
    const [first] = shown;
    const observe = {
      mean: kd.meshAverage(first),
      square: kd.meshAverage(`(${first})^2`),
      min: kd.meshMinimum(first),
      max: kd.meshMaximum(first),
      size: kd.domainSize({ of: first }),
    };
    const log = await sim.run(steps, { every: withLast(every, steps), initial: true, observe, ...monitor });
    await save("log.csv", log);
    await save(sim.systems.length > 1 ? "final.npz" : "final.vtk", await sim.fields());
    const spectra = await sim.run(0, { initial: true, observe: { power: kd.powerSpectrum({ of: first }) } });
    await save("spectrum.csv", spectra);
    for (const color of shown) {
      const { rows } = await sim.run(0, { initial: true, observe: { frame: kd.picture({ color }) } });
      report(`${color} at t = ${sim.time}`, ...rows.map(({ frame }) => frame));
    }
    for (const { min, max, size } of log.rows.slice(-sim.systems.length)) {
      const [low, high, period] = [min, max, size].map((value) => Number(value.toPrecision(4)));
      print(`At t = ${sim.time}, ${first} lies between ${low} and ${high}, and repeats every ${period}`);
    }
  },
});
