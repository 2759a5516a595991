/** The hooks that take the means of a bias, and that derive its forces. */
import { Ramp, sourceOf } from "../../core/parameters.ts";
import { construct, define, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { dependsOn, type Expression, product, sum, symbol } from "../../formula/algebra.ts";
import { Code } from "../../formula/code.ts";
import { gradient } from "../../formula/gradient.ts";
import type { HillMove } from "../moves/move.ts";
import { isOneOf } from "../stage/members.ts";
import { eventsOf } from "../stage/roles.ts";
import type { Stage, StageOptions, StageSite } from "../stage/stage.ts";
import { usageOf } from "../stage/usage.ts";
import { interpolation } from "./metadynamics/grid.ts";
import { type CollectiveVariables, countOf, meanSymbol, sumFor, type VariableSettings } from "./variables.ts";

/** Shared among more particles, the energy would be lost in the rounding of theirs. */
const MOST_SHARING = 4096;

const newCode = (): Code =>
  new Code({ known: ({ op, key }) => op === "symbol" ? wgsl`${key}` : undefined, strict: true });

/** Whether a stage may put a particle elsewhere than its shift says, once all moves are known. */
function displaces({ role, dynamics, closes = [], shears, confine, control }: Stage): boolean {
  const changesBox = role === "barostat" || dynamics === "minimizer" ||
    usageOf(control).of("global").changed.has("box");
  return changesBox || shears !== undefined || confine !== undefined || closes.length > 0;
}

const hasEvents = ({ stages }: StageSite): boolean => stages.some((stage) => eventsOf(stage).length > 0);

/** Whether a step can take the means for the next one, which saves that a pass over the particles. */
function isForeseeable({ means }: CollectiveVariables, { params }: VariableSettings, site: StageSite): boolean {
  const ramps = Object.keys(params).filter((name) => sourceOf(params[name]) instanceof Ramp);
  const changesInSteps = means.some(({ of }) => ramps.some((name) => dependsOn(of, symbol(name))));
  return !changesInSteps && !hasEvents(site) && site.start.given.body === undefined && !site.stages.some(displaces);
}

// A parameter may be called origin or box, and would hide those within a hook.
const boxCorner = define("boxCorner", wgsl`fn boxCorner() -> vec { return origin; }`);
const boxEdges = define("boxEdges", wgsl`fn boxEdges() -> vec { return box; }`);

/** Statements that declare what the variables are made of, before or after the particle has `moved`. */
const placed = (moved: boolean): Wgsl =>
  wgsl`let _box = ${boxEdges}();
    let _place = ${boxCorner}() + p.unwrapped${moved && " + select(p.shift, vec(), p._pinned != 0u)"};`;

/** Statements that put the particle's share of each mean into `target(k)`, given its `_place`. */
function shares({ means }: CollectiveVariables, target: (k: number) => string): Wgsl {
  const code = newCode();
  const terms = means.map(({ of, types, count }, k) =>
    wgsl`if (${isOneOf("p.type", types)}) { ${target(k)} = ${code.of(of)} / ${count}; }`
  );
  return wgsl`${code.statements}\n${terms}`;
}

/** The part of the stage that takes the means, and how its force hook reads them. */
function meanHooks(
  read: CollectiveVariables,
  foreseen: boolean,
): { hooks: Partial<StageOptions>; valueOf: (k: number) => string } {
  if (!foreseen) {
    const collect = wgsl`${placed(false)}\n${shares(read, (k) => `terms[firstCollected + ${uint(k)}]`)}`;
    return {
      hooks: { collects: read.means.length, collect },
      valueOf: (k) => `collected(firstCollected + ${uint(k)})`,
    };
  }
  const names = read.means.map((_, k) => `mean_${k}`);
  const fields = Object.fromEntries(names.map((name) => [name, "f32" as const]));
  const hooks = {
    foresees: true,
    totals: fields,
    globals: fields,
    confine: wgsl`
      ${placed(true)}
      ${shares(read, (k) => `total.${names[k]}`)}`,
    control: wgsl`${names.map((name) => `global.${name} = total.${name};`)}`,
  };
  return { hooks, valueOf: (k) => `global.${names[k]}` };
}

/** Statements that declare `_hills`: the slopes of the deposited bias along its axes, and its value as `w`. */
function hillsAt({ variables }: CollectiveVariables, { axes }: HillMove): Wgsl {
  const code = newCode();
  const point = axes.map(({ name }) => code.of(variables[name]));
  return wgsl`var _hills: vec4f;
    {
      ${code.statements}
      _hills = ${interpolation(axes)}(firstStored, ${construct("vec3f", [...point, 0, 0].slice(0, 3))});
    }`;
}

/** With the means m_k = Σ f_k(r) / N_k, a particle of theirs feels −Σ (∂U/∂m_k) ∇f_k / N_k. */
export function biasHooks(
  read: CollectiveVariables,
  settings: VariableSettings & { U: Expression; hills?: HillMove },
  site: StageSite,
): Partial<StageOptions> {
  const { means, variables, r } = read;
  const { U, hills } = settings;
  const { hooks, valueOf } = meanHooks(read, isForeseeable(read, settings, site));
  const code = newCode();
  // To first order, which is all that the force needs, the hills are their slopes times the variables.
  const tangents = hills?.axes.map(({ name }, at) => product(symbol(`_hills.${"xyz"[at]}`), variables[name])) ?? [];
  const slopes = gradient(sum(U, ...tangents), means.map((_, k) => meanSymbol(k))).map(code.of);
  const pulls = means.map(({ of, types, count }, k) => {
    const direction = construct("vec", gradient(of, r).map(code.of));
    return wgsl`if (${isOneOf("p.type", types)}) { p.force -= ${slopes[k]} / ${count} * ${direction}; }`;
  });
  const values = Object.entries(variables).map(([name, value]) => wgsl`p.${sumFor(name)} = ${code.of(value)};`);
  const energy = wgsl`(${code.of(U)}${hills && " + _hills.w"})`;
  const changes = hasEvents(site);
  // Once particles come and go, their ids have gaps.
  const addEnergy = changes
    ? wgsl`p.energy += ${energy} / ${countOf(site)};`
    : wgsl`if (p.id < ${uint(MOST_SHARING)}) { p.energy += ${energy} / min(${countOf(site)}, ${MOST_SHARING}); }`;
  return {
    ...hooks,
    sums: Object.fromEntries(Object.keys(variables).map((name) => [sumFor(name), "f32"])),
    ...changes && { faults: { noneLeft: "no particle is left in one of its means" } },
    force: wgsl`
      ${changes && means.map(({ count }) => wgsl`if (${count} == 0) { fail(noneLeft); }`)}
      ${placed(false)}
      ${means.map((_, k) => `let ${meanSymbol(k).key} = ${valueOf(k)};`)}
      ${hills && hillsAt(read, hills)}
      ${code.statements}
      ${[pulls, values]}
      ${addEnergy}`,
  };
}
