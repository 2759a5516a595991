/** One stage's mesh in a simulation. */
import { product } from "../../core/arrays.ts";
import { isParam, type Param } from "../../core/parameters.ts";
import { define, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { Formula } from "../../formula/formula.ts";
import { anyBox, type BoxForm } from "../codegen/box.ts";
import { reading } from "../codegen/clock.ts";
import { systemDeclarations } from "../codegen/particle.ts";
import type { Coefficient } from "../stage/coefficient.ts";
import type { Stage } from "../stage/contract.ts";
import type { System } from "../system/system.ts";
import { type MeshGrid, meshGrid } from "./spline.ts";

export class ParticleMesh implements MeshGrid {
  readonly points: readonly number[];
  readonly order: number;
  readonly spans: readonly number[];
  /** That of one period of the mesh. */
  readonly volume: Wgsl;
  /** The nodes of one system, and of all. */
  readonly size: number;
  readonly total: number;
  /** Û(k). */
  readonly formula: Formula;
  /** What each particle deposits. */
  readonly source: Coefficient;
  /** The formula's parameters by name. */
  readonly params: Readonly<Record<string, Param>>;

  /** By default the kernels read any box, and so outlast `setBox`. */
  constructor(readonly system: System, readonly stage: Stage, readonly form: BoxForm = anyBox(system.form)) {
    const { points, order, fourier, source, symbols } = stage.mesh!;
    this.points = points;
    this.order = order!;
    this.spans = meshGrid(stage.mesh!, system.space).spans;
    this.volume = wgsl`(boxVolume() * ${
      product(this.spans.map((span, axis) => system.space.closed[axis] ? 2 * span : 1))
    })`;
    this.size = product(points);
    this.total = this.size * system.ensemble.size;
    this.formula = new Formula(`${stage.name}: fourier`, fourier);
    this.source = stage.params[source];
    const entries = symbols ? Object.entries(symbols) : Object.keys(stage.params).map((name) => [name, name]);
    const values = entries.map(([name, entry]) => [name, stage.params[entry]]);
    this.params = Object.fromEntries(values.filter(([, value]) => isParam(value)));
  }

  /** Whether each mode's factor is the same in every system and at every step, and so can come from a table. */
  get isTabulated(): boolean {
    const isFixed = (name: string): boolean =>
      Object.hasOwn(this.params, name) ? typeof this.params[name] === "number" : name !== "t" && name !== "dt";
    return !this.form.stored && this.formula.symbols.every(isFixed);
  }

  /** A statement that loads a system's box and parameters. */
  enter(index: string): Wgsl {
    const enterSystem = define(
      "enterSystem",
      wgsl`${reading()}
      ${systemDeclarations(this.system, this.form)}

      fn enterSystem(index: u32) {
        system = index;
        loadClock();
        loadSystem();
      }`,
    );
    return wgsl`${enterSystem}(${index});`;
  }
}
