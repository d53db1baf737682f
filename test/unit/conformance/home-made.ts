import { MARKER, type Wires } from './wire.ts';

export const HOME_MADE: Wires = {
  announce(net) {
    const say = (detail: object) => net.data({ ...detail, prompt: MARKER });
    return {
      carrier: 'none',
      hasNoStatus: true,
      prompt: () => (net.open('event', 'http://localhost/', 'waitlight'), say({ state: 'waiting' })),
      text: () => say({ state: 'output' }),
      call: (id, tool) => say({ state: 'tool', id, tool }),
      result: (id, failed) => say({ state: 'waiting', id, outcome: failed ? 'failed' : 'ok' }),
      marksFailure: true,
      compact: (isOver) => say({ state: isOver ? 'waiting' : 'compaction' }),
      error: () => say({ state: 'idle', outcome: 'failed' }),
      finish: () => say({ state: 'idle' }),
    };
  },

  'status-board'(net) {
    const show = (state: string, tool_name: string | null = null) =>
      net.request(`/current?session=${MARKER}`, undefined, { state, tool_name, since: net.now / 1000 });
    return {
      carrier: 'none',
      hasNoStatus: true,
      prompt: () => show('reasoning'),
      text: () => show('output'),
      call: (_, tool) => show('tool', tool),
      result: () => show('reasoning'),
      finish: () => show('idle'),
    };
  },

  voice(net) {
    const tools = new Map<string, string>();
    return {
      carrier: 'none',
      hasNoStatus: true,
      prompt: () => net.open('datachannel', 'http://localhost/', 'data'),
      call: (id, tool) => net.data({ tool: tools.set(id, tool).get(id), status: 'started' }),
      result: (id, failed) => net.data({ tool: tools.get(id), status: failed ? 'failed' : 'done', result: MARKER }),
      marksFailure: true,
      finish() {},
    };
  },

  'step-stream': (net) => ({
    carrier: 'stream',
    hasNoStatus: true,
    prompt: () => net.stream('/agent', { session: MARKER, prompt: MARKER }),
    call: (id, tool) => (
      net.sse({ type: 'proposed', id, tool, args: MARKER }),
      net.sse({ type: 'checked', id, decision: 'allowed' })
    ),
    result: (id, failed) => net.sse({ type: 'run', id, ok: !failed, ms: 1000, output: MARKER }),
    marksFailure: true,
    finish: () => net.sse({ type: 'done', answer: MARKER }),
  }),

  'polled-trace'(net) {
    const trace: Record<string, object> = {};
    return {
      carrier: 'none',
      hasNoStatus: true,
      prompt: () => net.request('/ask', { session_id: MARKER, prompt: MARKER }, { job_id: 'j1', status: 'queued' }),
      call: (id, tool) => void (trace[id] = { tool, ms: 1000, input: MARKER }),
      result: (id, failed) => void Object.assign(trace[id]!, { ok: !failed }),
      marksFailure: true,
      finish: () => net.request('/jobs/j1', undefined, { status: 'done', answer: MARKER, trace: Object.values(trace) }),
    };
  },
};
