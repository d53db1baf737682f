// Draws what truly happened in a session. Nothing here knows how Waitlight reads a wire.
import type { RunEnding, ToolOutcome } from '../../../lib/model/signal.ts';
import type { SpanKind } from '../../../lib/model/timeline.ts';
import type { Dice } from './dice.ts';
import { MARKER, NO_COUNTS, sum, type Counts, type Net, type Wire } from './wire.ts';

export interface TrueSpan {
  kind: SpanKind;
  from: number;
  to: number;
  tool?: string;
  outcome?: ToolOutcome;
  question?: boolean;
  /** When a result that was held back was told. */
  toldAt?: number;
  /** Nobody who hears this wire can be sure that the call's time is its own. */
  isDoubtful?: boolean;
  /** Its wire says that the time may hold more than the call. */
  isBound?: boolean;
}

export interface TrueRun {
  from: number;
  to: number;
  /** When the server showed that it had taken it up. Until then a queued prompt, or another tab's, shows nothing. */
  takenUpAt: number;
  isQueued: boolean;
  outcome: RunEnding;
  spans: TrueSpan[];
  counts: Counts;
  /** Why it did not reach its finish. Some of its counts may then not have been told. */
  brokenBy?: string;
  /** The page load that sent its prompt, where no other hears of it. */
  page?: number;
}

/** Something that the page or the server does. */
export interface Move {
  t: number;
  name: string;
  act(wire: Wire, net: Net): unknown;
  /** Set on the moves of a run that has a reply of its own beside another's. */
  isBeside?: boolean;
}

export const FIRST_AT = 10_000;
/** No two moments are closer, so that a page can leave and come back between them. */
export const BEAT_MS = 500;
const TOOLS = ['search', 'read', 'generateQuestions'];
const ERRORS = [{ isError: true }, { status: 'error' }, { error: MARKER }];
/** A call that succeeds may tell of something else that failed. */
const ABOUT_AN_ERROR = { job: MARKER, status: 'error' };

/** Where a run may be broken off: as the model writes, as the server runs calls, or with no reply open. */
type Point = 'model' | 'calls' | 'asking' | 'page';
type Points = Generator<Point, void>;
interface Call {
  id: string;
  tool: string;
}

export class Draw {
  readonly moves: Move[] = [];
  readonly runs: TrueRun[] = [];
  #run!: TrueRun;
  #phase: TrueSpan | undefined;
  #isRefused = false;
  /** Some providers count each step's calls from zero, and some steps cost the same. */
  readonly #reusesIds: boolean;
  readonly #sameCounts: boolean;

  constructor(
    private readonly dice: Dice,
    private readonly wire: Wire,
    private t = FIRST_AT,
  ) {
    this.#reusesIds = wire.ids !== 'unique' && dice.chance(0.4);
    this.#sameCounts = dice.chance(0.4);
  }

  session(): this {
    const { dice, wire } = this;
    let isQueued = false;
    for (let left = dice.int(1, 3); left > 0; left--) {
      const isPromptedAgain = wire.whileBusy !== undefined && dice.chance(0.4);
      const run = this.#drawRun(isQueued, isPromptedAgain);
      if (run.brokenBy === 'cut' && wire.carrier === 'feed') break;
      // A prompt in place of an answer or a result would abandon a run whose reply has ended.
      const spans = run.spans.filter(
        ({ kind }) => wire.carrier === 'feed' || kind === 'reasoning' || kind === 'output',
      );
      const during = dice.pick(spans.filter(({ from, to }) => from >= run.takenUpAt && to > from))?.from;
      const again = isPromptedAgain && during ? wire.whileBusy : undefined;
      isQueued = again === 'queues';
      if (again === 'overlaps') this.#overlap(during);
      else if (again) this.moves.push({ t: during, name: 'prompt again', act: (w) => w.prompt() });
      if (isQueued) left = Math.max(left, 2);
      this.t += isQueued ? dice.pick([0, wire.hasNoStart ? 0 : BEAT_MS]) : dice.pick([1000, 5000, 100_000]);
    }
    this.moves.sort((a, b) => a.t - b.t);
    return this;
  }

  #overlap(t: number) {
    const other = new Draw(this.dice, { ...this.wire, call: undefined }, t);
    other.#drawRun(false, true);
    this.moves.push(...other.moves.map((move) => ({ ...move, isBeside: true })));
    this.runs.push(...other.runs);
    this.t = Math.max(this.t, other.t);
  }

  /** A `plain` run has one end, which its server tells. */
  #drawRun(isQueued: boolean, isPlain: boolean): TrueRun {
    const { dice, wire, t } = this;
    const run: TrueRun = { from: t, to: t, takenUpAt: t, isQueued, outcome: 'completed', spans: [], counts: NO_COUNTS };
    this.runs.push((this.#run = run));
    this.#isRefused = false;
    this.#enter('waiting');
    if (!isQueued && !(wire.startsAlone && dice.chance(0.15))) {
      this.#say('prompt', (w) => w.prompt());
      if (wire.start) run.takenUpAt = this.t += dice.pick([0, BEAT_MS]);
    }
    this.#say('start', (w) => w.start?.());

    const breaks = dice.chance(0.4);
    for (const point of this.#steps(isPlain)) {
      const ways = breaks && dice.chance(0.25) ? this.#breaksAt(point, isPlain) : [];
      if (ways.length === 0) continue;
      const [name, outcome, act] = dice.pick(ways);
      this.#say(name, act);
      Object.assign(run, { outcome, brokenBy: name });
      break;
    }
    this.#enter();
    run.to = this.t;
    if (isQueued && wire.hasNoStart) run.takenUpAt = run.spans.find(({ kind }) => kind !== 'waiting')!.from;
    const { question, tool, to } = run.spans.at(-1)!;
    if (question && to === Infinity && wire.endsCalls) this.#open('tool', { tool });
    for (const span of run.spans.filter(({ to }) => to === Infinity)) {
      span.to = this.t;
      span.isDoubtful ||= wire.endsCalls;
      if (span.kind === 'tool') span.outcome = run.outcome === 'stopped' ? 'stopped' : 'unknown';
    }
    return run;
  }

  #breaksAt(point: Point, isPlain: boolean) {
    const { wire } = this;
    const isStream = wire.carrier === 'stream';
    const isHeard = !isStream || point === 'model' || point === 'calls';
    const fail = (name: string) => (_: Wire, net: Net) => net.line('error', { name });
    const ways: [name: string, RunEnding, Move['act'], isPossible: unknown][] = [
      ['stop', 'stopped', (w) => w.stop!(), wire.stop && isHeard],
      ['abort', isStream ? 'failed' : 'unknown', (w) => w.abort!(), wire.abort && isHeard],
      ['error', 'failed', (w, net) => (w.error!(), isStream && finish(w, net)), wire.error && point === 'model'],
      ['finish with calls open', 'completed', finish, point === 'calls' && !wire.endsCalls],
      ["page's abort", 'stopped', fail('AbortError'), isStream && isHeard],
      ["page's time limit", 'failed', fail('TimeoutError'), isStream && isHeard],
      ['close with no finish', 'unknown', (_, net) => net.line('close'), isStream && point === 'calls'],
      ['cut', 'unknown', fail('TypeError'), wire.carrier !== 'none' && isHeard && !isPlain],
    ];
    return ways.filter(([, , , isPossible]) => isPossible);
  }

  *#steps(isPlain: boolean): Points {
    const { dice, wire } = this;
    if (wire.onlyCalls === 'live') return yield* this.#execute(this.#drawCalls(), true);
    for (let left = wire.call ? dice.int(wire.text ? 0 : 1, 3) : 0; left > 0 && !this.#isRefused; left--) {
      yield* this.#request(false);
      yield* this.#callStep();
    }
    if (this.#isRefused) return void (this.#run.outcome = wire.denialEnds!);
    yield* this.#request(true);
    if (wire.close && dice.chance(0.2)) {
      this.#say('early finish', (w) => w.finish(w.words?.[0]));
      this.t += BEAT_MS;
      this.#write('output');
    }
    this.#count();

    const word = dice.chance(0.2) ? dice.pick(wire.words ?? [undefined]) : wire.words?.[0];
    if (word !== wire.words?.[0]) this.#run.outcome = 'failed';
    this.#say('finish', (w, net) => finish(w, net, word));
    if (isPlain || word !== wire.words?.[0] || !(wire.resume ?? wire.worksOn) || !dice.chance(0.3)) return;

    // The time between is nobody's.
    this.#enter();
    this.t += dice.pick([3000, 30_000]);
    if (wire.resume) this.#say('resume', (w) => w.resume!());
    else yield* this.#callStep();
    yield* this.#steps(true);
  }

  /** One request to the model, up to its calls. */
  *#request(isLast: boolean): Points {
    const { dice, wire } = this;
    this.#say('step', (w) => w.step?.());
    this.#enter('waiting');
    this.#pass();
    for (let attempt = 1; wire.retry && dice.chance(0.15); attempt++) {
      this.#say('retry', (w) => w.retry!(attempt));
      this.#enter('retry');
      this.#pass();
      this.#say('retried', (w) => w.step?.());
      this.#enter('waiting');
      this.#pass();
    }
    if (wire.compact && dice.chance(0.1)) {
      this.#say('compact', (w) => w.compact!(false));
      this.#enter('compaction');
      this.#pass(true);
      this.#say('compacted', (w) => w.compact!(true));
      this.#enter('waiting');
      this.#pass();
    }
    if (wire.reason && dice.chance(0.5)) {
      this.#write('reasoning');
      yield 'model';
    }
    const isHosted = wire.hosted && dice.chance(0.2);
    if (isHosted) this.#host();
    if (!wire.text || !(isLast || isHosted || dice.chance(0.4))) return;
    this.#write('output');
    yield 'model';
    if (!wire.novelties || !dice.chance(0.25)) return;
    const which = dice.int(0, wire.novelties.length - 1);
    this.#say(`novelty ${which}`, (w, net) => w.novelties![which]!(`novelty_${net.next()}`));
    this.#enter('waiting');
    this.#pass();
    this.#write('output');
  }

  #write(kind: 'reasoning' | 'output') {
    this.#enter(kind);
    for (let left = this.dice.int(1, 2); left > 0; left--) {
      this.#say(kind, (w) => (kind === 'output' ? w.text!(MARKER) : w.reason!()));
      this.#pass();
    }
  }

  /** A tool of the provider's asks nobody, whatever its name, and its result need not come. */
  #host() {
    const { dice, wire } = this;
    const [id, tool] = [
      `hosted_${this.#reusesIds ? 0 : this.t / BEAT_MS}`,
      wire.hostedAs ?? dice.pick(['search', 'ask_user']),
    ];
    this.#say(`hosted ${tool}`, (w) => w.hosted!(id, tool));
    this.#enter();
    const span = this.#open('tool', { tool, outcome: 'unknown' });
    span.to = this.#pass();
    if (dice.chance(0.3)) return;
    span.outcome = 'ok';
    this.#say('hosted result', (w) => w.hostedResult!(id));
    this.#enter('waiting');
    this.#pass();
  }

  #count() {
    const { dice } = this;
    if (!this.wire.usage) return;
    const [cached, reasoning] = this.#sameCounts ? [30, 5] : [dice.pick([0, 40, 9000]), dice.pick([0, 7, 600])];
    const [input, output] = this.#sameCounts ? [100, 20] : [cached + dice.int(50, 300), reasoning + dice.int(10, 90)];
    const counts = { input, cached, output, reasoning };
    this.#run.counts = sum(this.#run.counts, counts);
    this.#say('usage', (w) => w.usage!(counts));
  }

  #drawCalls(count = this.wire.oneCallAtATime ? 1 : this.dice.pick([1, 1, 2, 3])): Call[] {
    return Array.from({ length: count }, (_, index) => ({
      id: `call_${this.#reusesIds ? index : `${this.t / BEAT_MS}_${index}`}`,
      tool: this.dice.pick(TOOLS),
    }));
  }

  *#callStep(): Points {
    const { dice, wire } = this;
    const need = wire.onlyCalls ? 'none' : dice.pick(['none', 'none', 'none', 'approval', 'question']);
    const isAlone = need === 'question' || (need === 'approval' && (wire.carrier !== 'feed' || wire.holds));
    const calls = this.#drawCalls(isAlone ? 1 : undefined);
    const isMarked = need === 'question' && wire.question && dice.chance(0.6);
    if (need === 'question') calls[0]!.tool = isMarked ? 'survey' : dice.pick(['ask_user', 'AskUserQuestion']);

    for (const call of wire.begin ? calls : []) {
      this.#say(`begin ${call.id}`, (w) => w.begin!(call.id, call.tool));
      this.#enter('call', call.tool);
      this.#pass();
      yield 'model';
      if (wire.startsTogether) this.#call(call);
    }
    if (!wire.begin || !wire.startsTogether) for (const call of calls) this.#call(call);
    this.#count();
    if (need === 'approval' && wire.ask) return yield* this.#approve(calls);
    if (wire.handOver) this.#say('hand over', (w) => w.handOver!());
    yield* need === 'question' ? this.#question(calls[0]!, Boolean(isMarked)) : this.#execute(calls);
  }

  #call({ id, tool }: Call) {
    this.#say(`call ${id} ${tool}`, (w) => w.call!(id, tool));
  }

  /** The calls run side by side, and end in any order. */
  *#execute(calls: Call[], isUntold = false, point: Point = this.wire.handOver ? 'page' : 'calls'): Points {
    const { dice, wire } = this;
    if (isUntold) for (const call of calls) this.#call(call);
    this.#enter();
    const holds = wire.handOver ? 'batch' : wire.holds;
    const isDoubtful = !wire.isAlwaysBound && holds !== undefined && calls.length > 1;
    const running = calls.map((call) => ({ ...call, span: this.#open('tool', { tool: call.tool, isDoubtful }) }));
    const untold = [...running];
    this.#pass();
    yield point;
    while (running.length > 0) {
      this.#pass(true);
      // With no ids, nobody could tell two calls of one tool apart.
      const { tool, span: any } = dice.pick(running);
      const index = running.findIndex((each) => (wire.ids === 'none' ? each.tool === tool : each.span === any));
      running.splice(index, 1)[0]!.span.to = this.t;
      const isHeld = (at: number) =>
        holds === 'batch' ? running.length > 0 : holds && untold.slice(0, at).some(({ span }) => span.to > this.t);
      for (const each of untold.filter(({ span }, at) => span.to <= this.t && !isHeld(at))) {
        untold.splice(untold.indexOf(each), 1);
        each.span.isBound = wire.isAlwaysBound ?? each.span.to < this.t;
        this.#result(each, each.span);
      }
    }
  }

  #result({ id }: Call, span: TrueSpan, mayFail = true) {
    const { dice, wire } = this;
    const isMarked = mayFail && Boolean(wire.marksFailure) && dice.chance(0.2);
    const isShown = mayFail && !isMarked && wire.hasOutput && dice.chance(0.2);
    const isMisleading = wire.marksFailure && wire.hasOutput && dice.chance(0.2);
    const output = isShown ? dice.pick(ERRORS) : isMisleading ? ABOUT_AN_ERROR : { found: MARKER };
    Object.assign(span, { outcome: isMarked || isShown ? 'failed' : 'ok', toldAt: this.t });
    this.#say(`result ${id}`, (w) => w.result!(id, isMarked, output));
  }

  /** The first call waits for the user, while any others run. */
  *#approve([call, ...others]: Call[]): Points {
    const { id, tool } = call!;
    this.#say(`ask ${id}`, (w) => w.ask!(id, tool));
    this.#enter();
    const wait = this.#open('approval', { tool });
    if (others.length > 0) yield* this.#execute(others, false, 'asking');
    this.#pass(true);
    yield 'asking';
    if (this.wire.mayHideAnswer && this.dice.chance(0.25)) {
      // Only the result shows that it was granted, so each time holds the other.
      const both = { from: wait.from, to: this.#pass(true), isBound: true };
      Object.assign(wait, both);
      return this.#result(call!, this.#open('tool', { tool, ...both }));
    }
    wait.to = this.t;
    const isGranted = this.dice.chance(0.7);
    this.#say(isGranted ? 'grant' : 'deny', (w) => w.answer!(id, isGranted));
    if (isGranted) return yield* this.#execute([call!]);
    this.#open('tool', { tool, outcome: 'denied', to: this.t });
    this.#isRefused = this.wire.denialEnds !== undefined;
  }

  /** A question is known by the wire's own mark, or else by its tool's name. */
  *#question(call: Call, isMarked: boolean): Points {
    const { id, tool } = call;
    if (isMarked) this.#say('question', (w) => w.question!(id));
    this.#enter();
    const wait = this.#open('approval', { tool, question: true });
    this.#pass(true);
    yield this.wire.handOver ? 'page' : 'asking';
    wait.to = this.t;
    if (isMarked) this.#say('reply', (w) => w.reply!(id));
    this.#result(call, this.#open('tool', { tool, to: this.t, isDoubtful: true }), false);
  }

  #say(name: string, act: Move['act']) {
    this.moves.push({ t: this.t, name, act });
  }

  /** Tools and people may take minutes. */
  #pass(mayBeLong = false): number {
    return (this.t += mayBeLong && this.dice.chance(0.15) ? 200_000 : BEAT_MS * this.dice.int(1, 5));
  }

  #open(kind: SpanKind, more: Partial<TrueSpan> = {}): TrueSpan {
    const span = { kind, from: this.t, to: Infinity, ...more };
    this.#run.spans.push(span);
    return span;
  }

  /** The model turns to something else, or its turn is over. */
  #enter(kind?: SpanKind, tool?: string) {
    if (this.#phase) this.#phase.to = this.t;
    this.#phase = kind && this.#open(kind, { tool });
  }
}

export function finish(wire: Wire, net: Net, word = wire.words?.[0]) {
  wire.finish(word);
  wire.close?.();
  if (wire.carrier === 'stream') net.line('close');
}
