// The title that each session had while it was on screen. A title can echo a prompt, so it is in no signal and no
// report: the background fetches it, and holds it in memory.
import { LIMITS } from '../../model/limits';
import { DESCRIPTORS } from '../../page/protocols/descriptors';
import { sessionOnScreen } from './on-screen';
import type { Tracker } from '../../model/fold/tracker';

/** A count of unread messages, or a dot or a spinner, which some pages put before their title while they work. */
const BADGE = /^(\(\d+\+?\)|[●•*\u2800-\u28ff])\s+/;

export interface Titles {
  /** Notes the title of the session on screen. */
  read(): void;
  of(session: string): string | undefined;
  /** A number that grows with each new title, while any has yet to be taken. */
  revision(): number | undefined;
  /** The titles that have changed since the last call, by session id. */
  take(): [string, string][];
}

export function createTitles(tracker: Tracker, onChange: () => void, lifetime: AbortSignal): Titles {
  const titles = new Map<string, string>();
  const changed = new Set<string>();
  const observer = new MutationObserver(read);
  let isObserving = false;
  let revision = 0;

  function read(): void {
    const { viewed } = tracker;
    if (!viewed || lifetime.aborted) return;
    if (!isObserving && document.head && [...tracker.sessions.values()].some(({ run }) => run)) {
      observer.observe(document.head, { subtree: true, childList: true, characterData: true });
      isObserving = true;
    }
    const [session, title] = [sessionOnScreen(tracker), titleOnScreen(viewed.protocol)];
    if (!session || !title || titles.get(session) === title) return;
    titles.delete(session);
    titles.set(session, title);
    changed.add(session);
    const [oldest] = titles.keys();
    if (titles.size > LIMITS.sessionsInTab) for (const each of [titles, changed]) each.delete(oldest!);
    revision++;
    onChange();
  }
  lifetime.addEventListener('abort', () => observer.disconnect());

  return {
    read,
    of: (session) => titles.get(session),
    revision: () => (changed.size > 0 ? revision : undefined),
    take() {
      const taken = [...changed].map((session): [string, string] => [session, titles.get(session)!]);
      changed.clear();
      return taken;
    },
  };
}

function titleOnScreen(protocol: string): string | undefined {
  const { name = '', sessionTitle } = DESCRIPTORS[protocol] ?? {};
  const text = (sessionTitle && document.querySelector(sessionTitle)?.textContent) || document.title;
  // Harnesses end a title with their own name, which every view shows beside it.
  const [, subject, ending] = /^(.+) [—–|·-] (.+)$/.exec(text.slice(0, 2 * LIMITS.name)) ?? [];
  const isName = (part = ''): boolean => part.toLowerCase() === name.toLowerCase();
  const title = (isName(ending) && subject ? subject : text).replace(BADGE, '').trim().slice(0, LIMITS.name);
  return isName(title) ? undefined : title;
}
