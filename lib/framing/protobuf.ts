/** The bytes of a message's length-delimited field. `undefined` if it has none, or is not a protobuf message. */
export function protobufField(message: Uint8Array | undefined, number: number): Uint8Array | undefined {
  let at = 0;
  function varint(): number {
    let value = 0;
    for (let scale = 1, byte = 128; byte >= 128; scale *= 128) value += ((byte = message![at++] ?? 0) % 128) * scale;
    return value;
  }
  while (message && at < message.length) {
    const tag = varint();
    const wireType = tag % 8;
    if (wireType === 0) varint();
    const length = wireType === 2 ? varint() : { 0: 0, 1: 8, 5: 4 }[wireType];
    if (length === undefined) return undefined;
    if (tag === number * 8 + 2) return message.subarray(at, at + length);
    at += length;
  }
  return undefined;
}
