// One session's meanings, as facts. Loose words repeat themselves and come out of turn, so this keeps what is open.
import { LIMITS } from '../../../model/limits';
import { isQuestionTool } from '../../../model/fold/questions';
import type { Decision, RunEnding } from '../../../model/signal';
import {
  answer,
  ask,
  COMPACTION,
  end,
  finish,
  result,
  retry,
  running,
  JOIN,
  START,
  STOP,
  WAITING,
  WITHDRAW,
  writing,
  written,
  type Facts,
} from '../../decoding/facts';
import { isWork, type Meaning } from './words';

/** No word is sure to be a run's last, so an ending stands only if nothing follows it for this long. */
const SETTLE_MS = { run: 700, message: 2500 };
/** What the model writes this soon after an ask belongs to it. */
const ASKING_MS = 1500;
/** A call that is over this soon, with its run and with no prompt, was only told again from history. */
const REPLAY_MS = 200;

type Of<Is> = Extract<Meaning, { is: Is }>;

export class Run {
  isOpen = false;
  /** How it last seemed to end. */
  ending: RunEnding | undefined;
  /** The session that it is a subagent of. */
  parent: string | undefined;
  /** Its subagents that are at work. It is not over until they are. */
  readonly agents = new Set<string>();
  /** The ids by which each open ask is known. The first is ours for it. */
  #asks: string[][] = [];
  /** The tool of each open call. */
  readonly #calls = new Map<string, string | undefined>();
  /** The calls and asks that are over. Summaries tell of them again. */
  readonly #over = new Set<string>();
  #phase: 'reasoning' | 'output' | undefined;
  /** The model has written since its latest call or ask. */
  #hasWritten = false;
  /** The latest call, if the server said that it is pending. */
  #pending: string | undefined;
  #isStopping = false;
  /** It is only a compaction, which the user asked for between two prompts. */
  #isCompaction = false;
  #count = 0;
  /** The model's latest words were an error message. */
  #isError = false;
  readonly #at = { started: -Infinity, joined: -Infinity, asked: 0, ended: -Infinity };

  constructor(private readonly now: () => number) {}

  /** It has seemed to end, so lately that the user has not been told. */
  get isSettling(): boolean {
    return this.ending === 'completed' && this.now() - this.#at.ended < SETTLE_MS.message;
  }

  get isAsking(): boolean {
    return this.#asks.length > 0;
  }

  isAskedBy(ids: string[]): boolean {
    return this.#asks.some((known) => known.some((id) => ids.includes(id)));
  }

  /** Whether it says nothing new. */
  isRepeat(meaning: Meaning): boolean {
    if (meaning.is === 'ask')
      return !!meaning.isState && (this.#over.has(`?${meaning.id}`) || this.#over.has(meaning.call ?? ''));
    return (meaning.is === 'call' || meaning.is === 'result') && this.#over.has(meaning.call ?? '');
  }

  /** A new prompt may use the same ids again. */
  begin(isPrompted: boolean, mayBeHistory = false): void {
    this.#at.joined = mayBeHistory ? this.now() : -Infinity;
    this.isOpen = true;
    this.ending = this.#phase = undefined;
    this.#isStopping = this.#hasWritten = this.#isError = this.#isCompaction = false;
    if (isPrompted || this.#over.size > LIMITS.runIds) this.#over.clear();
    if (isPrompted) for (const each of [this.#calls, this.agents]) each.clear();
  }

  stop(): Facts {
    this.#isStopping = true;
    return [STOP, this.isAsking && this.#end({ is: 'end', ending: 'stopped' })];
  }

  take(meaning: Meaning, isReply = false): Facts {
    if (isWork(meaning)) this.#isCompaction = false;
    switch (meaning.is) {
      case 'start':
        // A session that is said to be busy may be waiting all the same.
        return this.#asks.some(([id]) => id === 'state') && this.answer(['state'], 'granted');
      case 'retry':
        return retry();
      case 'compaction':
        return COMPACTION;
      case 'compacted':
        return this.#isCompaction ? this.#finish('completed', true) : WAITING;
      case 'model':
        return this.#write(meaning);
      case 'call':
        return this.#call(meaning);
      case 'result':
        return this.#result(meaning);
      case 'ask':
        return this.#ask(meaning);
      case 'answer':
        return meaning.vague ? this.#clearFlag() : this.#hearAnswer(meaning);
      case 'end':
        return this.#end(meaning, isReply);
    }
  }

  /** An answer that names none of the open asks is the oldest one's, unless it names one that is over. */
  answer(ids: string[], decision: Decision): Facts {
    const named = this.#asks.filter((known) => known.some((id) => ids.includes(id)));
    if (named.length === 0 && ids.some((id) => this.#over.has(`?${id}`))) return undefined;
    // The ask may have been heard before a reload.
    if (!this.isAsking) return !this.isOpen && !this.ending && answer(undefined, decision);
    return this.#settle(named.length > 0 ? named : this.#asks.slice(0, 1), decision);
  }

  /** The user has written something else, and the agent has gone on. */
  passOver(): Facts {
    return this.#settle(this.#asks, 'answered');
  }

  /** A server also tells of what it allowed by itself, while another ask stands. */
  #hearAnswer({ ids, decision }: Of<'answer'>): Facts {
    const isAnother =
      ids.length > 0 && !this.isAskedBy(ids) && this.#asks.some(([id]) => id !== 'state' && id![0] !== '#');
    return !isAnother && this.answer(ids, decision);
  }

  #settle(asks: string[][], decision: Decision): Facts {
    this.#asks = this.#asks.filter((each) => !asks.includes(each) && each[0] !== 'state');
    for (const id of asks.flat()) if (id !== 'state') this.#over.add(`?${id}`);
    if (decision === 'denied') for (const id of asks.flat()) if (this.#calls.delete(id)) this.#over.add(id);
    return this.isAsking ? asks.map(([id]) => answer(id, decision)) : answer(undefined, decision);
  }

  #clearFlag(): Facts {
    return this.#asks.some((ids) => ids.includes('state')) && this.#settle(this.#asks, 'answered');
  }

  #write({ phase = this.#phase ?? 'output', isPiece, isSure, isError = false }: Of<'model'>): Facts {
    if (this.isAsking && this.now() - this.#at.asked < ASKING_MS) return undefined;
    if (phase === 'output') [this.#isError, this.#hasWritten] = [isError && !(isPiece && this.#hasWritten), true];
    // A whole message may only repeat the prompt, or what led up to a call.
    if (!isPiece && (this.isAsking || this.#calls.size > 0 || !(isSure || this.#phase))) return undefined;
    this.#phase = phase;
    return [this.isAsking && this.#calls.size === 0 && this.passOver(), { type: 'phase', phase }];
  }

  #idOf({ call, tool }: Of<'call' | 'result'>): string | undefined {
    return call ?? [...this.#calls].find(([, each]) => !tool || each === tool)?.[0];
  }

  #call(meaning: Of<'call'>): Facts {
    const { tool, stage } = meaning;
    const id = this.#idOf(meaning) ?? `#${this.#count++}`;
    if (
      !this.#calls.has(id) &&
      ((!tool && (meaning.call ?? stage === 'writing')) || this.#calls.size >= LIMITS.openCalls)
    )
      return undefined;
    const name = this.#calls.get(id) ?? tool;
    // The fold makes a question of such a call.
    if (isQuestionTool(name) && stage !== 'writing' && !this.isAskedBy([id]) && !this.#over.has(`?${id}`))
      return this.#ask({ is: 'ask', id, call: id, tool: name, question: true });
    this.#calls.set(id, name);
    [this.#hasWritten, this.#pending] = [false, meaning.isPending ? id : undefined];
    this.#phase = undefined;
    return { writing, written, running }[stage](id, name, { resultOptional: true });
  }

  #result(meaning: Of<'result'>, bound?: 'always'): Facts {
    const id = this.#idOf(meaning);
    if (id === undefined) return undefined;
    const asks = this.#asks.filter((ids) => ids.includes(id) || (ids[0] === 'state' && this.#calls.size <= 1));
    const answered = asks.length > 0 && this.#settle(asks, 'answered');
    this.#calls.delete(id);
    this.#over.add(id);
    this.#phase = undefined;
    return [answered, result(id, { tool: meaning.tool, failed: meaning.failed, bound })];
  }

  #ask({ id, call: named, tool, question, vague }: Of<'ask'>): Facts {
    if (vague && this.isAsking) return void (this.#asks[0]!.includes('state') || this.#asks[0]!.push('state'));
    const calls = [...this.#calls].filter(([each, name]) => !this.isAskedBy([each]) && (!tool || name === tool));
    const call = named ?? (this.#calls.has(id ?? '') ? id : undefined) ?? (vague ? undefined : calls.at(-1)?.[0]);
    const ids = vague ? ['state'] : [id ?? `#${this.#count++}`, ...(call ? [call] : [])];
    // Some wires tell of one ask in two ways.
    const same = this.#asks.find(
      (known) =>
        known.some((each) => ids.includes(each)) ||
        (!call && known.some((each) => isQuestionTool(this.#calls.get(each)))),
    );
    if (same) return void same.push(...ids.filter((each) => !same.includes(each)));
    if (this.#asks.length >= LIMITS.openCalls) return undefined;
    this.#asks = [...this.#asks.filter(([first]) => first !== 'state'), ids];
    if (call) this.#calls.set(call, this.#calls.get(call) ?? tool);
    [this.#phase, this.#hasWritten, this.#at.asked] = [undefined, false, this.now()];
    return ask(ids[0], { call, tool, question, vague });
  }

  #end({ ending: told, isPart }: Of<'end'>, isReply = false): Facts {
    if (isPart && told === 'completed' && !(this.isOpen && this.#phase === 'output')) return undefined;
    if (this.#isStopping || this.#hasWritten || told === 'failed') return this.#finish(told, isPart);
    // A reply ends so that the user can answer, and a message so that its calls can run.
    if (this.isAsking) return this.#asks[0]![0] === 'state' && !isPart && !isReply && this.#finish(told);
    if ((told === 'stopped' && !isReply) || this.#calls.size === 0) return this.#finish(told, isPart);
    if (isPart) return undefined;
    // Only the user can start a call of an agent that is idle, or that has stopped unasked.
    const call = told === 'stopped' ? [...this.#calls.keys()].at(-1) : this.#pending;
    if (call && this.#calls.has(call)) return this.#ask({ is: 'ask', id: call, call });
    return isReply ? finish('tool_calls') : this.#finish(told);
  }

  #finish(told: RunEnding, isPart?: boolean): Facts {
    // Many servers follow an error with their usual finish.
    const usual = this.#isError ? 'failed' : (this.ending ?? told);
    const ending = this.#isStopping ? 'stopped' : told === 'completed' ? usual : told;
    const answered = this.isAsking && this.#settle(this.#asks, 'answered');
    const [wasOpen, now] = [this.isOpen, this.now()];
    [this.ending, this.isOpen] = [ending, false];
    this.#calls.clear();
    if (wasOpen && now - this.#at.joined < REPLAY_MS) return WITHDRAW;
    if (wasOpen) this.#at.ended = now;
    if (ending === 'completed' && this.agents.size > 0) return [answered, finish('yields')];
    this.agents.clear();
    return [answered, finish(ending, { waitMs: SETTLE_MS[isPart ? 'message' : 'run'] })];
  }

  /** An agent that is woken by its last subagent's report has begun again by the time that this ending stands. */
  agentEnded(agent: string): Facts {
    if (!this.agents.delete(agent) || this.agents.size > 0 || this.isOpen) return undefined;
    this.#at.ended = this.now();
    return this.#finish('completed', true);
  }

  /** The results that a page sends, of calls that it ran itself. */
  returned(meaning: Meaning | undefined): Facts {
    return meaning?.is === 'result' && this.#calls.has(meaning.call ?? '') && this.#result(meaning, 'always');
  }

  /** The response that carried the run has no more. */
  replied(): Facts {
    if (this.isAsking) return undefined;
    if (!this.isOpen) return this.ending && this.agents.size === 0 && finish(this.ending, { waitMs: SETTLE_MS.run });
    if (this.#hasWritten || this.#isStopping || this.#calls.size > 0)
      return this.#end({ is: 'end', ending: 'completed' }, true);
    this.isOpen = false;
    return end();
  }

  /** Takes the run up with no prompt, if this shows that it is under way. */
  join(meaning: Meaning): Facts {
    const isBack = meaning.is === 'start' && !meaning.isState && this.isSettling;
    const isAtWork = isWork(meaning)
      ? meaning.isSure || meaning.is === 'ask' || this.ending
      : meaning.is === 'result' && !this.ending;
    const isCompaction = meaning.is === 'compaction' && this.#at.ended > this.#at.started;
    if (meaning.is === 'start' && !meaning.isState) this.#at.started = this.now();
    const isAnswering = meaning.is === 'model' && meaning.isSure && this.#at.started > this.#at.ended;
    if (this.isRepeat(meaning) || !(isBack || isAtWork || isAnswering || isCompaction)) return undefined;
    const isNew = !this.isSettling;
    this.begin(false, isNew && (meaning.is === 'call' || isCompaction));
    this.#isCompaction = isCompaction;
    return isNew && isCompaction ? START : JOIN;
  }
}
