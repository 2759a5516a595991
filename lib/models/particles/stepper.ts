/** The dispatches that take steps, compiled for one form of the box. */
import { advanceKernel } from "../../../kernels/particles/advance.ts";
import { burstKernel } from "../../../kernels/particles/burst.ts";
import { controlKernel } from "../../../kernels/particles/control.ts";
import type { Commands, Dispatch } from "../../gpu/commands.ts";
import { compile, type Program } from "../../gpu/compile.ts";
import type { Passes, PassHost } from "./passes.ts";

/** The largest alignment that WebGPU may ask of the offset of a uniform. */
const UNIFORM_BYTES = 256;
/** On a software adapter the steps of a burst share one allowance of loop iterations. */
const LONGEST_BURST = { gpu: 256, software: 16 };

type BySlabs = () => Dispatch[];

/** Takes steps from a given parity: one, or for bursts any number up to `longest`. */
export class Stepper {
  #longest: number;
  readonly #steps = new Map<number, BySlabs>();

  private constructor(
    readonly host: PassHost,
    readonly passes: Passes,
    readonly program: Program,
    readonly controls: readonly Dispatch[],
    readonly burst?: { arrivals: GPUBuffer; lengths: GPUBuffer },
  ) {
    this.#longest = !burst ? 1 : LONGEST_BURST[host.coefficients.system.search.software ? "software" : "gpu"];
  }

  static async create(host: PassHost, passes: Passes): Promise<Stepper> {
    const { workspace, coefficients, bindings } = host, { search, totals, ensemble } = coefficients.system;
    if (search.bursts) {
      const program = await compile(workspace.device, burstKernel(coefficients)), stride = UNIFORM_BYTES / 4;
      const lengths = new Uint32Array(2 * stride * (Math.log2(LONGEST_BURST.gpu) + 1));
      for (let key = 0; key * stride < lengths.length; key++) lengths.set([key % 2, 2 ** (key >> 1)], key * stride);
      return new Stepper(host, passes, program, [], {
        arrivals: await workspace.buffer("the workgroups' meeting", 4),
        lengths: await workspace.buffer("the lengths of bursts", lengths),
      });
    }
    const program = await compile(workspace.device, advanceKernel(coefficients, "step")), controls: Dispatch[] = [];
    for (const buffers of totals.planes > 0 ? bindings : []) {
      controls.push(await workspace.prepare(controlKernel(coefficients), buffers, ensemble.size));
    }
    return new Stepper(host, passes, program, controls);
  }

  /** Records the steps from `from` to `to`, between which nothing is binned. */
  advance(commands: Commands, from: number, to: number): void {
    for (let step = from; step < to;) {
      const power = 31 - Math.clz32(Math.min(to - step, this.#longest));
      this.passes.record(commands, step);
      commands.dispatch(this.#dispatches(step % 2, power));
      if (this.controls.length > 0) commands.dispatch([this.controls[step % 2]]);
      step += 2 ** power;
    }
  }

  /** Makes ready to go on after a halt. After a stall, the GPU is given one step at a time. */
  async reset(stalled: boolean): Promise<void> {
    if (stalled) this.#longest = 1;
    if (this.burst) await this.host.workspace.write(this.burst.arrivals, new Uint32Array(1));
  }

  #dispatches(parity: number, power: number): Dispatch[] {
    const key = 2 * power + parity, { host, burst } = this;
    if (!this.#steps.has(key)) {
      const buffers = !burst ? host.bindings[parity] : {
        ...host.bindings[0],
        evenState: host.bindings[0].current,
        oddState: host.bindings[0].next,
        arrivals: burst.arrivals,
        burst: { buffer: burst.lengths, offset: key * UNIFORM_BYTES, size: 16 },
      };
      this.#steps.set(key, host.slabs.over(this.program, buffers));
    }
    return this.#steps.get(key)!();
  }
}
