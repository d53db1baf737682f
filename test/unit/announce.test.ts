import { expect, test } from 'vitest';
import { replay } from '../../lib/replay/replay.ts';
import { Net } from './conformance/wire.ts';

/** The sessions of a page that announces these states a second apart, and then `idle`. */
function announce(...states: object[]) {
  const net = new Net();
  net.open('event', 'http://localhost/');
  for (const state of [...states, { state: 'idle' }]) {
    net.data(state);
    net.t += 1000;
  }
  return replay(net.trace).sessions;
}

const spans = (...states: object[]) =>
  announce(...states)[0]!
    .runs[0]!.spans.filter(({ tool }) => tool)
    .map((span) => [span.kind, span.durationMs, span.outcome].join(' ').trim());
const BASH = { state: 'tool', tool: 'bash' };

test('an approval and then its tool are one call', () => {
  expect(spans({ ...BASH, state: 'approval' }, BASH)).toEqual(['approval 1000', 'tool 1000 ok']);
});

test('a repeated state is the same call, and a new id is another', () => {
  expect(spans(BASH, BASH)).toEqual(['tool 2000 ok']);
  expect(spans({ ...BASH, id: 1 }, { ...BASH, id: 2 })).toEqual(['tool 2000 ok', 'tool 1000 ok']);
});

test('an outcome with no id is that of the step before', () => {
  expect(spans({ ...BASH, id: 1 }, { ...BASH, outcome: 'failed' })).toEqual(['tool 1000 failed', 'tool 1000 ok']);
});

test.for([
  ['failed', 'failed'],
  ['error', 'failed'],
  ['success', 'ok'],
  ['cancelled', 'stopped'],
  ['so-so', 'unknown'],
])('an id with the outcome %s and no state ends that call as %s', ([outcome, stored]) => {
  expect(spans({ ...BASH, id: 1 }, { ...BASH, id: 2 }, { id: 1, outcome })).toEqual([
    `tool 2000 ${stored}`,
    'tool 2000 ok',
  ]);
});

test('a late outcome begins no call and no run, and ends no other call', () => {
  const late = { ...BASH, id: 1, outcome: 'failed' };
  const states = [{ ...BASH, id: 1 }, { state: 'output' }, { ...BASH, id: 2 }, late, { state: 'idle' }, late];
  expect(announce(...states)[0]!.runs).toHaveLength(1);
  expect(spans(...states)).toEqual(['tool 1000 ok', 'tool 2000 ok']);
});

test('a run that goes idle with an error has failed', () => {
  expect(announce(BASH, { state: 'idle', outcome: 'error' })[0]!.runs).toMatchObject([{ outcome: 'failed' }]);
});

test('calls with ids run side by side, and each ends by its id', () => {
  const calls = [
    { ...BASH, id: 'a' },
    { ...BASH, id: 'b' },
    { ...BASH, id: 'a', outcome: 'failed' },
    { ...BASH, id: 'b' },
  ];
  expect(spans(...calls)).toEqual(['tool 2000 failed', 'tool 3000 ok']);
});

test('a null session is the default one, and a model that comes with a repeated state is kept', () => {
  expect(announce({ state: 'waiting' }, { state: 'waiting', session: null, model: 'm1' })).toMatchObject([
    { id: 'page', runs: [{ model: 'm1', outcome: 'completed', durationMs: 2000 }] },
  ]);
});
