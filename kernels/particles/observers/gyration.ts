/**
 * The sizes of molecules:
 *
 *     Rg² = Σ m |x − X|² / Σ m, with X the centre of mass        R = |x_last − x_first|
 *
 * A thread walks one stretch of a molecule and the host joins the stretches, so a molecule may be of any length.
 */
import { InputError } from "../../core/errors.ts";
import type { ArrayData, Observer } from "../../core/observer.ts";
import { checkOptions, z } from "../../core/options.ts";
import { define, uint, wgsl } from "../../core/wgsl.ts";
import { imageFlags } from "../images.ts";
import { QUANTA } from "../space.ts";
import type { System } from "../system.ts";
import { type Molecule, moleculesOf } from "./molecules.ts";
import { particleObserver, type Recipe } from "./recipe.ts";
import { Selection, TYPES, type TypesOptions } from "./selection.ts";

/** Options for {@linkcode radiusOfGyration}. */
export interface GyrationOptions extends TypesOptions {
  /** Gives Rg and the end-to-end distance of each molecule, as an array [molecules, 2]. */
  perMolecule?: boolean;
}

/** What {@linkcode radiusOfGyration} measures. The end-to-end distance is that of the linear chains, or NaN. */
export interface MoleculeSizes {
  /** √⟨Rg²⟩ over the molecules. */
  radius: number;
  /** √⟨R²⟩. */
  endToEnd: number;
  /** ⟨Rg²⟩, which is the one to average over time. */
  radiusSquared: number;
  /** ⟨R²⟩. */
  endToEndSquared: number;
}

const LONGEST_STRETCH = 128;
/** A stretch gives its centre of mass and Σ m |x − X|², then its end and Σ m. Both places are from its start. */
const STRETCH_WORDS = 8;

interface Route {
  /** Where each stretch starts in this same array, and where the last ends. Then each step's particle and weight. */
  readonly words: Uint32Array<ArrayBuffer>;
  /** The first stretch of each molecule, and the number of all. */
  readonly firstStretches: number[];
  readonly linear: boolean[];
}

function routeThrough({ start: { type, mass } }: System, molecules: Molecule[], chosen: Selection): Route {
  const counts = (particle: number): boolean => particle >= 0 && chosen.includes(type?.[particle] ?? 0);
  const steps: number[] = [], starts: number[] = [], firstStretches = [0], linear: boolean[] = [];
  for (const { walk, linear: chain } of molecules) {
    const from = walk.findIndex(counts), to = walk.findLastIndex(counts);
    for (let at = from; from >= 0 && at <= to; at++) {
      if ((at - from) % LONGEST_STRETCH === 0) starts.push(steps.length);
      steps.push(walk[at]);
    }
    if (from >= 0) firstStretches.push(starts.length), linear.push(chain);
  }
  const head = starts.push(steps.length), words = new Uint32Array(head + 2 * steps.length);
  const weights = new Float32Array(words.buffer);
  words.set(starts.map((step) => head + 2 * step));
  steps.forEach((step, at) => {
    words[head + 2 * at] = step < 0 ? ~step : step;
    weights[head + 2 * at + 1] = !counts(step) ? 0 : typeof mass === "number" ? 1 : mass[step];
  });
  // A molecule's first step comes from nowhere, which its particle's highest bit says.
  for (const stretch of firstStretches.slice(0, -1)) words[words[stretch]] |= 2 ** 31;
  return { words, firstStretches, linear };
}

/** Rg² and R² of each molecule, from its stretches. */
function joined({ firstStretches, linear }: Route, stretches: Float32Array): Float64Array {
  const squares = new Float64Array(2 * linear.length);
  for (let molecule = 0; molecule < linear.length; molecule++) {
    let mass = 0, second = 0, endSquared = 0;
    const from = STRETCH_WORDS * firstStretches[molecule], to = STRETCH_WORDS * firstStretches[molecule + 1];
    for (let at = from; at < to; at += STRETCH_WORDS) mass += stretches[at + 7], second += stretches[at + 3];
    for (let axis = 0; axis < 3; axis++) {
      let start = 0, first = 0;
      for (let at = from; at < to; start += stretches[at + 4 + axis], at += STRETCH_WORDS) {
        const centre = start + stretches[at + axis];
        first += stretches[at + 7] * centre, second += stretches[at + 7] * centre * centre;
      }
      second -= first * first / mass, endSquared += start * start;
    }
    squares[2 * molecule] = Math.max(second / mass, 0), squares[2 * molecule + 1] = linear[molecule] ? endSquared : NaN;
  }
  return squares;
}

function sizesRecipe<T>(system: System, chosen: Selection, finish: (squares: Float64Array) => T): Recipe<T> {
  const { count, total, dimension, start, topology } = system;
  const route = routeThrough(system, moleculesOf(system), chosen), stretches = route.firstStretches.at(-1)!;
  if (stretches === 0) {
    throw new InputError(
      `radiusOfGyration: there is no molecule${chosen.types ? " with those types" : ""}: ` +
        "give the start bonds, or a molecule number for each particle",
    );
  }
  // A bond is short, whatever the flags say. Without bonds, neighbors in order need not be near each other.
  const flagged = topology.bond.members.length === 0 && start.given.image !== undefined;
  const places = define("places", wgsl`var<storage, read_write> places: array<uvec>;`);
  const place = (id: string, part = 0): string => `[${uint(part * total)} + system * ${uint(count)} + ${id}]`;
  const steps = define("route", wgsl`var<storage> route: array<u32>;`);
  const laps = wgsl`
    let flags = vec(bitcast<ivec>(places${place("here", 1)} - places${place("last", 1)}));
    quanta += ${QUANTA} * round(flags + (vec(places${place("here")}) - vec(places${
    place("last")
  }) - quanta) / ${QUANTA});`;
  const inSpace = (vector: string): string => dimension === 2 ? `${vector}, 0` : vector;
  const code = wgsl`
    var x = vec(0);
    var centre = vec(0);
    var mass = 0.0;
    var spread = 0.0;
    for (var at = ${steps}[item]; at < route[item + 1u]; at += 2u) {
      let here = route[at] & 0x7fffffffu;
      if (here == route[at]) {
        let last = route[at - 2u] & 0x7fffffffu;
        var quanta = vec(bitcast<ivec>(${places}${place("here")} - places${place("last")}));
        ${flagged && laps}
        x += fromQuanta(quanta, boxShape);
      }
      // Welford's update, which loses no digits to a centre that is far from the start.
      let weight = bitcast<f32>(route[at + 1u]);
      let offset = x - centre;
      mass += weight;
      if (weight > 0) { centre += offset * (weight / mass); }
      spread += weight * dot(offset, x - centre);
    }
    var halves = array(vec4f(${inSpace("centre")}, spread), vec4f(${inSpace("x")}, mass));
    for (var k = 0u; k < ${uint(STRETCH_WORDS)}; k++) {
      atomicStore(&results[first + ${uint(STRETCH_WORDS)} * item + k], bitcast<u32>(halves[k / 4u][k % 4u]));
    }`;
  return {
    words: STRETCH_WORDS * stretches,
    buffers: { route: route.words, places: (dimension === 2 ? 8 : 16) * total * (flagged ? 2 : 1) },
    each: wgsl`${places}${place("p.id")} = upright(p.fixed, boxShape);
      ${flagged && wgsl`places${place("p.id", 1)} = bitcast<uvec>(${imageFlags(system)});`}`,
    passes: [{ items: stretches, code }],
    finish: ({ words }) => finish(joined(route, new Float32Array(words.buffer, words.byteOffset, words.length))),
  };
}

function means(squares: Float64Array): MoleculeSizes {
  let radii = 0, ends = 0, chains = 0;
  for (let at = 0; at < squares.length; at += 2) {
    radii += squares[at];
    if (!Number.isNaN(squares[at + 1])) ends += squares[at + 1], chains++;
  }
  const radiusSquared = 2 * radii / squares.length, endToEndSquared = ends / chains;
  return { radius: Math.sqrt(radiusSquared), endToEnd: Math.sqrt(endToEndSquared), radiusSquared, endToEndSquared };
}

/**
 * The radius of gyration and the end-to-end distance of the molecules, put together along their bonds.
 *
 * @example
 * ```ts
 * import { radiusOfGyration } from "../../../mod.ts";
 *
 * const observe = { size: radiusOfGyration() }; // size.radius and size.endToEnd
 * ```
 */
export function radiusOfGyration(options?: GyrationOptions & { perMolecule?: false }): Observer<MoleculeSizes>;
/** The same for each molecule. */
export function radiusOfGyration(options: GyrationOptions & { perMolecule: true }): Observer<ArrayData>;
export function radiusOfGyration(options?: GyrationOptions): Observer<MoleculeSizes | ArrayData> {
  const name = "radiusOfGyration";
  const { types, perMolecule } = checkOptions(name, { ...TYPES, perMolecule: z.boolean().optional() }, options);
  const each = (squares: Float64Array): ArrayData => ({ data: squares.map(Math.sqrt), shape: [squares.length / 2, 2] });
  const finish = (squares: Float64Array): MoleculeSizes | ArrayData => perMolecule ? each(squares) : means(squares);
  return particleObserver(name, (system) => sizesRecipe(system, new Selection(name, system, types), finish));
}
