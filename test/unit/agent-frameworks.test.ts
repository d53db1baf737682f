// What AG-UI, LangGraph, AI SDK 4, ADK, Mastra and n8n can say that no recorded trace does.
import { describe, expect, test } from 'vitest';
import { statusOf } from '../../lib/model/status.ts';
import { sessionsOf } from '../../lib/replay/history.ts';
import { play, replay } from '../../lib/replay/replay.ts';
import { readTrace, signalsOf, without } from '../support/traces.ts';
import { Net } from './conformance/wire.ts';

/** Takes steps a second apart, and gives each run with a line for each of its tools and approvals. */
function see(...steps: ((net: Net) => unknown)[]) {
  const net = new Net();
  for (const step of steps) {
    step(net);
    net.t += 1000;
  }
  const { faults, notices, tracker } = play(net.trace);
  expect(faults).toEqual([]);
  const runs = replay(net.trace)
    .sessions.flatMap((session) => session.runs)
    .map((run) => ({
      ...run,
      kinds: run.spans.map(({ kind }) => kind),
      calls: run.spans
        .filter(({ kind }) => kind === 'tool' || kind === 'approval')
        .map(({ tool, kind, outcome = kind, durationMs }) => `${tool} ${outcome} ${durationMs}`),
    }));
  return {
    runs,
    notices: notices.filter(({ notice }) => notice !== 'match'),
    state: statusOf(tracker.sessions.get('s')).state,
  };
}

const sse =
  (...events: object[]) =>
  (net: Net) =>
    events.forEach((event) => net.sse(event));
const close = (net: Net) => net.line('close');

describe('ag-ui', () => {
  const request =
    (fields: object = {}, url = '/agent') =>
    (net: Net) =>
      net.stream(url, { threadId: 's', runId: 'r', messages: [{ role: 'user' }], ...fields });
  const started = (runId = 'r') => ({ type: 'RUN_STARTED', threadId: 's', runId });
  const call = { type: 'TOOL_CALL_START', toolCallId: 'c', toolCallName: 'tide' };
  const args = (delta: string) => ({ type: 'TOOL_CALL_ARGS', toolCallId: 'c', delta });
  const end = { type: 'TOOL_CALL_END', toolCallId: 'c' };
  const result = { type: 'TOOL_CALL_RESULT', toolCallId: 'c', content: '06:00' };
  const text = { type: 'TEXT_MESSAGE_CONTENT', delta: 'Six' };
  const finished = { type: 'RUN_FINISHED' };
  const interrupted = {
    ...finished,
    outcome: { type: 'interrupt', interrupts: [{ id: 'i', reason: 'confirmation' }] },
  };

  test('a call runs once its arguments are whole, whatever braces and quotes their text has', () => {
    const pieces = [sse(args('{"a":{"b":"}\\'), args('n'), args('x'), args('\\"}"}')), sse(args('}'))];
    const { runs } = see(request(), sse(call), ...pieces, sse(), sse(end, result, finished), close);
    expect(runs).toMatchObject([{ outcome: 'completed', calls: ['tide ok 2000'] }]);
  });

  test("a call to the page's own tool is waited for, though the run says that it succeeded", () => {
    const { state } = see(request({ tools: [{ name: 'tide' }] }), sse(call, end, finished), close);
    expect(state).toBe('tool');
  });

  test('an interrupt that names no call holds the open one, until any answer', () => {
    const resume = [{ interruptId: 'i', status: 'resolved', payload: 'Dover' }];
    const steps = [sse(call, end, interrupted), close, request({ resume }), sse(result, finished), close];
    expect(see(request(), ...steps).runs).toMatchObject([{ calls: ['tide approval 2000', 'tide ok 1000'] }]);
  });

  test('an outcome that is not known is counted, and is no success', () => {
    const { runs, notices } = see(request(), sse(text, { ...finished, outcome: { type: 'shelved' } }), close);
    expect(runs).toMatchObject([{ outcome: 'unknown' }]);
    expect(notices.at(-1)).toMatchObject({ notice: 'unknown', type: 'shelved' });
  });

  test.each([
    { type: 'approval_required', approvals: [{ id: 'i', toolCallId: 'c' }] },
    { type: 'shelved', interrupts: [{ id: 'i', toolCallId: 'c' }] },
  ])('an interrupt that was renamed $type waits for the user', (outcome) => {
    const asked = [request(), sse(call, end, { ...finished, outcome }), close];
    expect(see(...asked).state).toBe('approval');
    const resume = [{ interruptId: 'i', status: 'resolved', payload: { approved: true } }];
    const { runs } = see(...asked, request({ resume }), sse(result, finished), close);
    expect(runs).toMatchObject([{ outcome: 'completed', calls: ['tide approval 2000', 'tide ok 1000'] }]);
  });

  test('a cancelled run was stopped only if the page asked for that', () => {
    const cancelled = [sse({ ...finished, outcome: { type: 'cancelled' } }), close];
    const stop = (net: Net) => net.request('/copilotkit/agent/a/stop/s', {});
    expect(see(request(), sse(text), ...cancelled).runs).toMatchObject([{ outcome: 'failed' }]);
    expect(see(request(), sse(text), stop, ...cancelled).runs).toMatchObject([{ outcome: 'stopped' }]);
  });

  test('two prompts are two runs, on a server that has one id for every run', () => {
    const run = [request(), sse(started(), text), sse(finished), close];
    expect(see(...run, ...run).runs).toMatchObject([{ durationMs: 2000 }, { durationMs: 2000 }]);
  });

  describe('connect', () => {
    const connect = request({}, '/copilotkit/agent/a/connect');
    const cut = (net: Net) => net.line('error', { name: 'TypeError' });
    const earlier = [started('earlier'), text, finished];

    test('makes no run of history', () => expect(see(connect, sse(...earlier), close).runs).toEqual([]));

    test('ends the run that was cut off, and no other', () => {
      const lost = [request(), sse(started(), text), cut, connect];
      expect(see(...lost, sse(started(), text, finished), close).runs).toMatchObject([{ outcome: 'completed' }]);
      expect(see(...lost, sse(...earlier), close).runs).toMatchObject([{ outcome: 'unknown' }]);
    });

    test('takes up a run that is under way', () => {
      const lost = [request(), sse(started(), call, end), cut, connect];
      const { runs } = see(...lost, sse(...earlier, started(), call, end), sse(result, finished), close);
      expect(runs).toMatchObject([{ outcome: 'completed', calls: ['tide ok 4000'] }]);
    });

    test('shows an interrupt that is still open', () =>
      expect(see(connect, sse(started(), call, end, interrupted), close).state).toBe('approval'));
  });

  test('a subagent has a run of its own, and usage has its reasoning', () => {
    const own = (event: object) => ({ ...event, subagentRunId: 'sub' });
    const usage = [{ inputTokens: 50, outputTokens: 30, reasoningTokens: 20, totalTokens: 80 }];
    const work = [sse(text, ...[{ type: 'SUBAGENT_STARTED' }, text].map(own)), sse(own({ type: 'SUBAGENT_FINISHED' }))];
    expect(see(request(), ...work, sse({ ...finished, usage }), close).runs).toMatchObject([
      { outcome: 'completed', durationMs: 3000, outputTokens: 30, reasoningTokens: 20 },
      { outcome: 'completed', kinds: ['output'] },
    ]);
  });
});

describe('langgraph', () => {
  const request = (net: Net) => net.stream('/threads/s/runs/stream', { assistant_id: 'a', input: {} });
  const chunk =
    (fields: object, node = 'model') =>
    (net: Net) =>
      net.sse([{ type: 'ai', id: 'm', ...fields }, { langgraph_node: node }], 'messages');
  const values =
    (...messages: object[]) =>
    (net: Net) =>
      net.sse({ messages }, 'values');
  const calling = (id: string) => ({ type: 'ai', id, tool_calls: [{ id: 'c', name: 'tide' }] });
  const result = { type: 'tool', tool_call_id: 'c' };

  test("an id is a new call in a new message, and not in the state's repeat of a message", () => {
    const step = (id: string) => [values(calling(id)), values(calling(id), result), values(calling(id))];
    const { runs } = see(request, ...step('a'), ...step('b'), values({ type: 'ai', id: 'z' }), close);
    expect(runs).toMatchObject([{ outcome: 'completed', calls: ['tide ok 1000', 'tide ok 1000'] }]);
  });

  test('a stream that closes while a tool runs leaves the ending unknown', () =>
    expect(see(request, values(calling('a')), close).runs).toMatchObject([{ outcome: 'unknown' }]));

  test('a call whose arguments cannot be read has failed', () => {
    const { runs } = see(request, values({ type: 'ai', invalid_tool_calls: [{ id: 'c', name: 'tide' }] }), close);
    expect(runs).toMatchObject([{ outcome: 'completed', calls: ['tide failed 0'] }]);
  });

  test("a provider's tool is a call", () => {
    const blocks = [
      { type: 'server_tool_call', id: 'c', name: 'search' },
      { type: 'server_tool_result', tool_call_id: 'c', status: 'error' },
    ];
    const { runs } = see(request, ...blocks.map((block) => chunk({ content: [block] })), close);
    expect(runs).toMatchObject([{ calls: ['search failed 1000'] }]);
  });

  test.each([
    ['ai', ['waiting', 'compaction', 'output']],
    ['remove', ['waiting', 'output']],
  ])("a summary's message of type %s gives %j", (type, kinds) => {
    const summary = chunk({ type }, 'SummarizationMiddleware.before_model');
    expect(see(request, summary, chunk({ content: 'Six' }), close).runs).toMatchObject([{ kinds }]);
  });

  test('the counts of chunks add up, and the whole message does not add them again', () => {
    const usage = (input_tokens: number, output_tokens: number) => ({
      usage_metadata: { input_tokens, output_tokens },
    });
    const pieces = [usage(500, 10), usage(0, 30), usage(0, 30)].map((each) => chunk({ content: 'x', ...each }));
    for (const whole of [[], [values({ type: 'ai', id: 'm', ...usage(500, 70) })]])
      expect(see(request, ...pieces, ...whole, close).runs).toMatchObject([{ inputTokens: 500, outputTokens: 70 }]);
  });

  describe("a thread's replay", () => {
    const events: [string, object][] = [
      ['lifecycle', { event: 'running' }],
      ['input.requested', { interrupt_id: 'i' }],
      ['lifecycle', { event: 'interrupted' }],
      ['lifecycle', { event: 'running' }],
      ['lifecycle', { event: 'completed' }],
    ];
    const replayOf = (order: number[]) =>
      see((net) => {
        net.stream('/threads/s/stream/events', {});
        for (const seq of order) {
          const [method, data] = events[seq]!;
          net.sse({
            type: 'event',
            seq,
            method,
            params: { namespace: [], timestamp: net.now - 9000 + seq * 1000, data },
          });
        }
      });

    test('adds no run to a history that has it', () => {
      const live = signalsOf(readTrace('langgraph/interrupt-as-tool-error'));
      const trace = without(
        readTrace('langgraph/interrupt-as-tool-error'),
        (line) => 'conn' in line && line.conn !== 2,
      );
      const later = signalsOf({ ...trace, lines: trace.lines.map((line) => ({ ...line, t: 60_000 })) });
      const renamed = JSON.parse(JSON.stringify(later).replaceAll(/(?<=["~ ])page\b/g, 'other'));
      expect(sessionsOf('', [...live, ...renamed])).toMatchObject([
        { runs: [{ outcome: 'completed', durationMs: 11_950 }] },
      ]);
    });

    test('shows an open interrupt', () => expect(replayOf([0, 1, 2]).state).toBe('approval'));
    test.each([[[0, 1, 2, 3, 4]], [[0, 2, 3, 4, 1]]])('does not show one that was answered, in the order %j', (order) =>
      expect(replayOf(order).state).toBe('idle'),
    );
  });
});

test("ai-sdk-4: assistant-ui's request with a tool's result carries the run on", () => {
  const request = (message: object) => (net: Net) =>
    net.stream('/api/chat', { id: 's', messages: [message] }, 'text/plain', { 'x-vercel-ai-data-stream': 'v1' });
  const { runs } = see(
    request({ role: 'user' }),
    (net) => (net.data('9:{"toolCallId":"c","toolName":"tide"}\n'), close(net)),
    request({ role: 'tool', content: [{ toolCallId: 'c', result: '', isError: true }] }),
    (net) => (net.data('0:"Six"\n'), close(net)),
  );
  expect(runs).toMatchObject([{ outcome: 'completed', calls: ['tide failed 1000'] }]);
});

describe('adk', () => {
  const request = (net: Net) => net.stream('/run_sse', { sessionId: 's', newMessage: { parts: [] } });
  const event = (part: object, fields = {}) => sse({ content: { parts: [part] }, ...fields });
  const call = { functionCall: { id: 'c', name: 'tide' } };

  test.each([
    ['a call', event(call)],
    ['a piece of text', event({ text: 'Si' }, { partial: true })],
  ])('a stream that closes after %s leaves the ending unknown', (_, last) =>
    expect(see(request, last, close).runs).toMatchObject([{ outcome: 'unknown' }]),
  );

  test('a long-running call with no response needs the user', () =>
    expect(see(request, event(call, { longRunningToolIds: ['c'] }), close).state).toBe('approval'));

  test.each([
    [['a'], 'approval'],
    [[], 'idle'],
  ])('a session that is loaded while %j wait is in the state %s', (longRunningToolIds, state) => {
    const parts = [{ functionCall: { id: 'a', name: 'adk_request_confirmation' } }];
    const events = [{ content: { parts }, longRunningToolIds }];
    expect(see((net) => net.request('/apps/demo/users/u/sessions/s', undefined, { events })).state).toBe(state);
  });

  test('code that is executed is a call', () => {
    const failed = event({ codeExecutionResult: { outcome: 'OUTCOME_FAILED' } });
    const { runs } = see(request, event({ executableCode: {} }), failed, close);
    expect(runs).toMatchObject([{ calls: ['code_execution failed 1000'] }]);
  });

  test('equal counts add up, with thoughts counted once whether the output holds them or not', () => {
    const step = (candidatesTokenCount: number) => {
      const counts = {
        promptTokenCount: 400,
        toolUsePromptTokenCount: 100,
        thoughtsTokenCount: 10,
        totalTokenCount: 540,
      };
      return event({ text: 'Six' }, { finishReason: 'STOP', usageMetadata: { ...counts, candidatesTokenCount } });
    };
    const { runs } = see(request, step(30), step(30), step(40), close);
    expect(runs).toMatchObject([{ inputTokens: 1500, outputTokens: 120, reasoningTokens: 30 }]);
  });
});

describe('mastra', () => {
  test.each(['send-message', 'abort', 'stream'])("a help desk's %s is not Mastra's", (route) => {
    const { runs, notices } = see((net) => net.request(`/api/agents/alice/${route}`, { threadId: 's', message: 'Hi' }));
    expect([runs, notices]).toEqual([[], []]);
  });

  test('with no subscription, an approval is answered by a second stream of the same run', () => {
    const chunk = (type: string, payload = {}) => ({ type, runId: 'r', from: 'AGENT', payload });
    const call = { toolCallId: 'c', toolName: 'tide' };
    const { runs } = see(
      (net) => net.stream('/api/agents/a/stream', { memory: { thread: 's' } }),
      sse(chunk('start'), chunk('tool-call', call), chunk('tool-call-approval', call), chunk('finish')),
      close,
      (net) => net.stream('/api/agents/a/approve-tool-call', { runId: 'r', ...call }),
      sse(chunk('start'), chunk('tool-call-resumed', call)),
      sse(chunk('tool-result', call), chunk('finish')),
      close,
    );
    expect(runs).toMatchObject([{ outcome: 'completed', calls: ['tide approval 3000', 'tide ok 1000'] }]);
  });
});

describe('n8n', () => {
  const request = (net: Net) => net.stream('/rest/projects/p/agents/v2/a/chat', { sessionId: 's', message: 'Hi' });
  const [queued, text, done] = [{ type: 'message-queued' }, { type: 'text-delta', delta: 'Six' }, { type: 'done' }];
  const on =
    (conn: number, ...events: object[]) =>
    (net: Net) => ((net.conn = conn), sse(...events)(net));

  test.each([
    [{ finishReason: 'stop' }, 'completed'],
    [{ finishReason: 'max-iterations' }, 'failed'],
    [{ finishReason: 'stop', guardrail: { code: 'budget' } }, 'failed'],
  ])('the finish %j is %s', (fields, outcome) => {
    const { runs, notices } = see(request, sse(queued, text, { type: 'finish', ...fields }, done), close);
    expect([runs, notices]).toMatchObject([[{ outcome }], [{ notice: 'recognised' }]]);
  });

  test('a queued message is a run after the open one', () => {
    const { runs } = see(request, sse(text), request, sse(queued), on(1, done), on(2, text), on(2, done));
    expect(runs).toMatchObject([4000, 4000].map((durationMs) => ({ outcome: 'completed', durationMs })));
  });

  test('a message that is steered into the open run leaves no run of its own', () => {
    const steered = [on(1, { type: 'message-steered' }), on(2, done), on(1, done)];
    const { runs } = see(request, sse(text), request, sse(queued), ...steered);
    expect(runs).toMatchObject([{ outcome: 'completed', durationMs: 6000 }]);
  });
});
