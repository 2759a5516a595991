/** Wall seconds for each step of `sim.run`, over one call that lasts at least `seconds`. */
export async function secondsPerStep(sim, options = {}, seconds = 1.5) {
  for (let steps = 1;;) {
    const start = performance.now();
    await sim.run(steps, options);
    const elapsed = (performance.now() - start) / 1000;
    if (elapsed >= seconds) return elapsed / steps;
    steps = Math.ceil(steps * Math.min(20, 1.3 * seconds / elapsed));
  }
}
