/** Works out a system from its start and its stages. A start that is far too large gets here, so nothing is allocated. */
import { extreme } from "../../core/arrays.ts";
import { Links } from "../bonds/links.ts";
import { binnedBoxFields, BOX_FIELDS, type BoxForm } from "../codegen/box.ts";
import { type Field, fieldsOf, InterleavedLayout, StateLayout } from "../codegen/layout.ts";
import { withSizeRanks } from "../moves/swap/size_ranks.ts";
import { most } from "../stage/coefficient.ts";
import { spacesOf } from "../starts/variants.ts";
import { BONDED_HOOKS } from "../stage/hooks.ts";
import { bondedWeightsOf, controls } from "../stage/roles.ts";
import { usageOf } from "../stage/usage.ts";
import {
  type DeclaredFields,
  declareFields,
  FAMILY_FIELD,
  FAULT_FIELD,
  FOUNDER_FIELD,
  ID_FIELD,
  LINK_FIELDS,
  PINNED_FIELD,
  SIZE_FIELD,
} from "./fields.ts";
import { ParameterTable } from "./parameter_table.ts";
import { ballVolume } from "./space.ts";
import { scopedName, System, type SystemOptions, typeCountsOf } from "./system.ts";
import { InputError } from "../../core/errors.ts";
import { virialFields } from "../rotation/body_sums.ts";
import { PLACE_IN_BODY } from "../rotation/kinematics.ts";
import type { Rotors } from "../rotation/rotors.ts";
import { tallyFields } from "../population/tallies.ts";
import type { CheckedStart } from "../starts/start.ts";

/** A particle's triplets grow as the square of its neighbors, and a software adapter allows 65,535 turns of all loops. */
const MOST_TRIPLET_NEIGHBORS = 160;
/** The entries that the lists of triplets may always take, however dilute the start. */
const TRIPLET_ENTRIES = 2 ** 23;

export function assembleSystem(options: SystemOptions): System {
  const { start, stages, schedule, ensemble, search, space, population } = options;
  const { types, mass, topology } = allOf(options);
  const count = capacityOf(options);
  const declared = withSizeRanks(declareFields(stages, schedule, allOf(options), options.rotors, population), options);
  const links = linksOf(options);
  const form = formOf(options);

  const fields = particleFields(options, declared, links);
  const shared = fields.filter(({ name }) => declared.readOfNeighbors.has(name));
  // The orientation comes first, since the forces on rigid bodies need no other.
  const unshared = fields.filter((field) => !shared.includes(field))
    .sort((a, b) => Number(b.name === "orientation") - Number(a.name === "orientation"));
  const layout = new StateLayout([...shared, ...unshared], space.dimension, count * ensemble.size);
  const ofStages = (part: "globals" | "totals"): Field[] =>
    stages.flatMap((stage) =>
      Object.entries(stage[part]).map(([name, type]) => ({ name: scopedName(stages, stage, name), type }))
    );
  const globalFields = [...BOX_FIELDS, ...binnedBoxFields(form).map(({ binned }) => binned), ...ofStages("globals")];
  globalFields.push(...tallyFields({ ...options, ...declared, types }));
  const globals = new StateLayout(globalFields, space.dimension, ensemble.size, layout.end);
  const totals = new StateLayout(ofStages("totals"), space.dimension, ensemble.size * search.groups, globals.end);

  return new System({
    ...options,
    ...declared,
    ...{ count, types, topology, links, form, layout, globals, totals, shared },
    bodySums: bodySumsOf(options, declared, totals.end),
    pairSlots: pairSlotsOf(options, totals.end),
    typeCounts: typeCountsOf(start, types),
    mass: {
      least: extreme(Math.min, population?.typeMasses ?? (typeof mass === "number" ? [mass] : mass)),
      equal: !layout.find("mass"),
    },
    findPinned: pinnedFinder(options),
    parameters: new ParameterTable(stages, ensemble, declared.perParticle),
    tripletCapacity: tripletCapacityOf(options),
  });
}

/** The particles of all starts. */
const allOf = ({ start, population }: SystemOptions): CheckedStart => population?.all ?? start;
const capacityOf = ({ start, population }: SystemOptions): number => population?.capacity ?? start.count;

function particleFields(options: SystemOptions, declared: DeclaredFields, links?: Links) {
  const { stages, schedule, sizes, rotors, population } = options;
  const start = allOf(options);
  const ownMasses = typeof start.mass !== "number" || population?.typeMasses || rotors?.bodies?.masses.includes(0);
  const { state, sums, gathered, perParticle, readOfNeighbors } = declared;
  const readsMolecule = readOfNeighbors.has("molecule") ||
    schedule.phases.some(({ reads }) => reads.includes("molecule"));
  const failsEarly = schedule.before.some(({ phases }) =>
    phases.some(({ stage, task }) =>
      (task === "gather" || task === "afterGather") && usageOf(stage[task]).names.has("fail")
    )
  );
  const fields: (Field | false)[] = [
    { name: "fixed", type: "uvec" },
    ...population?.turnover ? [FAMILY_FIELD] : [],
    start.types > 1 && { name: "kind", type: "u32" },
    ...fieldsOf(state),
    ...fieldsOf(sums).filter(({ name }) => gathered.includes(name)),
    Boolean(ownMasses) && { name: "mass", type: "f32" },
    ...new Set(perParticle.values()),
    readsMolecule && !state.has("molecule") && !sums.has("molecule") && { name: "molecule", type: "u32" },
    stages.some(({ pins }) => pins) && PINNED_FIELD,
    failsEarly && FAULT_FIELD,
    sizes.classOf !== undefined && SIZE_FIELD,
    ...links ? LINK_FIELDS : [],
    ...rotors ? turningFields(rotors, start.types) : [],
    ...population?.turnover ? [ID_FIELD] : [],
    ...population?.divides ? [FOUNDER_FIELD] : [],
  ];
  return fields.filter((field) => field !== false);
}

function turningFields({ uniformInertia, ownInertia, bodies }: Rotors, types: number): Field[] {
  const inertia: Field[] = uniformInertia ? [] : [{ name: "inertia", type: "vec3f" }];
  if (!bodies) return inertia;
  const optional = {
    ...!bodies.template && PLACE_IN_BODY,
    ...!bodies.typical && { _bodyMass: "f32", _firstSlot: "u32" },
    ...types > 1 && { _bodyKind: "u32" },
    ...ownInertia.some(Boolean) && { _ownInertia: "vec3f" },
  } as const;
  return [...inertia, ...fieldsOf(Object.entries({ _body: "u32", ...optional }) as [string, Field["type"]][])];
}

/** The sums that the motion of a body needs. */
function bodySumsOf(
  { rotors, schedule, space, start, ensemble }: SystemOptions,
  { sums }: DeclaredFields,
  first: number,
): StateLayout | undefined {
  if (!rotors?.bodies) return;
  const read = (name: string): boolean => schedule.step.phases.some(({ reads }) => reads.includes(name));
  const optional = [["energy", "f32"] as const, ...sums].filter(([name]) => read(name));
  // Where a kernel knows every arm, the forces alone give the torque, and a slot is half as large.
  const hasTorque = !rotors.bodies.template || schedule.phases.some(({ writes }) => writes.includes("torque"));
  const fields = [
    ...fieldsOf([["force", "vec"], ...hasTorque ? [["torque", "vec3f"] as const] : [], ...optional]),
    ...read("virial") ? virialFields(space.dimension) : [],
  ];
  return new InterleavedLayout(fields, space.dimension, start.count * ensemble.size, first + first % 2);
}

function pairSlotsOf(options: SystemOptions, first: number): System["pairSlots"] {
  const { stages, space, ensemble } = options;
  const [owner, second] = stages.filter(({ pairState }) => pairState);
  if (second) throw new InputError(`${owner.name} and ${second.name} both remember pairs: keep one`);
  if (!owner) return;
  const { fields, most: capacity } = owner.pairState!;
  const slots = capacityOf(options) * ensemble.size * capacity;
  return {
    capacity,
    layout: new StateLayout(fieldsOf([["_key", "u32"], ...Object.entries(fields)]), space.dimension, slots, first),
  };
}

function linksOf(options: SystemOptions): Links | undefined {
  const { stages, exclude, population } = options;
  const start = allOf(options);
  const terms = BONDED_HOOKS.filter((hook) => stages.some((stage) => stage[hook]));
  const depths = stages.filter(({ gather, pair, excluded }) => gather ?? pair ?? excluded)
    .map((stage) => 1 + bondedWeightsOf(stage, exclude).findLastIndex((weight) => weight !== 1));
  const depth = start.topology.bond.type.length > 0 ? Math.max(0, ...depths) : 0;
  if (terms.length === 0 && depth === 0) return;
  const directedBonds = stages.some(({ bond }) => usageOf(bond).names.has("isFirstOfBond"));
  const use = { ...Object.fromEntries(terms.map((term) => [`${term}s`, true])), exclude: depth, directedBonds };
  return new Links(start.topology, start.count, use, start.nameOf, population && [...population.firsts.values()]);
}

function formOf({ stages, space, variants }: SystemOptions): BoxForm {
  const sheared = stages.some(({ shears }) => shears !== undefined);
  const spaces = [space, ...spacesOf(variants)];
  const differ = spaces.some(({ shapeKey }) => shapeKey !== space.shapeKey);
  const leaning = stages.some((stage) => controls(stage, "skew"));
  const moving = sheared || differ || leaning || stages.some((stage) => controls(stage, "box"));
  const tilted = sheared || leaning || spaces.some(({ tilted }) => tilted);
  return { stored: moving, tilted, sheared, moving, leaning };
}

function pinnedFinder(options: SystemOptions): (() => Uint8Array) | undefined {
  const { stages, rotors, population } = options;
  const start = allOf(options);
  const tests = stages.flatMap(({ pins }) => pins ?? []);
  if (tests.length === 0) return;
  const firsts = [...population?.firsts.values() ?? [0]];
  const inOwnStart = (i: number): number => i - firsts.findLast((first) => first <= i)!;
  const named = (i: number): boolean => tests.some((pins) => pins(inOwnStart(i), start.type?.[i] ?? 0));
  const { all, index } = rotors?.bodies ?? {};
  const heldBodies = all?.map(({ members }) => members.some(named));
  const held = (i: number): boolean => heldBodies ? heldBodies[index![i]] : named(i);
  let pinned: Uint8Array | undefined;
  return () => pinned ??= new Uint8Array(start.count).map((_, i) => Number(held(i)));
}

function tripletCapacityOf(options: SystemOptions): number {
  const { stages, space, ensemble } = options;
  const count = capacityOf(options);
  const ranges = stages.flatMap(({ triplet, range }) => triplet ? most(range!) : []);
  if (ranges.length === 0) return 0;
  const expected = count / space.volume * ballVolume(Math.max(...ranges), space.dimension);
  const wanted = Math.max(2 * expected + 32, TRIPLET_ENTRIES / (count * ensemble.size));
  return Math.min(Math.ceil(wanted), MOST_TRIPLET_NEIGHBORS, count);
}
