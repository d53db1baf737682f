// Which requests are runs, and which run each belongs to. The wire formats are checked against real clients in the browser.
import { describe, expect, test } from 'vitest';
import { decisionOf } from '../../lib/page/decoding/decision.ts';
import { ThinkTags } from '../../lib/page/decoding/think-tags.ts';
import { replay } from '../../lib/replay/replay.ts';
import { parseTrace } from '../../lib/replay/trace.ts';

const user = (content: string) => ({ role: 'user', content });
const system = (content: string) => ({ role: 'system', content });
const SAID = { role: 'assistant', content: 'Sure' };
const TRIP = user('Plan a trip to Lisbon');
const tools = [{ type: 'function', function: { name: 'search' } }];
const CALL = { tool_calls: [{ index: 0, id: 'c1', function: { name: 'search' } }] };
const ANSWERED = [TRIP, { role: 'assistant', ...CALL }, { role: 'tool', tool_call_id: 'c1', content: 'Found' }];
const chunk = (delta: object, finish_reason?: string, usage?: object) =>
  `data: ${JSON.stringify({ object: 'chat.completion.chunk', model: 'served', choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`;
const DONE = 'data: [DONE]\n\n';
const TEXT = chunk({ content: 'Hi' }, 'stop') + DONE;
const CALLS = chunk(CALL, 'tool_calls') + DONE;

interface Exchange {
  from: number;
  to?: number;
  body: object;
  url?: string;
  status?: number;
  reply?: string;
  isLeftOpen?: boolean;
}

function runsOf(...exchanges: Exchange[]) {
  const lines = exchanges.flatMap(
    ({ from, to = from + 500, url = '/v1/chat/completions', status = 200, ...rest }, conn) => [
      { t: from, conn, event: 'open', via: 'fetch', method: 'POST', url },
      { t: from, conn, event: 'send', text: JSON.stringify({ model: 'big', stream: true, ...rest.body }) },
      { t: to, conn, event: 'head', status, type: 'text/event-stream' },
      { t: to, conn, event: 'data', text: rest.reply ?? TEXT },
      ...(rest.isLeftOpen ? [] : [{ t: to, conn, event: 'close' }]),
    ],
  );
  const text = [{ startedAt: 1e6 }, ...lines.sort((a, b) => a.t - b.t)].map((line) => JSON.stringify(line)).join('\n');
  return replay(parseTrace(text))
    .sessions.flatMap(({ runs }) => runs)
    .sort((a, b) => a.startedAt - b.startedAt);
}

const RUN = { from: 1000, to: 3000, body: { messages: [TRIP] } };

describe.each([
  ['just before', 990],
  ['during', 2000],
  ['just after', 3100],
])('sent %s a run', (_, from) => {
  test.each<[string, object]>([
    ['a title that quotes the prompt', { messages: [user(`Three words for: ${TRIP.content}`)] }],
    ['a title asked for by the system', { messages: [system('Reply with a short title.'), TRIP] }],
    ['a title asked for after the history', { messages: [TRIP, SAID, user('Now a short title, please')] }],
    ['a title asked for in Chinese', { messages: [TRIP, SAID, user('使用四到五个字直接返回这句话的简要主题')] }],
    ['a request that is not streamed', { stream: false, messages: [user('Is this spam?')] }],
    ['a request for a few tokens', { max_tokens: 12, messages: [user('Hello')] }],
  ])('%s is no run', (_, body) => {
    const runs = runsOf(RUN, { from, body: { ...body, model: 'small' } });
    expect(runs).toMatchObject([{ outcome: 'completed', model: 'big', startedAt: 1e6 + 1000, durationMs: 2000 }]);
  });
});

test.each<[string, Exchange]>([
  ['a quick follow-up', { from: 3100, body: { messages: [TRIP, SAID, user('And Porto?')] } }],
  ['a quick second chat', { from: 3100, body: { messages: [user('Tell a joke')] } }],
  ['the same prompt again', { from: 3100, body: RUN.body }],
  ['the same prompt to another model at once', { from: 1001, body: { ...RUN.body, model: 'other' } }],
  ['a user who wants a title', { from: 9000, body: { messages: [TRIP, SAID, user('Give my blog post a title')] } }],
  ['a later reply that is not streamed', { from: 9000, body: { stream: false, messages: [user('Tell a joke')] } }],
])('%s is a run of its own', (_, second) => {
  expect(runsOf(RUN, second)).toMatchObject([
    { outcome: 'completed', durationMs: 2000 },
    { outcome: 'completed', durationMs: 500 },
  ]);
});

test('a title for the conversation is no run even alone', () => {
  const body = { messages: [user('Generate a short title for this conversation: …')] };
  expect(runsOf({ from: 0, body })).toEqual([]);
});

test('JSON that is not streamed is a run, unless it is beside a run of another kind', () => {
  const body = { stream: false, response_format: { type: 'json_object' }, messages: [user('List the rivers')] };
  const next = { from: 600, body: { ...body, messages: [user('List the lakes')] } };
  expect(runsOf({ from: 0, body }, next)).toHaveLength(2);
  expect(runsOf({ ...RUN, body: { stream: false, messages: [TRIP] } }, { from: 2000, body })).toHaveLength(1);
});

test("a model call by the page's tool, and a long wait, leave the run whole", () => {
  const runs = runsOf(
    { from: 0, body: { tools, messages: [TRIP] }, reply: CALLS },
    { from: 9000, body: { messages: [user('Summarise this page')] } },
    { from: 300_500, body: { tools, messages: ANSWERED } },
  );
  expect(runs).toMatchObject([{ outcome: 'completed' }]);
  expect(runs[0]!.spans).toContainEqual(expect.objectContaining({ kind: 'tool', durationMs: 300_000, outcome: 'ok' }));
});

test('a lone tool that must be called is the answer', () => {
  const body = { tools, tool_choice: tools[0], messages: [TRIP] };
  expect(runsOf({ from: 0, body, reply: CALLS })).toMatchObject([{ outcome: 'completed' }]);
});

test('retries in the middle of a tool loop stay in its run, and the last refusal fails it', () => {
  const again = (from: number) => ({ from, body: { tools, messages: ANSWERED }, status: 500 });
  const [run, ...others] = runsOf(
    { from: 0, body: { tools, messages: [TRIP] }, reply: CALLS },
    again(1000),
    again(2000),
    again(4000),
  );
  expect([run!.outcome, run!.durationMs, others]).toEqual(['failed', 4500, []]);
  expect(run!.spans.filter(({ kind }) => kind === 'retry')).toMatchObject([
    { attempt: 1, startMs: 1500, durationMs: 500 },
    { attempt: 2, startMs: 2500, durationMs: 1500 },
  ]);
});

test("an app's own address and request are known by the stream, from when the request went out", () => {
  const exchange = { from: 0, url: '/ask', body: { model: undefined, question: 'Why?' } };
  expect(runsOf(exchange)).toMatchObject([{ outcome: 'completed', model: 'served', durationMs: 500 }]);
});

test.each<[string, Partial<Exchange>, object[]]>([
  ['a stream that ends early', { reply: chunk({ content: 'Hi' }) }, [{ outcome: 'unknown' }]],
  ['a stream with no [DONE]', { reply: chunk({ content: 'Hi' }, 'stop') }, [{ outcome: 'completed' }]],
  ['a page that reads only to the finish', { reply: chunk({}, 'stop'), isLeftOpen: true }, [{ outcome: 'completed' }]],
  ['a reply in another format', { reply: 'data: {"task":1}\n\n' }, []],
  [
    'counts in every chunk',
    { reply: chunk({}, undefined, { completion_tokens: 1 }) + chunk({}, 'stop', { completion_tokens: 2 }) + DONE },
    [{ outputTokens: 2 }],
  ],
])('%s', (_, exchange, runs) => expect(runsOf({ ...RUN, ...exchange })).toMatchObject(runs));

test('think tags are found however the text is split, and only at its start', () => {
  const phases = (text: string, size: number) => {
    const tags = new ThinkTags();
    return [...new Set(text.match(new RegExp(`.{1,${size}}`, 'gs'))!.map((piece) => tags.read(piece)))].filter(Boolean);
  };
  for (let size = 1; size < 20; size++) {
    expect(phases('\n<think>Let me see about that.</think>\n\nYes', size)).toEqual(['reasoning', 'output']);
    expect(phases('<b>Use <think> tags</b>', size)).toEqual(['output']);
  }
});

test.each<[unknown, string]>([
  [true, 'granted'],
  [{ approved: true }, 'granted'],
  [{ decisions: [{ type: 'approve' }] }, 'granted'],
  [{ approved: false }, 'denied'],
  ['no', 'denied'],
  [{ decisions: [{ type: 'reject' }] }, 'denied'],
  [{ decisions: [{ type: 'approve' }, { type: 'reject' }] }, 'answered'],
  ['Lisbon, no hurry', 'answered'],
  [undefined, 'answered'],
])('the answer %j is %s', (answer, decision) => expect(decisionOf(answer)).toBe(decision));
