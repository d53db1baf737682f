// The Vercel AI SDK's UI message stream (v5 and later): https://ai-sdk.dev/docs/ai-sdk-ui/stream-protocol
import type { Loose } from '../framing/frame';
import type { Signal } from '../run/signal';
import { cutShort, isPost, PAGE_HAS_THE_TURN, type Link, type Listener, type Protocol } from './protocol';

interface ChatRequest {
  id: string;
  trigger: string;
  model: string;
  messages: { id: string; role: string; parts: ToolPart[] }[];
}

interface ToolPart {
  toolCallId: string;
  state: string;
  approval: { id: string; approved: boolean };
}

interface Chunk {
  type: string;
  toolCallId: string;
  toolName: string;
  approvalId: string;
  approved: boolean;
  isAutomatic: boolean;
  preliminary: boolean;
  providerExecuted: boolean;
  finishReason: string;
  messageMetadata: { model: string; totalUsage: Usage; usage: Usage };
}

interface Usage {
  inputTokens: number;
  outputTokens: number;
}

const RESUME_PATH = /\/([^/]+)\/stream$/;

export const aiSdk: Protocol = {
  id: 'ai-sdk',
  watch: (pageSession) => (link) => {
    const resumed = link.method === 'GET' ? RESUME_PATH.exec(link.url.pathname)?.[1] : undefined;
    return isPost(link) || resumed ? listen(link, resumed ?? pageSession, Boolean(resumed)) : undefined;
  },
};

function listen(link: Link, session: string, isResume: boolean): Listener {
  const emit = (signal: Signal): void => link.emit(session, signal);
  const decode = chunkDecoder(emit);
  let request: Loose<ChatRequest> | undefined;
  let isBegun = false;
  let isOver = false;

  function begin(): void {
    isBegun = true;
    if (typeof request?.id === 'string') session = request.id;
    if (isResume) emit({ type: 'start', joined: true });
    else for (const signal of readRequest(request, link.age())) emit(signal);
  }

  return {
    sent(frame) {
      request = frame.json<ChatRequest>();
      if (/^(submit|regenerate)-/.test(request?.trigger ?? '') && Array.isArray(request?.messages)) begin();
    },
    head({ status, type, header }) {
      if (!isBegun && header('x-vercel-ai-ui-message-stream')) begin();
      if (isBegun && status >= 400) emit({ type: 'end', outcome: 'failed' });
      if (status >= 400 || (!isBegun && !type.includes('event-stream'))) link.release();
    },
    received(frame) {
      if (!isBegun) {
        // The app reshaped its request, and another origin hides the header: the first chunk is all there is to go by.
        if (!/^\{"type":"start(-step)?"(\}|,"message(Id|Metadata)")/.test(frame.text)) return link.release();
        begin();
      }
      const { text } = frame;
      if (text.startsWith('{"type":"text-delta"')) return emit({ type: 'phase', phase: 'output' });
      if (text.startsWith('{"type":"reasoning-delta"')) return emit({ type: 'phase', phase: 'reasoning' });
      const chunk = text === '[DONE]' ? { type: 'finish' } : frame.json<Chunk>();
      if (chunk && !isOver) isOver = decode(chunk);
    },
    closed(how) {
      if (isBegun && !isOver) emit(cutShort(how));
    },
  };
}

/** A request whose last message is the assistant's carries answers and the page's own tool results, and continues the run. */
function* readRequest(request: Loose<ChatRequest> | undefined, agoMs: number): Generator<Signal> {
  const last = request?.messages?.at(-1);
  if (last?.role !== 'assistant' || request?.trigger?.startsWith('regenerate')) yield { type: 'prompt', agoMs };
  else {
    yield { type: 'start' };
    for (const { toolCallId: call, state, approval } of last.parts ?? []) {
      if (state === 'approval-responded' && approval?.id) {
        yield { type: 'answer', id: approval.id, decision: approval.approved ? 'granted' : 'denied' };
      } else if (call && state?.startsWith('output-')) {
        yield { type: 'result', call, outcome: state === 'output-available' ? 'ok' : 'failed' };
      }
    }
  }
  if (typeof request?.model === 'string') yield { type: 'info', model: request.model };
}

/** Decodes one response's chunks, and returns true at its last. */
function chunkDecoder(emit: (signal: Signal) => void): (chunk: Loose<Chunk>) => boolean {
  /** Calls with no result yet. If any is left at the finish, the page runs it and the run is only paused. */
  const unanswered = new Set<string>();
  let hasAsked = false;

  function result(call: string, outcome: 'ok' | 'failed' | 'denied' | 'unknown', tool?: string): void {
    unanswered.delete(call);
    emit({ type: 'result', call, outcome, tool });
  }

  return ({ type, toolCallId: call = '', toolName: tool, approvalId: id = '', messageMetadata, ...chunk }) => {
    if (messageMetadata) {
      const { model, totalUsage, usage = totalUsage } = messageMetadata;
      if (typeof model === 'string') emit({ type: 'info', model });
      if (usage && type === 'finish') emit({ type: 'usage', input: usage.inputTokens, output: usage.outputTokens });
    }
    switch (type) {
      case 'start-step':
        emit({ type: 'phase', phase: 'waiting' });
        break;
      case 'reasoning-start':
      case 'reasoning-delta':
        emit({ type: 'phase', phase: 'reasoning' });
        break;
      case 'text-delta':
        emit({ type: 'phase', phase: 'output' });
        break;
      case 'tool-input-start':
        if (tool) emit({ type: 'call', call, tool });
        break;
      case 'tool-input-delta':
        emit({ type: 'beat' });
        break;
      case 'tool-input-available':
        unanswered.add(call);
        if (tool) emit({ type: 'call', call, tool });
        emit({ type: 'tool', call, tool });
        break;
      case 'tool-output-available':
        if (chunk.preliminary) emit({ type: 'beat' });
        else result(call, 'ok');
        break;
      case 'tool-input-error':
      case 'tool-output-error':
        result(call, 'failed', tool);
        break;
      case 'tool-output-denied':
        result(call, 'denied');
        break;
      case 'tool-approval-request':
        hasAsked ||= !chunk.isAutomatic;
        if (!chunk.isAutomatic) emit({ type: 'ask', id, call });
        break;
      case 'tool-approval-response':
        emit({ type: 'answer', id, decision: chunk.approved ? 'granted' : 'denied' });
        break;
      case 'reset-step':
        for (const withdrawn of unanswered) result(withdrawn, 'unknown');
        emit({ type: 'retry' });
        break;
      case 'abort':
      case 'error':
        emit({ type: 'end', outcome: type === 'abort' ? 'stopped' : 'failed' });
        return true;
      case 'finish':
        if (chunk.finishReason === 'error') emit({ type: 'end', outcome: 'failed' });
        else if (unanswered.size === 0) emit({ type: 'end', outcome: 'completed' });
        else if (!hasAsked) emit(PAGE_HAS_THE_TURN);
        return true;
    }
    return false;
  };
}
