import { Frame } from '../framing/frame';
import type { Closing, Head } from '../protocols/protocol';
import { PATH_SCENT, TEXT_SCENT } from '../protocols/scents';
import { isStreamType, TRIAL, type Connection, type Opening, type Router } from './connection';

/** What the connections that wait for the decoders share. */
export interface Lobby {
  isScented: boolean;
  hasPosted: boolean;
  /** How many more characters may be kept after the scent, in case the decoders never come. */
  room: number;
  stamp(): { at: number; order: number };
  scent(): void;
  dismiss(guest: Guest): void;
  /** A finished POST was kept. */
  tidy(): void;
}

interface Step {
  at: number;
  order: number;
  play(route: Router): void;
}

/** A long text is searched only at its two ends. */
const SEARCHED = 16_000;
/** Longer than any scent, so that one is found across two chunks. */
const OVERLAP = 40;
const utf8 = new TextDecoder();

/** A connection in the lobby. It records itself and searches for a scent; once played, it passes everything on. */
export class Guest implements Connection {
  steps: Step[] = [];
  readonly isRequest: boolean;
  readonly #isPost: boolean;
  #isWaiting = true;
  #decoded: Connection | undefined;
  #size = 0;
  #tail = '';

  constructor(
    private readonly lobby: Lobby,
    private readonly opening: Opening,
  ) {
    const { via, method, url } = opening;
    this.isRequest = via === 'fetch' || via === 'xhr';
    this.#isPost = this.isRequest && method === 'POST';
    lobby.hasPosted ||= this.#isPost;
    const play = (route: Router): void => {
      this.leave();
      this.#decoded = route(opening);
    };
    this.steps.push({ ...lobby.stamp(), play });
    if (via === 'event' || PATH_SCENT.test(url.pathname)) lobby.scent();
  }

  get isWanted(): boolean {
    return this.#decoded?.isWanted ?? this.#isWaiting;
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
    this.#record((connection) => connection.head(head));
    if (!this.#isWaiting) return;
    const isStream = isStreamType(head.type);
    if (isStream && this.#isPost) this.lobby.scent();
    // Nothing is an agent's reply on a page that has asked nothing.
    const mayBeReply = /json|text\/plain/.test(head.type) && (this.lobby.hasPosted || this.lobby.isScented);
    if (!isStream && !mayBeReply && !(this.#isPost && this.lobby.isScented)) this.lobby.dismiss(this);
  }

  chunk(chunk: string | Uint8Array): void {
    if (!this.#isWaiting) return this.#decoded?.chunk(chunk);
    // The page may reuse or transfer its buffer.
    const copy = chunk.slice();
    this.#record((connection) => connection.chunk(copy));
    this.#search(chunk.length, () => (typeof chunk === 'string' ? chunk : utf8.decode(chunk)));
  }

  close(how: Closing): void {
    this.#record((connection) => connection.close(how));
    if (!this.#isWaiting) return;
    this.#isWaiting = false;
    if (this.#isPost) this.lobby.tidy();
    else if (!this.lobby.isScented) this.lobby.dismiss(this);
  }

  leave(): void {
    this.#isWaiting = false;
    this.steps = [];
  }

  #frame(way: 'sent' | 'received', frame: Frame): void {
    if (!this.#isWaiting) return this.#decoded?.[way](frame);
    const copy = frame.bytes ? new Frame(frame.bytes.slice(), frame.name) : frame;
    this.#record((connection) => connection[way](copy));
    this.#search(frame.bytes?.length ?? frame.outline.length, () => `${frame.name ?? ''} ${frame.outline}`);
  }

  #record(step: (connection: Connection) => void): void {
    const play = (): void => this.#decoded && step(this.#decoded);
    if (this.#isWaiting) this.steps.push({ ...this.lobby.stamp(), play });
    else play();
  }

  #search(size: number, read: () => string): void {
    const { lobby } = this;
    if (!lobby.isScented) {
      const text = this.#tail + read();
      const ends = text.length > 2 * SEARCHED ? text.slice(0, SEARCHED) + text.slice(-SEARCHED) : text;
      this.#tail = ends.slice(-OVERLAP);
      if (TEXT_SCENT.test(ends)) lobby.scent();
    }
    if (lobby.isScented) return (lobby.room -= size) < 0 ? lobby.dismiss(this) : undefined;
    // A data channel has no end to its trial, and each of its messages stands alone.
    if (this.opening.via === 'datachannel') this.steps.length = 1;
    else if ((this.#size += size) > TRIAL.size || this.steps.length > TRIAL.frames) lobby.dismiss(this);
  }
}
