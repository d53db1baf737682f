// What the run writer remembers of a session, and which run each fact belongs to.
import { LIMITS } from '../../model/limits';
import type { Evidence, Fact, Phase, Signal } from '../../model/signal';
import type { Ending } from './endings';
import { ThinkTags } from './think-tags';

/** Who runs a call: the harness's server, the model's provider within one reply, or the page between two requests. */
export type RunBy = 'harness' | 'provider' | 'page';

export interface Call {
  /** The wire's id, with a count if the wire has used it before in this run. */
  id: string;
  uses: number;
  tool?: string;
  runBy: RunBy;
  state: 'writing' | 'written' | 'running' | 'asked' | 'ended';
  /** The connection that told of it first. */
  link: object;
  /** How often the user was asked about it, and the latest time that did not start it. */
  asks: number;
  after?: string;
  isParallel?: boolean;
  endedAt?: number;
}

export interface Ask {
  id: string;
  call?: Call;
  question?: boolean;
  vague?: boolean;
}

export class Run {
  /** The harness's ids for it. There are several if it yielded and went on. */
  readonly ids: string[] = [];
  /** By the wire's ids. `open` has the calls that have not ended. */
  readonly calls = new Map<string, Call>();
  readonly open = new Set<Call>();
  readonly asks = new Map<string, Ask>();
  callCount = 0;
  tags = new ThinkTags();
  phase: Phase | undefined;
  toldAt = 0;
  hasModel = false;
  /** The connection that sent its prompt, until the harness shows that it took the prompt up. */
  promptedOn: object | undefined;
  /** The latest finish, until more output takes it back. */
  ending: Ending | undefined;
  /** A finish was taken back, so this run's wire says one too often. */
  finishesEarly = false;
  /** It has ended, unless its stream goes on or is resumed. */
  isOver = false;
  /** The harness has said that it is under way. */
  isStarted = false;
  /** It waits for the page, and that has been said. */
  isWaiting = false;
  isYielded = false;
  isStopping = false;
  isLost = false;
  /** It is out of contact, and shows as idle. */
  isLeft = false;

  /** `local` is the page's id for it. A run without one is not open here: its facts are only passed on. */
  constructor(
    readonly local?: string,
    readonly beganAt = 0,
  ) {}

  /** Adds a call. A very long run forgets its oldest that has ended, so that a tab's memory stays flat. */
  remember(id: string, call: Call): void {
    this.callCount++;
    this.calls.delete(id);
    this.calls.set(id, call);
    if (this.calls.size <= LIMITS.recentCalls) return;
    this.calls.delete(this.calls.entries().find(([, each]) => !this.open.has(each))![0]);
  }

  /** Its stream starts again from the beginning. Calls then get the same ids as the first time. */
  rewind(): void {
    for (const each of [this.calls, this.open, this.asks]) each.clear();
    this.callCount = 0;
    this.tags = new ThinkTags();
  }
}

export interface Outlet {
  now(): number;
  nextId(): string;
  send(session: string, signal: Signal): void;
}

export class Session {
  run: Run | undefined;
  model: string | undefined;
  /** The response that carries the open run. One that it has replaced may go on for a while, and is not listened to. */
  stream: object | undefined;
  /** Runs go on sending after their end. If one is forgotten it shows as running again, but history still has it once. */
  readonly #ended = new Set<string>();
  /** Stands for a run that is not open here, while its facts come. */
  #other = new Run();

  constructor(
    public id: string,
    readonly outlet: Outlet,
  ) {}

  send(run: Run, fact: Fact, evidence: Evidence = {}): void {
    run.toldAt = this.outlet.now();
    this.outlet.send(this.id, { ...evidence, run: evidence.run ?? run.ids[0], local: run.local, ...fact });
  }

  begin(agoMs = 0): Run {
    if (this.run) this.close(this.run, true);
    return (this.run = new Run(this.outlet.nextId(), this.outlet.now() - agoMs));
  }

  /** A run whose ending is not `isKnown` may be heard of again. */
  close(run: Run, isKnown: boolean): void {
    if (this.#ended.size > LIMITS.runIds) this.#ended.clear();
    if (isKnown) for (const id of run.ids) this.#ended.add(id);
    if (run === this.run) this.run = this.stream = undefined;
    this.#other = new Run();
  }

  /**
   * The run that a fact is about. If it `opens` one, an id that is new names the open run or begins another, and
   * `isNew` is then set.
   */
  find({ run: id }: Evidence, opens: boolean): { run: Run; isNew?: boolean } {
    const { run } = this;
    if (run && (id === undefined || run.ids.includes(id))) return { run };
    if (id !== undefined && opens && !this.#ended.has(id)) {
      const named = run && !run.isOver && (run.ids.length === 0 || run.isYielded) ? run : this.begin();
      named.ids.push(id);
      named.isYielded = false;
      return { run: named, isNew: true };
    }
    if (this.#other.ids[0] !== id) {
      this.#other = new Run();
      if (id !== undefined) this.#other.ids.push(id);
    }
    return { run: this.#other };
  }

  /** A server may use an id again. */
  forget(id: string): void {
    this.#ended.delete(id);
  }

  /** Says again what is open, for a listener that may have missed some of the run. */
  restate(): void {
    const { run } = this;
    if (!run || run.isLost || run.isOver) return;
    const asks = [...run.asks.values()];
    const say = (fact: Fact): void => this.send(run, fact, { replayed: true });
    this.send(run, { type: 'start', joined: true, open: [...run.open, ...asks].map(({ id }) => id) });
    for (const { id: call, tool, state } of run.open) {
      if (state === 'written' || state === 'running') say({ type: 'tool', call, tool, tentative: state === 'written' });
    }
    for (const { id, call, question, vague } of asks)
      say({ type: 'ask', id, call: call?.id, tool: call?.tool, question, vague });
    run.phase = undefined;
  }
}
