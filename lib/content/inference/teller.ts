// Passes one inferred run's signals on. Which source wins is the fold's to say: here a decoder is only given time to
// speak first.
import { INFERRED, type Signal } from '../../model/signal';
import type { Relay } from '../relay';

/** How long a decoder is given to tell what the page already shows: a step, and the end. */
const PATIENCE_MS = { step: 1000, end: 3000 };

export class Teller {
  /** A step has been passed on, so a call or an approval may be open that only inference can end. */
  hasToldStep = false;
  #held: [Signal, number][] = [];
  /** When the page first showed a reply, and not only that it is busy. */
  #replyAt = Infinity;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly relay: Pick<Relay, 'source' | 'notices' | 'now' | 'take'>) {}

  tell(signal: Signal, at: number): void {
    this.#held.push([signal, at]);
    this.flush();
  }

  noteReply(at: number): void {
    if (at >= this.#replyAt) return;
    this.#replyAt = at;
    this.flush();
  }

  /** Leaves the run to the decoders. */
  withdraw(): void {
    this.#held = [[{ type: 'withdraw' }, this.relay.now()]];
    this.flush(Infinity);
  }

  /** Passes on what is due by `now`. */
  flush(now = this.relay.now()): void {
    clearTimeout(this.#timer);
    for (let next; (next = this.#held[0]); this.#held.shift()) {
      const [signal, at] = next;
      const dueAt = this.#dueAt(signal, at);
      if (dueAt > now) {
        if (dueAt < Infinity) this.#timer = setTimeout(() => this.flush(), dueAt - now);
        return;
      }
      // With no reply, the page showed only that it was busy.
      if (this.#isAwaitingReply(signal)) continue;
      this.hasToldStep ||= signal.type !== 'prompt';
      this.relay.take({ ...signal, protocol: INFERRED, session: `page-${this.relay.source}` }, at);
    }
  }

  get #hasDecoder(): boolean {
    const { protocol, isDecoded, isInferred } = this.relay.notices;
    return protocol !== undefined && (isDecoded === true || !isInferred);
  }

  #isAwaitingReply(signal: Signal): boolean {
    return this.#hasDecoder && this.#replyAt === Infinity && (signal.type === 'phase' || signal.type === 'activity');
  }

  #dueAt(signal: Signal, at: number): number {
    if (!this.#hasDecoder) return 0;
    if (isEnd(signal)) return at + PATIENCE_MS[this.relay.notices.isDecoded ? 'end' : 'step'];
    if (signal.type === 'prompt') return at + PATIENCE_MS.step;
    return this.#replyAt === Infinity && isEnd(this.#held.at(-1)![0]) ? 0 : this.#replyAt + PATIENCE_MS.step;
  }
}

const isEnd = ({ type }: Signal): boolean => type === 'end' || type === 'lost';
