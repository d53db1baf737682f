import { expect, test } from 'vitest';
import { statusOf } from '../../lib/model/status.ts';
import { play, replay } from '../../lib/replay/replay.ts';
import { callsOf } from '../support/spans.ts';
import { Net } from './conformance/wire.ts';

const runsOf = ({ trace }: Net) =>
  replay(trace).sessions.flatMap(({ runs }) => runs.map((run) => [run.outcome, ...callsOf(run)]));
const statesOf = ({ trace }: Net) => [...play(trace).tracker.sessions.values()].map((each) => statusOf(each).state);

test('a step stream’s approval may be answered on another stream', () => {
  const net = new Net();
  net.stream('/agent', {});
  net.sse({ type: 'proposed', tool: 'refund' });
  net.sse({ type: 'approval_required' });
  net.sse({ type: 'done' });
  net.line('close');
  expect(statesOf(net)).toEqual(['approval']);
  net.t += 5000;
  net.stream('/approve', {});
  for (const type of ['approved', 'allowed', 'run', 'result', 'done']) net.sse({ type });
  expect(runsOf(net)).toEqual([['completed', 'approval refund', 'tool refund ok']]);
});

test('a progress stream with proposals and results is no run', () => {
  const net = new Net();
  net.stream('/import', {});
  for (const type of ['start', 'proposal', 'checked', 'result', 'done']) net.sse({ type, name: 'budget' });
  expect(runsOf(net)).toEqual([]);
});

test('a status board that answers again as before has gone on, and a call that ended meanwhile is unknown', () => {
  const net = new Net();
  const since = net.now / 1000;
  const fail = () => ((net.t += 1000), net.open('fetch', '/current'), net.line('error', { name: 'TypeError' }));
  net.request('/current', undefined, { state: 'tool', tool_name: 'build', since });
  fail();
  expect(statesOf(net)).toEqual(['disconnected']);
  net.request('/current', undefined, { state: 'tool', tool_name: 'build', since });
  expect(statesOf(net)).toEqual(['tool']);
  fail();
  net.request('/current', undefined, { state: 'output', since: net.now / 1000 });
  net.request('/current', undefined, { state: 'idle', since: null });
  expect(runsOf(net)).toEqual([['completed', 'tool build unknown']]);
});

test('a polling agent’s jobs each keep their own trace, and one that is dropped does not stay on show', () => {
  const net = new Net();
  const ask = (job: string) => ((net.t += 1000), net.request('/ask', {}, { job, status: 'queued' }));
  const poll = (job: string) => ((net.t += 1000), net.request(`/${job}`, undefined, { trace: [{ tool: job, ms: 5 }] }));
  ask('a');
  poll('a');
  ['b', 'c', 'd'].forEach(ask);
  ['d', 'c'].forEach(poll);
  expect(runsOf(net)).toEqual([
    ['completed', 'tool a ok'],
    ['unknown'],
    ['completed', 'tool c ok'],
    ['completed', 'tool d ok'],
  ]);
  expect(statesOf(net)).toEqual(['idle']);
});
