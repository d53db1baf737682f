import 'fake-indexeddb/auto';
import { beforeEach, describe, expect, test } from 'vitest';
import { database, STORES, write } from '../../lib/storage/history/database.ts';
import { listSessions, readRuns } from '../../lib/storage/history/read.ts';
import { record } from '../../lib/storage/history/record.ts';
import { applyRetention, expiredRuns } from '../../lib/storage/history/retention.ts';
import { putRun } from '../../lib/storage/history/runs.ts';
import { advance, believedTime, type ClockLog } from '../../lib/storage/retention-clock.ts';
import type { RunOutcome } from '../../lib/model/timeline.ts';
import { emptyHistory } from '../support/history.ts';

const DAY = 24 * 3600_000;
const NOW = 1000 * DAY;
const origin = 'http://localhost:1';

function store(id: string, daysAgo: number, durationMs = 1000, outcome: RunOutcome = 'completed') {
  const run = { startedAt: NOW - daysAgo * DAY, durationMs, outcome };
  return write((tx) => putRun(tx, { id, origin, protocol: 'dsh' }, run, [{ kind: 'output', startMs: 0, durationMs }]));
}
const kept = async () => (await listSessions()).map(({ id }) => id).sort();

beforeEach(emptyHistory);

test('a session loses its old runs and keeps the rest whole', async () => {
  for (const daysAgo of [200, 91, 89, 1]) await store('long', daysAgo);
  await applyRetention(90, NOW);
  expect(await listSessions()).toMatchObject([{ runs: 2, startedAt: NOW - 89 * DAY }]);
  expect((await readRuns(`${origin} long`)).map(({ spans }) => spans.length)).toEqual([1, 1]);
  expect(await (await database()).count('spans')).toBe(2);
});

test('expired sessions leave nothing in any store, however many there are', async () => {
  for (let index = 0; index < 120; index++) await store(`old ${index}`, 100);
  const stamp = { protocol: 'dsh', session: 'lost', source: 'page', at: NOW - 100 * DAY };
  await record(origin, 1, [
    { type: 'prompt', ...stamp, seq: 0 },
    { type: 'lost', ...stamp, seq: 1 },
  ]);
  await applyRetention(90, NOW);
  const db = await database();
  expect(await Promise.all(STORES.map((name) => db.count(name)))).toEqual(STORES.map(() => 0));
});

test('a run counts from its end, and a running one never expires', async () => {
  await store('ended lately', 3, 2.5 * DAY);
  await store('running', 3, 1000, 'running');
  await store('old', 3);
  await applyRetention(1, NOW);
  expect(await kept()).toEqual(['ended lately', 'running']);
});

test.each([0, -1, 0.5, NaN, null, '9'])('a retention of %j deletes nothing', async (days) => {
  await store('old', 900);
  await applyRetention(days as number, NOW);
  expect(await kept()).toEqual(['old']);
});

test('a run that began between two expired ones, and ended later, is kept', async () => {
  for (const daysAgo of [13, 12, 10]) await store('mixed', daysAgo);
  await store('mixed', 11, 5 * DAY);
  expect(await expiredRuns(7, NOW)).toHaveLength(3);
  await applyRetention(7, NOW);
  expect(await readRuns(`${origin} mixed`)).toMatchObject([{ durationMs: 5 * DAY, spans: [{ kind: 'output' }] }]);
  expect(await listSessions()).toMatchObject([{ runs: 1 }]);
});

describe('the clock', () => {
  const daily = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, day) => from + day);
  /** The latest day up to which any pass would delete, with 90 days kept and the clock read on each of `days`. */
  function deletedUpTo(days: number[]) {
    let log: ClockLog = { readAt: NOW, jumps: [] };
    const cutoffs = days.map((day) => believedTime((log = advance(log, NOW + day * DAY)), 90) - 90 * DAY);
    return (Math.max(...cutoffs) - NOW) / DAY;
  }

  test.each([
    ['in daily use', daily(1, 100), 10],
    ['a year ahead', [365], -90],
    ['a year ahead, and read again and again', Array(500).fill(365), -90],
    ['a year ahead for a month', daily(365, 395), -60],
    ['ahead, and then further ahead', [365, 3650], -90],
    ['ahead for two days, and then right', [365, 366, 367, ...daily(3, 10)], -80],
    ['ahead, right, and ahead again', [365, 0, 365], -90],
    ['a year behind, and then right', [-365, 0, 1], -454],
    ['after two weeks away, and two weeks of use', daily(14, 28), -62],
    ['after a year away, and 91 days of use', daily(365, 456), 366],
  ])('%s', (_, days, upTo) => expect(deletedUpTo(days)).toBe(upTo));

  test('a browser that is opened once a week still deletes, a month late', () => {
    expect(deletedUpTo(daily(1, 52).map((week) => 7 * week))).toBe(364 - 90 - 35);
  });
});
