/** Loaded only for a file that needs it, since these modules take as long to load as a quarter of the library. */
import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip, createGzip } from "node:zlib";
import type { Pieces } from "./disk.ts";

export function gunzipped(path: string, chunkSize: number): AsyncIterable<Uint8Array, void> {
  return pipeline(createReadStream(path), createGunzip({ chunkSize }), () => {});
}

export function gzipped(pieces: Pieces): AsyncIterable<Uint8Array> {
  return pipeline(Readable.from(pieces), createGzip(), () => {});
}
