// A session as one tab hears it: which run each fact is about, and when a run begins.
import { LIMITS } from '../limits';
import { isStep, timeOf, type Stamped, type Usage } from '../signal';
import { summaryOf } from '../spans';
import { newRun, type RunState, type SessionState, type Unfinished } from '../state';
import { less } from '../usage';
import { hasEnded, isOver, outcomeOf } from './endings';
import { STEP_MS, type HarnessClock } from './harness-clock';
import { belongsTo, isAfterEnd, isWork } from './identity';
import { Keys } from './keys';
import { derived, LiveRun, type Heard } from './live-run';

/** How long a harness has to take a prompt up, before another prompt counts as a new run. */
const IGNORED_MS = 3000;
/** The runs of a session that a tab remembers, open or ended. */
const MOST_RUNS = 8;

export class Session {
  state: SessionState;
  /** Oldest first. */
  #runs: LiveRun[] = [];
  /** The ids of runs that ended and were forgotten. Their facts are only passed on. */
  readonly #ended = new Set<string>();
  /** The replies of runs that were withdrawn. What they go on to say belongs to no run. */
  #withdrawn: string[] = [];
  /** Stands for a run that is not open here, while its facts come. */
  #other: { id?: string; keys: Keys } = { keys: new Keys() };
  /** How many prompts were sent during the latest run, and wait for the server. */
  #pending = 0;
  /** The session's usage so far, on a wire that counts so. */
  #usage: Usage | undefined;

  /** `tell` is given what each signal did, to a run of this session or to none. */
  constructor(
    { run, keys, ...state }: SessionState & Partial<Unfinished>,
    private readonly clock: HarnessClock,
    private readonly tell: (heard: Heard) => void,
  ) {
    this.state = state;
    if (run) this.#runs.push(new LiveRun({ ...run, lost: true, sources: [] }, new Keys(keys), clock));
  }

  /** The runs that do not show as over. */
  get open(): RunState[] {
    return this.#runs.map(({ run }) => run).filter((run) => !isOver(run));
  }

  take(signal: Stamped): void {
    if (signal.type === 'prompt') this.#withdrawn = this.#withdrawn.filter((reply) => reply !== signal.reply);
    if (signal.reply && this.#withdrawn.includes(signal.reply)) return;
    if (signal.rewinds) for (const { keys } of [...this.#runs, this.#other]) keys.rewind();
    if (signal.type === 'view') return this.tell({ signal, spans: [] });
    if (signal.type === 'info') return this.#inform(signal);
    if (signal.type === 'usage' && signal.scope === 'session') return this.#count(signal);
    if (signal.type === 'prompt') return this.#prompt(signal);
    if (signal.ofPrompt && this.#pending > 0) return void this.#pending--;

    const found = this.#find(signal);
    if (!found && this.#startsTooEarly(signal)) signal = this.clock.step(signal);
    if (signal.ofPrompt && !found?.run.isPrompt) return;
    // A picture of an idle session may be older than the prompt.
    if (signal.snapshot && signal.run === undefined && found?.run.isPrompt && /^(end|usage)$/.test(signal.type)) return;
    if (found?.isReplaced(signal)) return;
    const live = found ? this.#goOn(found, signal) : this.#join(signal);
    if (live) this.#apply(live, signal);
    else this.#passOn(signal);
  }

  /** A run cannot start before the harness has ended the one before it, unless its clock was set back. */
  #startsTooEarly(signal: Stamped): boolean {
    const { end, activeAt = 0, startedAt = 0, joined } = this.#runs.at(-1)?.run ?? {};
    const isLive = signal.type === 'start' && !signal.joined && !signal.replayed && signal.reportedAt !== undefined;
    const earliest = end?.timing === 'reported' ? activeAt : joined ? 0 : startedAt;
    return isLive && timeOf(signal) < earliest - STEP_MS;
  }

  #prompt(signal: Stamped): void {
    const { run } = this.#runs.at(-1) ?? {};
    const isIgnored = run?.isPrompt && signal.at - run.startedAt > IGNORED_MS;
    const isBusy = run && !run.lost && !run.end && !run.wait?.outcome && !run.isUnprompted && !isIgnored;
    if (!isBusy || signal.reply) return this.#apply(this.#begin(signal), signal);
    this.#pending++;
    this.tell({ signal, spans: [] });
  }

  #find(signal: Stamped): LiveRun | undefined {
    const { type, local, run: id, reply } = signal;
    const withId = (name?: string): LiveRun | undefined =>
      name === undefined ? undefined : this.#runs.findLast(({ run }) => run.ids.includes(name));
    const [named, latest] = [withId(local) ?? withId(id), this.#runs.at(-1)];
    const isBeginning = signal.type === 'start' && !signal.joined && !signal.replayed;

    const carried = reply && this.#runs.findLast(({ replies }) => replies.includes(reply));
    // A server may use an id again, so a reply's own run comes before one that only has its id.
    if (carried && (!named || !carried.run.id || type === 'name'))
      return carried.run.end && (isBeginning || (id !== undefined && !named)) ? undefined : carried;
    if (named) return isBeginning && latest?.run.isPrompt && isOver(named.run) ? latest : named;
    if (!latest || local || (id !== undefined && this.#ended.has(id) && !(isBeginning && latest.run.isPrompt)))
      return undefined;
    if (isBeginning && this.#pending > 0 && !latest.run.isPrompt) return undefined;
    // Of runs that overlap, the page carries on the one that waits for it.
    const isAwaiting = ({ run }: LiveRun): boolean => !run.lost && !isOver(run) && Boolean(run.asks[0] ?? run.isClosed);
    const awaiting = (type === 'resume' || type === 'answer') && id === undefined && this.#runs.findLast(isAwaiting);
    if (awaiting) return awaiting;
    if (type === 'resume' || belongsTo(latest.run, signal)) return latest;
    // What has no id, and begins nothing, is left over from the latest run.
    const isLeftOver = id === undefined && !reply && latest.run.end && type !== 'start' && type !== 'state';
    return isLeftOver && !this.#isNews(latest, signal) ? latest : undefined;
  }

  #isNews(live: LiveRun, signal: Stamped): boolean {
    if (!isWork(signal) || live.keys.isRepeat(signal)) return false;
    return this.#pending > 0 ? !signal.replayed : isAfterEnd(live.run, signal, signal.reply !== undefined);
  }

  /** New work under an ended run's own name carries that run on. */
  #goOn(live: LiveRun, signal: Stamped): LiveRun {
    if (hasEnded(live.run) && this.#isNews(live, signal)) this.#apply(live, derived(signal, { type: 'resume' }));
    return live;
  }

  /** The run that a fact begins, though no prompt was heard. History begins one only by its start, or an open ask. */
  #join(signal: Stamped): LiveRun | undefined {
    const { type, run: id, replayed } = signal;
    if (id !== undefined && this.#ended.has(id)) return undefined;
    if (type === 'start' || type === 'state') return this.#begin(signal);
    if (type !== 'resume' && (!isWork(signal) || (replayed && (type !== 'ask' || id !== undefined)))) return undefined;

    const earlier = this.#runs.at(-1)?.run;
    // The server takes a pending prompt up as it ends the run before.
    const isPrompted = this.#pending > 0 && earlier?.end !== undefined && id === undefined;
    const start = derived(signal, { type: 'start', joined: !isPrompted });
    if (isPrompted) Object.assign(start, { at: earlier.activeAt, reportedAt: undefined, backdated: true });
    const live = this.#begin(start);
    if (earlier && hasEnded(earlier) && !isPrompted && (id ?? signal.reply) === undefined) live.run.isUnprompted = true;
    this.#apply(live, start);
    return live;
  }

  /** A run that no reply carries is over once the next begins, though its end was not seen. */
  #begin(signal: Stamped): LiveRun {
    const forgotten = this.#runs.length >= MOST_RUNS ? this.#runs[0] : undefined;
    for (const each of this.#runs) {
      const isCarried = each.isCarried && each !== forgotten && !each.replies.includes(signal.reply ?? '');
      if (isCarried || each.run.end) continue;
      this.#apply(each, { ...derived(signal, { type: 'end', ending: 'unknown' }), run: undefined, reply: undefined });
    }
    if (this.#ended.size > LIMITS.runIds) this.#ended.clear();
    if (forgotten && hasEnded(forgotten.run)) for (const id of forgotten.run.ids) this.#ended.add(id);

    const run = { ...newRun(timeOf(signal), [`~${signal.source}.${signal.seq}`]), model: this.state.model };
    const live = new LiveRun(run, new Keys(), this.clock, this.#usage);
    if (signal.rewinds) live.keys.rewind();
    this.#runs = [...this.#runs.filter((each) => each !== forgotten), live];
    this.#pending = 0;
    return live;
  }

  #apply(live: LiveRun, signal: Stamped): void {
    const wasOver = isOver(live.run);
    const heard = live.take(signal);
    if (!heard) return;
    const { run } = live;
    if (signal.type === 'withdraw') {
      this.#runs = this.#runs.filter((each) => each !== live);
      this.#withdrawn = [...this.#withdrawn, ...live.replies].slice(-MOST_RUNS);
    }
    const isNews = isOver(run) && (!wasOver || outcomeOf(run) !== outcomeOf(heard.before!));
    const ended = isNews ? summaryOf(run, outcomeOf(run)) : undefined;
    const { open } = this;
    const shown = open.find(({ lost, asks }) => !lost && asks[0]) ?? open.findLast(({ lost }) => !lost) ?? open.at(-1);
    const last = ended && signal.replayed && ended.outcome !== 'unknown' ? { ...ended, replayed: true } : ended;
    this.state = { ...this.state, run: shown, last: last ?? this.state.last };
    this.tell({ ...heard, ended });
  }

  /** History may have the run that this fact is about, from another tab or an earlier page. */
  #passOn(signal: Stamped): void {
    const { type, run: id, reportedAt } = signal;
    if (!(isStep(signal) || type === 'end' || type === 'usage') || (id ?? reportedAt) === undefined) return;
    if (this.#other.id !== id) this.#other = { id, keys: new Keys() };
    const named = this.#other.keys.name(signal, newRun(0)).signal;
    this.tell({ signal: named, reported: [named], spans: [] });
  }

  #inform(signal: Stamped & { type: 'info' }): void {
    const { state } = this;
    const model = signal.model ?? state.model;
    const parentId = signal.parent === state.id ? state.parentId : (signal.parent ?? state.parentId);
    const isNews = model !== state.model || parentId !== state.parentId;
    this.state = { ...state, model, parentId };
    const live = this.#find(signal);
    // A model that is chosen after a run is the next one's.
    const isItsRun = live && (signal.run !== undefined || !(live.run.lost || live.run.end));
    if (isItsRun && (isNews || live.run.model !== model)) this.#apply(live, { ...signal, model });
    else if (isNews) this.tell({ signal, spans: [] });
  }

  /** A run's share of the session's usage is known only if the total before it was. */
  #count(signal: Stamped & { type: 'usage' }): void {
    const live = this.#find(signal);
    this.#usage = { ...this.#usage, ...less(signal, {}) };
    if (live?.usageBefore) this.#apply(live, { ...signal, ...less(signal, live.usageBefore), scope: 'run' });
  }
}
