// What LibreChat, Open WebUI, llama.cpp and the hosted chat sites can send beyond their traces. The frames are made up.
import { describe, expect, test } from 'vitest';
import { play, replay } from '../../lib/replay/replay.ts';
import { outline, traceOf } from '../support/traces.ts';

const post = (conn: string, url: string, text: object) => [
  { conn, event: 'open', via: 'fetch', method: 'POST', url },
  { conn, event: 'send', text },
];
const stream = (conn: string, ...events: (object | string)[]) => [
  { conn, event: 'head', status: 200, type: 'text/event-stream' },
  ...events.map((each) => ({
    conn,
    event: 'data',
    text: `data: ${typeof each === 'string' ? each : JSON.stringify(each)}\n\n`,
  })),
  { conn, event: 'close' },
];
/** Lines, a second apart. */
const trace = (...lines: object[][]) => traceOf(lines.flat().map((line, index) => ({ ...line, t: index * 1000 })));
const runsOf = (...lines: object[][]) => replay(trace(...lines)).sessions.flatMap(({ runs }) => runs);

describe('librechat', () => {
  const run = (...steps: [string, object][]) => [
    post('a', '/api/agents/chat/agents', { conversationId: 's', endpoint: 'agents', text: '' }),
    stream('a', ...steps.map(([event, data]) => ({ event, data })), { final: true }),
  ];
  const usage = (counts: object): [string, object] => ['on_token_usage', { output_tokens: 10, ...counts }];
  const signIn = (id: string, call: object): [string, object][] => [
    ['on_run_step', { id, stepDetails: { tool_calls: [{ ...call, args: '{}' }] } }],
    ['on_run_step_delta', { id, delta: { tool_calls: [{ ...call, args: '' }], auth: 'https://example.com' } }],
    ['on_run_step_delta', { id, delta: { tool_calls: [call] } }],
    ['on_run_step_completed', { result: { id, tool_call: call } }],
  ];

  test.for<[object, number, number]>([
    [{ provider: 'bedrock' }, 150, 10],
    [{ provider: 'anthropic' }, 100, 10],
    [{ provider: 'vertexai', total_tokens: 140 }, 100, 40],
  ])('counts the cache and reasoning once, with %o', ([fields, inputTokens, outputTokens]) => {
    const counts = { input_tokens: 100, input_token_details: { cache_read: 30, cache_creation: 20 }, ...fields };
    expect(runsOf(...run(usage(counts)))).toMatchObject([{ inputTokens, outputTokens, cachedTokens: 30 }]);
  });

  test("a subagent's cost is the run's", () => {
    const steps = [usage({ seq: 1, cost: 2, usage_type: 'subagent' }), usage({ seq: 2, cost: 1 })];
    expect(runsOf(...run(...steps))).toMatchObject([{ cost: 3, outputTokens: 10 }]);
  });

  test("a sign-in within a call is not the call's time", () => {
    const [{ spans }] = runsOf(...run(...signIn('1', { id: 'c', name: 'find_mcp_docs' }))) as any;
    expect(spans.filter(({ tool }: any) => tool)).toMatchObject([
      { kind: 'approval', durationMs: 1000 },
      { kind: 'tool', durationMs: 1000 },
    ]);
  });

  test('a sign-in before the first request is no call', () => {
    const steps = signIn('step_oauth_login_docs', { id: 'c', name: 'oauth_mcp_docs' });
    expect(outline(trace(...run(...steps)))).toEqual(['completed, approval']);
  });
});

describe('open-webui', () => {
  const socket = [
    { conn: 'w', event: 'open', via: 'websocket', url: 'ws://localhost/ws/socket.io/?EIO=4' },
    { conn: 'w', event: 'send', text: '42["user-join",{}]' },
  ];
  const prompt = (conn: string, id: string, more = {}) =>
    post(conn, '/api/chat/completions', { chat_id: 's', session_id: 'x', id, ...more });
  const heard = (message_id: string, type: string, data: object = {}) => [
    {
      conn: 'w',
      event: 'data',
      text: `42${JSON.stringify(['events', { chat_id: 's', message_id, data: { type, data } }])}`,
    },
  ];
  const text = (id: string) => heard(id, 'chat:completion', { content: 'x' });
  const done = (id: string) => heard(id, 'chat:completion', { done: true });
  const outcomesOf = (...lines: object[][]) => runsOf(socket, ...lines).map(({ outcome }) => outcome);

  test("a cancelled task is not the user's stop unless the page asked", () => {
    expect(outcomesOf(prompt('a', 'm'), text('m'), heard('m', 'chat:tasks:cancel'))).toEqual(['unknown']);
  });

  test('a stop before the first event is one run', () => {
    const stop = post('b', '/api/tasks/chat/s/stop', {});
    expect(outcomesOf(prompt('a', 'm'), stop, heard('m', 'chat:tasks:cancel'))).toEqual(['stopped']);
  });

  test('"continue" carries the run on', () => {
    const runs = runsOf(socket, prompt('a', 'm'), text('m'), done('m'), prompt('b', 'm'), text('m'), done('m'));
    expect(runs).toMatchObject([{ outcome: 'completed', durationMs: 7000 }]);
  });

  test('a prompt during a run is a run of its own', () => {
    const lines = [prompt('a', 'm'), text('m'), prompt('b', 'n'), done('m'), text('n'), done('n')];
    expect(outcomesOf(...lines)).toEqual(['completed', 'completed']);
  });

  test.for([
    ['this page', prompt('a', 'm', { message_ids: [{ message_id: 'm' }, { message_id: 'n' }] })],
    ['another tab', []],
  ] as const)('models that answer %s side by side are one run, until the last is done', ([, asked]) => {
    const lines = [[...asked], text('m'), text('n'), done('m')];
    expect([outcomesOf(...lines), outcomesOf(...lines, done('n'))]).toEqual([['running'], ['completed']]);
  });
});

describe('llama.cpp', () => {
  /** The spans of a run whose one tool runs inside the page, and so makes no request. */
  function spansOf(allowed: string[]) {
    const ask = (conn: string, ...more: object[]) =>
      post(conn, '/v1/chat/completions', {
        messages: [{ role: 'user', content: 'x' }, ...more],
        stream: true,
        tools: [{}],
        reasoning_format: 'auto',
      });
    const chunk = (delta: object, finish_reason: string) => ({ choices: [{ delta, finish_reason }] });
    const call = { index: 0, id: 'c', function: { name: 'run_javascript', arguments: '{}' } };
    const [run] = runsOf(
      [
        { event: 'navigate', url: 'http://localhost/#/chat/s' },
        { event: 'storage', key: 'LlamaUi.alwaysAllowedTools', value: JSON.stringify(allowed) },
      ],
      ask('a'),
      stream('a', chunk({ tool_calls: [call] }, 'tool_calls'), '[DONE]'),
      ask('b', { role: 'assistant' }, { role: 'tool', tool_call_id: 'c', content: 'x' }),
      stream('b', chunk({ content: 'x' }, 'stop'), '[DONE]'),
    );
    return run!.spans
      .filter(({ tool }) => tool)
      .map(({ kind, durationMs, batched }) => `${kind} ${batched ? '≤' : ''}${durationMs}`);
  }

  test("the time of a tool that runs inside the page is not the model's", () => {
    expect(spansOf(['frontend:run_javascript'])).toEqual(['call 1000', 'tool 2000']);
  });

  test("nor is it given as the user's", () => {
    expect(spansOf([])).toEqual(['call 1000', 'approval ≤2000', 'tool ≤2000']);
  });
});

describe('chatgpt', () => {
  const PATH = '/backend-api/f/conversation';
  const add = (message: object) => ({ p: '', v: { message: { status: 'finished_successfully', ...message } } });
  const tool = { role: 'tool', name: 'api_tool.call_tool' };
  const asked = [
    post('a', PATH, { conversation_id: 's' }),
    stream(
      'a',
      add({ id: 'c', author: { role: 'assistant' }, recipient: tool.name }),
      add({ id: 'q', author: tool, metadata: { jit_plugin_data: { from_server: { type: 'confirm_action' } } } }),
      '[DONE]',
    ),
  ];

  test("a connector's confirmation outlasts its stream", () => {
    expect(runsOf(...asked)).toMatchObject([{ outcome: 'running' }]);
  });

  test.for([
    ['allow', 'ok'],
    ['deny', 'denied'],
  ])('the answer %s carries the run on', ([type, outcome]) => {
    const messages = [{ author: tool, metadata: { jit_plugin_data: { from_client: { type } } } }];
    const answered = [
      post('b', PATH, { conversation_id: 's', messages }),
      stream('b', add({ id: 'r', author: tool }), '[DONE]'),
    ];
    expect(outline(trace(...asked, ...answered))).toEqual([
      `completed, approval ${tool.name}, tool ${tool.name} ${outcome}`,
    ]);
  });
});

describe('claude', () => {
  const PATH = '/api/organizations/o/chat_conversations/s/completion';

  test('an approval may be asked for in an update of its block', () => {
    const events = [
      { type: 'content_block_start', content_block: { type: 'tool_use', id: 'c', name: 'send' } },
      {
        type: 'content_block_delta',
        delta: { type: 'tool_use_block_update_delta', approval_key: 'k', approval_options: [] },
      },
      { type: 'content_block_stop' },
    ];
    expect(outline(trace(post('a', PATH, { prompt: '' }), stream('a', ...events)))).toEqual([
      'running, call send, approval send',
    ]);
  });

  test('a prompt that cannot be read is known by its reply, and timed from its request', () => {
    const reply = stream('a', { type: 'message_start' }, { type: 'message_stop' });
    expect(runsOf(post('a', PATH, {}), reply)).toMatchObject([{ outcome: 'completed', durationMs: 4000 }]);
  });
});

test('deepseek-chat: "continue" carries the run on, and does not repeat its search', () => {
  const reply = (conn: string, route: string, status: string) => [
    ...post(conn, `/api/v0/chat/${route}`, { chat_session_id: 's' }),
    ...stream(
      conn,
      { v: { response: { status: 'WIP', fragments: [{ type: 'SEARCH', status: 'FINISHED' }, { type: 'RESPONSE' }] } } },
      { p: 'response/status', v: status },
    ),
  ];
  expect(outline(trace(reply('a', 'completion', 'INCOMPLETE'), reply('b', 'continue', 'FINISHED')))).toEqual([
    'completed, tool search ok, output, output',
  ]);
});

test.for([
  '/api/organizations/o/chat_conversations/s/completion',
  '/backend-api/conversation',
  '/api/v0/chat/completion',
  '/api/agents/chat/alice',
  '/api/v1/prediction/weather',
  '/api/v1/chatmessage/abort/a/b',
  '/api/tasks/chat/s/stop',
])("an ordinary app's POST to %s is left alone", (path) => {
  const { signals, notices } = play(trace(post('a', path, { note: 'x' }), stream('a', { status: 'saved' })));
  expect([signals, notices.filter(({ notice }) => notice === 'recognised')]).toEqual([[], []]);
});
