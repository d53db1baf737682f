// Each test/traces/<protocol>/<scenario>.jsonl is a test. The timeline that it should give is beside it, in a .txt
// file that `vitest run traces --update` writes: read it before committing it.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { play, replay } from '../../lib/replay/replay.ts';
import { sessionsOf } from '../../lib/replay/history.ts';
import { MARKER } from '../harnesses/rig/scripts.ts';
import {
  signalsOf,
  describeSessions,
  readTrace,
  restyleBodies,
  splitBodies,
  traceNames,
  TRACES,
} from '../support/traces.ts';

describe.each(traceNames())('%s', (name) => {
  test('gives its timeline, by its own decoder', async () => {
    const { sessions } = replay(readTrace(name));
    expect([...new Set(sessions.map(({ protocol }) => protocol))]).toEqual([name.split('/')[0]]);
    await expect(describeSessions(sessions)).toMatchFileSnapshot(`${TRACES}/${name}.txt`);
  });

  test('makes no decoder throw or doubt, and lets no content out', () => {
    const { signals, faults, notices } = play(readTrace(name));
    expect([faults, notices.filter(({ notice }) => notice === 'unknown')]).toEqual([[], []]);
    expect(JSON.stringify(signals)).not.toContain(MARKER);
  });

  test('is the same with its signals applied twice, under new numbers', () => {
    const signals = signalsOf(readTrace(name));
    // Only its ids and its key can show that a signal is not new.
    const again = (signal: (typeof signals)[0]) => ({ ...signal, seq: signal.seq + 0.5 });
    const once = sessionsOf('', signals);
    expect(
      sessionsOf(
        '',
        signals.flatMap((signal) => [signal, again(signal)]),
      ),
    ).toEqual(once);
    expect(sessionsOf('', [...signals, ...signals.map(again)])).toEqual(once);
  });

  test('is the same however its bodies are split, and with CRLF, a BOM or comments', async () => {
    const trace = readTrace(name);
    const whole = replay(trace);
    const sizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });
    const style = fc.record({ crlf: fc.boolean(), bom: fc.boolean(), comments: fc.boolean() });
    const property = fc.property(sizes, style, (each, style) => {
      expect(replay(splitBodies(restyleBodies(trace, style), each))).toEqual(whole);
    });
    await fc.assert(property, { seed: 1, numRuns: 6, examples: [[[1, 2], { crlf: true, bom: true, comments: true }]] });
  });
});
