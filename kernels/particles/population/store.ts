/**
 * How a step stores a particle that has an id and a founder of its own. No step changes those, so a column that holds
 * nothing else is neither read nor written while both states have it. The other state lacks it for a daughter, and for
 * all after a sort or a change by the host.
 */
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { FOUNDER_FIELD, ID_FIELD } from "../system/fields.ts";
import type { System } from "../system/system.ts";
import { FAMILY } from "./tallies.ts";

const CONSTANT = [ID_FIELD.name, FOUNDER_FIELD.name];

/** A statement that declares `idCopied` for a particle, given its `_family` and the current state's `clock`. */
export const askIfIdCopied = (family: string, clock: string): string =>
  `let idCopied = ${clock}.idsCopied == 1u && (${family} & ${uint(FAMILY.newborn)}) == 0u;`;

export const holdsOnlyIds = ({ layout, population }: System, column: number): boolean =>
  Boolean(population?.turnover) && layout.fieldsIn(column).every(({ name }) => CONSTANT.includes(name));

export function storeParticle(system: System): Wgsl {
  return system.layout.store(
    "p",
    "me",
    (place, words, column) =>
      holdsOnlyIds(system, column)
        ? wgsl`if (!idCopied) { setNextVec4(${place}, currentVec4(${place})); }`
        : wgsl`setNextVec4(${place}, ${words});`,
  );
}
