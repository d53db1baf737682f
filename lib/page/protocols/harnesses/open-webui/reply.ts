// One Open WebUI reply: items like those of OpenAI's Responses API, as deltas or as whole snapshots.
import { parseJson, type Loose } from '../../../../model/json';
import type { RunWriter } from '../../protocol';

interface Item {
  type: string;
  status: string;
  call_id: string;
  name: string;
  arguments: string;
  approved: boolean;
  content: { text: string }[];
  output: { text: string }[];
}

export interface Completion {
  type: string;
  item: Item;
  output: Item[];
  /** Older releases send only the reply so far, with its reasoning as markup. */
  content: string;
  /** The provider's own chunks, of which current releases pass on only those with no text. */
  choices: { delta: { content: string } }[];
  done: boolean;
  error: unknown;
  usage: Usage;
}

/** `input_tokens` and `output_tokens` add up all of a reply's requests. The provider's own names count only the last. */
type Usage = Record<'prompt_tokens' | 'completion_tokens' | 'input_tokens' | 'output_tokens' | 'cost', number> &
  Record<'prompt_tokens_details' | 'input_tokens_details', { cached_tokens: number }>;

export function readCompletion(
  run: RunWriter,
  { type = '', item, output, content, choices, usage, done }: Loose<Completion>,
  id: string,
): void {
  if (usage && done)
    run.usage({
      id,
      input: usage.input_tokens ?? usage.prompt_tokens,
      output: usage.output_tokens ?? usage.completion_tokens,
      cached: (usage.input_tokens_details ?? usage.prompt_tokens_details)?.cached_tokens,
      cost: usage.cost,
    });
  if (output || item) readItems(run, output ?? [item!], Boolean(output) && !done);
  else if (/(reasoning|text).*\.delta$/.test(type)) run.phase(type.includes('reasoning') ? 'reasoning' : 'output');
  else if (done || !(content || choices?.[0]?.delta?.content)) run.beat();
  else run.phase(content?.includes('<details type="reasoning" done="false"') ? 'reasoning' : 'output');
}

function readItems(run: RunWriter, items: Loose<Item>[], isSnapshot: boolean): void {
  const answered = new Set(items.map(({ type, call_id }) => type === 'function_call_output' && call_id));
  for (const item of items) {
    const { type, call_id: call = '', status } = item;
    if (type === 'function_call' && !answered.has(call)) readCall(run, call, item);
    if (type !== 'function_call_output') continue;
    // Calls are run one after another, and reported together.
    const result = {
      // Releases that send only snapshots call every result `completed`.
      failed: status === 'failed' || (isSnapshot ? undefined : false),
      output: item.output?.[0]?.text,
      outcome: status === 'rejected' ? ('denied' as const) : undefined,
      batched: true,
    };
    run.with({ replayed: !run.knows(call) }).result(call, result);
  }
  const last = items.at(-1);
  if (last?.type === 'reasoning' && last.status === 'in_progress') run.phase('reasoning');
  else if (isSnapshot && last?.type === 'message' && last.content?.at(-1)?.text) run.phase('output');
  else run.beat();
}

function readCall(run: RunWriter, call: string, { name: tool, status = '', approved, ...item }: Loose<Item>): void {
  if (/^(pending|queued|requires_approval)$/.test(status) && !approved)
    return run.ask(call, { call, tool, question: false });
  if (status === 'in_progress' && !parseJson(item.arguments ?? ''))
    return run.knows(call) ? undefined : run.call(call, tool);
  if (approved ? !run.knows(call) || run.isAsked(call) : run.isAsked(call)) run.answer(call, 'granted');
  // Nothing marks the start of execution. It follows the end of the arguments.
  run.written(call, tool);
}
