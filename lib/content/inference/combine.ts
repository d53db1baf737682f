// Corrects what a page has drawn by what its network hints at. Pages hide thoughts and tools, and pace their text.
import type { Network } from './network';
import type { Tool } from './parts';
import type { Snapshot } from './reader';
import { PAUSE_MS } from './reporter';

/** How long a hinted call waits before it is shown. One with no name waits for the page, which may have it. */
const CALL_DELAY_MS = { named: 100, unnamed: 400 };

/** Text that grows this soon after a frame of thoughts may be those thoughts, with no markup to say so. */
const THOUGHTS_MS = 500;

export class Combiner {
  /** When the result could change with nothing new from the page or the network. */
  changesAt: number | undefined;
  /** Whichever has shown a call from start to end is the one to go by, or each call would be shown twice. */
  #toolsFrom: 'page' | 'network' | undefined;
  #isCallShown = false;
  #hasDrawnThoughts = false;
  #heardAt = 0;
  #answeredAt = 0;

  constructor(private readonly network: Network) {}

  combine(drawn: Snapshot, now: number): Snapshot {
    const { phase, hasReasoned } = this.network;
    const isThinking = drawn.isThinking && !(hasReasoned && phase === 'output');
    return { ...drawn, isThinking, grew: this.#growth(drawn, now), tools: this.#tools(drawn.tools, now) };
  }

  #growth({ grew, isThinking }: Snapshot, now: number): Snapshot['grew'] {
    const { phase, latest, hasReasoned, hasStreamed, reasonedAt } = this.network;
    const isNew = latest.at > this.#heardAt;
    this.#heardAt = latest.at;
    this.#hasDrawnThoughts ||= isThinking || grew === 'thoughts';
    // The stream has paused or moved on, and the page is still catching up with it.
    const lagMs = latest.kind === 'call' || latest.kind === 'result' ? 0 : PAUSE_MS;
    if (hasStreamed && !isNew && now - latest.at >= lagMs) return undefined;
    if (grew === 'answer' && (this.#hasDrawnThoughts || now - reasonedAt > THOUGHTS_MS)) this.#answeredAt = now;
    // The page knows better if thoughts are sent as plain text, or the stream has not said that they are over.
    const isPageRight = phase === 'reasoning' ? this.#answeredAt > reasonedAt : this.#hasDrawnThoughts && !hasReasoned;
    if (!phase || isPageRight || grew === 'tool') return grew;
    const isFlowing = isNew && latest.count > 1;
    return isFlowing || grew ? (phase === 'reasoning' ? 'thoughts' : 'answer') : undefined;
  }

  #tools(drawn: Tool[], now: number): Tool[] {
    const { call } = this.network;
    if (drawn.length > 0) this.#toolsFrom ??= 'page';
    else if (this.#isCallShown && !call) this.#toolsFrom ??= 'network';
    const shownAt = call && call.at + CALL_DELAY_MS[call.name ? 'named' : 'unnamed'];
    this.#isCallShown = this.#toolsFrom !== 'page' && now >= (shownAt ?? Infinity);
    this.changesAt = shownAt && shownAt > now ? shownAt : undefined;
    if (this.#toolsFrom === 'page')
      return drawn.length === 1 ? [{ ...drawn[0], name: drawn[0]!.name ?? call?.name }] : drawn;
    return this.#isCallShown ? [{ name: call!.name }] : [];
  }
}
