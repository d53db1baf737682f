import { MARKER, type Wires } from '../wire.ts';

export const HOME_MADE: Wires = {
  announce(net) {
    const say = (detail: object) => net.data({ ...detail, prompt: MARKER });
    const tools = new Map<string, string>();
    const call = (id: string) => say({ state: 'tool', id, tool: tools.get(id) });
    return {
      carrier: 'none',
      hasNoStatus: true,
      connect: () => net.open('event', 'http://localhost/', 'waitlight'),
      prompt: () => say({ state: 'waiting' }),
      step: () => say({ state: 'waiting' }),
      retry: () => say({ state: 'retry' }),
      compact: (isOver) => say({ state: isOver ? 'waiting' : 'compaction' }),
      reason: () => say({ state: 'reasoning' }),
      text: () => say({ state: 'output' }),
      begin: (id, tool) => say({ state: 'call', id, tool }),
      call: (id, tool) => (tools.set(id, tool), call(id)),
      result: (id, failed) => say({ id, outcome: failed ? 'error' : 'ok' }),
      marksFailure: true,
      endsCalls: true,
      ask: (id, tool) => say({ state: 'approval', id, tool }),
      answer: (id, isGranted) => (isGranted ? call(id) : say({ id, outcome: 'denied' })),
      error: () => say({ state: 'idle', outcome: 'failed' }),
      stop: () => say({ state: 'idle', outcome: 'stopped' }),
      finish: () => say({ state: 'idle' }),
    };
  },

  'status-board'(net) {
    const show = (state: string, tool_name: string | null = null) =>
      net.request(`/current?session=${MARKER}`, undefined, { state, tool_name, since: net.now / 1000 });
    return {
      carrier: 'none',
      hasNoStatus: true,
      standIns: { waiting: 'reasoning' },
      connect: () => show('idle'),
      prompt: () => show('reasoning'),
      reason() {},
      text: () => show('output'),
      call: (_, tool) => show('tool', tool),
      oneCallAtATime: true,
      endsCalls: true,
      result: () => show('reasoning'),
      finish: () => show('idle'),
    };
  },

  voice(net) {
    const tools = new Map<string, string>();
    return {
      carrier: 'none',
      hasNoStatus: true,
      onlyCalls: 'live',
      ids: 'none',
      connect: () => net.open('datachannel', 'http://localhost/', 'data'),
      prompt() {},
      call: (id, tool) => net.data({ tool: tools.set(id, tool).get(id), status: 'started' }),
      result: (id, failed) => net.data({ tool: tools.get(id), status: failed ? 'failed' : 'done', result: MARKER }),
      marksFailure: true,
      endsCalls: true,
      finish() {},
    };
  },

  'step-stream'(net) {
    const starts = new Map<string, number>();
    const request = (session = MARKER) => net.stream('/agent', { session, prompt: MARKER });
    const begin = (id: string, tool: string) => net.sse({ type: 'proposed', id, tool, args: MARKER });
    const check = (id: string, decision: string) => (starts.set(id, net.t), net.sse({ type: 'checked', id, decision }));
    const finish = () => net.sse({ type: 'done', answer: MARKER });
    return {
      carrier: 'stream',
      hasNoStatus: true,
      // A page's first run shows only from its first call, so there has been one.
      connect: () => (request('earlier'), begin('e', 'search'), check('e', 'refused'), finish(), net.line('close')),
      prompt: () => request(),
      begin,
      call: (id) => check(id, 'allowed'),
      result: (id, failed) => net.sse({ type: 'run', id, ok: !failed, ms: net.t - starts.get(id)!, output: MARKER }),
      marksFailure: true,
      ask: (id) => check(id, 'approval_required'),
      answer: (id, isGranted) => check(id, isGranted ? 'allowed' : 'refused'),
      finish,
    };
  },

  'polled-trace'(net) {
    const trace: object[] = [];
    const calls = new Map<string, { tool: string; t: number }>();
    let job = '';
    const ask = (session_id: string) =>
      net.request('/ask', { session_id, prompt: MARKER }, { job_id: (job = `j${net.next()}`), status: 'queued' });
    const finish = () =>
      net.request(`/jobs/${job}`, undefined, { status: 'done', answer: MARKER, trace: trace.splice(0) });
    return {
      carrier: 'none',
      hasNoStatus: true,
      onlyCalls: 'afterwards',
      // A page's first prompt is known for one only by its reply, so there has been one.
      connect: () => (ask('earlier'), trace.push({ tool: 'search', ms: 0, ok: true }), finish()),
      prompt: () => ask(MARKER),
      call: (id, tool) => calls.set(id, { tool, t: net.t }),
      result: (id, failed) =>
        trace.push({ tool: calls.get(id)!.tool, ms: net.t - calls.get(id)!.t, ok: !failed, input: MARKER }),
      marksFailure: true,
      endsCalls: true,
      finish,
    };
  },
};
