/** What .npz files take from zip.js, which would be a sixth of a page. A page's files lie in memory anyway. */
import { unzipSync, zipSync } from "./zlib.ts";

export function configure(): void {}

class ZipSource {}
export { ZipSource as Reader };

export class ZipWriter {
  readonly #files: Record<string, Uint8Array> = {};

  constructor(readonly sink: WritableStream<Uint8Array>, readonly options: { level: 0; lastModDate: Date }) {}

  async add(name: string, { readable }: { readable: ReadableStream<Uint8Array> }): Promise<void> {
    this.#files[name] = new Uint8Array(await new Response(readable).arrayBuffer());
  }

  async close(): Promise<void> {
    const { level, lastModDate: mtime } = this.options;
    await this.sink.getWriter().write(zipSync(this.#files, { level, mtime }));
  }
}

const END_OF_DIRECTORY = [0x50, 0x4b, 5, 6];

/** fflate neither tests them nor tells them, so they are read from the archive's central directory. */
function* checksumsIn(bytes: Uint8Array): Generator<number, never> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const end = bytes.findLastIndex((_, at) => END_OF_DIRECTORY.every((byte, k) => bytes[at + k] === byte));
  for (let at = view.getUint32(end + 16, true);;) {
    yield view.getUint32(at + 16, true);
    at += 46 + view.getUint16(at + 28, true) + view.getUint16(at + 30, true) + view.getUint16(at + 32, true);
  }
}

export class ZipReader {
  constructor(readonly source: { size: number; readUint8Array(from: number, length: number): Promise<Uint8Array> }) {}

  async getEntries(): Promise<object[]> {
    const bytes = await this.source.readUint8Array(0, this.source.size);
    const checksums = checksumsIn(bytes);
    const entries: object[] = [];
    unzipSync(bytes, {
      filter({ name, size, originalSize, compression }) {
        entries.push({
          ...{ filename: name, directory: name.endsWith("/"), crc32: checksums.next().value },
          ...{ compressedSize: size, uncompressedSize: originalSize, compressionMethod: compression },
          getData: (sink: WritableStream<Uint8Array>) =>
            sink.getWriter().write(unzipSync(bytes, { filter: (entry) => entry.name === name })[name]),
        });
        return false;
      },
    });
    return entries;
  }
}
