// One decoder's hold on one connection. HTTP errors, aborts and lost connections reach its runs from here.
import type { Evidence } from '../../model/signal';
import type { Opening } from '../network/connection';
import type { Closing, Head, Link, Via } from '../protocols/protocol';
import type { Session } from './session';
import { Transport, type Role, type Sessions } from './transport';
import { RunWriter } from './writer';

/** What the router does for a link. */
export interface Hooks {
  claim(link: DecoderLink): void;
  release(link: DecoderLink): void;
  unknown(link: DecoderLink, type: string): void;
}

export class DecoderLink implements Link {
  readonly via: Via;
  readonly url: URL;
  readonly method: string;
  readonly header: (name: string) => string | undefined;
  readonly #openedAt: number;
  /** Made when first needed: every decoder is offered every connection, and most want none. */
  #transport: Transport | undefined;

  constructor(
    readonly protocol: string,
    private readonly sessions: Sessions,
    { via, url, method, header = () => undefined }: Opening,
    openedAt: number,
    private readonly hooks: Hooks,
  ) {
    [this.via, this.url, this.method, this.header, this.#openedAt] = [via, url, method, header, openedAt];
  }

  age(): number {
    return Math.max(0, this.sessions.outlet.now() - this.#openedAt);
  }

  run(session: string, evidence?: Evidence): RunWriter {
    return this.#writer(this.sessions.get(session), evidence);
  }

  runs(): RunWriter[] {
    return [...this.sessions.all.values()].filter(({ run }) => run).map((session) => this.#writer(session));
  }

  followAll(): void {
    this.claim();
    if (this.#own.followsAll) return;
    this.#own.followsAll = true;
    for (const run of this.runs()) run.regain();
  }

  claim(): void {
    this.hooks.claim(this);
  }

  release(): void {
    this.hooks.release(this);
  }

  unknown(type: unknown): void {
    this.hooks.unknown(this, String(type));
  }

  keepalive(): void {
    for (const session of this.#transport?.watched ?? []) this.#writer(session).keepalive();
  }

  /** The response has an error status. */
  rejected({ status }: Head): void {
    this.#each((run, role) => {
      // A server has no stream for a run that is over, or that it has forgotten.
      if (role === 'feed' || role === 'resumed')
        return status === 404 || status === 410 ? run.end(undefined) : run.lose();
      run.end('error');
    });
  }

  closed(how: Closing): void {
    this.#each((run, role) => {
      if (role === 'stream' || role === 'resumed') run.closed(how, role === 'resumed');
      // A prompt whose request failed may still have reached the server.
      else if (role === 'feed' || how === 'failed' || how === 'timeout') run.lose();
    });
  }

  /** Visits each run that this connection carries, follows or has just prompted. */
  #each(visit: (run: RunWriter, role: Role | 'prompt') => void): void {
    const transport = this.#transport;
    if (!transport) return;
    const watched = new Set(transport.watched);
    for (const session of watched) visit(this.#writer(session), transport.roles.get(session) ?? 'feed');
    for (const session of this.sessions.all.values()) {
      if (session.run?.promptedOn === transport && !watched.has(session)) visit(this.#writer(session), 'prompt');
    }
  }

  get #own(): Transport {
    return (this.#transport ??= new Transport(this.sessions, () => this.claim()));
  }

  #writer(session: Session, evidence?: Evidence): RunWriter {
    return new RunWriter(session, this.#own, evidence);
  }
}
