import { MARKER, type Wires } from '../wire.ts';

export const FRONT_ENDS: Wires = {
  't3-code'(net) {
    let thread: object = { id: 's', status: 'idle' };
    let request = '';
    const chunk = (value: object) => net.data({ _tag: 'Chunk', requestId: '0', values: [value] });
    const update = (fields: object) => chunk({ kind: 'thread.updated', thread: (thread = { ...thread, ...fields }) });
    const item = (payload: object) => chunk({ event: { type: 'turn-item.updated', threadId: 's', payload } });
    const command = (type: string, more = {}) =>
      net.send({ _tag: 'Request', id: '1', payload: { type, threadId: 's', ...more } });
    const call = (id: string, toolName: string) => item({ id, type: 'dynamic_tool', toolName, status: 'running' });
    const finish = (status?: string) => update({ status, activeRunId: null, pendingRuntimeRequest: null });
    return {
      carrier: 'feed',
      hasNoStatus: true,
      // The summaries come by HTTP, and the socket carries on from them.
      connect() {
        net.request('/api/orchestration/shell', undefined, { threads: [thread], archivedThreads: [] });
        net.open('websocket', 'ws://localhost/ws?orchestrationProtocol=2');
        net.send({ _tag: 'Request', id: 't', tag: 'orchestration.subscribeThread', payload: { threadId: 's' } });
      },
      prompt: () => command('message.dispatch', { text: MARKER }),
      start(run = `r${net.next()}`) {
        update({ status: 'running', latestRunId: run, activeRunId: run });
      },
      reason: () => item({ type: 'reasoning', streaming: true, text: MARKER }),
      text: (text) => item({ type: 'assistant_message', streaming: true, text }),
      compact: (isOver) => item({ type: 'compaction', status: isOver ? 'completed' : 'running' }),
      call,
      result: (id, failed) => item({ id, type: 'dynamic_tool', status: failed ? 'failed' : 'completed' }),
      marksFailure: true,
      oneCallAtATime: true,
      ask: (id, tool) => (call(id, tool), update({ pendingRuntimeRequest: { id: (request = `q${net.next()}`) } })),
      answer(id, isGranted) {
        command('runtime-request.respond', { requestId: request, decision: isGranted ? 'accept' : 'decline' });
        update({ pendingRuntimeRequest: null });
        if (!isGranted) item({ id, type: 'dynamic_tool', status: 'failed' });
      },
      error: () => finish('failed'),
      stop: () => (command('run.interrupt'), finish('interrupted')),
      words: ['completed', 'failed'],
      finish,
    };
  },

  paseo(net) {
    let agent: object = { id: 's', status: 'idle' };
    const say = (type: string, payload: object) => net.data({ type: 'session', message: { type, payload } });
    const send = (type: string, more = {}) => net.send({ type: 'session', message: { type, agentId: 's', ...more } });
    const update = (fields: object) => say('agent_update', { agent: (agent = { ...agent, ...fields }) });
    const item = (item: object) => say('agent_stream', { agentId: 's', event: { type: 'timeline', item } });
    const asks = new Map<string, { id: string; name: string; metadata: object }>();
    const end = (status?: string) => (asks.clear(), update({ status, pendingPermissions: [] }));
    return {
      hasNoStatus: true,
      carrier: 'feed',
      connect() {
        net.open('websocket', 'ws://localhost/ws');
        send('fetch_agents_request');
        send('agent.timeline.set_subscription.request', { agentIds: ['s'] });
        say('fetch_agents_response', { entries: [{ agent }] });
      },
      prompt: () => send('send_agent_message_request', { text: MARKER }),
      start: () => update({ status: 'running', activeTurn: { startedAt: `r${net.next()}` } }),
      reason: () => item({ type: 'reasoning', text: MARKER }),
      text: (text) => item({ type: 'assistant_message', text }),
      compact: (isOver) => item({ type: 'compaction', status: isOver ? 'completed' : 'loading' }),
      call: (callId, name) => item({ type: 'tool_call', callId, name, status: 'running', detail: MARKER }),
      result: (callId, failed) => item({ type: 'tool_call', callId, status: failed ? 'failed' : 'completed' }),
      isAlwaysBound: true,
      marksFailure: true,
      ask(callId, name) {
        item({ type: 'tool_call', callId, name, status: 'running' });
        asks.set(callId, { id: `q${net.next()}`, name, metadata: { toolUseId: callId } });
        update({ pendingPermissions: [...asks.values()] });
      },
      answer(id, isGranted) {
        const resolution = { behavior: isGranted ? 'allow' : 'deny' };
        say('agent_permission_resolved', { agentId: 's', requestId: asks.get(id)!.id, resolution });
        asks.delete(id);
        if (!isGranted) item({ type: 'tool_call', callId: id, status: 'failed' });
        update({ pendingPermissions: [...asks.values()] });
      },
      stop: () => (send('cancel_agent_request'), end('idle')),
      error: () => end('error'),
      finish: end,
      words: ['idle', 'error'],
    };
  },

  // A run with an agent. A plain chat is in the traces.
  anythingllm(net) {
    const stream = (type: string, content: string, uuid = 'm') =>
      net.data({ type: 'reportStreamEvent', content: { type, uuid, content } });
    return {
      carrier: 'feed',
      opensForEachRun: true,
      prompt: () => net.stream('/api/workspace/w/thread/s/stream-chat', { message: MARKER }),
      start() {
        net.sse({ type: 'agentInitWebsocketConnection', websocketUUID: 'i' });
        net.line('close');
        net.open('websocket', 'ws://localhost/api/agent-invocation/i');
      },
      text: (text) => stream('textResponseChunk', text),
      readsTags: true,
      // Only the model's next token tells of a result.
      step: () => stream('textResponseChunk', ''),
      call: (_, tool) => stream('toolCallInvocation', `Assembling Tool Call: ${tool}({})`, `${net.next()}:call`),
      oneCallAtATime: true,
      result() {},
      isAlwaysBound: true,
      error: () => net.data({ type: 'wssFailure', content: MARKER }),
      finish: () => net.data({ type: 'WAITING_ON_INPUT', question: MARKER }),
    };
  },
};
