/** Puts one frame after another into the same compiled model. */
import { counted, InputError } from "../../../kernels/core/errors.ts";
import { checkSystem } from "../../../kernels/particles/checks.ts";
import { Space } from "../../../kernels/particles/space.ts";
import { flatten } from "../../../kernels/particles/starts/columns.ts";
import { packStart } from "../../../kernels/particles/starts/pack.ts";
import { CheckedStart, type Start } from "../../../kernels/particles/starts/start.ts";
import type { ParticleModel } from "./model.ts";

/** A file's wrapped positions may lie this share of the box outside it. Farther out, they are taken for unwrapped. */
const MARGIN = 0.1;

export class FrameFeed {
  readonly #first: CheckedStart;
  readonly #firstSpace: Space;
  /** The whole edges by which a shear has been flipped back since the first frame. */
  #flips = 0;
  /** Where each particle had travelled to in the last frame, in periods; kept only for frames without image flags. */
  #turns?: Float64Array;

  constructor(readonly model: ParticleModel) {
    this.#first = model.system.start, this.#firstSpace = model.system.space;
    this.#followed(this.#first, this.#firstSpace, 0);
  }

  async load(frame: Start): Promise<void> {
    const { system } = this.model;
    let start = new CheckedStart(frame);
    this.#checkSameParticles(start);
    const lost = Object.keys(this.#first.given).find((name) => system.state.has(name) && frame[name] === undefined);
    if (lost) throw new InputError(`it has no ${lost}, which the first has: take that out of the first`);
    const space = new Space(start.box, start.origin, system.space.closed, start.tilt);
    checkSystem(system, space);
    const flips = Math.round(space.skew[0] - system.space.skew[0]), image = this.#followed(start, space, flips);
    if (image) start = new CheckedStart({ ...frame, image });
    if (flips !== 0) await this.#flipOrigins(this.#flips += flips);

    Object.assign(system, { start });
    await this.model.reshape(space);
    await this.model.load(packStart(system));
  }

  #checkSameParticles({ count, box, type, mass }: CheckedStart): void {
    const first = this.#first, way = "analyze such frames one at a time";
    if (count !== first.count || box.length !== first.box.length) {
      throw new InputError(
        `it has ${counted(count)} particles in ${box.length}D, and the first has ${counted(first.count)} in ` +
          `${first.box.length}D: ${way}`,
      );
    }
    if (!type && !first.type && mass === first.mass) return;
    const entry = (values: number | ArrayLike<number> | undefined, i: number): number =>
      typeof values === "number" ? values : values?.[i] ?? 0;
    for (let i = 0; i < count; i++) {
      if (entry(type, i) === entry(first.type, i) && entry(mass, i) === entry(first.mass, i)) continue;
      throw new InputError(`${first.nameOf(i)} has another type or mass than in the first: ${way}`);
    }
  }

  /** For wrapped positions without image flags: those that take each particle the shortest way from the last frame. */
  #followed(start: CheckedStart, space: Space, flips: number): Int32Array | undefined {
    const { image, position } = start.given, { dimension, closed } = space, last = this.#turns;
    if (image !== undefined || typeof position === "function") return this.#turns = undefined;
    const turns = this.#turns = new Float64Array(flatten("position", position, dimension)),
      own = new Float64Array(dimension);
    let wrapped = true;
    for (let at = 0; at < turns.length; at += dimension) {
      for (let axis = 0; axis < dimension; axis++) own[axis] = turns[at + axis];
      space.toTurns(own);
      for (let axis = 0; axis < dimension; axis++) {
        turns[at + axis] = own[axis], wrapped &&= Math.abs(own[axis] - 0.5) < 0.5 + MARGIN;
      }
    }
    if (!last || !wrapped) return;
    const images = new Int32Array(turns.length);
    for (let axis = 0; axis < dimension; axis++) {
      for (let at = axis; !closed[axis] && at < turns.length; at += dimension) {
        const before = last[at] - (axis === 0 ? flips * last[at + 1] : 0);
        turns[at] += images[at] = Math.round(before - turns[at]);
      }
    }
    return images;
  }

  /** Gives the origins along the edges that the frames now use. */
  async #flipOrigins(flips: number): Promise<void> {
    const { system, storage } = this.model, { box, tilt: [xy, ...others] } = this.#firstSpace;
    Object.assign(system, { start: this.#first, space: this.#firstSpace.with(box, [xy + flips * box[0], ...others]) });
    await storage.writeOrigins(packStart(system).origins());
  }
}
