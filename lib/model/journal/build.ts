// Makes a run from its journal. The result depends on which facts are there, and not on who reported them or when.
import { advance } from '../advance';
import { isStep, type RunEnding, type Stamped } from '../signal';
import { lastSpans, openSpans, summaryOf, unansweredSpans } from '../spans';
import { newRun, type Moment, type OpenRun } from '../state';
import type { Run, Span } from '../timeline';
import { inTimeOrder } from './order';

export interface Built {
  /** Its spans are in the order that they closed, with the open ones last. */
  run: Run;
  /** Where it stands, unless it has ended for certain. */
  open?: OpenRun;
  protocol: string;
  parentId?: string;
  /** The pages that are in contact with it. While there is one, it is `running`. */
  sources: string[];
}

export function build(signals: Stamped[], id: string | undefined, ids: string[]): Built {
  const placed = inTimeOrder(signals);
  const hasBeginning = signals.some(
    (signal) => signal.type === 'prompt' || (signal.type === 'start' && !signal.joined),
  );
  const first = placed.find(({ signal }) => signal.type === 'prompt' || signal.type === 'start' || isStep(signal));
  const run: OpenRun = { ...newRun((first ?? placed[0]!).at, !hasBeginning || undefined), id, ids };
  const spans: Span[] = [];
  const endedCalls = new Set<string | undefined>();
  const sources = new Set<string>();
  let model: string | undefined;
  let parentId: string | undefined;
  let end: { outcome: RunEnding; timing: Moment['timing'] } | undefined;
  /** A page said that the run is over, without knowing how it ended. */
  let isGivenUp = false;

  for (const each of placed) {
    const { signal } = each;
    if (signal.type === 'info') [model, parentId] = [signal.model ?? model, signal.parent ?? parentId];
    if ('call' in signal && signal.call !== undefined && endedCalls.has(signal.call)) continue;
    if (signal.late && !each.timing && (isStep(signal) || signal.type === 'end' || signal.type === 'pause'))
      run.rough = true;

    const isUnknownEnd = signal.type === 'end' && signal.outcome === 'unknown';
    if (signal.type === 'lost' || isUnknownEnd) {
      // One page's loss of contact means nothing while another still hears.
      sources.delete(signal.source);
      isGivenUp ||= isUnknownEnd;
      if (sources.size === 0) advance(run, { ...signal, type: 'lost' }, each);
      continue;
    }
    if (signal.type !== 'info' && signal.type !== 'usage' && signal.type !== 'pause') sources.add(signal.source);
    if (isStep(signal) || signal.type === 'start') isGivenUp = false;
    if (signal.type === 'end') end = { outcome: signal.outcome, timing: each.timing };
    for (const span of advance(run, signal, { at: each.at, timing: each.timing })) {
      spans.push(span);
      if (span.kind === 'tool') endedCalls.add(span.callId);
      if (signal.type === 'result' && signal.replayed && !each.timing) run.rough = true;
    }
  }

  const { paused } = run;
  const isOver = run.lost || (paused?.outcome !== undefined && paused.forMs === 0);
  const outcome = end?.outcome ?? (isOver ? (paused?.outcome ?? 'unknown') : 'running');
  if (outcome !== 'running') spans.push(...lastSpans(run, outcome, end?.timing ?? (paused && 'observed')));
  else
    spans.push(
      ...unansweredSpans(run),
      ...openSpans(run, { at: run.activeAt }).map((span) => ({ ...span, open: true })),
    );

  const summary = summaryOf(run, outcome, model);
  // A duration that the harness reported can reach past what was heard, though never past the end that it reported.
  const reachedMs = spans.reduce(
    (most, { startMs = 0, durationMs }) => Math.max(most, startMs + durationMs),
    summary.durationMs,
  );
  const durationMs = end?.timing === 'reported' ? summary.durationMs : reachedMs;
  return {
    run: {
      ...summary,
      durationMs,
      spans: durationMs < reachedMs ? spans.map((span) => fitted(span, durationMs)) : spans,
    },
    open: end || (isGivenUp && run.lost) ? undefined : run,
    protocol: placed[0]!.signal.protocol,
    parentId: parentId === placed[0]!.signal.session ? undefined : parentId,
    sources: outcome === 'running' ? [...sources] : [],
  };
}

function fitted(span: Span, runMs: number): Span {
  const durationMs = Math.min(span.durationMs, runMs);
  return span.startMs === undefined
    ? { ...span, durationMs }
    : { ...span, startMs: Math.min(span.startMs, runMs - durationMs), durationMs };
}
