/** Mean-field solutions: of a linear block polymer along a path through χN and f, or of a PSCF parameter file. */
import {
  experiment,
  InputError,
  NdArray,
  type Phase,
  readPscf,
  readPscfSystem,
  scft,
  type ScftOptions,
  type ScftResult,
  Table,
} from "../../mod.ts";
import { interactionsOf, moleculeOptions, moleculesOf, unused } from "./molecules.ts";

interface Step {
  readonly options: ScftOptions;
  /** The values that tell it from the other steps. */
  readonly swept: Readonly<Record<string, number>>;
}

/** PSCF keeps its fields for each monomer, where ours are for a chain of N. */
function inUnitsOf(N: number, result: ScftResult): ScftResult {
  if (N === 1) return result;
  const divided = ({ data, shape }: NdArray): NdArray => new NdArray({ data: data.map((w) => w / N), shape });
  return { ...result, w: Object.fromEntries(Object.entries(result.w).map(([name, w]) => [name, divided(w)])) };
}

/** The flags that say what a parameter file says. */
const SYSTEM_FLAGS = ["f", "chiN", "blocks", "segments", "interactions", "ds", "N", "cell", "fixedCell"];

/** Of the table. A parameter file has units of its own. */
const UNITS = { freeEnergy: "kT", deltaF: "kT", cell: "R₀" };

await experiment({
  name: "scft",
  description: "Self-consistent field theory of block polymers. Lists of f or chiN are followed by continuation.",
  options: {
    phase: { default: "lamellar", help: "The guess: lamellar, hexagonal, gyroid, bcc, fcc, sigma, A15, Fddd and more" },
    f: { default: [0.5], help: "Fraction of A in a diblock" },
    chiN: { default: [15], help: "Interaction χN" },
    ...moleculeOptions,
    points: { default: [32], help: "Mesh of the unit cell; one number stands for all axes. Some phases need more" },
    ds: { kind: "number", help: "Step along a continuous chain (default 0.01)" },
    N: { kind: "number", help: "Use a discrete chain of this many beads" },
    cell: { kind: "number", help: "Edge of the cell to start from" },
    fixedCell: { default: false, help: "Keep the cell as it is" },
    input: { kind: "text", help: "A PSCF parameter file to run, or a PSCF field file to start from" },
    start: { kind: "text", help: "The field file for a parameter file (default: the one in its command file)" },
    tolerance: { default: 1e-5, help: "Root-mean-square residual at which to stop" },
    maxIterations: { default: 400, help: "Most iterations at one set of parameters" },
    precision: { default: "f32", choices: ["f32", "f64"], help: "Floating-point type" },
  },
  async run(flags, { given, inEffect, monitor, save, print, once }) {
    const { input, tolerance, maxIterations, precision } = flags;
    const ifGiven = <Name extends keyof typeof flags>(name: Name) => given.includes(name) ? flags[name] : undefined;

    const fromFile = async (path: string): Promise<{ steps: readonly Step[]; N: number }> => {
      const settled = unused(SYSTEM_FLAGS, given, `${path} already describes the system`);
      const { steps, N, start } = await readPscfSystem(path, { start: flags.start, phase: ifGiven("phase") });
      const [{ options: { phase, points } }] = steps;
      inEffect({ ...settled, phase, start });
      const mesh = ifGiven("points") ?? points;
      return { N, steps: steps.map(({ options, swept }) => ({ options: { ...options, points: mesh }, swept })) };
    };

    const fromFlags = async (): Promise<{ steps: readonly Step[]; N: number }> => {
      const { f, chiN, blocks, ds, N, cell } = flags;
      const length = Math.max(f.length, chiN.length);
      if ([f, chiN].some((list) => list.length !== 1 && list.length !== length)) {
        throw new InputError(`--f ${f} and --chiN ${chiN} must have one value each, or equally many`);
      }
      if (input && flags.start) throw new InputError("--input and --start are both field files: give one");
      const file = input ?? flags.start;
      const shared = {
        ...{ ds, N, cell, relax: !flags.fixedCell },
        ...moleculesOf(flags, given),
        // A file brings its own phase and mesh, and a phase its own mesh.
        phase: (file ? ifGiven("phase") : flags.phase) as Phase,
        points: !file && flags.phase === "lamellar" ? flags.points : ifGiven("points"),
        start: file ? await readPscf(file) : undefined,
      };
      const steps = Array.from({ length }, (_, at): Step => {
        const swept = { ...!blocks && { f: f[at % f.length] }, chiN: chiN[at % chiN.length] };
        return { swept, options: { ...shared, ...swept, chiN: interactionsOf(flags, swept.chiN) } };
      });
      return { steps, N: 1 };
    };

    // A file that cannot be read is left to the reader, which says why.
    const isParameterFile = /\bSystem\s*\{/i.test(input ? await Deno.readTextFile(input).catch(() => "") : "");
    const { steps, N } = await (isParameterFile ? fromFile(input!) : fromFlags());
    const keys = Object.keys(steps[0].swept);
    const energies = isParameterFile ? ["fHelmholtz", "pressure"] : ["freeEnergy", "deltaF"];
    const columns = [...keys, "phase", ...energies, "cell", "uniform", "iterations", "error"];
    const rows: object[] = [];
    let last: ScftResult | undefined;
    for (const { options, swept } of steps) {
      const label = keys.map((key) => `${key === "chiN" ? "χN" : key} = ${swept[key]}`).join(", ");
      // The free parameters of the cell go on from the last solution, and the fixed ones stay as they are given.
      const cell = last?.cellParameters.map((value, at) =>
        [options.relax].flat()[at] === false ? [options.cell].flat()[at] ?? value : value
      );
      const onward = last && { start: last, cell: [options.relax].flat().includes(false) ? cell : undefined };
      const result = await once(
        label || "solution",
        () => scft({ ...options, ...onward, tolerance, maxIterations, precision, signal: monitor.signal }),
      );
      if (!result.uniform) last = result;
      inEffect({ points: result.phiA.shape });

      const { freeEnergy, deltaF, cellParameters, phase, uniform, iterations, error } = result;
      const [fHelmholtz, pressure] = [(freeEnergy - 1) / N, result.pressure / N];
      const found = uniform
        ? "the melt is uniform (disordered)"
        : `cell = ${cellParameters.map((edge) => edge.toFixed(5)).join(", ")}, ${phase}`;
      const values = isParameterFile
        ? `fHelmholtz = ${fHelmholtz.toPrecision(8)}, pressure = ${pressure.toPrecision(6)}`
        : `F = ${freeEnergy.toFixed(7)}, ΔF = ${deltaF.toFixed(7)}`;
      print(`${label && `${label}: `}${values}, ${found} (${iterations} iterations)`);
      const row = { ...swept, freeEnergy, deltaF, fHelmholtz, pressure, phase, uniform, iterations, error };
      rows.push({ ...row, cell: cellParameters[0] });
      await save("scft.csv", new Table(columns, rows, keys, isParameterFile ? {} : UNITS));
      const solution = { ...inUnitsOf(N, result), swept };
      for (const ending of ["w.rf", "c.rf", ...isParameterFile && result.group ? ["w.bf"] : [], "vtk"]) {
        await save(`solution${steps.length > 1 ? `_${rows.length}` : ""}.${ending}`, solution);
      }
    }
  },
});
