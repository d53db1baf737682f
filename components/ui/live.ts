// The sessions of open tabs, as the popup and the board list them.
import { useEffect, useState } from 'preact/hooks';
import { watchMemory, type Memory } from '../../lib/background/alerts/memory';
import { rankLive, type Ranked } from '../../lib/background/alerts/rank';
import { command } from '../../lib/messaging/command';
import type { Presence, Title } from '../../lib/model/presence';
import { sessionKey, type SessionRecord } from '../../lib/storage/history/database';
import { readSession } from '../../lib/storage/history/read';
import { watchTitles } from '../../lib/storage/titles';
import { sessionName, type Nameable } from '../../lib/text/session';
import { useHistory, useNow, usePresences } from './hooks';

/** So that a view which opens later does not begin with other names. */
let knownTitles = new Map<string, Title>();

export interface ListedSession extends Ranked {
  name: string;
  stored?: SessionRecord;
}

/** The sessions of open tabs, most urgent first, and the time, which ticks while any has a run. */
export function useLive(tickMs: number): { presences?: Presence[]; live: Ranked[]; now: number } {
  const reported = usePresences();
  const memory = useMemory();
  // The order is not known until both have been read.
  const presences = memory && reported;
  const now = useNow(presences?.some(({ sessions }) => sessions.some(({ startedAt }) => startedAt)) ?? false, tickMs);
  const live = rankLive(presences ?? [], memory ?? {}, now);
  return { presences, live, now };
}

/** Adds what a list shows of each session. */
export function useLiveList(live: Ranked[]): ListedSession[] {
  const nameOf = useSessionName();
  const keys = live.map(({ key }) => key).sort();
  const { value: records } = useHistory(
    () => Promise.all(keys.map(readSession)),
    [JSON.stringify(keys)],
    (key) => keys.includes(key),
  );
  return live.map((session) => {
    const stored = records?.find((record) => record?.key === session.key);
    return { ...session, stored, name: nameOf(stored ?? session) };
  });
}

/** Marks a session as seen while its view has the focus, which a board on a second screen lacks. */
export function useMarkSeen(key = ''): void {
  const isUnseen = useMemory()?.[key]?.unseen !== undefined;
  useEffect(() => {
    const mark = (): void => void (isUnseen && document.hasFocus() && command('markSeen', key));
    addEventListener('focus', mark);
    mark();
    return () => removeEventListener('focus', mark);
  }, [key, isUnseen]);
}

function useMemory(): Memory | undefined {
  const [memory, setMemory] = useState<Memory>();
  useEffect(() => watchMemory(setMemory), []);
  return memory;
}

/** Names a session as every view and notification does, with the titles seen since the browser started. */
export function useSessionName(): (session: Nameable) => string {
  const [titles, setTitles] = useState(knownTitles);
  useEffect(() => watchTitles((latest) => setTitles((knownTitles = latest))), []);
  return (session) => sessionName(session, titles.get(sessionKey(session)));
}
