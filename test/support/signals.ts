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
const TYPES = 'prompt start phase retry call tool result ask answer end pause withdraw lost beat usage info view';

/** Every field of every fact at once, with few enough ids that they collide. */
export const anyFields = fc.record({
  protocol: fc.constant('test'),
  session: fc.constantFrom('s', 's', 's', 't'),
  type: fc.constantFrom(...TYPES.split(' '), 'call', 'tool', 'tool', 'result', 'result', 'phase', 'phase'),
  id,
  call: id,
  tool: fc.constantFrom('bash', 'grep'),
  phase: fc.constantFrom('waiting', 'reasoning', 'output'),
  outcome: fc.constantFrom('ok', 'failed', 'denied', 'stopped', 'unknown', 'completed'),
  decision: fc.constantFrom('granted', 'denied', 'answered'),
  forMs: ms,
  input: ms,
  run: rarely(id),
  agoMs: rarely(ms),
  durationMs: rarely(ms),
  reportedAt: rarely(fc.integer({ min: T0 - 5000, max: T0 + 60_000 })),
  replayed: rarely(fc.constant(true)),
  local: rarely(fc.constantFrom('~1', '~2')),
  tentative: rarely(fc.constant(true)),
  awaited: rarely(fc.constant(true)),
  joined: rarely(fc.constant(true)),
  open: rarely(fc.array(id)),
  keepalive: rarely(fc.constant(true)),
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
      return signal ? [{ ...signal, at: (at += gap), source: 'page', seq }] : [];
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

/** The history that these signals give, heard by a tab for each `source`. */
export const fold = (origin: string, signals: Stamped[]) => sessionsOf(origin, reported(signals));
