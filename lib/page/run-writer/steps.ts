// The half of the run writer that says what happens within a run: the model's phases, calls, and questions to the user.
import { LIMITS } from '../../model/limits';
import type { Decision, Evidence, Fact, Phase, ToolOutcome, Usage } from '../../model/signal';
import type { Ask, Call, Run, RunBy, Session } from './session';
import { ThinkTags } from './think-tags';
import { isErrorResult, isQuestionTool } from './tools';
import type { Transport } from './transport';

/** Deltas that change nothing are passed on this often, to show that the run is alive. */
const BEAT_MS = 2000;

export interface Result {
  /** Leave it out if this wire cannot say. */
  failed?: boolean;
  /** What the tool returned, to look for an error in. It is not passed on. */
  output?: unknown;
  /** For a call that neither succeeded nor failed. */
  outcome?: ToolOutcome;
  /** The tool's name, where a result may be the first that is heard of its call. */
  tool?: string;
  /** The harness's own figure. */
  durationMs?: number;
  /** This wire answers calls that were made together only when the last of them has ended. */
  batched?: boolean;
  /** This wire does not mark a call's end, and it is known only now that the model goes on. */
  late?: boolean;
}

export class StepWriter {
  constructor(
    protected readonly session: Session,
    protected readonly transport: Transport,
    protected readonly evidence: Evidence = {},
  ) {}

  get isAsking(): boolean {
    return (this.session.run?.asks.size ?? 0) > 0;
  }

  /** Whether `text` still needs to be given the text, or a delta can go unparsed to `phase`. */
  get needsText(): boolean {
    return this.session.run?.tags.isAnswer === false;
  }

  /** Whether the reply's text is between tags, or may be, so that no delta can be left out. */
  get isInTags(): boolean {
    return this.session.run?.tags.isReading === true;
  }

  /** Whether this call was heard of in the run, for a wire that repeats calls after their end. */
  knows(call: string): boolean {
    return this.session.find(this.evidence, false).run.calls.has(call);
  }

  /** The tool of a call, for a wire whose results do not name it. */
  toolOf(call: string): string | undefined {
    return this.session.find(this.evidence, false).run.calls.get(call)?.tool;
  }

  /** Whether the approval or question with this id is open. */
  isAsked(id: string): boolean {
    return this.session.run?.asks.has(id) === true;
  }

  /** Whether a call to this tool is open. */
  isRunning(tool: string): boolean {
    return [...(this.session.run?.open ?? [])].some((call) => call.tool === tool);
  }

  /** What the model is doing. Say it for every delta. */
  phase(phase: Phase): void {
    const { ending, finishesEarly } = this.session.run ?? {};
    const run = this.step();
    if (!run) return;
    // The model goes on without the page's answer, so something else ran these calls.
    if (phase === 'waiting' || (ending && !finishesEarly)) {
      for (const call of run.open) if (call.runBy === 'page' && call.state === 'written') this.#detach(run, call);
    }
    // History with no times would only put a phase in the wrong place.
    if (this.isReplayed && this.evidence.reportedAt === undefined) return;
    if (phase === run.phase) return this.beat();
    this.send(run, { type: 'phase', phase });
    run.phase = phase;
    if (phase === 'waiting') run.tags = new ThinkTags();
  }

  /** A piece of the reply's text, which may be reasoning between tags. */
  text(delta: unknown): void {
    const phase = typeof delta === 'string' ? (this.session.run?.tags ?? new ThinkTags()).read(delta) : 'output';
    if (phase) this.phase(phase);
  }

  /** Activity that changes no state, such as a tool's growing output. */
  beat(): void {
    const run = this.find(false);
    if (run && (run.isLost || Math.abs(this.session.outlet.now() - run.toldAt) >= BEAT_MS))
      this.send(run, { type: 'beat' });
  }

  /** A back-off began. It lasts until the next phase. */
  retry(attempt?: number): void {
    const run = this.step();
    if (run) this.send(run, { type: 'retry', attempt });
  }

  /** The model began to write a call. Only this lets an id be used again after its call has ended. */
  call(id: string, tool: string | undefined, runBy: RunBy = 'harness'): void {
    const run = this.step();
    const known = run?.calls.get(id);
    if (!run) return;
    if (known && (known.state !== 'ended' || this.#isRepeat(known))) {
      known.tool ??= tool;
      return this.beat();
    }
    this.send(run, { type: 'call', call: this.#add(run, id, tool, runBy).id, tool });
  }

  /** The model has written all of a call, on a wire that does not say when execution starts. */
  written(id: string, tool?: string, runBy?: RunBy): void {
    const run = this.step();
    if (run) this.execute(run, this.#callOf(run, id, tool, runBy), 'written');
  }

  /** A call began to execute. */
  running(id: string, tool?: string, runBy?: RunBy, title?: string): void {
    const run = this.step();
    if (run) this.execute(run, this.#callOf(run, id, tool, runBy), 'running', title);
  }

  /** A call goes on in the background, and its result may never come. */
  detach(id: string): void {
    const run = this.step();
    const call = run?.calls.get(id);
    if (run && call) this.#detach(run, call);
  }

  /** Every call that is being written is whole, and now executes. */
  runAll(): void {
    const run = this.find(false);
    for (const call of run?.open ?? [])
      if (call.state === 'writing' || call.state === 'asked') this.execute(run!, call, 'running');
  }

  result(id: string, { failed, output, outcome, tool, durationMs, batched, late }: Result = {}): void {
    const run = this.find(true);
    if (!run) return;
    const call = this.#callOf(run, id, tool);
    if (call.state === 'ended' && !this.isReplayed) return;
    this.step();
    const failure = run.isStopping ? 'stopped' : 'failed';
    this.send(run, {
      type: 'result',
      call: call.id,
      tool: call.tool,
      outcome: outcome ?? (failed || isErrorResult(output) ? failure : 'ok'),
      durationMs,
      batched: late || (batched && call.isParallel),
      unchecked: failed === undefined && outcome === undefined,
    });
    this.endCall(run, call);
  }

  /** The agent needs an approval, or the answer to a `question`. A question, or an ask `fromTool`, is the latest call's. */
  ask(id: string, about: { call?: string; tool?: string; question?: boolean; fromTool?: boolean } = {}): void {
    const run = this.step();
    if (!run || run.asks.has(id)) return;
    const implied =
      about.question || about.fromTool ? [...run.open].findLast(({ state }) => state !== 'writing') : undefined;
    const call = about.call === undefined ? implied : this.#callOf(run, about.call, about.tool);
    this.#ask(run, id, call, about.question ?? isQuestionTool(call?.tool ?? about.tool), about.tool);
  }

  /** The run stopped to ask the user, without saying about what. That holds up every open call. */
  interrupt(id: string): void {
    const run = this.step();
    if (!run) return;
    for (const call of run.open)
      if (call.state !== 'asked' || !this.#askOf(run, call))
        this.#ask(run, `${id}/${call.id}`, call, isQuestionTool(call.tool));
    if (run.asks.size === 0) this.#ask(run, id, undefined, false);
    // News of the interrupt can come on a faster connection than news of its calls.
    else if (run.open.size > 0 && run.asks.has(id)) this.answer(id, 'answered');
  }

  /** For a wire that says of a session only whether it waits for the user, and for what. `undefined` ends the wait. */
  needsUser(need: 'approval' | 'question' | undefined): void {
    const asks = [...(this.session.run?.asks.values() ?? [])];
    if (!need) return asks.forEach(({ id, vague }) => vague && this.answer(id, 'answered'));
    const run = asks.length === 0 && this.step();
    if (!run) return;
    const id = `${this.evidence.reportedAt ?? this.session.outlet.nextId()}`;
    const ask = { id, question: need === 'question', vague: true };
    run.asks.set(id, ask);
    this.send(run, { type: 'ask', ...ask });
  }

  answer(id: string, decision: Decision): void {
    const run = this.step();
    if (!run) return;
    const ask = run.asks.get(id);
    this.send(run, { type: 'answer', id: ask?.id ?? id, decision });
    for (const [name, other] of run.asks) if (other === ask) run.asks.delete(name);
    const call = ask?.call;
    if (call && decision === 'denied') this.endCall(run, call);
    else if (call && decision === 'granted') call.state = 'running';
    else if (call) call.after = ask.id;
  }

  answerAll(decision: Decision): void {
    for (const id of this.find(false)?.asks.keys() ?? []) this.answer(id, decision);
  }

  /** Counts to add to the run, once for each `id`; or its `total` so far. */
  usage({ id, ...usage }: Usage & { id?: string; total?: boolean }): void {
    const run = this.find(false);
    if (!run || (usage.input ?? usage.output ?? usage.cost) == null) return;
    // Without an id, the counts and the place in the run tell a step's usage from a repeat of it.
    const own = usage.total ? undefined : (id ?? [usage.input, usage.output, run.callCount, run.open.size].join('/'));
    this.send(run, { type: 'usage', ...usage, id: own });
  }

  get isReplayed(): boolean {
    return this.evidence.replayed === true || this.transport.isCatchingUp;
  }

  /** The run that this fact is about, unless it comes on a response that another has replaced. */
  protected find(opens: boolean): Run | undefined {
    if (this.transport.isReplaced(this.session)) return undefined;
    // History completes a run that was seen to begin. Only a `start` opens one from it.
    const { run, isNew } = this.session.find(this.evidence, opens && !this.evidence.replayed);
    if (!isNew) return run;
    this.transport.begin(this.session);
    run.isStarted = true;
    this.send(run, { type: 'start', joined: true });
    return run;
  }

  /** As `find`, for a fact that shows the run going on. It takes back any finish. */
  protected step(): Run | undefined {
    const run = this.find(true);
    if (!run) return undefined;
    if (run.ending === 'completed') run.finishesEarly = true;
    if (run.ending || run.isOver || run.isLost) run.phase = undefined;
    run.ending = run.promptedOn = undefined;
    run.isOver = run.isWaiting = run.isLeft = false;
    return run;
  }

  protected send(run: Run, fact: Fact): void {
    const replayed = this.isReplayed || undefined;
    if (replayed && fact.type !== 'beat') this.transport.keepCatchingUp();
    if (fact.type !== 'beat' && fact.type !== 'usage' && fact.type !== 'info') run.phase = undefined;
    if (fact.type !== 'usage' && fact.type !== 'info' && fact.type !== 'pause') run.isLost = fact.type === 'lost';
    this.transport.claim();
    this.session.send(run, fact, { ...this.evidence, replayed });
  }

  protected execute(run: Run, call: Call, state: 'written' | 'running', title?: string): void {
    const isHeld = call.state === 'asked' && this.#askOf(run, call) !== undefined;
    if (isHeld || call.state === 'ended' || call.state === 'running' || call.state === state) return this.beat();
    if (call.asks === 0 && isQuestionTool(call.tool)) return this.#ask(run, call.id, call, true);
    const others = [...run.open].filter((other) => other !== call && other.state !== 'writing');
    for (const each of others.length > 0 ? [call, ...others] : []) each.isParallel = true;
    call.state = state;
    const { id, tool, after, runBy } = call;
    this.send(run, {
      type: 'tool',
      call: id,
      tool,
      title,
      after,
      tentative: state === 'written',
      awaited: runBy === 'provider',
    });
  }

  protected endCall(run: Run, call: Call): void {
    call.state = 'ended';
    call.endedAt = this.evidence.reportedAt;
    run.open.delete(call);
    run.tags = new ThinkTags();
    for (const [id, ask] of run.asks) if (ask.call === call) run.asks.delete(id);
  }

  #detach(run: Run, call: Call): void {
    call.runBy = 'provider';
    this.send(run, { type: 'tool', call: call.id, after: 'detached', tentative: true, awaited: true });
  }

  #ask(run: Run, id: string, call: Call | undefined, question: boolean, tool = call?.tool): void {
    if (call?.state === 'ended') return;
    // A harness may announce the question that a tool's name has shown already, and call it an approval.
    const open = call && this.#askOf(run, call);
    if (open && (question || open.question)) return void run.asks.set(id, open);
    const ask = { id: question && call ? `${call.id}?${call.asks}` : id, call, question };
    for (const other of run.asks.values()) if (other.vague) run.asks.delete(other.id);
    run.asks.set(id, ask);
    if (call) Object.assign(call, { state: 'asked', asks: call.asks + 1 });
    this.send(run, { type: 'ask', id: ask.id, call: call?.id, tool: call?.tool ?? tool, question });
  }

  #askOf(run: Run, call: Call): Ask | undefined {
    return [...run.asks.values()].find((ask) => ask.call === call);
  }

  #callOf(run: Run, id: string, tool?: string, runBy?: RunBy): Call {
    const call = run.calls.get(id) ?? this.#add(run, id, tool, 'harness');
    call.tool ??= tool;
    call.runBy = runBy ?? call.runBy;
    return call;
  }

  #add(run: Run, id: string, tool: string | undefined, runBy: RunBy): Call {
    const uses = (run.calls.get(id)?.uses ?? 0) + 1;
    const call: Call = {
      id: uses > 1 ? `${id}#${uses}` : id,
      uses,
      tool,
      runBy,
      state: 'writing',
      link: this.transport,
      asks: 0,
    };
    run.remember(id, call);
    if (run.open.size < LIMITS.openCalls) run.open.add(call);
    return call;
  }

  /** Whether a call that has ended is being told again, and is not a new one with the same id. */
  #isRepeat({ endedAt = -Infinity, link }: Call): boolean {
    return (this.evidence.reportedAt ?? Infinity) <= endedAt || (this.isReplayed && link !== this.transport);
  }
}
