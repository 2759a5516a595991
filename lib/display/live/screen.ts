/** What passes between a live view and the panel that shows it, within one page or over a socket. */
import type { Picture } from "../../figures/picture.ts";

export interface Slider {
  readonly name: string;
  readonly value: number;
  readonly range: readonly number[];
}

/** One observer: its latest value, and its plot as an SVG image if it has one. */
export interface Readout {
  readonly name: string;
  readonly text: string;
  readonly unit?: string;
  readonly svg?: string;
}

export interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint8ClampedArray<ArrayBuffer>;
}

/** Pixels in a buffer of the GPU. */
export interface GpuPixels extends Pick<Picture, "width" | "height" | "scale" | "units"> {
  readonly device: GPUDevice;
  readonly buffer: GPUBuffer;
  /** The word at which they begin. */
  readonly first: number;
}

/** The parts that are left out stay as they were. Over a socket, a picture is the URL of a PNG. */
export interface ViewUpdate<Image = Pixels> {
  readonly controls?: {
    /** Changes with the simulation. */
    readonly subject: number;
    readonly sliders: readonly Slider[];
    /** The names of the systems, and the one that is shown. */
    readonly systems: readonly string[];
    readonly system: number;
    /** Steps between pictures, or 0 for full speed. A solver has no steps. */
    readonly every?: number;
    readonly paused: boolean;
    /** Whether it may be reset and stopped, which a task's simulation may not. */
    readonly steerable: boolean;
    readonly ended: boolean;
    readonly message: string;
  };
  readonly status?: string;
  readonly picture?: Image;
  /** What the picture's colours stand for. */
  readonly scale?: { readonly name: string; readonly ends: readonly string[]; readonly colors: readonly string[] };
  readonly readouts?: readonly Readout[];
}

export type ViewCommand =
  | { readonly kind: "refresh" | "ready" | "reset" | "stop" }
  | { readonly kind: "pause"; readonly paused: boolean }
  | { readonly kind: "knob"; readonly name: string; readonly value: number }
  | { readonly kind: "every" | "system" | "zoom"; readonly value: number }
  | { readonly kind: "turn"; readonly azimuth: number; readonly elevation: number };

/** Where a live view is shown. */
export interface Screen extends AsyncDisposable {
  /** Set if it can show pixels that lie on the GPU. Those are then never read back. */
  readonly drawsFromGpu?: boolean;
  /** Whether someone is looking, and has been shown the last picture. */
  readonly ready: boolean;
  send(update: ViewUpdate<Pixels | GpuPixels>): Promise<void>;
  /** Set by the view that it shows. */
  listener?: (command: ViewCommand) => void;
}
