// A tab folds facts as they come, and history folds them in the order that they happened. The user sees both.
import { expect, test } from 'vitest';
import { outcomeOf } from '../../lib/model/fold/endings.ts';
import { restOf } from '../../lib/model/spans.ts';
import type { RunState } from '../../lib/model/state.ts';
import type { Span } from '../../lib/model/timeline.ts';
import { sessionsOf } from '../../lib/replay/history.ts';
import { play } from '../../lib/replay/replay.ts';
import { readTrace, traceNames } from '../support/traces.ts';

/** History can date an untimed fact by the timed one after it, which a tab has yet to hear. */
const TOLERANCE_MS = 100;

const stepsOf = (spans: Span[], time: (ms: number) => unknown) =>
  spans
    .filter(({ kind }) => kind === 'tool' || kind === 'approval')
    .sort((a, b) => `${a.kind} ${a.callId}`.localeCompare(`${b.kind} ${b.callId}`))
    .map(({ kind, tool, outcome, question, durationMs }) => ({ kind, tool, outcome, question, ms: time(durationMs) }));
const near = (ms: number) => expect.toSatisfy((other: number) => Math.abs(other - ms) <= TOLERANCE_MS, `about ${ms}`);

test.each(traceNames())('%s shows in the tab what history stores', (name) => {
  const shown = new Map<string, { session: string; run: RunState; spans: Span[] }>();
  const { signals } = play(readTrace(name), 'page', (tracker) => {
    tracker.resume([]);
    tracker.listen(({ state, run, spans, signal }) => {
      const id = run?.ids[0] ?? '';
      if (signal.type === 'withdraw') shown.delete(id);
      else if (run) shown.set(id, { session: state.id, run, spans: [...(shown.get(id)?.spans ?? []), ...spans] });
    });
  });

  const sessions = sessionsOf('', signals);
  expect(new Set([...shown.values()].map(({ session }) => session))).toEqual(new Set(sessions.map(({ id }) => id)));
  for (const { id, runs } of sessions) {
    const live = [...shown.values()]
      .filter(({ session }) => session === id)
      .sort((a, b) => a.run.startedAt - b.run.startedAt);
    expect(
      live.map(({ run, spans }) => {
        const steps = stepsOf([...spans, ...restOf(run, outcomeOf(run))], Number);
        return { outcome: outcomeOf(run), model: run.model, ms: run.activeAt - run.startedAt, steps };
      }),
    ).toEqual(
      runs.map(({ outcome, model, durationMs, spans }) => ({
        outcome,
        model,
        ms: near(durationMs),
        steps: stepsOf(spans, near),
      })),
    );
  }
});
