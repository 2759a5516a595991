import { shown } from "../figures/picture.ts";
import type { Movie } from "./movie.ts";

/** Has the user's ffmpeg write H.264, in the form that browsers and slides play. */
export async function writeMp4({ frames, fps }: Movie, path: string): Promise<void> {
  const [{ width, height }] = frames;
  const input = `-f rawvideo -pixel_format rgba -video_size ${width}x${height} -framerate ${fps} -i -`;
  const output = "-pix_fmt yuv420p -crf 18 -movflags +faststart -f mp4";
  const args = [...`-v error ${input} ${output}`.split(" "), `file:${path}`];
  let ffmpeg;
  try {
    ffmpeg = new Deno.Command("ffmpeg", { args, stdin: "piped", stdout: "null", stderr: "piped" }).spawn();
  } catch (cause) {
    const wayOut = cause instanceof Deno.errors.NotFound ? "install it" : "add --allow-run=ffmpeg";
    throw new Error(`MP4 needs ffmpeg: ${wayOut}, or save a .gif`, { cause });
  }
  const bytes = frames.values().map(async (frame) => new Uint8Array((await shown(frame)).pixels.buffer));
  // If ffmpeg stops reading, its own message says more than the broken pipe.
  const feeding = ReadableStream.from(bytes).pipeTo(ffmpeg.stdin).catch(() => {});
  const [{ success, stderr }] = await Promise.all([ffmpeg.output(), feeding]);
  if (!success) throw new Error(`ffmpeg failed: ${new TextDecoder().decode(stderr).trim()}`);
}
