// Plays a trace's lines to a router, as the tap would have.
import { Frame } from '../page/framing/frame';
import { closingFor, type Connection, type Router } from '../page/network/connection';
import { TraceError, type Trace, type TraceLine } from './trace';

type Line<Event> = TraceLine & { event: Event };

/** Returns the function that plays one line. */
export function createPlayer(trace: Trace, origin: string, route: Router): (line: TraceLine) => void {
  const byConnection = Map.groupBy(trace.lines, (line) => ('conn' in line ? line.conn : undefined));
  const open = new Map<string | number, { connection?: Connection; isRequest: boolean; hasHead?: boolean }>();

  return (line) => {
    if (!('conn' in line)) return;
    if (line.event === 'open') {
      const url = URL.parse(line.url, origin);
      if (!url) throw new TraceError(line.number, '"url" is not an address');
      const isRequest = line.via === 'fetch' || line.via === 'xhr';
      const method = line.via === 'datachannel' || line.via === 'event' ? line.method : line.method.toUpperCase();
      const connection = route({ via: line.via, url, method, header: headerIn(line.headers) });
      open.set(line.conn, { connection, isRequest });
      // A recorder logs the body of a `Request` object late. It was sent now.
      const body = byConnection
        .get(line.conn)
        ?.find((other): other is Line<'send'> => other.event === 'send' && other.number > line.number);
      if (isRequest && body) connection?.sent(new Frame(body.text));
      return;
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
    else connection?.close(/^(Abort|Timeout)Error$/.test(line.name ?? '') ? closingFor(line) : 'failed');
  };
}

function headerIn(headers: Record<string, string> = {}): (name: string) => string | undefined {
  return (name) => Object.entries(headers).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

/** Recordings of XHR have no `head`. */
function typeOf(body: string): string {
  return /^(data|event|id|retry)?:/.test(body) ? 'text/event-stream' : 'text/plain';
}
