// How a run ends: by the wire's finish, by its reply's close, by the harness's word, or by a wait that runs out.
import type { Ended, Ending, RunEnding, Stamped } from '../signal';
import type { Moment, RunState } from '../state';
import type { RunOutcome } from '../timeline';
import type { Steps } from './steps';

/** How long a run that may go on is waited for. */
export const WAIT_MS = {
  /** For more after a finish. */
  output: 2000,
  /** For a page that dropped a rejoined stream to rejoin it again. */
  rejoin: 300,
  /** For a page to ask for the rest of a reply. */
  continues: 120_000,
  /** For results that are due, from a page's own tools or from work in the background. */
  results: 3600_000,
  /** For more of work that no prompt asked for. */
  unprompted: 60_000,
};

/** Whether a run is known to be over, and how. */
export const hasEnded = ({ end }: RunState): boolean => end !== undefined && end.outcome !== 'unknown';

/** Whether a run shows as over. Unless it `hasEnded`, a step can still take that back. */
export function isOver({ end, wait, lost }: RunState): boolean {
  return end !== undefined || (wait?.outcome !== undefined && (lost === true || wait.forMs === 0));
}

export function outcomeOf(run: RunState): RunOutcome {
  return run.end?.outcome ?? (run.lost || isOver(run) ? (run.wait?.outcome ?? 'unknown') : 'running');
}

/** When to give up on a run that has not gone on. */
export function dueAt(run: RunState): number | undefined {
  if (run.lost || isOver(run)) return undefined;
  const isIdle = run.isUnprompted && run.calls.length + run.asks.length === 0;
  const forMs = run.wait?.forMs ?? (isIdle ? WAIT_MS.unprompted : undefined);
  return forMs === undefined ? undefined : run.activeAt + forMs;
}

export function touch(run: RunState, { at, timing }: Moment): void {
  run.activeAt = Math.max(run.activeAt, at);
  if (timing === 'reported') run.reportedAt = Math.max(run.reportedAt ?? at, at);
}

/** One page's loss of contact means nothing while another still hears. */
export function lose(run: RunState, source: string, now: Moment, hasLeft?: boolean): void {
  // A run that has finished would have gone on by now, if another page heard more.
  run.sources = run.wait?.outcome ? [] : run.sources.filter((each) => each !== source);
  if (run.sources.length > 0) return;
  if (!run.lost && !run.wait) touch(run, now);
  if (hasLeft) run.wait ??= { forMs: 0 };
  [run.lost, run.lostAt] = [true, run.activeAt];
}

/** After any other ending a reply's calls are run. One in a word that is not known may mean that too. */
export const isCutShort = (ending?: Ending): boolean =>
  ending === 'failed' || ending === 'stopped' || ending === 'aborted';

export function applyEnding(run: RunState, signal: Stamped & Ended, steps: Steps): void {
  const { now } = steps;

  function outcomeFor(ending: Ending): RunEnding {
    // Nobody else can have stopped a run that one page's request carries.
    if (ending === 'aborted') return run.isStopping || run.isRefused ? 'stopped' : signal.reply ? 'failed' : 'unknown';
    return ending === 'calls' ? 'completed' : ending === 'continues' || ending === 'yields' ? 'unknown' : ending;
  }

  /** A run that had finished ended then, however long its wire took to say the rest. */
  function wait(forMs: number, ending?: Ending, attempt?: number): void {
    if (!run.wait?.outcome && !run.lost) touch(run, now);
    run.wait = { forMs, outcome: ending && outcomeFor(ending), attempt };
  }

  function end(ending: Ending): void {
    const told = outcomeFor(ending);
    const outcome = told === 'unknown' ? (run.wait?.outcome ?? told) : told;
    if (outcome === 'unknown') lose(run, signal.source, now);
    // What came with no time of its own was only heard later than the end that the harness reports.
    else if (!run.wait?.outcome)
      run.activeAt = Math.max(now.at, now.timing === 'reported' ? (run.reportedAt ?? 0) : run.activeAt);
    if (outcome !== 'unknown' || run.lost) run.end = { outcome, timing: run.wait?.outcome ? 'observed' : now.timing };
  }

  function finish(ending: Ending): void {
    // Many servers follow an error with their usual finish.
    if (!isCutShort(run.finish)) run.finish = ending;
    run.isPrompt = undefined;
    if (!isCutShort(run.finish)) steps.endWriting();
    if (run.finish === 'yields') steps.endOutput();
  }

  /** Whether the finish leaves something for the user or the page to do, which is then waited for. */
  function awaitsMore(): boolean {
    if (isCutShort(run.finish)) return false;
    if (run.asks.length > 0) return true;
    const isDue = ({ runBy }: RunState['calls'][0]): boolean =>
      run.finish === 'calls' || (run.finish === 'unknown' && runBy === 'page');
    if (run.finish === 'continues') wait(WAIT_MS.continues);
    else if (run.finish === 'yields' || run.calls.some(isDue)) wait(WAIT_MS.results);
    else return false;
    return true;
  }

  switch (signal.type) {
    case 'stop':
      run.isStopping = true;
      return;
    case 'end':
      // An agent that has yielded ends its turn, and goes on in another.
      if (run.finish !== 'yields' || signal.ending !== 'completed') end(signal.ending);
      return;
    case 'finish': {
      if (signal.waitMs !== undefined) {
        [run.isClosed, run.isPrompt] = [true, undefined];
        return wait(signal.waitMs, signal.ending, signal.attempt);
      }
      finish(signal.ending);
      const mayGoOn = run.finish === 'calls' || run.finishesEarly || run.calls.some((call) => !call.resultOptional);
      if (!awaitsMore() && (isCutShort(run.finish) || !mayGoOn)) wait(WAIT_MS.output, run.finish);
      return;
    }
    case 'close': {
      const { how, ending, rejoined } = signal;
      if (run.isClosed) return;
      run.isClosed = true;
      if (!run.finish && ending && how === 'ended') finish(ending);
      if (run.finish && (how === 'ended' || !run.finishesEarly)) {
        if (awaitsMore()) return;
        // The calls have all been run, so the page may ask the model again at once.
        return run.finish === 'calls' ? wait(WAIT_MS.output, run.finish) : end(run.finish);
      }
      if (how === 'failed') lose(run, signal.source, now);
      else if (how === 'aborted') wait(rejoined ? WAIT_MS.rejoin : 0, 'stopped');
      else if (how !== 'ended' || run.asks.length === 0) end(how === 'timeout' ? 'failed' : 'unknown');
    }
  }
}
