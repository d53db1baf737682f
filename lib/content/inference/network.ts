// What the network shows of a run whose format no decoder knows. A page may draw late, or not at all while it is hidden.
import { parseJson } from '../../model/json';
import { keptTitle } from '../../model/names';
import type { Hint } from '../../model/page-events';
import type { Recorder } from './recorder';
import { PAUSE_MS } from './reporter';

/** Hints that come closer together than this are one flow of tokens. */
const FLOW_MS = 500;
/** A body that took this long to arrive was streamed. */
const STREAMED_MS = 500;
/** A reply that comes whole is told from other requests by beginning at the prompt, and by taking a while. */
const WHOLE = { withinMs: 1500, leastMs: 2000 };

/** The response that carried the agent's reply. */
export interface Reply {
  endedAt: number;
  /** 0 if the browser does not say. */
  status: number;
}

export class Network {
  /** Requests that began after the submission and have not ended. */
  open = 0;
  /** What the flow of tokens was last about. */
  phase: 'reasoning' | 'output' | undefined;
  /** A tool call that has had no result. */
  call: { name?: string; at: number } | undefined;
  hasReasoned = false;
  hasStreamed = false;
  /** The latest frame that itself said that it was thoughts. */
  reasonedAt = 0;
  /** The latest hint, and how many like it came in one flow. */
  latest: { kind?: Hint['kind']; at: number; count: number } = { at: 0, count: 0 };
  /** The latest data that was part of a flow, which a heartbeat is not. */
  #flowedAt = 0;
  #reply: Reply | undefined;

  constructor(private readonly recorder: Pick<Recorder, 'hints' | 'responses' | 'startedAt'>) {}

  /** The reply, if it has ended and nothing has carried the run on. */
  get reply(): Reply | undefined {
    return this.open <= 0 && this.#reply && this.#flowedAt <= this.#reply.endedAt + FLOW_MS ? this.#reply : undefined;
  }

  get hasReplied(): boolean {
    return this.#reply !== undefined;
  }

  /** The last time that the run is known to have been on the network, unless a request is still open. */
  get quietSince(): number | undefined {
    return (this.open <= 0 && Math.max(this.#flowedAt, this.#reply?.endedAt ?? 0)) || undefined;
  }

  /** Reads what has been recorded since the last call. */
  update(now: number): void {
    const origin = now - performance.now();
    for (const { detail, timeStamp } of this.recorder.hints.splice(0)) {
      const { kind, tool, isMarked } = (typeof detail === 'string' && parseJson<Hint>(detail)) || {};
      if (kind === 'reasoning' && isMarked) this.reasonedAt = origin + timeStamp;
      if (kind === 'request') this.open++;
      else this.#hear({ kind, tool, isMarked }, Math.round(origin + timeStamp));
    }
    for (const entry of this.recorder.responses.splice(0)) this.#finish(entry as PerformanceResourceTiming, origin);
  }

  #hear({ kind, tool, isMarked }: Partial<Hint>, at: number): void {
    const flows = at - this.latest.at < FLOW_MS;
    const count = flows && kind === this.latest.kind ? this.latest.count + 1 : 1;
    if (at - this.latest.at >= PAUSE_MS) this.phase = undefined;
    this.latest = { kind, at, count };
    if (flows) this.#flowedAt = at;
    const name = typeof tool === 'string' ? keptTitle(tool) : undefined;
    if (kind === 'call') [this.call, this.phase] = [this.call ?? { name, at }, undefined];
    if (kind === 'result' || kind === 'mixed') this.call = this.phase = undefined;
    if (kind === 'mixed') this.hasStreamed = false;
    // Prompts, titles and results are text too, so text has to flow for longer to count as an answer.
    const isFlowing = kind === 'text' && !this.phase ? isMarked && count >= 6 : count >= 2;
    if (!isFlowing || (kind !== 'reasoning' && kind !== 'text')) return;
    [this.phase, this.call, this.hasStreamed] = [kind === 'text' ? 'output' : kind, undefined, true];
    this.hasReasoned ||= kind === 'reasoning';
  }

  #finish(entry: PerformanceResourceTiming, origin: number): void {
    const { initiatorType, startTime, responseStart, responseEnd, responseStatus } = entry;
    const afterMs = startTime - this.recorder.startedAt;
    if (afterMs < 0 || (initiatorType !== 'fetch' && initiatorType !== 'xmlhttprequest')) return;
    this.open--;
    const endedAt = Math.round(origin + responseEnd);
    // Another origin's `responseStart` is hidden, but the tap has then seen the data flow up to the end.
    const bodyStart = responseStart || (endedAt - this.#flowedAt < FLOW_MS ? startTime : Infinity);
    const isStreamed = responseEnd - bodyStart >= STREAMED_MS;
    const isWhole = this.#flowedAt === 0 && afterMs < WHOLE.withinMs && responseEnd - startTime >= WHOLE.leastMs;
    if (isStreamed || isWhole) this.#reply = { endedAt, status: responseStatus ?? 0 };
  }
}
