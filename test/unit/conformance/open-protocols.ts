import { MARKER, type Wires } from './wire.ts';

export const OPEN_PROTOCOLS: Wires = {
  'ai-sdk': (net) => ({
    carrier: 'stream',
    prompt: () =>
      net.stream('/api/chat', {
        id: 's',
        trigger: 'submit-message',
        messages: [{ role: 'user', parts: [{ text: MARKER }] }],
      }),
    readsTags: true,
    text: (delta) => net.sse({ type: 'text-delta', delta }),
    begin: (toolCallId, toolName) => net.sse({ type: 'tool-input-start', toolCallId, toolName }),
    call: (toolCallId, toolName) => net.sse({ type: 'tool-input-available', toolCallId, toolName, input: MARKER }),
    startsTogether: true,
    result: (toolCallId, failed, output) =>
      net.sse({ type: failed ? 'tool-output-error' : 'tool-output-available', toolCallId, output }),
    marksFailure: true,
    hasOutput: true,
    hosted: (toolCallId) =>
      net.sse({ type: 'tool-input-available', toolCallId, toolName: 'search', providerExecuted: true }),
    hostedResult: (toolCallId) => net.sse({ type: 'tool-output-available', toolCallId }),
    error: () => net.sse({ type: 'error', errorText: MARKER }),
    words: ['stop', 'content-filter', 'length', 'error'],
    finish: (finishReason) => net.sse({ type: 'finish', finishReason }),
    close: () => net.sse('[DONE]'),
  }),

  'ai-sdk-4'(net) {
    const part = (code: string, value: unknown) => net.data(`${code}:${JSON.stringify(value)}\n`);
    return {
      carrier: 'stream',
      prompt() {
        net.stream('/api/chat', { id: 's', messages: [{ role: 'user', content: MARKER, parts: [] }] }, 'text/plain');
        part('f', { messageId: 'm' });
      },
      readsTags: true,
      text: (text) => part('0', text),
      begin: (toolCallId, toolName) => part('b', { toolCallId, toolName }),
      call: (toolCallId, toolName) => part('9', { toolCallId, toolName }),
      startsTogether: true,
      result: (toolCallId, _, result) => part('a', { toolCallId, result }),
      hasOutput: true,
      error: () => part('3', MARKER),
      words: ['stop', 'content-filter', 'error'],
      finish: (finishReason) => part('d', { finishReason }),
      close() {},
    };
  },

  'ag-ui'(net) {
    const begun = new Set();
    const begin = (toolCallId: string, toolCallName: string) => (
      begun.add(toolCallId),
      net.sse({ type: 'TOOL_CALL_START', toolCallId, toolCallName })
    );
    const call = (toolCallId: string, tool: string) => (
      begun.has(toolCallId) || begin(toolCallId, tool),
      net.sse({ type: 'TOOL_CALL_END', toolCallId })
    );
    const result = (toolCallId: string, _?: boolean, output = {}) =>
      net.sse({ type: 'TOOL_CALL_RESULT', toolCallId, content: JSON.stringify(output) });
    return {
      carrier: 'stream',
      prompt: () => net.stream('/agent', { threadId: 's', runId: 'r', messages: [{ role: 'user', content: MARKER }] }),
      readsTags: true,
      text: (delta) => net.sse({ type: 'TEXT_MESSAGE_CONTENT', delta }),
      begin,
      call,
      startsTogether: true,
      result,
      hasOutput: true,
      hosted: (id) => call(id, 'search'),
      hostedResult: result,
      error: () => net.sse({ type: 'RUN_ERROR', message: MARKER }),
      words: ['stop', 'content_filter'],
      finish: (finishReason) => net.sse({ type: 'RUN_FINISHED', metadata: { tanstack: { finishReason } } }),
      close() {},
    };
  },

  langgraph(net) {
    const message = (fields: object) => net.sse([{ type: 'AIMessageChunk', ...fields }, {}], 'messages');
    return {
      carrier: 'stream',
      prompt: () => net.stream('/threads/s/runs/stream', { assistant_id: 'a', input: { messages: [MARKER] } }),
      text: (content) => message({ content }),
      call: (id, name) => message({ tool_calls: [{ id, name }], response_metadata: { finish_reason: 'tool_calls' } }),
      result: (id, failed, output) =>
        message({
          type: 'tool',
          tool_call_id: id,
          status: failed ? 'error' : 'success',
          content: JSON.stringify(output),
        }),
      marksFailure: true,
      hasOutput: true,
      error: () => net.sse({ message: MARKER }, 'error'),
      words: ['success', 'timeout'],
      finish: (status) => net.sse({ status }, 'end'),
    };
  },

  acp(net) {
    const update = (fields: object) =>
      net.data({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: 's', update: fields } });
    const begun = new Set();
    function call(toolCallId: string, name: string, rawInput: object) {
      update({
        sessionUpdate: begun.has(toolCallId) ? 'tool_call_update' : 'tool_call',
        toolCallId,
        name,
        title: MARKER,
        rawInput,
      });
      begun.add(toolCallId);
    }
    return {
      carrier: 'feed',
      hasNoStatus: true,
      connect() {
        net.open('websocket', 'ws://localhost/acp');
        net.send({ jsonrpc: '2.0', id: 0, method: 'session/resume', params: { sessionId: 's' } });
        net.data({ jsonrpc: '2.0', id: 0, result: {} });
      },
      prompt: () =>
        net.send({
          jsonrpc: '2.0',
          id: 1,
          method: 'session/prompt',
          params: { sessionId: 's', prompt: [{ text: MARKER }] },
        }),
      text: (text) => update({ sessionUpdate: 'agent_message_chunk', content: { text } }),
      begin: (id, tool) => call(id, tool, {}),
      call: (id, tool) => call(id, tool, { query: MARKER }),
      startsTogether: true,
      result: (toolCallId, failed) =>
        update({ sessionUpdate: 'tool_call_update', toolCallId, status: failed ? 'failed' : 'completed' }),
      marksFailure: true,
      compact: (isOver) => update({ sessionUpdate: 'compaction_update', status: isOver ? 'completed' : 'in_progress' }),
      error: () => net.data({ jsonrpc: '2.0', id: 1, error: { message: MARKER } }),
      words: ['end_turn', 'refusal', 'max_turn_requests'],
      finish: (stopReason) => net.data({ jsonrpc: '2.0', id: 1, result: { stopReason } }),
    };
  },
};
