// What LangGraph's two APIs share. Several stream modes may report the same call or count.
import type { Loose } from '../../../../model/json';
import type { Usage as Counts } from '../../../../model/signal';
import { added } from '../../../../model/usage';
import { decisionOf } from '../../../decoding/decision';
import { endingOf } from '../../../decoding/endings';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { read, type Table } from '../../../decoding/table';

export interface Block {
  type: string;
  id: string;
  name: string;
  tool_call_id: string;
  status: string;
}

/** A LangChain message, or a chunk of one. */
export interface Message {
  id: string;
  type: string;
  content: string | Block[];
  additional_kwargs: { reasoning_content: string };
  response_metadata: { model_name: string; finish_reason: string; stop_reason: string };
  tool_calls: Block[];
  tool_call_chunks: Block[];
  invalid_tool_calls: Block[];
  tool_call_id: string;
  status: string;
  usage_metadata: Usage;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  input_token_details: { cache_read: number };
  output_token_details: { reasoning: number };
}

export interface State {
  messages: Message[] | Message;
  __interrupt__: { id: string }[];
}

export interface Thread {
  session: string;
  /** The graph stopped at an interrupt, which the server also calls a success. */
  isInterrupted?: boolean;
  /** Why the model's latest message ended, if it failed or made calls. A graph succeeds whatever that was. */
  reason?: string;
  /** The id of the latest message that was told whole. */
  whole?: string;
  model?: string;
  /** The counts of each message since the prompt. */
  counts: Map<string | undefined, Counts>;
}

export const CALLS = 'tool_calls';
const INTERRUPT = /^\W*(Graph)?Interrupt\b|"(interrupts|resumable)"|^\W*"id\W+\w+\W+value"/;

export function prompt(thread: Thread): Facts {
  Object.assign(thread, { isInterrupted: false, reason: undefined, model: undefined, counts: new Map() });
  return say.PROMPT;
}

export function interrupt(thread: Thread, id = 'interrupt'): Facts {
  thread.isInterrupted = true;
  return say.ask(id, { all: true });
}

export function answer(thread: Thread, value?: unknown): Facts {
  thread.isInterrupted = false;
  return say.answer(undefined, decisionOf(value) === 'denied' ? 'denied' : 'answered');
}

/** The graph has run to its end, or to an interrupt. */
export const succeeded = ({ isInterrupted, reason }: Thread): Facts =>
  !isInterrupted && say.end(reason === CALLS ? 'success' : (reason ?? 'success'));

/** Every chunk names the model. */
export const model = (thread: Thread, name: string | undefined): Facts =>
  !!name && name !== thread.model && say.model((thread.model = name));

/** Results that come as messages are a `batch`: one node may run all the calls, and gives its messages as it ends. */
export const toolEnded = (id: string | undefined, message?: Loose<Message>, bound?: 'batch'): Facts =>
  say.result(id, { failed: message?.status === 'error', output: message?.content, bound });

/** A tool that calls `interrupt()` is reported as an error, and starts again after the answer. */
export const toolFailed = (id: string | undefined, error: unknown): Facts =>
  !INTERRUPT.test(typeof error === 'string' ? error : (JSON.stringify(error) ?? '')) &&
  say.result(id, { failed: true });

/** A call whose arguments cannot be read is never run. */
export const invalid = ({ id, name }: Loose<Block>): Facts => say.result(id, { failed: true, tool: name });

export const countsOf = (usage: Loose<Usage> | undefined): Counts => ({
  input: usage?.input_tokens,
  output: usage?.output_tokens,
  cached: usage?.input_token_details?.cache_read,
  reasoning: usage?.output_token_details?.reasoning,
});

/** What it means that the model wrote more of a block, by LangChain's names for them and the providers' own. */
export const BLOCKS: Table<Block> = {
  'text*': say.OUTPUT,
  'reasoning*': say.REASONING,
  'thinking*': say.REASONING,
  server_tool_call: ({ id, name }) => say.running(id, name, { runBy: 'provider' }),
  server_tool_result: ({ tool_call_id: id, status }) => say.result(id, { failed: status === 'error' }),
  ...Object.fromEntries(
    `tool* server_tool_* invalid_tool_call input_json_delta function* redacted_thinking block-delta data-delta image*
      audio video file non_standard`
      .split(/\s+/)
      .map((type) => [type, say.ACTIVITY]),
  ),
};

/** A message that is being written: the next `piece` of it, or else all of it so far. */
export function* readChunk(thread: Thread, message: Loose<Message>, isPiece: boolean): Iterable<Facts> {
  const { id, type = '', content, response_metadata: about, usage_metadata: usage } = message;
  if (type === 'tool') return yield toolEnded(message.tool_call_id, message, 'batch');
  if (!/^ai/i.test(type)) return;
  const calls = [...(message.tool_call_chunks ?? []), ...(message.tool_calls ?? [])];
  const plain = content ? 'text' : message.additional_kwargs?.reasoning_content && 'reasoning';
  const block = Array.isArray(content) ? content.at(-1) : { type: plain };
  const kind = calls.length > 0 ? undefined : block?.type;
  for (const call of calls) if (call.id && call.name) yield say.writing(call.id, call.name);
  yield [kind ? read(BLOCKS, kind, block) : say.ACTIVITY, model(thread, about?.model_name)];

  const reason = about?.finish_reason ?? about?.stop_reason;
  if (endingOf(reason) === 'failed') thread.reason = reason;
  else if (calls.length > 0 || kind) thread.reason = calls.length > 0 ? CALLS : undefined;
  if (usage) thread.counts.set(id, added((isPiece && thread.counts.get(id)) || {}, countsOf(usage)));
  if (!reason && !usage) return;
  // Some models give counts with every token. Their sum is told at the message's end.
  if (reason || !kind) yield totalOf(thread);
  if (reason || thread.reason === CALLS) yield say.RUN_ALL;
}

export const totalOf = ({ counts }: Thread): Facts => say.usage('run', [...counts.values()].reduce(added, {}));

/** The graph's state repeats the whole conversation. Only its end is news. */
export function* readState(thread: Thread, state: Loose<State> | undefined): Iterable<Facts> {
  const messages = [state?.messages ?? []].flat();
  const results = messages.slice(messages.findLastIndex(({ type }) => type !== 'tool') + 1);
  if (results.length > 0) thread.reason = undefined;
  yield results.map((message) => toolEnded(message.tool_call_id, message, 'batch'));

  const { id, type = '', tool_calls: calls = [], response_metadata: about, ...last } = messages.at(-1) ?? {};
  if (!/^ai/i.test(type)) return;
  const snapshot = (id !== undefined && id === thread.whole) || undefined;
  const reason = about?.finish_reason ?? about?.stop_reason;
  thread.whole = id;
  thread.reason = endingOf(reason) === 'failed' ? reason : calls.length > 0 ? CALLS : undefined;
  if (last.usage_metadata) thread.counts.set(id, countsOf(last.usage_metadata));
  yield [model(thread, about?.model_name), !!id && say.usage('request', { id, ...countsOf(last.usage_metadata) })];
  yield say.about(
    { snapshot },
    last.invalid_tool_calls?.map(invalid),
    calls.map((call) => say.running(call.id, call.name)),
  );
}
