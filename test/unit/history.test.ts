import 'fake-indexeddb/auto';
import * as fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Tracker } from '../../lib/model/fold/tracker.ts';
import { fencePause } from '../../lib/storage/history/fences.ts';
import { merging } from '../../lib/storage/history/merge.ts';
import { deleteEverything, deleteSession, deleteSite } from '../../lib/storage/history/edit.ts';
import { listSessions, readWhole } from '../../lib/storage/history/read.ts';
import { record } from '../../lib/storage/history/record.ts';
import type { Signal } from '../../lib/model/signal.ts';
import type { Session } from '../../lib/model/timeline.ts';
import { emptyHistory } from '../support/history.ts';
import { fold, anySignals, reported, stamp, T0 } from '../support/signals.ts';

const ORIGIN = 'http://localhost:3000';
const sorted = (sessions: Session[]) =>
  sessions
    .map((session) => ({ ...session, runs: session.runs.toSorted((a, b) => a.startedAt - b.startedAt) }))
    .sort((a, b) => a.id.localeCompare(b.id));
const stored = async () => sorted(await Promise.all((await listSessions()).map(readWhole)));

const run = (calls: number): [number, Signal][] => [
  [0, { type: 'start', run: 'r' }],
  ...Array.from({ length: calls }, (_, index): [number, Signal][] => [
    [index * 10 + 1, { type: 'tool', call: `${index}`, tool: 'bash' }],
    [index * 10 + 5, { type: 'result', call: `${index}`, outcome: 'ok' }],
  ]).flat(),
  [calls * 10, { type: 'end', ending: 'completed' }],
];

beforeEach(emptyHistory);

test('a run of several pages of spans is read back whole, in whatever batches it was written', async () => {
  const signals = reported(stamp(run(130)));
  for (let from = 0; from < signals.length; from += 37) await record(ORIGIN, 1, signals.slice(from, from + 37));
  expect(await stored()).toEqual(fold(ORIGIN, stamp(run(130))));
});

test('history holds what its journals give in memory, for any signals', async () => {
  const property = fc.asyncProperty(anySignals, async (signals) => {
    await emptyHistory();
    await record(ORIGIN, 1, reported(signals));
    const spansOf = (sessions: Session[]) =>
      sessions.map(({ id, runs }) => [id, runs.map(({ startedAt, outcome, spans }) => [startedAt, outcome, spans])]);
    expect(spansOf(await stored())).toEqual(spansOf(sorted(fold(ORIGIN, signals))));
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test('two tabs that hear one run store it once', async () => {
  const [first, second] = ['one', 'two'].map((source) => reported(stamp(run(2), 's', source)));
  for (const [index, signal] of first!.entries()) {
    await record(ORIGIN, 1, [signal]);
    await record(ORIGIN, 2, [second![index]!]);
  }
  expect(await stored()).toEqual(fold(ORIGIN, stamp(run(2))));
});

test('deleting a session takes its subagents, and no other site’s session of the same id', async () => {
  await record(ORIGIN, 1, stamp(run(1), 'parent'));
  await record(ORIGIN, 1, reported(stamp([[0, { type: 'info', parent: 'parent' }], ...run(1)], 'child')));
  await record('http://localhost:4000', 1, stamp(run(1), 'parent'));
  await deleteSession(`${ORIGIN} parent`);
  expect(await stored()).toMatchObject([{ origin: 'http://localhost:4000', id: 'parent' }]);
});

/** A tab whose harness dates each fact, and whose signals are saved as they come. */
function tab(source: string, tabId = 1) {
  const sent: Parameters<typeof record>[2] = [];
  const tracker = new Tracker(source, (signal) => sent.push(signal));
  tracker.resume([]);
  return async (ms: number, facts: [number, Signal][], session = 's') => {
    vi.setSystemTime(T0 + ms);
    for (const [at, fact] of facts)
      tracker.take({ reportedAt: T0 + at, replayed: at < ms, ...fact, protocol: 'test', session }, T0 + ms);
    if (!(await record(ORIGIN, tabId, sent.splice(0)))) return;
    for (const state of tracker.states(T0 + ms)) tracker.take(state, T0 + ms);
    await record(ORIGIN, tabId, sent.splice(0));
  };
}
const calls = (ms: number, call: string): [number, Signal] => [ms, { type: 'tool', call, tool: call }];
const returns = (ms: number, call: string): [number, Signal] => [ms, { type: 'result', call, outcome: 'ok' }];
const START: [number, Signal] = [0, { type: 'start', run: 'r' }];
const spansIn = async () =>
  (await stored()).flatMap(({ runs }) =>
    runs.flatMap(({ startedAt, spans }) =>
      spans.map(({ kind, tool = kind, startMs, durationMs }) => `${tool} ${startedAt - T0 + startMs!}+${durationMs}`),
    ),
  );

describe('as time passes', () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
  afterEach(() => void vi.useRealTimers());
  const past = [START, calls(100, 'first'), returns(200, 'first'), calls(300, 'short'), calls(300, 'long')];

  test.for([
    ['a session', () => deleteSession(`${ORIGIN} s`)],
    ['a site', () => deleteSite(ORIGIN)],
    ['everything', deleteEverything],
  ] as const)('deleting %s keeps its past out, though the harness tells it again', async ([, erase]) => {
    const before = tab('before');
    for (const fact of past) await before(fact[0], [fact]);
    vi.setSystemTime(T0 + 1000);
    await erase();

    const reloaded = tab('reloaded');
    await reloaded(2000, [[2000, { type: 'info', parent: 'parent' }], ...past]);
    expect(await stored()).toEqual([]);
    await reloaded(3000, [returns(3000, 'short')]);
    await reloaded(9000, [returns(9000, 'long')]);
    await reloaded(9500, [[9500, { type: 'end', ending: 'completed' }]]);
    expect(await spansIn()).toEqual(['short 3000+0', 'long 3000+6000', 'waiting 9000+500']);
    expect(await stored()).toMatchObject([{ parentId: 'parent', runs: [{ joined: true }] }]);
  });

  test('a call whose start was missed is not timed from its progress', async () => {
    const page = tab('page');
    await page(2000, [START, [0, { ...calls(0, 'long')[1], reportedAt: undefined }]]);
    await page(8990, [calls(8990, 'long')]);
    await page(9000, [returns(9000, 'long')]);
    const [{ runs }] = await stored();
    expect(runs[0].spans.filter(({ tool }) => tool)).toMatchObject([{ outcome: 'ok' }]);
    expect(runs[0].spans.find(({ tool }) => tool).timing).toBeUndefined();
  });

  test("deleting a session leaves another's history free to come", async () => {
    vi.setSystemTime(T0 + 1000);
    await deleteSession(`${ORIGIN} other`);
    await tab('page')(2000, past.slice(0, 3));
    expect(await spansIn()).toContain('first 100+100');
  });

  test("steps that were made during a pause stay out, and their time is nobody's", async () => {
    const before = tab('before');
    for (const fact of past.slice(0, 2)) await before(fact[0], [fact]);
    for (const ms of [150, 500]) {
      vi.setSystemTime(T0 + ms);
      await fencePause(ms === 150);
    }
    const later = [returns(400, 'short'), returns(600, 'long'), calls(700, 'last'), returns(800, 'last')];
    await tab('reloaded')(2000, [...past, ...later, [800, { type: 'end', ending: 'completed' }]]);
    expect(await spansIn()).toEqual(['waiting 0+100', 'first 100+50', 'long 600+0', 'waiting 600+100', 'last 700+100']);
  });

  test('a prompt that was sent during a pause stays out, though it is recognised only afterwards', async () => {
    for (const ms of [100, 5000]) {
      vi.setSystemTime(T0 + ms);
      await fencePause(ms === 100);
    }
    const page = tab('page');
    await page(6000, [[6000, { type: 'prompt', agoMs: 4000, reportedAt: undefined }]]);
    await page(6500, [[6500, { type: 'phase', phase: 'output' }]]);
    await page(7000, [[7000, { type: 'end', ending: 'completed' }]]);
    expect(await stored()).toMatchObject([{ runs: [{ startedAt: T0 + 6500, durationMs: 500, joined: true }] }]);
  });

  test('a run that was exported unfinished takes its later steps where it is imported', async () => {
    const here = tab('here');
    for (const fact of past) await here(fact[0], [fact]);
    await here(900, [[900, { type: 'activity' }]]);
    const exported = await stored();
    await emptyHistory();
    await merging((merge) => merge(exported));

    const elsewhere = tab('elsewhere');
    await elsewhere(2000, [[2000, { type: 'start', run: 'r', joined: true }], returns(2000, 'short')]);
    await elsewhere(3000, [returns(3000, 'long'), calls(3000, 'last')]);
    await elsewhere(4000, [returns(4000, 'last'), [4000, { type: 'end', ending: 'completed' }]]);
    expect(await stored()).toMatchObject([{ runs: [{ outcome: 'completed', startedAt: T0, durationMs: 4000 }] }]);
    expect((await spansIn()).filter((span) => !span.startsWith('waiting'))).toEqual([
      'first 100+100',
      'short 300+1700',
      'long 300+2700',
      'last 3000+1000',
    ]);
  });
});

test('a reply that a second tab asks for again, under the same id, is a run of its own', async () => {
  const asks = (ms: number): [number, Signal][] => [
    [ms, { type: 'prompt', reply: 'r0' }],
    [ms + 10, { type: 'name', run: 'message', reply: 'r0' }],
    [ms + 20, { type: 'phase', phase: 'output', reply: 'r0' }],
  ];
  await record(ORIGIN, 1, reported(stamp(asks(0), 's', 'one')));
  await record(ORIGIN, 2, reported(stamp(asks(5), 's', 'two')));
  expect(await stored()).toMatchObject([{ runs: [{ startedAt: T0 }, { startedAt: T0 + 5 }] }]);
});
