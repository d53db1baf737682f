// What one fact does to a run. A tab's live state and history are both made by this, whatever the fact's source.
import { INFERRED, isStep, type Stamped } from '../signal';
import type { Moment, RunState } from '../state';
import type { Span } from '../timeline';
import { added, largest } from '../usage';
import { applyEnding, hasEnded, lose, touch } from './endings';
import { Steps } from './steps';

export interface Folded {
  run: RunState;
  /** The spans that the fact closed. */
  spans: Span[];
}

/** Pure: `before` and all that it points to stay as they are. */
export function fold(before: RunState, signal: Stamped, moment: Moment): Folded {
  const run = { ...before };
  const steps = new Steps(run, moment);
  if (signal.inferred || signal.protocol === INFERRED) run.inferred = true;

  if (signal.type === 'info') run.model = signal.model ?? run.model;
  else if (signal.type === 'usage' && signal.scope === 'request') run.usage = added(run.usage, signal);
  else if (signal.type === 'usage') run.usageTotal = largest(run.usageTotal, signal);
  else if (!hasEnded(run) || signal.type === 'resume' || (signal.type === 'state' && signal.reopened))
    apply(run, signal, steps);
  else if (isStep(signal) && signal.type !== 'phase' && signal.type !== 'retry') {
    // What is told after the end happened by then. Only a stop is known to cut a tool off at that very moment.
    const timing = run.end!.outcome === 'stopped' ? run.end!.timing : undefined;
    if (moment.at > run.activeAt) steps.now = { at: run.activeAt, timing };
    steps.apply(signal);
  }
  return { run, spans: steps.closed };
}

function apply(run: RunState, signal: Stamped, steps: Steps): void {
  const { now } = steps;
  const hear = (): void => {
    if (!run.sources.includes(signal.source)) run.sources = [...run.sources, signal.source];
    run.lost = run.isUnheard = undefined;
    touch(run, now);
  };

  switch (signal.type) {
    case 'name':
    case 'view':
    case 'rename':
    case 'withdraw':
      return;
    case 'keepalive':
      run.keepalive = { at: now.at, everyMs: run.keepalive && now.at - run.keepalive.at };
      return;
    case 'unknown':
    case 'activity':
      if (run.wait || run.end) return;
      if (signal.type === 'unknown') steps.endOutput();
      return hear();
    case 'back':
      run.isUnheard = undefined;
      if (!run.lost || run.end || run.wait?.outcome) return;
      if (!signal.goesOn && (run.wait || run.asks.length === 0)) return void (run.wait ??= { forMs: 0 });
      run.wait = undefined;
      return hear();
    case 'summarised':
      run.summarisedIn = signal.source;
      return;
    case 'gap':
      return steps.skip(signal.call);
    case 'lost':
      if (signal.unheard && !run.end && !run.wait?.outcome && !run.isStopping) run.isUnheard = true;
      return lose(run, signal.source, now, signal.left);
    case 'stop':
    case 'finish':
    case 'close':
    case 'end':
      if (signal.late && !now.timing && !run.wait) run.rough = true;
      return applyEnding(run, signal, steps);
    case 'prompt':
    case 'start':
      if (run.joined && !('joined' in signal && signal.joined))
        [run.joined, run.startedAt] = [undefined, Math.min(run.startedAt, now.at)];
      break;
    case 'resume':
      if (run.end || run.wait?.outcome) steps.reopen();
      run.finish = run.isStopping = undefined;
      break;
    case 'state':
      if (hasEnded(run)) steps.reopen();
      steps.restate(signal);
      break;
    default:
      if (!isStep(signal)) return;
      // A back-off is known for one only when the next attempt comes, and began when the last one failed.
      if (run.wait && signal.type === 'retry') steps.now = { at: run.activeAt };
      // Another page heard the silence before this step.
      if (isAgents(signal) && signal.source !== run.summarisedIn) run.summarisedIn = undefined;
      steps.apply(signal);
      if (isAgents(signal)) run.summarisedIn = undefined;
      if (!now.timing && (signal.late || (signal.type === 'result' && signal.replayed && steps.closed.length > 0)))
        run.rough = true;
      if (run.finish === 'completed') run.finishesEarly = true;
      run.finish = undefined;
  }
  run.isPrompt = signal.type === 'prompt' || undefined;
  run.lostAt = run.wait = run.end = run.isClosed = undefined;
  hear();
}

const isAgents = ({ type }: Stamped): boolean => type !== 'ask' && type !== 'answer';
