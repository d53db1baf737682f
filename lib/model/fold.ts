import { reduce } from './reduce';
import type { Stamped } from './signal';
import { compact, openRunOf } from './spans';
import type { SessionState } from './state';
import { inOrder, type Run, type Session, type Span } from './timeline';

/** The sessions that a list of signals gives, built in memory. History builds the same ones on disk. */
export function fold(origin: string, signals: Iterable<Stamped>): Session[] {
  const folds = new Map<string, { state: SessionState; runs: Run[]; spans: Span[] }>();
  for (const signal of signals) {
    const { state, runs = [], spans = [] } = folds.get(signal.session) ?? {};
    const step = reduce(state, signal);
    spans.push(...step.spans);
    if (step.ended) runs.push({ ...step.ended, spans: inOrder(spans) });
    const isOver = step.ended || step.withdrawn !== undefined;
    folds.set(signal.session, { state: step.state, runs, spans: isOver ? [] : spans });
  }
  return [...folds.values()]
    .map(({ state, runs, spans }) => {
      const open = openRunOf(state);
      if (open) runs.push({ ...open, spans: inOrder([...spans, ...open.spans]) });
      return compact({ id: state.id, origin, protocol: state.protocol, parentId: state.parentId, runs });
    })
    .filter((session) => session.runs.length > 0);
}
