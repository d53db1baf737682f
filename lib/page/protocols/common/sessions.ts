// Which session each event is about, and whether it is an agent's at all.
import { LIMITS } from '../../../model/limits';
import { about, JOIN, model, parent, PROMPT, VIEW, type Facts } from '../../decoding/facts';
import type { PageState } from '../protocol';
import { allIn, textIn, type WireEvent } from './events';
import type { Request } from './requests';
import { Run } from './run';
import { decisionIn, idsIn, meaningsOf, type Meaning } from './words';

const SESSION_KEYS = ['sessionkey', 'chatid', 'conversationid', 'threadid', 'sessionid'];
/** A prompt that the server has not taken up by now was something else. */
const PROMPT_MS = 120_000;

/** What may have been a prompt. It begins a run only once the server answers as an agent does. */
export interface Prompt extends Request {
  session?: string;
  model?: string;
  age(): number;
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
}

export class Sessions {
  /** The page has said something that only an agent's would. */
  #isAgent = false;
  #prompt: Prompt | undefined;
  #latest: string | undefined;
  #address = '';
  readonly #runs = new Map<string, Run>();
  /** The session that each id stands for: its own ids, and those of the page's requests about it. */
  readonly #names = new Map<string, string>();

  constructor(private readonly page: PageState) {}

  runOf(session: string): Run {
    if (this.#runs.size > LIMITS.sessionsInTab)
      for (const [id, run] of this.#runs) if (!run.isOpen) this.#runs.delete(id);
    return this.#runs.get(session) ?? this.#runs.set(session, new Run()).get(session)!;
  }

  /** The page sent a message. Returns what it did, and the session if it was a prompt or an answer. */
  sent(event: WireEvent, request: Request, source: Source, age: () => number): [Facts, Prompt?] {
    const named =
      allIn(event)
        .map((each) => this.#named(each))
        .find(Boolean) ?? source.session;
    const tag = textIn(event, 'streamid', 'subscriptionid', 'requestid', 'id');
    if (named && tag && !this.#names.has(`@${tag}`)) this.#name(`@${tag}`, named);
    const ids = [...idsIn(event), ...(source.session ? [source.session] : [])];
    const asking = [...this.#runs].filter(([, run]) => run.isAsking);
    const byId = asking.find(([, run]) => run.isAskedBy(ids));
    const [session, run] = byId ?? asking.find(([id]) => id === (named ?? this.#latest)) ?? [];
    const prompt = { ...request, session: session ?? named, model: textIn(event, 'model', 'modelid'), age };

    if (request.isStop) {
      const id = named ?? this.#latest ?? '';
      return [this.#runs.get(id)?.isOpen && about({ session: id }, this.runOf(id).stop())];
    }
    const isReply = event.fields.has('result') || event.fields.has('response');
    if (run && (request.isAnswer || (byId && isReply) || (request.hasText && request.sends)))
      return [about({ session }, run.answer(ids, decisionIn(event))), prompt];
    if (!request.hasText || (this.#prompt?.sends && !request.sends && this.#prompt.age() < PROMPT_MS))
      return [undefined];
    return [undefined, (this.#prompt = prompt)];
  }

  /** The server refused a request, or answered it with nothing but an error. */
  refused(source: Source): Facts {
    const { prompt } = source;
    if (!prompt || prompt !== this.#prompt) return undefined;
    const facts = this.#take({ is: 'end', ending: 'failed' }, prompt.session ?? this.page.session, source);
    this.#prompt = undefined;
    return facts;
  }

  *received(event: WireEvent, source: Source, outer?: string): Iterable<Facts> {
    const [meanings, isWhole] = meaningsOf(event);
    const inside = (): string | undefined =>
      allIn(event)
        .map((each) => this.#named(each))
        .find(Boolean);
    const own = this.#named(event, outer) ?? outer ?? (isWhole ? inside() : undefined);
    const session = own ?? source.session ?? this.#prompt?.session ?? this.#latest ?? this.page.session;
    const above = this.#names.get(textIn(event, 'parentsessionid', 'parentthreadid', 'spawnedby', 'parentid') ?? '');
    if (own && above && above !== own && this.#runs.has(above) && !this.#runs.has(own) && this.#prompt?.session !== own)
      yield about({ session }, parent(above));
    for (const meaning of meanings) {
      const isOld = (source.isPicture ?? event.isPast) && !this.#isNews(meaning, event, session, source);
      if (meaning && !isOld) yield this.#take(meaning, session, source);
    }
    if (!isWhole) for (const inner of event.inner) yield* this.received(inner, source, own);
  }

  /** Many pages keep the id of the session on screen in their address. */
  viewed(): Facts {
    const [before, address] = [this.#address, this.page.address()];
    if (address === before || this.#latest === undefined) return undefined;
    this.#address = address;
    const sessionIn = (text: string): string | undefined =>
      [...this.#names].find(([id]) => id.length > 7 && text.includes(id))?.[1];
    const session = sessionIn(address) ?? (sessionIn(before) && 'none');
    return !!session && about({ session }, VIEW);
  }

  #isNews(meaning: Meaning | undefined, { label, state }: WireEvent, session: string, source: Source): boolean {
    if (meaning?.is === 'ask' && / (pending|open|waiting|awaiting) /.test(label + state)) return true;
    return !source.isPicture && meaning?.is !== 'end' && this.#runs.get(session)?.isOpen === true;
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
    if (ids.length === 0) return outer ? undefined : this.#names.get(`@${tag}`);
    const open = ids.find((id) => this.#runs.get(id)?.isOpen);
    const session =
      open ?? this.#names.get(ids[0]!) ?? (ids.length === 1 ? outer : undefined) ?? this.#unnamed() ?? ids[0]!;
    for (const id of ids) if (open || !this.#names.has(id)) this.#name(id, session);
    return session;
  }

  /** A first run may begin before its session has an id. */
  #unnamed(): string | undefined {
    const { session } = this.page;
    return this.#runs.get(session)?.isOpen && ![...this.#names.values()].includes(session) ? session : undefined;
  }

  #promptFor(session: string): Prompt | undefined {
    const prompt = this.#prompt;
    if (!prompt || prompt.age() > PROMPT_MS) return undefined;
    // A new chat gets its id from the server.
    return (prompt.session ?? session) === session || !this.#runs.has(session) ? prompt : undefined;
  }

  #take(meaning: Meaning, session: string, source: Source): Facts {
    const prompt = this.#promptFor(session);
    const isWork = meaning.is === 'call' || meaning.is === 'ask' || (meaning.is === 'model' && meaning.isPiece);
    this.#isAgent ||=
      meaning.isSure === true &&
      (isWork || meaning.is === 'result' || (meaning.is === 'model' && prompt !== undefined));
    const isAsked = prompt?.sends === true && (prompt.isForModel || this.#isAgent || (prompt.isChat && meaning.isSure));
    if (!this.#isAgent && !isAsked && !this.#runs.get(session)?.isOpen) return undefined;
    const isEarly = meaning.is === 'end' && meaning.ending !== 'failed';
    if (prompt && !this.#runs.has(session) && (isEarly || meaning.is === 'answer')) return undefined;

    const run = this.runOf(session);
    let beginning: Facts;
    if (run.isOpen) {
      if (prompt && (prompt === source.prompt || (prompt.session === session && !prompt.sends)))
        this.#prompt = undefined;
    } else if (
      prompt &&
      !isEarly &&
      meaning.is !== 'answer' &&
      meaning.is !== 'result' &&
      (isAsked || (meaning.isSure && meaning.is !== 'start'))
    ) {
      this.#prompt = undefined;
      if (prompt.session) this.#name(prompt.session, session);
      run.begin(true);
      beginning = [about({ agoMs: prompt.age() }, PROMPT), model(prompt.model), JOIN];
    } else if (run.isRepeat(meaning)) return undefined;
    else if (isWork ? meaning.isSure || meaning.is === 'ask' || run.ending : meaning.is === 'result' && !run.ending) {
      run.begin(false);
      beginning = JOIN;
    } else if (meaning.is === 'start' && run.ending === 'completed') beginning = run.goOn();
    else if (!['end', 'answer', 'result'].includes(meaning.is)) return undefined;
    if (run.isRepeat(meaning)) return undefined;

    if (run.isOpen) this.#latest = session;
    source.told.add(session);
    const facts = [beginning, run.take(meaning, source.prompt !== undefined)];
    return facts.some(Boolean) && about({ session }, facts);
  }
}
