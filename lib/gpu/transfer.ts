/** Copies and clears as dispatches. Those of `Commands` end the compute pass, which costs the host about 35 µs. */
import { groupIndex, type Kernel, type Splice, uint, wgsl } from "../../kernels/core/wgsl.ts";
import type { Dispatch } from "./commands.ts";
import type { Workspace } from "./workspace.ts";

const THREADS = 256;

function filling(name: string, declarations: Splice, four: string): Kernel {
  const code = wgsl`${declarations}
    var<storage, read_write> output: array<vec4u>;

    @compute @workgroup_size(${uint(THREADS)})
    fn fill(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      let at = ${groupIndex}(group) * ${uint(THREADS)} + thread;
      if (at < arrayLength(&output)) { output[at] = ${four}; }
    }`;
  return { name, code };
}

const groupsFor = ({ size }: GPUBuffer): number => Math.ceil(size / 16 / THREADS);

export function clearing(workspace: Workspace, output: GPUBuffer): Promise<Dispatch> {
  return workspace.prepare(filling("clear", false, "vec4u()"), { output }, groupsFor(output));
}

/** The two buffers have the same size. */
export function copying(workspace: Workspace, input: GPUBuffer, output: GPUBuffer): Promise<Dispatch> {
  const kernel = filling("copy", "var<storage> input: array<vec4u>;", "input[at]");
  return workspace.prepare(kernel, { input, output }, groupsFor(output));
}
