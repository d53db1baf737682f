import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createClock } from '../../lib/content/clock.ts';
import { validSignal } from '../../lib/content/sessions/validate.ts';
import { MARKER } from '../harnesses/rig/scripts.ts';
import { anyFields } from '../support/signals.ts';

describe('validation', () => {
  const KEPT = ['session', 'run', 'local', 'after', 'id', 'call', 'tool', 'title', 'model', 'parent'];
  const marked = fc.constantFrom<unknown>(MARKER, [MARKER], { text: MARKER });

  test('lets a marker out of no field but ids and names, and out of those only as text', async () => {
    const property = fc.property(anyFields, fc.string(), marked, (fields, other, value) => {
      for (const key of [...Object.keys(fields), other]) {
        if (key === 'open' ? Array.isArray(value) : KEPT.includes(key) && value === MARKER) continue;
        expect(JSON.stringify(validSignal({ ...fields, [key]: value }) ?? '')).not.toContain(MARKER);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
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
