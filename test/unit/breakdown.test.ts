import { describe, expect, test } from 'vitest';
import { breakdown } from '../../lib/model/breakdown.ts';
import type { Span } from '../../lib/model/timeline.ts';
import type { SubagentRun } from '../../lib/model/waits.ts';
import { call, phase, runOf } from '../support/sample-history.ts';

const OPEN = { open: true, outcome: undefined };

/** A subagent that retries for 45 s and then answers, until `endMs`. */
const retrying = (startMs: number, endMs: number, more = {}): SubagentRun => ({
  id: 'child',
  parentId: 'parent',
  run: runOf(startMs, [phase('retry', 0, 45_000), phase('output', 45_000, endMs - startMs - 45_000)], more),
});
const retryMs = (spans: Span[], subagents: SubagentRun[]) =>
  breakdown(runOf(0, spans), subagents).find(({ kind }) => kind === 'retry')?.ms ?? 0;

describe("a subagent's retries", () => {
  const [spawn, bash] = [call('subagent', 1000, 100), call('bash', 2000, 58_000)];

  test.each<[string, Span[], SubagentRun]>([
    ['began before the shell call', [spawn, bash], retrying(1100, 50_000)],
    ['lies wholly within the shell call', [spawn, bash], retrying(2100, 50_000)],
    ['begins and ends with the shell call', [bash], retrying(2000, 60_000)],
    ['outlasts the run', [spawn, bash], retrying(1100, 90_000)],
    [
      'is still going, as the shell call is',
      [spawn, { ...bash, ...OPEN }],
      retrying(2100, 60_000, { outcome: 'running' }),
    ],
    ['runs beside a later task', [spawn, call('task', 5000, 55_000)], retrying(1100, 60_000)],
    ['runs within a call of any other tool', [call('crawl', 2000, 58_000)], retrying(2100, 50_000)],
  ])('are not charged to a parent that never waited: it %s', (_, spans, subagent) => {
    expect(retryMs(spans, [subagent])).toBe(0);
  });

  test.each<[string, Span[], number]>([
    ['a task', [call('task', 1000, 49_100)], 45_000],
    ['a task that goes on after it', [call('task', 1000, 90_000)], 45_000],
    ['a tool named after the subagent', [call('researcher', 1000, 49_100)], 45_000],
    ['the one of two tasks that ends with it', [call('task', 1000, 49_100), call('task', 1010, 3000)], 45_000],
    ['a task, until it moves to the background', [call('task', 1000, 10_100), call('bash', 12_000, 50_000)], 10_000],
    ['a call that collects its result', [spawn, call('task_output', 40_000, 10_050)], 6100],
  ])('count within %s', (_, spans, ms) => {
    expect(retryMs(spans, [retrying(1100, 50_000)])).toBe(ms);
  });

  test('count from two levels down only if each level waited', () => {
    const inner = { ...retrying(1200, 49_000), id: 'inner', parentId: 'child' };
    const child = (...spans: Span[]) => ({ id: 'child', parentId: 'parent', run: runOf(1100, spans) });
    const [task, waiting] = [call('task', 1000, 49_100), child(call('task', 50, 48_000))];
    expect(retryMs([task], [waiting, inner])).toBe(45_000);
    expect(retryMs([task], [child(call('task', 50, 50), call('bash', 200, 48_000)), inner])).toBe(0);
    expect(retryMs([spawn, call('crawl', 1100, 48_000)], [waiting, inner])).toBe(0);
  });
});
