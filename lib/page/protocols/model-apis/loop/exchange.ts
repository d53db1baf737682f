import type { RunEnding, Signal } from '../../../../model/signal';
import { PAGE_HAS_THE_TURN, type Link } from '../../protocol';
import { isFormat } from './request';
import { thinkTags } from './think-tags';
import type { Thread } from './threads';

/** One response, as an API's decoder tells it. */
export interface Reply {
  emit(signal: Signal): void;
  /** The model as the response names it, which counts only if the request did not. */
  model(name: string | undefined): void;
  /** This response's token counts so far. */
  usage(input: number | undefined, output: number | undefined): void;
  reasoning(): void;
  output(): void;
  /** Text that may be reasoning between think tags. Returns true once it is known to be the answer. */
  text(delta: string): boolean;
  /** The model began a call for the page to run. */
  call(tool: string, id?: string): void;
  /** The model asked for approval, which the page's next request gives. */
  ask(tool: string, id: string): void;
  /** The model has finished, though token counts may follow. Some pages read no further. */
  finish(): void;
  /** The response is complete, or it failed. The run goes on if the page was left with calls, or must `resend`. */
  end(how?: RunEnding | 'resend'): void;
}

/** One request's part in a run. */
export interface Exchange extends Reply {
  /** The request failed in a way that client libraries retry. */
  refuse(retryAfterMs: number): void;
  /** The connection closed. `signal` is what that means if the model had not finished. */
  close(signal: Signal): void;
}

const TRAILER_MS = 2000;
/** The OpenAI and Anthropic clients count their attempts in this header, and by default retry twice. */
const RETRY_COUNT = 'x-stainless-retry-count';

export function exchangeOf(link: Link, thread: Thread, body: string, isCurrent: () => boolean): Exchange {
  const readText = thinkTags();
  let isFinished = false;
  let isCounted = false;
  let hasAsked = false;
  let { calls } = thread;
  let isNamed = Boolean(thread.request.model);
  /** Counts are cumulative within a response, so they are held back and told once. */
  let tokens: { input?: number; output?: number } | undefined;

  function emit(signal: Signal): void {
    if (isCurrent() && (thread.stage === 'open' || thread.stage === 'paused')) link.emit(thread.session, signal);
  }

  function leave(stage: Thread['stage'], signal?: Signal): void {
    if (tokens && !isCounted) emit({ type: 'usage', ...tokens });
    isCounted ||= Boolean(tokens);
    if (signal) emit(signal);
    const at = link.age();
    Object.assign(thread, { stage, calls, age: () => link.age() - at });
  }

  /** More after a pause means that a server ran the calls, and is relaying the model's next reply. */
  function say(signal: Signal): void {
    if (thread.stage === 'paused') {
      for (const call of calls) emit({ type: 'result', call, outcome: 'unknown' });
      [calls, tokens, isFinished, isCounted] = [[], undefined, false, false];
      leave('open');
    }
    emit(signal);
  }

  function end(how: RunEnding | 'resend' = 'completed'): void {
    isFinished = true;
    const goesOn = how === 'resend' || (how === 'completed' && calls.length > 0 && !isFormat(thread.request));
    if (!goesOn) return leave('over', { type: 'end', outcome: how });
    if (thread.stage === 'over') return;
    for (const call of calls) emit({ type: 'tool', call });
    leave('paused', hasAsked ? undefined : PAGE_HAS_THE_TURN);
  }

  return {
    emit,
    end,
    model(model) {
      if (model && !isNamed) emit({ type: 'info', model });
      isNamed ||= Boolean(model);
    },
    usage(input, output) {
      tokens = { input: input ?? tokens?.input, output: output ?? tokens?.output };
    },
    reasoning: () => say({ type: 'phase', phase: 'reasoning' }),
    output: () => say({ type: 'phase', phase: 'output' }),
    text(delta) {
      const phase = readText(delta);
      if (phase) say({ type: 'phase', phase });
      return phase === 'output';
    },
    call(tool, id) {
      const call = id || `#${calls.length}`;
      say({ type: 'call', call, tool });
      calls.push(call);
    },
    ask(tool, id) {
      say({ type: 'ask', id, call: id, tool });
      calls.push(id);
      hasAsked = true;
    },
    finish() {
      isFinished = true;
      if (calls.length > 0 && !isFormat(thread.request)) return end();
      emit({ type: 'pause', forMs: TRAILER_MS, outcome: 'completed' });
    },
    refuse(retryAfterMs) {
      const { attempt } = thread;
      const isRetrying = link.header(RETRY_COUNT) !== undefined;
      // The longest back-off of the common clients at this attempt, and a margin.
      const backOffMs = isRetrying ? Math.max(retryAfterMs, Math.min(8000, 500 * 2 ** attempt)) : 2000 * 2 ** attempt;
      const forMs = Math.min(60_000, backOffMs) + 2500;
      const isExpected = isRetrying ? attempt !== 2 : attempt > 0;
      leave('refused', { type: 'pause', forMs, outcome: 'failed', attempt: isExpected ? attempt + 1 : undefined });
      thread.refusal = { body, forMs };
    },
    close(signal) {
      if (isFinished) end();
      else leave('over', signal);
    },
  };
}
