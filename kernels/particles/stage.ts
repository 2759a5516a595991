/** The stage contract. Built-in stages and a user's are both made by {@linkcode stage}. */
import { brief, InputError, quoted } from "../core/errors.ts";
import { checkOptions, NON_NEGATIVE, POSITIVE, positive, satisfying, wholeNumber, z } from "../core/options.ts";
import { isParam } from "../core/parameters.ts";
import { link, Wgsl } from "../core/wgsl.ts";
import { type Coefficient, coefficient } from "./coefficient.ts";

/** The type of a per-particle value. `"vec"` has as many components as the box has edges. */
export type FieldType = "f32" | "i32" | "u32" | "vec";

/** The hooks in the order in which a step runs them. */
export const HOOKS = ["pair", "force", "settle", "move", "confine"] as const;
export type Hook = typeof HOOKS[number];

/** What a stage's `check` is told about one system. */
export interface StageSetting {
  /** The edges of the box. */
  readonly box: readonly number[];
  /** Every stage of the simulation. */
  readonly stages: readonly Stage[];
  /** The lightest particle's mass. */
  readonly leastMass: number;
  /** The smallest and largest entry of a coefficient in this system. */
  extremes(coefficient: Coefficient): { least: number; most: number };
}

/** Options for {@linkcode stage}. */
export interface StageOptions {
  /** Names the stage in errors. */
  name: string;
  /** Values that the hooks can use by name. */
  params?: Readonly<Record<string, Coefficient>>;
  /** Per-particle values that last from step to step. They start at zero unless the start has an array of that name. */
  state?: Readonly<Record<string, FieldType>>;
  /** Per-particle values that are zero at the start of each step. `pair` adds to them. */
  sums?: Readonly<Record<string, FieldType>>;
  /** The distance below which `pair` runs. A list gives each pair the mean of its two entries. */
  range?: Coefficient;
  /** The state that `pair` reads of a neighbor `q`. */
  reads?: readonly string[];
  /** Runs for each neighbor `q`, with `separation` (from q to p), `r` and `r2`. It only adds to sums. */
  pair?: Wgsl;
  /** Runs once, for one-body forces. */
  force?: Wgsl;
  /** Finishes the previous step, now that the force is known. */
  settle?: Wgsl;
  /** Updates state and adds to `p.shift`. */
  move?: Wgsl;
  /** Amends `p.shift`, after all moves. */
  confine?: Wgsl;
  /** The longest move in one step that the stage can resolve [length]. A longer one stops the run as a blow-up. */
  stride?: number;
  /** The spring constant of its contacts [energy/length²], by which integrators refuse an unstable step. */
  stiffness?: Coefficient;
  /** For a boundary: the axes (0 is x) that are not periodic. Its hooks get them as the mask `closed`. */
  closes?: readonly number[];
  /** For a boundary: whether a particle may start at `position`, measured from the box's lower corner. */
  admits?: (position: readonly number[], box: readonly number[]) => boolean;
  /** State that the hooks touch only if something else keeps it. */
  optional?: readonly string[];
  /** Returns what is wrong, if the stage cannot work in this setting. */
  check?: (setting: StageSetting) => string | undefined;
}

/** A piece of a particle simulation, as immutable data. Made by {@linkcode stage}. */
export type Stage = Readonly<
  StageOptions & Required<Pick<StageOptions, "params" | "state" | "sums" | "reads" | "optional">>
>;

/** Members of `p` that the engine fills in. */
export const GIVEN = ["position", "headroom", "id", "type", "kind", "mass", "fixed"];
/** Members of `p` that start each step at zero. */
export const BUILT_IN_SUMS: Readonly<Record<string, FieldType>> = { force: "vec", energy: "f32" };
export const PER_STEP: Readonly<Record<string, FieldType>> = { shift: "vec", radius: "f32" };
/** State that exists as soon as a stage mentions it. */
export const BUILT_IN_STATE: Readonly<Record<string, FieldType>> = { velocity: "vec", heading: "vec" };

const made = new WeakSet<object>();

export const isStage = (value: unknown): value is Stage => made.has(value as object);
export const stageOption: z.ZodType<Stage> = satisfying<Stage>(
  "a stage, such as lennardJones() or stage({ … })",
  isStage,
);

const code = satisfying<Wgsl>("shader text tagged with wgsl`…`", (value) => value instanceof Wgsl).optional();
const callback = <T>() => satisfying<T>("a function", (value) => typeof value === "function").optional();
const fields = z.record(z.string(), z.enum(["f32", "i32", "u32", "vec"])).default({});

/**
 * Defines a stage. Its hooks are WGSL statements on the particle `p`, and all stages' hooks are fused into one kernel.
 *
 * @example Turn each heading toward those of its neighbors
 * ```ts
 * import { stage, wgsl } from "../../mod.ts";
 *
 * const alignment = stage({
 *   name: "alignment",
 *   params: { J: 2 },
 *   range: 3,
 *   reads: ["heading"],
 *   sums: { pull: "vec" },
 *   pair: wgsl`p.pull += J * q.heading;`,
 *   move: wgsl`p.heading = normalize(p.heading + dt * p.pull);`,
 * });
 * ```
 */
export function stage(options: StageOptions): Stage {
  const caller = typeof options?.name === "string" ? `stage ${quoted(options.name)}` : "stage";
  const checked: Stage = checkOptions(caller, {
    name: z.string().min(1, "must not be empty"),
    params: z.record(z.string(), coefficient()).default({}),
    state: fields,
    sums: fields,
    range: coefficient(POSITIVE).optional(),
    reads: z.array(z.string()).default([]),
    pair: code,
    force: code,
    settle: code,
    move: code,
    confine: code,
    stride: positive.optional(),
    stiffness: coefficient(NON_NEGATIVE).optional(),
    closes: z.array(wholeNumber(0, 2)).optional(),
    admits: callback<StageOptions["admits"]>(),
    optional: z.array(z.string()).default([]),
    check: callback<StageOptions["check"]>(),
  }, options);
  const complaint = badName(checked) ?? breach(checked);
  if (complaint) throw new InputError(`${caller}: ${complaint}`);
  for (const part of [checked.params, checked.state, checked.sums, checked.reads]) Object.freeze(part);
  made.add(Object.freeze(checked));
  return checked;
}

function badName({ params, state, sums, reads, optional }: Stage): string | undefined {
  const members = [...Object.keys(state), ...Object.keys(sums)];
  const odd = [...Object.keys(params), ...members, ...reads, ...optional].find((name) => !/^[A-Za-z]\w*$/.test(name));
  if (odd !== undefined) return `${quoted(odd)} cannot be a name in WGSL: use a letter, then letters and digits`;
  const taken = Object.keys(params).find((name) => /^(p|q|r|r2|separation|closed|select|q_.*|param_.*)$/.test(name)) ??
    members.find((name) =>
      [...GIVEN, "virial"].includes(name) || Object.hasOwn({ ...BUILT_IN_SUMS, ...PER_STEP }, name)
    );
  if (taken) return `the name ${quoted(taken)} belongs to the engine: choose another`;
}

/** Finds the mistakes that would compile and then give a wrong result. */
function breach(stage: Stage): string | undefined {
  if (stage.pair && stage.range === undefined) return "a pair hook needs a range";
  if (!stage.pair && stage.range !== undefined) return "a range needs a pair hook";
  for (const hook of HOOKS) {
    for (
      const [, name] of textOf(stage[hook]).matchAll(/\bp\.(\w+)(?:\.\w+|\[[^\]]*\])*\s*(?:[-+*/|&^]?=(?!=)|\+\+|--)/g)
    ) {
      if (GIVEN.includes(name)) {
        return `${hook} writes p.${name}, which is read-only${name === "position" ? ": add to p.shift instead" : ""}`;
      }
      if (hook === "pair" && !(name in BUILT_IN_SUMS || name in stage.sums)) {
        return `pair writes p.${name}, but it may only add to p.force, p.energy and the stage's own sums`;
      }
    }
  }
  // With several threads for each particle, their sums are added up, so anything else would depend on the split.
  const overwritten = textOf(stage.pair).match(/\bp\.(\w+)(?:\.\w+|\[[^\]]*\])*\s*[*/|&^]?=(?!=)/)?.[1];
  if (overwritten) return `pair may only add to p.${overwritten}: use += or -=`;
  if (/\brandom\w*\(/.test(textOf(stage.pair))) return "pair cannot draw random numbers: draw them in force or move";
  const unread = membersOf("q", stage.pair).find((name) => !GIVEN.includes(name) && !stage.reads.includes(name));
  if (unread) return `pair reads q.${unread}: add ${quoted(unread)} to reads`;
}

/** A stage with its parameters, as in "wca(epsilon: 1, sigma: sweep)". */
export function stageText({ name, params }: Stage): string {
  const valueText = (value: unknown): string =>
    typeof value === "number" ? brief(value) : isParam(value) ? value.constructor.name.toLowerCase() : "[…]";
  return `${name}(${Object.entries(params).map(([key, value]) => `${key}: ${valueText(value)}`).join(", ")})`;
}

/** The text of `code` and of all that it calls, without comments. */
export function textOf(code: Wgsl | undefined): string {
  return code ? link(code).replace(/\/\/.*|\/\*[^]*?\*\//g, "") : "";
}

/** The members of `p` or `q` that `code` mentions. */
export function membersOf(variable: "p" | "q", code: Wgsl | undefined): string[] {
  return [...textOf(code).matchAll(new RegExp(`\\b${variable}\\.(\\w+)`, "g"))].map(([, name]) => name);
}
