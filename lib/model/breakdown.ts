import type { Run, Span, SpanKind } from './timeline';
import { awaitedSpans, type SubagentRun } from './waits';

/** A share of a run's time. Tools have one each; `unseen` is time that no span covers. */
export interface Share {
  kind: SpanKind | 'unseen';
  tool?: string;
  ms: number;
}

/** Where spans overlap, the time goes to the kind that comes first here. */
const PRECEDENCE: SpanKind[] = ['approval', 'retry', 'compaction', 'tool', 'call', 'output', 'reasoning', 'waiting'];

/**
 * Splits a run's length into shares that add up to it, largest first. The approvals and retries of `subagents` count
 * only within a call that waited for them, and are taken out of that call's time.
 */
export function breakdown(run: Run, subagents: SubagentRun[] = []): Share[] {
  const shares = new Map<string, Share>();
  const add = (kind: Share['kind'], tool: string | undefined, ms: number): void => {
    const key = `${kind} ${tool ?? ''}`;
    shares.set(key, { kind, ...(tool !== undefined && { tool }), ms: ms + (shares.get(key)?.ms ?? 0) });
  };

  const borrowed = awaitedSpans(run, subagents).filter(({ kind }) => kind === 'approval' || kind === 'retry');
  const within = (ms: number): number => Math.min(run.durationMs, Math.max(0, ms));
  const edges = [...run.spans, ...borrowed]
    .flatMap((span) =>
      span.startMs === undefined
        ? []
        : [span.startMs, span.startMs + span.durationMs].map((ms) => ({ ms: within(ms), span })),
    )
    .sort((a, b) => a.ms - b.ms);

  const open = new Map(PRECEDENCE.map((kind) => [kind, new Set<Span>()]));
  let cursor = 0;
  for (const { ms, span } of edges) {
    const top = lastToEnd([...open.values()].find((spans) => spans.size > 0) ?? []);
    add(top?.kind ?? 'unseen', top?.kind === 'tool' ? top.tool : undefined, ms - cursor);
    cursor = ms;
    const peers = open.get(span.kind)!;
    if (!peers.delete(span)) peers.add(span);
  }
  add('unseen', undefined, run.durationMs - cursor);

  // A call with a duration but no start must have run while the page saw nothing, so its time comes out of that.
  for (const span of run.spans.filter(({ startMs }) => startMs === undefined)) {
    let left = span.durationMs;
    for (const silence of ['unseen', 'waiting'] as const) {
      const ms = Math.min(left, shares.get(`${silence} `)?.ms ?? 0);
      add(silence, undefined, -ms);
      add(span.kind, span.tool, ms);
      left -= ms;
    }
  }
  return [...shares.values()].filter(({ ms }) => ms > 0).sort((a, b) => b.ms - a.ms);
}

/** Of tools that run at once, the run waits for the one that ends last. An upper bound may have ended long before. */
function lastToEnd(spans: Iterable<Span>): Span | undefined {
  const endOf = ({ startMs = 0, durationMs }: Span): number => startMs + durationMs;
  const isLater = (a: Span, b: Span): boolean => (!a.batched === !b.batched ? endOf(a) > endOf(b) : !a.batched);
  let last: Span | undefined;
  for (const span of spans) if (!last || isLater(span, last)) last = span;
  return last;
}
