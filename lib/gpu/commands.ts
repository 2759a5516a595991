import { MAX_GROUPS } from "../../kernels/core/wgsl.ts";

/** A kernel with its buffers. More than MAX_GROUPS workgroups are folded into two axes: see `groupIndex`. */
export interface Dispatch {
  readonly pipeline: GPUComputePipeline;
  readonly bindGroup: GPUBindGroup;
  readonly groups: number;
}

/** Records GPU work in order. Each dispatch sees all that the earlier ones wrote. */
export class Commands {
  readonly #encoder: GPUCommandEncoder;
  #pass?: GPUComputePassEncoder;
  #pipeline?: GPUComputePipeline;

  constructor(device: GPUDevice) {
    this.#encoder = device.createCommandEncoder();
  }

  dispatch(dispatches: readonly Dispatch[]): void {
    const pass = this.#pass ??= this.#encoder.beginComputePass();
    for (const { pipeline, bindGroup, groups } of dispatches) {
      // Small systems are bound by the cost of these calls.
      if (pipeline !== this.#pipeline) pass.setPipeline(this.#pipeline = pipeline);
      pass.setBindGroup(0, bindGroup);
      pass.dispatchWorkgroups(Math.min(groups, MAX_GROUPS), Math.ceil(groups / MAX_GROUPS));
    }
  }

  /** Copies and clears end the compute pass, which costs several dispatches' time. */
  copy(source: GPUBuffer, target: GPUBuffer, part: { from?: number; to?: number; bytes?: number } = {}): void {
    const { from = 0, to = 0, bytes = source.size - from } = part;
    this.#endPass();
    this.#encoder.copyBufferToBuffer(source, from, target, to, bytes);
  }

  clear(buffer: GPUBuffer): void {
    this.#endPass();
    this.#encoder.clearBuffer(buffer);
  }

  finish(): GPUCommandBuffer {
    this.#endPass();
    return this.#encoder.finish();
  }

  #endPass(): void {
    this.#pass?.end();
    this.#pass = this.#pipeline = undefined;
  }
}
