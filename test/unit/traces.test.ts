// Each test/traces/<protocol>/<scenario>.jsonl is a test. The timeline that it should give is beside it, in a .txt
// file that `vitest run traces --update` writes: read it before committing it.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { replay, signalsOf } from '../../lib/replay/replay.ts';
import { fold } from '../../lib/model/fold.ts';
import { MARKER } from '../harnesses/rig/scripts.ts';
import { describeSessions, readTrace, restyleBodies, splitBodies, traceNames, TRACES } from '../support/traces.ts';

describe.each(traceNames())('%s', (name) => {
  test('gives its timeline, by its own decoder', async () => {
    const { sessions } = replay(readTrace(name));
    expect([...new Set(sessions.map(({ protocol }) => protocol))]).toEqual([name.split('/')[0]]);
    await expect(describeSessions(sessions)).toMatchFileSnapshot(`${TRACES}/${name}.txt`);
  });

  test('makes no decoder throw, and lets no content out', () => {
    const faults: unknown[] = [];
    const signals = signalsOf(readTrace(name), (fault) => faults.push(fault));
    expect(faults).toEqual([]);
    expect(JSON.stringify(signals)).not.toContain(MARKER);
  });

  test('is the same with its signals applied twice', () => {
    const signals = signalsOf(readTrace(name));
    const once = fold('', signals);
    const stuttered = signals.flatMap((signal) => [signal, signal]);
    expect(fold('', stuttered)).toEqual(once);
    expect(fold('', [...signals, ...signals])).toEqual(once);
  });

  test('is the same however its bodies are split, and with CRLF, a BOM or comments', () => {
    const trace = readTrace(name);
    const whole = replay(trace);
    const sizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });
    const style = fc.record({ crlf: fc.boolean(), bom: fc.boolean(), comments: fc.boolean() });
    const property = fc.property(sizes, style, (each, style) => {
      expect(replay(splitBodies(restyleBodies(trace, style), each))).toEqual(whole);
    });
    fc.assert(property, { seed: 1, numRuns: 6, examples: [[[1, 2], { crlf: true, bom: true, comments: true }]] });
  });
});
