import { MARKER, NO_COUNTS, sdkUsage, sum, type Net, type Wire, type Wires } from '../wire.ts';

const USER = { id: 'u', role: 'user', parts: [{ type: 'text', text: MARKER }] };

/** `loop` says who asks the model again after its calls: the server, or the page, which may run the `tools` too. */
function aiSdk(net: Net, loop: 'server' | 'page' | 'tools', newId: () => string | undefined): Wire {
  /** The assistant's message so far, which every later request carries. */
  const parts = new Map<string, object>();
  let messageId: string | undefined;
  /** The chunks of the response that is open. */
  let chunks: object[] | undefined;
  let counts = NO_COUNTS;
  let hasResults = false;

  const chunk = (type: string, fields = {}) => net.sse(chunks![chunks!.push({ type, ...fields }) - 1]!);
  function request(isContinued = true) {
    const messages = [USER, ...(isContinued ? [{ id: messageId, role: 'assistant', parts: [...parts.values()] }] : [])];
    net.stream('/api/chat', { id: 's', trigger: 'submit-message', messages });
    [chunks, counts, hasResults] = [[], NO_COUNTS, false];
    chunk('start', { messageId });
  }
  function finish(finishReason?: string) {
    chunk('finish', { finishReason, messageMetadata: counts.input ? { totalUsage: sdkUsage(counts) } : undefined });
    counts = NO_COUNTS;
  }
  function endReply(last = () => finish('tool-calls')) {
    last();
    net.sse('[DONE]');
    net.line('close');
    chunks = undefined;
  }
  const note = (toolCallId: string, state: string, more = {}) => parts.set(toolCallId, { toolCallId, state, ...more });
  let approvalId: string;

  return {
    carrier: 'stream',
    whileBusy: 'overlaps',
    prompt: () => (parts.clear(), (messageId = newId()), request(false)),
    resume: request,
    catchUp() {
      if (!chunks) return false;
      net.stream('/api/chat/s/stream', undefined, undefined, { 'x-vercel-ai-ui-message-stream': 'v1' });
      for (const each of chunks) net.sse(each);
    },
    step() {
      if (chunks && hasResults && loop === 'page') endReply();
      if (!chunks) request();
      chunk('start-step');
    },
    reason: () => chunk('reasoning-delta', { id: '0', delta: MARKER }),
    readsTags: true,
    text: (delta) => chunk('text-delta', { id: '0', delta }),
    novelties: [chunk],
    usage: (more) => (counts = sum(counts, more)),
    begin: (toolCallId, toolName) => chunk('tool-input-start', { toolCallId, toolName }),
    call: (toolCallId, toolName) => chunk('tool-input-available', { toolCallId, toolName, input: MARKER }),
    startsTogether: true,
    handOver: loop === 'tools' ? () => endReply() : undefined,
    result(toolCallId, failed, output) {
      note(toolCallId, failed ? 'output-error' : 'output-available', { output });
      hasResults = true;
      if (chunks) chunk(failed ? 'tool-output-error' : 'tool-output-available', { toolCallId, output });
    },
    marksFailure: true,
    hasOutput: true,
    hosted: (toolCallId, toolName) => chunk('tool-input-available', { toolCallId, toolName, providerExecuted: true }),
    hostedResult: (toolCallId) => chunk('tool-output-available', { toolCallId }),
    ...(loop !== 'tools' && {
      ask(toolCallId) {
        chunk('tool-approval-request', { approvalId: (approvalId = `a${net.next()}`), toolCallId });
        endReply();
      },
      answer(toolCallId, approved) {
        note(toolCallId, 'approval-responded', { approval: { id: approvalId, approved } });
        request();
        if (approved) return;
        note(toolCallId, 'output-denied');
        chunk('tool-output-denied', { toolCallId });
      },
    }),
    error: () => chunk('error', { errorText: MARKER }),
    abort: () => endReply(() => chunk('abort')),
    words: ['stop', 'content-filter', 'length', 'error'],
    finish,
    close: () => (net.sse('[DONE]'), (chunks = undefined)),
  };
}

export const AI_SDK: Wires = {
  'ai-sdk': (net) => aiSdk(net, 'server', () => `m${net.next()}`),
  'ai-sdk, regenerating under one id': (net) => aiSdk(net, 'server', () => 'm'),
  'ai-sdk, a request for each step': (net) => aiSdk(net, 'page', () => `m${net.next()}`),
  'ai-sdk, with no message ids': (net) => aiSdk(net, 'page', () => undefined),
  "ai-sdk, the page's tools": (net) => aiSdk(net, 'tools', () => `m${net.next()}`),

  'ai-sdk-4'(net) {
    const part = (code: string, value: unknown) => net.data(`${code}:${JSON.stringify(value)}\n`);
    let counts = NO_COUNTS;
    return {
      carrier: 'stream',
      whileBusy: 'overlaps',
      prompt() {
        net.stream('/api/chat', { id: 's', messages: [{ role: 'user', content: MARKER, parts: [] }] }, 'text/plain');
        counts = NO_COUNTS;
      },
      step: () => part('f', { messageId: 'm' }),
      reason: () => part('g', MARKER),
      readsTags: true,
      text: (text) => part('0', text),
      usage: (more) => (counts = sum(counts, more)),
      uncounted: ['cached', 'reasoning'],
      begin: (toolCallId, toolName) => part('b', { toolCallId, toolName }),
      call: (toolCallId, toolName) => part('9', { toolCallId, toolName }),
      startsTogether: true,
      result: (toolCallId, _, result) => part('a', { toolCallId, result }),
      hasOutput: true,
      error: () => part('3', MARKER),
      words: ['stop', 'content-filter', 'error'],
      finish(finishReason) {
        part('d', { finishReason, usage: { promptTokens: counts.input, completionTokens: counts.output } });
        counts = NO_COUNTS;
      },
      close() {},
    };
  },
};
