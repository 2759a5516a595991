import { movie, picture, save, vFormation } from "../../mod.ts";
import { assert } from "../support/assert.ts";
import { runProgram } from "../support/program.ts";
import { PROJECT, scratchFolder } from "../support/task.ts";

Deno.test("ffmpeg writes a movie with every frame", async () => {
  await using folder = await scratchFolder();
  await using flock = await vFormation({ start: 5 });
  const log = await flock.run(500, { every: 100, observe: { frame: picture({ size: 66 }) } });
  const path = `${folder.path}/-a b:c.mp4`;
  await save(path, movie(log, { fps: 5 }));
  const asked = "-v error -count_frames -of csv=p=0 -show_entries stream=width,pix_fmt,r_frame_rate,nb_read_frames";
  assert.equal((await runProgram("ffprobe", [...asked.split(" "), path])).trim(), "66,yuv420p,5/1,5");
});

Deno.test("without ffmpeg, save says so and leaves no file", async () => {
  await using folder = await scratchFolder();
  const script = `import * as kd from "./mod.ts";
    const { frame } = await (await kd.vFormation({ start: 2 })).measure({ frame: kd.picture() });
    await kd.save(Deno.args[0], [frame]).catch((error) => console.log(error.message));`;
  const options = { args: ["eval", script, `${folder.path}/a.mp4`], cwd: PROJECT, env: { PATH: folder.path } };
  const { stdout } = await new Deno.Command(Deno.execPath(), options).output();
  assert.match(new TextDecoder().decode(stdout), /MP4 needs ffmpeg: install it, or save a \.gif/);
  assert.deepEqual([...Deno.readDirSync(folder.path)], []);
});
