/** For a screen that draws from the GPU: a picture's pixels stay there, and only its scale is read back. */
import { HEAD_WORDS } from "../../../kernels/render/paint.ts";
import type { Workspace } from "../../gpu/workspace.ts";
import type { Picture } from "../../figures/picture.ts";
import type { Probe } from "../../run/model.ts";
import type { GpuPixels } from "./screen.ts";

/** A picture is shown while up to two later blocks are under way, each with a picture of its own. */
const SLOTS = 4;

export class KeptPixels {
  readonly #slots: GPUBuffer[] = [];
  #heads?: GPUBuffer;
  #turn = 0;

  constructor(readonly workspace: Workspace, readonly systems: number) {}

  /** In place of the `probe` of one picture, whose last output is the image. Every system gets the pixels of `system`. */
  async probe(probe: Probe, system: number): Promise<Probe> {
    const { workspace, systems } = this;
    const image = probe.outputs.at(-1)!;
    const headBytes = 4 * HEAD_WORDS * systems;
    const bytes = (image.size - headBytes) / systems;
    const heads = this.#heads ??= await workspace.buffer("the pictures' scales", headBytes);
    const buffer = this.#slots[this.#turn++ % SLOTS] ??= await workspace.buffer("the picture on the screen", bytes);
    return {
      outputs: probe.outputs.with(-1, heads),
      record(commands, step) {
        probe.record(commands, step);
        commands.copy(image, heads, { bytes: headBytes });
        commands.copy(image, buffer, { from: headBytes + system * bytes, bytes });
      },
      async decode(views, step) {
        const [pictures] = await probe.decode(views, step);
        const { width, height, scale } = pictures[system] as Picture;
        return [
          Array(systems).fill({ width, height, scale, buffer, device: workspace.device.raw } satisfies GpuPixels),
        ];
      },
    };
  }
}
