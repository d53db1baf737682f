// Most frames are tokens, and one that follows its like says nothing new. Those are left out without being parsed.
import type { Frame } from '../framing/frame';
import type { Listener } from '../protocols/protocol';

/** One still gets through this often, to show that the run is alive. */
const SAMPLE_MS = 250;

export class Tokens {
  /** The kind of each session's latest token, since the latest other frame. */
  readonly #kinds = new Map<string | undefined, string>();
  #since = -Infinity;
  /** The token that is being decoded. It stands for its like only if it turns out to say something. */
  #next: [session: string | undefined, kind: string] | undefined;

  isDue(now: number): boolean {
    return this.#kinds.size === 0 || Math.abs(now - this.#since) >= SAMPLE_MS;
  }

  isRepeat(tokens: NonNullable<Listener['tokens']>, { text, name }: Frame, now: number): boolean {
    const match = tokens instanceof RegExp ? tokens.exec(text) : undefined;
    const session = match?.groups?.session;
    let kind = match?.slice(1).join();
    if (Array.isArray(tokens)) kind = tokens.find((prefix) => text.startsWith(prefix));
    else if (typeof tokens === 'function') kind = tokens(text, name);
    if (kind === undefined || this.isDue(now)) {
      this.#kinds.clear();
      this.#since = now;
    } else if (this.#kinds.get(session) === kind) return true;
    this.#kinds.delete(session);
    this.#next = kind === undefined ? undefined : [session, kind];
    return false;
  }

  confirm(): void {
    if (this.#next) this.#kinds.set(...this.#next);
    this.#next = undefined;
  }
}
