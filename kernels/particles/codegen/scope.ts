/** What the names in a hook stand for. */
import { parameterAt } from "../../core/ensemble.ts";
import { InputError, quoted } from "../../core/errors.ts";
import { isParam, type Param } from "../../core/parameters.ts";
import { construct, define, type Splice, uint, Wgsl, wgsl } from "../../core/wgsl.ts";
import { type Expression, STEP, symbol } from "../../formula/algebra.ts";
import { parameterSymbol } from "../../formula/formula.ts";
import { meshValues } from "../mesh/gather.ts";
import { fieldName } from "../schedule/phases.ts";
import { isMatrix } from "../stage/coefficient.ts";
import type { Stage } from "../stage/contract.ts";
import { type Hook, HOOK_KINDS } from "../stage/hooks.ts";
import { KEYWORDS, RESERVED_WORDS } from "../stage/keywords.ts";
import { bondedTermOf, eventsIn } from "../stage/roles.ts";
import { joined, rewritten, type WgslToken } from "../stage/tokens.ts";
import { usageOf } from "../stage/usage.ts";
import { FAULT_FIELD } from "../system/fields.ts";
import type { System } from "../system/system.ts";
import { range, sum } from "../../core/arrays.ts";
import { collectedSum } from "./prepared.ts";
import { exactValue, withExactTime } from "./exact_time.ts";
import { TIME_STEP, timeExpression } from "./time.ts";
import { countOf, freedomsOf } from "../population/tallies.ts";

const lookUp = define(
  "lookUp",
  wgsl`fn lookUp(table: u32, index: u32) -> f32 { return ${parameterAt}(table + index); }`,
);
const fail = define("fail", wgsl`fn fail(fault: u32) { p.${FAULT_FIELD.name} = fault; }`);
const TIME_NAMES = ["t", "time"];

/** The tokens with each member renamed, given the word before its dot. */
function withMembers(tokens: readonly WgslToken[], rename: (name: string, owner: string) => string): WgslToken[] {
  return tokens.map((token, at) =>
    tokens[at - 1]?.text === "." ? { ...token, text: rename(token.text, tokens[at - 2]?.text) } : token
  );
}

/** WGSL has one function for a name, so `divide()` and `divide(separation)` become two. */
function withEvents(tokens: readonly WgslToken[], events: readonly string[]): WgslToken[] {
  return tokens.map((token, at) => {
    if (!events.includes(token.text) || tokens[at + 1].text !== "(") return token;
    return { ...token, text: `_${token.text}${token.text === "divide" && tokens[at + 2].text !== ")" ? "Apart" : ""}` };
  });
}

/** A stage's value may have a name that WGSL reserves, such as `target`. The shader then calls it by another. */
const allowedName = (name: string): string => RESERVED_WORDS.has(name) ? `_the_${name}` : name;

function withAllowedNames(tokens: readonly WgslToken[], { params, tables, faults }: Stage): WgslToken[] {
  const values = { ...params, ...tables, ...faults };
  return tokens.map((token, at) =>
    Object.hasOwn(values, token.text) && tokens[at - 1]?.text !== "."
      ? { ...token, text: allowedName(token.text) }
      : token
  );
}

/** `type` is reserved in WGSL, so the member that users call `p.type` is `p.kind` in the shader. */
export function withKind(code: Wgsl): Wgsl {
  return rewritten(code, (tokens) => joined(withMembers(tokens, (name) => name === "type" ? "kind" : name)));
}

/** A hook's statements, with its stage's members under the names that the shader has for them. */
export function hookBody(system: System, stage: Stage, hook: Hook): Wgsl {
  const code = stage[hook]!;
  const rename = (name: string, owner: string): string => {
    if (owner === "global" || owner === "total") {
      return Object.hasOwn(owner === "total" ? stage.totals : stage.globals, name) ? system.scoped(stage, name) : name;
    }
    const isComponent = /^([xyzw]{1,4}|[rgba]{1,4})$/.test(name) && !/^(p|q[12]?)$/.test(owner);
    return isComponent ? name : fieldName(system.stages, stage, name);
  };
  const everywhere = { stepNumber: STEP, dt: parameterSymbol("dt", system.dt) };
  const scope: Record<string, Expression> = { ...everywhere };
  const params: Record<string, Param> = { dt: system.dt, [TIME_STEP]: system.dt };
  for (const name of TIME_NAMES) if (seesAsGiven(stage, hook, name)) scope[name] = timeExpression(system.dt);
  for (const [given, value] of Object.entries(stage.params)) {
    const name = allowedName(given);
    scope[name] = isParam(value) ? parameterSymbol(name, value) : symbol(name);
    if (isParam(value)) params[name] = value;
  }
  return rewritten(
    code,
    (tokens, piece) =>
      withExactTime(
        withEvents(withMembers(withAllowedNames(tokens, stage), rename), eventsIn(stage, hook)),
        piece === code ? scope : everywhere,
        params,
      ),
  );
}

/** Whether the hook uses a name that neither its stage nor its helper functions define. */
function seesAsGiven(stage: Stage, hook: Hook, name: string): boolean {
  const { names, declared } = usageOf(stage[hook]);
  const own = { ...stage.params, ...stage.tables, ...stage.faults };
  return names.has(name) && !declared.has(name) && !Object.hasOwn(own, name);
}

function facts(system: System, stage: Stage, hook: Hook): Record<string, () => Splice> {
  const { box } = system.space;
  const time = (): Wgsl => exactValue(timeExpression(system.dt), { [TIME_STEP]: system.dt });
  return {
    closed: () => construct(`vec${box.length}<bool>`, box.map((_, axis) => `${stage.closes?.includes(axis) ?? false}`)),
    volume: () => "boxVolume()",
    freedom: () => freedomsOf(system, stage.types).all,
    translations: () => freedomsOf(system, stage.types).translations,
    typeCounts: () => construct("array", range(system.types).map((type) => countOf(system, [type]))),
    count: () => system.population ? countOf(system) : wgsl`f32(${system.movers})`,
    ...Object.fromEntries(TIME_NAMES.map((name) => [name, time])),
    ...stage.mesh && meshValues(system, stage, hook),
  };
}

/** Binds the parameters, tables and facts that a hook mentions to their names. */
export function prelude(system: System, stage: Stage, hook: Hook): Wgsl {
  const { parameters } = system;
  const { over, arguments: given = {} } = HOOK_KINDS[hook];
  const { names } = usageOf(stage[hook]);
  const values = new Map(Object.entries(facts(system, stage, hook)).filter(([name]) => seesAsGiven(stage, hook, name)));
  for (const [name, table] of Object.entries(stage.tables)) {
    values.set(name, () => new Wgsl(uint(parameters.startOf(table)), lookUp.needs));
  }
  if (stage.stores) values.set("firstStored", () => parameters.firstStored(stage));
  if (stage.collects) {
    const first = sum(system.stages.slice(0, system.stages.indexOf(stage)).map(({ collects = 0 }) => collects));
    values.set(
      "firstCollected",
      () => new Wgsl(uint(first), hook === "collect" ? undefined : collectedSum(system).needs),
    );
  }
  for (const [at, fault] of system.faults.entries()) {
    if (fault.stage === stage) values.set(fault.name, () => new Wgsl(uint(at + 1), fail.needs));
  }
  const hasPartner = "q" in given && over !== "bonded term";
  for (const [name, value] of Object.entries(stage.params)) {
    if (names.has(name) && isMatrix(value) && !hasPartner) {
      const wayOut = hook === "triplet" ? `use q1_${name} and q2_${name}` : "only the pair hook can use it";
      throw new InputError(`${stage.name}: ${name} has a value for each pair of types, so ${wayOut}`);
    }
    if (names.has(name) && !isParam(value) && over === "system") {
      throw new InputError(
        `${stage.name}: ${name} has a value for each type or particle, so the control hook cannot use it`,
      );
    }
    values.set(name, () => parameters.expression(value, bondedTermOf(stage) ? "term" : "p"));
    for (const other of ["q", "q1", "q2"]) {
      values.set(`${other}_${name}`, () => parameters.expression(value, other, other));
    }
  }
  const used = [...values].filter(([name]) => names.has(name));
  const [keyword] = used.find(([name]) => KEYWORDS.has(name)) ?? [];
  if (keyword) {
    throw new InputError(`${stage.name}: ${quoted(keyword)} is a keyword of WGSL, the language of the GPU: rename it`);
  }
  return wgsl`${used.map(([name, value]) => wgsl`let ${allowedName(name)} = ${value()};`)}`;
}
