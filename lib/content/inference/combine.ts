// Corrects what a page has drawn by what its network hints at. Pages hide thoughts and tools, and pace their text.
import type { Network } from './network';
import type { Tool } from './parts';
import type { Snapshot } from './reader';
import { PAUSE_MS } from './reporter';

/** How long a hinted call waits before it is shown. One with no name waits for the page, which may have it. */
const CALL_DELAY_MS = { named: 100, unnamed: 400 };

export class Combiner {
  /** When the result could change with nothing new from the page or the network. */
  changesAt: number | undefined;
  /** Whichever has shown a call from start to end is the one to go by, or each call would be shown twice. */
  #toolsFrom: 'page' | 'network' | undefined;
  #isCallShown = false;
  #hasDrawnThoughts = false;
  #heardAt = 0;

  constructor(private readonly network: Network) {}

  combine(drawn: Snapshot, now: number): Snapshot {
    return { ...drawn, grew: this.#growth(drawn, now), tools: this.#tools(drawn.tools, now) };
  }

  #growth({ grew, isThinking }: Snapshot, now: number): Snapshot['grew'] {
    const { phase, latest, hasReasoned, hasStreamed } = this.network;
    const isNew = latest.at > this.#heardAt;
    this.#heardAt = latest.at;
    this.#hasDrawnThoughts ||= isThinking || grew === 'thoughts';
    // Where thoughts are sent as plain text, only the page can tell them from the answer.
    const isTold = phase !== undefined && (hasReasoned || !this.#hasDrawnThoughts) && grew !== 'tool';
    if (isTold) return isNew ? (phase === 'reasoning' ? 'thoughts' : 'answer') : undefined;
    const quietMs = now - latest.at;
    // The stream has moved on, and the page is still catching up with it.
    if (hasStreamed && quietMs >= (latest.kind === 'call' || latest.kind === 'result' ? 0 : PAUSE_MS) && !isNew) {
      return undefined;
    }
    return grew;
  }

  #tools(drawn: Tool[], now: number): Tool[] {
    const { call } = this.network;
    if (drawn.length > 0) this.#toolsFrom ??= 'page';
    else if (this.#isCallShown && !call) this.#toolsFrom ??= 'network';
    const shownAt = call && call.at + CALL_DELAY_MS[call.name ? 'named' : 'unnamed'];
    this.#isCallShown = this.#toolsFrom !== 'page' && now >= (shownAt ?? Infinity);
    this.changesAt = shownAt && shownAt > now ? shownAt : undefined;
    if (this.#toolsFrom === 'page') return drawn;
    return this.#isCallShown ? [{ name: call!.name }] : [];
  }
}
