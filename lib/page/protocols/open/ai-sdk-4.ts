// The data stream of the Vercel AI SDK 4: each line is a one-character code, a colon and JSON.
import { parseJson, type Loose } from '../../../model/json';
import type { Signal } from '../../../model/signal';
import { cutShort, isPost, PAGE_HAS_THE_TURN, type Link, type Listener, type Protocol } from '../protocol';

interface ChatRequest {
  id: string;
  model: string;
  messages: {
    role: string;
    content: string;
    parts: unknown[];
    toolInvocations: { toolCallId: string; state: string }[];
  }[];
}

interface Part {
  toolCallId: string;
  toolName: string;
  finishReason: string;
  usage: { promptTokens: number; completionTokens: number };
}

export const aiSdk4: Protocol = {
  id: 'ai-sdk-4',
  name: 'AI SDK 4',
  watch: (pageSession) => (link) => (isPost(link) ? listen(link, `${pageSession}-ai-sdk-4`) : undefined),
};

function listen(link: Link, session: string): Listener {
  const emit = (signal: Signal): void => link.emit(session, signal);
  const unanswered = new Set<string>();
  let request: Loose<ChatRequest> | undefined;
  let isBegun = false;
  /** False for the SDK's plain text stream, which has no codes. */
  let isCoded: boolean | undefined;

  function begin(): void {
    isBegun = true;
    if (typeof request?.id === 'string') session = request.id;
    const { role, toolInvocations: calls } = request?.messages?.at(-1) ?? {};
    if (role === 'assistant' && calls?.length) {
      emit({ type: 'start', joined: true });
      for (const { toolCallId: call = '', state } of calls)
        if (state === 'result') emit({ type: 'result', call, outcome: 'ok' });
    } else emit({ type: 'prompt', agoMs: link.age() });
    if (request?.model) emit({ type: 'info', model: request.model });
  }

  function leave(signal: Signal): void {
    emit(signal);
    link.release();
  }

  function finish(): void {
    leave(unanswered.size > 0 ? PAGE_HAS_THE_TURN : { type: 'end', outcome: 'completed' });
  }

  return {
    framing: 'lines',
    sent(frame) {
      request = frame.json<ChatRequest>();
      // Only this version of `useChat` gives a message both `content` and `parts`.
      const last = Array.isArray(request?.messages) ? request.messages.at(-1) : undefined;
      if (request?.id && typeof last?.content === 'string' && Array.isArray(last.parts)) begin();
    },
    head({ status, type, header }) {
      if (header('x-vercel-ai-data-stream')) isCoded = true;
      if (isCoded && !isBegun) begin();
      if (isBegun && status >= 400) leave({ type: 'end', outcome: 'failed' });
      else if (!isBegun && !type.includes('text/plain')) link.release();
    },
    received({ text }) {
      // Another origin hides the header.
      isCoded ??= (isBegun ? /^\w:["[{]/ : /^f:\{"messageId"/).test(text);
      if (!isBegun && !isCoded) return link.release();
      if (!isBegun) begin();
      const code = isCoded ? text[0]! : '0';
      if (code === '0') return emit({ type: 'phase', phase: 'output' });
      if (code === 'g' || code === 'i') return emit({ type: 'phase', phase: 'reasoning' });
      if (code === 'f') return emit({ type: 'phase', phase: 'waiting' });
      if (code === '3') return leave({ type: 'end', outcome: 'failed' });
      if (!'b9ad'.includes(code)) return emit({ type: 'beat' });

      const { toolCallId: call = '', toolName: tool, usage, finishReason } = parseJson<Part>(text.slice(2)) ?? {};
      if (tool) emit({ type: 'call', call, tool });
      if (code === '9') {
        unanswered.add(call);
        emit({ type: 'tool', call });
      } else if (code === 'a') {
        unanswered.delete(call);
        emit({ type: 'result', call, outcome: 'ok' });
      } else if (code === 'd') {
        emit({ type: 'usage', input: usage?.promptTokens, output: usage?.completionTokens });
        if (finishReason === 'error') leave({ type: 'end', outcome: 'failed' });
        else finish();
      }
    },
    closed(how) {
      if (isBegun && isCoded === false && how === 'ended') finish();
      else if (isBegun) emit(cutShort(how));
    },
  };
}
