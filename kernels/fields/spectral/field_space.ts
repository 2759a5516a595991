/** Where the fields that spectral steps work on lie. */
import type { Ensemble } from "../../core/ensemble.ts";
import { InputError, quoted } from "../../core/errors.ts";
import type { Param } from "../../core/parameters.ts";
import { define, type Splice, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { reached } from "../clock.ts";
import type { FieldMesh } from "../field_mesh.ts";
import type { SpectralStep } from "./spectral_step.ts";

/** A field that a stage writes has two copies, which steps take in turn, so that a failed step leaves the last whole. */
export class FieldSpace {
  /** The first array of each field in the buffer `values`, and the number of arrays. */
  readonly slots: Map<string, number> = new Map();
  readonly arrays: number = 0;
  readonly ensemble: Ensemble;

  constructor(
    readonly mesh: FieldMesh,
    readonly names: readonly string[],
    readonly stages: readonly SpectralStep[],
    readonly dt: Param,
    readonly seed: number,
  ) {
    this.ensemble = mesh.ensemble;
    for (const name of names) {
      this.slots.set(name, this.arrays);
      this.arrays += this.isWritten(name) ? 2 : 1;
    }
    for (const { into, params } of stages) {
      const clash = Object.keys(params).find((name) => names.includes(name));
      if (clash) throw new InputError(`spectralStep: ${quoted(clash)} is both a field and a parameter: rename one`);
      if (names.includes(into)) continue;
      const wayOut = `set into to one of: ${names.join(", ")}`;
      throw new InputError(`spectralStep: the result goes to ${quoted(into)}, which is not a field; ${wayOut}`);
    }
  }

  /** Whether one of the first `count` stages writes the field. */
  isWritten(name: string, count: number = this.stages.length): boolean {
    return this.stages.slice(0, count).some(({ into }) => into === name);
  }

  /** A field at `point` of `system`, after `steps` steps. As a "complex", it is two neighbours. */
  stored(name: string, steps: Splice, type = "real"): Wgsl {
    const values = define("values", wgsl`var<storage, read_write> values: array<${type}>;`);
    const copy = this.isWritten(name) && wgsl` + (${steps}) % 2u`;
    const array = wgsl`system * ${uint(this.arrays)} + ${uint(this.slots.get(name)!)}${copy}`;
    return wgsl`${values}[(${array}) * ${uint(Math.floor(this.mesh.size / (type === "real" ? 1 : 2)))} + point]`;
  }

  /** The type of `fields`, in which a shader holds all fields at one point. */
  get type(): string {
    return `array<real, ${this.names.length}>`;
  }

  member(name: string): string {
    return `fields[${this.names.indexOf(name)}]`;
  }

  /** What an observer's formula can name. */
  get observed(): Record<string, Wgsl> {
    const fields = this.names.map((name) => [name, this.stored(name, wgsl`${reached}.x`)]);
    return { ...this.mesh.positions, ...Object.fromEntries(fields) };
  }
}
