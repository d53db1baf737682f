import { enter } from '../model/journal/enter';
import type { Journal } from '../model/journal/journal';
import type { Stamped } from '../model/signal';
import { compact } from '../model/spans';
import { inOrder, type Session } from '../model/timeline';

/** The sessions that tabs' signals give, built in memory. The extension keeps the same journals in its database. */
export function sessionsOf(origin: string, signals: Iterable<Stamped>): Session[] {
  const sessions = new Map<string, Journal[]>();
  for (const signal of signals)
    enter(sessions.get(signal.session) ?? sessions.set(signal.session, []).get(signal.session)!, signal);

  return [...sessions].flatMap(([id, all]) => {
    const journals = all.filter(({ isDropped }) => !isDropped);
    if (journals.length === 0) return [];
    const runs = journals
      .map(({ built: { run, spans } }) => ({ ...run, spans: inOrder(spans) }))
      .sort((a, b) => a.startedAt - b.startedAt);
    // No two runs of a session may share a start.
    for (const [index, run] of runs.entries())
      run.startedAt = Math.max(run.startedAt, (runs[index - 1]?.startedAt ?? -Infinity) + 1);
    const { protocol } = journals.at(-1)!.signals[0]!;
    return compact({ id, origin, protocol, parentId: journals.findLast(({ parentId }) => parentId)?.parentId, runs });
  });
}
