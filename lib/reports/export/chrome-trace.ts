// The Trace Event Format, which Perfetto and Chrome's profiler read. A session is a process, and a track is a thread.
import { familiesOf } from '../../model/family';
import { lanesOf } from '../../model/lanes';
import type { Session, SessionSummary, Span } from '../../model/timeline';
import { kindOf } from './nest';
import { commas, type Pieces, type Source } from './source';

const TRACKS = ['Runs', 'Model', 'You', 'Tools', 'Start not seen'] as const;
const NOT_ENDED = ' (not ended)';

interface Slice {
  track: (typeof TRACKS)[number];
  name: string;
  category: string;
  /** From the start of the trace. */
  startMs: number;
  durationMs: number;
  args: object;
}

export async function* chromeTraceOf({ sessions, startedAt, runsOf }: Source): Pieces {
  const comma = commas();
  const listed = (events: object[]): string => events.map((event) => comma() + JSON.stringify(event)).join('');
  const microseconds = (ms: number): number => Math.round(ms * 1000);
  let lastId = 0;
  yield '{"traceEvents":[';
  for (const session of familiesOf(sessions).flat()) {
    const pid = ++lastId;
    const runs = await Array.fromAsync(runsOf(session));
    const slices = slicesOf({ ...session, runs }, startedAt).sort((a, b) => a.startMs - b.startMs);
    yield listed(labels('process', { pid, tid: pid }, nameOf(session)));
    for (const track of TRACKS) {
      // Slices on one thread must nest, so those that overlap get a thread each.
      for (const [index, lane] of lanesOf(slices.filter((slice) => slice.track === track)).entries()) {
        const tid = ++lastId;
        yield listed(labels('thread', { pid, tid }, index ? `${track} ${index + 1}` : track));
        for (const { name, category: cat, startMs, durationMs, args } of lane) {
          const ts = microseconds(startMs);
          yield listed([{ ph: 'X', name, cat, pid, tid, ts, dur: microseconds(startMs + durationMs) - ts, args }]);
        }
      }
    }
  }
  yield '],"displayTimeUnit":"ms"}\n';
}

function labels(of: 'process' | 'thread', place: { pid: number; tid: number }, name: string): object[] {
  const common = { ph: 'M', cat: '__metadata', ts: 0, ...place };
  return [
    { ...common, name: `${of}_name`, args: { name } },
    { ...common, name: `${of}_sort_index`, args: { sort_index: place.tid } },
  ];
}

function nameOf({ id, origin, parentId, name, title }: SessionSummary): string {
  return `${name ?? title ?? id} (${parentId ? `subagent of ${parentId}` : origin})`;
}

function slicesOf({ id, runs }: Session, zero: number): Slice[] {
  return runs.flatMap(({ spans, startedAt, durationMs, ...facts }, index): Slice[] => [
    {
      track: 'Runs',
      name: `Run ${index + 1}${facts.outcome === 'running' ? NOT_ENDED : ''}${facts.rough ? ' (rough times)' : ''}`,
      category: 'run',
      startMs: startedAt - zero,
      durationMs,
      args: { session: id, startedAt: new Date(startedAt).toISOString(), ...facts },
    },
    ...spans.map((span) => stepSlice(span, startedAt - zero)),
  ]);
}

function stepSlice(span: Span, runMs: number): Slice {
  const { kind, startMs, durationMs, ...args } = span;
  const subject = kind === 'tool' ? (args.tool ?? kind) : [kindOf(span), args.tool].filter(Boolean).join(' ');
  const name = subject + (args.open ? NOT_ENDED : args.batched ? ' (upper bound)' : '');
  const slice = { name, category: kindOf(span), startMs: runMs + (startMs ?? 0), durationMs, args };
  if (startMs !== undefined)
    return { ...slice, track: kind === 'tool' ? 'Tools' : kind === 'approval' ? 'You' : 'Model' };
  // A slice must start somewhere, so it borrows its run's start and says so.
  return { ...slice, track: 'Start not seen', name: `${name} (start not seen)`, args: { ...args, startNotSeen: true } };
}
