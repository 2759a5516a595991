/** Reads the data files of LAMMPS's `read_data` and `write_data` commands. */
import { counted, InputError, quoted } from "../../kernels/core/errors.ts";
import { type Domain, whole } from "../../kernels/core/options.ts";
import { MOST_TYPES } from "../../kernels/particles/starts/start.ts";
import type { Frame } from "./frame.ts";
import { type AtomStyle, AtomTable, STYLES } from "./lammps_atoms.ts";
import { PairCoefficients } from "./lammps_pairs.ts";
import { LineError, numberFrom } from "./words.ts";

const TOPOLOGY = /^(bonds|angles|dihedrals|impropers|ellipsoids|lines|triangles|bodies)$/;
const IGNORED_HEADER = /^((bond|angle|dihedral|improper) types|extra \w+ per atom)$/;
const IGNORED_SECTION = /^(\w+ coeffs|(bond|angle|dihedral|improper) type labels)$/;
const SECTIONS = ["atoms", "velocities", "masses", "atom type labels", "pair coeffs", "pairij coeffs"];
/** "1 1 0 0 0" and its line end. */
const SHORTEST_ROW = 10;

export interface DataFileOptions {
  readonly dimension: 2 | 3;
  readonly atomStyle?: AtomStyle;
}

/** Takes a file line by line, so that it is never in memory as a whole. */
export class DataFileReader {
  #line = 0;
  #title = "";
  #count?: number;
  #types?: number;
  #typeNumbers?: Domain;
  readonly #bounds: ([number, number] | undefined)[] = [];
  #tilt = [0, 0, 0];
  #section?: string;
  readonly #seen = new Set<string>();
  #atoms?: AtomTable;
  readonly #labels = new Map<string, number>();
  readonly #masses = new Map<number, number>();
  readonly #pairs = new PairCoefficients();

  constructor(readonly name: string, readonly bytes: number, readonly options: DataFileOptions) {}

  read(line: string): void {
    if (++this.#line === 1) return void (this.#title = line.trim());
    const hash = line.indexOf("#"), text = (hash < 0 ? line : line.slice(0, hash)).trim();
    if (!text) return;
    const words = text.split(/\s+/);
    this.#locating(`, line ${this.#line}`, () => {
      const isRow = /^[-+.\d]/.test(text) || (this.#section === "masses" && this.#labels.has(words[0]));
      if (!isRow) this.#open(words.join(" ").toLowerCase(), hash < 0 ? "" : line.slice(hash + 1).trim().toLowerCase());
      else if (this.#section) this.#row(words);
      else this.#header(words);
    });
  }

  finish(): Frame {
    return this.#locating("", () => {
      const { dimension } = this.options, atoms = this.#atoms;
      if (!atoms || !this.#seen.has("atoms")) throw new LineError("it has no Atoms section; is it a LAMMPS data file?");
      const bounds = [0, 1, 2].slice(0, dimension).map((axis) => {
        const letter = "xyz"[axis], hint = axis === 2 ? ", or give dimension 2" : "";
        if (!this.#bounds[axis]) throw new LineError(`the header has no "${letter}lo ${letter}hi" line: add it${hint}`);
        return this.#bounds[axis];
      });
      const types = this.#types!,
        missing = Array.from({ length: types }).findIndex((_, type) => !this.#masses.has(type));
      if (this.#seen.has("masses") && missing >= 0) throw new LineError(`Masses has no row for type ${missing + 1}`);
      return {
        box: bounds.map(([low, high]) => high - low),
        origin: bounds.map(([low]) => low),
        ...this.#tilt.some(Boolean) && { tilt: this.#tilt },
        types,
        ...atoms.columns(dimension, this.#masses, this.#seen.has("velocities")),
        ...this.#pairs.lennardJones(types),
      };
    });
  }

  #locating<T>(place: string, work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw error instanceof LineError ? new InputError(`${this.name}${place}: ${error.message}`) : error;
    }
  }

  #header(words: string[]): void {
    const values = words.findIndex((word) => /^[a-z]/i.test(word)),
      keyword = words.slice(values).join(" ").toLowerCase();
    const axis = ["xlo xhi", "ylo yhi", "zlo zhi"].indexOf(keyword);
    if (keyword === "atoms" && values === 1) this.#count = numberFrom(words[0], "the number of atoms", whole(1));
    else if (keyword === "atom types" && values === 1) {
      this.#types = numberFrom(words[0], "the number of types", whole(1, MOST_TYPES));
    } else if (keyword === "xy xz yz" && values === 3) {
      this.#tilt = words.slice(0, 3).map((word) => numberFrom(word, "a tilt"));
    } else if (axis >= 0 && values === 2) {
      const [low, high] = words.slice(0, 2).map((word) => numberFrom(word, "a bound of the box"));
      if (!(low < high)) throw new LineError(`the box runs from ${low} to ${high}; the upper bound must be larger`);
      this.#bounds[axis] = [low, high];
    } else if (TOPOLOGY.test(keyword)) {
      if (numberFrom(words[0], keyword) !== 0) {
        throw new LineError(`it has ${words[0]} ${keyword}, which no stage can act on`);
      }
    } else if (!IGNORED_HEADER.test(keyword)) throw new LineError(`${quoted(words.join(" "))} is not a header line`);
  }

  #open(section: string, hint: string): void {
    if (!SECTIONS.includes(section) && !IGNORED_SECTION.test(section) && !TOPOLOGY.test(section)) {
      const advice = this.#section ? "" : "; only the first line is a title, so start other remarks with #";
      throw new LineError(`${quoted(section)} is neither a row of numbers nor a known section${advice}`);
    }
    if (TOPOLOGY.test(section)) throw new LineError(`it has ${section}, which no stage can act on`);
    if (this.#seen.has(section)) throw new LineError(`this is the second ${quoted(section)} section`);
    if (this.#count === undefined || this.#types === undefined) {
      const lost = /^\d+\s+atom/i.test(this.#title) ? " (the first line is always a title: put one above it)" : "";
      throw new LineError(`the header does not give the number of ${this.#count ? "atom types" : "atoms"}${lost}`);
    }
    if (this.#count * SHORTEST_ROW > this.bytes) {
      throw new LineError(
        `the header claims ${counted(this.#count)} atoms, more than ${counted(this.bytes)} bytes hold`,
      );
    }
    this.#atoms ??= new AtomTable(this.#count);
    if (section === "atoms") {
      const hinted = hint.match(/^[a-z]+/)?.[0];
      const style = this.options.atomStyle ?? hinted;
      if (style && !Object.hasOwn(STYLES, style)) {
        throw new LineError(`atom style ${quoted(style)} is not one of ${Object.keys(STYLES).join(", ")}`);
      }
      this.#atoms.style = style as AtomStyle | undefined;
    }
    if (section.startsWith("pair")) this.#pairs.style = hint;
    this.#seen.add(this.#section = section);
  }

  #row(words: string[]): void {
    switch (this.#section) {
      case "atoms":
        return this.#atoms!.addAtom(words, this.#type);
      case "velocities":
        return this.#atoms!.addVelocity(words);
      case "masses": {
        const mass = numberFrom(words[1], "a mass");
        if (words.length > 2 || mass <= 0) throw new LineError("a row of Masses is a type and a positive mass");
        return void this.#masses.set(this.#type(words[0]), mass);
      }
      case "atom type labels":
        return void this.#labels.set(words[1], this.#type(words[0]));
      case "pair coeffs":
        return this.#pairs.add(this.#type(words[0]), this.#type(words[0]), words.slice(1));
      case "pairij coeffs":
        return this.#pairs.add(this.#type(words[0]), this.#type(words[1]), words.slice(2));
    }
  }

  /** LAMMPS counts types from 1, and we from 0. */
  readonly #type = (word: string): number =>
    this.#labels.get(word) ?? numberFrom(word, "a type", this.#typeNumbers ??= whole(1, this.#types)) - 1;
}
