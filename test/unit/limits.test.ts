import 'fake-indexeddb/auto';
import * as fc from 'fast-check';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import type { Relay } from '../../lib/content/relay.ts';
import { database, write } from '../../lib/storage/history/database.ts';
import { deleteSession } from '../../lib/storage/history/edit.ts';
import { pruneJournals } from '../../lib/storage/history/journals.ts';
import { listSessions } from '../../lib/storage/history/read.ts';
import { record } from '../../lib/storage/history/record.ts';
import { applyRetention } from '../../lib/storage/history/retention.ts';
import { bytesOf, charge, shortageOf } from '../../lib/storage/history/usage.ts';
import { frameKey } from '../../lib/storage/presences.ts';
import type { Presence, Report } from '../../lib/model/presence.ts';
import { fit } from '../../lib/background/live/room.ts';
import { LIMITS, TRAFFIC_LIMITS } from '../../lib/model/limits.ts';
import { createUplink } from '../../lib/content/sessions/uplink.ts';
import { emptyHistory } from '../support/history.ts';
import { anySignals, reported, stamp, T0 } from '../support/signals.ts';

const sendMessage = vi.hoisted(() => vi.fn<(request: string, update: any) => Promise<unknown>>());
vi.mock('webextension-polyfill', () => ({ default: {} }));
vi.mock('../../lib/messaging/messages.ts', () => ({ ask: sendMessage }));

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const prompt = (session: string) => stamp([[0, { type: 'prompt' }]], session);

describe('the room in history', () => {
  beforeEach(emptyHistory);

  test('is counted exactly, whatever is recorded, withdrawn, deleted or expired', async () => {
    const origin = fc.constantFrom('http://a', 'http://b');
    const step = fc.tuple(origin, anySignals, fc.boolean(), fc.constantFrom('keep', 'prune', 'delete', 'expire'));
    const property = fc.asyncProperty(fc.array(step, { maxLength: 4 }), async (steps) => {
      await emptyHistory();
      for (const [index, [origin, signals, isTouched, then]] of steps.entries()) {
        await record(origin, 1, reported(signals.map((signal) => ({ ...signal, source: `${index}` }))), isTouched);
        if (then === 'prune') await pruneJournals(Number.MAX_SAFE_INTEGER);
        if (then === 'delete') await deleteSession(`${origin} s`);
        if (then === 'expire') await applyRetention(1, T0 + 24 * 3600_000 + 9000);
      }
      const db = await database();
      const [usage, sessions, runs] = await Promise.all([db.getAll('usage'), db.getAll('sessions'), db.getAll('runs')]);
      const held = (origins: string[]) => ({
        sessions: sessions.filter(({ origin }) => origins.includes(origin)).length,
        bytes: sum(runs.filter(({ session }) => origins.includes(session.split(' ')[0]!)).map(({ bytes }) => bytes)),
      });
      const pooled = usage.filter(({ isPooled }) => isPooled).map(({ origin }) => origin);
      const expected = [
        { origin: '*', ...held(pooled) },
        ...['http://a', 'http://b'].map((origin) => ({ origin, ...held([origin]) })),
      ];
      expect(usage).toMatchObject(expected.filter(({ bytes }) => bytes > 0));
    });
    await fc.assert(property, { seed: 2, numRuns: 120 });
  });

  test('takes the last session that fits, and no more from the same message', async () => {
    await write((tx) => charge(tx, 'http://a', LIMITS.siteSessions - 1, 1));
    await record('http://a', 1, [...prompt('last'), ...prompt('over')]);
    expect(await listSessions()).toMatchObject([{ id: 'last' }]);
    expect(await shortageOf('http://a', true)).toBe('siteSessions');
  });

  test('is shared by every port and subdomain that the user has not touched, and by no other', async () => {
    await record('http://localhost:1', 1, prompt('touched once'), true);
    await record('http://localhost:2', 1, prompt('greedy'), false);
    await write((tx) => charge(tx, 'http://localhost:2', 0, LIMITS.siteBytes));
    await record('http://localhost:3', 1, prompt('refused'), false);
    await record('http://x.localhost:2', 1, prompt('refused'), false);
    await record('http://localhost:1', 1, prompt('still its own'), false);
    await record('http://localhost:4', 1, prompt('touched'), true);
    const ids = (await listSessions()).map(({ id }) => id);
    expect(ids.sort()).toEqual(['greedy', 'still its own', 'touched', 'touched once']);
    expect(await shortageOf('http://localhost:3', false)).toBe('pool');
  });
});

describe('the room for live state', () => {
  const presenceOf = (tabId: number, frameId: number, count: number): Presence => ({
    tabId,
    frameId,
    origin: 'http://a',
    source: 'page',
    onScreen: '0',
    sessions: Array.from({ length: count }, (_, index) => ({
      id: `${index}`,
      protocol: 'test',
      model: 'x'.repeat(600),
      startedAt: T0,
      status: { state: 'waiting' },
    })),
  });

  test('is never overrun, and an ordinary tab keeps its place, whatever other tabs and its own frames report', async () => {
    const report = fc.tuple(fc.nat(12), fc.nat(3), fc.nat(LIMITS.sessionsInTab));
    const property = fc.property(fc.array(report, { minLength: 30, maxLength: 60 }), (reports) => {
      const ordinary = presenceOf(99, 0, 2);
      const held = new Map([[frameKey(ordinary), ordinary]]);
      for (const [tabId, frameId, count] of reports) {
        const { fitted, evicted } = fit(presenceOf(tabId, frameId, count), [...held.values()]);
        for (const each of evicted) held.delete(frameKey(each));
        if (fitted) held.set(frameKey(fitted), fitted);
        expect(sum([...held.values()].map(bytesOf))).toBeLessThanOrEqual(LIMITS.allReports);
      }
      expect(held.get(frameKey(ordinary))).toBe(ordinary);
    });
    await fc.assert(property, { seed: 1, numRuns: 4 });
  });

  test('goes first to the session on screen, and a page’s frames take none of the page’s', () => {
    const { fitted, isCut } = fit(presenceOf(1, 5, LIMITS.sessionsInTab), []);
    expect([isCut, fitted!.sessions[0]!.id, fitted!.sessions.at(-1)!.id]).toEqual([true, '0', '199']);
    expect(fit(presenceOf(1, 0, 100), [fitted!]).isCut).toBe(false);
    expect(fit(presenceOf(1, 6, 100), [fitted!]).isCut).toBe(true);
  });
});

test('a page holds a bounded backlog while history fails, says so, and sends it in order afterwards', async () => {
  vi.useFakeTimers();
  const saved: number[] = [];
  let isSaved = false;
  sendMessage.mockImplementation(async (_, { signals }) => {
    if (isSaved) saved.push(...signals.map(({ seq }: { seq: number }) => seq));
    return { isSaved };
  });
  const relay = { source: 'page', notices: {}, isConnected: () => true } as Relay;
  const uplink = createUplink(relay, () => ({}) as Report);
  const [signal] = prompt('s');
  for (let seq = 0; seq < TRAFFIC_LIMITS.backlog + 5; seq++) uplink.send({ ...signal!, seq });
  await vi.advanceTimersByTimeAsync(600_000);
  expect(relay.notices).toEqual({ backlog: true });
  expect(sendMessage.mock.calls.length).toBeLessThan(30);

  isSaved = true;
  await vi.runAllTimersAsync();
  expect(saved).toEqual(Array.from({ length: TRAFFIC_LIMITS.backlog }, (_, seq) => seq));
  vi.useRealTimers();
});
