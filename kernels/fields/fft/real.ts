/** The FFT step for real arrays, whose modes at −k are the conjugates of those at k and so need not be kept. */
import { product, range } from "../../core/arrays.ts";
import { uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { scratchArray } from "./long_axis.ts";
import { type Launch, needing, type Visit } from "./pass.ts";
import { type Job, planConvolution, planTransform, renumbered } from "./plan.ts";
import { fitsPlane, SECTOR_VALUES, type Target } from "./tile.ts";

/**
 * Like `planConvolution` along all axes, for a job that loads real values and uses only the real part of the result.
 * The factor that `fourier` applies at −k must be the conjugate of that at k.
 */
export function planRealConvolution(target: Target, job: Omit<Job, "axes">, fourier: Visit): Launch[] {
  const { name, shape, setup, skip } = job, last = shape.length - 1, n = shape[last], kept = Math.floor(n / 2) + 1;
  // Rows begin on a memory sector, and long ones on a cache line.
  const unit = SECTOR_VALUES * (kept > 48 ? 4 : 1), width = unit * Math.ceil(kept / unit);
  // A tile that holds a whole plane saves more than half of the modes would.
  if (last < 2 || width >= n || fitsPlane(target, "complex", shape.slice(-2))) {
    return planConvolution(target, job, fourier);
  }

  const frame = { name, setup, skip }, halved = shape.with(last, width);
  const half = (point: string): Wgsl =>
    wgsl`${scratchArray("halfSpectrum")}[batch * ${uint(product(halved.slice(1)))} + ${point}]`;
  const column = (point: string): string => `(${point} % ${uint(n)})`;
  const inHalf = (point: string): Wgsl => half(`${point} / ${uint(n)} * ${uint(width)} + ${column(point)}`);
  const inWhole = (point: string): string => `(${point} / ${uint(width)} * ${uint(n)} + ${point} % ${uint(width)})`;
  const keep: Visit["apply"] = (point, value) =>
    wgsl`if (${column(point)} < ${uint(width)}) { ${inHalf(point)} = ${value}; }`;
  // Each kept mode stands for its mirror image too, unless it is its own.
  const weighted = (point: string): Wgsl => {
    const weight = `real(2u - u32(2u * ${column(point)} % ${uint(n)} == 0u))`;
    return wgsl`select(complex(), ${inHalf(point)} * ${weight}, ${column(point)} < ${uint(kept)})`;
  };

  return [
    ...planTransform(target, { ...frame, shape, axes: [last], load: job.load, store: { apply: keep } }, -1),
    ...planConvolution(target, {
      ...frame,
      shape: halved,
      axes: range(last).slice(1),
      load: half,
      store: { apply: (point, value) => wgsl`${half(point)} = ${value};` },
    }, renumbered(fourier, inWhole)),
    ...planTransform(target, { ...job, axes: [last], load: weighted }, 1),
  ].map((launch) => needing(launch, { scratch: { halfSpectrum: product(halved) } }));
}
