import { expect, test } from 'vitest';
import { outline, statesIn, traceOf } from '../support/traces.ts';

let count = 0;
/** A JSON-RPC request and its whole answer. */
function call(method: string, params: object, result: object) {
  const conn = ++count;
  return [
    { conn, event: 'open', via: 'fetch', url: '/a2a', method: 'POST' },
    { conn, event: 'send', text: { jsonrpc: '2.0', id: conn, method, params } },
    { conn, event: 'head', status: 200, type: 'application/json' },
    { conn, event: 'data', text: { jsonrpc: '2.0', id: conn, result } },
    { conn, event: 'close' },
  ];
}
const send = (ids: object, result: object) =>
  call('message/send', { message: { messageId: `m${count}`, role: 'user', parts: [], ...ids } }, result);
const task = (id: string, state: string) => ({ kind: 'task', id, contextId: 'c', status: { state } });
const traffic = (...calls: object[][]) => traceOf(calls.flat().map((line, index) => ({ ...line, t: 100 * index })));

test('a lone message is a whole run', () => {
  expect(outline(traffic(send({}, { kind: 'message', contextId: 'c', parts: [] })))).toEqual([
    expect.stringMatching(/^completed/),
  ]);
});

test('an answer that names only its context carries the run on', () => {
  const trace = traffic(send({}, task('a', 'input-required')), send({ contextId: 'c' }, task('b', 'completed')));
  expect(outline(trace)).toEqual(['completed, approval']);
});

test('a second question that looks like the first needs the user again', () => {
  const asks = task('a', 'input-required');
  const trace = traffic(send({}, asks), send({ taskId: 'a' }, asks));
  expect(statesIn(trace)).toEqual(['waiting', 'approval', 'waiting', 'approval']);
});

test('a task that is polled stays one run, and ends as the last poll says', () => {
  const poll = (state: string) => call('tasks/get', { id: 'a' }, task('a', state));
  const trace = traffic(send({}, task('a', 'submitted')), poll('working'), poll('working'), poll('failed'));
  expect([outline(trace), statesIn(trace)]).toEqual([['failed'], ['waiting', 'idle']]);
});

test("another app's messages and tasks are no run", () => {
  const trace = traffic(
    call('SendMessage', { message: { text: 'Hi' } }, { ok: true }),
    call('tasks/get', { id: 'a' }, { id: 'a', status: { state: 'working' } }),
  );
  expect(outline(trace)).toEqual([]);
});
