import { globSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { play, replay } from '../../lib/replay/replay.ts';
import { parseTrace, type Trace, type TraceLine } from '../../lib/replay/trace.ts';
import { statusOf } from '../../lib/model/status.ts';
import type { Run, Session, Span } from '../../lib/model/timeline.ts';
import { isStreamType } from '../../lib/page/network/connection.ts';

export const TRACES = path.resolve(import.meta.dirname, '../traces');

/** Every trace, as `protocol/scenario`. */
export const traceNames = () =>
  globSync('*/*.jsonl', { cwd: TRACES })
    .map((file) => file.replace(path.sep, '/').replace(/\.jsonl$/, ''))
    .sort();

export const readTrace = (name: string) => parseTrace(readFileSync(path.join(TRACES, `${name}.jsonl`), 'utf8'));

/** The signals that a trace's tab sends to history. */
export const signalsOf = (trace: Trace) => play(trace).signals;

/** Each state that a trace's sessions pass through, in the form of `overlayNow`. */
export function statesIn(trace: Trace): string[] {
  const changes: { shown: string; type: string; at: number }[] = [];
  play(trace, 'page', (tracker) => {
    tracker.resume([]);
    tracker.listen(({ signal: { type, at }, ...change }) => {
      const { state, tool } = statusOf(change.state);
      changes.push({ shown: words(state, tool), type, at });
    });
  });
  return (
    changes
      // Nothing is drawn between a run that is withdrawn and the one that takes its place.
      .filter(({ type, at }, index) => type !== 'withdraw' || at < (changes[index + 1]?.at ?? Infinity))
      .map(({ shown }) => shown)
      .filter((shown, index, all) => shown !== (all[index - 1] ?? 'idle'))
  );
}

const words = (...all: unknown[]) => all.filter((word) => word !== undefined && word !== false).join(' ');

function spanLine({
  startMs,
  durationMs,
  kind,
  tool,
  outcome,
  attempt,
  timing,
  batched,
  unchecked,
  question,
  open,
}: Span): string {
  const times = `${startMs ?? '?'}`.padStart(8) + `+${durationMs}`.padStart(8);
  return words(
    times,
    kind,
    tool,
    attempt,
    outcome,
    timing,
    batched && 'batched',
    unchecked && 'unchecked',
    question && 'question',
    open && 'open',
  );
}

function runLines(run: Run): string[] {
  const { outcome, durationMs, model, inputTokens, outputTokens, joined, rough } = run;
  const tokens = (inputTokens ?? outputTokens) !== undefined && `tokens ${inputTokens ?? '?'}/${outputTokens ?? '?'}`;
  return [
    words('  run', outcome, `${durationMs} ms`, model, tokens, joined && 'joined', rough && 'rough'),
    ...run.spans.map(spanLine),
  ];
}

/** A timeline for people to read: a line for each session, run and span. */
export function describeSessions(sessions: Session[]): string {
  return sessions
    .flatMap(({ protocol, id, parentId, runs }) => [
      words(protocol, 'session', id, parentId && `under ${parentId}`),
      ...runs.flatMap(runLines),
    ])
    .map((line) => `${line}\n`)
    .join('');
}

/** The same trace with its response bodies cut into pieces of these `sizes` in bytes, even within a character. */
export function splitBodies(trace: Trace, sizes: number[]): Trace {
  const bodies = new Set(trace.lines.flatMap((line) => (line.event === 'head' ? [line.conn] : [])));
  let cuts = 0;
  const lines = trace.lines.flatMap((line) => {
    if (line.event !== 'data' || !bodies.has(line.conn)) return [line];
    const bytes = new TextEncoder().encode(line.text);
    const pieces: Uint8Array[] = [];
    for (let from = 0; from < bytes.length;) pieces.push(bytes.subarray(from, (from += sizes[cuts++ % sizes.length]!)));
    // Replay hands a body's text to the framer, which takes bytes as well.
    return pieces.map((piece) => ({ ...line, text: piece as unknown as string }));
  });
  return { ...trace, lines };
}

/** The same trace with its streamed bodies written as other servers and proxies write them. */
export function restyleBodies(trace: Trace, style: { crlf: boolean; bom: boolean; comments: boolean }): Trace {
  const types = new Map(trace.lines.flatMap((line) => (line.event === 'head' ? [[line.conn, line.type ?? '']] : [])));
  const begun = new Set();
  const lines = trace.lines.map((line) => {
    if (line.event !== 'data' || !isStreamType(types.get(line.conn) ?? '')) return line;
    let text = line.text;
    if (style.comments && types.get(line.conn)!.includes('event-stream'))
      text = text.replaceAll('\n\n', '\n: 注释\n\n');
    if (style.crlf) text = text.replace(/\r?\n/g, '\r\n');
    if (style.bom && !begun.has(line.conn)) text = `\uFEFF${text}`;
    begun.add(line.conn);
    return { ...line, text };
  });
  return { ...trace, lines };
}

/** A trace from its lines. A `text` may be an object, and `t` may be left out. */
export function traceOf(lines: object[], startedAt = 1_800_000_000_000): Trace {
  const whole = lines.map(({ text, ...line }: any) => ({
    t: 0,
    ...line,
    text: typeof text === 'object' ? JSON.stringify(text) : text,
  }));
  return parseTrace([{ startedAt }, ...whole].map((line) => JSON.stringify(line)).join('\n'));
}

export const without = (trace: Trace, isLeftOut: (line: TraceLine) => boolean): Trace => ({
  ...trace,
  lines: trace.lines.filter((line) => !isLeftOut(line)),
});

/** What a trace received, where each piece is one JSON value. */
export const framesOf = ({ lines }: Trace) =>
  lines.flatMap((line) => (line.event === 'data' ? [{ t: line.t, json: JSON.parse(line.text) }] : []));

/** A line for each run, with only what does not depend on when its frames arrived. */
export function outline(trace: Trace): string[] {
  const spanWords = ({ kind, tool, outcome, timing, durationMs }: Span) =>
    kind === 'waiting' ? [] : [words(kind, tool, outcome, timing === 'reported' && durationMs)];
  return replay(trace).sessions.flatMap(({ runs }) =>
    runs.map(({ outcome, model, inputTokens, joined, spans }) =>
      [words(outcome, model, inputTokens, joined && 'joined'), ...spans.flatMap(spanWords)].join(', '),
    ),
  );
}
