import { MARKER, NO_COUNTS, sdkUsage, sum, type Counts, type Net, type Wire, type Wires } from '../wire.ts';

export const OPTIONS = [
  { optionId: 'yes', kind: 'allow_once' },
  { optionId: 'no', kind: 'reject_once' },
];

/** This agent leaves the cache out of the input. */
export const acpUsage = ({ input, cached, output, reasoning }: Counts) => ({
  inputTokens: input - cached,
  cachedReadTokens: cached,
  outputTokens: output,
  thoughtTokens: reasoning,
  totalTokens: input + output,
});

/** A turn's updates, from an agent that says when a call starts. `named` gives the fields with a tool's name. */
export function acpTurn(update: (fields: object) => void, named: (tool: string) => object) {
  const call = (sessionUpdate: string, toolCallId: string, status: string, more = {}) =>
    update({ sessionUpdate, toolCallId, title: MARKER, status, ...more });
  return {
    reason: () => update({ sessionUpdate: 'agent_thought_chunk', content: { text: MARKER } }),
    text: (text: string) => update({ sessionUpdate: 'agent_message_chunk', content: { text } }),
    begin: (id: string, tool: string) => call('tool_call', id, 'pending', { ...named(tool), rawInput: {} }),
    call: (id: string, tool: string) =>
      call('tool_call_update', id, 'in_progress', { ...named(tool), rawInput: { query: MARKER } }),
    result: (id: string, failed: boolean) => call('tool_call_update', id, failed ? 'failed' : 'completed'),
    marksFailure: true,
  } satisfies Partial<Wire>;
}

function agUi(net: Net, isPages: boolean): Wire {
  const begun = new Set();
  let messages: object[] = [];
  let [runId, interruptId, isOpen] = ['', '', false];
  let usage: object[] = [];
  const tools = ['search', 'read', 'generateQuestions', 'ask_user', 'AskUserQuestion'].map((name) => ({ name }));
  function request(more = {}) {
    [runId, isOpen, usage] = [`r${net.next()}`, true, []];
    begun.clear();
    net.stream('/agent', { threadId: 's', runId, messages, tools: isPages ? tools : [], ...more });
    net.sse({ type: 'RUN_STARTED', threadId: 's', runId });
  }
  const finish = (more = {}) => net.sse({ type: 'RUN_FINISHED', runId, usage: usage.splice(0), ...more });
  const endReply = (more = {}) => (finish(more), net.line('close'), (isOpen = false));
  const begin = (toolCallId: string, toolCallName: string) => (
    begun.add(toolCallId),
    net.sse({ type: 'TOOL_CALL_START', toolCallId, toolCallName })
  );
  function call(toolCallId: string, tool: string) {
    if (!begun.has(toolCallId)) begin(toolCallId, tool);
    begun.delete(toolCallId);
    messages.push({ role: 'assistant', toolCalls: [{ id: toolCallId }] });
    net.sse({ type: 'TOOL_CALL_ARGS', toolCallId, delta: JSON.stringify({ query: MARKER }) });
    net.sse({ type: 'TOOL_CALL_END', toolCallId });
  }
  function result(toolCallId: string, _?: boolean, output = {}) {
    const content = JSON.stringify(output);
    messages.push({ role: 'tool', toolCallId, content });
    if (isOpen) net.sse({ type: 'TOOL_CALL_RESULT', toolCallId, content });
  }
  return {
    carrier: 'stream',
    whileBusy: 'overlaps',
    prompt: () => ((messages = [{ role: 'user', content: MARKER }]), request()),
    step: () => isOpen || request(),
    reason: () => net.sse({ type: 'REASONING_MESSAGE_CONTENT', delta: MARKER }),
    readsTags: true,
    text: (delta) => net.sse({ type: 'TEXT_MESSAGE_CONTENT', delta }),
    novelties: [(type) => net.sse({ type })],
    usage: (counts) => usage.push(sdkUsage(counts)),
    begin,
    call,
    startsTogether: true,
    result,
    hasOutput: true,
    ...(isPages
      ? { handOver: () => endReply() }
      : {
          hosted: call,
          hostedResult: result,
          hostedAs: 'search',
          ask(toolCallId) {
            const interrupts = [{ id: (interruptId = `i${net.next()}`), reason: 'tool_call', toolCallId }];
            endReply({ outcome: { type: 'interrupt', interrupts } });
          },
          answer(id, approved) {
            request({ resume: [{ interruptId, status: 'resolved', payload: { approved } }] });
            if (!approved) result(id);
          },
        }),
    error: () => net.sse({ type: 'RUN_ERROR', message: MARKER }),
    abort: () => endReply({ outcome: { type: 'cancelled' } }),
    words: ['stop', 'content_filter'],
    finish: (finishReason) => finish({ metadata: { tanstack: { finishReason } } }),
    close() {},
  };
}

export const OPEN_PROTOCOLS: Wires = {
  'ag-ui': (net) => agUi(net, false),
  "ag-ui, the page's tools": (net) => agUi(net, true),

  langgraph(net) {
    let [id, run_id] = ['', ''];
    const message = (fields: object) => net.sse([{ type: 'AIMessageChunk', id, ...fields }, {}], 'messages');
    function request(fields: object) {
      net.stream('/threads/s/runs/stream', { assistant_id: 'a', on_disconnect: 'cancel', ...fields });
      net.sse({ run_id: (run_id = `r${net.next()}`), attempt: 1 }, 'metadata');
    }
    const finish = (status?: string) => net.sse({ run_id, status }, 'end');
    const result = (tool_call_id: string, failed: boolean, output: object) =>
      message({ type: 'tool', tool_call_id, status: failed ? 'error' : 'success', content: JSON.stringify(output) });
    return {
      carrier: 'stream',
      prompt: () => request({ input: { messages: [MARKER] } }),
      step: () => (id = `run-${net.next()}`),
      reason: () => message({ content: [{ type: 'reasoning', reasoning: MARKER }] }),
      text: (content) => message({ content }),
      novelties: [(name) => net.sse({}, name), (type) => message({ content: [{ type }] })],
      usage: ({ input, cached, output, reasoning }) =>
        message({
          content: '',
          usage_metadata: {
            input_tokens: input,
            output_tokens: output,
            input_token_details: { cache_read: cached },
            output_token_details: { reasoning },
          },
        }),
      begin: (id, name) => message({ content: '', tool_call_chunks: [{ id, name, args: '' }] }),
      call: (id, name) => message({ tool_calls: [{ id, name }], response_metadata: { finish_reason: 'tool_calls' } }),
      result,
      marksFailure: true,
      hasOutput: true,
      holds: 'batch',
      ask() {
        net.sse({ __interrupt__: [{ id: `i${net.next()}`, value: MARKER }] }, 'values');
        finish('success');
        net.line('close');
      },
      answer(id, isGranted) {
        request({ command: { resume: { decisions: [{ type: isGranted ? 'approve' : 'reject' }] } } });
        if (!isGranted) result(id, true, {});
      },
      error: () => net.sse({ message: MARKER }, 'error'),
      stop: () => (net.request(`/threads/s/runs/${run_id}/cancel`, {}), net.line('error', { name: 'AbortError' })),
      words: ['success', 'timeout'],
      finish,
    };
  },

  acp(net) {
    const say = (fields: object) => net.data({ jsonrpc: '2.0', ...fields });
    const send = (fields: object) => net.send({ jsonrpc: '2.0', ...fields });
    const update = (fields: object) => say({ method: 'session/update', params: { sessionId: 's', update: fields } });
    /** The prompts that have no response yet. */
    const prompts: number[] = [];
    let [counts, asked] = [NO_COUNTS, 0];
    function finish(stopReason?: string) {
      say({ id: prompts.shift(), result: { stopReason, usage: acpUsage(counts) } });
    }
    const turn = acpTurn(update, (name) => ({ name }));
    const ask = (method: string, params: object) =>
      say({ id: (asked = net.next()), method, params: { sessionId: 's', ...params } });
    return {
      ...turn,
      carrier: 'feed',
      hasNoStatus: true,
      connect() {
        net.open('websocket', 'ws://localhost/acp');
        send({ id: 0, method: 'session/resume', params: { sessionId: 's' } });
        say({ id: 0, result: {} });
      },
      prompt() {
        prompts.push(net.next());
        send({ id: prompts.at(-1), method: 'session/prompt', params: { sessionId: 's', prompt: [{ text: MARKER }] } });
      },
      whileBusy: 'queues',
      hasNoStart: true,
      start: () => (counts = NO_COUNTS),
      compact: (isOver) => update({ sessionUpdate: 'compaction_update', status: isOver ? 'completed' : 'in_progress' }),
      novelties: [(sessionUpdate) => update({ sessionUpdate })],
      usage: (more) => (counts = sum(counts, more)),
      ask: (toolCallId) => ask('session/request_permission', { toolCall: { toolCallId }, options: OPTIONS }),
      answer(id, isGranted) {
        send({ id: asked, result: { outcome: { outcome: 'selected', optionId: isGranted ? 'yes' : 'no' } } });
        if (!isGranted) turn.result(id, true);
      },
      mayHideAnswer: true,
      question: () => ask('elicitation/create', { message: MARKER }),
      reply: () => send({ id: asked, result: { action: 'accept' } }),
      error: () => say({ id: prompts.shift(), error: { message: MARKER } }),
      stop: () => (send({ method: 'session/cancel', params: { sessionId: 's' } }), finish('cancelled')),
      abort: () => finish('cancelled'),
      words: ['end_turn', 'refusal', 'max_turn_requests'],
      finish,
    };
  },
};
