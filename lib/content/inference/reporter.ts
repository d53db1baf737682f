// Turns what a page shows, scan by scan, into the signals of one run. The times and the snapshots are given to it.
import type { RunEnding, Signal } from '../../model/signal';
import { outcomeOf, type Tool } from './parts';
import type { Snapshot } from './reader';

/** Text that has not grown for this long has paused. */
export const PAUSE_MS = 1500;
/** A passage that appears and does not grow for this long came whole. */
const WHOLE_MS = 600;
/** A page may redraw the conversation's earlier answers as it takes a prompt. */
const REDRAW_MS = 500;
const BEAT_MS = 2000;

export type Emit = (signal: Signal, at: number) => void;

export class Reporter {
  /** The user's latest choice, for the request for approval that it answers. */
  decision: 'granted' | 'denied' | undefined;
  #phase: 'waiting' | 'reasoning' | 'output' = 'waiting';
  #grown: { part?: Snapshot['grew']; at: number; pausesAt: number } = { at: 0, pausesAt: 0 };
  #beganAt: number | undefined;
  #calls: (Tool & { call: string })[] = [];
  #ask: string | undefined;
  #ids = 0;
  #emittedAt = 0;
  #isAnswered = false;
  #hasError = false;

  constructor(private readonly emit: Emit) {}

  /** When text that was growing will count as paused, if that is still to come. */
  get pausesAt(): number | undefined {
    return this.#grown.part && this.#grown.pausesAt;
  }

  /** A run is judged by what it ended on: an error, an answer or neither. */
  get ending(): RunEnding {
    return this.#hasError ? 'failed' : this.#isAnswered ? 'completed' : 'unknown';
  }

  see(snapshot: Snapshot, now: number): void {
    const hasPaused = !snapshot.grew && now >= (this.pausesAt ?? Infinity);
    this.#beganAt ??= now;
    const hasBegun = snapshot.hasNewAnswer && !snapshot.isThinking && now - this.#beganAt >= REDRAW_MS;
    if (snapshot.grew) this.#grown = { part: snapshot.grew, at: now, pausesAt: now + PAUSE_MS };
    else if (hasBegun && !this.#grown.part) this.#grown = { part: 'answer', at: now, pausesAt: now + WHOLE_MS };
    else if (hasPaused) this.#grown.part = undefined;
    this.#seeTools(snapshot.tools, now);
    this.#seeAsk(snapshot, now);

    const { part, at } = this.#grown;
    const isThinking = part === 'thoughts' || (snapshot.isThinking && snapshot.grew !== 'answer');
    const phase = isThinking ? 'reasoning' : part === 'answer' ? 'output' : 'waiting';
    if (phase !== this.#phase) this.#report({ type: 'phase', phase }, hasPaused ? at : now);
    else if (snapshot.grew && now - this.#emittedAt >= BEAT_MS) this.#report({ type: 'activity' }, now);
    this.#phase = phase;
    this.#hasError = snapshot.error !== undefined;
    if (phase === 'output' || snapshot.hasNewAnswer) this.#isAnswered = true;
    if (phase === 'reasoning' || this.#calls.length > 0) this.#isAnswered = false;
  }

  #seeTools(tools: Tool[], now: number): void {
    const begun = tools.filter(({ element }) => !this.#calls.some((call) => call.element === element));
    this.#calls = this.#calls.flatMap((call) => {
      if (tools.some(({ element }) => element === call.element)) return [call];
      // A page may draw a call that the network showed first, or replace a call's element.
      const rebuilt = begun.findIndex(({ name }) => !call.element || (!call.element.isConnected && name === call.name));
      if (rebuilt >= 0) return [{ ...call, ...begun.splice(rebuilt, 1)[0] }];
      // A page that shows no error has not shown a success.
      const outcome = outcomeOf(call);
      this.#report({ type: 'result', call: call.call, outcome, unchecked: outcome === 'ok' }, now);
      this.#endText();
      return [];
    });
    for (const tool of begun) {
      const call = `inferred-${this.#ids++}`;
      this.#calls.push({ ...tool, call });
      this.#report({ type: 'tool', call, tool: tool.name, title: tool.name ? undefined : tool.title }, now);
      this.#endText();
    }
  }

  #seeAsk({ isAsking, isQuestion }: Snapshot, now: number): void {
    if (isAsking && !this.#ask) {
      [this.#ask, this.decision] = [`inferred-${this.#ids++}`, undefined];
      this.#report(
        { type: 'ask', id: this.#ask, call: this.#calls.at(-1)?.call, question: isQuestion || undefined },
        now,
      );
      this.#endText();
    } else if (!isAsking && this.#ask) {
      this.#report({ type: 'answer', id: this.#ask, decision: this.decision ?? 'granted' }, now);
      this.#ask = undefined;
    }
  }

  /** A tool or an approval ends the text before it. */
  #endText(): void {
    if (this.#phase !== 'waiting') this.#report({ type: 'phase', phase: 'waiting' }, this.#emittedAt);
    [this.#phase, this.#grown.part] = ['waiting', undefined];
  }

  #report(signal: Signal, at: number): void {
    this.#emittedAt = at;
    this.emit(signal, at);
  }
}
