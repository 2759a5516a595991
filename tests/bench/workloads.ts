/**
 * Each file named here exports a list of workloads: `{ name, size, small?, extra?, run }`, where `run()` gives
 * `{ microseconds, rate, unit, mesh?, note? }`. `small` marks those that a software adapter can do, and `extra` those
 * that run only with --all or by name.
 */
const SYSTEMS = [
  "particles",
  "flock",
  "billiards",
  "fields",
  "equations",
  "polymers",
  "phase_diagrams",
  "display",
  "soft_matter",
  "populations",
  "files",
  "potentials",
  "molecules",
  "observers",
  "mesh",
  "sampling",
  "starts",
  "checkpoints",
  "tasks",
  "notebook",
];

const modules = await Promise.all(SYSTEMS.map((system) => import(`./${system}.ts`)));

export const WORKLOADS = modules.flatMap((module) => module.workloads);

/** Those of `list` whose "name size" matches the regular expression. */
export const matching = (pattern, list = WORKLOADS) =>
  list.filter(({ name, size }) => new RegExp(pattern).test(`${name} ${size}`));
