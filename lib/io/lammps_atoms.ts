/** The `Atoms` and `Velocities` sections of a LAMMPS data file. */
import { counted } from "../../kernels/core/errors.ts";
import { whole } from "../../kernels/core/options.ts";
import { NdArray } from "../data/nd_array.ts";
import type { Frame } from "./frame.ts";
import { LineError, numberFrom } from "./words.ts";

/** The columns before x y z. Three image flags may follow those. */
export const STYLES = {
  atomic: ["id", "type"],
  charge: ["id", "type", "charge"],
  bond: ["id", "molecule", "type"],
  angle: ["id", "molecule", "type"],
  molecular: ["id", "molecule", "type"],
  full: ["id", "molecule", "type", "charge"],
  sphere: ["id", "type", "diameter", "density"],
} as const;

/** The LAMMPS atom styles that can be read. */
export type AtomStyle = "atomic" | "charge" | "bond" | "angle" | "molecular" | "full" | "sphere";

const ID = whole(1), IMAGE = whole(-(2 ** 31), 2 ** 31 - 1);

/** Mass over density in style `sphere`. For a point particle, LAMMPS takes the density column as the mass. */
export const sphereVolume = (diameter: number): number => Math.PI / 6 * diameter ** 3 || 1;

type Columns = Pick<Frame, "id" | "type" | "mass" | "position" | "image" | "velocity">;

export class AtomTable {
  style?: AtomStyle;
  /** The rows as they come, `#width` numbers each. */
  #atoms = new Float64Array();
  #width = 0;
  #atomRows = 0;
  /** id, vx, vy, vz. */
  #velocities?: Float64Array;
  #velocityRows = 0;

  constructor(readonly count: number) {}

  addAtom(words: string[], typeOf: (word: string) => number): void {
    const leading = STYLES[this.style ??= guessStyle(words.length)], plain = leading.length + 3;
    if (this.#atomRows === 0 && (words.length === plain || words.length === plain + 3)) {
      this.#atoms = new Float64Array(this.count * (this.#width = words.length));
    }
    if (words.length !== this.#width) {
      const images = this.#width > plain ? " ix iy iz" : "";
      throw new LineError(
        `expected "${leading.join(" ")} x y z${images}" (${this.style}), got ${words.length} columns`,
      );
    }
    const row = this.#nextRow("Atoms", this.#atomRows++) * this.#width;
    for (let at = 0; at < words.length; at++) {
      const name = leading[at], word = words[at];
      this.#atoms[row + at] = name === "id"
        ? numberFrom(word, "an id", ID)
        : name === "type"
        ? typeOf(word)
        : at < plain
        ? numberFrom(word, name ?? "a coordinate")
        : numberFrom(word, "an image flag", IMAGE);
    }
  }

  addVelocity(words: string[]): void {
    // Spheres add their spin, which plays no part here.
    if (words.length !== 4 && words.length !== 7) {
      throw new LineError(`expected "id vx vy vz", got ${words.length} columns`);
    }
    const velocities = this.#velocities ??= new Float64Array(4 * this.count);
    const row = 4 * this.#nextRow("Velocities", this.#velocityRows++);
    velocities[row] = numberFrom(words[0], "an id", ID);
    for (let axis = 1; axis <= 3; axis++) velocities[row + axis] = numberFrom(words[axis], "a velocity");
  }

  /** The columns of a frame, in the order of the ids. */
  columns(dimension: number, masses: ReadonlyMap<number, number>, withVelocities: boolean): Columns {
    const atoms = this.#sorted("Atoms", this.#atoms, this.#atomRows), leading: readonly string[] = STYLES[this.style!];
    const id = atoms(0), type = atoms(leading.indexOf("type")), z = atoms(leading.length + 2).data;
    const lifted = dimension === 2 ? z.findIndex((height) => Math.abs(height - z[0]) > 1e-6) : -1;
    if (lifted >= 0) throw new LineError(`atom ${id.data[lifted]} has z = ${z[lifted]}, so the atoms are not in 2D`);

    const velocities = withVelocities && this.#sorted("Velocities", this.#velocities!, this.#velocityRows);
    const stray = velocities ? velocities(0).data.findIndex((own, at) => own !== id.data[at]) : -1;
    if (velocities && stray >= 0) {
      const [moving, placed] = [velocities(0).data[stray], id.data[stray]];
      throw new LineError(
        moving < placed ? `Velocities has atom ${moving}, which Atoms has not` : `atom ${placed} has no velocity`,
      );
    }

    const extras = leading.flatMap((name, at) => ["id", "type"].includes(name) ? [] : [[name, atoms(at)] as const]);
    const { density, ...kept } = Object.fromEntries(extras);
    const massOf = (i: number): number =>
      density ? density.data[i] * sphereVolume(kept.diameter.data[i]) : masses.get(type.data[i]) ?? 1;
    return {
      id,
      type,
      mass: new NdArray({ data: new Float64Array(this.count).map((_, i) => massOf(i)), shape: [this.count] }),
      position: atoms(leading.length, dimension),
      ...this.#width > leading.length + 3 && { image: atoms(leading.length + 3, dimension) },
      ...velocities && { velocity: velocities(1, dimension) },
      ...kept,
    };
  }

  #nextRow(section: string, row: number): number {
    if (row < this.count) return row;
    throw new LineError(`${section} has more rows than the ${counted(this.count)} atoms that the header gives`);
  }

  /** Gives `width` columns of `table` from `first` on, with the rows sorted by the id in column 0. */
  #sorted(section: string, table: Float64Array, rows: number): (first: number, width?: number) => NdArray {
    const { count } = this;
    if (rows < count) {
      throw new LineError(
        `${section} has ${counted(rows)} of the header's ${counted(count)} rows; is the file cut off?`,
      );
    }
    const stride = table.length / count, order = new Uint32Array(count).map((_, i) => i);
    const idOf = (row: number): number => table[row * stride];
    const misplaced = (): number => order.findIndex((row, i) => i > 0 && idOf(row) <= idOf(order[i - 1]));
    if (misplaced() >= 0) order.sort((a, b) => idOf(a) - idOf(b));
    if (misplaced() >= 0) throw new LineError(`${section} has two rows for atom ${idOf(order[misplaced()])}`);
    return (first, width = 1) => {
      const data = new Float64Array(count * width);
      for (let i = 0; i < count; i++) {
        for (let k = 0; k < width; k++) data[i * width + k] = table[order[i] * stride + first + k];
      }
      return new NdArray({ data, shape: width > 1 ? [count, width] : [count] });
    };
  }
}

function guessStyle(columns: number): AtomStyle {
  const fitting = Object.entries(STYLES).filter(([, { length }]) => columns === length + 3 || columns === length + 6);
  if (fitting.length <= 1) return "atomic";
  const names = fitting.map(([name]) => name);
  throw new LineError(
    `rows of ${columns} columns fit the atom styles ${names.join(", ")}: name one, as in "Atoms # ${names[0]}"`,
  );
}
