import { expect, test } from 'vitest';
import { play, replay } from '../../lib/replay/replay.ts';
import { traceOf } from '../support/traces.ts';

const rpc = (event: string, t: number, message: object) => ({
  t,
  event,
  conn: 1,
  text: { jsonrpc: '2.0', ...message },
});
const request = (t: number, id: number | undefined, method: string, more: object = {}) =>
  rpc('send', t, { id, method: `session/${method}`, params: { sessionId: 's', ...more } });
const prompt = (t: number, id: number) => request(t, id, 'prompt', { prompt: [] });
const respond = (t: number, id: number, result: object) => rpc('data', t, { id, result });
const done = (t: number, id: number, more: object = {}) => respond(t, id, { stopReason: 'end_turn', ...more });
const update = (t: number, sessionUpdate: string, more: object = {}) =>
  rpc('data', t, { method: 'session/update', params: { sessionId: 's', update: { sessionUpdate, ...more } } });
const text = (t: number) => update(t, 'agent_message_chunk');
const state = (t: number, state: string, stopReason?: string) => update(t, 'state_update', { state, stopReason });
const call = (t: number, name: string) => update(t, 'tool_call', { toolCallId: 'c', name, status: 'in_progress' });
const status = (t: number, status?: string, name?: string) =>
  update(t, 'tool_call_update', { toolCallId: 'c', status, name });
const created = [rpc('send', 0, { id: 0, method: 'session/new', params: {} }), respond(0, 0, { sessionId: 's' })];

const socket = (lines: object[]) =>
  traceOf([{ event: 'open', conn: 1, via: 'websocket', method: 'GET', url: 'ws://localhost/acp' }, ...lines]);
const runsOf = (...lines: object[]) => replay(socket(lines)).sessions.flatMap(({ runs }) => runs);
const stepsOf = (...lines: object[]) =>
  runsOf(...lines).map(({ outcome, spans }) =>
    [
      outcome,
      ...spans.flatMap(({ kind, tool = kind, durationMs }) =>
        /tool|approval/.test(kind) ? `${tool} ${durationMs}` : [],
      ),
    ].join(', '),
  );

test('a prompt that is sent during a turn is the next run', () => {
  const first = [prompt(0, 1), call(100, 'bash'), prompt(200, 2), status(600, 'completed'), done(700, 1)];
  expect(stepsOf(...first, call(900, 'read'), status(1000, 'completed'), done(1100, 2))).toEqual([
    'completed, bash 500',
    'completed, read 100',
  ]);
});

test('a second prompt that is refused leaves the turn running', () => {
  const refusal = rpc('data', 210, { id: 2, error: { code: -32603 } });
  const lines = [prompt(0, 1), call(100, 'bash'), prompt(200, 2), refusal, status(600, 'completed'), done(700, 1)];
  expect(stepsOf(...lines)).toEqual(['completed, bash 500']);
});

test('work after the end of a turn is a run, apart from that of the next prompt', () => {
  const later = [call(9000, 'read'), status(9300, 'completed'), prompt(12_000, 2), text(12_100), done(12_200, 2)];
  expect(stepsOf(prompt(0, 1), text(100), done(200, 1), ...later)).toEqual([
    'completed',
    'unknown, read 300',
    'completed',
  ]);
});

test('a greeting is no run, and nor is history that follows the response to a load', () => {
  expect(stepsOf(...created, text(10))).toEqual([]);
  expect(stepsOf(request(0, 1, 'load'), text(5), respond(10, 1, {}), text(15), call(20, 'old'))).toEqual([]);
});

test('an id is used again only by a new tool_call', () => {
  const calls = [call(100, 'a'), status(200, 'completed'), call(300, 'a'), status(500, 'completed')];
  expect(stepsOf(prompt(0, 1), ...calls, status(600, undefined, 'a'), done(700, 1))).toEqual([
    'completed, a 100, a 200',
  ]);
});

test('the time that a call is paused is not its own', () => {
  const lines = [call(100, 'deploy'), status(300, 'paused'), status(9000, 'in_progress'), status(9100, 'completed')];
  expect(stepsOf(prompt(0, 1), ...lines, done(9200, 1))).toEqual(['completed, deploy 300']);
});

test('requires_action is a wait for the user, though the request went elsewhere', () => {
  const states = [state(10, 'running'), state(100, 'requires_action'), state(900, 'running')];
  expect(stepsOf(prompt(0, 1), ...states, state(1000, 'idle', 'end_turn'))).toEqual(['completed, approval 800']);
});

test('an idle state from before the prompt does not end it', () => {
  expect(runsOf(prompt(0, 1), state(5, 'idle'), state(100, 'running'), state(900, 'idle', 'end_turn'))).toMatchObject([
    { outcome: 'completed', durationMs: 900 },
  ]);
});

test('a cancelled turn is stopped only if the page cancelled it', () => {
  const cancelled = respond(300, 1, { stopReason: 'cancelled' });
  expect(stepsOf(prompt(0, 1), text(100), request(200, undefined, 'cancel'), cancelled)).toEqual(['stopped']);
  expect(stepsOf(prompt(0, 1), text(100), cancelled)).toEqual(['unknown']);
});

test("a run's cost is its share of the session's, where the total before it is known", () => {
  const cost = (t: number, amount: number) => update(t, 'usage_update', { cost: { amount, currency: 'USD' } });
  const turns = [prompt(10, 1), cost(100, 0.25), done(200, 1), prompt(300, 2), cost(400, 0.75), done(500, 2)];
  expect(runsOf(...created, ...turns).map((run) => run.cost)).toEqual([0.25, 0.5]);
  expect(runsOf(...turns).map((run) => run.cost)).toEqual([undefined, 0.5]);
});

test('the cache and the reasoning are added where the total shows that they are apart', () => {
  const usage = { inputTokens: 8, outputTokens: 50, thoughtTokens: 20, cachedReadTokens: 400, totalTokens: 478 };
  expect(runsOf(prompt(0, 1), done(100, 1, { usage }))).toMatchObject([
    { inputTokens: 408, outputTokens: 70, reasoningTokens: 20 },
  ]);
});

test('a frame of several lines is read though it begins with a token', () => {
  const both = { ...text(110), text: [text(0), call(0, 'bash')].map((line) => JSON.stringify(line.text)).join('\n') };
  expect(stepsOf(prompt(0, 1), text(100), both, status(200, 'completed'), done(300, 1))).toEqual([
    'completed, bash 90',
  ]);
});

test("an ordinary app's JSON-RPC about sessions is not claimed", () => {
  const changed = rpc('data', 10, { method: 'session/update', params: { sessionId: 's', update: { users: 2 } } });
  expect(play(socket([request(0, 1, 'prompt', { prompt: 'Save?' }), changed]))).toMatchObject({
    signals: [],
    notices: [{ notice: 'match' }],
  });
});
