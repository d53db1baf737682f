import { geminiUsage, MARKER, NO_COUNTS, sdkUsage, sum, type Counts, type Wires } from '../wire.ts';

export const FRAMEWORKS: Wires = {
  mastra(net) {
    /** The chunks of the run that is open, with which a subscription begins. */
    let chunks: object[] = [];
    let [runId, total] = ['', NO_COUNTS];
    let counts: Counts | undefined;
    const chunk = (type: string, payload: object = {}) =>
      net.sse(chunks[chunks.push({ type, runId, from: 'AGENT', payload }) - 1]!);
    const command = (route: string, body = {}) => net.request(`/api/agents/a/${route}`, { threadId: 's', ...body });
    const result = (toolCallId: string, failed?: boolean, output?: object) =>
      chunk(failed ? 'tool-error' : 'tool-result', { toolCallId, result: output });
    function endStep() {
      if (counts) chunk('step-finish', { output: { usage: sdkUsage(counts) } });
      counts = undefined;
    }
    const end = (type: string, payload = {}) => (endStep(), chunk(type, payload), (chunks = []));
    return {
      carrier: 'feed',
      connect() {
        const { status } = net;
        net.status = 200;
        net.stream('/api/agents/a/threads/subscribe', { threadId: 's' });
        net.status = status;
        for (const each of chunks) net.sse(each);
      },
      isShared: true,
      catchUp() {},
      prompt: () => command('send-message', { message: MARKER }),
      whileBusy: 'queues',
      start: () => (([runId, total] = [`r${net.next()}`, NO_COUNTS]), chunk('start')),
      startsAlone: true,
      step: () => (endStep(), chunk('step-start', { modelId: 'm' })),
      reason: () => chunk('reasoning-delta', { text: MARKER }),
      readsTags: true,
      text: (text) => chunk('text-delta', { text }),
      novelties: [chunk],
      usage: (more) => (total = sum(total, (counts = more))),
      begin: (toolCallId, toolName) => chunk('tool-call-input-streaming-start', { toolCallId, toolName }),
      call: (toolCallId, toolName) => chunk('tool-call', { toolCallId, toolName }),
      startsTogether: true,
      result,
      marksFailure: true,
      hasOutput: true,
      holds: 'batch',
      hosted: (toolCallId, toolName) => chunk('tool-call', { toolCallId, toolName, providerExecuted: true }),
      hostedResult: result,
      ask: (toolCallId, toolName) => chunk('tool-call-approval', { toolCallId, toolName }),
      answer(toolCallId, approved) {
        command('send-tool-approval', { toolCallId, approved });
        chunk('start');
        chunk('tool-call-resumed', { toolCallId, kind: 'approval' });
        if (!approved) chunk('tool-output-denied', { toolCallId });
      },
      error: () => end('error', { error: MARKER }),
      stop: () => (command('threads/abort'), end('abort')),
      abort: () => end('abort'),
      words: ['stop', 'tripwire', 'content-filter'],
      finish: (reason) => end('finish', { stepResult: { reason }, output: { usage: sdkUsage(total) } }),
    };
  },

  adk(net) {
    const request = (part: object) => net.stream('/run_sse', { sessionId: 's', newMessage: { parts: [part] } });
    const event = (parts: object[], more = {}) => net.sse({ content: { parts }, ...more });
    /** A step's calls and counts come in one event. */
    let calls: object[] = [];
    let usageMetadata: object | undefined;
    let asked: string;
    function whole(finishReason?: string) {
      event(calls.splice(0), { finishReason, usageMetadata });
      usageMetadata = undefined;
    }
    const result = (id: string, failed: boolean, output: object, more = {}) =>
      event([{ functionResponse: { id, response: failed ? { error: MARKER } : output } }], more);
    return {
      carrier: 'stream',
      whileBusy: 'overlaps',
      prompt: () => request({ text: MARKER }),
      reason: () => event([{ text: MARKER, thought: true }], { partial: true }),
      text: (text) => event([{ text }], { partial: true }),
      readsTags: true,
      novelties: [(field) => event([{ [field]: {} }])],
      usage: (counts) => ((usageMetadata = geminiUsage(counts)), calls.length > 0 && whole('STOP')),
      call: (id, name) => calls.push({ functionCall: { id, name } }),
      result,
      marksFailure: true,
      hasOutput: true,
      holds: 'batch',
      // A stream that closes between a call and its response was cut.
      endsCalls: true,
      ask(id, name) {
        const args = { originalFunctionCall: { id, name } };
        asked = `adk-${net.next()}`;
        event([{ functionCall: { id: asked, name: 'adk_request_confirmation', args } }], {
          longRunningToolIds: [asked],
        });
        result(id, true, {}, { actions: { requestedToolConfirmations: { [id]: {} } } });
        net.line('close');
      },
      answer(id, confirmed) {
        request({ functionResponse: { id: asked, name: 'adk_request_confirmation', response: { confirmed } } });
        if (!confirmed) result(id, true, {});
      },
      error: () => net.sse({ errorCode: '500', errorMessage: MARKER }),
      words: ['STOP', 'SAFETY'],
      finish: whole,
    };
  },

  chainlit(net) {
    const emit = (name: string, data: object, ack = '') =>
      net.data(`42${ack}${JSON.stringify([name, { threadId: 's', ...data }])}`);
    const time = () => new Date(net.now).toISOString();
    const steps = new Map<string, object>();
    let writing: { id: string; type: string } | undefined;
    let ack = '';
    const begin = (id: string, fields: object) =>
      emit('new_message', steps.set(id, { id, ...fields, start: time() }).get(id)!);
    const end = (id: string, isError = false) => emit('update_message', { ...steps.get(id), end: time(), isError });
    function write(type: string, name: string, token: string) {
      if (writing?.type === type) return net.data(`42${JSON.stringify(['stream_token', { id: writing.id, token }])}`);
      emit('stream_start', { ...(writing = { id: `m${net.next()}`, type }), name, output: token });
    }
    const ask = (parentId: string, type: string) =>
      emit('ask', { msg: { id: `a${net.next()}`, parentId }, spec: { type } }, (ack = `${net.next()}`));
    const answer = (value: object) => net.send(`43${ack}${JSON.stringify([value])}`);
    let handler = '';
    return {
      carrier: 'feed',
      hasNoStatus: true,
      connect() {
        net.open('websocket', 'ws://localhost/ws/socket.io/?EIO=4');
        net.send('40{"clientType":"webapp","sessionId":"x","threadId":"s"}');
        net.data('40{"sid":"y"}');
      },
      prompt: () => net.send(`42["client_message",{"output":"${MARKER}"}]`),
      start: () => begin((handler = `r${net.next()}`), { type: 'run', name: 'on_message' }),
      step: () => (writing = undefined),
      reason: () => write('undefined', 'Thinking', MARKER),
      text: (text) => write('assistant_message', 'Assistant', text),
      novelties: [(type) => emit(`${type}_message`, {})],
      ids: 'unique',
      timesOnlyCalls: true,
      call: (id, name) => begin(id, { name, type: 'tool' }),
      result: end,
      marksFailure: true,
      ask: (id) => ask(id, 'action'),
      answer: (id, isGranted) => (answer({ name: isGranted ? 'approve' : 'deny' }), isGranted || end(id)),
      question: (id) => ask(id, 'text'),
      reply: () => answer({ output: MARKER }),
      error: () => end(handler, true),
      stop: () => (net.send('42["stop"]'), end(handler, true)),
      finish: () => end(handler),
    };
  },

  n8n(net) {
    const request = (path: string, body: object) => net.stream(`/rest/projects/p/agents/v2/a/chat${path}`, body);
    /** Results come together, after the last call's end. */
    const results: object[] = [];
    const tools = new Map<string, string>();
    let [runId, executing] = ['', 0];
    const start = (toolCallId: string) =>
      net.sse({ type: 'tool-execution-start', toolCallId, toolName: tools.get(toolCallId), startTime: net.now });
    function result(toolCallId: string, isError: boolean, output: object) {
      net.sse({ type: 'tool-execution-end', toolCallId, isError, endTime: net.now });
      results.push({ type: 'tool-result', toolCallId, isError, output });
      if (--executing === 0) for (const each of results.splice(0)) net.sse(each);
    }
    return {
      carrier: 'stream',
      prompt: () => (
        ([runId, executing] = [`run_${net.next()}`, 0]),
        results.splice(0),
        request('', { sessionId: 's', message: MARKER })
      ),
      step: () => net.sse({ type: 'start-step' }),
      reason: () => net.sse({ type: 'reasoning-delta', delta: MARKER }),
      text: (delta) => net.sse({ type: 'text-delta', delta }),
      readsTags: true,
      novelties: [(type) => net.sse({ type })],
      begin: (toolCallId, toolName) => net.sse({ type: 'tool-input-start', toolCallId, toolName }),
      timesOnlyCalls: true,
      call: (id, tool) => (tools.set(id, tool), executing++, start(id)),
      result,
      marksFailure: true,
      ask(toolCallId, toolName) {
        net.sse({ type: 'tool-call-suspended', payload: { toolCallId, runId, toolName, input: { type: 'approval' } } });
        net.line('close');
      },
      answer(toolCallId, approved) {
        request('/resume', { runId, toolCallId, resumeData: { approved } });
        start(toolCallId);
        if (!approved) result(toolCallId, false, { declined: true });
      },
      error: () => net.sse({ type: 'error', message: MARKER }),
      finish: () => net.sse({ type: 'done' }),
    };
  },

  flowise(net) {
    const say = (event: string, data: unknown) => net.sse({ event, data });
    const request = (body: object) => net.stream('/api/v1/prediction/f', { chatId: 's', question: MARKER, ...body });
    const called = (tool: string) => say('calledTools', [{ tool, toolInput: MARKER }]);
    return {
      carrier: 'stream',
      prompt: () => request({}),
      // The model's first chunk has no text, and is all that tells of a result.
      step: () => say('token', ''),
      reason: () => say('thinking', MARKER),
      text: (text) => say('token', text),
      readsTags: true,
      novelties: [(event) => say(event, '')],
      call: (_, tool) => called(tool),
      oneCallAtATime: true,
      result() {},
      isAlwaysBound: true,
      ask(_, tool) {
        say('token', `\nAttempting to use tool:\n${MARKER}`);
        called(tool);
        say('action', { id: `a${net.next()}` });
        say('end', '[DONE]');
        net.line('close');
      },
      answer: (_, isGranted) => request({ humanInput: { type: isGranted ? 'proceed' : 'reject' } }),
      error: () => say('error', MARKER),
      stop: () => (net.request('/api/v1/chatmessage/abort/f/s', {}), say('error', MARKER), net.line('close')),
      finish: () => say('end', '[DONE]'),
    };
  },
};
