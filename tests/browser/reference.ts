/** One result of each model and of each kind of file. Its text runs in the browser too, and is handed the library. */
export async function referenceValues(kd) {
  const values = {};
  const crystal = kd.fcc({ cells: 4, density: 0.8442 });
  const lj = await kd.particles({
    start: {
      ...await kd.load(await kd.saveBytes("a.data.gz", crystal), { name: "a.data.gz" }),
      velocity: undefined,
      kT: 1.44,
    },
    stages: [kd.pairPotential({ energy: "4 * (r^-12 - r^-6)", cutoff: 2.5 })],
    integrator: kd.velocityVerlet({ dt: 0.005 }),
  });
  values.latticeEnergy = (await lj.measure({ U: kd.potentialEnergy() })).U / lj.count;
  const checkpoint = await kd.saveBytes("run.npz", await lj.checkpoint());
  await lj.run(7);
  await lj.restore(await kd.load(checkpoint, { name: "run.npz" }));
  const log = await lj.run(20, { every: 10, observe: { T: kd.temperature() } });
  values.temperature = (await kd.load(await kd.saveBytes("log.csv", log), { format: "csv" })).rows[1].T;
  values.lastX = (await kd.load(new File([await kd.saveBytes("a.gsd", crystal)], "a.gsd"))).position.data.at(-3);
  values.svg = (await log.plot("T").svg()).split("<text").length;
  values.figureWidth =
    (await createImageBitmap(new Blob([await log.plot("T").png({ scale: 0.5 })], { type: "image/png" }))).width;
  const png = await (await lj.measure({ frame: kd.picture({ size: 32 }) })).frame.png();
  const names = await kd.particles({}).catch(({ name }) => `${name} ${lj.facts.Model}`);
  values.namesSurvive = Number(names === "InputError Particles");
  const damaged = checkpoint.with(400, checkpoint[400] ^ 1);
  values.refusesDamage = await kd.load(damaged, { name: "run.npz" }).then(() => 0, () => 1);
  values.pngWidth = (await createImageBitmap(new Blob([png], { type: "image/png" }))).width;

  const gas = await kd.billiard({ table: kd.squareLorentzGas({ radius: 0.4 }), count: 2000 });
  values.freePath = (await gas.run(20, { observe: { path: kd.meanFreePath() } })).rows[0].path;

  const heat = await kd.field({
    grid: { points: [16, 4], box: [2 * Math.PI, 1] },
    state: { q: (x) => Math.sin(x) },
    stages: [kd.spectralStep({ of: "q", fourier: "exp(-dt * k2)" })],
    dt: 0.1,
  });
  values.decay = (await heat.run(5, { observe: { q: kd.meshAverage("q^2") } })).rows[0].q;
  values.vti = (await kd.load(await kd.saveBytes("q.vti", await heat.fields()), { name: "q.vti" })).q.data[16];

  values.lamellarPeriod = (await kd.scft({ f: 0.5, chiN: 15, phase: "lamellar" })).cell;

  const flock = await kd.vFormation({ start: 5, seed: 1 });
  values.flockWidth = (await flock.run(3000, { observe: { width: kd.flockWidth() } })).rows[0].width;
  return values;
}
