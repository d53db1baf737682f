// A decoder translates one wire's words into calls of this. What a run is, the same on every wire, is decided here.
import type { Evidence, Signal } from '../../model/signal';
import type { Closing } from '../protocols/protocol';
import { endingOf, outcomeOf, type Ending } from './endings';
import type { Run } from './session';
import { StepWriter } from './steps';

/** How long a run that may go on is waited for. */
export const WAIT_MS = {
  /** For more output after a finish, while the stream is still open. */
  output: 2000,
  /** For a page that dropped a resumed stream to resume it again. */
  resume: 300,
  /** For a page to run its calls, or to ask for the rest of a reply. It need never do so. */
  page: 120_000,
  /** For an agent that has yielded to its subagents. */
  yield: 3600_000,
  /** For a harness to take a prompt up, before another prompt counts as a new run. */
  prompt: 3000,
};

export class RunWriter extends StepWriter {
  /** The same writer, for facts of which the wire tells more: their run, their time, or that they are history. */
  with(evidence: Evidence): RunWriter {
    return new RunWriter(this.session, this.transport, { ...this.evidence, ...evidence });
  }

  get id(): string {
    return this.session.id;
  }

  /** Whether a run is under way, as far as this page knows. */
  get isOpen(): boolean {
    return this.session.run?.isOver === false;
  }

  get isLost(): boolean {
    return this.session.run?.isLost === true;
  }

  /** Whether the open run is still only a prompt, which the harness has not taken up. */
  get isPrompted(): boolean {
    return this.session.run?.promptedOn !== undefined;
  }

  /** Whether the run goes on only if the page makes another request. */
  get isAwaitingPage(): boolean {
    return this.session.run?.isWaiting === true || this.isAsking;
  }

  /** This response carries the run, so its status, its abort and its end are the run's too. */
  stream(): this {
    return this.#carry('stream');
  }

  /** As `stream`, for a response that takes up a run which is under way. */
  resume(): this {
    return this.#carry('resumed');
  }

  /** This connection tells of the session's runs, but outlives them. When it closes, contact is lost. */
  follow(): this {
    this.transport.assign(this.session, 'feed');
    return this;
  }

  /** What comes next on this connection, in one burst with no mark at its end, is the run so far. */
  catchUp(): void {
    this.session.run?.rewind();
    this.transport.catchUp();
  }

  /** The user sent a prompt, `agoMs` ago. If it is `queued`, it joins a run that is under way. */
  prompt({ queued = false, agoMs = 0 } = {}): this {
    const { session, transport } = this;
    const open = session.run;
    const isIgnored = open?.promptedOn && session.outlet.now() - open.beganAt > WAIT_MS.prompt;
    if (queued && open && !open.isLost && !open.isOver && !isIgnored) return this;
    const run = session.begin(agoMs);
    run.promptedOn = transport;
    transport.begin(session);
    transport.claim();
    session.send(run, { type: 'prompt' }, { agoMs });
    return this;
  }

  /** The harness says that a run is under way. `joined` means that this is not its beginning. */
  start({ joined = false } = {}): this {
    const { session, transport, evidence } = this;
    if (transport.isReplaced(session)) return this;
    if (evidence.run !== undefined && this.isPrompted && !joined && !evidence.replayed) session.forget(evidence.run);
    if (evidence.run === undefined && (!session.run || (session.run.isOver && !joined))) session.begin();
    if (session.run?.isOver && joined && evidence.run !== undefined && session.run.ids.length === 0)
      session.run.isOver = false;
    const { run } = session.find(evidence, true);
    if (!run.local) return this;
    transport.begin(session);
    const isAgain = run.isStarted && !evidence.replayed;
    run.isStarted = true;
    this.step();
    this.send(run, { type: 'start', joined: joined || isAgain });
    return this;
  }

  /** The open run is known by this id too. Its other tabs, and later pages, can then tell that it is the same. */
  name(id: string | undefined): void {
    const run = this.find(false);
    if (!id || !run?.local || run.ids.includes(id)) return;
    run.ids.push(id);
    this.session.send(run, { type: 'beat' }, { run: id, replayed: true });
  }

  /** The model or the server says why it stopped, in its own word. More output on the same stream takes that back. */
  finish(word: unknown): void {
    const run = this.find(false);
    if (!run) return;
    // Many servers follow an error with their usual finish.
    run.ending = run.ending && !goesOn(run.ending) ? run.ending : endingOf(word);
    run.isWaiting = false;
    if (!goesOn(run.ending)) return this.#pause(run, WAIT_MS.output, run.ending);
    for (const call of run.open) if (call.state === 'writing') this.execute(run, call, 'written');
    const isAwaited =
      run.ending === 'calls' || run.finishesEarly || [...run.open].some(({ runBy }) => runBy !== 'provider');
    if (!this.#awaitsMore(run) && !isAwaited) this.#pause(run, WAIT_MS.output, run.ending);
  }

  /** The stream says that it has no more. `word` is the finish, if it gave none. */
  done(word?: unknown): void {
    const run = this.find(false);
    if (!run) return;
    if (!run.ending) this.finish(word);
    if (!this.#awaitsMore(run)) this.#pause(run, 0, run.ending!);
  }

  /** The harness says that the run is over, in its own word for how. */
  end(word: unknown): void {
    const run = this.find(this.isOpen && this.session.run!.ids.length === 0);
    const ending = endingOf(word);
    if (run && !(run.isYielded && ending === 'completed')) this.#end(run, ending);
  }

  /** The harness refused the prompt. A run that it had taken up already is not touched. */
  refuse(): void {
    if (this.isPrompted) this.#end(this.session.run!, 'failed');
  }

  /** The request failed in a way that the page may retry within `forMs`. `attempt` is set if it is sure to. */
  backOff(forMs: number, attempt?: number): void {
    const run = this.find(false);
    // This request no longer carries the run, so its status does not end it.
    this.transport.assign(this.session, undefined);
    if (!run) return;
    run.promptedOn = undefined;
    this.send(run, { type: 'pause', forMs, outcome: 'failed', attempt });
  }

  /** The run seems to have ended as `word` says, unless it goes on within `forMs`. */
  mayEnd(word: unknown, forMs: number): void {
    const run = this.find(false);
    if (run) this.#pause(run, forMs, endingOf(word));
  }

  /** The agent ended its turn to wait for something, and goes on under another id. */
  yield(): void {
    this.phase('waiting');
    const run = this.find(false);
    if (!run) return;
    run.isYielded = true;
    this.send(run, { type: 'pause', forMs: WAIT_MS.yield });
  }

  /** The user asked for a stop, so a tool that fails from now on was cut off. */
  stopping(): void {
    if (this.session.run) this.session.run.isStopping = true;
  }

  /** What looked like a run was not one. */
  withdraw(): void {
    const run = this.find(false);
    if (!run?.local) return;
    this.send(run, { type: 'withdraw' });
    this.session.close(run, false);
  }

  /** A new chat has no id until the server answers, so its prompt was put under the page's id. This moves it. */
  rename(id: string): void {
    const { session } = this;
    const { run } = session;
    if (run) session.send(run, { type: 'withdraw' });
    this.transport.rename(session, id);
    if (run) session.send(run, { type: 'prompt' }, { agoMs: session.outlet.now() - run.beganAt });
    if (session.model) this.#tell({ type: 'info', model: session.model });
  }

  /** Contact was lost. The run may go on, unheard. */
  lose(): void {
    const { run } = this.session;
    if (run && !run.isLost && !run.isOver && !this.transport.isReplaced(this.session)) this.send(run, { type: 'lost' });
  }

  /** The page stopped listening, which is no fault. The session shows as idle. */
  leave(): void {
    const { run } = this.session;
    if (!run || run.isOver || run.isLeft || this.transport.isReplaced(this.session)) return;
    run.isLeft = true;
    this.send(run, { type: 'pause', forMs: 0 });
    this.lose();
  }

  /** Contact is back. A question is still open, but any other work may have ended meanwhile, until it is heard of. */
  regain(): void {
    if (!this.isLost || this.session.run!.isLeft) return;
    if (this.isAsking) this.beat();
    else this.leave();
  }

  /** The server's own heartbeat. */
  keepalive(): void {
    const { run } = this.session;
    if (run && !run.isLost) this.session.send(run, { type: 'beat', keepalive: true });
  }

  model(model: unknown): void {
    if (typeof model !== 'string' || !model || (model === this.session.model && this.session.run?.hasModel)) return;
    if (this.session.run) this.session.run.hasModel = true;
    this.session.model = model;
    this.#tell({ type: 'info', model });
  }

  /** This session is a subagent of another. */
  parent(parent: string | undefined): void {
    if (parent) this.#tell({ type: 'info', parent });
  }

  /** This session is the one on screen. */
  view(): void {
    this.#tell({ type: 'view' });
  }

  /** The response that carried the run has closed. The router calls this. */
  closed(how: Closing, isResumed: boolean): void {
    const run = this.find(false);
    if (!run?.local) return isResumed && how === 'ended' ? this.end(undefined) : undefined;
    const isFinished = run.ending !== undefined && (how === 'ended' || run.isOver || !run.finishesEarly);
    if (isFinished) return this.#awaitsMore(run) ? undefined : this.#end(run, run.ending!);
    if (run.asks.size > 0 && how === 'ended') return;
    if (how === 'failed') this.lose();
    else if (how === 'aborted') this.#pause(run, isResumed ? WAIT_MS.resume : 0, 'stopped');
    else this.#end(run, how === 'timeout' ? 'failed' : 'unknown');
  }

  #carry(role: 'stream' | 'resumed'): this {
    this.transport.assign(this.session, role);
    // A finish belongs to the response that it came on.
    if (this.session.run) this.session.run.ending = undefined;
    return this;
  }

  /** Whether a finish leaves something for the user or the page to do. The page is given a time for it. */
  #awaitsMore(run: Run): boolean {
    if (!goesOn(run.ending)) return false;
    if (run.asks.size > 0) return true;
    const hasCalls = [...run.open].some(({ runBy }) => runBy === 'page' || run.ending === 'calls');
    if (run.ending !== 'continues' && !hasCalls) return false;
    if (!run.isWaiting) this.send(run, { type: 'pause', forMs: WAIT_MS.page });
    run.isWaiting = true;
    return true;
  }

  #pause(run: Run, forMs: number, ending: Ending): void {
    run.isOver = forMs < WAIT_MS.output;
    this.send(run, { type: 'pause', forMs, outcome: outcomeOf(ending) });
  }

  #end(run: Run, ending: Ending): void {
    const outcome = outcomeOf(ending);
    this.send(run, { type: 'end', outcome });
    this.session.close(run, outcome !== 'unknown');
  }

  #tell(signal: Signal): void {
    this.transport.claim();
    this.session.outlet.send(this.session.id, signal);
  }
}

/** After these endings a reply's calls are run. A finish in a word that is not known may be one of them. */
function goesOn(ending: Ending | undefined): boolean {
  return ending !== 'failed' && ending !== 'stopped';
}
