import 'fake-indexeddb/auto';
import * as fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { deleteEverything, deleteSession } from '../../lib/storage/history/edit.ts';
import { listSessions, readWhole } from '../../lib/storage/history/read.ts';
import { record } from '../../lib/storage/history/record.ts';
import { fold } from '../../lib/model/fold.ts';
import type { Signal } from '../../lib/model/signal.ts';
import type { Session } from '../../lib/model/timeline.ts';
import { anySignals, stamp } from '../support/signals.ts';

const ORIGIN = 'http://localhost:3000';
const sorted = (sessions: Session[]) =>
  sessions
    .map((session) => ({ ...session, runs: session.runs.toSorted((a, b) => a.startedAt - b.startedAt) }))
    .sort((a, b) => a.id.localeCompare(b.id));
const stored = async () => sorted(await Promise.all((await listSessions()).map(readWhole)));

const run = (calls: number): [number, Signal][] => [
  [0, { type: 'prompt', id: 'p' }],
  ...Array.from({ length: calls }, (_, index): [number, Signal][] => [
    [index * 10 + 1, { type: 'tool', call: `${index}`, tool: 'bash' }],
    [index * 10 + 5, { type: 'result', call: `${index}`, outcome: 'ok' }],
  ]).flat(),
  [calls * 10, { type: 'end', outcome: 'completed' }],
];

beforeEach(deleteEverything);

test('a run of several pages of spans is read back whole, in whatever batches it was written', async () => {
  const signals = stamp(run(130));
  for (let from = 0; from < signals.length; from += 37) await record(ORIGIN, 'tab', signals.slice(from, from + 37));
  expect(await stored()).toEqual(fold(ORIGIN, signals));
});

test('history holds what the reducer gives in memory, for any signals', async () => {
  const property = fc.asyncProperty(anySignals, async (signals) => {
    await deleteEverything();
    await record(ORIGIN, 'tab', signals);
    const spansOf = (sessions: Session[]) =>
      sessions.map(({ id, runs }) => [id, runs.map(({ startedAt, outcome, spans }) => [startedAt, outcome, spans])]);
    expect(spansOf(await stored())).toEqual(spansOf(sorted(fold(ORIGIN, signals))));
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

test('two tabs that hear one run store it once', async () => {
  const [first, second] = ['one', 'two'].map((source) => stamp(run(2), 's', source));
  for (const [index, signal] of first!.entries()) {
    await record(ORIGIN, 'tab one', [signal]);
    await record(ORIGIN, 'tab two', [second![index]!]);
  }
  expect(await stored()).toEqual(fold(ORIGIN, first!));
});

test('deleting a session takes its subagents, and no other site’s session of the same id', async () => {
  await record(ORIGIN, 'tab', stamp(run(1), 'parent'));
  await record(ORIGIN, 'tab', stamp([[0, { type: 'info', parent: 'parent' }], ...run(1)], 'child'));
  await record('http://localhost:4000', 'tab', stamp(run(1), 'parent'));
  await deleteSession(`${ORIGIN} parent`);
  expect(await stored()).toMatchObject([{ origin: 'http://localhost:4000', id: 'parent' }]);
});
