import { opencodeEvents } from '../../support/opencode-events.ts';
import { MARKER, type Wires } from './wire.ts';

export const HARNESSES: Wires = {
  dsh(net) {
    const push = (method: string, payload: object) =>
      net.data({ type: 'server-request', method, payload: { sessionId: 's', ...payload } });
    const log = (type: string, data: object = {}) =>
      push('session/event', { event: { type, time: net.now, data: { turn: 1, ...data } } });
    return {
      carrier: 'feed',
      connect: () => (net.open('websocket', 'ws://localhost/api/events.mux'), push('session/subscribed', {})),
      prompt() {
        net.request(
          '/api/session.prompt',
          { type: 'client-request', payload: { sessionId: 's', content: MARKER } },
          { result: { ok: true } },
        );
        if (net.status < 400) log('turn/start');
      },
      text: (text) => log('assistant/chunk', { chunk: { type: 'text-delta', text } }),
      call: (callId, name) => log('tool/call', { callId, name }),
      result: (callId, isError) => log('tool/result', { message: { source: { callId }, content: [{ isError }] } }),
      marksFailure: true,
      compact: (isOver) => log(isOver ? 'compaction/end' : 'compaction/start'),
      words: ['completed', 'error', 'blocked', 'max-tokens'],
      finish: (kind) => log('turn/end', { reason: { kind } }),
    };
  },

  opencode(net) {
    const events = opencodeEvents(() => net.now);
    const say = (...all: object[]) => all.forEach((each) => net.sse(each));
    let step = 'u.0';
    return {
      carrier: 'feed',
      connect: () => (net.stream('/global/event'), say(events.connected())),
      prompt() {
        net.request('/session/ses_a/prompt_async', { parts: [MARKER] });
        if (net.status < 400) say(...events.begin('u'));
      },
      text: () => say(events.text()),
      call: (id, tool) => say(events.call(id, tool)),
      result: (id, failed) => say(events.result(id, failed)),
      marksFailure: true,
      compact: (isOver) => say(events.step('u2', (step = `u2.${isOver}`), { summary: !isOver })),
      error: () =>
        say(events.event('session.error', { error: { name: 'APIError', data: MARKER } }), events.status('idle')),
      words: ['stop', 'content-filter', 'length'],
      finish: (finish) => say(events.step('u', step, { finish }), events.status('idle')),
    };
  },

  openclaw(net) {
    const agent = (stream: string, data: object) =>
      net.data({ type: 'event', event: 'agent', payload: { runId: 'r', stream, data, sessionKey: 's', ts: net.now } });
    return {
      carrier: 'feed',
      hasNoStatus: true,
      connect: () => (
        net.open('websocket', 'ws://localhost/'),
        net.data({ type: 'event', event: 'connect.challenge' })
      ),
      prompt() {
        net.send({ type: 'req', id: '1', method: 'chat.send', params: { sessionKey: 's', message: MARKER } });
        agent('lifecycle', { phase: 'start' });
      },
      text: (text) => agent('assistant', { text }),
      call: (toolCallId, name) => agent('tool', { phase: 'start', name, toolCallId }),
      result: (toolCallId, isError) => agent('tool', { phase: 'result', toolCallId, isError }),
      marksFailure: true,
      compact: (isOver) => agent('compaction', { phase: isOver ? 'end' : 'start' }),
      error: () => agent('lifecycle', { phase: 'error', executionSettled: true }),
      words: ['stop', 'length', 'error'],
      finish: (stopReason) => agent('lifecycle', { phase: 'end', stopReason }),
    };
  },

  qwen(net) {
    const event = (type: string, data: object) =>
      net.sse({ v: 1, type, promptId: 'p', data, _meta: { serverTimestamp: net.now } });
    const update = (fields: object) => event('session_update', { update: fields });
    return {
      carrier: 'feed',
      connect: () => (net.stream('/session/s/events'), net.sse({ v: 1, type: 'replay_complete' })),
      prompt() {
        net.request('/session/s/prompt', { prompt: [MARKER] });
        if (net.status < 400) update({ sessionUpdate: 'user_message_chunk' });
      },
      text: (text) => update({ sessionUpdate: 'agent_message_chunk', content: { text } }),
      call: (toolCallId, toolName) =>
        update({ sessionUpdate: 'tool_call', toolCallId, status: 'in_progress', _meta: { toolName } }),
      result: (toolCallId, failed) =>
        update({ sessionUpdate: 'tool_call_update', toolCallId, status: failed ? 'failed' : 'completed' }),
      marksFailure: true,
      error: () => event('turn_error', { message: MARKER }),
      words: ['end_turn', 'refusal', 'max_tokens'],
      finish: (stopReason) => event('turn_complete', { stopReason }),
    };
  },

  mastra(net) {
    const chunk = (type: string, payload: object = {}) => net.sse({ type, runId: 'r', from: 'AGENT', payload });
    const result = (toolCallId: string, failed?: boolean, output?: object) =>
      chunk(failed ? 'tool-error' : 'tool-result', { toolCallId, result: output });
    return {
      carrier: 'feed',
      connect() {
        const { status } = net;
        net.status = 200;
        net.stream('/api/agents/a/threads/subscribe', { threadId: 's' });
        net.status = status;
      },
      prompt() {
        net.request('/api/agents/a/send-message', { threadId: 's', message: MARKER });
        if (net.status < 400) chunk('start');
      },
      readsTags: true,
      text: (text) => chunk('text-delta', { text }),
      begin: (toolCallId, toolName) => chunk('tool-call-input-streaming-start', { toolCallId, toolName }),
      call: (toolCallId, toolName) => chunk('tool-call', { toolCallId, toolName }),
      startsTogether: true,
      result,
      marksFailure: true,
      hasOutput: true,
      hosted: (toolCallId) => chunk('tool-call', { toolCallId, toolName: 'search', providerExecuted: true }),
      hostedResult: result,
      error: () => chunk('error', { error: MARKER }),
      words: ['stop', 'tripwire', 'content-filter'],
      finish: (reason) => chunk('finish', { stepResult: { reason } }),
    };
  },

  adk: (net) => ({
    carrier: 'stream',
    prompt: () => net.stream('/run_sse', { sessionId: 's', newMessage: { parts: [{ text: MARKER }] } }),
    text: (text) => net.sse({ content: { parts: [{ text }] }, partial: true }),
    call: (id, name) => net.sse({ content: { parts: [{ functionCall: { id, name } }] } }),
    result: (id, failed, output) =>
      net.sse({ content: { parts: [{ functionResponse: { id, response: failed ? { error: MARKER } : output } }] } }),
    marksFailure: true,
    hasOutput: true,
    error: () => net.sse({ errorCode: '500', errorMessage: MARKER }),
    words: ['STOP', 'SAFETY'],
    finish: (finishReason) => net.sse({ content: { parts: [] }, finishReason }),
    close() {},
  }),

  chainlit(net) {
    const emit = (name: string, data: object) => net.data(`42${JSON.stringify([name, { threadId: 's', ...data }])}`);
    const time = () => new Date(net.now).toISOString();
    const handler = { id: 'r', type: 'run', name: 'on_message' };
    return {
      carrier: 'feed',
      hasNoStatus: true,
      connect() {
        net.open('websocket', 'ws://localhost/ws/socket.io/?EIO=4');
        net.send('40{"clientType":"webapp","sessionId":"x","threadId":"s"}');
        net.data('40{"sid":"y"}');
      },
      prompt: () => (
        net.send(`42["client_message",{"output":"${MARKER}"}]`),
        emit('new_message', { ...handler, start: time() })
      ),
      text: (output) => emit('stream_start', { id: 'm', type: 'assistant_message', output }),
      call: (id, name) => emit('new_message', { id, name, type: 'tool', start: time() }),
      result: (id, isError) => emit('update_message', { id, type: 'tool', end: time(), isError }),
      marksFailure: true,
      error: () => emit('update_message', { ...handler, end: time(), isError: true }),
      finish: () => emit('update_message', { ...handler, end: time() }),
    };
  },

  claude(net) {
    const block = (fields: object) => (
      net.sse({ type: 'content_block_start', content_block: fields }),
      net.sse({ type: 'content_block_stop' })
    );
    const result = (id: string, is_error = false) => block({ type: 'tool_result', tool_use_id: id, is_error });
    return {
      carrier: 'stream',
      prompt: () => net.stream('/api/organizations/o/chat_conversations/s/completion', { prompt: MARKER }),
      text: (text) => net.sse({ type: 'content_block_delta', delta: { type: 'text_delta', text } }),
      call: (id, name) => block({ type: 'tool_use', id, name }),
      result,
      marksFailure: true,
      hosted: (id) => block({ type: 'tool_use', id, name: 'web_search' }),
      hostedResult: result,
      compact: (isOver) => net.sse({ type: 'compaction_status', status: isOver ? 'complete' : 'compacting' }),
      error: () => net.sse({ type: 'error', error: MARKER }),
      words: ['end_turn', 'refusal'],
      finish: (stop_reason) => net.sse({ type: 'message_delta', delta: { stop_reason } }),
      close: () => net.sse({ type: 'message_stop' }),
    };
  },

  chatgpt(net) {
    const add = (message: object) =>
      net.sse({ p: '', o: 'add', v: { message: { status: 'finished_successfully', ...message } } });
    const tools = new Map<string, string>();
    const call = (id: string, recipient = 'web') => (
      tools.set(id, recipient),
      add({ id, recipient, author: { role: 'assistant' } })
    );
    const result = (id: string, failed?: boolean) =>
      add({
        author: { role: 'tool', name: tools.get(id) },
        content: { content_type: failed ? 'system_error' : 'text' },
      });
    return {
      carrier: 'stream',
      prompt: () => net.stream('/backend-api/f/conversation', { conversation_id: 's', messages: [MARKER] }),
      text: (text) => add({ author: { role: 'assistant' }, content: { content_type: 'text', parts: [text] } }),
      call,
      result,
      marksFailure: true,
      hosted: call,
      hostedResult: result,
      error: () => net.sse({ error: MARKER }),
      words: ['stop', 'max_tokens'],
      finish: (type) => (net.sse({ p: '/message/metadata', v: { finish_details: { type } } }), net.sse('[DONE]')),
    };
  },

  'deepseek-chat': (net) => ({
    carrier: 'stream',
    prompt: () => net.stream('/api/v0/chat/completion', { chat_session_id: 's', prompt: MARKER }),
    text: (content) => net.sse({ p: 'response/fragments', v: [{ type: 'RESPONSE', content }] }),
    hosted: () => net.sse({ p: 'response/fragments', v: [{ type: 'SEARCH' }] }),
    hostedResult: () => net.sse({ p: 'response/fragments/-1/status', v: 'FINISHED' }),
    error: () => net.sse({ type: 'error', content: MARKER }),
    words: ['FINISHED', 'CONTENT_FILTER', 'INCOMPLETE'],
    finish: (v) => net.sse({ p: 'response/status', v }),
  }),

  librechat(net) {
    const step = (event: string, data: object) => net.sse({ event, data });
    const begun = new Set();
    const begin = (id: string, name: string) => (
      begun.add(id),
      step('on_run_step', { id, stepDetails: { tool_calls: [{ id, name, args: '' }] } })
    );
    return {
      carrier: 'stream',
      prompt: () => net.stream('/api/agents/chat/agents', { conversationId: 's', endpoint: 'agents', text: MARKER }),
      text: (text) => step('on_message_delta', { delta: text }),
      begin,
      call: (id, tool) => (
        begun.has(id) || begin(id, tool),
        step('on_run_step_delta', { id, delta: { tool_calls: [{ args: '{}' }] } })
      ),
      startsTogether: true,
      result: (id, failed) =>
        step('on_run_step_completed', {
          result: { tool_call: { id, output: failed ? 'Error processing tool' : MARKER } },
        }),
      marksFailure: true,
      compact: (isOver) => step(isOver ? 'on_summarize_complete' : 'on_summarize_start', {}),
      error: () => net.sse({ error: MARKER }, 'error'),
      finish: () => net.sse({ final: true }),
    };
  },

  'open-webui'(net) {
    const emit = (type: string, data: object) =>
      net.data(`42${JSON.stringify(['events', { chat_id: 's', message_id: 'm', data: { type, data } }])}`);
    const item = (fields: object) => emit('response:completion', { item: fields });
    return {
      carrier: 'feed',
      connect: () => (
        net.open('websocket', 'ws://localhost/ws/socket.io/?EIO=4'),
        net.data('40{"sid":"y"}'),
        net.send('42["user-join",{}]')
      ),
      prompt: () =>
        net.request('/api/chat/completions', { chat_id: 's', session_id: 'y', id: 'm', messages: [MARKER] }),
      text: (delta) => emit('response:completion', { type: 'response.output_text.delta', delta }),
      begin: (call_id, name) => item({ type: 'function_call', call_id, name, status: 'in_progress' }),
      call: (call_id, name) => item({ type: 'function_call', call_id, name, status: 'completed' }),
      startsTogether: true,
      result: (call_id, failed) =>
        item({ type: 'function_call_output', call_id, status: failed ? 'failed' : 'completed' }),
      marksFailure: true,
      error: () => emit('chat:message:error', { error: MARKER }),
      finish: () => emit('chat:completion', { done: true }),
    };
  },

  openhands(net) {
    const event = (fields: object) =>
      net.data({ id: `e${net.lines.length}`, timestamp: new Date(net.now).toISOString(), ...fields });
    const status = (value?: string) => event({ kind: 'ConversationStateUpdateEvent', key: 'execution_status', value });
    return {
      carrier: 'feed',
      hasNoStatus: true,
      connect: () => (net.open('websocket', 'ws://localhost/sockets/events/s'), status('idle')),
      prompt: () => (net.send({ role: 'user', content: MARKER }), status('running')),
      text: (content) => event({ kind: 'StreamingDeltaEvent', content }),
      call: (tool_call_id, tool_name) => event({ kind: 'ActionEvent', tool_call_id, tool_name }),
      result: (tool_call_id, is_error) => event({ kind: 'ObservationEvent', tool_call_id, observation: { is_error } }),
      marksFailure: true,
      compact: (isOver) => event({ kind: isOver ? 'Condensation' : 'CondensationRequest' }),
      words: ['finished', 'stuck', 'error'],
      finish: status,
    };
  },
};
