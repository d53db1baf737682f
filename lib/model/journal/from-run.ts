// A run that was imported unfinished has spans and no journal. To take its later steps, it gets facts that give them.
import { keyOf } from '../fold/keys';
import type { Signal, Stamped } from '../signal';
import { inOrder, type Run, type SessionSummary, type Span } from '../timeline';

const SOURCE = 'stored';

export function signalsOf({ id: session, protocol }: SessionSummary, run: Run): Stamped[] {
  const { startedAt, durationMs, inputTokens: input, outputTokens: output, cachedTokens: cached, cost } = run;
  const facts: Timed[] = [
    [0, { type: 'start', joined: run.joined, inferred: run.inferred }],
    [0, { type: 'info', model: run.model }],
    [0, { type: 'usage', scope: 'run', input, output, cached, reasoning: run.reasoningTokens, cost }],
    ...withCallIds(run.spans).flatMap((span, index) => factsOf(span, `${SOURCE}-${index}`, durationMs)),
    [durationMs, { type: 'lost' }],
  ];
  return facts
    .sort(([a], [b]) => a - b)
    .map(([ms, fact], seq) => {
      const stamp = { protocol, session, at: startedAt + ms, source: SOURCE, seq };
      return { ...fact, ...stamp, key: keyOf(fact) ?? `${SOURCE} ${seq}` };
    });
}

/** The writing of a call does not name it. It is the next of that tool's calls. */
function withCallIds(spans: Span[]): Span[] {
  const written: Span[] = [];
  return inOrder(spans).map((stored) => {
    const span = { ...stored };
    if (span.kind === 'call') written.push(span);
    const index = span.kind === 'tool' ? written.findIndex(({ tool }) => tool === span.tool) : -1;
    if (index >= 0) written.splice(index, 1)[0]!.callId = span.callId;
    return span;
  });
}

/** A fact, and its time in the run. */
type Timed = [number, Signal];

/** `id` serves where the span has none. What was still open when the run was left stays open. */
function factsOf(span: Span, id: string, runMs: number): Timed[] {
  const { kind, startMs = 0, durationMs, tool, callId, outcome = 'unknown', timing, attempt, question } = span;
  const [endMs, call] = [startMs + durationMs, callId ?? id];
  const isOpen = !timing && endMs >= runMs && outcome === 'unknown';
  const pair = (begins: Signal, ends: Signal): Timed[] => [
    [startMs, begins],
    ...(isOpen ? [] : [[endMs, ends] as Timed]),
  ];
  if (kind === 'approval')
    return pair(
      { type: 'ask', id, call: callId, tool, question: question ?? false },
      { type: 'answer', id, decision: 'answered' },
    );
  if (kind === 'tool') {
    const figure = {
      durationMs: timing === 'reported' ? durationMs : undefined,
      bound: timing ? undefined : 'always',
    } as const;
    return pair(
      { type: 'tool', call, tool },
      { type: 'result', call, tool, outcome, unchecked: span.unchecked, ...figure },
    );
  }
  if (kind === 'call') return [[startMs, { type: 'call', call, tool }]];
  return [[startMs, kind === 'retry' ? { type: kind, attempt } : { type: 'phase', phase: kind }]];
}
