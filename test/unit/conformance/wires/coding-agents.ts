import { MARKER, sum, type Wires } from '../wire.ts';
import { acpTurn, acpUsage, OPTIONS } from './open-protocols.ts';

export const CODING_AGENTS: Wires = {
  dsh(net) {
    const events: object[] = [];
    /** The request that is open, which the server sends again to a page that connects. */
    let open: [method: string, payload: object, rpcId?: string] | undefined;
    let [turn, approvalId, isRetrying] = [0, '', false];
    const push = (method: string, payload: object, rpcId = `rpc-${net.next()}`) =>
      net.data({ type: 'server-request', rpcId, method, payload: { type: method, sessionId: 's', ...payload } });
    function log(type: string, data: object = {}, own: object = { turn }) {
      events.push({ event: { type, seq: events.length, time: net.now, data: { ...own, ...data } } });
      push('session/event', events.at(-1)!);
    }
    const chunk = (fields: object) => log('assistant/chunk', { chunk: fields });
    const write = (blockType: string, text: string) => (
      chunk({ type: 'block-start', blockType }),
      chunk({ type: `${blockType}-delta`, text })
    );
    const call = (method: string, payload: object, value = {}) =>
      net.request(
        `/api/session.${method}`,
        { type: 'client-request', payload: { sessionId: 's', ...payload } },
        { result: { ok: true, value } },
      );
    const result = (callId: string, isError: boolean) =>
      log('tool/result', { message: { source: { callId }, content: [{ isError }] } });
    const end = (reason: object) => ((open = undefined), log('turn/end', { reason }));
    return {
      carrier: 'feed',
      connect() {
        net.open('websocket', 'ws://localhost/api/events.mux');
        push('session/subscribed', {});
        if (open) push(...open);
      },
      isShared: true,
      catchUp: () => call('history', { maxMessages: 50 }, { events }),
      recalls:
        'step retry retried compact compacted reasoning output usage begin call result ask grant deny finish'.split(
          ' ',
        ),
      prompt: () => call('prompt', { content: MARKER }, { accepted: true }),
      whileBusy: 'queues',
      start: () => (turn++, log('turn/start')),
      startsAlone: true,
      step: () => (log(isRetrying ? 'llm/retry-started' : 'step/start'), (isRetrying = false)),
      retry: (retry) => (log('llm/retry', { retry }), (isRetrying = true)),
      compact: (isOver) => log(isOver ? 'compaction/end' : 'compaction/start'),
      reason: () => write('reasoning', MARKER),
      text: (text) => write('text', text),
      novelties: [log, (blockType) => chunk({ type: 'block-start', blockType })],
      usage: ({ input, cached, output, reasoning }) =>
        log('assistant/message', {
          message: { source: { model: 'm' } },
          usage: {
            inputTokens: input - cached,
            cacheReadTokens: cached,
            outputTokens: output,
            reasoningTokens: reasoning,
          },
        }),
      begin: (id, name) => chunk({ type: 'tool-call-delta', id, name }),
      call: (callId, name) => log('tool/call', { callId, name }),
      result,
      marksFailure: true,
      holds: 'order',
      ask(callId, toolName) {
        log('approval/asked', { id: (approvalId = `a${net.next()}`), toolName, callId }, {});
        push(...(open = ['approval/requested', { approvalId, toolName, callId }]));
      },
      answer(id, isGranted) {
        open = undefined;
        log('approval/decided', { id: approvalId, outcome: isGranted ? 'allowed-once' : 'rejected' }, {});
        if (!isGranted) result(id, true);
      },
      question: () => push(...(open = ['question/requested', {}, `q${net.next()}`])),
      reply: () => (push('question/resolved', { questionRpcId: open![2] }), (open = undefined)),
      stop: () => (call('cancel', {}), end({ kind: 'aborted', reason: { kind: 'user' } })),
      words: ['completed', 'error', 'blocked', 'max-tokens'],
      finish: (kind) => end({ kind }),
    };
  },

  qwen(net) {
    const events: any[] = [];
    let [promptId, requestId, isActive] = ['', '', false];
    function event(type: string, data: object) {
      events.push({ id: events.length + 1, v: 1, type, promptId, data, _meta: { serverTimestamp: net.now } });
      net.sse(events.at(-1));
    }
    const update = (fields: object) => event('session_update', { sessionId: 's', update: fields });
    const end = (type: string, data: object) => ((isActive = false), event(type, data));
    const turn = acpTurn(update, (toolName) => ({ _meta: { toolName } }));
    return {
      ...turn,
      carrier: 'feed',
      connect: () => (net.stream('/session/s/events'), net.sse({ v: 1, type: 'replay_complete' })),
      isShared: true,
      catchUp() {
        const [liveJournal, compactedReplay] = [true, false].map((isLive) =>
          events.filter((each) => (isActive && each.promptId === promptId) === isLive),
        );
        net.request('/session/s/load', {}, { hasActivePrompt: isActive, compactedReplay, liveJournal });
      },
      recalls: 'step reasoning output usage begin call result ask grant deny finish'.split(' '),
      prompt: () => net.request('/session/s/prompt', { prompt: [MARKER] }),
      whileBusy: 'queues',
      start() {
        [promptId, isActive] = [`p${net.next()}`, true];
        update({ sessionUpdate: 'user_message_chunk' });
      },
      startsAlone: true,
      novelties: [(type) => event(type, {}), (sessionUpdate) => update({ sessionUpdate })],
      usage: (counts) =>
        update({ sessionUpdate: 'agent_message_chunk', content: { text: '' }, _meta: { usage: acpUsage(counts) } }),
      ask(toolCallId, toolName) {
        const toolCall = { toolCallId, status: 'pending', _meta: { toolName } };
        event('permission_request', { requestId: (requestId = `r${net.next()}`), toolCall, options: OPTIONS });
      },
      answer(id, isGranted) {
        event('permission_resolved', { requestId, outcome: { optionId: isGranted ? 'yes' : 'no' } });
        if (!isGranted) turn.result(id, true);
      },
      error: () => end('turn_error', { message: MARKER }),
      stop: () => (event('prompt_cancelled', {}), end('turn_complete', { stopReason: 'cancelled' })),
      abort: () => end('turn_complete', { stopReason: 'cancelled' }),
      words: ['end_turn', 'refusal', 'max_tokens'],
      finish: (stopReason) => end('turn_complete', { stopReason }),
    };
  },

  openclaw(net) {
    let [runId, outputTokens, startedAt] = ['', 0, 0];
    /** The tools' events of the run that is in flight, and its open ask. */
    let events: object[] = [];
    let hasActiveRun = false;
    let open: { list: string; payload: any } | undefined;
    const emit = (event: string, payload: object) => net.data({ type: 'event', event, payload });
    function agent(stream: string, data: object) {
      const payload = { runId, stream, data, sessionKey: 's', ts: net.now };
      events.push(payload);
      hasActiveRun = true;
      emit('agent', payload);
    }
    function request(method: string, params: object, payload: object = {}) {
      const id = `${net.next()}`;
      net.send({ type: 'req', id, method, params: { sessionKey: 's', ...params } });
      net.alone(() => net.data({ type: 'res', id, ok: true, payload }));
    }
    function ask(kind: string, fields: object) {
      open = { list: `${kind}.list`, payload: { id: `a${net.next()}`, createdAtMs: net.now, ...fields } };
      emit(`${kind}.requested`, open.payload);
    }
    const answer = (kind: string, fields: object) => (
      emit(`${kind}.resolved`, { id: open!.payload.id, ...fields }),
      (open = undefined)
    );
    const result = (toolCallId: string, isError: boolean) => agent('tool', { phase: 'result', toolCallId, isError });
    function end(data: object) {
      agent('lifecycle', { phase: 'end', ...data });
      events.pop();
      [open, hasActiveRun] = [undefined, false];
    }
    return {
      carrier: 'feed',
      hasNoStatus: true,
      connect: () => (
        net.open('websocket', 'ws://localhost/'),
        net.data({ type: 'event', event: 'connect.challenge' })
      ),
      isShared: true,
      catchUp() {
        if (open) request(open.list, {}, open.payload.request ? [open.payload] : { questions: [open.payload] });
        const inFlightRun = hasActiveRun ? { runId, startedAt, events } : undefined;
        request('chat.startup', {}, { sessionInfo: { key: 's', hasActiveRun }, inFlightRun });
      },
      recalls: ['step', 'call', 'result'],
      prompt: () => request('chat.send', { message: MARKER }),
      whileBusy: 'queues',
      start() {
        [runId, outputTokens, startedAt, events] = [`r${net.next()}`, 0, net.now, []];
        agent('lifecycle', { phase: 'start' });
      },
      startsAlone: true,
      worksOn: true,
      step: () => agent('run_status', { phase: 'starting_model' }),
      retry: (retryAttempt) => agent('run_status', { phase: 'retrying', retryAttempt }),
      compact: (isOver) => agent('compaction', { phase: isOver ? 'end' : 'start' }),
      reason: () => agent('thinking', { text: MARKER }),
      text: (text) => agent('assistant', { text }),
      novelties: [(stream) => agent(stream, {}), (phase) => agent('lifecycle', { phase })],
      usage: ({ output }) => agent('usage', { outputTokens: (outputTokens += output) }),
      uncounted: ['input', 'cached', 'reasoning'],
      call: (toolCallId, name) => agent('tool', { phase: 'start', name, toolCallId }),
      result,
      marksFailure: true,
      ask: (toolCallId) => ask('exec.approval', { request: { sessionKey: 's', toolCallId } }),
      answer(id, isGranted) {
        answer('exec.approval', { decision: isGranted ? 'allow-once' : 'deny', ts: net.now });
        if (!isGranted) result(id, true);
      },
      question: () => ask('question', { sessionKey: 's' }),
      reply: () => answer('question', { status: 'answered' }),
      error: () => end({ phase: 'error', executionSettled: true }),
      stop: () => (request('chat.abort', {}), end({ aborted: true, stopReason: 'rpc' })),
      abort: () => end({ aborted: true, stopReason: 'aborted' }),
      words: ['stop', 'length', 'error'],
      finish: (stopReason) => end({ stopReason }),
    };
  },

  kimi(net) {
    const timestamp = () => new Date(net.now).toISOString();
    const change = (op: string, fields: object) =>
      net.data({
        type: 'transcript.ops',
        session_id: 'session_a',
        timestamp: timestamp(),
        payload: { agent_id: 'main', ops: [{ op, ...fields }], seq: net.next() },
      });
    let turn = { turnId: '', triggerPromptId: '', startedAt: '' };
    let step = { ordinal: 0, startedAt: '', usage: undefined as object | undefined };
    let interaction: object;
    const frame = (fields: object) => change('frame.upsert', { turnId: turn.turnId, frame: fields });
    const tellStep = (state: string, more = {}) =>
      change('step.upsert', { turnId: turn.turnId, step: { ...step, state, ...more } });
    const endStep = () => step.usage && tellStep('completed', { endedAt: timestamp() });
    const end = (state?: string) => (
      endStep(),
      change('turn.upsert', { turn: { ...turn, state, endedAt: timestamp() } })
    );
    function write(fields: object, text: string) {
      frame({ ...fields, frameId: 'f' });
      change('append', { target: { turnId: turn.turnId, frameId: 'f' }, text });
    }
    const result = (toolCallId: string, failed: boolean) =>
      frame({ kind: 'tool', toolCallId, state: failed ? 'error' : 'done' });
    const call = (toolCallId: string, name?: string) =>
      frame({ kind: 'tool', toolCallId, name, state: 'running', input: MARKER });
    const interact = (state: string, fields = {}) =>
      change('interaction.upsert', { interaction: (interaction = { ...interaction, ...fields, state }) });
    const ask = (interactionKind: string, toolCallId: string) =>
      interact('pending', { interactionId: `i${net.next()}`, interactionKind, toolCallId });
    return {
      carrier: 'feed',
      connect() {
        net.open('websocket', 'ws://localhost/api/v1/ws');
        net.data({ type: 'server_hello', payload: { ws_connection_id: 'c' } });
        net.send({ type: 'subscribe', payload: { session_ids: ['session_a'] } });
      },
      isShared: true,
      prompt: () => net.request('/api/v1/sessions/session_a/prompts', { content: MARKER }, { code: 0 }),
      whileBusy: 'queues',
      start() {
        turn = { turnId: `t${net.next()}`, triggerPromptId: `msg_${net.next()}`, startedAt: timestamp() };
        step = { ordinal: 0, startedAt: '', usage: undefined };
        change('turn.upsert', { turn: { ...turn, state: 'running' } });
      },
      startsAlone: true,
      step() {
        endStep();
        step = { ordinal: step.ordinal + 1, startedAt: timestamp(), usage: undefined };
        tellStep('running');
      },
      retry: (failedAttempt) => tellStep('running', { retry: { failedAttempt } }),
      compact: (isOver) =>
        change('marker.upsert', {
          item: { marker: 'compaction', payload: { phase: isOver ? 'completed' : 'started' } },
        }),
      reason: () => write({ kind: 'thinking' }, MARKER),
      text: (text) => write({ kind: 'text', role: 'assistant' }, text),
      novelties: [(op) => change(op, {}), (kind) => frame({ kind })],
      usage: ({ input, cached, output }) =>
        (step.usage = { inputOther: input - cached, inputCacheRead: cached, output }),
      uncounted: ['reasoning'],
      begin: (toolCallId, name) => frame({ kind: 'tool', toolCallId, name, state: 'running' }),
      call,
      // It runs most calls in turn.
      oneCallAtATime: true,
      result,
      marksFailure: true,
      ask: (id) => ask('approval', id),
      answer: (id, isGranted) =>
        isGranted ? (interact('approved'), call(id)) : (interact('rejected'), result(id, true)),
      question: (id) => ask('question', id),
      reply: () => interact('answered'),
      stop: () => (net.request('/api/v1/sessions/session_a:abort', {}), end('cancelled')),
      abort: () => end('cancelled'),
      words: ['completed', 'failed'],
      finish: end,
    };
  },

  openhands(net) {
    const event = (kind: string, fields: object = {}) =>
      net.data({ id: `e${net.next()}`, kind, timestamp: new Date(net.now).toISOString(), ...fields });
    const update = (key: string, value: unknown) => event('ConversationStateUpdateEvent', { key, value });
    const status = (value?: string) => update('execution_status', value);
    /** The conversation has a past. */
    let total = { input: 500, cached: 100, output: 50, reasoning: 10 };
    const stats = ({ input, cached, output, reasoning } = total) => {
      const tokens = { prompt_tokens: input, completion_tokens: output, cache_read_tokens: cached };
      return { usage_to_metrics: { agent: { accumulated_token_usage: { ...tokens, reasoning_tokens: reasoning } } } };
    };
    return {
      carrier: 'feed',
      hasNoStatus: true,
      connect() {
        net.open('websocket', 'ws://localhost/sockets/events/s');
        update('full_state', { execution_status: 'idle', stats: stats() });
      },
      isShared: true,
      prompt: () => net.send({ role: 'user', content: [{ type: 'text', text: MARKER }], run: true }),
      whileBusy: 'steers',
      start: () => status('running'),
      startsAlone: true,
      compact: (isOver) => event(isOver ? 'Condensation' : 'CondensationRequest'),
      reason: () => event('StreamingDeltaEvent', { reasoning_content: MARKER }),
      text: (content) => event('StreamingDeltaEvent', { content }),
      novelties: [event],
      usage: (counts) => update('stats', stats((total = sum(total, counts)))),
      call: (tool_call_id, tool_name) => event('ActionEvent', { tool_call_id, tool_name }),
      result: (tool_call_id, is_error) => event('ObservationEvent', { tool_call_id, observation: { is_error } }),
      marksFailure: true,
      holds: 'batch',
      ask: () => status('waiting_for_confirmation'),
      answer: (tool_call_id, isGranted) =>
        isGranted ? status('running') : (event('UserRejectObservation', { tool_call_id }), status('idle')),
      denialEnds: 'stopped',
      stop: () => status('paused'),
      words: ['finished', 'stuck', 'error'],
      finish: status,
    };
  },
};
