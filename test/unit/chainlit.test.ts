// What apps can send beyond the one in the recordings. The shapes are from Chainlit's `step.py` and `emitter.py`.
import { expect, test } from 'vitest';
import { replay } from '../../lib/replay/replay.ts';
import { signalsOf } from '../support/traces.ts';
import { parseTrace } from '../../lib/replay/trace.ts';

const AUTH = { clientType: 'webapp', sessionId: 'secret', threadId: '' };
const heard = (name: string, data: object = {}) => ({ event: 'data', text: `42${JSON.stringify([name, data])}` });
const said = (text: string) => ({ event: 'send', text });
const RUN = { id: 'r', type: 'run', name: 'on_message', threadId: 't', start: '2026-01-01T00:00:00Z' };
const BEGIN = [said('42["client_message",{}]'), heard('task_start'), heard('new_message', RUN)];
const END = heard('update_message', { ...RUN, end: '2026-01-01T00:01:00Z' });

/** The frames of one socket, a second apart. */
function trace(frames: object[], auth: object = AUTH) {
  const open = { event: 'open', via: 'websocket', url: 'ws://localhost/ws/socket.io/?EIO=4' };
  const lines = [open, said(`40${JSON.stringify(auth)}`), ...frames].map((line, n) => ({
    t: n * 1000,
    conn: 1,
    ...line,
  }));
  return parseTrace([{ startedAt: 1 }, ...lines].map((line) => JSON.stringify(line)).join('\n'));
}
const runsOf = (...frames: object[]) => replay(trace(frames)).sessions.flatMap(({ runs }) => runs);
const spansOf = (kind: string, ...frames: object[]) =>
  runsOf(...BEGIN, ...frames, END)[0]!.spans.filter((span) => span.kind === kind);

test("a new chat's first run is stored once, under its thread and from its prompt", () => {
  expect(replay(trace([...BEGIN, END])).sessions).toMatchObject([{ id: 't', runs: [{ startedAt: 2001 }] }]);
});

test('a hidden tool step, which has no times, is timed by its arrival', () => {
  const stub = { id: 'c', type: 'tool', name: 'search' };
  const end = heard('update_message', { ...RUN, end: '2026-01-01T00:00:05Z' });
  const [run] = runsOf(...BEGIN, heard('new_message', stub), heard('update_message', stub), end);
  expect(run!.spans.filter(({ kind }) => kind === 'tool')).toMatchObject([
    { tool: 'search', outcome: 'ok', durationMs: 1000, timing: 'observed' },
  ]);
});

test("neither the socket's session id nor a step's name in words is passed on", () => {
  const step = heard('new_message', { id: 'c', type: 'tool', name: 'Searching for secret' });
  const signals = signalsOf(trace([...BEGIN, step, END]));
  expect(signals.map(({ type }) => type)).toContain('tool');
  expect(JSON.stringify(signals)).not.toContain('secret');
});

test("a model's step gives its name and its tokens, once", () => {
  const generation = { model: 'm', inputTokenCount: 5, outputTokenCount: 2 };
  const step = heard('update_message', { id: 'g', type: 'llm', end: RUN.start, generation });
  expect(runsOf(...BEGIN, step, step, END)).toMatchObject([{ model: 'm', inputTokens: 5, outputTokens: 2 }]);
});

test('a question that times out ends the wait for the user', () => {
  const frames = [heard('ask', { msg: { id: 'q', parentId: 'r' } }), heard('ask_timeout'), heard('task_start')];
  expect(spansOf('approval', ...frames)).toMatchObject([{ durationMs: 1000 }]);
});

test('an approval that times out is not granted', () => {
  const tool = { id: 'c', type: 'tool', name: 'deploy' };
  const ask = heard('ask', { msg: { id: 'q', parentId: 'c' }, spec: { type: 'action' } });
  const frames = [heard('new_message', tool), ask, heard('ask_timeout'), heard('update_message', tool)];
  expect(spansOf('tool', ...frames)).toMatchObject([{ outcome: 'denied', durationMs: 0 }]);
});

test('a handler that no prompt called leaves the open run whole', () => {
  const handler = { id: 'h', type: 'run', name: 'on_settings_update' };
  const tool = { id: 'c', type: 'tool', name: 'search' };
  const frames = [handler, tool].map((step) => heard('new_message', step));
  const ends = [{ ...handler, isError: true }, tool].map((step) => heard('update_message', step));
  expect(runsOf(...BEGIN, ...frames, ...ends, END)).toMatchObject([{ id: 'r', outcome: 'completed' }]);
});

test('a question tool that asks with buttons waits for the user once', () => {
  const tool = { id: 'c', type: 'tool', name: 'ask_user' };
  const ask = heard('ask', { msg: { id: 'q', parentId: 'c' }, spec: { type: 'action' } });
  const frames = [heard('new_message', tool), ask, said('431[{"name":"left"}]'), heard('update_message', tool)];
  expect(spansOf('approval', ...frames)).toMatchObject([{ question: true, durationMs: 2000 }]);
});

test('a prompt that no handler takes ends with its task', () => {
  expect(runsOf(...BEGIN.slice(0, 2), heard('task_end'))).toMatchObject([{ outcome: 'unknown' }]);
});

test('a reconnection does not end the run', () => {
  const frames = [said('41'), said(`40${JSON.stringify(AUTH)}`), heard('task_end'), END];
  expect(runsOf(...BEGIN, ...frames)).toMatchObject([{ outcome: 'completed' }]);
});

test('another app on the same path is left alone', () => {
  expect(signalsOf(trace([...BEGIN, END], { token: 'x' }))).toEqual([]);
});
