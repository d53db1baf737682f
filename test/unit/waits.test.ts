import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { sessionsOf } from '../../lib/replay/history.ts';
import type { Signal, Stamped } from '../../lib/model/signal.ts';
import { statusOf } from '../../lib/model/status.ts';
import { expireWaits, timersOn } from '../../lib/content/sessions/waits.ts';
import { Tracker } from '../../lib/model/fold/tracker.ts';

beforeEach(() => void vi.useFakeTimers({ now: 1_000_000 }));
afterEach(() => void vi.useRealTimers());

/** Plays signals, and waits of so many milliseconds, from a prompt on. */
function play(...steps: (Signal | number)[]) {
  const forwarded: Stamped[] = [];
  const tracker = new Tracker('page', (signal) => forwarded.push(signal));
  tracker.resume([]);
  expireWaits(tracker, timersOn(Date.now));
  for (const step of [{ type: 'prompt' } as const, 100, ...steps]) {
    if (typeof step === 'number') vi.advanceTimersByTime(step);
    else tracker.take({ ...step, session: 's', protocol: 'test' }, Date.now());
  }
  return { state: statusOf(tracker.sessions.get('s')).state, runs: sessionsOf('http://localhost', forwarded)[0]!.runs };
}

const HOUR = 3600_000;
const PAGE_TOOL: Signal[] = [
  { type: 'tool', call: 'c', tool: 'search', runBy: 'page' },
  { type: 'finish', ending: 'calls' },
];
const REFUSED: Signal = { type: 'finish', ending: 'failed', waitMs: 3000 };

test('a call that the page has not answered runs until its time is up, and then reads as unknown', () => {
  expect(play(...PAGE_TOOL, HOUR - 1)).toMatchObject({ state: 'tool', runs: [{ outcome: 'running' }] });
  expect(play(...PAGE_TOOL, HOUR)).toMatchObject({ state: 'idle', runs: [{ outcome: 'unknown', durationMs: 100 }] });
});

test('a late result resumes the run, with all of the time that the tool took', () => {
  const { state, runs } = play(...PAGE_TOOL, HOUR + 9000, { type: 'result', call: 'c', outcome: 'ok' }, 60_000);
  expect(state).toBe('waiting');
  expect(runs).toHaveLength(1);
  expect(runs[0]!.spans[1]).toMatchObject({ kind: 'tool', durationMs: HOUR + 9000, outcome: 'ok' });
});

test('a continuation ends the wait, so a later loss of contact shows', () => {
  expect(play(...PAGE_TOOL, 10, { type: 'resume' }, 2 * HOUR).state).toBe('tool');
  expect(play(...PAGE_TOOL, 10, { type: 'resume' }, { type: 'lost' }).state).toBe('disconnected');
});

test.each<[string, (Signal | number)[]]>([
  ['its time is up', [3000]],
  ['another prompt comes', [1000, { type: 'prompt' }]],
])('a wait with an outcome ends the run where it began when %s', (_, steps) => {
  expect(play(REFUSED, ...steps).runs[0]).toMatchObject({ outcome: 'failed', durationMs: 100 });
});

test('a retry dates from the refusal before it', () => {
  const { runs } = play(REFUSED, 2000, { type: 'retry', attempt: 1 }, { type: 'phase', phase: 'waiting' }, 9000);
  expect(runs).toMatchObject([{ outcome: 'running' }]);
  expect(runs[0]!.spans[1]).toMatchObject({ kind: 'retry', startMs: 100, durationMs: 2000 });
});

test('a retry that is only expected shows, and leaves no span unless it comes', () => {
  const expected = { ...REFUSED, attempt: 1 };
  expect(play(expected, 2999).state).toBe('retry');
  expect(play(expected, 3000).runs).toMatchObject([{ outcome: 'failed', spans: [{ kind: 'waiting' }] }]);
});
