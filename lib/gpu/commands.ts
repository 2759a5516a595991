import { MAX_GROUPS } from "../../kernels/core/wgsl.ts";
import { RECEIPT_BYTES, Staging } from "./staging.ts";

/** A kernel with its buffers. More than MAX_GROUPS workgroups are folded into two axes: see `groupIndex`. */
export interface Dispatch {
  readonly pipeline: GPUComputePipeline;
  readonly bindGroup: GPUBindGroup;
  readonly groups: number;
  /** The bytes by which the kernel's `dynamic` binding is shifted, if it has one. */
  readonly offset?: Uint32Array<ArrayBuffer>;
}

/** The dispatch with its `dynamic` binding further along the buffer. That takes far less time than to bind it anew. */
export function shifted(dispatch: Dispatch, bytes: number): Dispatch {
  return dispatch.offset ? { ...dispatch, offset: Uint32Array.of(bytes) } : dispatch;
}

/** A word on the GPU, and the dispatch that adds 1 to it at the end of each compute pass. */
export interface PassCounter {
  readonly buffer: GPUBuffer;
  readonly increment: Dispatch;
}

/** Commands that are ready to be submitted, one command buffer after the other. */
export interface RecordedCommands {
  readonly buffers: readonly GPUCommandBuffer[];
  readonly passes: number;
  /** In workgroups. */
  readonly work: number;
  /** The staging buffers that they write. */
  readonly results: ReadonlySet<Staging>;
}

/** The launch of a dispatch takes about as long as this many workgroups. */
const LAUNCH_WORK = 32;

/** Records GPU work in order. Each dispatch sees all that the earlier ones wrote. */
export class Commands {
  readonly #buffers: GPUCommandBuffer[] = [];
  readonly #results = new Set<Staging>();
  #encoder: GPUCommandEncoder;
  #pass?: GPUComputePassEncoder;
  #pipeline?: GPUComputePipeline;
  #passes = 0;
  #work = 0;
  #workBeforeBuffer = 0;

  /** A new command buffer begins whenever one holds `mostWork` workgroups. */
  constructor(readonly device: GPUDevice, readonly counter: PassCounter, readonly mostWork: number) {
    this.#encoder = device.createCommandEncoder();
  }

  dispatch(dispatches: readonly Dispatch[]): void {
    for (const dispatch of dispatches) {
      if (this.#work - this.#workBeforeBuffer >= this.mostWork) this.#nextBuffer();
      this.#encode(dispatch);
      this.#work += dispatch.groups + LAUNCH_WORK;
    }
  }

  /** Copies and clears end the compute pass, which costs several dispatches' time. */
  copy(
    source: GPUBuffer,
    target: GPUBuffer | Staging,
    part: { from?: number; to?: number; bytes?: number } = {},
  ): void {
    const { from = 0, to = 0, bytes = source.size - from } = part;
    this.#endPass();
    if (target instanceof Staging) this.#results.add(target);
    this.#encoder.copyBufferToBuffer(source, from, target instanceof Staging ? target.buffer : target, to, bytes);
  }

  clear(buffer: GPUBuffer): void {
    this.#endPass();
    this.#encoder.clearBuffer(buffer);
  }

  finish(): RecordedCommands {
    // The loss of commands that only copy must show too.
    if (this.#passes === 0) this.#pass ??= this.#encoder.beginComputePass();
    this.#endPass();
    for (const { buffer, size } of this.#results) {
      this.#encoder.copyBufferToBuffer(this.counter.buffer, 0, buffer, size, RECEIPT_BYTES);
    }
    const buffers = [...this.#buffers, this.#encoder.finish()];
    return { buffers, passes: this.#passes, work: this.#work, results: this.#results };
  }

  #encode({ pipeline, bindGroup, groups, offset }: Dispatch): void {
    const pass = this.#pass ??= this.#encoder.beginComputePass();
    // Small systems are bound by the cost of these calls.
    if (pipeline !== this.#pipeline) pass.setPipeline(pipeline);
    this.#pipeline = pipeline;
    if (offset) pass.setBindGroup(0, bindGroup, offset, 0, 1);
    else pass.setBindGroup(0, bindGroup);
    pass.dispatchWorkgroups(Math.min(groups, MAX_GROUPS), Math.ceil(groups / MAX_GROUPS));
  }

  /** Metal runs each pass as a command buffer of its own, which it may kill alone, so each one is counted. */
  #endPass(): void {
    if (!this.#pass) return;
    this.#encode(this.counter.increment);
    this.#passes++;
    this.#pass.end();
    this.#pass = undefined;
    this.#pipeline = undefined;
  }

  #nextBuffer(): void {
    this.#endPass();
    this.#buffers.push(this.#encoder.finish());
    this.#encoder = this.device.createCommandEncoder();
    this.#workBeforeBuffer = this.#work;
  }
}
