import 'fake-indexeddb/auto';
import * as fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { write } from '../../lib/storage/history/database.ts';
import { deleteSession } from '../../lib/storage/history/edit.ts';
import { putRun } from '../../lib/storage/history/runs.ts';
import type { Run } from '../../lib/model/timeline.ts';
import { factOf } from '../../lib/reports/stats/facts.ts';
import { figuresOf, type Filter } from '../../lib/reports/stats/figures.ts';
import { periodsOf } from '../../lib/reports/stats/periods.ts';
import { factReader } from '../../lib/reports/stats/read.ts';
import { call, ORIGIN, phase, runOf } from '../support/sample-history.ts';

const AT = +new Date(2026, 2, 2, 12);
const DAY = 86_400_000;
const figures = (runs: Run[]) =>
  figuresOf(
    runs.map((run) => factOf(ORIGIN, run)),
    {},
  );

describe('tools', () => {
  test.each([
    [[7], 7, 7],
    [[100, 9, 20, 3], 14.5, 100],
    [Array.from({ length: 20 }, (_, index) => 20 - index), 10.5, 19],
    [Array.from({ length: 21 }, (_, index) => index + 1), 11, 20],
  ])('the median and p95 of %j', (times, median, p95) => {
    const [bash] = figures([
      runOf(
        AT,
        times.map((ms) => call('bash', 0, ms)),
      ),
    ]).tools;
    expect(bash).toMatchObject({ count: times.length, timed: times.length, median, p95 });
  });

  test('what was not measured is counted, and gives no time', () => {
    const { tools, leftOut } = figures([
      runOf(AT, [
        call('bash', 0, 100),
        call('bash', 0, 200, { outcome: 'failed', timing: 'observed' }),
        call('bash', 0, 600, { startMs: undefined }),
        call('bash', 0, 0, { outcome: 'denied', timing: undefined }),
        call('bash', 0, 9000, { outcome: 'unknown' }),
        call('bash', 0, 9000, { timing: undefined }),
        call('bash', 0, 9000, { outcome: undefined, open: true }),
        phase('approval', 0, 9000, { tool: 'bash', timing: 'observed' }),
      ]),
      runOf(AT + 1, [call('bash', 0, 9000)], { joined: true }),
      runOf(AT + 2, [call('bash', 0, 9000)], { inferred: true }),
    ]);
    expect(tools).toMatchObject([{ count: 8, failed: 1, denied: 1, timed: 3, median: 200, p95: 600, total: 900 }]);
    expect(leftOut).toMatchObject({ denied: 1, unseen: 2, partial: 2 });
  });

  test('a name that objects already have is a name like any other', () => {
    const { tools } = figures([runOf(AT, [call('__proto__', 0, 1), call('constructor', 0, 2)])]);
    expect(tools.map(({ name, median }) => [name, median])).toEqual([
      ['__proto__', 1],
      ['constructor', 2],
    ]);
  });
});

test.each([
  ['reasoning', [phase('waiting', 0, 800), phase('reasoning', 800, 50), phase('output', 850, 5)], {}, 800],
  ['a call that arrives whole', [phase('waiting', 0, 300), call('bash', 300, 50)], {}, 300],
  ['a retry', [phase('waiting', 0, 300), phase('retry', 300, 900), phase('output', 1200, 5)], {}, undefined],
  ['no reply', [phase('waiting', 0, 300)], {}, undefined],
  ['no prompt', [phase('output', 0, 300)], {}, undefined],
  ['unplaced calls', [phase('output', 900, 5), call('a', 0, 700, { startMs: undefined })], {}, undefined],
  ['a joined run', [phase('waiting', 0, 300), phase('output', 300, 5)], { joined: true }, undefined],
])('time to first token with %s', (_name, spans, more, expected) => {
  expect(factOf(ORIGIN, runOf(AT, spans, more)).firstTokenMs).toBe(expected);
});

describe('filters', () => {
  const facts = [
    factOf(ORIGIN, runOf(AT, [call('bash', 5, 10), call('read', 5, 20, { outcome: 'failed' })], { model: 'a' })),
    factOf('http://other', runOf(AT + 2 * DAY, [call('bash', 5, 30)], { model: 'b', outcome: 'failed' })),
  ];

  test.each<[Filter, string]>([
    [{}, 'bash 2, read 1, a 1, b 1'],
    [{ origin: 'http://other' }, 'bash 1, b 1'],
    [{ model: 'a' }, 'bash 1, read 1, a 1'],
    [{ tool: 'read' }, 'read 1, a 1'],
    [{ callOutcome: 'failed' }, 'read 1, a 1'],
    [{ runOutcome: 'failed' }, 'bash 1, b 1'],
    [{ from: AT + 2 * DAY }, 'bash 1, b 1'],
    [{ to: AT + 2 * DAY }, 'bash 1, read 1, a 1'],
    [{ model: 'b', tool: 'read' }, ''],
  ])('%j', (filter, expected) => {
    const { tools, models } = figuresOf(facts, filter);
    expect([...tools, ...models].map(({ name, count }) => `${name} ${count}`).join(', ')).toBe(expected);
  });

  test('each period has its own figures, and an empty one has no time', () => {
    const { periods, tools } = figuresOf(facts.toReversed(), {});
    expect(periods.unit).toBe('day');
    expect(tools[0]!.points.map(({ count, median }) => [count, median])).toEqual([
      [1, 10],
      [0, undefined],
      [1, 30],
    ]);
  });
});

describe('periods', () => {
  afterEach(() => vi.unstubAllEnvs());

  test.each(['UTC', 'America/New_York', 'Asia/Kolkata'])('are few, and cover any range, in %s', (zone) => {
    vi.stubEnv('TZ', zone);
    const property = fc.property(fc.nat(365 * 24), fc.double({ min: 0, max: 11.5, noNaN: true }), (hours, power) => {
      const first = AT + hours * 3600_000 + 1234;
      const last = first + Math.floor(10 ** power);
      const { unit, starts } = periodsOf(first, last);
      expect(starts.length).toBeLessThanOrEqual(36);
      expect([starts[0]! <= first, (starts[1] ?? Infinity) > first, starts.at(-1)! <= last]).not.toContain(false);
      const offsets = starts
        .map((at) => new Date(at))
        .map((at) => at.getMinutes() + (unit === 'hour' ? 0 : at.getHours()));
      expect(new Set(offsets)).toEqual(new Set([0]));
    });
    fc.assert(property, { seed: 1 });
  });
});

test('the reader follows history as it grows and is deleted', async () => {
  const read = factReader();
  const calls = async () => (await read({})).map((run) => run.calls.length);
  const run = { startedAt: AT, durationMs: 50, outcome: 'running' } as const;
  const addCall = () => write((tx) => putRun(tx, { id: 's', origin: ORIGIN, protocol: 'dsh' }, run, [call('a', 0, 5)]));
  await addCall();
  expect(await calls()).toEqual([1]);
  await addCall();
  expect(await calls()).toEqual([2]);
  await deleteSession(`${ORIGIN} s`);
  expect(await calls()).toEqual([]);
});
