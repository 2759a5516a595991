import type { Rows } from "../text/rows.ts";
import { LineError } from "../words.ts";

/** The ids in a table, which may come in any order and with gaps. */
export class Ids {
  /** Each row's place in the order of the ids; nothing if the rows are in that order. */
  readonly places?: Uint32Array;
  readonly sorted: Float64Array;
  readonly #gapless: boolean;

  /** `twice` words the error for an id that has two rows. Without it, such rows keep their order. */
  constructor(rows: Rows, twice?: (id: number) => string) {
    const ids = rows.values("id") as Float64Array;
    let ordered = true, least = ids[0], most = ids[0];
    for (let row = 1; row < ids.length; row++) {
      ordered &&= ids[row] > ids[row - 1];
      least = Math.min(least, ids[row]), most = Math.max(most, ids[row]);
    }
    // Two rows with one id could hide a gap; they are refused below.
    this.#gapless = most - least === ids.length - 1 && (ordered || Boolean(twice));
    this.sorted = ordered ? ids : this.#gapless ? ids.map((_, place) => least + place) : ids.toSorted();
    if (ordered) return;
    const places = this.places = new Uint32Array(ids.length), taken = new Uint32Array(ids.length);
    for (let row = 0; row < ids.length; row++) {
      const place = this.placeOf(ids[row]);
      if (taken[place] && twice) throw new LineError(twice(ids[row]), rows.lineOf(row));
      places[row] = place + taken[place]++;
    }
  }

  /** The first place of `id` in their order, or −1. */
  placeOf(id: number): number {
    const { sorted } = this;
    if (this.#gapless) return id >= sorted[0] && id - sorted[0] < sorted.length ? id - sorted[0] : -1;
    let low = 0;
    for (let high = sorted.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (sorted[middle] < id) low = middle + 1;
      else high = middle;
    }
    return sorted[low] === id ? low : -1;
  }
}
