// Which of a session's journals a tab's signal goes into.
import { hasEnded, isOver } from '../fold/endings';
import { belongsTo, isAfterEnd } from '../fold/identity';
import { derived } from '../fold/live-run';
import { isStep, timeOf, type Stamped } from '../signal';
import { fenceOf, type Fence } from './fences';
import { BEGINNINGS, Journal } from './journal';
import { recounted } from './recount';

/** What history has of a session beside its journals. */
export interface Past {
  /** The ids of stored runs that no longer have a journal, and need nothing more. */
  settled?: Set<string>;
  fences?: Fence[];
}

/** `journals` are oldest first. Returns true if history now has a run without knowing what was open in it. */
export function enter(journals: Journal[], signal: Stamped, { settled, fences = [] }: Past = {}): boolean {
  const { type, run: id, local } = signal;
  const find = (name: string | undefined): Journal | undefined =>
    name === undefined ? undefined : journals.findLast(({ ids }) => ids.has(name));
  const isSettled = id !== undefined && settled?.has(id) === true;
  let [journal, named] = [find(local), find(id)];

  // A page that hears only that a session is busy takes queued runs for one, until it learns the later one's id.
  if (named && journal?.id !== undefined && named !== journal && journal.built.state.end) journal = named;
  const isIdReused = named !== undefined && beganAfter(signal, named);
  if (!journal && type !== 'prompt' && !isIdReused) {
    if (isSettled && !named) return false;
    journal = named ?? continued(journals, signal);
  }
  if (type === 'withdraw') journal?.drop();
  if (type === 'withdraw') return false;
  const fence = fences.length > 0 && fenceOf(signal, fences, journal?.built.run);
  if (fence && journal && isStep(signal) && signal.reportedAt !== undefined) markGap(journal, signal, fence.from);
  if (fence) return false;
  if (journal && fences.length > 0) markPause(journal, signal, fences);

  // A tab goes on with a run whose beginning was deleted, or fell in a pause.
  const isRest = !journal && !BEGINNINGS.includes(type);
  if (isRest && (local === undefined || !isStep(signal))) return false;
  if (!journal) journals.push((journal = new Journal()));
  // A tab that did not send the prompt can be the first to report its run. But some servers use an id again.
  if (named && named !== journal && !isIdReused && !isEarlierRun(named, journal)) journal.absorb(named);
  if (!named && !isSettled) journal.id ??= id;
  if (journal === named && goesOnAfterEnd(signal, journal))
    journal.add({ ...derived(signal, { type: 'resume' }), key: `resume ${signal.reportedAt}` });
  journal.add(recounted(signal, journal));
  return isRest;
}

/** A page that loaded after a run's end cannot know that the work which it joins carries that run on. */
function goesOnAfterEnd(signal: Stamped, journal: Journal): boolean {
  if (signal.type !== 'start' || !signal.joined || signal.reportedAt === undefined || signal.snapshot) return false;
  return hasEnded(journal.built.state) && isAfterEnd(journal.built.state, signal, false);
}

/** Steps that are kept out leave a gap in their run, or their time would pass for that of the step before. */
function markGap(journal: Journal, step: Stamped, at: number): void {
  const { startedAt, calls } = journal.built.state;
  if (at <= startedAt) return;
  const call = calls.find(({ id }) => step.type === 'result' && id === step.call)?.id;
  const { protocol, session, source, seq } = step;
  journal.add({ type: 'gap', call, protocol, session, source, seq, at, key: `gap ${at} ${call}` });
}

/** A run that goes on after a pause has a gap too, even if its tab does not say what was missed. */
function markPause(journal: Journal, signal: Stamped, fences: Fence[]): void {
  const { state } = journal.built;
  const { lostAt = Infinity } = state;
  if (!hasEnded(state) && fences.some(({ from, to }) => from > 0 && to > lostAt))
    markGap(journal, derived(signal, { type: 'gap' }), lostAt);
}

/** The harness's time at which a tab joined a run whose id it does not know. */
export function joinedAt(signal: Stamped): number | undefined {
  const isJoining = signal.type === 'start' && signal.joined && signal.run === undefined;
  return isJoining && signal.reportedAt !== undefined ? timeOf(signal) : undefined;
}

function continued(journals: Journal[], signal: Stamped): Journal | undefined {
  const at = joinedAt(signal) ?? NaN;
  const isUnderWay = ({ built: { run } }: Journal): boolean =>
    run.startedAt <= at && at < run.startedAt + run.durationMs;
  const around = journals.find((each) => at > 0 && !each.isDropped && isUnderWay(each));
  if (around) return around;
  const latest = journals.findLast(({ isDropped }) => !isDropped);
  if (!latest || (latest.id !== undefined && signal.run !== undefined)) return undefined;
  // A tab tells a run's beginning first, so any other fact under an id of its own is of a run that history lacks. So is
  // a beginning, from the page that sent the latest run's prompt under another id.
  const isOwn =
    signal.local !== undefined && (!BEGINNINGS.includes(signal.type) || latest.prompt?.source === signal.source);
  return !isOwn && belongsTo(latest.built.state, signal) ? latest : undefined;
}

/** Whether a tab's run, whose prompt history lacks, began after the last that was heard of a journal's. */
const beganAfter = (signal: Stamped, journal: Journal): boolean =>
  signal.type === 'state' && !signal.joined && !belongsTo({ ...journal.built.state, end: undefined }, signal);

/** Whether a journal's run cannot be the answer to the other's prompt. */
function isEarlierRun({ built: { run, state }, prompt: own }: Journal, { prompt }: Journal): boolean {
  if (!prompt) return false;
  if (prompt.reply) return own !== undefined || run.startedAt < prompt.at;
  return (isOver(state) || state.lost === true) && run.startedAt + run.durationMs <= prompt.at;
}
