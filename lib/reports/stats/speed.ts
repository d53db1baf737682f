// How fast the model was. A run's tokens are one sum, so they give a speed only if all of them were seen being written.
import type { Run, Span } from '../../model/timeline';
import { mayStartSubagent } from '../../model/waits';

export interface Writing {
  writtenTokens: number;
  writingMs: number;
}

/** Less writing than this says nothing of the model's speed. */
const LEAST_WRITING_MS = 250;
/** What arrives within this time, or this share of the silence before it, came in one piece and was written earlier. */
const WHOLE = { ms: 50, share: 0.05 };
/** A model takes about this long to begin, even if it does not reason first. */
const LATENCY_MS = 1000;
/** The time in which tokens may have been written unseen, as a share of the time in which they were seen. */
const MOST_DOUBT = 0.25;
/** Steps that follow each other can be this far apart. */
const SEAM_MS = 250;

/** From the prompt to the first sign of a reply, if nothing but the model can have taken that time. */
export function firstTokenMs({ spans }: Run): number | undefined {
  if (spans.some(({ startMs }) => startMs === undefined)) return undefined;
  const index = spans.findIndex(({ kind }) => kind !== 'waiting');
  const first = spans[index];
  if (!first || first.kind === 'retry' || first.kind === 'compaction') return undefined;
  // A reply at 0 means that the prompt was not seen before it. One after a gap may have begun in the gap.
  return first.startMs && unseenMs(spans.slice(0, index), first.startMs) <= SEAM_MS ? first.startMs : undefined;
}

/** Some of a run's tokens, and the time in which just those were written. */
export function writingOf(run: Run): Writing | undefined {
  const { outcome, outputTokens = 0, reasoningTokens, spans, durationMs } = run;
  // A reply that is cut short reports no tokens.
  if (outcome !== 'completed' || spans.some(mayHideTokens)) return undefined;
  // Reasoning is often hidden, or streamed as a summary. Where its tokens are counted, they and its time are left out.
  const isWriting = ({ kind }: Span): boolean =>
    kind === 'output' || kind === 'call' || (kind === 'reasoning' && !reasoningTokens);

  let [writingMs, doubtMs] = [0, unseenMs(spans, durationMs)];
  for (const { silentMs, streamedMs } of repliesOf(spans, isWriting)) {
    writingMs += streamedMs;
    if (streamedMs < Math.max(WHOLE.ms, WHOLE.share * silentMs)) doubtMs += silentMs;
    // Many harnesses say 0 where their provider gave no count.
    else if (!reasoningTokens) doubtMs += Math.max(0, silentMs - LATENCY_MS);
  }
  const writtenTokens = outputTokens - (reasoningTokens ?? 0);
  const isKnown = writtenTokens > 0 && writingMs >= LEAST_WRITING_MS && doubtMs <= MOST_DOUBT * writingMs;
  return isKnown ? { writtenTokens, writingMs } : undefined;
}

/** Some harnesses count the tokens of a summary, a failed attempt or a subagent as the run's, and some do not. */
function mayHideTokens(span: Span): boolean {
  return span.kind === 'compaction' || span.kind === 'retry' || span.startMs === undefined || mayStartSubagent(span);
}

/** Each silence of the model, with what it streamed straight after. */
function repliesOf(spans: Span[], isWriting: (span: Span) => boolean): { silentMs: number; streamedMs: number }[] {
  const replies = [{ silentMs: 0, streamedMs: 0 }];
  for (const span of spans) {
    const { kind, durationMs } = span;
    const last = replies.at(-1)!;
    if (isWriting(span)) last.streamedMs += durationMs;
    else if (kind === 'reasoning' && last.streamedMs === 0) last.silentMs += durationMs;
    else replies.push({ silentMs: kind === 'waiting' || kind === 'reasoning' ? durationMs : 0, streamedMs: 0 });
  }
  return replies;
}

/** The time up to `endMs` that none of the spans covers. They are in order. */
function unseenMs(spans: Span[], endMs: number): number {
  let [unseen, reached] = [0, 0];
  for (const { startMs = 0, durationMs } of spans) {
    unseen += Math.max(0, startMs - reached);
    reached = Math.max(reached, startMs + durationMs);
  }
  return unseen + Math.max(0, endMs - reached);
}
