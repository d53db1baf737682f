import { parseJson, type Loose } from '../../model/json';

const utf8 = new TextDecoder();
const UNPARSED = Symbol();

/** One message: an SSE event, a line, a socket frame or a whole body. It is decoded only as far as someone asks. */
export class Frame {
  #text: string | undefined;
  #value: unknown = UNPARSED;
  /** Set if it came as binary. */
  readonly bytes: Uint8Array | undefined;

  /** `name` is the SSE event's name, if it has one. */
  constructor(
    data: string | Uint8Array,
    readonly name?: string,
  ) {
    if (typeof data === 'string') this.#text = data;
    else this.bytes = data;
  }

  /** A body that the page has parsed already. It is the page's own object: never change it. */
  static ofValue(value: unknown): Frame {
    const frame = new Frame('');
    frame.#text = undefined;
    frame.#value = value;
    return frame;
  }

  /** Peek here before `json()` on a hot path: most frames are token deltas that need no parsing. */
  get text(): string {
    return (this.#text ??= this.bytes ? utf8.decode(this.bytes) : (JSON.stringify(this.#value) ?? ''));
  }

  /** The text; or, for a body that the page parsed, only the keys of it and its `result`, which costs far less. */
  get outline(): string {
    if (this.#text !== undefined || this.bytes) return this.text;
    const body = this.json<{ result: object }>();
    return `${keysOf(body)}${keysOf(body?.result)}`;
  }

  /** The frame as a JSON object or array, parsed once for all decoders; `undefined` if it is anything else. */
  json<T>(): Loose<T> | undefined {
    if (this.#value === UNPARSED) this.#value = parseJson(this.text);
    return typeof this.#value === 'object' && this.#value ? (this.#value as Loose<T>) : undefined;
  }
}

const keysOf = (value: unknown): string =>
  value?.constructor === Object ? `"${Object.keys(value).join('":"')}":` : '';
