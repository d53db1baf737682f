import { MARKER, NO_COUNTS, sum, type Wires } from '../wire.ts';

export const CHATS: Wires = {
  librechat(net) {
    const event = (name: string, data: object) => net.sse({ event: name, data });
    const steps = new Map<string, string>();
    let [runId, actionId, seq] = ['', '', 0];
    function step(stepDetails: object) {
      const id = `step_${net.next()}`;
      event('on_run_step', { id, stepDetails, status: 'in_progress', runId });
      return id;
    }
    const begin = (id: string, name: string) => steps.set(id, step({ tool_calls: [{ id, name, args: {} }] }));
    const command = (action: string, body = {}) =>
      net.request(
        `/api/agents/chat/${action}`,
        { conversationId: 's', endpoint: 'agents', ...body },
        { streamId: 's' },
      );
    function result(id: string, failed: boolean) {
      const tool_call = { id, output: failed ? 'Error processing tool' : MARKER };
      event('on_run_step_completed', { result: { id: steps.get(id), tool_call } });
      steps.delete(id);
    }
    const end = (data: object, name?: string) => (net.sse(data, name), net.line('close'));
    return {
      // The page can leave a run's stream, and the run goes on.
      carrier: 'feed',
      opensForEachRun: true,
      prompt: () => command('agents', { text: MARKER }),
      start() {
        [runId, seq] = [`r${net.next()}`, 0];
        net.stream('/api/agents/chat/stream/s');
        net.sse({ created: true, message: { conversationId: 's', text: MARKER } });
      },
      compact: (isOver) => event(isOver ? 'on_summarize_complete' : 'on_summarize_start', {}),
      reason: () => event('on_reasoning_delta', { delta: MARKER }),
      text: (text) => (step({ type: 'message_creation' }), event('on_message_delta', { delta: text })),
      novelties: [(name) => event(name, {})],
      usage: ({ input, cached, output }) =>
        event('on_token_usage', {
          input_tokens: input,
          output_tokens: output,
          input_token_details: { cache_read: cached },
          runId,
          seq: ++seq,
        }),
      uncounted: ['reasoning'],
      begin,
      call(id, tool) {
        if (!steps.has(id)) begin(id, tool);
        event('on_run_step_delta', { id: steps.get(id), delta: { tool_calls: [{ args: '{}' }] } });
      },
      startsTogether: true,
      result,
      marksFailure: true,
      holds: 'batch',
      isAlwaysBound: true,
      ask(tool_call_id, name) {
        const payload = { type: 'tool_approval', action_requests: [{ tool_call_id, name }] };
        event('on_pending_action', { actionId: (actionId = `a${net.next()}`), payload });
      },
      answer(tool_call_id, isGranted) {
        command('resume', { actionId, decisions: [{ tool_call_id, decision: isGranted ? 'approve' : 'reject' }] });
        seq = 0;
        if (!isGranted) result(tool_call_id, true);
      },
      error: () => end({ error: MARKER }, 'error'),
      stop: () => (command('abort'), end({ final: true, aborted: true })),
      abort: () => end({ final: true, aborted: true }),
      finish: () => end({ final: true }),
    };
  },

  'open-webui'(net) {
    let [id, counts, ack] = ['', NO_COUNTS, ''];
    const emit = (type: string, data: object, ack = '') =>
      net.data(`42${ack}${JSON.stringify(['events', { chat_id: 's', message_id: id, data: { type, data } }])}`);
    const item = (fields: object) => emit('response:completion', { item: fields });
    function request() {
      net.request('/api/chat/completions', { chat_id: 's', session_id: 'y', id, messages: [MARKER] });
      counts = NO_COUNTS;
    }
    const ask = (type: string) => emit(type, { message: MARKER }, (ack = `${net.next()}`));
    const answer = (value: unknown) => net.send(`43${ack}${JSON.stringify([value])}`);
    const result = (call_id: string, failed: boolean) =>
      item({ type: 'function_call_output', call_id, status: failed ? 'failed' : 'completed' });
    return {
      carrier: 'feed',
      connect() {
        net.open('websocket', 'ws://localhost/ws/socket.io/?EIO=4');
        net.data('40{"sid":"y"}');
        net.send('42["user-join",{}]');
      },
      prompt: () => ((id = `m${net.next()}`), request()),
      start: () => emit('chat:active', { active: true }),
      resume: request,
      compact: (done) => emit('context_compaction', { done }),
      reason: () => emit('response:completion', { type: 'response.reasoning_text.delta', delta: MARKER }),
      text: (delta) => emit('response:completion', { type: 'response.output_text.delta', delta }),
      novelties: [(type) => emit(type, {}), (type) => item({ type })],
      usage: (more) => (counts = sum(counts, more)),
      uncounted: ['cached', 'reasoning'],
      begin: (call_id, name) => item({ type: 'function_call', call_id, name, status: 'in_progress' }),
      call: (call_id, name) => item({ type: 'function_call', call_id, name, status: 'completed' }),
      startsTogether: true,
      result,
      marksFailure: true,
      holds: 'batch',
      ask: () => ask('confirmation'),
      answer: (call, isGranted) => (answer(isGranted), isGranted || result(call, false)),
      question: () => ask('input'),
      reply: () => answer(MARKER),
      error: () => emit('chat:message:error', { error: MARKER }),
      stop: () => (net.request('/api/tasks/chat/s/stop', {}), emit('chat:tasks:cancel', {})),
      abort: () => emit('chat:tasks:cancel', {}),
      finish: () =>
        emit('chat:completion', { done: true, usage: { input_tokens: counts.input, output_tokens: counts.output } }),
    };
  },

  'llama-cpp'(net) {
    const messages: object[] = [];
    let [tool, isOpen] = ['', false];
    function request() {
      net.stream('/v1/chat/completions', { messages, stream: true, tools: [{}], reasoning_format: 'auto' });
      isOpen = true;
    }
    const chunk = (delta: object, finish_reason?: string) => net.sse({ choices: [{ delta, finish_reason }] });
    function endReply(allowed: string[]) {
      net.line('storage', { key: 'LlamaUi.alwaysAllowedTools', value: JSON.stringify(allowed) });
      chunk({}, 'tool_calls');
      net.sse('[DONE]');
      net.line('close');
      isOpen = false;
    }
    const execute = () => net.stream('/tools', { tool, params: {} }, 'application/json');
    const note = (tool_call_id: string, content: string) =>
      messages.push({ role: 'assistant' }, { role: 'tool', tool_call_id, content });
    return {
      carrier: 'stream',
      connect: () => net.line('navigate', { url: 'http://localhost/#/chat/s' }),
      prompt: () => (messages.push({ role: 'assistant' }, { role: 'user', content: MARKER }), request()),
      step: () => isOpen || request(),
      reason: () => chunk({ reasoning_content: MARKER }),
      text: (content) => chunk({ content }),
      readsTags: true,
      usage: ({ input, cached, output }) =>
        net.sse({ choices: [], timings: { cache_n: cached, prompt_n: input - cached, predicted_n: output } }),
      uncounted: ['reasoning'],
      begin: (id, name) => chunk({ tool_calls: [{ index: 0, id, function: { name: (tool = name), arguments: '{' } }] }),
      call: () => chunk({ tool_calls: [{ index: 0, function: { arguments: '}' } }] }),
      oneCallAtATime: true,
      runsCutCalls: true,
      handOver: () => (endReply([`builtin:${tool}`]), execute()),
      result(id, failed) {
        net.data(failed ? { error: MARKER } : { plain_text_response: MARKER });
        net.line('close');
        note(id, MARKER);
      },
      marksFailure: true,
      ask: () => endReply([]),
      answer: (id, isGranted) => (isGranted ? execute() : note(id, 'Tool execution was denied by the user.')),
      error: () => net.sse({ error: { message: MARKER } }),
      words: ['stop', 'length'],
      finish: (word) => (chunk({}, word), net.sse('[DONE]')),
    };
  },
};
