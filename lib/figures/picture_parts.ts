import type { ColorScale } from "./colors.ts";

/** All that a picture is. */
export interface PictureParts {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint8ClampedArray<ArrayBuffer>;
  readonly span?: number;
  readonly scale?: ColorScale;
  readonly units?: { readonly length?: string; readonly color?: string };
  /** Whether its files get a colour bar and a scale bar. */
  readonly legend?: boolean;
}
