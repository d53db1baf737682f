import { isCutShort } from '../../../../model/fold/endings';
import { endingOf } from '../../../decoding/endings';
import * as say from '../../../decoding/facts';
import type { Counts, Facts, Result } from '../../../decoding/facts';
import type { Head, Link } from '../../protocol';
import { isFormat, type RequestSummary } from './request';

/** The OpenAI and Anthropic clients count their attempts in this header, and by default retry twice. */
const RETRY_COUNT = 'x-stainless-retry-count';

/** One response of a model's API. It gives the facts that all APIs share, and keeps what links the next request to it. */
export class Reply {
  /** `open`: the request is out. `paused`: the page has more to send. `refused`: it may send the same again. */
  stage: 'open' | 'paused' | 'refused' | 'over' = 'open';
  /** What the page is left to answer. */
  calls: string[] = [];
  /** The response's id, while it goes on at the server. */
  job: string | undefined;
  /** The refused request's body, and how long a retry may take to come. */
  refusal: { body: string; waitMs: number } | undefined;
  /** The model declined, whatever its finish says. */
  isDeclined = false;
  #stageAt: number;
  /** Counts grow within a response, so they are held back and told once. */
  #counts: Counts = {};
  #isNamed: boolean;
  #isFinished = false;
  #isCutShort = false;
  /** Text may follow a call to one of the page's tools. After any other call, it shows that the server ran that. */
  #mayTextFollow = false;
  #hasServerRun = false;

  constructor(
    readonly session: string,
    readonly request: RequestSummary,
    private readonly link: Link,
    readonly attempt = 0,
  ) {
    this.#isNamed = Boolean(request.model);
    this.#stageAt = link.via === 'websocket' ? link.age() : 0;
  }

  /** Milliseconds since the stage began. */
  get age(): number {
    return this.link.age() - this.#stageAt;
  }

  /** The model as the response names it, which counts only if the request did not. */
  model(name: string | undefined): Facts {
    if (this.#isNamed || !name) return undefined;
    this.#isNamed = true;
    return say.model(name);
  }

  /** Some servers write a zero for a count that they gave earlier. */
  usage(counts: Counts): void {
    for (const [name, count] of Object.entries(counts) as [Exclude<keyof Counts, 'id'>, number?][])
      this.#counts[name] = count || (this.#counts[name] ?? count);
  }

  text(delta: string | undefined): Facts {
    if (delta?.trim() && !this.#mayTextFollow) this.#hasServerRun = true;
    return say.text(delta);
  }

  /** The model began a call for the page to run. */
  call(id: string | undefined, tool = '', isWhole = false): Facts {
    if (isFormat(this.request)) return say.OUTPUT;
    const call = id || `unnamed-${this.calls.length}`;
    if (!this.calls.includes(call)) this.calls.push(call);
    this.#mayTextFollow ||= JSON.stringify(this.request.tools ?? []).includes(tool);
    this.#hasServerRun = this.#isFinished = false;
    return (isWhole ? say.written : say.writing)(call, tool, { runBy: 'page' });
  }

  /** The model asked for approval, which the page's next request gives. */
  ask(id: string, tool: string | undefined): Facts {
    this.calls.push(id);
    this.#mayTextFollow = true;
    this.#hasServerRun = false;
    return say.ask(id, { call: id, tool, question: false });
  }

  /** The response itself answers a call, so the page will not. */
  result(call: string | undefined, result: Result): Facts {
    this.calls = this.calls.filter((each) => each !== call);
    return say.result(call, result);
  }

  /** Many servers finish in their ordinary word though they have left calls. */
  finish(word: unknown): Facts {
    const ending = endingOf(this.isDeclined ? (word = 'refusal') : word);
    const hasCalls = this.calls.length > 0 && (ending === 'calls' || !this.#hasServerRun);
    if (ending === 'calls') this.#mayTextFollow = false;
    this.#isFinished = true;
    this.#isCutShort ||= isCutShort(ending);
    this.#enter(this.#isCutShort ? 'over' : hasCalls || ending === 'continues' ? 'paused' : 'open');
    return say.finish(hasCalls && ending === 'completed' ? 'tool_calls' : word);
  }

  /** The response says that it has no more. */
  done(): Facts {
    return [!this.#isFinished && this.finish('stop'), this.closed(), say.close('stop')];
  }

  closed(): Facts {
    const counts = this.#counts;
    this.#counts = {};
    if (this.stage === 'open') this.#enter('over');
    return say.usage('request', counts);
  }

  /** The request failed, with this answer or with none. Client libraries try some of those again. */
  refused(body: string, head?: Head): Facts {
    if (head && head.status < 500 && ![408, 409, 429].includes(head.status)) return this.#enter('over');
    const { attempt } = this;
    const isRetrying = this.link.header(RETRY_COUNT) !== undefined;
    const retryAfterMs = Number(head?.header('retry-after')) * 1000 || 0;
    // The longest back-off of the common clients at this attempt, and a margin.
    const backOffMs = isRetrying ? Math.max(retryAfterMs, Math.min(8000, 500 * 2 ** attempt)) : 2000 * 2 ** attempt;
    const waitMs = Math.min(60_000, backOffMs) + 2500;
    const isExpected = isRetrying ? attempt !== 2 : attempt > 0;
    this.refusal = { body, waitMs };
    this.#enter('refused');
    return say.finish('error', { waitMs, attempt: isExpected ? attempt + 1 : undefined });
  }

  #enter(stage: Reply['stage']): void {
    if (stage !== this.stage) [this.stage, this.#stageAt] = [stage, this.link.age()];
  }
}
