const utf8 = new TextDecoder();

/** A protobuf message, read by field number with no schema. Bytes that are not one give no fields, or some. */
export class Protobuf {
  readonly #fields: [number: number, value: number | Uint8Array][] = [];

  constructor(message: Uint8Array = new Uint8Array()) {
    let at = 0;
    function varint(): number {
      let value = 0;
      for (let scale = 1, byte = 128; byte >= 128; scale *= 128) value += ((byte = message[at++] ?? 0) % 128) * scale;
      return value;
    }
    while (at < message.length) {
      const tag = varint();
      const [number, wireType] = [Math.floor(tag / 8), tag % 8];
      if (wireType === 0) this.#fields.push([number, varint()]);
      const length = wireType === 2 ? varint() : { 0: 0, 1: 8, 5: 4 }[wireType];
      if (length === undefined) return;
      if (wireType === 2) this.#fields.push([number, message.subarray(at, at + length)]);
      at += length;
    }
  }

  /** An integer, a boolean or an enum. */
  number(field: number): number | undefined {
    return this.#values(field).findLast((value) => typeof value === 'number');
  }

  bytes(field: number): Uint8Array | undefined {
    return this.#values(field).findLast((value) => typeof value !== 'number');
  }

  text(field: number): string | undefined {
    const bytes = this.bytes(field);
    return bytes && utf8.decode(bytes);
  }

  message(field: number): Protobuf | undefined {
    const bytes = this.bytes(field);
    return bytes && new Protobuf(bytes);
  }

  messages(field: number): Protobuf[] {
    return this.#values(field).flatMap((value) => (typeof value === 'number' ? [] : new Protobuf(value)));
  }

  #values(field: number): (number | Uint8Array)[] {
    return this.#fields.filter(([number]) => number === field).map(([, value]) => value);
  }
}
