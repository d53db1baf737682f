// Turns what a page shows, look by look, into the signals of one run. It has no clock and no DOM of its own.
import type { RunEnding, Signal } from '../../model/signal';
import { outcomeOf, type Tool } from './parts';
import type { Sight } from './reader';

/** Text that has not grown for this long has paused. */
const PAUSE_MS = 1500;
const BEAT_MS = 2000;

export type Tell = (signal: Signal, at: number) => void;

export class Narrator {
  /** The user's latest choice, for the request for approval that it answers. */
  verdict: 'granted' | 'denied' | undefined;
  #phase: 'waiting' | 'reasoning' | 'output' = 'waiting';
  #grown: { part?: Sight['grew']; at: number } = { at: 0 };
  #calls: (Tool & { call: string })[] = [];
  #ask: string | undefined;
  #ids = 0;
  #toldAt = 0;
  #isAnswered = false;
  #hasError = false;

  constructor(private readonly tell: Tell) {}

  /** When text that was growing will count as paused, if that is still to come. */
  get pausesAt(): number | undefined {
    return this.#grown.part && this.#grown.at + PAUSE_MS;
  }

  /** A run is judged by what it ended on: an error, an answer or neither. */
  get ending(): RunEnding {
    return this.#hasError ? 'failed' : this.#isAnswered ? 'completed' : 'unknown';
  }

  see(sight: Sight, now: number): void {
    const hasPaused = !sight.grew && now >= (this.pausesAt ?? Infinity);
    if (sight.grew) this.#grown = { part: sight.grew, at: now };
    else if (hasPaused) this.#grown.part = undefined;
    this.#seeTools(sight.tools, now);
    this.#seeAsk(sight.isAsking, now);

    const { part, at } = this.#grown;
    const isThinking = part === 'thoughts' || (sight.isThinking && sight.grew !== 'answer');
    const phase = isThinking ? 'reasoning' : part === 'answer' ? 'output' : 'waiting';
    if (phase !== this.#phase) this.#say({ type: 'phase', phase }, hasPaused ? at : now);
    else if (sight.grew && now - this.#toldAt >= BEAT_MS) this.#say({ type: 'beat' }, now);
    this.#phase = phase;
    this.#hasError = sight.error !== undefined;
    if (phase === 'output' || sight.hasNewAnswer) this.#isAnswered = true;
    if (phase === 'reasoning' || this.#calls.length > 0) this.#isAnswered = false;
  }

  #seeTools(tools: Tool[], now: number): void {
    const begun = tools.filter(({ element }) => !this.#calls.some((call) => call.element === element));
    this.#calls = this.#calls.flatMap((call) => {
      if (tools.some(({ element }) => element === call.element)) return [call];
      const rebuilt = call.element.isConnected ? -1 : begun.findIndex(({ name }) => name === call.name);
      if (rebuilt >= 0) return [{ ...call, ...begun.splice(rebuilt, 1)[0] }];
      this.#say({ type: 'result', call: call.call, outcome: outcomeOf(call) }, now);
      this.#handOver();
      return [];
    });
    for (const tool of begun) {
      const call = `${this.#ids++}`;
      this.#calls.push({ ...tool, call });
      this.#say({ type: 'tool', call, tool: tool.name }, now);
      this.#handOver();
    }
  }

  #seeAsk(isAsking: boolean, now: number): void {
    if (isAsking && !this.#ask) {
      [this.#ask, this.verdict] = [`${this.#ids++}`, undefined];
      this.#say({ type: 'ask', id: this.#ask, call: this.#calls.at(-1)?.call }, now);
      this.#handOver();
    } else if (!isAsking && this.#ask) {
      this.#say({ type: 'answer', id: this.#ask, decision: this.verdict ?? 'granted' }, now);
      this.#ask = undefined;
    }
  }

  /** A tool or a person has the turn, so the text before it is over. */
  #handOver(): void {
    if (this.#phase !== 'waiting') this.#say({ type: 'phase', phase: 'waiting' }, this.#toldAt);
    [this.#phase, this.#grown.part] = ['waiting', undefined];
  }

  #say(signal: Signal, at: number): void {
    this.#toldAt = at;
    this.tell(signal, at);
  }
}
