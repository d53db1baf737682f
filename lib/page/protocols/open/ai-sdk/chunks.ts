import type { Loose } from '../../../../model/json';
import type { Link, RunWriter } from '../../protocol';

export interface ChatRequest {
  id: string;
  trigger: string;
  model: string;
  messages: Message[];
  /** A page whose server keeps the chat sends only the last message. */
  message: Message;
}

interface Message {
  role: string;
  parts: { toolCallId: string; state: string; output: unknown; approval: { id: string; approved: boolean } }[];
}

export interface Chunk {
  type: string;
  messageId: string;
  delta: string;
  toolCallId: string;
  toolName: string;
  providerExecuted: boolean;
  output: unknown;
  approvalId: string;
  approved: boolean;
  isAutomatic: boolean;
  preliminary: boolean;
  finishReason: string;
  reason: string;
  messageMetadata: { model: string; totalUsage: Usage; usage: Usage };
}

interface Usage {
  inputTokens: number;
  outputTokens: number;
  cachedInputTokens: number;
  inputTokenDetails: { cacheReadTokens: number };
}

const IGNORED = /^(data-|source-|(text|reasoning)-(start|end|file)$|(file|finish-step|message-metadata|custom)$)/;

export function isChatRequest(request: Loose<ChatRequest> | undefined): boolean {
  return (
    /^(submit|regenerate)-/.test(request?.trigger ?? '') &&
    (Array.isArray(request?.messages) || Boolean(request?.message))
  );
}

/** A request whose last message is the assistant's carries answers and the page's own results, and continues the run. */
export function readRequest(run: RunWriter, request: Loose<ChatRequest> | undefined, agoMs: number): void {
  const last = request?.messages?.at(-1) ?? request?.message;
  const isContinued = last?.role === 'assistant' && !request?.trigger?.startsWith('regenerate');
  if (isContinued) run.with({ agoMs }).start({ joined: true });
  else run.prompt({ agoMs });
  for (const { toolCallId: call, state, approval, output } of (isContinued && last.parts) || []) {
    if (state === 'approval-responded')
      run.with({ agoMs }).answer(approval?.id ?? '', approval?.approved ? 'granted' : 'denied');
    else if (call && state?.startsWith('output-'))
      run.with({ agoMs }).result(call, { failed: state !== 'output-available', output });
  }
  run.model(request?.model);
}

/** Reads the chunks that answer one request. Until one has shown which run it is, a resumed stream has begun none. */
export function chunkReader(link: Link, run: RunWriter, isResumed: boolean): (chunk: Loose<Chunk>) => void {
  let hasStepSpoken = false;
  /** The calls of this step. */
  let calls: string[] = [];

  return ({ type = '', toolCallId: call = '', toolName: tool, approvalId: id = '', ...chunk }) => {
    if (isResumed) run.with({ run: type === 'start' ? chunk.messageId : undefined }).start({ joined: true });
    isResumed = false;
    const { model, totalUsage, usage = totalUsage } = chunk.messageMetadata ?? {};
    run.model(model);
    if (usage && type === 'finish') {
      const cached = usage.inputTokenDetails?.cacheReadTokens ?? usage.cachedInputTokens;
      run.usage({ input: usage.inputTokens, output: usage.outputTokens, cached });
    }
    hasStepSpoken = /^(text|reasoning)-/.test(type) || (hasStepSpoken && !/^(start|finish)-step$/.test(type));

    switch (type) {
      case 'start':
        return run.name(chunk.messageId);
      case 'start-step':
        calls = [];
        return run.phase('waiting');
      case 'reasoning-start':
      case 'reasoning-delta':
        return run.phase('reasoning');
      case 'text-delta':
        return chunk.delta === undefined ? run.phase('output') : run.text(chunk.delta);
      case 'tool-input-start':
      case 'tool-input-available': {
        // The stream does not say whether the server runs a tool. One that it leaves unanswered is the page's.
        const runBy = chunk.providerExecuted ? 'provider' : 'page';
        calls.push(call);
        run.call(call, tool, runBy);
        return type === 'tool-input-start'
          ? undefined
          : run[chunk.providerExecuted ? 'running' : 'written'](call, tool, runBy);
      }
      case 'tool-input-delta':
        return run.beat();
      case 'tool-output-available':
        return chunk.preliminary ? run.beat() : run.result(call, { failed: false, output: chunk.output });
      case 'tool-input-error':
      case 'tool-output-error':
        return run.result(call, { failed: true, tool });
      case 'tool-output-denied':
        return run.result(call, { outcome: 'denied' });
      case 'tool-approval-request':
        return chunk.isAutomatic ? undefined : run.ask(id, { call });
      case 'tool-approval-response':
        return run.answer(id, chunk.approved ? 'granted' : 'denied');
      // Durable agents send this before every attempt at a step, the first too.
      case 'reset-step':
        for (const withdrawn of calls.splice(0)) run.result(withdrawn, { outcome: 'unknown' });
        return hasStepSpoken ? run.retry() : undefined;
      // The server's own time limit aborts the stream too.
      case 'abort':
        return run.done(/time.{0,2}out/i.test(chunk.reason ?? '') ? 'timeout' : type);
      case 'error':
        return run.finish(type);
      case 'finish':
        return run.finish(chunk.finishReason ?? 'stop');
      default:
        if (!IGNORED.test(type)) link.unknown(type);
    }
  };
}
