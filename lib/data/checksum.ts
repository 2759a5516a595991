/** CRC-32, carried on from `before`. zlib is slow to load, and most programs never need it. */
export function crc32(data: string | Uint8Array, before = 0): number {
  return globalThis.process.getBuiltinModule("node:zlib").crc32(data, before);
}
