import type { Run, Span, SpanKind } from './timeline';
import { awaitedSpans, type SubagentRun } from './waits';

/** A share of a run's time. Tools have one each; `unseen` is time that no span covers. */
export interface Share {
  kind: SpanKind | 'unseen';
  tool?: string;
  /** Only calls whose times are upper bounds cover it, so they may have taken less. */
  isBound?: boolean;
  /** In place of `tool`, where the bounds of several tools cover it and any of them may have taken it. */
  among?: string[];
  ms: number;
}

/** Where spans overlap, the time goes to the one that comes first here. A `bound` may have been over long before. */
const PRECEDENCE = [
  'approval',
  'retry',
  'compaction',
  'tool',
  'call',
  'output',
  'reasoning',
  'bound',
  'waiting',
] as const;

const isBoundCall = ({ kind, batched }: Span): boolean => kind === 'tool' && batched === true;

/**
 * Splits a run's length into shares that add up to it, largest first. The approvals and retries of `subagents` count
 * only within a call that waited for them, and are taken out of that call's time.
 */
export function breakdown(run: Run, subagents: SubagentRun[] = []): Share[] {
  const shares = new Map<string, Share>();
  const among = new Set<string>();
  const add = (share: Omit<Share, 'ms'>, ms: number): void => {
    const key = keyOf(share);
    shares.set(key, { ...share, ms: ms + (shares.get(key)?.ms ?? 0) });
  };

  const borrowed = awaitedSpans(run, subagents).filter(({ kind }) => kind === 'approval' || kind === 'retry');
  const within = (ms: number): number => Math.min(run.durationMs, Math.max(0, ms));
  const edges = [...run.spans, ...borrowed]
    // The call that such an approval held has the same bound.
    .filter(({ kind, batched }) => !(kind === 'approval' && batched))
    .flatMap((span) =>
      span.startMs === undefined
        ? []
        : [span.startMs, span.startMs + span.durationMs].map((ms) => ({ ms: within(ms), span })),
    )
    .sort((a, b) => a.ms - b.ms);

  const open = new Map(PRECEDENCE.map((kind) => [kind, new Set<Span>()]));
  let cursor = 0;
  for (const { ms, span } of edges) {
    if (ms > cursor) {
      const covering = [...([...open.values()].find((spans) => spans.size > 0) ?? [])];
      const suspects = new Set(covering.filter(isBoundCall).map(({ tool = '' }) => tool));
      if (suspects.size > 1) for (const tool of suspects) among.add(tool);
      add(
        suspects.size > 1 ? { kind: 'tool', isBound: true, among: [...among] } : shareOf(lastToEnd(covering)),
        ms - cursor,
      );
    }
    cursor = ms;
    const peers = open.get(isBoundCall(span) ? 'bound' : span.kind)!;
    if (!peers.delete(span)) peers.add(span);
  }
  add({ kind: 'unseen' }, run.durationMs - cursor);

  // A call with a duration but no start must have run while the page saw nothing, so its time comes out of that.
  for (const span of run.spans.filter(({ startMs }) => startMs === undefined)) {
    let left = span.durationMs;
    for (const silence of ['unseen', 'waiting'] as const) {
      const ms = Math.min(left, shares.get(keyOf({ kind: silence }))?.ms ?? 0);
      add({ kind: silence }, -ms);
      add(shareOf(span), ms);
      left -= ms;
    }
  }
  return [...shares.values()].filter(({ ms }) => ms > 0).sort((a, b) => b.ms - a.ms);
}

function shareOf(span: Span | undefined): Omit<Share, 'ms'> {
  if (span?.kind !== 'tool') return { kind: span?.kind ?? 'unseen' };
  return {
    kind: 'tool',
    ...(span.tool !== undefined && { tool: span.tool }),
    ...(isBoundCall(span) && { isBound: true }),
  };
}

/** Shares with the same key can be added up. */
export function keyOf({ kind, tool = '', isBound, among }: Omit<Share, 'ms'>): string {
  return `${among ? 'among' : isBound ? 'bound' : kind} ${tool}`;
}

/** The tools that some shares went to. */
export function toolsOf(shares: Share[]): string[] {
  return [...new Set(shares.flatMap(({ tool = '', among }) => among ?? tool))];
}

/** Of tools that run at once, the run waits for the one that ends last. An upper bound may have ended long before. */
function lastToEnd(spans: Iterable<Span>): Span | undefined {
  const endOf = ({ startMs = 0, durationMs }: Span): number => startMs + durationMs;
  const isLater = (a: Span, b: Span): boolean => (!a.batched === !b.batched ? endOf(a) > endOf(b) : !a.batched);
  let last: Span | undefined;
  for (const span of spans) if (!last || isLater(span, last)) last = span;
  return last;
}
