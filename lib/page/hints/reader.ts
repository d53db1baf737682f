// Turns the streams of a page whose run is being inferred into hints. It is loaded with the inference script.
import type { Hint } from '../../model/page-events';
import type { Frame } from '../framing/frame';
import { hintIn } from './classify';

/** The least time between two hints of one kind. */
const REPEAT_MS = 150;
/** A conversation that has had this many frames is streaming, and was not just mentioned in a list. */
const STREAMING = 5;
/** After this many frames in a row that say they are thoughts, as many that say nothing are the answer. */
const IN_A_ROW = 3;
const utf8 = new TextDecoder();

export class HintReader {
  #last: { kind: Hint['kind']; at: number } = { kind: 'data', at: 0 };
  /** How many frames each conversation has had. */
  readonly #frames = new Map<string, number>();

  /** The ids of calls that have had their result. */
  readonly #ended = new Set<string>();
  /** Some formats name a tool only while its call is being written. */
  #written: string | undefined;
  #inARow = { thoughts: 0, unmarked: 0 };

  constructor(
    private readonly post: (hint: Hint) => void,
    private readonly now: () => number,
  ) {}

  /** Takes a piece of a streamed response, or a socket's message. */
  read(data: string | Uint8Array | Frame): void {
    // An SSE event's name belongs with its data.
    const lines = textOf(data)
      .replace(/^(event:.*)\r?\n/gm, '$1 ')
      .split(/\r?\n/);
    for (const line of lines) if (line && !line.startsWith(':') && this.#last.kind !== 'mixed') this.#readLine(line);
  }

  #readLine(line: string): void {
    const frame = hintIn(line);
    const { kind: found, session } = frame;
    if (found === 'data' || found === 'result')
      this.#written = found === 'data' ? (frame.tool ?? this.#written) : undefined;
    const tool = found === 'call' ? (frame.tool ?? this.#written) : undefined;
    if ((found ?? frame.hasText) && session) this.#frames.set(session, (this.#frames.get(session) ?? 0) + 1);
    const isMixed = [...this.#frames.values()].filter((count) => count >= STREAMING).length > 1;
    const [kind, at] = [isMixed ? 'mixed' : this.#kindOf(frame), this.now()];
    if (kind === this.#last.kind && at - this.#last.at < REPEAT_MS) return;
    this.#last = { kind, at };
    this.post({ kind, tool, isMarked: kind === found || (kind === 'text' && frame.hasText) });
  }

  /** Many formats name a part once, and then send its pieces unmarked. */
  #kindOf({ kind: found, id, hasText }: ReturnType<typeof hintIn>): Hint['kind'] {
    const { thoughts, unmarked } = this.#inARow;
    this.#inARow = found
      ? { thoughts: found === 'reasoning' ? thoughts + 1 : 0, unmarked: 0 }
      : { thoughts, unmarked: unmarked + 1 };
    const isAnswer = this.#last.kind === 'reasoning' ? Math.min(thoughts, unmarked + 1) >= IN_A_ROW : hasText;
    if (!found) return isAnswer ? 'text' : this.#last.kind;
    if (id && found === 'result') this.#ended.add(id);
    // A summary may repeat a call that is over.
    return id && found === 'call' && this.#ended.has(id) ? this.#last.kind : found;
  }
}

function textOf(data: string | Uint8Array | Frame): string {
  if (typeof data === 'string') return data;
  if (data instanceof Uint8Array) return utf8.decode(data);
  // A binary message only shows that data is flowing.
  return data.bytes ? '-' : `${data.name ? `event:${data.name} ` : ''}${data.text}`;
}
