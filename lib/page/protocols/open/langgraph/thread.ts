import type { Loose } from '../../../../model/json';
import type { RunEnding, Signal } from '../../../../model/signal';
import { decisionOf } from '../../decision';

interface Call {
  id: string;
  name: string;
}

/** A LangChain message, or a chunk of one. */
export interface Message {
  id: string;
  type: string;
  content: string | { type: string }[];
  additional_kwargs: { reasoning_content: string };
  response_metadata: { model_name: string; finish_reason: string; stop_reason: string };
  tool_calls: Call[];
  tool_call_chunks: Call[];
  tool_call_id: string;
  status: string;
  usage_metadata: Usage;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
}

export interface State {
  messages: Message[] | Message;
  __interrupt__: unknown;
}

/** One thread's open run. Several stream modes may report the same call or count, and each is told once. */
export class Thread {
  /** Set by the connection that is speaking. */
  emit: (signal: Signal) => void = () => {};
  /** Whether each call is still open. */
  #calls = new Map<string, boolean>();
  #asks = new Set<string>();
  /** The wire's id for an interrupt comes again when one node asks twice. */
  #interrupts = 0;
  #counts = new Map<string, [input: number, output: number]>();

  get isAsking(): boolean {
    return this.#asks.size > 0;
  }

  /** Begins a run, or ends one with an `outcome`. A run that completes with a question open is only waiting. */
  reset(outcome?: RunEnding): void {
    if (outcome === 'completed' && this.isAsking) return;
    this.emit(outcome ? { type: 'end', outcome } : { type: 'prompt' });
    this.#calls.clear();
    this.#counts.clear();
    this.#asks.clear();
  }

  call(call: string | undefined, tool: string | undefined): void {
    if (!call || !tool || this.#calls.has(call)) return;
    this.#calls.set(call, true);
    this.emit({ type: 'call', call, tool });
  }

  /** The open calls are whole, so they are running, unless the graph was interrupted. */
  run(): void {
    const interrupt = `interrupt ${this.#interrupts}`;
    for (const [call, isOpen] of this.#calls) {
      if (isOpen && !this.isAsking) this.emit({ type: 'tool', call });
      else if (isOpen) {
        this.#asks.add(`${interrupt} ${call}`);
        this.emit({ type: 'ask', id: `${interrupt} ${call}`, call });
        // News of the interrupt can come on a faster connection than news of its calls.
        if (this.#asks.delete(interrupt)) this.emit({ type: 'answer', id: interrupt, decision: 'answered' });
      }
    }
  }

  result(call = '', isFailed: boolean): void {
    if (this.#calls.get(call) === false) return;
    this.#calls.set(call, false);
    this.emit({ type: 'result', call, outcome: isFailed ? 'failed' : 'ok' });
  }

  /** An interrupt names no call, so it holds all that are open. */
  ask(): void {
    if (this.isAsking) return;
    const id = `interrupt ${++this.#interrupts}`;
    this.#asks.add(id);
    this.run();
    if (this.#asks.has(id)) this.emit({ type: 'ask', id });
  }

  answer(answer?: unknown): void {
    const decision = decisionOf(answer) === 'denied' ? 'denied' : 'answered';
    for (const id of this.#asks) this.emit({ type: 'answer', id, decision });
    this.#asks.clear();
  }

  count(message = '', usage: Loose<Usage> | undefined): void {
    if (!usage) return;
    const [input, output] = this.#counts.get(message) ?? [0, 0];
    const most = [Math.max(input, usage.input_tokens ?? 0), Math.max(output, usage.output_tokens ?? 0)] as const;
    this.#counts.set(message, [...most]);
    this.emit({ type: 'usage', input: most[0] - input, output: most[1] - output });
  }

  /** A message that is still being written, or else one that is `whole`. */
  message(
    { type = '', content, response_metadata: about, usage_metadata: usage, ...message }: Loose<Message>,
    isWhole = false,
  ): void {
    if (type === 'tool') return this.result(message.tool_call_id, message.status === 'error');
    if (!/^ai/i.test(type)) return;
    const calls = [...(message.tool_call_chunks ?? []), ...(message.tool_calls ?? [])];
    const kind = Array.isArray(content)
      ? content.at(-1)?.type
      : content
        ? 'text'
        : message.additional_kwargs?.reasoning_content && 'reasoning';
    for (const { id, name } of calls) this.call(id, name);
    if (!isWhole) this.say(calls.length > 0 ? undefined : kind);
    if (about?.model_name) this.emit({ type: 'info', model: about.model_name });
    this.count(message.id, usage);
    if (isWhole || usage || about?.finish_reason || about?.stop_reason) this.run();
  }

  /** The model wrote more of a block of this kind. */
  say(kind = ''): void {
    const phase = kind.startsWith('text') ? 'output' : /^(reasoning|thinking)/.test(kind) && 'reasoning';
    this.emit(phase ? { type: 'phase', phase } : { type: 'beat' });
  }

  /** The graph's state repeats the whole conversation. Only its end is news. */
  state(state: Loose<State> | undefined): void {
    const messages = [state?.messages ?? []].flat();
    const from = messages.findLastIndex(({ type }) => type !== 'tool');
    for (const message of messages.slice(from === messages.length - 1 ? from : from + 1)) this.message(message, true);
  }
}
