// Which session each event is about, and whether it is an agent's at all.
import { LIMITS } from '../../../model/limits';
import { about, JOIN, model, parent, PROMPT, RESUME, VIEW, type Facts } from '../../decoding/facts';
import type { PageState } from '../protocol';
import { allIn, firstIn, textIn, type WireEvent } from './events';
import type { Request } from './requests';
import { Run } from './run';
import { decisionIn, idsIn, isWork, meaningsOf, type Meaning } from './words';

const SESSION_KEYS = ['sessionkey', 'chatid', 'conversationid', 'threadid', 'sessionid'];
/** A prompt that the server has not taken up by now was something else. */
const PROMPT_MS = 120_000;
const NO_SESSION = 'none';

/** What may have been a prompt. It begins a run only once the server answers as an agent does. */
export interface Prompt extends Request {
  session?: string;
  model?: string;
  at: number;
}

/** What a connection knows of the events that it carries. */
export interface Source {
  /** The session of those that name none. */
  session?: string;
  /** It gives a picture of the past, in which only an open ask is news. */
  isPicture?: boolean;
  /** The prompt or the answer that it is the response to. */
  prompt?: Prompt;
  /** The sessions that it has told of. */
  told: Set<string>;
  /** The sessions that it has named, if it is a stream. */
  named?: Set<string>;
}

export class Sessions {
  /** The page has said something that only an agent's would. */
  #isAgent = false;
  #prompt: Prompt | undefined;
  /** The prompt of the latest run. */
  #begun: Prompt | undefined;
  #latest: string | undefined;
  #address = '';
  readonly #runs = new Map<string, Run>();
  /** The session that each id stands for: its own ids, and those of the page's requests about it. */
  readonly #names = new Map<string, string>();

  /** The kinds of request that have begun a run. The next one needs no word from the server. */
  readonly #promptKinds = new Set<string>();

  /** The open streams that have named a session. */
  readonly #streams = new Set<Source>();

  constructor(
    private readonly page: PageState,
    private readonly now: () => number,
  ) {}

  runOf(session: string): Run {
    if (this.#runs.size > LIMITS.sessionsInTab)
      for (const [id, run] of this.#runs) if (!run.isOpen) this.#runs.delete(id);
    return this.#runs.get(session) ?? this.#runs.set(session, new Run(this.now)).get(session)!;
  }

  /** The page sent a message. Returns what it did, and the message if it may be a prompt or an answer. */
  sent(event: WireEvent, request: Request, source: Source): [Facts, Prompt?] {
    const named = firstIn(event, (each) => this.#named(each)) ?? this.#sessionOf(source);
    const tag = textIn(event, 'streamid', 'subscriptionid', 'requestid', 'id');
    if (named && tag && !this.#names.has(`@${tag}`)) this.#name(`@${tag}`, named);
    const ids = idsIn(event);
    const asking = [...this.#runs].filter(([, run]) => run.isAsking);
    const byId = asking.find(([, run]) => run.isAskedBy(ids));
    const [session, run] = byId ?? asking.find(([id]) => id === (named ?? this.#latest)) ?? [];
    const prompt = { ...request, session: session ?? named, model: textIn(event, 'model', 'modelid'), at: this.now() };

    if (request.isStop) {
      const id = named ?? this.#latest ?? '';
      return [this.#runs.get(id)?.isOpen && about({ session: id }, this.runOf(id).stop())];
    }
    const isReply = event.fields.has('result') || event.fields.has('response');
    if (run && (request.isAnswer || (byId && isReply)))
      return [about({ session }, run.answer(ids, decisionIn(event))), prompt];
    const own = named ?? this.#latest ?? '';
    const results = allIn(event).map((each) => this.#runs.get(own)?.returned(meaningsOf(each)[0][0]));
    if (results.some(Boolean)) return [about({ session: own }, RESUME, results), { ...prompt, session: own }];
    if (!request.hasText || (this.#promptFor()?.sends && !request.sends)) return [undefined];
    this.#prompt = prompt;
    const isKnown = this.#promptKinds.has(request.kind) && named !== undefined && !this.#runs.get(named)?.isOpen;
    return [isKnown && about({ session: named }, this.#begin(prompt, named)), prompt];
  }

  /** The server refused a request. */
  refused(source: Source): Facts {
    const { prompt } = source;
    if (!prompt?.hasText || !(prompt === this.#prompt || prompt === this.#begun)) return undefined;
    const facts = this.#take({ is: 'end', ending: 'failed' }, prompt.session ?? this.page.session, source);
    this.#prompt = undefined;
    return facts;
  }

  *received(event: WireEvent, source: Source, outer?: string): Iterable<Facts> {
    const [meanings, isWhole] = meaningsOf(event);
    const own = this.#named(event, outer) ?? (isWhole ? firstIn(event, (each) => this.#named(each)) : undefined);
    if (own && source.named && source.named.size < LIMITS.runIds) source.named.add(own);
    if (own && source.named) this.#streams.add(source);
    const known = own ?? this.#sessionOf(source);
    const session = known ?? this.#promptFor()?.session ?? this.#latest ?? this.page.session;
    const above = this.#names.get(textIn(event, 'parentsessionid', 'parentthreadid', 'spawnedby', 'parentid') ?? '');
    if (
      own &&
      above &&
      above !== own &&
      this.#runs.has(above) &&
      !this.#runs.has(own) &&
      this.#prompt?.session !== own
    ) {
      this.runOf(own).parent = above;
      yield about({ session }, parent(above));
    }
    for (const meaning of meanings) {
      const isListed = meaning?.is === 'ask' && meaning.isState && (known !== undefined || !source.isPicture);
      // A message in a list of those so far does not show what the model is doing now.
      const isStep = meaning?.is !== 'end' && (meaning?.is !== 'model' || meaning.isPiece);
      const isGoingOn = !source.isPicture && isStep && this.#runs.get(session)?.isOpen;
      const isNews = !(source.isPicture ?? event.isPast) || isListed || isGoingOn;
      // An error that names no session may be about anything that the page does.
      const isAside =
        meaning?.is === 'end' &&
        !known &&
        !source.prompt &&
        meaning.ending === 'failed' &&
        this.#runs.get(session)?.isAsking;
      if (meaning && isNews && !isAside)
        yield [this.#take(meaning, session, source), this.#tellParent(meaning, session)];
    }
    if (!isWhole) for (const inner of event.inner) yield* this.received(inner, source, own);
  }

  /** A stream has closed. Returns whether a session can no longer be heard: a page may have a stream for all of them too. */
  close(source: Source): (session: string) => boolean {
    this.#streams.delete(source);
    return (session) => ![...this.#streams].some(({ named }) => named?.has(session));
  }

  /** Many pages keep the id of the session on screen in their address. */
  viewed(): Facts {
    const [before, address] = [this.#address, this.page.address()];
    if (address === before || this.#latest === undefined) return undefined;
    this.#address = address;
    const sessionIn = (text: string): string | undefined =>
      [...this.#names].find(([id]) => id.length > 7 && text.includes(id))?.[1];
    const session = sessionIn(address) ?? (sessionIn(before) && NO_SESSION);
    return !!session && about({ session }, VIEW);
  }

  #sessionOf({ session }: Source): string | undefined {
    return session && (this.#names.get(session) ?? session);
  }

  #name(id: string, session: string): void {
    if (this.#names.size > LIMITS.runIds) this.#names.delete(this.#names.keys().next().value!);
    this.#names.set(id, session);
  }

  /** A session may have several ids, of which each event gives some. */
  #named(event: WireEvent, outer?: string): string | undefined {
    const ids = SESSION_KEYS.flatMap((key) => textIn(event, key) ?? []);
    const [agent = '', tag] = [
      textIn(event, 'agentid'),
      textIn(event, 'streamid', 'subscriptionid', 'requestid', 'id'),
    ];
    // An agent's id is a session's where it is not a name.
    if (ids.length === 0 && (this.#names.has(agent) || (!outer && /^[\da-f-]{32,}$/.test(agent)))) ids.push(agent);
    if (ids.length === 0) return outer ?? this.#names.get(`@${tag}`);
    // An envelope's id is the page's, and one within it the agent's own.
    const open = outer ?? ids.find((id) => this.#runs.get(id)?.isOpen);
    const session = open ?? this.#names.get(ids[0]!) ?? this.#unnamed() ?? ids[0]!;
    for (const id of ids) if (open || !this.#names.has(id)) this.#name(id, session);
    return session;
  }

  /** A first run may begin before its session has an id. */
  #unnamed(): string | undefined {
    const { session } = this.page;
    return this.#runs.get(session)?.isOpen && ![...this.#names.values()].includes(session) ? session : undefined;
  }

  #promptFor(session?: string): Prompt | undefined {
    const prompt = this.#prompt;
    if (!prompt || this.now() - prompt.at > PROMPT_MS) return undefined;
    // A new chat gets its id from the server.
    return session === undefined || (prompt.session ?? session) === session || !this.#runs.has(session)
      ? prompt
      : undefined;
  }

  #begin(prompt: Prompt, session: string): Facts {
    [this.#prompt, this.#begun, this.#latest] = [undefined, prompt, session];
    if (prompt.session) this.#name(prompt.session, session);
    // A new chat's id may be provisional, so only a session that the server has used shows the way.
    if (prompt.session === session && prompt.sends && this.#isAgent) this.#promptKinds.add(prompt.kind);
    this.runOf(session).begin(true);
    return [about({ agoMs: this.now() - prompt.at }, PROMPT), model(prompt.model)];
  }

  #take(meaning: Meaning, session: string, source: Source): Facts {
    const prompt = this.#promptFor(session);
    const isSure = meaning.isSure && meaning.is !== 'start' && (isWork(meaning) || meaning.is === 'result' || prompt);
    this.#isAgent ||= Boolean(isSure);
    const isAsked = prompt?.sends && (prompt.isForModel || this.#isAgent || (prompt.isChat && meaning.isSure));
    const isOpen = this.#runs.get(session)?.isOpen;
    // A wire that has only a busy flag to show says less than its page's look.
    const isFlag = meaning.is === 'start' && meaning.isState;
    if (!this.#isAgent && (!isAsked || isFlag) && !isOpen) return undefined;

    let first: Facts;
    if (isOpen) first = this.#goOn(this.runOf(session), meaning, source, prompt);
    else if (prompt && (isAsked || isSure) && answersPrompt(meaning)) first = [this.#begin(prompt, session), JOIN];
    else if (prompt && !this.#runs.has(session)) return undefined;
    else first = this.runOf(session).join(meaning);
    const run = this.runOf(session);
    if (run.isRepeat(meaning) || !(run.isOpen || ['end', 'answer', 'result'].includes(meaning.is))) return undefined;

    if (run.isOpen) this.#latest = session;
    source.told.add(session);
    const facts = [first, run.take(meaning, source.prompt !== undefined)];
    return facts.some(Boolean) && about({ session }, facts);
  }

  #tellParent(meaning: Meaning, agent: string): Facts {
    const { parent: session, isOpen } = this.#runs.get(agent) ?? {};
    const above = this.#runs.get(session ?? '');
    if (meaning.is === 'end' && !isOpen) return above && about({ session }, above.agentEnded(agent));
    if (meaning.is === 'start' && above?.isOpen) above.agents.add(agent);
  }

  /** What the user writes during a run waits its turn, unless the server takes it for an answer. */
  #goOn(run: Run, meaning: Meaning, source: Source, prompt?: Prompt): Facts {
    const isAnew = meaning.is === 'start' ? !meaning.isState : meaning.is === 'model' && meaning.isPiece;
    const isAnswer =
      prompt?.sends && run.isAsking && (isAnew || (prompt === source.prompt && !source.isPicture && isWork(meaning)));
    if (isAnswer || (prompt && (prompt === source.prompt || !prompt.sends) && !run.isAsking)) this.#prompt = undefined;
    return isAnswer && run.passOver();
  }
}

/** The rest may be left over from the run before. */
const answersPrompt = (meaning: Meaning): boolean =>
  meaning.is === 'end' ? meaning.ending === 'failed' : meaning.is !== 'answer' && meaning.is !== 'result';
