// One Open WebUI reply: items like those of OpenAI's Responses API, as deltas or as whole snapshots.
import { parseJson, type Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { IGNORED, read, type Table } from '../../../decoding/table';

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
type Usage = Record<`${'prompt' | 'completion' | 'input' | 'output' | 'total'}_tokens` | 'cost', number> &
  Record<`${'prompt' | 'input'}_tokens_details`, { cached_tokens: number }> &
  Record<`${'completion' | 'output'}_tokens_details`, { reasoning_tokens: number }>;

/** Each is read with whether it is in a snapshot of a reply under way. */
const ITEMS: Table<Item, [boolean]> = {
  function_call({ call_id: call, name: tool, status = '', approved, arguments: args = '' }) {
    if (/^(pending|queued|requires_approval)$/.test(status) && !approved)
      return say.ask(call, { call, tool, question: false });
    if (status === 'in_progress' && !parseJson(args)) return say.writing(call, tool);
    // Nothing marks the start of execution. It follows the end of the arguments.
    return [approved && say.answer(call, 'granted'), say.written(call, tool)];
  },
  function_call_output: ({ call_id: call, status, output }, isSnapshot) =>
    say.result(call, {
      // Releases that send only snapshots call every result `completed`.
      failed: status === 'failed' || (isSnapshot ? undefined : false),
      output: output?.[0]?.text,
      outcome: status === 'rejected' ? 'denied' : undefined,
      // Calls are run one after another, and reported together.
      bound: 'batch',
    }),
  reasoning: ({ status }) => status === 'in_progress' && say.REASONING,
  message: ({ content }, isSnapshot) => isSnapshot && !!content?.at(-1)?.text && say.OUTPUT,
  'open_webui:code_interpreter': IGNORED,
};

export function* readCompletion(completion: Loose<Completion>, message: string): Iterable<Facts> {
  const { type = '', item, output, content, choices, usage, done } = completion;
  if (usage && done)
    yield say.usage('request', {
      id: message,
      input: usage.input_tokens ?? usage.prompt_tokens,
      output: usage.output_tokens ?? usage.completion_tokens,
      cached: (usage.input_tokens_details ?? usage.prompt_tokens_details)?.cached_tokens,
      reasoning: (usage.output_tokens_details ?? usage.completion_tokens_details)?.reasoning_tokens,
      total: usage.total_tokens,
      cost: usage.cost,
    });
  if (output) {
    // Only a call's latest item, and the reply's last, tell of the present.
    const calls = new Map(output.filter(({ call_id }) => call_id).map((each) => [each.call_id, each]));
    for (const each of new Set([...calls.values(), ...output.slice(-1)]))
      yield say.about({ snapshot: true }, read(ITEMS, each.type, each, !done));
  } else if (item) yield read(ITEMS, item.type, item, false);
  else if (/(reasoning|text).*\.delta$/.test(type)) yield type.includes('reasoning') ? say.REASONING : say.OUTPUT;
  else if (!done && (content || choices?.[0]?.delta?.content))
    yield content?.includes('<details type="reasoning" done="false"') ? say.REASONING : say.OUTPUT;
  yield say.ACTIVITY;
}
