import * as fc from 'fast-check';
import { Tracker } from '../../lib/model/fold/tracker.ts';
import { sessionsOf } from '../../lib/replay/history.ts';
import { validSignal } from '../../lib/content/sessions/validate.ts';
import type { Signal, Stamped } from '../../lib/model/signal.ts';

export const T0 = 1_800_000_000_000;

/** Stamps signals that are each written as `[milliseconds after T0, signal]`. */
export const stamp = (timed: [number, Signal][], session = 's', source = 'page'): Stamped[] =>
  timed.map(([ms, signal], seq) => ({ ...signal, at: T0 + ms, protocol: 'test', session, source, seq }));

const id = fc.constantFrom('a', 'b', 'c');
const rarely = <T>(value: fc.Arbitrary<T>) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, value);
const ms = fc.integer({ min: 0, max: 20_000 });
const TYPES = `prompt resume start name withdraw phase retry call tool result ask answer stop finish close end activity
  keepalive unknown lost back usage info view`;

/** Every field of every fact at once, with few enough ids that they collide. */
export const anyFields = fc.record({
  protocol: fc.constant('test'),
  session: fc.constantFrom('s', 's', 's', 't'),
  type: fc.constantFrom(...TYPES.split(/\s+/), 'call', 'tool', 'tool', 'result', 'result', 'phase', 'phase'),
  id: fc.option(id, { nil: undefined }),
  call: fc.option(id, { nil: undefined }),
  tool: fc.constantFrom('bash', 'grep'),
  phase: fc.constantFrom('waiting', 'reasoning', 'output'),
  outcome: fc.constantFrom('ok', 'failed', 'denied', 'stopped', 'unknown'),
  ending: fc.constantFrom('completed', 'failed', 'stopped', 'unknown', 'aborted', 'calls', 'continues', 'yields'),
  how: fc.constantFrom('ended', 'aborted', 'failed'),
  scope: fc.constantFrom('request', 'run', 'session'),
  decision: fc.constantFrom('granted', 'denied', 'answered'),
  waitMs: rarely(ms),
  input: ms,
  run: rarely(id),
  agoMs: rarely(ms),
  durationMs: rarely(ms),
  reportedAt: rarely(fc.integer({ min: T0 - 5000, max: T0 + 60_000 })),
  replayed: rarely(fc.constant(true)),
  reply: rarely(fc.constantFrom('r1', 'r2')),
  tentative: rarely(fc.constant(true)),
  runBy: rarely(fc.constantFrom('page', 'provider')),
  paused: rarely(fc.constant(true)),
  snapshot: rarely(fc.constant(true)),
  joined: rarely(fc.constant(true)),
  all: rarely(fc.constant(true)),
  model: rarely(id),
  parent: rarely(fc.constantFrom('s', 't')),
});

/** Valid signals in any order, as one page would stamp them. */
export const anySignals = fc
  .array(fc.tuple(anyFields, fc.constantFrom(0, 0, 1, 40, 900, 3000)), { maxLength: 60, size: 'max' })
  .map((drawn) => {
    let at = T0;
    return drawn.flatMap(([fields, gap], seq): Stamped[] => {
      const signal = validSignal(fields);
      return signal ? [{ ...signal, session: signal.session!, at: (at += gap), source: 'page', seq }] : [];
    });
  });

/** Signals as a tab passes them on to history. */
export function reported(signals: Stamped[]): Stamped[] {
  const sent: Stamped[] = [];
  const trackers = new Map<string, Tracker>();
  for (const { at, source, seq: _seq, late, ...signal } of signals) {
    if (!trackers.has(source))
      trackers
        .set(source, new Tracker(source, (each) => sent.push(each)))
        .get(source)!
        .resume([]);
    trackers.get(source)!.take(signal, at, late);
  }
  return sent;
}

/** A session as the tab that hears these signals shows it. */
export function liveState(signals: Stamped[]) {
  const tracker = new Tracker('page');
  tracker.resume([]);
  for (const { at, source: _source, seq: _seq, ...signal } of signals) tracker.take(signal, at);
  return tracker.sessions.get(signals[0]!.session)!;
}

/** The history that these signals give, heard by a tab for each `source`. */
export const fold = (origin: string, signals: Stamped[]) => sessionsOf(origin, reported(signals));
