// What the decoders have made of a page so far. Inference supplies only what they do not.
import type { Notices } from '../../model/presence';
import type { Addressed, Signal } from '../../model/signal';

/** The kinds of step that a decoder may understand, or not, apart from one another. */
export type Topic = 'text' | 'tool' | 'ask';

/** A prompt, a start or a wait has none: those say that there is a run, and nothing of what it does. */
export function topicOf(signal: Signal): Topic | undefined {
  if (signal.type === 'phase') return signal.phase === 'waiting' ? undefined : 'text';
  if (['call', 'tool', 'result'].includes(signal.type)) return 'tool';
  return signal.type === 'ask' || signal.type === 'answer' ? 'ask' : undefined;
}

/** A decoder has met events that it does not know, or has thrown. */
export const hasDoubt = ({ unknown, errors }: Notices): boolean => Boolean(unknown ?? errors);

/** The run that a decoder began last. */
export interface DecodedRun {
  protocol: string;
  session: string;
  /** The decoder's own id for it. */
  local?: string;
  at: number;
  /** Something has come from the server live. A prompt is only the page's own request. */
  isHeard?: boolean;
  /** Its latest step, if the decoder has understood one. */
  step?: { signal: Signal; at: number };
  /** Who ended it. A run that is `withdrawn` may come again under another session's id. */
  over?: 'decoder' | 'inference' | 'withdrawn';
}

export class Decoded {
  /** The topics that have been decoded live on this page. */
  readonly topics = new Set<Topic>();
  #latest: DecodedRun | undefined;

  /** The open run, if there is one. */
  get run(): DecodedRun | undefined {
    return this.#latest?.over ? undefined : this.#latest;
  }

  hear(signal: Addressed, at: number): void {
    const { type, protocol, session = '', reply: local, replayed } = signal;
    // A decoder that missed a run's end takes the next run for more of the same.
    if (local && local === this.#latest?.local && this.#latest.over === 'inference') return;
    const topic = replayed ? undefined : topicOf(signal);
    if (topic) this.topics.add(topic);
    if (type === 'prompt' || (type === 'start' && !this.run)) this.#latest = { protocol, session, local, at };
    const { run } = this;
    if (run?.session !== session) return;
    run.isHeard ||= !replayed && !['prompt', 'view', 'info'].includes(type);
    if (topic) run.step = { signal, at };
    if (type === 'withdraw') run.over = 'withdrawn';
    if (type === 'end' || type === 'close') run.over = 'decoder';
  }
}
