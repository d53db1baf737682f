import { validSignal } from '../content/sessions/validate';
import { Frame } from '../page/framing/frame';
import { PROTOCOLS } from '../page/protocols';
import type { Closing } from '../page/protocols/protocol';
import { fold } from '../model/fold';
import type { Stamped } from '../model/signal';
import { timelineOf, type Timeline } from '../model/timeline';
import type { Connection } from '../page/network/connection';
import { createDeferredRouter } from '../page/network/deferred-router';
import { createRouter } from '../page/run-writer/router';
import { TraceError, type Trace, type TraceLine } from './trace';

type Line<Event> = TraceLine & { event: Event };
const FALLBACK_ORIGIN = 'http://localhost';
const CLOSINGS = new Map<string | undefined, Closing>([
  ['AbortError', 'aborted'],
  ['TimeoutError', 'timeout'],
]);

/** Runs a trace through the shipped decoders and reducer. A run that the trace leaves open stays `running`. */
export function replay(trace: Trace): Timeline {
  return timelineOf(fold(originOf(trace), signalsOf(trace)));
}

function originOf({ lines }: Trace): string {
  const first = lines.find(({ event }) => event === 'navigate') ?? lines.find(({ event }) => event === 'open');
  const url = first && 'url' in first ? URL.parse(first.url.replace(/^ws/, 'http')) : undefined;
  return url?.origin ?? FALLBACK_ORIGIN;
}

/** The signals that the tap would have sent. `fault` hears what a decoder throws. */
export function signalsOf(trace: Trace, fault?: (error: unknown) => void): Stamped[] {
  const signals: Stamped[] = [];
  let at = trace.startedAt;
  let hasMatch = false;
  const { route, attach } = createDeferredRouter({
    pageSession: 'page',
    now: () => at,
    notice: ({ notice }) => void (hasMatch ||= notice === 'match'),
    fault,
    signal(message) {
      const signal = validSignal(JSON.parse(JSON.stringify(message)));
      if (signal) signals.push({ ...signal, at, source: 'trace', seq: signals.length });
    },
  });

  const origin = originOf(trace);
  const byConnection = Map.groupBy(trace.lines, (line) => ('conn' in line ? line.conn : undefined));
  const open = new Map<string | number, { connection?: Connection; isRequest: boolean; hasHead?: boolean }>();

  // As in a page, nothing is decoded until the traffic has had the match of an agent.
  const attachIfMatched = (): void => void (hasMatch && attach((host) => createRouter(PROTOCOLS, host)));

  for (const line of trace.lines) {
    attachIfMatched();
    at = Math.max(at, Math.round(trace.startedAt + line.t));
    if (!('conn' in line)) continue;
    const own = byConnection.get(line.conn) ?? [];
    if (line.event === 'open') {
      const url = URL.parse(line.url, origin);
      if (!url) throw new TraceError(line.number, '"url" is not an address');
      const isRequest = line.via === 'fetch' || line.via === 'xhr';
      const method = line.via === 'datachannel' || line.via === 'event' ? line.method : line.method.toUpperCase();
      const connection = route({ via: line.via, url, method, header: headerIn(line.headers) });
      open.set(line.conn, { connection, isRequest });
      // A recorder logs the body of a `Request` object late. It was sent now.
      const body = own.find((other): other is Line<'send'> => other.event === 'send' && other.number > line.number);
      if (isRequest && body) connection?.sent(new Frame(body.text));
      continue;
    }

    const state = open.get(line.conn);
    if (!state) throw new TraceError(line.number, `connection "${line.conn}" was never opened`);
    const { connection, isRequest } = state;
    if (line.event === 'head') {
      state.hasHead = true;
      connection?.head({ status: line.status, type: line.type?.toLowerCase() ?? '', header: headerIn(line.headers) });
    } else if (line.event === 'send') {
      if (!isRequest) connection?.sent(new Frame(line.text));
    } else if (line.event === 'data' && !isRequest) {
      connection?.received(new Frame(line.text, line.name === 'message' ? undefined : line.name));
    } else if (line.event === 'data') {
      if (!state.hasHead) connection?.head({ status: 200, type: typeOf(line.text), header: () => undefined });
      state.hasHead = true;
      connection?.chunk(line.text);
    } else if (line.event === 'close') connection?.close('ended');
    else connection?.close(CLOSINGS.get(line.name) ?? 'failed');
  }
  attachIfMatched();
  // The page made no more requests, so a run that was paused with an outcome has that outcome.
  for (const last of new Map(signals.map((signal) => [signal.session, signal])).values()) {
    const { session, protocol, source } = last;
    if (last.type === 'pause' && last.outcome)
      signals.push({ type: 'lost', session, protocol, at, source, seq: signals.length });
  }
  return signals;
}

function headerIn(headers: Record<string, string> = {}): (name: string) => string | undefined {
  return (name) => Object.entries(headers).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

/** Recordings of XHR have no `head`. */
function typeOf(body: string): string {
  return /^(data|event|id|retry)?:/.test(body) ? 'text/event-stream' : 'text/plain';
}
