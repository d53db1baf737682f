// OpenAI's Responses API, over HTTP or a socket.
import type * as Api from 'openai/resources/responses/responses';
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { IGNORED, read, type Row, type Table, type TableOf } from '../../decoding/table';
import { modelApi } from './loop';
import { costOf, countsOf, type Priced, type UsageTable } from './loop/fields';
import type { Reply } from './loop/reply';
import type { Turn } from './loop/request';

/** With `generate: false`, a request on a socket only warms it up. */
type Body = Omit<Api.ResponseCreateParams, 'input'> & { input: string | Item[]; generate: boolean };

/** The fields that are read of any kind of item. */
interface Item {
  type: string;
  id: string;
  role: string;
  content: { type: string }[];
  name: string;
  status: string;
  error: unknown;
  /** On a call that has an item of its own for its output, and on that item. */
  call_id: string;
  output: string | { outcome: { type: string; exit_code: number } }[];
  /** Where a shell call, or a search for tools, is run. */
  environment: { type: string };
  execution: string;
  approval_request_id: string;
  approve: boolean;
}

/** An item's stage, and the item that began in its place. */
type Place = [reply: Reply, isDone: boolean, begun: Loose<Item> | undefined];
type State = [reply: Reply, begun: Map<unknown, Loose<Item>>];

const USAGE: UsageTable<Api.ResponseUsage> = {
  input_tokens: ['input'],
  output_tokens: ['output'],
  total_tokens: ['total'],
  input_tokens_details: { cached_tokens: ['cached'], cache_write_tokens: ['cacheWrite'] },
  output_tokens_details: { reasoning_tokens: ['reasoning'] },
};

/** Only a shell's output, and a status, say whether a call failed. */
function hasFailed({ status, output }: Loose<Item>): boolean | undefined {
  const outcomes = Array.isArray(output) ? output.flatMap(({ outcome }) => outcome ?? []) : [];
  if (outcomes.length > 0) return outcomes.some(({ type, exit_code: code }) => type !== 'exit' || code !== 0);
  return status === 'failed' || undefined;
}

const callOf = (item: Loose<Item>): string | undefined => item.call_id ?? item.approval_request_id ?? item.id;

function readCall(item: Loose<Item>, ...[reply, isDone, begun]: Place): Facts {
  const { type = '', status, name: tool = type.replace(/_(call|results)$/, '') } = item;
  const call = callOf(item);
  const isHosted = item.environment?.type?.startsWith('container') || item.execution === 'server' || type === 'program';
  if (item.call_id && isHosted) return (isDone ? say.running : say.writing)(call, tool, { runBy: 'provider' });
  if (item.call_id && !type.endsWith('_results')) return !begun && reply.call(call, tool, status === 'completed');
  const failed = Boolean(item.error) || status === 'failed' || status === 'incomplete';
  // Perplexity opens its own search as a function's call, and closes it as an item of results.
  if (isDone) return reply.result(callOf(begun ?? item), { tool, failed });
  return say.running(call, tool, { runBy: 'provider' });
}

const KIND = /_(call|output|results)$/;

/** Each tool has types of its own for its calls and outputs, which are read by how they end. */
const ITEMS: Record<
  Exclude<Api.ResponseOutputItem['type'], `${string}_${'call' | 'output'}`> | 'call' | 'output' | 'results',
  Row<Item, Place>
> = {
  message: ({ content }, reply) =>
    void (reply.isDeclined ||= Array.isArray(content) && content.some(({ type }) => type === 'refusal')),
  reasoning: say.REASONING,
  compaction: (_, __, isDone) => (isDone ? say.WAITING : say.COMPACTION),
  call: readCall,
  results: readCall,
  program: readCall,
  output: (item, reply, isDone) =>
    isDone && reply.result(callOf(item), { failed: hasFailed(item), output: item.output }),
  mcp_approval_request: ({ id = '', name }, reply, _, begun) => !begun && reply.ask(id, name),
  mcp_approval_response: IGNORED,
  mcp_list_tools: IGNORED,
  additional_tools: IGNORED,
};

const readItem = (item: Loose<Item>, ...place: Place): Facts =>
  read(ITEMS, KIND.exec(item.type ?? '')?.[1] ?? item.type, item, ...place);

function readStage(event: { type?: string; output_index?: number; item?: object }, ...[reply, items]: State): Facts {
  const item: Loose<Item> = event.item ?? {};
  const isDone = event.type === 'response.output_item.done';
  const keys = [callOf(item), event.output_index].filter((key) => key !== undefined);
  if (!isDone) for (const key of keys) items.set(key, item);
  return readItem(item, reply, isDone, isDone ? keys.map((key) => items.get(key)).find(Boolean) : undefined);
}

function* readResponse(
  { type, response = {} }: Loose<{ type: string; response: Api.Response }>,
  reply: Reply,
): Iterable<Facts> {
  const { id, model, usage, status = type?.replace('response.', '') } = response;
  reply.job = status === 'queued' || status === 'in_progress' ? id : undefined;
  if (usage) reply.usage({ ...countsOf(USAGE, usage), cost: costOf(usage as Priced) });
  yield [reply.model(model), reply.finish(status), reply.done()];
}

function readStart({ response }: { response?: Loose<Api.Response> }, reply: Reply): Facts {
  reply.job = response?.id;
  return reply.model(response?.model);
}

/** How the events begin that tell only of an item's progress. The last three are sent, but not published. */
const PROGRESS = [
  'response.content_part.',
  'response.function_call_arguments.',
  'response.custom_tool_call_input.',
  'response.code_interpreter_call',
  'response.file_search_call.',
  'response.web_search_call.',
  'response.image_generation_call.',
  'response.mcp_',
  'response.shell_call',
  'response.apply_patch_call',
  'response.reasoning.',
] as const;
type Progress = { type: `${(typeof PROGRESS)[number] | 'response.audio.' | 'response.reasoning_'}${string}` };

const EVENTS: TableOf<Exclude<Api.ResponseStreamEvent, Progress>, 'type', State> & Table<never, State> = {
  'response.created': readStart,
  'response.queued': readStart,
  'response.in_progress': readStart,
  'response.output_item.added': readStage,
  'response.output_item.done': readStage,
  // An item's last pieces may come after the answer has begun.
  'response.reasoning_*': ({ type = '' }: { type?: string }) => type.endsWith('.delta') && say.REASONING,
  'response.reasoning.delta': say.REASONING,
  'response.audio.*': say.OUTPUT,
  'response.output_text.delta': ({ delta }, reply) => reply.text(delta),
  'response.output_text.done': IGNORED,
  'response.output_text.annotation.added': IGNORED,
  'response.refusal.delta': (_, reply) => ((reply.isDeclined = true), say.OUTPUT),
  'response.refusal.done': IGNORED,
  'response.completed': readResponse,
  'response.incomplete': readResponse,
  'response.failed': readResponse,
  'response.cancelled': readResponse,
  // OpenRouter's word.
  'response.done': readResponse,
  error: (_, reply) => reply.finish('error'),
  keepalive: say.KEEPALIVE,
  ...Object.fromEntries(PROGRESS.map((start) => [`${start}*`, say.ACTIVITY])),
};

/** A whole reply shows a hosted tool's name, but not its time. One that is under way is told again later. */
function* readWhole(response: Loose<Api.Response>, reply: Reply): Iterable<Facts> {
  const isUnderWay = response.status === 'queued' || response.status === 'in_progress';
  for (const item of (isUnderWay ? [] : (response.output ?? [])) as Loose<Item>[])
    yield [readItem(item, reply, false, undefined), readItem(item, reply, true, item)];
  yield readResponse({ response }, reply);
}

function turnOf(item: Loose<Item>): Turn {
  const { type = '', role = 'assistant', content, approve, output } = item;
  if (!/_(output|response)$/.test(type)) return { role, content };
  return { results: [{ call: callOf(item), approved: approve, failed: hasFailed(item), output }] };
}

export const openAiResponses = modelApi<Body>(
  { id: 'openai-responses', name: 'OpenAI Responses', patterns: { path: /\/responses\/?$/ } },
  {
    path: /\/responses\/?$/,
    isOwn: ({ model, input }) => model && input,
    socketRequest: 'response.create',
    // A form's app may tell of a `response.created` too.
    signature:
      /"object": ?"response"|"type": ?"response\.(output_|reasoning)|^(?=.*"type": ?"response\.).*"response": ?\{.*"status": ?"(queued|in_progress|failed|incomplete)"/s,
    tokens: /"type": ?"response\.([\w.]+)\.delta"/,
    request: ({ input = [], tool_choice: choice, ...body }) => ({
      model: body.model,
      isStreamed: Boolean(body.stream),
      isWarmUp: body.generate === false,
      system: body.instructions,
      turns: Array.isArray(input) ? input.map(turnOf) : [{ role: 'user', content: input }],
      tools: body.tools,
      isForced: typeof choice === 'object' && choice?.type === 'function',
      wantsJson: body.text?.format?.type?.startsWith('json'),
      maxTokens: body.max_output_tokens ?? undefined,
    }),
    reader(reply) {
      const items: State[1] = new Map();
      return (frame) => {
        const event = frame.json<Api.Response & { type: string }>();
        return event?.type ? read(EVENTS, event.type, event, reply, items) : event?.status && readWhole(event, reply);
      };
    },
  },
);
