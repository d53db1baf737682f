// The data stream of the Vercel AI SDK 4, which assistant-ui also writes: each line is a short code, a colon and JSON.
import { parseJson, type Loose } from '../../../model/json';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../protocol';

interface ChatRequest {
  id: string;
  model: string;
  messages: {
    role: string;
    content: string;
    parts: unknown[];
    toolInvocations: { toolCallId: string; state: string; result: unknown }[];
  }[];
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

export const aiSdk4: Protocol = {
  id: 'ai-sdk-4',
  name: 'AI SDK 4',
  watch: (pageSession) => (link) => (isPost(link) ? listen(link, `${pageSession}-ai-sdk-4`) : undefined),
};

function listen(link: Link, pageSession: string): Listener {
  let request: Loose<ChatRequest> | undefined;
  let run: RunWriter | undefined;
  /** False for the SDK's plain text stream, which has no codes. */
  let isCoded: boolean | undefined;
  /** A server that marks its steps marks its finish too. With any other, the end of the stream is the finish. */
  let hasSteps = false;

  function begin(): RunWriter {
    const begun = link.run(typeof request?.id === 'string' ? request.id : pageSession).stream();
    const { role, toolInvocations: calls } = request?.messages?.at(-1) ?? {};
    if (role === 'assistant' && calls?.length) {
      begun.start({ joined: true });
      for (const { toolCallId = '', state, result } of calls)
        if (state === 'result') begun.result(toolCallId, { output: result });
    } else begun.prompt({ agoMs: link.age() });
    begun.model(request?.model);
    return begun;
  }

  return {
    framing: 'lines',
    sent(frame) {
      request = frame.json<ChatRequest>();
      // Only this version of `useChat` gives a message both `content` and `parts`.
      const last = Array.isArray(request?.messages) ? request.messages.at(-1) : undefined;
      if (request?.id && typeof last?.content === 'string' && Array.isArray(last.parts)) run = begin();
    },
    head({ type, header }) {
      if (header('x-vercel-ai-data-stream')) [isCoded, run] = [true, run ?? begin()];
      if (!run && !type.includes('text/plain')) link.release();
    },
    received({ text }) {
      // Another origin hides the header.
      isCoded ??= (run ? /^\w:["[{]/ : /^f:\{"messageId"/).test(text);
      if (!run && !isCoded) return link.release();
      run ??= begin();
      hasSteps ||= isCoded && text.startsWith('f:');
      if (isCoded) readLine(run, text);
      else run.text(text);
    },
    closed: (how) => how === 'ended' && !hasSteps && run?.done('stop'),
  };
}

function readLine(run: RunWriter, line: string): void {
  const [code, json] = [line[1] === ':' ? line[0]! : '', line.slice(2)];
  if (code === '0') return run.needsText ? run.text(JSON.parse(json)) : run.phase('output');
  if (code === 'g' || code === 'i') return run.phase('reasoning');
  if (code === 'f') return run.phase('waiting');
  if (code === '3') return run.finish('error');
  if (!code || !'b9acd'.includes(code)) return run.beat();

  const { toolCallId: call = '', toolName: tool, usage, ...part } = parseJson<Part>(json) ?? {};
  if (tool) run.call(call, tool, 'page');
  if (code === '9' || part.isFinal) run.written(call);
  else if (code === 'a') run.result(call, { failed: part.isError, output: part.result });
  else if (code === 'd') {
    run.usage({ input: usage?.promptTokens, output: usage?.completionTokens });
    run.finish(part.finishReason ?? 'stop');
  } else run.beat();
}
