import type { SpanKind } from '../../../lib/model/timeline.ts';
import type { Trace, TraceLine } from '../../../lib/replay/trace.ts';
import { MARKER } from '../../harnesses/rig/scripts.ts';

export { MARKER };
/** In the past, since a fence that ends in the future keeps only replays out. */
export const STARTED_AT = 1_700_000_000_000;
/** Stands for the feeds of all the pages that are open. */
const FEEDS = 0;

/** Writes what each page load sends and receives, line by line. */
export class Net {
  t = 0;
  /** How far the server's clock is ahead of the true time. */
  skewMs = 0;
  /** The page that makes requests, and the connection that the server is answering on. */
  page = 0;
  conn = FEEDS;
  /** The status of the next response to a POST. */
  status = 200;
  /** The feed of each page that has one. */
  readonly feeds = new Map<number, number>();
  readonly #lines: TraceLine[][] = [];
  /** The page that opened each connection. */
  readonly #pages = [NaN];
  #count = 0;

  /** By the server's clock. */
  get now() {
    return STARTED_AT + this.t + this.skewMs;
  }
  get trace() {
    return this.traceOf(0);
  }
  traceOf(page: number): Trace {
    return { startedAt: STARTED_AT, lines: this.#lines[page] ?? [] };
  }
  /** A number that has not been given before. */
  next() {
    return ++this.#count;
  }

  /** The page loads. What the server says on a feed from then on, it hears too. */
  load(wire: Wire) {
    wire.connect?.();
    if (wire.carrier !== 'feed' || wire.opensForEachRun) return;
    this.feeds.set(this.page, this.conn);
    this.conn = FEEDS;
  }
  line(event: string, fields: object = {}, on = this.conn) {
    if (event === 'navigate' || event === 'storage') return this.#write(this.page, { event, ...fields });
    const feeds = event === 'send' ? [this.feeds.get(this.page)!] : this.feeds.values();
    for (const conn of on === FEEDS ? feeds : [on]) this.#write(this.#pages[conn]!, { conn, event, ...fields });
  }
  #write(page: number, { text, ...fields }: Record<string, any>) {
    const lines = (this.#lines[page] ??= []);
    lines.push({ t: this.t, number: lines.length, ...fields, text: textOf(text) } as TraceLine);
  }
  open(via: string, url: string, method = 'GET') {
    this.conn = this.#pages.push(this.page) - 1;
    this.line('open', { via, url, method });
  }
  /** A request whose answer is a stream. */
  stream(url: string, body?: object, type = 'text/event-stream', headers = {}) {
    this.open('fetch', url, body ? 'POST' : 'GET');
    if (body) this.send(body);
    this.line('head', { status: body ? this.status : 200, type, headers });
  }
  /** A request beside the stream, answered at once. */
  request(url: string, body: object | undefined, reply: object | string = {}, type = 'application/json') {
    const { conn } = this;
    this.stream(url, body, type);
    this.data(reply);
    this.line('close');
    this.conn = conn;
  }
  /** Writes what only the page that makes requests hears. */
  alone(write: () => void) {
    const { conn } = this;
    this.conn = this.feeds.get(this.page)!;
    write();
    this.conn = conn;
  }
  send(text: object | string) {
    this.line('send', { text });
  }
  data(text: object | string) {
    this.line('data', { text });
  }
  sse(data: object | string, name?: string) {
    this.data(`${name ? `event: ${name}\n` : ''}data: ${textOf(data)}\n\n`);
  }
}

const textOf = (data: object | string) => (typeof data === 'string' ? data : JSON.stringify(data));

/** One model request's tokens. `input` includes the `cached` ones, and `output` the `reasoning`. */
export interface Counts {
  input: number;
  cached: number;
  output: number;
  reasoning: number;
}

export const NO_COUNTS: Counts = { input: 0, cached: 0, output: 0, reasoning: 0 };
export const sum = (a: Counts, b: Counts): Counts => ({
  input: a.input + b.input,
  cached: a.cached + b.cached,
  output: a.output + b.output,
  reasoning: a.reasoning + b.reasoning,
});

/** How one protocol says each thing. It leaves out what its wire cannot say, and no run is drawn with that. */
export interface Wire extends Limits {
  /** A `stream` is the answer to the prompt. A `feed` is opened by `connect`, and outlives runs. */
  carrier: 'stream' | 'feed' | 'none';
  connect?(): void;
  /** Every tab that has the session open hears its feed. */
  isShared?: true;
  /** A page that loads during a run asks for it. `false` means that nothing could be told. */
  catchUp?(): false | void;
  /** The moves that `catchUp` tells with their times, so that a page may miss them. */
  recalls?: string[];

  /** The page sends a prompt, and the server takes it up. */
  prompt(): void;
  start?(): void;
  /** What becomes of a prompt that is sent during a run. One that `overlaps` has a reply of its own. */
  whileBusy?: 'queues' | 'steers' | 'overlaps';
  /** The server may `start` a run that no page asked for. */
  startsAlone?: true;
  /** The page asks for more of a run that has ended. */
  resume?(): void;
  /** The server may go on with a run after it has told its end. */
  worksOn?: true;

  /** A request to the model begins: the first, or the one after some results or a back-off. */
  step?(): void;
  retry?(attempt: number): void;
  compact?(isOver: boolean): void;
  reason?(): void;
  text?(text: string): void;
  /** Text that may be reasoning between tags. */
  readsTags?: true;
  /** Each writes an event, or a part of one, of a type that no release has. */
  novelties?: ((type: string) => void)[];
  /** The model has written all of a step. */
  usage?(counts: Counts): void;

  /** The model begins a call. */
  begin?(id: string, tool: string): void;
  /** A call is whole, and runs. */
  call?(id: string, tool: string): void;
  /** Nothing marks the start of execution, which waits for all the calls that were made together. */
  startsTogether?: true;
  /** Ends a reply whose calls the page runs. Their results go with the next `step`. */
  handOver?(): void;
  /** `failed` is in the wire's own field, if it `marksFailure`, and `output` is passed on if it `hasOutput`. */
  result?(id: string, failed: boolean, output: object): void;
  marksFailure?: true;
  hasOutput?: true;
  /** A call that the provider runs, and its result. */
  hosted?(id: string, tool: string): void;
  hostedResult?(id: string): void;

  /** A call that is whole waits for an approval. On a stream, that ends the reply. */
  ask?(id: string, tool: string): void;
  answer?(id: string, isGranted: boolean): void;
  /** A call that is whole puts a question, and the user replies. */
  question?(id: string): void;
  reply?(id: string): void;

  error?(): void;
  /** The user stops the run, and the server says so. */
  stop?(): void;
  /** The server says that the run was aborted, and not by whom. */
  abort?(): void;
  /** The end of a reply, for this reason. `words` has its reasons, if it gives any, the ordinary one first. */
  finish(word?: string): void;
  words?: [ordinary: string, ...failures: string[]];
  /** More may follow a finish on the same stream, until `close`. */
  close?(): void;
}

/** Where a wire tells less than the truth, or its harness does less than others. */
interface Limits {
  /** The prompt is not an HTTP request, or is not known for one until it is answered. */
  hasNoStatus?: true;
  /** Nothing tells that a queued prompt is taken up, until its first work. */
  hasNoStart?: true;
  /** So a small step of its clock cannot be told from a page that hears late. */
  timesOnlyCalls?: true;
  /** Its feed is opened by `start`. */
  opensForEachRun?: true;
  /** It has no word for a state, which reads as another. */
  standIns?: Partial<Record<SpanKind, SpanKind>>;
  /** It tells of nothing but calls: as they run, or `afterwards` with only their durations. */
  onlyCalls?: 'live' | 'afterwards';
  /** A result names only its tool, or the harness makes the ids and never uses one again. */
  ids?: 'none' | 'unique';
  oneCallAtATime?: true;
  /** The page takes up a call even if the reply was cut short. */
  runsCutCalls?: true;
  /** It cannot finish a run and leave a call open. */
  endsCalls?: true;
  /** Results are held back: behind those of earlier calls, or until the last has ended. */
  holds?: 'order' | 'batch';
  /** Any call's time may hold more than the call. */
  isAlwaysBound?: true;
  /** The name of every call that the provider runs. */
  hostedAs?: string;
  /** An approval may be granted on another device, and the page is not told. */
  mayHideAnswer?: true;
  /** A denial ends the run, with this outcome. */
  denialEnds?: 'stopped' | 'completed';
  /** The counts that `usage` leaves out. */
  uncounted?: (keyof Counts)[];
}

/** As OpenAI's Chat Completions, and those who copy it, write counts. */
export const chatUsage = ({ input, cached, output, reasoning }: Counts) => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
  prompt_tokens_details: { cached_tokens: cached },
  completion_tokens_details: { reasoning_tokens: reasoning },
});

/** Gemini counts thoughts apart from the output. */
export const geminiUsage = ({ input, cached, output, reasoning }: Counts) => ({
  promptTokenCount: input,
  cachedContentTokenCount: cached,
  candidatesTokenCount: output - reasoning,
  thoughtsTokenCount: reasoning,
  totalTokenCount: input + output,
});

/** As the AI SDK, and the frameworks that are built on it, write counts. */
export const sdkUsage = ({ input, cached, output, reasoning }: Counts) => ({
  inputTokens: input,
  outputTokens: output,
  totalTokens: input + output,
  reasoningTokens: reasoning,
  cachedInputTokens: cached,
});

/** By protocol. After a comma, a name may say which of its ways the wire is. */
export type Wires = Record<string, (net: Net) => Wire>;
