import { MARKER, type Wires } from './wire.ts';

export const CODING_AGENTS: Wires = {
  'opencode-2'(net) {
    const say = (type: string, data: object = {}) =>
      net.sse({ id: `evt_${net.now}`, created: net.now, type, data: { sessionID: 'ses_a', ...data } });
    return {
      carrier: 'feed',
      connect: () => (net.stream('/api/event'), net.sse({ type: 'server.connected', data: {} })),
      prompt() {
        net.request('/api/session/ses_a/prompt', { text: MARKER });
        if (net.status < 400) say('session.execution.started');
      },
      text: (delta) => say('session.text.delta', { delta }),
      begin: (id, name) => say('session.tool.input.started', { id, name }),
      call: (id, name) => (say('session.tool.input.started', { id, name }), say('session.tool.called', { id })),
      result: (id, failed) =>
        failed ? say('session.tool.failed', { id, error: { message: MARKER } }) : say('session.tool.success', { id }),
      marksFailure: true,
      compact: (isOver) => say(isOver ? 'session.compaction.ended' : 'session.compaction.started'),
      error: () => say('session.execution.failed', { error: { message: MARKER } }),
      words: ['stop', 'content-filter', 'length'],
      finish(finish) {
        say('session.step.ended', { finish });
        say('session.execution.succeeded');
      },
    };
  },

  kimi(net) {
    const timestamp = () => new Date(net.now).toISOString();
    const change = (...ops: object[]) =>
      net.data({
        type: 'transcript.ops',
        session_id: 'session_a',
        timestamp: timestamp(),
        payload: { agent_id: 'main', ops },
      });
    const turn = (state?: string) =>
      change({
        op: 'turn.upsert',
        turn: { turnId: 't0', triggerPromptId: 'p', state, startedAt: timestamp(), endedAt: timestamp() },
      });
    const frame = (fields: object) => change({ op: 'frame.upsert', turnId: 't0', frame: fields });
    return {
      carrier: 'feed',
      connect: () => (
        net.open('websocket', 'ws://localhost/api/v1/ws'),
        net.data({ type: 'server_hello', payload: { ws_connection_id: 'c' } })
      ),
      prompt() {
        net.request('/api/v1/sessions/session_a/prompts', { content: MARKER }, { code: 0 });
        if (net.status < 400) turn('running');
      },
      text(text) {
        frame({ kind: 'text', role: 'assistant', frameId: 'f' });
        change({ op: 'append', target: { turnId: 't0', frameId: 'f' }, text });
      },
      begin: (toolCallId, name) => frame({ kind: 'tool', toolCallId, name, state: 'running' }),
      call: (toolCallId, name) => frame({ kind: 'tool', toolCallId, name, state: 'running', input: MARKER }),
      result: (toolCallId, failed) => frame({ kind: 'tool', toolCallId, state: failed ? 'error' : 'done' }),
      marksFailure: true,
      compact: (isOver) =>
        change({
          op: 'marker.upsert',
          item: { marker: 'compaction', payload: { phase: isOver ? 'completed' : 'started' } },
        }),
      words: ['completed', 'failed'],
      finish: turn,
    };
  },
};
