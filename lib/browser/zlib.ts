/** What the library takes from `node:zlib` and lib/io/gzip.ts, for a bundle for browsers. */
import { Gunzip, Gzip, unzipSync, Unzlib, zipSync, zlibSync } from "npm:fflate@0.8.3/browser";

export { crc32 } from "./checksum.ts";
export { unzipSync, zipSync };

export function deflate(
  bytes: Uint8Array,
  { level }: { level: 1 | 6 },
  done: (error: null, packed: Uint8Array) => void,
): void {
  done(null, zlibSync(bytes, { level }));
}

/** Small enough that a piece cannot unpack to more than a few megabytes. */
const PIECE = 2 ** 12;

export function inflateSync(packed: Uint8Array, { maxOutputLength }: { maxOutputLength: number }): Uint8Array {
  const bytes = new Uint8Array(maxOutputLength);
  let length = 0;
  const stream = new Unzlib((piece) => {
    bytes.set(piece, length);
    length += piece.length;
  });
  for (let at = 0; at < packed.length; at += PIECE) {
    stream.push(packed.subarray(at, at + PIECE), at + PIECE >= packed.length);
  }
  return bytes.subarray(0, length);
}

export async function* gunzipped(packed: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, void> {
  const ready: Uint8Array[] = [];
  const stream = new Gunzip((piece) => void (piece.length > 0 && ready.push(piece)));
  for await (const piece of packed) {
    stream.push(piece);
    yield* ready.splice(0);
  }
  try {
    stream.push(new Uint8Array(), true);
  } catch (cause) {
    throw Object.assign(new Error("unexpected end of file", { cause }), { code: "Z_BUF_ERROR" });
  }
  yield* ready;
}

export async function* gzipped(
  pieces: Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>,
): AsyncGenerator<Uint8Array, void> {
  const ready: Uint8Array[] = [];
  const stream = new Gzip((piece) => ready.push(piece));
  for await (const piece of pieces) {
    stream.push(typeof piece === "string" ? new TextEncoder().encode(piece) : piece);
    yield* ready.splice(0);
  }
  stream.push(new Uint8Array(), true);
  yield* ready;
}
