// The data stream of the Vercel AI SDK 4, which assistant-ui also writes: each line is a short code, a colon and JSON.
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { IGNORED, read, type Table } from '../../decoding/table';
import { isPost, type Link, type Listener, type Protocol } from '../protocol';

interface ChatRequest {
  id: string;
  model: string;
  messages: { role: string; content: string | Part[]; parts: unknown[]; toolInvocations: Part[] }[];
}

interface Part {
  toolCallId: string;
  toolName: string;
  result: unknown;
  finishReason: string;
  usage: { promptTokens: number; completionTokens: number };
  /** Only assistant-ui sends these two. */
  isFinal: boolean;
  isError: boolean;
}

const CODE = /^(\w|aui-[a-z-]+):/;

const PARTS: Table<Part> = {
  f: say.WAITING,
  0: say.text,
  g: say.REASONING,
  i: say.REASONING,
  b: ({ toolCallId, toolName }) => say.writing(toolCallId, toolName, { runBy: 'page' }),
  c: ({ toolCallId, isFinal }) => (isFinal ? say.written(toolCallId) : say.ACTIVITY),
  9: ({ toolCallId, toolName }) => say.written(toolCallId, toolName, { runBy: 'page' }),
  a: ({ toolCallId, isError, result }) => say.result(toolCallId, { failed: isError, output: result }),
  3: say.finish('error'),
  d: ({ usage, finishReason = 'stop' }) => [
    say.usage('request', { input: usage?.promptTokens, output: usage?.completionTokens }),
    say.finish(finishReason),
  ],
  // The app's own data and annotations, and assistant-ui's
  2: say.ACTIVITY,
  8: say.ACTIVITY,
  'aui-*': say.ACTIVITY,
  // A step's end, a source, a signature and a file
  e: IGNORED,
  h: IGNORED,
  j: IGNORED,
  k: IGNORED,
};

export const aiSdk4: Protocol = {
  id: 'ai-sdk-4',
  name: 'AI SDK 4',
  patterns: { text: /"messages":/ },
  decoder: (page) => (link) => (isPost(link) ? listen(link, `${page.session}-ai-sdk-4`) : undefined),
};

/** A request that ends with results carries the run on. The SDK puts them in the assistant's message. */
function* readRequest({ messages, model }: Loose<ChatRequest> = {}): Iterable<Facts> {
  const { role, content, toolInvocations = [] } = messages?.at(-1) ?? {};
  const calls = role === 'tool' && Array.isArray(content) ? content : toolInvocations;
  yield [calls.length > 0 ? say.RESUME : say.PROMPT, say.model(model)];
  for (const { toolCallId, isError, result } of calls)
    if (result !== undefined) yield say.result(toolCallId, { failed: isError, output: result, bound: 'batch' });
}

function listen(link: Link, pageSession: string): Listener {
  let request: Loose<ChatRequest> | undefined;
  let isOurs = false;
  /** False for the SDK's plain text stream, which has no codes. */
  let isCoded: boolean | undefined;
  /** A server that marks its steps marks its finish too. With any other, the end of the stream is the finish. */
  let hasSteps = false;
  let reason = 'stop';

  function begin(): Facts {
    if (isOurs) return undefined;
    isOurs = true;
    const session = typeof request?.id === 'string' ? request.id : pageSession;
    return [say.reply(session), say.about({ agoMs: link.age() }, readRequest(request))];
  }

  return {
    framing: 'lines',
    tokens: ['0:', 'g:'],
    sent(frame) {
      request = frame.json<ChatRequest>();
      // Only this version of `useChat` gives a message both `content` and `parts`.
      const last = Array.isArray(request?.messages) ? request.messages.at(-1) : undefined;
      return !!request?.id && typeof last?.content === 'string' && Array.isArray(last.parts) && begin();
    },
    head({ type, header }) {
      if (header('x-vercel-ai-data-stream')) isCoded = true;
      return isCoded ? begin() : !isOurs && !type.includes('text/plain') && say.RELEASE;
    },
    received({ text }) {
      // Another origin hides the header.
      isCoded ??= (isOurs ? /^\w:["[{]/ : /^f:\{"messageId"/).test(text);
      if (!isCoded) return isOurs ? say.text(text) : say.RELEASE;
      const code = CODE.exec(text)?.[1] ?? 'line';
      hasSteps ||= code === 'f';
      if (code === 'b' || code === '9') reason = 'tool-calls';
      const isRead = typeof PARTS[code] === 'function';
      return [begin(), read(PARTS, code, isRead && JSON.parse(text.slice(code.length + 1)))];
    },
    closed: (how) => how === 'ended' && isOurs && !hasSteps && say.close(reason),
  };
}
