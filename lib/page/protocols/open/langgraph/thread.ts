// What LangGraph's two APIs share. Several stream modes may report the same call or count.
import type { Loose } from '../../../../model/json';
import { decisionOf } from '../../../decoding/decision';
import { endingOf } from '../../../decoding/endings';
import type { RunWriter } from '../../protocol';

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
  input_token_details: { cache_read: number };
}

export interface State {
  messages: Message[] | Message;
  __interrupt__: { id: string }[];
}

export interface Thread {
  /** The wire's id for an interrupt comes again when one node asks twice, so they are counted too. */
  interrupts: number;
  interrupt?: string;
  /** Why the model's latest message ended. A graph succeeds whatever that was. */
  reason?: string;
}

export function call(run: RunWriter, id: string | undefined, tool: string | undefined): void {
  if (id && tool && !run.knows(id)) run.call(id, tool);
}

/** The open calls are whole, so they are running, unless the graph was interrupted. */
export function runCalls(run: RunWriter, { interrupt }: Thread): void {
  if (run.isAsking && interrupt) run.interrupt(interrupt);
  else run.runAll();
}

export function interrupt(run: RunWriter, thread: Thread, id = ''): void {
  if (run.isAsking) return;
  thread.interrupt = `interrupt.${id}.${++thread.interrupts}`;
  run.interrupt(thread.interrupt);
}

export function answer(run: RunWriter, thread: Thread, value?: unknown): void {
  thread.interrupt = undefined;
  run.answerAll(decisionOf(value) === 'denied' ? 'denied' : 'answered');
}

/** A tool that calls `interrupt()` is reported as an error, and starts again after the answer. */
export function toolEnded(run: RunWriter, id = '', error: unknown, isError: boolean, output?: Loose<Message>): void {
  if (
    isError &&
    /^\W*(Graph)?Interrupt\b|"(interrupts|resumable)"|^\W*"id\W+\w+\W+value"/.test(
      typeof error === 'string' ? error : (JSON.stringify(error) ?? ''),
    )
  )
    return;
  run.result(id, { failed: isError || output?.status === 'error', output: output?.content });
}

/** The graph has stopped. With a question open it is only waiting. */
export function end(run: RunWriter, thread: Thread, word: string): void {
  const isSuccess = word === 'success' || word === 'completed';
  if (isSuccess && run.isAsking) return;
  run.end(isSuccess ? (thread.reason ?? word) : word);
  thread.reason = undefined;
}

export function count(run: RunWriter, id: string | undefined, usage: Loose<Usage> | undefined): void {
  if (usage)
    run.usage({
      id,
      input: usage.input_tokens,
      output: usage.output_tokens,
      cached: usage.input_token_details?.cache_read,
    });
}

/** A message that is still being written, or else one that is `whole`. */
export function readMessage(run: RunWriter, thread: Thread, message: Loose<Message>, isWhole = false): void {
  const { type = '', content, response_metadata: about, usage_metadata: usage } = message;
  if (type === 'tool') return toolEnded(run, message.tool_call_id, undefined, false, message);
  if (!/^ai/i.test(type)) return;
  const calls = [...(message.tool_call_chunks ?? []), ...(message.tool_calls ?? [])];
  const kind = Array.isArray(content)
    ? content.at(-1)?.type
    : content
      ? 'text'
      : message.additional_kwargs?.reasoning_content && 'reasoning';
  for (const { id, name } of calls) call(run, id, name);
  if (!isWhole) readBlock(run, calls.length > 0 ? undefined : kind);
  run.model(about?.model_name);
  count(run, message.id, usage);
  const reason = about?.finish_reason ?? about?.stop_reason;
  if (reason) thread.reason = endingOf(reason) === 'failed' ? reason : undefined;
  if (isWhole || usage || reason) runCalls(run, thread);
}

/** The model wrote more of a block of this kind. */
export function readBlock(run: RunWriter, kind = ''): void {
  if (kind.startsWith('text')) run.phase('output');
  else if (/^(reasoning|thinking)/.test(kind)) run.phase('reasoning');
  else run.beat();
}

/** The graph's state repeats the whole conversation. Only its end is news. */
export function readState(run: RunWriter, thread: Thread, state: Loose<State> | undefined): void {
  const messages = [state?.messages ?? []].flat();
  const from = messages.findLastIndex(({ type }) => type !== 'tool');
  for (const message of messages.slice(from === messages.length - 1 ? from : from + 1))
    readMessage(run, thread, message, true);
}
