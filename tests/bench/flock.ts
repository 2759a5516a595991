/** The peer is peers/vflock_baseline.cu. A frozen flock costs nothing here, so the timed flocks must still move. */
import { flockFrozen, vFormation } from "../../mod.ts";
import { secondsPerStep } from "./timing.ts";

const frozenOf = async (flock) => [(await flock.measure({ frozen: flockFrozen() })).frozen].flat();

async function result(flock, seconds, note) {
  const frozen = await frozenOf(flock);
  if (frozen.filter(Boolean).length > frozen.length / 100) throw new Error("the timed flocks froze");
  return { microseconds: 1e6 * seconds, rate: flock.count * frozen.length / seconds, unit: "bird steps/s", note };
}

/** A small flock freezes within milliseconds, so this times one of the few that jitter for ever. */
async function restless(count) {
  await using flocks = await vFormation({ start: count, replicas: 64 });
  await flocks.run(20_000);
  const start = (await flocks.read("position")).toArray()[(await frozenOf(flocks)).indexOf(false)];
  await using flock = await vFormation({ start });
  return await result(flock, await secondsPerStep(flock), "a flock that never freezes");
}

/** The first `steps` steps from random starts, as the peer takes them. Each run's wait for the GPU is included. */
async function fromStart(options, steps) {
  for (let runs = 1, seconds = 0;; runs++) {
    await using flock = await vFormation({ ...options, seed: runs });
    await flock.read("position");
    const began = performance.now();
    await flock.run(steps);
    seconds += (performance.now() - began) / 1000;
    if (seconds >= 1) return await result(flock, seconds / runs / steps, `the first ${steps} steps`);
  }
}

export const workloads = [
  { name: "vflock", size: 25, small: true, run: () => restless(25) },
  { name: "vflock", size: 256, extra: true, run: () => fromStart({ start: 256 }, 10_000) },
  { name: "vflock", size: 1024, run: () => fromStart({ start: 1024 }, 20_000) },
  { name: "vflock", size: 10_000, extra: true, run: () => fromStart({ start: 10_000 }, 5000) },
  { name: "vflock", size: 100_000, run: () => fromStart({ start: 100_000 }, 2000) },
  { name: "vflock", size: 1_000_000, extra: true, run: () => fromStart({ start: 1_000_000 }, 500) },
  { name: "vflock dense", size: 100_000, extra: true, run: () => fromStart({ start: 100_000, spread: 768 }, 2000) },
  { name: "vflock 65,536 replicas", size: 25, extra: true, run: () => fromStart({ replicas: 65_536 }, 800) },
];
