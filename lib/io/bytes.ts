/** Typed arrays as the bytes that they are. */

export const viewOf = (bytes: ArrayBufferView): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
export const bytesOf = (data: ArrayBufferView): Uint8Array =>
  new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

export function sameBytes(a: ArrayBufferView, b: ArrayBufferView): boolean {
  if (a === b || a.byteLength !== b.byteLength) return a === b;
  const [one, other] = [a, b].map(viewOf);
  let at = 0;
  while (at + 4 <= one.byteLength && one.getInt32(at) === other.getInt32(at)) at += 4;
  while (at < one.byteLength && one.getInt8(at) === other.getInt8(at)) at++;
  return at === one.byteLength;
}
