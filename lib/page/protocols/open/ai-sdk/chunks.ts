import type { LanguageModelUsage, UIMessageChunk } from 'ai';
import type { Loose } from '../../../../model/json';
import { LIMITS } from '../../../../model/limits';
import { trim } from '../../../../model/trim';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { IGNORED, read, type Row, type TableOf } from '../../../decoding/table';

export interface ChatRequest {
  id: string;
  trigger: string;
  model: string;
  messages: Message[];
  /** A page whose server keeps the chat sends only the last message. */
  message: Message;
}

interface Message {
  id: string;
  role: string;
  parts: {
    type: string;
    toolCallId: string;
    state: string;
    output: unknown;
    approval: { id: string; approved: boolean };
  }[];
}

/** Apps choose their own metadata. These are the names in the SDK's examples. */
interface Metadata {
  model: string;
  totalUsage: Usage;
  usage: Usage;
}

/** Version 5 has the last two at the top. */
type Usage = LanguageModelUsage & { cachedInputTokens: number; reasoningTokens: number };

export type Chunk = UIMessageChunk<Metadata>;

/** What the model has written since its step began. */
export interface Step {
  calls: Set<string | undefined>;
  hasSpoken?: boolean;
}

export function isChatRequest(request: Loose<ChatRequest> | undefined): boolean {
  const { id, trigger = '', messages, message } = request ?? {};
  if (/^(submit|regenerate)-/.test(trigger)) return Array.isArray(messages) || Boolean(message);
  // Version 4 gives a message `content` too.
  const isMessage = message?.id && /^(user|assistant)$/.test(message.role ?? '') && !('content' in message);
  return Boolean(id && isMessage && message.parts?.[0]?.type);
}

/** A request whose last message is the assistant's carries the run on, with any answers and results of the page's. */
export function* readRequest(request: Loose<ChatRequest> | undefined): Iterable<Facts> {
  const last = request?.messages?.at(-1) ?? request?.message;
  const isContinued = last?.role === 'assistant' && !request?.trigger?.startsWith('regenerate');
  yield [isContinued ? say.RESUME : say.PROMPT, say.model(request?.model)];
  for (const { toolCallId, state, approval, output } of (isContinued && last.parts) || []) {
    const failed = state !== 'output-available';
    if (state === 'approval-responded') yield say.answer(approval?.id, approval?.approved ? 'granted' : 'denied');
    else if (toolCallId && state?.startsWith('output-'))
      yield say.result(toolCallId, { failed, output, bound: 'batch' });
  }
}

/** The stream does not say whether the server runs a tool. One that it leaves unanswered is the page's. */
function callOf(
  chunk: { toolCallId?: string; toolName?: string; providerExecuted?: boolean },
  step: Step,
): Parameters<typeof say.writing> {
  // A server need not mark its steps.
  trim(step.calls.add(chunk.toolCallId), LIMITS.openCalls);
  return [chunk.toolCallId, chunk.toolName, { runBy: chunk.providerExecuted ? 'provider' : 'page' }];
}

function usageOf({ totalUsage, usage = totalUsage }: Loose<Metadata> = {}): Facts {
  return say.usage('request', {
    input: usage?.inputTokens,
    output: usage?.outputTokens,
    total: usage?.totalTokens,
    cached: usage?.inputTokenDetails?.cacheReadTokens ?? usage?.cachedInputTokens,
    cacheWrite: usage?.inputTokenDetails?.cacheWriteTokens,
    reasoning: usage?.outputTokenDetails?.reasoningTokens ?? usage?.reasoningTokens,
  });
}

const CHUNKS: TableOf<Exclude<Chunk, { type: `data-${string}` }>, 'type', [Step]> & { 'data-*': Row<unknown> } = {
  start: ({ messageId, messageMetadata }) => [say.name(messageId), say.model(messageMetadata?.model)],
  'start-step': (_, step) => (Object.assign(step, { calls: new Set(), hasSpoken: false }), say.WAITING),
  'finish-step': IGNORED,
  // Durable agents send this before every attempt at a step, the first too.
  'reset-step': (_, { calls, hasSpoken }) => [
    [...calls].map((call) => say.result(call, { outcome: 'unknown' })),
    hasSpoken && say.retry(),
  ],

  'reasoning-start': (_, step) => ((step.hasSpoken = true), say.REASONING),
  'reasoning-delta': say.REASONING,
  'reasoning-end': IGNORED,
  'text-start': (_, step) => void (step.hasSpoken = true),
  'text-delta': ({ delta }) => say.text(delta),
  'text-end': IGNORED,

  'tool-input-start': (chunk, step) => say.writing(...callOf(chunk, step)),
  'tool-input-delta': say.ACTIVITY,
  'tool-input-available': (chunk, step) => (chunk.providerExecuted ? say.running : say.written)(...callOf(chunk, step)),
  'tool-input-error': ({ toolCallId, toolName }) => say.result(toolCallId, { failed: true, tool: toolName }),
  'tool-approval-request': ({ approvalId, toolCallId, isAutomatic }) =>
    !isAutomatic && say.ask(approvalId, { call: toolCallId }),
  'tool-approval-response': ({ approvalId, approved }) => say.answer(approvalId, approved ? 'granted' : 'denied'),
  'tool-output-available': ({ toolCallId, output, preliminary }) =>
    preliminary ? say.ACTIVITY : say.result(toolCallId, { failed: false, output }),
  'tool-output-error': ({ toolCallId }) => say.result(toolCallId, { failed: true }),
  'tool-output-denied': ({ toolCallId }) => say.result(toolCallId, { outcome: 'denied' }),

  // Early releases give no reason.
  finish: ({ finishReason, messageMetadata }, { calls }) => [
    say.model(messageMetadata?.model),
    usageOf(messageMetadata),
    say.finish(finishReason ?? (calls.size > 0 ? 'tool-calls' : 'stop')),
  ],
  error: say.finish('error'),
  // The server's own time limit aborts the stream too.
  abort: ({ reason = '' }) => say.close(/time.{0,2}out/i.test(reason) ? 'timeout' : 'abort'),

  'message-metadata': ({ messageMetadata }) => say.model(messageMetadata?.model),
  'steering-message': say.WAITING,
  'source-url': IGNORED,
  'source-document': IGNORED,
  file: IGNORED,
  'reasoning-file': IGNORED,
  custom: IGNORED,
  'data-*': IGNORED,
};

/** Reads the chunks that answer one request. */
export function chunkReader(isRejoined: boolean): (chunk?: Loose<Chunk>) => Facts {
  const step: Step = { calls: new Set() };
  return (chunk = {}) => {
    const joining = isRejoined && say.about({ run: chunk.type === 'start' ? chunk.messageId : undefined }, say.JOIN);
    isRejoined = false;
    return [joining, read(CHUNKS, chunk.type, chunk, step)];
  };
}
