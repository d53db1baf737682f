import { opencodeEvents } from '../../../support/opencode-events.ts';
import { MARKER, type Counts, type Wires } from '../wire.ts';

/** opencode keeps the cache and the reasoning apart from the rest. */
const tokensOf = ({ input, cached, output, reasoning }: Counts) => ({
  input: input - cached,
  output: output - reasoning,
  reasoning,
  cache: { read: cached, write: 0 },
});

export const OPENCODE: Wires = {
  opencode(net) {
    const { event, status, connected } = opencodeEvents(() => net.now);
    /** The session's messages, as the server would give them now. */
    const messages: { info: any; parts: any[] }[] = [];
    const asks = new Map<string, object>();
    let [prompt, isBusy, isRetrying] = ['', false, false];
    let tokens: object | undefined;

    const say = (type: string, properties: object) => net.sse(event(type, properties));
    const latest = () => messages.at(-1)!;
    const update = (info: object) => say('message.updated', { info: Object.assign(latest().info, info) });
    const add = (info: object) => (messages.push({ info, parts: [] }), update({ time: { created: net.now } }));
    function part(fields: object, earlier?: object) {
      if (!earlier) latest().parts.push(fields);
      say('message.part.updated', { part: Object.assign(earlier ?? fields, fields), time: net.now });
    }
    const callOf = (id: string) => latest().parts.find(({ callID }) => callID === id);
    function write(type: string, delta: string) {
      if (latest().parts.at(-1)?.type !== type) part({ type, text: '', time: { start: net.now } });
      say('message.part.delta', { field: 'text', delta });
    }
    function endStep(more: object) {
      const { role, time } = latest().info;
      if (role === 'assistant' && !time.completed) update({ ...more, tokens, time: { ...time, completed: net.now } });
      tokens = undefined;
    }
    function step(more = {}) {
      endStep({ finish: 'tool-calls' });
      add({ id: `msg_${net.next()}`, role: 'assistant', parentID: prompt, modelID: 'm', ...more });
    }
    function end(more: object) {
      endStep(more);
      net.sse(status('idle'));
      asks.clear();
      isBusy = false;
    }
    const fail = (name: string) => (say('session.error', { error: { name, data: MARKER } }), end({ error: { name } }));
    function result(id: string, failed: boolean) {
      const time = { ...callOf(id).state.time, end: net.now };
      part({ state: { status: failed ? 'error' : 'completed', time } }, callOf(id));
    }
    function ask(type: string, callID: string, permission?: string) {
      asks.set(type, { id: `per_${net.next()}`, sessionID: 'ses_a', permission, tool: { callID } });
      say(`${type}.asked`, asks.get(type)!);
    }
    function answer(type: string, reply?: string) {
      say(`${type}.replied`, { requestID: (asks.get(type) as { id: string }).id, reply });
      asks.delete(type);
    }

    return {
      carrier: 'feed',
      connect: () => (net.stream('/global/event'), net.sse(connected())),
      isShared: true,
      catchUp() {
        net.request('/session/ses_a/message?limit=80', undefined, messages);
        net.request('/session/status', undefined, isBusy ? { ses_a: { type: isRetrying ? 'retry' : 'busy' } } : {});
        for (const type of ['permission', 'question'])
          net.request(`/${type}`, undefined, [asks.get(type) ?? []].flat());
      },
      recalls: ['step', 'reasoning', 'output', 'usage', 'result', 'finish'],
      prompt: () => net.request('/session/ses_a/prompt_async', { parts: [MARKER] }),
      whileBusy: 'steers',
      start() {
        add({ id: (prompt = `msg_${net.next()}`), role: 'user' });
        latest().parts.push({ type: 'text', text: MARKER });
        net.sse(status('busy'));
        isBusy = true;
      },
      startsAlone: true,
      step: () => (isRetrying ? (net.sse(status('busy')), (isRetrying = false)) : step()),
      retry: (attempt) => (say('session.status', { status: { type: 'retry', attempt } }), (isRetrying = true)),
      compact: (isOver) => step({ summary: !isOver || undefined }),
      reason: () => write('reasoning', MARKER),
      text: (text) => write('text', text),
      novelties: [(type) => part({ type })],
      usage: (counts) => (tokens = tokensOf(counts)),
      begin: (callID, tool) => part({ type: 'tool', tool, callID, state: { status: 'pending' } }),
      call(callID, tool) {
        part({ type: 'tool', tool, callID, state: { status: 'running', time: { start: net.now } } }, callOf(callID));
      },
      result,
      marksFailure: true,
      ask: (id, tool) => ask('permission', id, tool),
      answer: (id, isGranted) => (answer('permission', isGranted ? 'once' : 'reject'), isGranted || result(id, true)),
      question: (id) => ask('question', id),
      reply: () => answer('question'),
      error: () => fail('APIError'),
      stop: () => (net.request('/session/ses_a/abort', {}, 'true'), fail('MessageAbortedError')),
      words: ['stop', 'content-filter', 'length'],
      finish: (finish) => end({ finish }),
    };
  },

  'opencode-2'(net) {
    const say = (type: string, data: object = {}) =>
      net.sse({ id: `evt_${net.next()}`, created: net.now, type, data: { sessionID: 'ses_a', ...data } });
    /** What the server would give a page that loads now. */
    const messages: any[] = [];
    const info = { id: 'ses_a', outcome: '', time: { busy: 0, idle: 0 } };
    const asks = new Map<string, any>();
    let [step, tokens]: any[] = [];

    /** A step is told only with its first token. */
    function speak(type: string, data: object, part: object) {
      if (!step.time.firstToken) say('session.step.started', { model: step.model, started: step.time.created });
      step.time.firstToken ??= net.now;
      step.content.push({ ...part, time: { created: net.now } });
      say(type, data);
    }
    function write(type: string, delta: string) {
      if (step.content.at(-1)?.type !== type) speak(`session.${type}.started`, {}, { type });
      say(`session.${type}.delta`, { delta });
    }
    const callOf = (id: string) => step.content.find((part: any) => part.id === id);
    const begin = (id: string, name: string) =>
      speak('session.tool.input.started', { id, name }, { type: 'tool', id, name });
    function endStep(finish?: string) {
      if (!step?.time.firstToken || step.time.completed) return;
      Object.assign(step, { finish, tokens }).time.completed = net.now;
      say('session.step.ended', { assistantMessageID: step.id, finish, tokens, cost: 0 });
      tokens = undefined;
    }
    function beginStep() {
      endStep('tool-calls');
      step = {
        id: `msg_${net.next()}`,
        type: 'assistant',
        model: { id: 'm' },
        time: { created: net.now },
        content: [],
      };
      messages.push(step);
    }
    function end(outcome: string, data = {}, finish?: string) {
      endStep(finish);
      Object.assign(info, { outcome }).time.idle = net.now;
      messages.push({ type: 'idle', outcome, time: { created: net.now } });
      asks.clear();
      say(`session.execution.${outcome}`, data);
    }
    function result(id: string, error?: object) {
      Object.assign(callOf(id), { state: { error } }).time.completed = net.now;
      say(error ? 'session.tool.failed' : 'session.tool.success', { id, error });
    }

    return {
      carrier: 'feed',
      connect: () => (net.stream('/api/event'), net.sse({ type: 'server.connected', data: {} })),
      isShared: true,
      catchUp() {
        const get = (path: string, data: object) => net.request(`/api/session/${path}`, undefined, { data });
        get('ses_a', info);
        get('active', messages.at(-1).type === 'idle' ? {} : { ses_a: { type: 'running' } });
        get('ses_a/message', messages.toReversed());
        for (const type of ['permission', 'form']) get(`ses_a/${type}`, [asks.get(type) ?? []].flat());
      },
      recalls: ['step', 'reasoning', 'usage', 'begin', 'call', 'result', 'finish'],
      prompt: () => net.request('/api/session/ses_a/prompt', { text: MARKER }),
      whileBusy: 'steers',
      start: () => ((info.time.busy = net.now), say('session.execution.started')),
      startsAlone: true,
      step: beginStep,
      compact(isOver) {
        say(isOver ? 'session.compaction.ended' : 'session.compaction.started');
        if (isOver) beginStep();
        else messages.push({ type: 'compaction', time: { created: net.now } });
      },
      reason: () => write('reasoning', MARKER),
      text: (text) => write('text', text),
      novelties: [(type) => (say(`session.${type}`), step.content.push({ type }))],
      usage: (counts) => (tokens = tokensOf(counts)),
      begin,
      call(id, name) {
        if (!callOf(id)) begin(id, name);
        callOf(id).time.ran = net.now;
        say('session.tool.called', { id });
      },
      result: (id, failed) => result(id, failed ? { message: MARKER } : undefined),
      marksFailure: true,
      ask(id, action) {
        asks.set('permission', { id: `per_${net.next()}`, action, source: { type: 'tool', id } });
        say('permission.asked', asks.get('permission'));
      },
      answer(id, isGranted) {
        say('permission.replied', { requestID: asks.get('permission').id, reply: isGranted ? 'once' : 'reject' });
        asks.delete('permission');
        if (isGranted) return;
        result(id, { type: 'aborted' });
        end('interrupted', { reason: 'shutdown' });
      },
      denialEnds: 'stopped',
      question(id) {
        asks.set('form', { id: `frm_${net.next()}`, sessionID: 'ses_a', metadata: { kind: 'question', tool: { id } } });
        say('form.created', { form: asks.get('form') });
      },
      reply: () => (say('form.replied', { id: asks.get('form').id }), asks.delete('form')),
      error: () => end('failed', { error: { message: MARKER } }),
      stop: () => (net.request('/api/session/ses_a/interrupt', {}), end('interrupted', { reason: 'user' })),
      abort: () => end('interrupted', { reason: 'shutdown' }),
      words: ['stop', 'content-filter', 'length'],
      finish: (finish) => end('succeeded', {}, finish),
    };
  },
};
