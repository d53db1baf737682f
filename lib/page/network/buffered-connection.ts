import { Frame } from '../framing/frame';
import type { Closing, Head } from '../protocols/protocol';
import { AGENT_PATH, AGENT_TEXT } from '../protocols/patterns';
import { isStreamType, TRIAL, type Connection, type Opening, type Router } from './connection';

/** What the connections that wait for the decoders share. */
export interface SharedBuffer {
  hasMatch: boolean;
  hasPosted: boolean;
  /** How many more characters may be kept after the match, in case the decoders never come. */
  room: number;
  now(): number;
  match(): void;
  drop(connection: BufferedConnection): void;
  /** A finished POST was kept. */
  trim(): void;
}

type Way = 'sent' | 'head' | 'chunk' | 'received' | 'close';

/** One call of a connection. With no `way`, it is its opening. */
interface Step {
  connection: BufferedConnection;
  at: number;
  order: number;
  way?: Way;
  value?: unknown;
}

/** A long text is searched only at its two ends. */
const SEARCHED = 16_000;
/** Longer than any pattern, so that one is found across two chunks. */
const OVERLAP = 40;
const SLOW_TRIAL_MS = 60_000;
const utf8 = new TextDecoder();
let order = 0;

/** Records its traffic and searches it for an agent's patterns. Once it has been played, it passes everything on. */
export class BufferedConnection implements Connection {
  steps: Step[] = [];
  readonly isRequest: boolean;
  readonly #isPost: boolean;
  #isWaiting = true;
  #decoded: Connection | undefined;
  /** How many steps came before the first data. */
  #opening = 1;
  #size = 0;
  #tail = '';

  constructor(
    private readonly shared: SharedBuffer,
    private readonly opening: Opening,
  ) {
    const { via, method } = opening;
    this.isRequest = via === 'fetch' || via === 'xhr';
    this.#isPost = this.isRequest && method === 'POST';
    shared.hasPosted ||= this.#isPost;
    this.#record();
    if (via === 'event' || AGENT_PATH.test(opening.path ?? opening.url.pathname)) shared.match();
  }

  get isWanted(): boolean {
    return this.#decoded?.isWanted ?? this.#isWaiting;
  }

  /** It may be, until the decoders come. Reading that stopped meanwhile would not begin again until the page read. */
  get isClaimed(): boolean {
    return this.#decoded?.isClaimed ?? this.#isWaiting;
  }

  get wantsSent(): boolean {
    return this.#decoded?.wantsSent ?? this.#isWaiting;
  }

  sent(frame: Frame): void {
    this.#frame('sent', frame);
  }

  received(frame: Frame): void {
    this.#frame('received', frame);
  }

  head(head: Head): void {
    if (!this.#isWaiting) return this.#decoded?.head(head);
    this.#record('head', head);
    this.#opening = this.steps.length;
    const isStream = isStreamType(head.type);
    if (isStream && this.#isPost) this.shared.match();
    // Nothing is an agent's reply on a page that has asked nothing.
    const mayBeReply = /json|text\/plain/.test(head.type) && (this.shared.hasPosted || this.shared.hasMatch);
    if (!isStream && !mayBeReply && !(this.#isPost && this.shared.hasMatch)) this.shared.drop(this);
  }

  chunk(chunk: string | Uint8Array, isLate?: boolean): void {
    if (!this.#isWaiting) return this.#decoded?.chunk(chunk, isLate);
    // The page may reuse or transfer its buffer.
    this.#record('chunk', chunk.slice());
    this.#search(chunk.length, () => (typeof chunk === 'string' ? chunk : utf8.decode(chunk)));
  }

  close(how: Closing, isLate?: boolean): void {
    if (!this.#isWaiting) return this.#decoded?.close(how, isLate);
    this.#record('close', how);
    this.#isWaiting = false;
    if (this.#isPost) this.shared.trim();
    else if (!this.shared.hasMatch) this.shared.drop(this);
  }

  play({ way, value }: Step, route: Router): void {
    if (way) return this.#decoded?.[way](value as never);
    this.clear();
    this.#decoded = route(this.opening);
  }

  clear(): void {
    this.#isWaiting = false;
    this.steps = [];
  }

  #frame(way: 'sent' | 'received', frame: Frame): void {
    if (!this.#isWaiting) return this.#decoded?.[way](frame);
    this.#record(way, frame.bytes ? new Frame(frame.bytes.slice(), frame.name) : frame);
    const outline = frame.bytes ? undefined : frame.outline;
    this.#search((frame.bytes ?? outline!).length, () => `${frame.name ?? ''} ${outline ?? frame.text}`);
  }

  #record(way?: Way, value?: unknown): void {
    this.steps.push({ connection: this, at: this.shared.now(), order: order++, way, value });
  }

  #search(size: number, read: () => string): void {
    const { shared } = this;
    if (!shared.hasMatch) {
      const text = this.#tail + read();
      const ends = text.length > 2 * SEARCHED ? text.slice(0, SEARCHED) + text.slice(-SEARCHED) : text;
      this.#tail = ends.slice(-OVERLAP);
      if (AGENT_TEXT.test(ends)) shared.match();
    }
    if (shared.hasMatch) return (shared.room -= size) < 0 ? shared.drop(this) : undefined;
    // A data channel has no end to its trial, and each of its messages stands alone.
    if (this.opening.via === 'datachannel') this.steps.length = 1;
    else if ((this.#size += size) > TRIAL.size || this.steps.length > TRIAL.frames) this.#endTrial();
  }

  /** A feed may carry only heartbeats for hours before the first prompt. One as slow as that is given a new trial. */
  #endTrial(): void {
    const [first, last] = [this.steps[this.#opening], this.steps.at(-1)];
    if (!first || last!.at - first.at < SLOW_TRIAL_MS) return this.shared.drop(this);
    this.steps.length = this.#opening;
    this.#size = 0;
  }
}
