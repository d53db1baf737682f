import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createClock } from '../../lib/content/clock.ts';
import { validSignal } from '../../lib/content/sessions/validate.ts';
import { MARKER } from '../harnesses/rig/scripts.ts';
import { anyFields, reported, stamp } from '../support/signals.ts';
import { NOT_IDS, NOT_NAMES } from './markers.ts';

describe('validation', () => {
  const IDS = ['session', 'run', 'reply', 'id', 'call', 'parent'];
  const marksFor = (key: string) =>
    IDS.includes(key) ? NOT_IDS : ['tool', 'model'].includes(key) ? NOT_NAMES : [MARKER];

  test('lets a marker out of no field, but for the title that the overlay shows', async () => {
    const property = fc.property(anyFields, fc.string(), fc.nat(), (fields, other, number) => {
      for (const key of [...Object.keys(fields), ...IDS, 'title', 'local', other]) {
        const text = marksFor(key)[number % marksFor(key).length];
        for (const value of [text, [text], { text }]) {
          const { title, ...signal } = { title: undefined, ...validSignal({ ...fields, [key]: value }) };
          expect(JSON.stringify([signal, value === text ? '' : title])).not.toContain(MARKER);
        }
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test('leaves a title in the tab', () => {
    const call = { type: 'tool', call: 'a', title: MARKER } as const;
    const sent = reported(stamp([[0, call]]));
    expect(sent).toContainEqual(expect.objectContaining({ type: 'tool' }));
    expect(JSON.stringify(sent)).not.toContain(MARKER);
  });

  test('refuses anything else without throwing', async () => {
    await fc.assert(
      fc.property(fc.jsonValue(), (value) => void expect(validSignal(value)).toBeUndefined()),
      { seed: 1 },
    );
  });

  test('keeps no long name, and drops a bad optional field but not its fact', () => {
    const signal = { protocol: 'p', session: 's', type: 'result', call: 1, outcome: 'ok' };
    expect(validSignal({ ...signal, tool: 'x'.repeat(9999), durationMs: -5 })).toEqual({
      ...signal,
      call: '1',
      tool: 'tool',
    });
  });
});

test('the clock counts a sleep as time passed, and goes on steadily when it is set back', () => {
  let [wall, steady] = [1_000_000, 0];
  const { now, aheadMs } = createClock(
    () => wall,
    () => steady,
  );
  const after = (wallMs: number, steadyMs: number) => ((wall += wallMs), (steady += steadyMs), now() - 1_000_000);
  expect([after(100, 100), after(60_000, 0), after(-500_000, 50), after(100, 100)]).toEqual([
    100, 60_100, 60_150, 60_250,
  ]);
  expect(now() - aheadMs()).toBe(wall);
});
