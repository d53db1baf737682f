import { createParser } from 'eventsource-parser';
import { Frame } from './frame';
import { createThinner, LF } from './thin';

/** How a response body is cut into frames: SSE events, lines, one whole, or the chunks as they come. */
export type Framing = 'events' | 'lines' | 'whole' | 'chunks';

export interface FrameSink {
  frame(frame: Frame): void;
  /** An SSE comment, which servers send to keep a connection open. */
  keepalive(): void;
  /** A frame passed the size limit and was dropped. Later ones still come. */
  oversize(): void;
  /** Whether the deltas that come next must all be read. */
  needsDeltas?(): boolean;
}

export interface Framer<Chunk = string | Uint8Array> {
  feed(chunk: Chunk): void;
  /** The body ended cleanly. */
  flush(): void;
}

/** Bytes decoded at once, and on to a line's end. One character beyond Latin-1 doubles all that is decoded with it. */
const SLICE = 1024;

export function framingFor(contentType: string): Framing | undefined {
  if (/event-stream/i.test(contentType)) return 'events';
  if (/ndjson|jsonl|stream\+json|text\/plain/i.test(contentType)) return 'lines';
  return /json/i.test(contentType) ? 'whole' : undefined;
}

/** A push parser that accepts any split of the bytes, and holds at most `limit` characters. */
export function createFramer(framing: Framing, sink: FrameSink, limit: number, deltas?: string[]): Framer {
  if (framing === 'chunks') return { feed: (chunk) => sink.frame(new Frame(chunk)), flush() {} };
  const framer = framing === 'events' ? events(sink, limit) : pieces(sink, limit, framing === 'lines');
  const utf8 = new TextDecoder();
  function decode(bytes: Uint8Array): void {
    for (let at = 0, end; at < bytes.length; at = end) {
      end = bytes.indexOf(LF, at + SLICE) + 1 || bytes.length;
      framer.feed(utf8.decode(end - at < bytes.length ? bytes.subarray(at, end) : bytes, { stream: true }));
    }
  }
  const feedBytes = deltas && framing === 'events' ? createThinner(deltas, decode, sink.needsDeltas) : decode;
  return { feed: (chunk) => (typeof chunk === 'string' ? framer.feed(chunk) : feedBytes(chunk)), flush: framer.flush };
}

function events(sink: FrameSink, limit: number): Framer<string> {
  let isFull = false;
  const parser = createParser({
    maxBufferSize: limit,
    onEvent: ({ data, event }) => sink.frame(new Frame(data, event)),
    onComment: () => sink.keepalive(),
    onError({ type, field, value = '' }) {
      isFull ||= type === 'max-buffer-size-exceeded';
      // Some servers report an error in a field of that name, which the standard does not have.
      if (field === 'error') sink.frame(new Frame(value, field));
    },
  });
  // The parser drops an `error` line that a chunk ends within, so what may be one is held until its end.
  let held = '';
  function feed(chunk: string): void {
    const text = held + chunk;
    const last = text.slice(text.lastIndexOf('\n') + 1);
    held = /^e[^\r]{0,4000}$/.test(last) ? last : '';
    parser.feed(held ? text.slice(0, -held.length) : text);
    if (!isFull) return;
    isFull = false;
    parser.reset();
    sink.oversize();
  }
  // Hand-written clients accept a last event with no blank line after it.
  return { feed, flush: () => feed('\n\n') };
}

function pieces(sink: FrameSink, limit: number, byLine: boolean): Framer<string> {
  /** `undefined` while the rest of an oversize piece is skipped. */
  let held: string | undefined = '';
  function hold(text: string): void {
    if (held === undefined) return;
    held = held.length + text.length > limit ? undefined : held + text;
    if (held === undefined) sink.oversize();
  }
  function flush(): void {
    const text = held?.trim();
    held = '';
    if (text) sink.frame(new Frame(text));
  }
  return {
    feed(text) {
      (byLine ? text.split('\n') : [text]).forEach((piece, index) => {
        if (index > 0) flush();
        hold(piece);
      });
    },
    flush,
  };
}
