// What happens within a run: the model's phases, its calls, and its waits for the user.
import { LIMITS } from '../limits';
import type { AskFields, CallFields, Fact, Step } from '../signal';
import { approvalSpan, asBound, phaseSpans, toolSpan, type CallEnding } from '../spans';
import { isPassed, isWait, type Moment, type OpenAsk, type OpenCall, type OpenPhase, type RunState } from '../state';
import type { Span } from '../timeline';
import { isQuestionTool } from './questions';

const UNNAMED_TOOL = 'tool';
/** A result this soon after another may have been held behind it: on a wire that is known to do so, and on any. */
const HELD_MS = { order: 100, any: 2 };

type Of<Type> = Extract<Fact, { type: Type }>;

/** Changes a run at one moment. Its fields are reassigned and nothing that they point to is changed. */
export class Steps {
  readonly closed: Span[] = [];

  constructor(
    private readonly run: RunState,
    public now: Moment,
  ) {}

  apply(step: Step): void {
    if (step.type === 'phase') this.#phase(step);
    else if (step.type === 'retry') this.#enter({ kind: 'retry', attempt: step.attempt });
    else if (step.type === 'call') this.#write(step);
    else if (step.type === 'tool') this.#tool(step);
    else if (step.type === 'result') this.#result(step);
    else if (step.type === 'ask') this.#ask(step);
    else this.#answer(step);
    if (step.type === 'answer') this.run.isRefused = step.decision === 'denied';
    else if (this.run.phase && this.run.phase.kind !== 'waiting') this.run.isRefused = undefined;
    this.#waitIfIdle();
  }

  /** The calls that were being written are whole. */
  endWriting(): void {
    for (const call of this.run.calls) if (call.stage === 'writing') this.#execute(call, 'written');
  }

  /** What the model was writing has given way to something else. */
  endOutput(): void {
    const kind = this.run.phase?.kind;
    if (kind === 'reasoning' || kind === 'output') this.#phase({ phase: 'waiting' });
  }

  /** A run that was over goes on. The time between was nobody's, though a call may have waited for the user in it. */
  reopen(): void {
    const { run } = this;
    if (run.wait?.outcome === 'failed' && !run.end) return;
    this.#enter(undefined, run.activeAt);
    run.isReopened ||= run.end && true;
    if (run.end) this.#change(Boolean, () => ({ isBound: true }));
    // The pages that heard it end may have gone since.
    if (run.end) run.sources = [];
    this.#waitIfIdle();
  }

  /** The time until the next step is nobody's. */
  skip(ended: string | undefined): void {
    const call = this.#find(ended);
    if (call) this.#closeCall(call, { outcome: 'unknown' }, { at: this.now.at });
    this.#enter();
  }

  /** What is no longer open ended unseen, while contact was lost. What is new began unseen. */
  restate({ phase, calls, asks }: Of<'state'>): void {
    const { run } = this;
    const [end, start] = [{ at: run.lostAt ?? 0 }, { at: this.now.at }];
    const isSame = (a: OpenAsk, b: Omit<OpenAsk, 'start'>): boolean => (a.call ?? a.id) === (b.call ?? b.id);
    if (run.lostAt !== undefined) {
      this.#enter(undefined, end.at);
      for (const ask of run.asks) if (!asks.some((each) => isSame(ask, each))) this.#closeAsk(ask, end);
      for (const call of run.calls)
        if (!calls.some(({ id }) => id === call.id)) this.#closeCall(call, { outcome: 'unknown' }, end);
    }
    for (const { id, isRunning, stage, tentative, ...fields } of calls) {
      const call = this.#callOf({ ...fields, call: id });
      if (!call.start)
        this.#put({ ...call, stage: stage ?? call.stage, tentative, start: isRunning ? start : undefined });
    }
    // The calls that were missed may be the earlier ones.
    const placeOf = (call: OpenCall): number => calls.findIndex(({ id }) => id === call.id);
    run.calls = run.calls.toSorted((a, b) => placeOf(a) - placeOf(b));
    for (const ask of asks) if (!run.asks.some((each) => isSame(each, ask))) this.#hold({ ...ask, start });
    if (this.#isBusy && isWait(run.phase?.kind)) this.#enter();
    if (phase) this.#phase({ phase });
    this.#waitIfIdle();
  }

  get #isBusy(): boolean {
    return this.run.asks.length > 0 || this.run.calls.some((call) => call.start);
  }

  #waitIfIdle(): void {
    if (!this.run.phase && !this.#isBusy) this.#enter({ kind: 'waiting' });
  }

  #enter(next?: Omit<OpenPhase, 'since'>, at = this.now.at): void {
    const { run } = this;
    const { phase } = run;
    const isSame = next && next.kind !== 'call' && phase?.kind === next.kind && phase.attempt === next.attempt;
    if (isSame && !run.summarisedIn) return;
    const since = Math.max(at, phase?.since ?? 0);
    if (phase && since > phase.since) this.closed.push(...phaseSpans(run, phase, since));
    if (!isWait(phase?.kind)) run.waitingSince = since;
    run.phase = next && { ...next, since };
  }

  #phase({ phase }: Pick<Of<'phase'>, 'phase'>): void {
    const { finish, finishesEarly } = this.run;
    // The model goes on without the page's answer, so something else ran these calls.
    if (phase === 'waiting' || (finish && !finishesEarly))
      this.#change(
        ({ runBy, stage }) => runBy === 'page' && stage === 'written',
        () => ({ runBy: undefined, resultOptional: true }),
      );
    this.#endBatch();
    if (phase === 'reasoning' || phase === 'output') {
      this.#interrupt('resultOptional');
      this.#endGuesses();
    }
    // While a tool or a person has the turn, the model is not being waited for.
    this.#enter(phase === 'waiting' && this.#isBusy ? undefined : { kind: phase });
  }

  #find(id: string | undefined): OpenCall | undefined {
    return this.run.calls.find((call) => call.id === id);
  }

  /** An open call or a new one, with what a fact adds to it. */
  #callOf({ call: id = '', tool, runBy, resultOptional }: CallFields): OpenCall {
    const call = this.#find(id) ?? { id, tool: UNNAMED_TOOL, stage: 'writing', holds: 0 };
    return {
      ...call,
      tool: call.tool === UNNAMED_TOOL ? (tool ?? call.tool) : call.tool,
      runBy: runBy ?? call.runBy,
      resultOptional: resultOptional ?? (runBy ? runBy === 'provider' : call.resultOptional),
    };
  }

  #put(call: OpenCall): void {
    const { run } = this;
    // An ask may be heard of before its call's name.
    if (this.#find(call.id)?.tool === UNNAMED_TOOL && run.asks.some((ask) => ask.call === call.id))
      run.asks = run.asks.map((ask) => (ask.call === call.id ? { ...ask, tool: call.tool } : ask));
    if (this.#find(call.id)) run.calls = run.calls.map((other) => (other.id === call.id ? call : other));
    else if (run.calls.length < LIMITS.openCalls) run.calls = [...run.calls, call];
  }

  #change(isMeant: (call: OpenCall) => unknown, change: (call: OpenCall) => Partial<OpenCall>): void {
    const { run } = this;
    if (run.calls.some(isMeant))
      run.calls = run.calls.map((call) => (isMeant(call) ? { ...call, ...change(call) } : call));
  }

  /** The model writes again, so these calls only seemed to be running. */
  #interrupt(flag: 'tentative' | 'resultOptional'): void {
    this.#change(
      (call) => call[flag] && call.start,
      ({ start }) => ({ start: undefined, seemed: { from: start!, to: this.now.at } }),
    );
  }

  #startBatch(): void {
    this.#change(
      ({ tentative }) => tentative,
      () => ({ start: this.now, seemed: undefined }),
    );
  }

  /** Calls that are written from now on were not made together with the earlier ones. */
  #endBatch(): void {
    this.#change(
      ({ tentative }) => tentative,
      ({ start, seemed }) => ({ tentative: undefined, start: start ?? seemed?.from, seemed: undefined }),
    );
  }

  #write(step: Of<'call'>): void {
    const [isKnown, call] = [this.#find(step.call), this.#callOf(step)];
    this.#put(call);
    if (isKnown) return;
    this.#interrupt('tentative');
    this.#enter({ kind: 'call', tool: call.tool });
  }

  #tool(step: Of<'tool'>): void {
    if (step.all) {
      for (const call of this.run.calls) if (call.stage !== 'written') this.#execute(call, 'running');
      return;
    }
    const call = this.#callOf(step);
    this.#put(call);
    if (!step.paused) return this.#execute(call, step.tentative ? 'written' : 'running');
    if (call.start) this.#put({ ...held(call), ranMs: this.now.at - call.start.at });
  }

  #execute(call: OpenCall, stage: 'written' | 'running'): void {
    const { run, now } = this;
    const { id, tool } = call;
    if (call.stage === 'running' || call.stage === stage || run.asks.some((ask) => ask.call === id)) return;
    const interrupt = run.asks.find(({ all }) => all);
    const question = call.holds === 0 && call.runBy !== 'provider' && isQuestionTool(tool);
    if (interrupt) return this.#hold({ ...interrupt, call: id, tool, question, vague: undefined, start: now });
    if (question) return this.#hold({ id: `${id}?`, ids: [], call: id, tool, question, start: now });

    const tentative = stage === 'written' || undefined;
    if (tentative) this.#startBatch();
    // A call that was written in an earlier batch has been running since.
    const isStarted = call.start && !call.tentative;
    const start = isStarted ? call.start : { ...now, at: now.at - (call.ranMs ?? 0) };
    this.#put({ ...call, stage, start, tentative, seemed: undefined, ranMs: undefined });
    const isUnderWay = (each: OpenCall): boolean => each.stage !== 'writing' && !isPassed(each);
    if (run.calls.filter(isUnderWay).length > 1) this.#change(isUnderWay, () => ({ isParallel: true }));
    this.#enter();
  }

  #result(step: Of<'result'>): void {
    const { run, now } = this;
    if (!this.#find(step.call) && step.tool === undefined) return;
    const call = this.#callOf(step);
    if (run.phase?.kind === 'call' && !call.start && !call.seemed) this.#enter();
    this.#endBatch();
    const heldMs = step.bound === 'order' ? HELD_MS.order : now.timing === 'observed' ? HELD_MS.any : -1;
    const isHeld = step.bound === 'batch' || Math.abs(now.at - (call.behindAt ?? -Infinity)) <= heldMs;
    const batched = step.bound === 'always' || call.isBound || (call.isParallel && isHeld);
    const outcome = step.outcome === 'failed' && run.isStopping ? 'stopped' : step.outcome;
    const later = run.calls.slice(run.calls.findIndex(({ id }) => id === call.id) + 1);
    this.#change(
      (each) => later.includes(each),
      () => ({ behindAt: now.at }),
    );
    const ask = run.asks.find((each) => each.call === call.id);
    // A harness times a question with its wait for the answer.
    const ending = { ...step, outcome, batched, durationMs: ask?.question ? undefined : step.durationMs };
    if (ask && !ask.question && (outcome === 'ok' || outcome === 'failed')) {
      // The approval was given unheard, so the time since the ask may be the user's or the call's.
      this.#closeAsk(ask, now, true);
      this.#closeCall(ending.durationMs === undefined ? { ...call, start: ask.start } : call, {
        ...ending,
        batched: true,
      });
    } else this.#closeCall(call, ending);
    if (run.calls.length === 0) this.#endGuesses();
  }

  #closeCall(call: OpenCall, ending: CallEnding, end = this.now): void {
    const { run } = this;
    for (const ask of run.asks) if (ask.call === call.id) this.#closeAsk(ask, end);
    this.closed.push(toolSpan(run, call, end, ending));
    run.calls = run.calls.filter((other) => other.id !== call.id);
    run.endedCalls++;
  }

  #ask({ id = '', fromTool, ...step }: Of<'ask'>): void {
    const { run } = this;
    const { all, vague, question, guessed } = step;
    const known = run.asks.find(({ ids }) => ids.includes(id));
    const implied = (question || fromTool) && !vague && run.calls.findLast(({ stage }) => stage !== 'writing');
    // History may tell of a question's call only after the question.
    const isItsCall = implied && known && !known.call && implied.start && implied.start.at <= known.start.at;
    if ((vague && run.asks.length > 0) || (known && !isItsCall)) return;
    // A wire may tell of one ask in two ways, of which its decoder knows one.
    if (guessed && run.asks.some((ask) => !ask.guessed)) return;
    if (guessed) run.inferred = true;
    const isNamed = guessed ? this.#find(step.call) : step.call !== undefined;
    const calls = isNamed ? [this.#callOf(step)] : all ? run.calls : implied ? [implied] : [];
    const ask = (fields: AskFields): void => {
      const isQuestion = question ?? isQuestionTool(fields.tool);
      this.#hold({ id, ids: [id], all, guessed, question: isQuestion || undefined, ...fields, start: this.now });
    };
    for (const call of calls) ask({ call: call.id, tool: call.tool });
    // An ask that names none of the calls may hold up any of them.
    if (calls.length === 0) ask({ tool: step.tool, vague: vague || all });
  }

  #hold(ask: OpenAsk): void {
    const { run } = this;
    // A harness may announce the question that a tool's name has shown already, or ask twice about one call.
    const same = run.asks.find(({ call }) => call !== undefined && call === ask.call);
    if (same) {
      run.asks = run.asks.map((each) => (each === same ? { ...same, ids: [...same.ids, ...ask.ids] } : each));
      return;
    }
    if (run.asks.length >= LIMITS.openCalls) return;
    if (run.phase?.kind === 'call') this.#startBatch();
    if (ask.call !== undefined) this.#put(held(this.#callOf(ask)));
    else
      this.#change(
        ({ start }) => start,
        () => ({ isBound: true }),
      );
    // A question may be heard of before the call that asks it.
    const replaced = run.asks.find(
      ({ id, vague, guessed, question, call }) =>
        vague || (guessed && !ask.guessed) || (question && !call && (ask.ids.length === 0 || id === ask.id)),
    );
    const merged = {
      ...ask,
      ids: ask.ids.length > 0 ? ask.ids : (replaced?.ids ?? []),
      start: replaced?.start ?? ask.start,
    };
    run.asks = [...run.asks.filter((each) => each !== replaced), merged];
    this.#enter();
  }

  #answer({ id, call: about, vague, guessed, decision }: Of<'answer'>): void {
    const { run } = this;
    const isMeant = (ask: OpenAsk): unknown =>
      id !== undefined
        ? ask.ids.includes(id)
        : about !== undefined
          ? ask.call === about
          : !(vague ?? guessed) || ask.vague;
    const isNamed = run.asks.some(isMeant);
    const cleared: OpenCall[] = [];
    for (const ask of run.asks.filter(isNamed ? isMeant : (each) => each.guessed)) {
      const ids =
        id === undefined || ask.question || ask.guessed || decision === 'denied'
          ? []
          : ask.ids.filter((each) => each !== id);
      if (ids.length > 0) {
        run.asks = run.asks.map((each) => (each === ask ? { ...ask, ids } : each));
        continue;
      }
      this.#closeAsk(ask);
      const call = this.#find(ask.call);
      if (call && decision === 'denied') this.#closeCall(call, { outcome: 'denied' });
      if (call && (decision === 'granted' || (ask.guessed && !ask.question && decision !== 'denied')))
        cleared.push(call);
    }
    for (const { id: call } of cleared) this.#execute(this.#find(call)!, 'running');
  }

  #endGuesses(): void {
    for (const ask of this.run.asks) if (ask.guessed) this.#closeAsk(ask);
  }

  #closeAsk(ask: OpenAsk, end = this.now, isBound = false): void {
    const span = approvalSpan(this.run, ask, end);
    this.closed.push(isBound ? asBound(span) : span);
    this.run.asks = this.run.asks.filter((other) => other !== ask);
  }
}

/** The time that it seemed to run before is dropped. */
function held(call: OpenCall): OpenCall {
  const cleared = { start: undefined, seemed: undefined, tentative: undefined, isBound: undefined };
  return { ...call, ...cleared, stage: 'held', holds: call.holds + 1 };
}
