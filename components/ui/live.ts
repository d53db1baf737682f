// The sessions of open tabs, as the popup and the board list them.
import { useEffect, useState } from 'preact/hooks';
import { watchMemory, type Memory } from '../../lib/background/alerts/memory';
import { rank, type Ranked } from '../../lib/background/alerts/rank';
import { liveSessions } from '../../lib/background/live/sessions';
import { readTabTitles } from '../../lib/background/live/tabs';
import { command } from '../../lib/messaging/command';
import type { Presence } from '../../lib/model/presence';
import type { SessionRecord } from '../../lib/storage/history/database';
import { readSession } from '../../lib/storage/history/read';
import { sessionName } from '../../lib/text/session';
import { useHistory, useNow, usePresences } from './hooks';
import browser from 'webextension-polyfill';

export interface TitledSession extends Ranked {
  /** The title of the tab that has it on screen. It is read from the browser, and not stored. */
  tabTitle?: string;
}

export interface ListedSession extends TitledSession {
  name: string;
  stored?: SessionRecord;
}

/** The sessions of open tabs, most urgent first, and the time, which ticks while any has a run. */
export function useLive(tickMs: number): { presences?: Presence[]; live: TitledSession[]; now: number } {
  const reported = usePresences();
  const memory = useMemory();
  // The order is not known until both have been read.
  const presences = memory && reported;
  const titles = useTabTitles();
  const now = useNow(presences?.some(({ sessions }) => sessions.some(({ startedAt }) => startedAt)) ?? false, tickMs);
  const live = rank(liveSessions(presences ?? [], now), memory ?? {}).map((session) => ({
    ...session,
    tabTitle: session.isOnScreen ? titles?.get(session.tabId) : undefined,
  }));
  return { presences, live, now };
}

/** Adds what a list shows of each session. */
export function useLiveList(live: TitledSession[]): ListedSession[] {
  const keys = live.map(({ key }) => key).sort();
  const { value: records } = useHistory(
    () => Promise.all(keys.map(readSession)),
    [JSON.stringify(keys)],
    (key) => keys.includes(key),
  );
  return live.map((session) => {
    const stored = records?.find((record) => record?.key === session.key);
    return { ...session, stored, name: sessionName(stored ?? session, session.tabTitle) };
  });
}

/** Marks a session as seen while its view has the focus, which a board on a second screen lacks. */
export function useMarkSeen(key: string): void {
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

function useTabTitles(): Map<number, string> | undefined {
  const [titles, setTitles] = useState<Map<number, string>>();
  useEffect(() => {
    const refresh = (): void => void readTabTitles().then(setTitles);
    browser.tabs.onUpdated.addListener(refresh);
    refresh();
    return () => browser.tabs.onUpdated.removeListener(refresh);
  }, []);
  return titles;
}
