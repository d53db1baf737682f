import { MARKER, type Wires } from '../wire.ts';

export const CLOUDCLI_AND_A2A: Wires = {
  cloudcli(net) {
    let [seq, requestId] = [0, ''];
    const say = (kind: string, fields: object = {}) =>
      net.data({ kind, sessionId: 's', provider: 'claude', seq: ++seq, timestamp: new Date(net.now), ...fields });
    return {
      carrier: 'feed',
      hasNoStatus: true,
      connect() {
        net.request('/api/providers/sessions/running', undefined);
        net.open('websocket', 'ws://localhost/ws');
        net.data({ kind: 'loading_progress' });
      },
      prompt() {
        seq = 0;
        net.send({ type: 'chat.send', sessionId: 's', content: MARKER, options: { toolsSettings: {} } });
      },
      reason: () => say('thinking', { content: MARKER }),
      text: (content) => say('text', { content }),
      standIns: { reasoning: 'waiting', output: 'waiting' },
      timesOnlyCalls: true,
      call: (toolId, toolName) => say('tool_use', { toolId, toolName, toolInput: toolId }),
      result: (toolId, isError) => say('tool_result', { toolId, isError, content: MARKER }),
      marksFailure: true,
      holds: 'batch',
      ask: (input, toolName) =>
        say('permission_request', { requestId: (requestId = `r${net.next()}`), toolName, input }),
      answer(toolId, allow) {
        net.send({ type: 'chat.permission-response', requestId, allow });
        say('permission_resolved', { requestId });
        if (!allow) say('tool_result', { toolId, isError: true, content: 'User denied tool use' });
      },
      stop: () => (net.send({ type: 'chat.abort', sessionId: 's' }), say('complete', { exitCode: 0, aborted: true })),
      error: () => (say('error', { content: MARKER }), say('complete', { exitCode: 1 })),
      finish: () => say('complete', { exitCode: 0 }),
    };
  },

  a2a(net) {
    let taskId = '';
    const say = (kind: string, fields: object) =>
      net.sse({ jsonrpc: '2.0', id: 1, result: { [kind]: { contextId: 's', taskId, ...fields } } });
    return {
      carrier: 'stream',
      prompt() {
        const message = { messageId: 'm', contextId: 's', role: 'ROLE_USER', parts: [{ text: MARKER }] };
        net.stream('/a2a', { jsonrpc: '2.0', id: 1, method: 'SendStreamingMessage', params: { message } });
        taskId = `t${net.next()}`;
        if (net.status < 400) say('task', { id: taskId, status: { state: 'TASK_STATE_SUBMITTED' } });
      },
      text: (text) => say('artifactUpdate', { artifact: { parts: [{ text }] } }),
      readsTags: true,
      error: () => net.sse({ jsonrpc: '2.0', id: 1, error: { code: -32603, message: MARKER } }, 'error'),
      words: ['COMPLETED', 'FAILED', 'REJECTED'],
      finish: (word) => say('statusUpdate', { status: { state: `TASK_STATE_${word}` } }),
    };
  },
};
