import type { Usage } from '../../../../model/signal';
import type { Head, Link, RunWriter } from '../../protocol';
import { isFormat } from './request';
import type { Thread } from './threads';

/** The OpenAI and Anthropic clients count their attempts in this header, and by default retry twice. */
const RETRY_COUNT = 'x-stainless-retry-count';

/** One response of a model's API. It writes to the run, and keeps the thread's record of what the page must do next. */
export class Reply {
  /** Counts grow within a response, so they are held back and told once. */
  #usage: Usage | undefined;
  #isNamed: boolean;
  #calls = 0;

  constructor(
    readonly run: RunWriter,
    private readonly link: Link,
    private readonly thread: Thread,
  ) {
    this.#isNamed = Boolean(thread.request.model);
  }

  /** The model as the response names it, which counts only if the request did not. */
  model(name: string | undefined): void {
    if (name && !this.#isNamed) this.run.model(name);
    this.#isNamed ||= Boolean(name);
  }

  usage({ input, output, cached, cost }: Usage): void {
    const before = this.#usage ?? {};
    this.#usage = {
      input: input ?? before.input,
      output: output ?? before.output,
      cached: cached ?? before.cached,
      cost: cost ?? before.cost,
    };
  }

  /** The model began a call for the page to run. */
  call(tool: string, id: string | undefined): void {
    if (isFormat(this.thread.request)) return this.run.phase('output');
    const call = id || `#${this.#calls++}`;
    this.run.call(call, tool, 'page');
    this.thread.calls.push(call);
  }

  /** The model asked for approval, which the page's next request gives. */
  ask(tool: string, id: string): void {
    this.run.ask(id, { call: id, tool });
    this.thread.calls.push(id);
  }

  /** The response goes on at the server, and the page will ask for it by this id. */
  defer(job: string | undefined): void {
    this.thread.job = job;
  }

  finish(word: unknown): void {
    this.run.finish(word);
    // Some pages send their results without reading any further.
    if (this.run.isAwaitingPage) this.#enter('paused');
  }

  done(word?: unknown): void {
    this.#flush();
    this.run.done(word);
    this.#enter(this.run.isAwaitingPage ? 'paused' : 'over');
  }

  #flush(): void {
    if (this.#usage) this.run.usage(this.#usage);
    this.#usage = undefined;
  }

  close(): void {
    this.#flush();
    if (this.thread.stage === 'open') this.#enter('over');
  }

  /** The request failed, with this answer or with none. Client libraries try some of those again. */
  refuse(body: string, head?: Head): void {
    if (head && head.status < 500 && ![408, 409, 429].includes(head.status)) return this.#enter('over');
    const { attempt } = this.thread;
    const isRetrying = this.link.header(RETRY_COUNT) !== undefined;
    const retryAfterMs = Number(head?.header('retry-after')) * 1000 || 0;
    // The longest back-off of the common clients at this attempt, and a margin.
    const backOffMs = isRetrying ? Math.max(retryAfterMs, Math.min(8000, 500 * 2 ** attempt)) : 2000 * 2 ** attempt;
    const forMs = Math.min(60_000, backOffMs) + 2500;
    const isExpected = isRetrying ? attempt !== 2 : attempt > 0;
    this.run.backOff(forMs, isExpected ? attempt + 1 : undefined);
    this.thread.refusal = { body, forMs };
    this.#enter('refused');
  }

  #enter(stage: Thread['stage']): void {
    const at = this.link.age();
    Object.assign(this.thread, { stage, age: () => this.link.age() - at });
  }
}
