/** Draws a picture that lies on the GPU straight to a canvas. */
import type { PageElement } from "../display/live/dom.ts";
import type { GpuPixels, Pixels } from "../display/live/screen.ts";
import { Device } from "../gpu/device.ts";
import { Workspace } from "../gpu/workspace.ts";

/** One triangle covers the canvas. Its instance number is the word at which the picture begins. */
const SHADER = `
  override width: u32;
  @group(0) @binding(0) var<storage> pixels: array<u32>;

  struct Point {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat) first: u32,
  }

  @vertex
  fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) first: u32) -> Point {
    return Point(vec4f(4 * vec2f(vec2u(index % 2u, index / 2u)) - 1, 0, 1), first);
  }

  @fragment
  fn color(point: Point) -> @location(0) vec4f {
    return unpack4x8unorm(pixels[point.first + u32(point.at.y) * width + u32(point.at.x)]);
  }`;

const prepared = new WeakMap<PageElement, { device: GPUDevice; pipeline: GPURenderPipeline }>();

function pipelineFor(canvas: PageElement, { device, width, height }: GpuPixels): GPURenderPipeline {
  const before = prepared.get(canvas);
  if (before?.device === device && canvas.width === width && canvas.height === height) return before.pipeline;
  const format = navigator.gpu.getPreferredCanvasFormat();
  Object.assign(canvas, { width, height }).getContext("webgpu").configure({ device, format });
  const module = device.createShaderModule({ label: "the canvas", code: SHADER });
  const fragment = { module, targets: [{ format }], constants: { width } };
  const pipeline = device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment });
  prepared.set(canvas, { device, pipeline });
  return pipeline;
}

function present(canvas: PageElement, picture: GpuPixels): void {
  const { device, buffer, first } = picture;
  const pipeline = pipelineFor(canvas, picture);
  const view = canvas.getContext("webgpu").getCurrentTexture().createView();
  const entries = [{ binding: 0, resource: { buffer } }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.draw(3, 1, 0, first);
  pass.end();
  device.queue.submit([encoder.finish()]);
}

/** A solver's picture comes from the host, and is uploaded first. */
export async function drawOnCanvas(canvas: PageElement, picture: Pixels | GpuPixels): Promise<void> {
  if ("buffer" in picture) {
    return await (await Device.open(picture.device)).checked("drawing on the canvas", () => present(canvas, picture));
  }
  const { width, height, pixels } = picture;
  using workspace = new Workspace(await Device.open());
  const buffer = await workspace.buffer("a picture", pixels);
  await drawOnCanvas(canvas, {
    width,
    height,
    buffer,
    first: 0,
    scale: undefined,
    units: {},
    device: workspace.device.raw,
  });
}
