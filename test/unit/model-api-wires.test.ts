// What each model API's servers say beyond the ordinary reply. The streams are written by hand.
import type { BetaStopReason } from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { FinishReason } from '@google/genai';
import { describe, expect, test } from 'vitest';
import { statusOf } from '../../lib/model/status.ts';
import { endingOf } from '../../lib/page/decoding/endings.ts';
import { play, replay } from '../../lib/replay/replay.ts';
import { Net } from './conformance/wire.ts';

const USER = { role: 'user', content: 'Which train?' };
const tools = [{ type: 'function', function: { name: 'trains' } }];
const CHAT = '/v1/chat/completions';
const RESPONSES = '/v1/responses';
const MESSAGES = '/v1/messages';
const GEMINI = '/v1beta/models/m:streamGenerateContent';
const CONTENTS = [{ role: 'user', parts: [{ text: USER.content }] }];
const BODIES: Record<string, object> = {
  [CHAT]: { messages: [USER] },
  [RESPONSES]: { input: USER.content },
  [MESSAGES]: { messages: [USER], max_tokens: 999 },
  [GEMINI]: { contents: CONTENTS },
};

/** A request, and its events a second apart. */
function exchange(url: string, events: (object | string)[], body: object = {}, net = new Net()): Net {
  net.t += 1000;
  net.stream(url, { model: 'm', stream: true, ...BODIES[url], ...body });
  for (const event of events) {
    net.t += 1000;
    net.sse(event);
  }
  net.line('close');
  return net;
}

const runsOf = (net: Net) => replay(net.trace).sessions.flatMap(({ runs }) => runs);
const stateOf = (net: Net) => statusOf([...play(net.trace).tracker.sessions.values()][0]).state;
const outline = (net: Net) =>
  runsOf(net).map(({ outcome, spans }) =>
    [
      outcome,
      ...spans.flatMap((span) => (span.kind === 'tool' ? `${span.tool} ${span.outcome} ${span.durationMs}` : [])),
    ].join(', '),
  );

const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ delta, finish_reason }] });
const call = (index: number, id: string, name = 'trains') => ({ tool_calls: [{ index, id, function: { name } }] });
const answered = (...ids: string[]) => ({
  tools,
  messages: [USER, { role: 'assistant' }, ...ids.map((tool_call_id) => ({ role: 'tool', tool_call_id }))],
});
const ANSWER = chunk({ content: 'The 9:10' }, 'stop');
const item = (stage: string, fields: object) => ({
  type: `response.output_item.${stage}`,
  output_index: 0,
  item: fields,
});
const response = (status: string, fields = {}) => ({
  type: `response.${status}`,
  response: { id: 'r1', object: 'response', status, ...fields },
});
const parts = (all: object[], finishReason?: string) => ({ candidates: [{ content: { parts: all }, finishReason }] });
const MESSAGE_START = { type: 'message_start', message: { usage: { input_tokens: 7, cache_read_input_tokens: 90 } } };
const messageEnd = (usage: object) => ({ type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage });

describe('usage', () => {
  const chat = (usage: object) => [
    ANSWER,
    { choices: [], usage: { prompt_tokens: 50, completion_tokens: 8, ...usage } },
  ];
  const iterations = [
    { type: 'compaction', input_tokens: 800, output_tokens: 60 },
    { type: 'message', input_tokens: 7, cache_read_input_tokens: 90, output_tokens: 5 },
  ];
  const usageMetadata = {
    promptTokenCount: 5,
    toolUsePromptTokenCount: 70,
    candidatesTokenCount: 9,
    thoughtsTokenCount: 3,
  };

  test.each<[string, string, object[], object]>([
    [
      'within the choice',
      CHAT,
      [{ choices: [{ delta: {}, finish_reason: 'stop', usage: { prompt_tokens: 50, cached_tokens: 32 } }] }],
      { inputTokens: 50, cachedTokens: 32 },
    ],
    [
      'with reasoning apart, as its total shows',
      CHAT,
      chat({ total_tokens: 62, completion_tokens_details: { reasoning_tokens: 4 } }),
      { outputTokens: 12, reasoningTokens: 4 },
    ],
    ['priced in ticks', CHAT, chat({ cost_in_usd_ticks: 5e9 }), { cost: 0.5 }],
    [
      "on the user's own key",
      CHAT,
      chat({ cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } }),
      { cost: 5.25 },
    ],
    ["on the router's key", CHAT, chat({ cost: 5, cost_details: { upstream_inference_cost: 5 } }), { cost: 5 }],
    ['priced in parts', RESPONSES, [response('completed', { usage: { cost: { total_cost: 2 } } })], { cost: 2 }],
    [
      'whose last report leaves out the cache',
      MESSAGES,
      [MESSAGE_START, messageEnd({ input_tokens: 7, cache_read_input_tokens: null, output_tokens: 5 })],
      { inputTokens: 97, cachedTokens: 90, outputTokens: 5 },
    ],
    [
      'of a compaction too',
      MESSAGES,
      [MESSAGE_START, messageEnd({ output_tokens: 5, iterations })],
      { inputTokens: 897, cachedTokens: 90, outputTokens: 65 },
    ],
    [
      "of Gemini's own tools",
      GEMINI,
      [{ ...parts([], 'STOP'), usageMetadata }],
      { inputTokens: 75, outputTokens: 12, reasoningTokens: 3 },
    ],
  ])('%s', (_, url, events, counts) => expect(runsOf(exchange(url, events))).toMatchObject([counts]));
});

describe("a page's tool", () => {
  const called = () => exchange(CHAT, [chunk(call(0, 'a'), 'stop'), '[DONE]'], { tools });

  test('is shown for as long as it runs, and its time is an upper bound', () => {
    const net = called();
    net.t += 600_000;
    exchange(CHAT, [ANSWER], { messages: [{ role: 'user', content: 'Sum up this timetable' }] }, net);
    expect(stateOf(net)).toBe('tool');
    const [run] = runsOf(exchange(CHAT, [ANSWER], answered('a'), net));
    expect(run!.spans).toContainEqual(expect.objectContaining({ outcome: 'ok', durationMs: 604_000, batched: true }));
  });

  test('is told from another with the same id', () => {
    const net = exchange(CHAT, [chunk(call(0, 'a')), chunk(call(1, 'a'), 'tool_calls')], { tools });
    exchange(CHAT, [ANSWER], answered('a', 'a'), net);
    expect(outline(net)).toEqual(['completed, trains ok 1000, trains ok 1000']);
  });

  test('is waited for though text follows its call', () => {
    expect(stateOf(exchange(CHAT, [chunk(call(0, 'a')), ANSWER], { tools }))).toBe('tool');
  });

  test.each([
    ['the reply goes on after its finish', chunk(call(0, 'a'), 'tool_calls')],
    ['it was not offered, and an answer follows', chunk(call(0, 'a', 'lookup'))],
  ])('is not waited for if %s', (_, first) => {
    const net = exchange(CHAT, [first, ANSWER], { tools });
    expect([runsOf(net)[0]!.outcome, stateOf(net)]).toEqual(['completed', 'idle']);
  });
});

describe("the provider's tool", () => {
  test('that opens as a function and closes as its results', () => {
    const search = { type: 'function_call', call_id: 'a', name: 'search_web', status: 'completed' };
    const events = [item('added', search), item('done', { type: 'search_results' }), response('completed')];
    expect(outline(exchange(RESPONSES, events))).toEqual(['completed, search_web ok 1000']);
  });

  test('asks nobody, whatever its name', () => {
    const ask = { type: 'mcp_call', id: 'a', name: 'ask_question' };
    const events = [item('added', ask), item('done', ask), response('completed')];
    expect(outline(exchange(RESPONSES, events))).toEqual(['completed, ask_question ok 1000']);
  });

  test("in Gemini's own parts", () => {
    const search = { toolType: 'URL_CONTEXT' };
    const events = [parts([{ toolCall: search }]), parts([{ toolResponse: search }]), parts([{ text: 'So' }], 'STOP')];
    expect(outline(exchange(GEMINI, events))).toEqual(['completed, url_context ok 1000']);
  });
});

test('responses on a socket make one run, and a warm-up makes none', () => {
  const net = new Net();
  const turn = (body: object, ...events: object[]) => {
    net.t += 5000;
    net.send({ type: 'response.create', model: 'm', tools, ...body });
    for (const event of events) net.data(event);
  };
  const done = response('completed', { usage: { input_tokens: 10 } });
  net.open('websocket', `ws://localhost${RESPONSES}`);
  turn({ generate: false }, done);
  turn({ input: [USER] }, item('added', { type: 'function_call', call_id: 'a', name: 'trains' }), done);
  turn({ input: [{ type: 'function_call_output', call_id: 'a' }] }, done);
  expect(outline(net)).toEqual(['completed, trains ok 5000']);
  expect(runsOf(net)).toMatchObject([{ durationMs: 5000, inputTokens: 20 }]);
});

test.each([
  ['/cancel', {}, 'stopped'],
  ['', undefined, 'failed'],
])('a cancelled background response at r1%s', (path, body, outcome) => {
  const net = new Net();
  net.request(RESPONSES, { model: 'm', input: 'Go' }, response('queued').response);
  net.t += 9000;
  net.request(`${RESPONSES}/r1${path}`, body, response('cancelled').response);
  expect(runsOf(net)).toMatchObject([{ outcome, durationMs: 9000 }]);
});

test("Gemini's continuation carries the run on", () => {
  const net = exchange(GEMINI, [parts([{ text: 'The' }], 'CONTINUATION')]);
  expect(outline(exchange(GEMINI, [parts([{ text: ' 9:10' }], 'STOP')], { continuationToken: 't' }, net))).toEqual([
    'completed',
  ]);
});

test('a burst of tokens hides no call, finish or error', () => {
  const burst = (last: string) => {
    const net = new Net();
    net.stream(CHAT, { messages: [USER], tools });
    for (let count = 0; count < 5; count++) net.sse(chunk({ content: 'la' }));
    net.data(`${last}\n\n`);
    net.line('close');
    return runsOf(net)[0]!.outcome;
  };
  const data = (event: object) => `data: ${JSON.stringify(event)}`;
  const lasts = [data(chunk(call(0, 'a'), 'stop')), data(chunk({ content: '!' }, 'length')), 'error: {"code":400}'];
  expect([...lasts, 'data: [DONE]'].map(burst)).toEqual(['running', 'failed', 'failed', 'completed']);
});

test.each<[string, string, object, object]>([
  ['reasoning', CHAT, chunk({ reasoning_content: 'Hm', content: '' }), chunk({ reasoning_content: '', content: 'So' })],
  ['reasoning', CHAT, chunk({ reasoning: 'Hm' }), chunk({ reasoning: '.', content: 'So' })],
  ['reasoning', GEMINI, parts([{ text: 'Hm', thought: true }]), parts([{ text: 'So' }])],
  ['output', GEMINI, parts([{ text: 'So' }]), parts([{ text: 'So' }, { functionCall: { name: 'trains' } }])],
  ['waiting', CHAT, chunk({ tool_calls: [{ function: { arguments: '{' } }] }), chunk(call(1, 'b'))],
])('a burst of %s from %s does not hide what comes next', (state, url, token, next) => {
  const net = new Net();
  net.stream(url, BODIES[url]);
  for (let count = 0; count < 5; count++) net.sse(token);
  expect(stateOf(net)).toBe(state);
  net.sse(next);
  expect(stateOf(net)).toBe(state === 'reasoning' ? 'output' : 'call');
});

test.each<[string, object[]]>([
  [CHAT, [chunk({ hologram: 'x' })]],
  [RESPONSES, [item('added', { type: 'hologram' })]],
  [MESSAGES, [MESSAGE_START, { type: 'content_block_start', content_block: { type: 'hologram' } }]],
  [GEMINI, [parts([{ hologram: {} }])]],
])('a new kind of part from %s is counted', (url, events) => {
  const { notices } = play(exchange(url, events).trace);
  expect(notices).toContainEqual(expect.objectContaining({ notice: 'unknown', type: 'hologram' }));
});

describe("an ordinary app's traffic is no run", () => {
  test.each([
    [{ created_at: '2027-01-01', done: false }, 0],
    [{ created_at: '2027-01-01', done: false, model: 'Golf', message: 'Wash it' }, 0],
    [{ created_at: '2027-01-01', done: true, model: 'm', response: 'Hi' }, 1],
  ])('%j from /api/generate', (reply, count) => {
    const net = new Net();
    net.request('/api/generate', { prompt: 'Chores' }, reply);
    expect(runsOf(net)).toHaveLength(count);
  });

  test("a form's new response", () => {
    expect(runsOf(exchange('/forms/1/watch', [{ type: 'response.created', response: { id: 4 } }]))).toEqual([]);
  });
});

test('every published stop reason has an ending', () => {
  const anthropic: Record<BetaStopReason, string> = {
    end_turn: 'completed',
    stop_sequence: 'completed',
    tool_use: 'calls',
    pause_turn: 'continues',
    compaction: 'continues',
    max_tokens: 'failed',
    server_timeout: 'failed',
    refusal: 'failed',
    model_context_window_exceeded: 'failed',
    schema_enforcement_failed: 'failed',
  };
  expect(Object.keys(anthropic).map(endingOf)).toEqual(Object.values(anthropic));
  // The decoder reads these two itself.
  expect(Object.values(FinishReason).filter((reason) => endingOf(reason) === 'unknown')).toEqual([
    'FINISH_REASON_UNSPECIFIED',
    'OTHER',
  ]);
});
