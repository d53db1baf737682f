// One Open WebUI reply: items like those of OpenAI's Responses API, as deltas or as whole snapshots.
import { parseJson, type Loose } from '../../../../model/json';
import type { Signal } from '../../../../model/signal';
import { BEAT, OUTPUT, REASONING } from '../../protocol';

interface Item {
  type: string;
  status: string;
  call_id: string;
  name: string;
  arguments: string;
  approved: boolean;
  content: { text: string }[];
}

export interface Completion {
  type: string;
  item: Item;
  output: Item[];
  /** Older releases send only the reply so far, with its reasoning as markup. */
  content: string;
  choices: unknown[];
  done: boolean;
  error: unknown;
  usage: Record<'prompt_tokens' | 'completion_tokens' | 'input_tokens' | 'output_tokens', number>;
}

export class Reply {
  readonly #calls = new Map<string, 'written' | 'asked' | 'running' | 'over'>();
  /** Calls that are run one after another, and reported together. */
  readonly #batched = new Set<string>();

  get isAsking(): boolean {
    return this.#callsThatAre('asked').length > 0;
  }

  /** The call that a tool's own question must be from. */
  get onlyCall(): string | undefined {
    const running = this.#callsThatAre('running');
    return running.length === 1 ? running[0] : undefined;
  }

  *read({ type = '', item, output, content, choices, usage, done }: Loose<Completion>, id: string): Generator<Signal> {
    if (usage && done) {
      const { prompt_tokens: input = usage.input_tokens, completion_tokens: written = usage.output_tokens } = usage;
      yield { type: 'usage', id, input, output: written };
    }
    if (output || item) yield* this.#readItems(output ?? [item!], Boolean(output) && !done);
    else if (type.endsWith('.delta'))
      yield type.includes('reasoning') ? REASONING : type.includes('text') ? OUTPUT : BEAT;
    else if (done || !(content || choices?.length)) yield BEAT;
    else yield content?.includes('<details type="reasoning" done="false"') ? REASONING : OUTPUT;
  }

  *#readItems(items: Loose<Item>[], isSnapshot: boolean): Generator<Signal> {
    const answered = new Set(items.map(({ type, call_id }) => type === 'function_call_output' && call_id));
    for (const item of items) {
      const { type, call_id: call = '' } = item;
      if (this.#calls.get(call) === 'over') continue;
      if (type === 'function_call_output') yield* this.#readOutput(call, item);
      else if (type === 'function_call' && !answered.has(call)) yield* this.#readCall(call, item);
    }
    const last = items.at(-1);
    if (last?.type === 'reasoning' && last.status === 'in_progress') yield REASONING;
    else yield isSnapshot && last?.type === 'message' && last.content?.at(-1)?.text ? OUTPUT : BEAT;
  }

  *#readCall(call: string, { name: tool = '', status = '', approved, ...item }: Loose<Item>): Generator<Signal> {
    const state = this.#calls.get(call);
    if (/^(pending|queued|requires_approval)$/.test(status) && !approved) {
      this.#calls.set(call, 'asked');
      if (state !== 'asked') yield { type: 'ask', id: call, call, tool };
    } else if (state !== 'running' && (status !== 'in_progress' || parseJson(item.arguments ?? ''))) {
      // Nothing marks the start of execution. It follows the end of the arguments.
      this.#calls.set(call, 'running');
      if (approved || state === 'asked') yield { type: 'answer', id: call, decision: 'granted' };
      yield { type: 'tool', call, tool };
    } else if (!state) {
      this.#calls.set(call, 'written');
      yield { type: 'call', call, tool };
    }
  }

  *#readOutput(call: string, { status }: Loose<Item>): Generator<Signal> {
    const running = this.#callsThatAre('running');
    if (running.length > 1) for (const each of running) this.#batched.add(each);
    const replayed = !this.#calls.has(call) || undefined;
    this.#calls.set(call, 'over');
    const outcome = status === 'rejected' ? 'denied' : status === 'failed' ? 'failed' : 'ok';
    yield { type: 'result', call, outcome, batched: this.#batched.has(call), replayed };
  }

  #callsThatAre(wanted: string): string[] {
    return [...this.#calls].flatMap(([call, state]) => (state === wanted ? call : []));
  }
}
