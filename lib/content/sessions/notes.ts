// What the overlay says about sessions of this tab that are not on screen.
import { ask } from '../../messaging/messages';
import { familiesOf } from '../../model/family';
import type { SessionState } from '../../model/state';
import { t } from '../../text/i18n';
import { sessionFacts } from '../../text/session';
import { sessionOnScreen } from './on-screen';
import type { Titles } from './titles';
import type { Tracker } from '../../model/fold/tracker';

/** How often, and for how long, to check whether the page has shown the session that it was asked to. */
const CHECK_EVERY_MS = 250;
const OPENING_MS = 3000;

export interface Note {
  /** `lookFor` names a session that the user wanted, and that we could not open. `unheard` is of one that was left. */
  kind: 'needsYou' | 'lookFor' | 'unheard';
  text: string;
  /** The label of its one button. */
  action: string;
  act(): void;
}

export interface Notes {
  current(): Note | undefined;
  /** `onChange` is called for changes that come with no signal. */
  listen(onChange: () => void): void;
  /** The user wants this session. Unless the page is opening it, and soon has, the note says which one to look for. */
  seek(session: string, isOpening: boolean): void;
}

const openAsk = ({ id, run }: SessionState): string | undefined =>
  run && !run.lost && run.asks[0] ? `${id} ${run.asks[0].id}` : undefined;

export function createNotes(tracker: Tracker, titles: Titles): Notes {
  const listeners = new Set<() => void>();
  const announce = (): void => listeners.forEach((listener) => listener());
  const families = (): SessionState[][] => familiesOf([...tracker.sessions.values()]);
  const dismissed = new Set<string | undefined>([undefined]);
  const isAsking = (session: SessionState): boolean => !dismissed.has(openAsk(session));
  let sought: SessionState | undefined;
  /** The session whose run the page last stopped listening to, until the user has taken that in. */
  let unheard: string | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function lookFor(session: SessionState): Note {
    const name = titles.of(session.id) ?? sessionFacts({ ...session, startedAt: session.run?.startedAt });
    function dismiss(): void {
      for (const member of families().find(([root]) => root!.id === session.id) ?? []) dismissed.add(openAsk(member));
      sought = undefined;
      announce();
    }
    return { kind: 'lookFor', text: t('note_lookFor', name), action: t('note_dismiss'), act: dismiss };
  }

  function leftBehind(): Note | undefined {
    if (!unheard || !tracker.sessions.get(unheard)?.run?.isUnheard || unheard === sessionOnScreen(tracker))
      return undefined;
    const act = (): void => ((unheard = undefined), announce());
    return { kind: 'unheard', text: t('note_unheard'), action: t('note_dismiss'), act };
  }

  function wanted(): Note | undefined {
    if (!sought && ![...tracker.sessions.values()].some(isAsking)) return undefined;
    const onScreen = sessionOnScreen(tracker);
    if (sought?.id === onScreen) sought = undefined;
    if (sought) return lookFor(sought);
    const [root] =
      families().find((family) => family.some(isAsking) && family.every(({ id }) => id !== onScreen)) ?? [];
    if (!root) return undefined;
    const act = (): void => void ask('openSession', { id: root.id, protocol: root.protocol });
    return { kind: 'needsYou', text: t('note_needsYou'), action: t('note_open'), act };
  }

  function check(id: string, leftMs: number): void {
    const isOpen = sessionOnScreen(tracker) === id;
    clearTimeout(timer);
    if (!isOpen && leftMs > 0) timer = setTimeout(check, CHECK_EVERY_MS, id, leftMs - CHECK_EVERY_MS);
    sought = isOpen || leftMs > 0 ? undefined : tracker.sessions.get(id);
    announce();
  }

  tracker.listen(({ signal, before, run }) => {
    // A new prompt means that the user has moved on.
    if (signal.type === 'prompt') sought = unheard = undefined;
    if (run?.isUnheard && !before?.isUnheard) unheard = signal.session;
  });

  return {
    current: () => wanted() ?? leftBehind(),
    listen: (onChange) => void listeners.add(onChange),
    seek: (session, isOpening) => check(session, isOpening ? OPENING_MS : 0),
  };
}
