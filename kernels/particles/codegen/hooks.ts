/** Turns the stages' hooks into WGSL functions on the private variables `p`, `total` and `global`. */
import { isParam } from "../../core/parameters.ts";
import { attributed, type Splice, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { bondedWeight, bondedWeightTest } from "../bonds/exclusions.ts";
import { fieldName } from "../schedule/phases.ts";
import { isMatrix } from "../stage/coefficient.ts";
import type { Stage } from "../stage/contract.ts";
import { type Hook, HOOK_KINDS } from "../stage/hooks.ts";
import { BUILT_IN_SUMS, type FieldType, isOneOf, TURNING } from "../stage/members.ts";
import { bondedWeightsOf, eventsIn, sumsOf } from "../stage/roles.ts";
import { usageOf } from "../stage/usage.ts";
import { FAULT_FIELD } from "../system/fields.ts";
import type { System } from "../system/system.ts";
import { drawAs } from "./noise.ts";
import { hookBody, prelude } from "./scope.ts";
import { withTypePutOff } from "../population/events.ts";

/** Hooks over pairs are also told the other particle's place `j`, by which they know its bonded weight. */
const OVER_PAIRS: readonly Hook[] = ["gather", "pair", "excluded"];

/**
 * One function for each of `stages` that has this hook, and `<hook>Hooks`, which calls them in order. That gives the
 * sum of what they return, and for `bond` whether the bond holds.
 */
export function hookFunctions(system: System, hook: Hook, stages: readonly Stage[] = system.stages): Wgsl {
  const { arguments: given = {}, returns } = HOOK_KINDS[hook];
  const list = (entries: [string, string][]): string => entries.map((entry) => entry.join(": ")).join(", ");
  const functions = stages.filter((stage) => stage[hook]).map((stage) => {
    const index = system.stages.indexOf(stage);
    const name = `${hook}_${stage.name.replace(/[^A-Za-z0-9]/g, "")}${index}`;
    const code = wgsl`
      fn ${name}(${list(Object.entries(given))}) ${returns && `-> ${returns} `}{
        ${"separation" in given && "let r = sqrt(r2);"}
        ${drawAs(system, hook, index)}
        ${attributed(`stage "${stage.name}", params`, prelude(system, stage, hook))}
        {
          ${attributed(`stage "${stage.name}", ${hook} hook`, hookBody(system, stage, hook))}
        }
      }`;
    return { code, call: guarded(system, stage, hook, `${name}(${Object.keys(given).join(", ")})`) };
  });
  const outer = Object.entries(given).filter(([name]) => name !== "bondedWeight");
  if (OVER_PAIRS.includes(hook)) outer.push(["j", "u32"]);
  const type = hook === "bond" ? "bool" : returns;
  return wgsl`${functions.map(({ code }) => code)}

    fn ${hook}Hooks(${list(outer)}) ${type && `-> ${type} `}{
      ${type && `var outcome = ${type}(${hook === "bond" ? "true" : ""});`}
      ${functions.map(({ call }) => call)}
      ${type && "return outcome;"}
    }`;
}

/** The distance below which the stage acts between `p` and `partner`. */
export function rangeBetween({ parameters }: System, { range }: Stage, partner = "q"): Wgsl {
  const own = parameters.expression(range!, "p", partner);
  return isParam(range) || isMatrix(range!) ? own : wgsl`(${own} + ${parameters.expression(range!, partner)}) / 2`;
}

function typeTests({ types }: Stage, hook: Hook): string[] {
  const { over, arguments: given = {} } = HOOK_KINDS[hook];
  if (!types || over === "system") return [];
  if (over === "bonded term") return [isOneOf("termType", types)];
  const others = Object.keys(given).filter((name) => given[name] === "Neighbor");
  return [...new Set(["p", ...others])].map((name) => isOneOf(`${name}.kind`, types));
}

/** The call, for those particles and terms that the stage acts on. */
function guarded(system: System, stage: Stage, hook: Hook, call: string): Wgsl {
  const tests: Splice[] = typeTests(stage, hook);
  const when = (statement: Splice): Wgsl =>
    tests.length > 0 ? wgsl`if (${allOf(tests)}) { ${statement} }` : wgsl`{ ${statement} }`;
  switch (hook) {
    case "gather":
    case "pair":
      return neighborCall(system, stage, hook, call, tests);
    case "excluded":
      tests.push("(bondedWeight != 1)", ...apart(system));
      return wgsl`{\nlet bondedWeight = ${bondedWeight(system, stage)};\n${when(`${call};`)}\n}`;
    case "triplet":
      tests.push(...["1", "2"].map((end) => wgsl`(r${end} < ${rangeBetween(system, stage, `q${end}`)})`));
      return when(`outcome += ${call};`);
    case "bond": {
      const limit = stage.range !== undefined && system.parameters.expression(stage.range, "term");
      const holds = limit ? wgsl`r2 < ${limit} * ${limit}` : "hasOneImage(separation)";
      return when(wgsl`if (${holds}) { ${call}; } else { outcome = false; }`);
    }
    case "force":
      if (eventsIn(stage, hook).includes("type")) return when(withTypePutOff(call));
      // The virial of a body leaves out the arms of all forces on it, but a force from outside was never counted.
      return when(
        system.rotors?.bodies && !stage.mesh
          ? `let before = p.force; ${call}; p.virial += virialOf(arm(), p.force - before);`
          : `${call};`,
      );
    default:
      return when(`${HOOK_KINDS[hook].returns ? "outcome += " : ""}${call};`);
  }
}

/** The test that `p` and `q` are not in one rigid body. */
const apart = ({ rotors }: System): string[] => rotors?.bodies ? ["(p._body != q._body)"] : [];

const allOf = (tests: readonly Splice[]): Splice => tests.reduce((all, test) => wgsl`${all} & ${test}`);

/**
 * The hook runs for every candidate, and its sums are put back for those out of range. Some thread of a warp is nearly
 * always in range, so a branch would save nothing, and it keeps the compiler from interleaving several pairs.
 */
function neighborCall(system: System, stage: Stage, hook: Hook, call: string, tests: Splice[]): Wgsl {
  const { changed } = usageOf(stage[hook]).of("p");
  const sums = Object.entries({ ...BUILT_IN_SUMS, ...system.rotors && { torque: TURNING.torque }, ...sumsOf(stage) })
    .filter(([name]) => changed.has(name))
    .map(([name, type]): [string, FieldType] => [`p.${fieldName(system.stages, stage, name)}`, type]);
  const scaled = system.links && bondedWeightsOf(stage, system.exclude).some((weight) => weight !== 0 && weight !== 1);
  const fault = usageOf(stage[hook]).names.has("fail") && `p.${FAULT_FIELD.name}`;
  const counting = wgsl`
    let range = ${rangeBetween(system, stage)};
    let counts = ${allOf([bondedWeightTest(system, stage), ...apart(system), ...tests])} & (r2 < range * range);`;
  if (stage.pairState) return wgsl`{${counting}\nif (counts) { ${call}; }\n}`;
  return wgsl`{${counting}
    ${sums.map(([sum], at) => `let before${at} = ${sum};`)}
    ${fault && `let faultBefore = ${fault};`}
    ${scaled && [wgsl`let weight = ${bondedWeight(system, stage)};`, sums.map(([sum, type]) => `${sum} = ${type}();`)]}
    ${call};
    ${
    sums.map(([sum], at) => `${sum} = select(before${at}, ${scaled ? `before${at} + weight * ` : ""}${sum}, counts);`)
  }
    ${fault && `${fault} = select(faultBefore, ${fault}, counts);`}
  }`;
}
