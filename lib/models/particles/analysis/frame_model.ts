/** A model that holds a saved frame, and takes no steps. */
import { SIZE_RANK } from "../../../../kernels/particles/moves/swap/size_ranks.ts";
import { InputError } from "../../../../kernels/core/errors.ts";
import { TERM_KINDS } from "../../../../kernels/particles/bonds/topology.ts";
import { periodic } from "../../../../kernels/particles/boundaries/periodic.ts";
import { type Stage, stage } from "../../../../kernels/particles/stage/stage.ts";
import { usageOf } from "../../../../kernels/particles/stage/usage.ts";
import { flatten } from "../../../../kernels/particles/starts/columns.ts";
import { openAxesOf, type Start } from "../../../../kernels/particles/starts/start.ts";
import type { ParticleModel } from "../model.ts";
import { particleModel } from "../setup.ts";

export interface FrameSetting {
  readonly stages: readonly Stage[];
  readonly exclude?: number;
  readonly topology?: Start;
  readonly device?: GPUDevice;
}

const TOPOLOGY = [
  ...["type", "types", "mass", "molecule", "noMolecule", "charge", "diameter", "body", "inertia"],
  ...TERM_KINDS.flatMap((kind) => [`${kind}s`, `${kind}Type`, `${kind}Types`]),
];
const GEOMETRY = [
  "box",
  "origin",
  "tilt",
  "periodic",
  "position",
  "count",
  "image",
  "id",
  "velocity",
  "kT",
  "heading",
  "orientation",
  "angularMomentum",
];

/** Stands for a mass of zero, as the parts of a rigid body have. No sum over masses can tell the two apart. */
const NO_MASS = 1e-20;

/** Only the entries that can be observed, since a frame may hold the state of stages that are not here. */
export function startFrom(frame: Start, { stages, topology }: FrameSetting): Start {
  const pick = (from: Start | undefined, names: string[]): [string, unknown][] =>
    names.map((name): [string, unknown] => [name, from?.[name]]).filter(([, value]) => value !== undefined);
  const state = stages.flatMap(({ state }) => Object.keys(state));
  const start = Object.fromEntries([
    ...pick(frame.extra as Start | undefined, [SIZE_RANK]),
    ...pick(frame, [...GEOMETRY, ...TOPOLOGY, SIZE_RANK, ...state, "units"]),
    ...pick(topology, [...TOPOLOGY, "units"]),
  ]) as Start;
  return { ...start, ...withoutZeroMasses(start), ...boxAround(start) };
}

function withoutZeroMasses({ mass = 1 }: Start): Partial<Start> {
  if (typeof mass === "number") return {};
  const masses = flatten("mass", mass, 1);
  return Array.prototype.includes.call(masses, 0)
    ? { mass: Array.from(masses, (own) => own === 0 ? NO_MASS : own) }
    : {};
}

/** Along an open axis there are no images, so the edge may stand upright, and it must reach every particle. */
function boxAround(start: Start): Partial<Start> {
  const open = openAxesOf(start);
  if (open.length === 0 || typeof start.position === "function") return {};
  const box = [...start.box];
  const origin = [...start.origin ?? box.map(() => 0)];
  const position = flatten("position", start.position, box.length);
  for (const axis of open) {
    let low = origin[axis];
    let high = low + box[axis];
    for (let at = axis; at < position.length; at += box.length) {
      low = Math.min(low, position[at]);
      high = Math.max(high, position[at]);
    }
    origin[axis] = low;
    box[axis] = high - low;
  }
  const tilt = start.tilt?.map((length, at) => open.includes(at === 0 ? 1 : 2) ? 0 : length);
  return { box, origin, tilt };
}

export function modelOf(start: Start, { stages, exclude, device }: FrameSetting): Promise<ParticleModel> {
  const noisy = stages.find(({ pair }) => usageOf(pair).draws);
  if (noisy) {
    throw new InputError(
      `analyze: the noise of ${noisy.name} depends on the step, so a frame does not give its force. For the ` +
        "conservative force of dpd, use softSpheres({ diameter: cutoff, stiffness: repulsion / cutoff })",
    );
  }
  const given = { velocity: start.velocity ?? start.kT, heading: start.heading };
  const state = Object.entries(given).filter(([, value]) => value !== undefined).map(([name]) => [name, "vec"]);
  const integrator = stage({ name: "analyze", params: { dt: 1 }, state: Object.fromEntries(state) });
  const boundary = stage({ ...periodic(), closes: openAxesOf(start) });
  return particleModel({ start, stages, integrator, exclude, device, boundary });
}
