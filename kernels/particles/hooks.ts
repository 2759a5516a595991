/** Turns the stages' hooks into WGSL functions on the private variable `p`. */
import { sum } from "../core/arrays.ts";
import { parameters } from "../core/ensemble.ts";
import { InputError } from "../core/errors.ts";
import { isParam, type Param, Ramp, sourceOf } from "../core/parameters.ts";
import { attributed, construct, uint, Wgsl, wgsl } from "../core/wgsl.ts";
import { type Coefficient, entriesOf, isMatrix } from "./coefficient.ts";
import { BUILT_IN_SUMS, type Hook, HOOKS, type Stage, textOf } from "./stage.ts";
import type { System } from "./system.ts";

// Up to here a chain of selects, half of which is the same for all of a particle's neighbors, beats a load.
const MOST_TYPES_COMPILED_IN = 4;

/** `type` is reserved in WGSL, so the member that users call `p.type` is `p.kind` in the shader. */
export function withKind(code: Wgsl): Wgsl {
  return new Wgsl(code.text.replace(/\b([pq])\.type\b/g, "$1.kind"), code.needs.map(withKind));
}

/** Where each parameter's value comes from. */
export class Coefficients {
  /** Sweeps, ramps and knobs, which each thread loads once. */
  readonly #variables: Param[] = [];
  /** Coefficients for many types, which follow the ensemble's rows in the `parameters` buffer, a copy for each system. */
  readonly #tabled: Coefficient[] = [];

  constructor(readonly system: System) {
    for (const { name, params, range } of system.stages) {
      for (const value of [...Object.values(params), range ?? 0]) {
        if (system.perParticle.has(value)) continue;
        const entries = entriesOf(value);
        if (isParam(value) || system.types <= MOST_TYPES_COMPILED_IN) {
          this.#variables.push(
            ...new Set(entries.filter((e) => typeof e !== "number" && !this.#variables.includes(e))),
          );
        } else if (entries.some((entry) => sourceOf(entry) instanceof Ramp)) {
          throw new InputError(`${name}: with over ${MOST_TYPES_COMPILED_IN} types, use a knob for a per-type ramp`);
        } else this.#tabled.push(value);
      }
    }
  }

  /** The contents of the `parameters` buffer. */
  table(): Float32Array<ArrayBuffer> {
    const { ensemble } = this.system, rows = ensemble.table(), entries = this.#tabled.flatMap(entriesOf);
    const table = new Float32Array(rows.length + ensemble.size * entries.length);
    table.set(rows);
    for (let system = 0, at = rows.length; system < ensemble.size; system++) {
      for (const entry of entries) table[at++] = ensemble.value(entry, system);
    }
    return table;
  }

  get declarations(): Wgsl {
    const { ensemble, dt } = this.system;
    return wgsl`
      var<private> dt: f32;
      ${this.#variables.map((_, at) => `var<private> param_${at}: f32;`)}
      fn loadParameters() {
        ${
      this.#variables.map((param, at) =>
        wgsl`param_${`${at}`} = ${ensemble.expression(param, "system", "stepNumber")};`
      )
    }
        dt = ${this.#scalar(dt)};
      }`;
  }

  /** The value for particle `of`, or for the pair if it is a matrix. */
  expression(value: Coefficient, of: "p" | "q" = "p"): Wgsl {
    if (isParam(value)) return this.#scalar(value);
    const field = this.system.perParticle.get(value);
    if (field) return wgsl`${of}.${field.name}`;
    const place = this.#tabled.indexOf(value);
    if (place >= 0) {
      const sizes = this.#tabled.map((table) => entriesOf(table).length);
      const first = this.system.ensemble.tableLength + sum(sizes.slice(0, place));
      const index = isMatrix(value) ? `p.kind * ${uint(value.length)} + q.kind` : `${of}.kind`;
      return wgsl`${parameters}[${uint(first)} + system * ${uint(sum(sizes))} + ${index}]`;
    }
    const choose = (by: string, choices: Wgsl[]): Wgsl =>
      choices.reduce((others, choice, kind) => wgsl`select(${others}, ${choice}, ${by}.kind == ${uint(kind)})`);
    const byType = (row: readonly Param[], by: string): Wgsl => choose(by, row.map((entry) => this.#scalar(entry)));
    return isMatrix(value) ? choose("q", value.map((row) => byType(row, "p"))) : byType(value as Param[], of);
  }

  #scalar(param: Param): Wgsl {
    return typeof param === "number" ? wgsl`f32(${param})` : wgsl`param_${`${this.#variables.indexOf(param)}`}`;
  }
}

/** One function for each stage that has this hook, and `<hook>Hooks`, which calls them in order. */
export function hookFunctions(coefficients: Coefficients, hook: Hook): Wgsl {
  const functions = coefficients.system.stages.flatMap((stage, index) => {
    if (!stage[hook]) return [];
    const name = `${hook}_${stage.name.replace(/[^A-Za-z0-9]/g, "")}${index}`;
    const stream = index * HOOKS.length + HOOKS.indexOf(hook);
    const code = wgsl`
      fn ${name}(${hook === "pair" && "q: Neighbor, separation: vec, r2: f32"}) {
        ${hook === "pair" ? "let r = sqrt(r2);" : `draws = ${uint(stream << 16)};`}
        ${attributed(`stage "${stage.name}", params`, prelude(coefficients, stage, hook))}
        {
          ${attributed(`stage "${stage.name}", ${hook} hook`, withKind(stage[hook]))}
        }
      }`;
    return [{ code, call: hook === "pair" ? pairCall(coefficients, stage, name) : `${name}();` }];
  });
  return wgsl`${functions.map(({ code }) => code)}

    fn ${hook}Hooks(${hook === "pair" && "q: Neighbor, separation: vec, r2: f32, distinct: bool"}) {
      ${functions.map(({ call }) => call)}
    }`;
}

/**
 * The hook runs for every candidate, and its sums are put back for those out of range. Some thread of a warp is nearly
 * always in range, so a branch would save nothing, and it keeps the compiler from interleaving several pairs.
 */
function pairCall(coefficients: Coefficients, stage: Stage, hook: string): Wgsl {
  const range = stage.range!, own = coefficients.expression(range);
  const sums = Object.keys({ ...BUILT_IN_SUMS, ...stage.sums });
  return wgsl`{
    let range = ${
    isParam(range) || isMatrix(range) ? own : wgsl`(${own} + ${coefficients.expression(range, "q")}) / 2`
  };
    let counts = distinct & (r2 < range * range);
    ${sums.map((name, at) => `let before${at} = p.${name};`)}
    ${hook}(q, separation, r2);
    ${sums.map((name, at) => `p.${name} = select(before${at}, p.${name}, counts);`)}
  }`;
}

/** Binds the parameters that a hook mentions to their names. */
function prelude(coefficients: Coefficients, stage: Stage, hook: Hook): Wgsl {
  const words = new Set(textOf(stage[hook]).match(/(?<![.\w])\w+/g));
  const lines = Object.entries(stage.params).flatMap(([name, value]) => {
    if (words.has(name) && isMatrix(value) && hook !== "pair") {
      throw new InputError(
        `${stage.name}: ${name} has a value for each pair of types, so only the pair hook can use it`,
      );
    }
    return [
      words.has(name) && wgsl`let ${name} = ${coefficients.expression(value)};`,
      words.has(`q_${name}`) && wgsl`let q_${name} = ${coefficients.expression(value, "q")};`,
    ];
  });
  const mask = coefficients.system.space.box.map((_, axis) => String(stage.closes?.includes(axis) ?? false));
  const closed = words.has("closed") && wgsl`let closed = ${construct(`vec${mask.length}<bool>`, mask)};`;
  return wgsl`${[...lines, closed]}`;
}
