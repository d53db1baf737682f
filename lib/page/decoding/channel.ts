// One decoder on one connection. It addresses what the decoder returns, and adds what the connection's fate means.
import { LIMITS } from '../../model/limits';
import type { Closing, Signal } from '../../model/signal';
import type { Frame } from '../framing/frame';
import type { Head, Listener } from '../protocols/protocol';
import { resultOf } from './error-shape';
import { about, BACK, close, end, LOST, REFUSED, type Facts, type Role, type Subject, type Told } from './facts';
import { ThinkTags } from './think-tags';
import { Tokens } from './tokens';

/** A burst of history lasts this long, and for as long as its facts keep coming. */
const CATCH_UP_MS = { least: 200, gap: 50 };
const CONTACT = ['keepalive', 'unknown', 'lost', 'back'];

/** What a channel needs of the page. */
export interface Page {
  now(): number;
  /** Names a reply, once for all on this page. */
  nextId(): string;
  send(signal: Signal & { session?: string }): void;
  claim(channel: Channel): void;
  release(channel: Channel): void;
  /** Counts an unknown event, and says whether the run should be told. */
  unknown(type: string): boolean;
}

export class Channel {
  /** What the connection is to each session that it speaks of. A feed of every session is under `undefined`. */
  readonly #roles = new Map<string | undefined, Role>();
  readonly #prompted = new Set<string | undefined>();
  readonly #tags = new Map<string | undefined, ThinkTags>();
  /** The sessions whose history is being told. */
  readonly #rewound = new Set<string | undefined>();
  readonly #tokens = new Tokens();
  #session: string | undefined;
  #reply: string | undefined;
  #caughtUpAt = 0;

  constructor(
    readonly listener: Listener,
    private readonly page: Page,
  ) {}

  /** Whether the next token must be read, though it is like the one before. */
  needsToken(): boolean {
    return this.#tokens.isDue(this.page.now()) || this.#isInTags();
  }

  received(frame: Frame): void {
    const { tokens } = this.listener;
    if (tokens && this.#tokens.isRepeat(tokens, frame, this.page.now()) && !this.#isInTags()) return;
    this.tell(this.listener.received?.(frame));
  }

  rejected(head: Head): void {
    this.tell(this.listener.rejected?.(head));
    // A server has no stream for a run that is over, or that it has forgotten.
    const gone = head.status === 404 || head.status === 410 ? end() : LOST;
    this.#tellEach((role) => (role === 'reply' ? close('error') : role ? gone : REFUSED));
  }

  closed(how: Closing): void {
    this.tell(this.listener.closed?.(how));
    this.#tellEach((role) => {
      if (role === 'reply' || role === 'rejoined') return { type: 'close', how, rejoined: role === 'rejoined' };
      // A prompt whose request failed may still have reached the server.
      return role ? LOST : (how === 'failed' || how === 'timeout') && { type: 'lost', ofPrompt: true };
    });
  }

  /** Takes all that one call of the decoder returned. */
  tell(facts: Facts): void {
    if (this.#caughtUpAt <= this.page.now()) this.#rewound.clear();
    this.#walk(facts, {});
  }

  #isInTags(): boolean {
    for (const tags of this.#tags.values()) if (tags.isReading) return true;
    return false;
  }

  /** `factOf` is given no role for a session that was only prompted. */
  #tellEach(factOf: (role?: Role) => Facts): void {
    this.#session = undefined;
    for (const [session, role] of this.#roles) if (role !== 'other') this.tell(about({ session }, factOf(role)));
    for (const session of this.#prompted)
      if ((this.#roles.get(session) ?? 'other') === 'other') this.tell(about({ session }, factOf()));
  }

  #walk(facts: Facts, subject: Subject): void {
    if (!facts) return;
    if (Symbol.iterator in facts) for (const each of facts) this.#walk(each, subject);
    else if (facts.type === 'about') this.#walk(facts.facts, within(subject, facts.subject));
    else if (facts.type === 'release') this.#release();
    else {
      this.page.claim(this);
      this.#take(facts, subject);
    }
  }

  #release(): void {
    this.#roles.clear();
    this.#prompted.clear();
    this.page.release(this);
  }

  #take(told: Exclude<Told, { type: 'about' }>, subject: Subject): void {
    const session = subject.session ?? this.#session;
    switch (told.type) {
      case 'claim':
      case 'release':
        return;
      case 'catchUp':
        this.#caughtUpAt = this.page.now() + CATCH_UP_MS.least;
        this.#rewound.clear();
        return this.#tags.clear();
      case 'role': {
        const isNewFeed = told.role === 'feed' && told.session === undefined && !this.#roles.has(undefined);
        if (this.#roles.size < LIMITS.runIds) this.#roles.set(told.session, told.role);
        // A role within `about` is a subagent's, and leaves the connection's own session as it is.
        if (subject.session === undefined) this.#session = told.session ?? this.#session;
        return isNewFeed ? this.#walk(BACK, {}) : undefined;
      }
      case 'text': {
        if (this.#tags.size > LIMITS.sessionsInTab) this.#tags.clear();
        const tags = this.#tags.get(session) ?? this.#tags.set(session, new ThinkTags()).get(session)!;
        const phase = typeof told.delta === 'string' ? tags.read(told.delta) : 'output';
        return phase && this.#send({ type: 'phase', phase }, subject, session);
      }
      case 'returned':
        return this.#send(resultOf(told.call, told.result), subject, session);
      case 'unread':
        return this.page.unknown(told.name) ? this.#send({ type: 'unknown' }, subject, session) : undefined;
      default:
        this.#send(told, subject, session);
    }
  }

  #send(signal: Signal, subject: Subject, session: string | undefined): void {
    const { type } = signal;
    if (session === undefined && 'guessed' in signal) return;
    if (session === undefined && !CONTACT.includes(type) && type !== 'end')
      throw new Error(`A ${type} names no session.`);
    const role = this.#roles.get(session);
    const reply = role === 'reply' || role === 'rejoined' ? (this.#reply ??= this.page.nextId()) : undefined;
    const now = this.page.now();
    const isCatchingUp = now < this.#caughtUpAt && type !== 'close';
    if (isCatchingUp && type !== 'activity') this.#caughtUpAt = Math.max(this.#caughtUpAt, now + CATCH_UP_MS.gap);
    const replayed = isCatchingUp || subject.replayed || signal.replayed || undefined;
    const rewinds = (replayed && type !== 'activity' && !this.#rewound.has(session)) || undefined;
    if (rewinds) this.#rewound.add(session);
    this.page.send({ reply, ...subject, ...signal, session, replayed, rewinds });

    if (type === 'phase' || type === 'activity') this.#tokens.confirm();
    if (type === 'prompt' && !subject.reply) this.#prompted.add(session);
    // A tag counts only at the start of what the model writes.
    const isNewText = ['prompt', 'resume', 'result', 'end'].includes(type);
    if (isNewText || (signal.type === 'phase' && signal.phase === 'waiting')) this.#tags.delete(session);
    if (signal.type !== 'rename') return;
    if (role) this.#roles.set(signal.to, role);
    if (this.#prompted.delete(session)) this.#prompted.add(signal.to);
    this.#roles.delete(session);
    if (this.#session === session) this.#session = signal.to;
  }
}

/** What an inner subject leaves undefined, it takes from the outer one. */
function within(outer: Subject, inner: Subject): Subject {
  const subject: Record<string, unknown> = { ...outer };
  for (const key in inner) subject[key] = inner[key as keyof Subject] ?? subject[key];
  return subject;
}
