// Turns what a page shows, scan by scan, into the signals of one run. It has no clock and no DOM of its own.
import type { RunEnding, Signal } from '../../model/signal';
import { outcomeOf, type Tool } from './parts';
import type { Snapshot } from './reader';

/** Text that has not grown for this long has paused. */
const PAUSE_MS = 1500;
const BEAT_MS = 2000;

export type Emit = (signal: Signal, at: number) => void;

export class Reporter {
  /** The user's latest choice, for the request for approval that it answers. */
  decision: 'granted' | 'denied' | undefined;
  #phase: 'waiting' | 'reasoning' | 'output' = 'waiting';
  #grown: { part?: Snapshot['grew']; at: number } = { at: 0 };
  #calls: (Tool & { call: string })[] = [];
  #ask: string | undefined;
  #ids = 0;
  #emittedAt = 0;
  #isAnswered = false;
  #hasError = false;

  constructor(private readonly emit: Emit) {}

  /** When text that was growing will count as paused, if that is still to come. */
  get pausesAt(): number | undefined {
    return this.#grown.part && this.#grown.at + PAUSE_MS;
  }

  /** A run is judged by what it ended on: an error, an answer or neither. */
  get ending(): RunEnding {
    return this.#hasError ? 'failed' : this.#isAnswered ? 'completed' : 'unknown';
  }

  see(snapshot: Snapshot, now: number): void {
    const hasPaused = !snapshot.grew && now >= (this.pausesAt ?? Infinity);
    if (snapshot.grew) this.#grown = { part: snapshot.grew, at: now };
    else if (hasPaused) this.#grown.part = undefined;
    this.#seeTools(snapshot.tools, now);
    this.#seeAsk(snapshot.isAsking, now);

    const { part, at } = this.#grown;
    const isThinking = part === 'thoughts' || (snapshot.isThinking && snapshot.grew !== 'answer');
    const phase = isThinking ? 'reasoning' : part === 'answer' ? 'output' : 'waiting';
    if (phase !== this.#phase) this.#report({ type: 'phase', phase }, hasPaused ? at : now);
    else if (snapshot.grew && now - this.#emittedAt >= BEAT_MS) this.#report({ type: 'beat' }, now);
    this.#phase = phase;
    this.#hasError = snapshot.error !== undefined;
    if (phase === 'output' || snapshot.hasNewAnswer) this.#isAnswered = true;
    if (phase === 'reasoning' || this.#calls.length > 0) this.#isAnswered = false;
  }

  #seeTools(tools: Tool[], now: number): void {
    const begun = tools.filter(({ element }) => !this.#calls.some((call) => call.element === element));
    this.#calls = this.#calls.flatMap((call) => {
      if (tools.some(({ element }) => element === call.element)) return [call];
      const rebuilt = call.element.isConnected ? -1 : begun.findIndex(({ name }) => name === call.name);
      if (rebuilt >= 0) return [{ ...call, ...begun.splice(rebuilt, 1)[0] }];
      this.#report({ type: 'result', call: call.call, outcome: outcomeOf(call) }, now);
      this.#handOver();
      return [];
    });
    for (const tool of begun) {
      const call = `${this.#ids++}`;
      this.#calls.push({ ...tool, call });
      this.#report({ type: 'tool', call, tool: tool.name }, now);
      this.#handOver();
    }
  }

  #seeAsk(isAsking: boolean, now: number): void {
    if (isAsking && !this.#ask) {
      [this.#ask, this.decision] = [`${this.#ids++}`, undefined];
      this.#report({ type: 'ask', id: this.#ask, call: this.#calls.at(-1)?.call }, now);
      this.#handOver();
    } else if (!isAsking && this.#ask) {
      this.#report({ type: 'answer', id: this.#ask, decision: this.decision ?? 'granted' }, now);
      this.#ask = undefined;
    }
  }

  /** A tool or a person has the turn, so the text before it is over. */
  #handOver(): void {
    if (this.#phase !== 'waiting') this.#report({ type: 'phase', phase: 'waiting' }, this.#emittedAt);
    [this.#phase, this.#grown.part] = ['waiting', undefined];
  }

  #report(signal: Signal, at: number): void {
    this.#emittedAt = at;
    this.emit(signal, at);
  }
}
