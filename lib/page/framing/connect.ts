// The Connect protocol's streams: https://connectrpc.com/docs/protocol/
import { gunzipSync } from 'fflate';
import { TRAFFIC_LIMITS } from '../../model/limits';

/** A byte of flags, and the payload's length. */
const HEADER = 5;
const COMPRESSED = 1;
const TRAILER = 2;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** A push parser: it takes any split of a stream's bytes, and returns the messages that each piece completes. */
export function createConnectReader(): (chunk: Uint8Array) => Uint8Array[] {
  const header = new Uint8Array(HEADER);
  /** What is being filled: the header, then its payload. An oversize payload is only counted. */
  let target: Uint8Array | undefined = header;
  let size = HEADER;
  let filled = 0;

  return (chunk) => {
    const messages: Uint8Array[] = [];
    for (let at = 0; at < chunk.length || filled === size;) {
      const piece = chunk.subarray(at, at + size - filled);
      target?.set(piece, filled);
      at += piece.length;
      if ((filled += piece.length) < size) break;
      filled = 0;
      if (target === header) {
        size = viewOf(header).getUint32(1);
        target = size > TRAFFIC_LIMITS.frame ? undefined : new Uint8Array(size);
        continue;
      }
      if (target && !(header[0]! & TRAILER)) messages.push(header[0]! & COMPRESSED ? inflated(target) : target);
      [target, size] = [header, HEADER];
    }
    return messages;
  };
}

/** The bytes, unzipped if they are gzip. Those that cannot be, or that would pass the limit, give none. */
export function inflated(bytes: Uint8Array): Uint8Array {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return viewOf(bytes).getUint32(bytes.length - 4, true) > TRAFFIC_LIMITS.frame
      ? new Uint8Array()
      : gunzipSync(bytes);
  } catch {
    return new Uint8Array();
  }
}
