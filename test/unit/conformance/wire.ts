import { MARKER } from '../../harnesses/rig/scripts.ts';
import { traceOf } from '../../support/traces.ts';

export { MARKER };
export const STARTED_AT = 1_800_000_000_000;
type Conn = number;

/** Writes a trace, line by line. */
export class Net {
  t = 0;
  /** The connection that the server is answering on. */
  conn: Conn = 0;
  readonly lines: object[] = [];
  /** The status of the next response to a POST. */
  status = 200;
  #opened = 0;

  get now() {
    return STARTED_AT + this.t;
  }
  get trace() {
    return traceOf(this.lines, STARTED_AT);
  }

  line(event: string, fields: object = {}, conn = this.conn) {
    this.lines.push({ t: this.t, conn, event, ...fields });
  }
  open(via: string, url: string, method = 'GET') {
    this.line('open', { via, url, method }, (this.conn = ++this.#opened));
  }
  /** A request whose answer is a stream. */
  stream(url: string, body?: object, type = 'text/event-stream', headers = {}) {
    this.open('fetch', url, body ? 'POST' : 'GET');
    if (body) this.send(body);
    this.line('head', { status: body ? this.status : 200, type, headers });
  }
  /** A request beside the stream, answered at once. */
  request(url: string, body: object | undefined, reply: object = {}) {
    const { conn } = this;
    this.stream(url, body, 'application/json');
    this.data(reply);
    this.line('close');
    this.conn = conn;
  }
  send(text: object | string) {
    this.line('send', { text });
  }
  data(text: object | string) {
    this.line('data', { text });
  }
  sse(data: object | string, name?: string) {
    this.data(`${name ? `event: ${name}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`);
  }
}

/** How one protocol says each thing. It leaves out what its wire cannot say. */
export interface Wire {
  /** A `stream` is the answer to the prompt. A `feed` is opened by `connect`, and outlives runs. */
  carrier: 'stream' | 'feed' | 'none';
  /** The prompt is not an HTTP request, or is not known for one until it is answered. */
  hasNoStatus?: true;
  connect?(): void;
  prompt(): void;
  text?(text: string): void;
  /** Text that may be reasoning between tags. */
  readsTags?: true;
  /** The model begins a call. */
  begin?(id: string, tool: string): void;
  /** A call is whole, and runs. */
  call?(id: string, tool: string): void;
  /** Nothing marks the start of execution, which waits for all the calls that were made together. */
  startsTogether?: true;
  /** Between a reply's calls and their results, where the page runs them. */
  handOver?(): void;
  /** `failed` is in the wire's own field, if it `marksFailure`, and `output` is passed on if it `hasOutput`. */
  result?(id: string, failed: boolean, output: object): void;
  marksFailure?: true;
  hasOutput?: true;
  /** A call that the provider runs, and its result. */
  hosted?(id: string): void;
  hostedResult?(id: string): void;
  compact?(isOver: boolean): void;
  error?(): void;
  /** The end of a reply, for this reason. `words` has its reasons, if it gives any, the ordinary one first. */
  finish(word?: string): void;
  words?: [ordinary: string, ...failures: string[]];
  /** More may follow a finish on the same stream, until `close`. */
  close?(): void;
}

export type Wires = Record<string, (net: Net) => Wire>;
