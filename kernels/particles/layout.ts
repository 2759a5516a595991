/**
 * How per-particle state lies in memory. A particle's words are packed four to a plane, and a plane holds those four
 * words for every particle. What neighbors read comes first, so that a neighbor mostly costs one 16-byte load.
 */
import { construct, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import type { FieldType } from "./stage.ts";

export interface Field {
  /** Its name as a member of `p`. */
  readonly name: string;
  readonly type: FieldType | "uvec";
}

export class Layout {
  readonly planes: number;
  readonly #firstWord = new Map<string, number>();

  /** `total` counts the particles of all systems. */
  constructor(readonly fields: readonly Field[], readonly dimension: number, readonly total: number) {
    let words = 0;
    for (const field of fields) {
      this.#firstWord.set(field.name, words);
      words += this.width(field);
    }
    this.planes = Math.ceil(words / 4);
  }

  width({ type }: Field): number {
    return type.endsWith("vec") ? this.dimension : 1;
  }

  find(name: string): Field | undefined {
    return this.fields.find((field) => field.name === name);
  }

  /** Where a component of particle 0 lies among the planes' words. Each further particle lies 4 words on. */
  offset(field: Field, component: number): number {
    const word = this.#firstWord.get(field.name)! + component;
    return 4 * this.total * (word >> 2) + word % 4;
  }

  /** Plane `plane` of particle `index` in a state buffer. */
  plane(buffer: string, plane: number, index: string): string {
    return `${buffer}.planes[${plane > 0 ? `${uint(plane * this.total)} + ` : ""}${index}]`;
  }

  /** Statements that fill `fields` of the struct `into` from particle `index`. */
  load(into: string, fields: readonly Field[], index: string): Wgsl {
    const planes = new Set(fields.flatMap((field) => this.#words(field).map((word) => word >> 2)));
    const unpack = (field: Field): Wgsl => {
      const words = this.#words(field).map((word) => `plane${word >> 2}.${"xyzw"[word % 4]}`);
      return wgsl`${into}.${field.name} = bitcast<${field.type}>(${construct(words.length > 1 ? "uvec" : "", words)});`;
    };
    return wgsl`${[...planes].map((plane) => `let plane${plane} = ${this.plane("current", plane, index)};`)}
      ${fields.map(unpack)}`;
  }

  /** Statements that write all of `p` to particle `index` of the next state. */
  store(index: string): Wgsl {
    const words = this.fields.flatMap((field) =>
      this.components(field).map((component) => `bitcast<u32>(${component})`)
    );
    const plane = (k: number): Wgsl => construct("vec4u", [0, 1, 2, 3].map((at) => words[4 * k + at] ?? "0u"));
    return wgsl`${Array.from({ length: this.planes }, (_, k) => wgsl`${this.plane("next", k, index)} = ${plane(k)};`)}`;
  }

  /** An expression for each of the field's components in `p`. */
  components(field: Field): string[] {
    const width = this.width(field);
    return Array.from({ length: width }, (_, at) => `p.${field.name}${width > 1 ? `.${"xyz"[at]}` : ""}`);
  }

  #words(field: Field): number[] {
    return Array.from({ length: this.width(field) }, (_, at) => this.#firstWord.get(field.name)! + at);
  }
}
