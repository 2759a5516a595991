import {
  experiment,
  FLOCK_MODES,
  flockDepth,
  flockFreezeStep,
  flockFrozen,
  flockLeads,
  flockModes,
  flockWidth,
  Table,
  vFormation,
} from "../../mod.ts";
import { varied, withError } from "../shared/common.ts";

await experiment({
  name: "vflock",
  description: "Birds that settle into a V. Give a length several values, as in --epsilon 10,30, to run them all.",
  options: {
    birds: { default: 25, help: "Birds in each flock" },
    spread: { kind: "number", help: "Side of the starting square (default 768, and larger beyond 25 birds)" },
    replicas: { default: 1, help: "Flocks with different starts" },
    steps: { default: 20_000, help: "The most steps to take; the run ends sooner if every flock freezes" },
    every: { default: 100, help: "Steps between rows of the log" },
    wingspan: { default: [50], sweep: true, help: "From tip to tip" },
    lambda: { kind: "number", help: "Gap between wing tips in formation (one value; default -0.1073 wingspans)" },
    upwashX: { default: [30], sweep: true, help: "How far a wake reaches sideways beyond wingspan + lambda" },
    upwashY: { default: [50], sweep: true, help: "How far a wake reaches backwards" },
    dX: { default: [0.5], sweep: true, help: "Length of a step in pursuit or sideways" },
    dY: { default: [0.5], sweep: true, help: "Length of a step backwards" },
    epsilon: { default: [30], sweep: true, help: "A bird closer than this behind another is crowded" },
  },
  size: ({ birds }) => birds,
  async run({ birds, spread, replicas, steps, every, lambda, ...lengths }, { seed, monitor, save, print }) {
    await using flock = await vFormation({ start: birds, spread, replicas, seed, lambda, ...varied(lengths) });
    const { systems } = flock;
    const labels = Object.keys(systems[0]);
    const keys = ["step", "time", ...labels];

    const shape = { frozen: flockFrozen(), leads: flockLeads(), width: flockWidth(), depth: flockDepth() };
    const observe = { ...shape, birds: flockModes() };
    const rows = [];
    for await (const row of flock.stream(steps, { every, initial: true, observe, ...monitor })) {
      rows.push(row);
      if (rows.length % systems.length === 0 && rows.slice(-systems.length).every(({ frozen }) => frozen)) break;
    }
    await save("log.csv", new Table([...keys, ...Object.keys(observe)], rows, keys, { time: flock.units.time! }));

    const outcome = await flock.run(0, { initial: true, observe: { ...shape, freezeStep: flockFreezeStep() } });
    await save("flocks.csv", outcome);
    const { data: position } = await flock.read("position");
    const { data: mode } = await flock.read("mode");
    const places = Array.from(mode, (code, k) => ({
      ...systems[Math.floor(k / birds)],
      bird: k % birds,
      x: position[2 * k],
      y: position[2 * k + 1],
      mode: FLOCK_MODES[code],
    }));
    await save("birds.csv", new Table([...labels, "bird", "x", "y", "mode"], places));

    // The replicas of one set of parameters are consecutive rows.
    for (let first = 0; first < systems.length; first += replicas) {
      const all = new Table(outcome.columns, outcome.rows.slice(first, first + replicas), outcome.keys);
      const frozen = all.filter((row) => row.frozen);
      const [mean] = (frozen.length > 0 ? frozen : all).average().rows as Record<string, number>[];
      const figure = (name: string): string => withError({ value: mean[name], error: mean[`${name}Error`] });
      const setting = labels.filter((name) => name !== "replica").map((name) => `${name} ${systems[first][name]}: `);
      const fate = frozen.length > 0
        ? `${frozen.length} of ${replicas} froze, at step ${figure("freezeStep")}`
        : `still moving at step ${flock.step}`;
      print(`${setting.join("")}${fate}; leads ${mean.leads}, width ${figure("width")}, depth ${figure("depth")}`);
    }
  },
});
