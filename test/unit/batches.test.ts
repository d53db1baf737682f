import { expect, test } from 'vitest';
import { fold } from '../support/signals.ts';
import type { Signal } from '../../lib/model/signal.ts';

function toolSpan(result: Partial<Signal & { type: 'result' }>) {
  const signals: Signal[] = [
    { type: 'prompt' },
    { type: 'tool', call: 'c', tool: 'bash' },
    { type: 'result', call: 'c', outcome: 'ok', ...result },
  ];
  const stamped = signals.map((signal, seq) => ({
    ...signal,
    session: 's',
    protocol: 'test',
    source: 'page',
    seq,
    at: seq * 1000,
  }));
  const { durationMs, timing, batched } = fold('', stamped)[0]!.runs[0]!.spans.find(({ kind }) => kind === 'tool')!;
  return { durationMs, timing, batched };
}

test("a call that ends with its batch keeps the batch's time, but not as measured", () => {
  expect(toolSpan({})).toEqual({ durationMs: 1000, timing: 'observed' });
  expect(toolSpan({ batched: true })).toEqual({ durationMs: 1000, batched: true });
});

test("the harness's own figure stands, even in a batch", () => {
  expect(toolSpan({ batched: true, durationMs: 400 })).toEqual({ durationMs: 400, timing: 'reported' });
});
