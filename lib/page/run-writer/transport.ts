// What one connection is to each session that it speaks of, and so what its fate means for that session's run.
import { LIMITS } from '../../model/limits';
import { Session, type Outlet } from './session';

/** A response that carries a run, from its prompt or `resumed`; or a `feed` that outlives runs. */
export type Role = 'stream' | 'resumed' | 'feed';

/** A burst of history lasts this long, and for as long as its facts keep coming. */
const CATCH_UP_MS = { least: 200, gap: 50 };

/** One protocol's sessions on a page. */
export class Sessions {
  readonly all = new Map<string, Session>();

  constructor(readonly outlet: Outlet) {}

  get(id: string): Session {
    const known = this.all.get(id);
    if (known) return known;
    if (this.all.size >= 2 * LIMITS.sessionsInTab) {
      const oldest = [...this.all.values()].find(({ run }) => !run) ?? this.all.values().next().value!;
      this.all.delete(oldest.id);
    }
    return this.all.set(id, new Session(id, this.outlet)).get(id)!;
  }
}

export class Transport {
  readonly roles = new Map<Session, Role>();
  /** It is a feed for every session of its protocol. */
  followsAll = false;
  #caughtUpAt = 0;

  constructor(
    readonly sessions: Sessions,
    readonly claim: () => void,
  ) {}

  assign(session: Session, role: Role | undefined): void {
    if (role) this.roles.set(session, role);
    else this.roles.delete(session);
    this.begin(session);
  }

  /** A run begins or goes on. If this response carries it, it replaces any other. */
  begin(session: Session): void {
    if (this.#carries(session)) session.stream = this;
  }

  isReplaced(session: Session): boolean {
    return session.stream !== this && this.#carries(session);
  }

  rename(session: Session, id: string): void {
    this.sessions.all.delete(session.id);
    this.sessions.all.set((session.id = id), session);
  }

  /** The sessions that depend on this connection for contact. */
  get watched(): Session[] {
    return this.followsAll
      ? [...this.sessions.all.values()]
      : [...this.roles.keys()].filter((session) => !this.isReplaced(session));
  }

  get isCatchingUp(): boolean {
    if (this.#caughtUpAt > 0 && this.sessions.outlet.now() >= this.#caughtUpAt) this.#caughtUpAt = 0;
    return this.#caughtUpAt > 0;
  }

  catchUp(): void {
    this.#caughtUpAt = this.sessions.outlet.now() + CATCH_UP_MS.least;
  }

  keepCatchingUp(): void {
    if (this.#caughtUpAt > 0)
      this.#caughtUpAt = Math.max(this.#caughtUpAt, this.sessions.outlet.now() + CATCH_UP_MS.gap);
  }

  #carries(session: Session): boolean {
    const role = this.roles.get(session);
    return role === 'stream' || role === 'resumed';
  }
}
