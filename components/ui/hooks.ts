import { useEffect, useState } from 'preact/hooks';
import type { Presence } from '../../lib/model/presence';
import { watchHistory } from '../../lib/storage/history/changes';
import { sessionKey, type SessionRecord } from '../../lib/storage/history/database';
import { readSession } from '../../lib/storage/history/read';
import { watchPresences } from '../../lib/storage/presences';
import { watchSettings, type Settings } from '../../lib/storage/settings';
import { setLabels } from '../../lib/text/labels';

/** The settings. It also gives the page's text the user's labels. */
export function useSettings(): Settings | undefined {
  const [settings, setSettings] = useState<Settings>();
  useEffect(() => {
    const mounted = new AbortController();
    watchSettings((changed) => (setLabels(changed.tools), setSettings(changed)), mounted.signal);
    return () => mounted.abort();
  }, []);
  return settings;
}

export function usePresences(): Presence[] | undefined {
  const [presences, setPresences] = useState<Presence[]>();
  useEffect(() => watchPresences(setPresences), []);
  return presences;
}

/** The time, renewed every `everyMs` while `isTicking`. */
export function useNow(isTicking: boolean, everyMs = 1000): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = isTicking ? setInterval(() => tick(Date.now()), everyMs) : undefined;
    return () => clearInterval(timer);
  }, [isTicking, everyMs]);
  return Date.now();
}

export interface Reading<T> {
  value?: T;
  error?: unknown;
}

/**
 * What `read` gives, read again when `inputs` change or a session that `matters` does. One read runs at a time, and a
 * costly one can ask for `restMs` between them.
 */
export function useHistory<T>(
  read: () => Promise<T>,
  inputs: unknown[],
  matters: (key: string) => boolean = () => true,
  restMs = 0,
): Reading<T> {
  const [reading, setReading] = useState<Reading<T>>({});
  useEffect(() => {
    let isMounted = true;
    let pending = 0;
    async function refresh(): Promise<void> {
      if (pending++ > 0) return;
      const next = await read().then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      );
      if (isMounted) setReading(next);
      if (restMs > 0) await new Promise((resolve) => setTimeout(resolve, restMs));
      const isStale = pending > 1;
      pending = 0;
      if (isMounted && isStale) await refresh();
    }
    const stop = watchHistory((keys) => (keys?.some(matters) ?? true) && void refresh());
    void refresh();
    return () => {
      isMounted = false;
      stop();
    };
  }, inputs);
  return reading;
}

/** A subagent's parent, unless that has expired or been deleted. */
export function useParent(session?: { origin: string; parentId?: string }): SessionRecord | undefined {
  const key = session?.parentId && sessionKey({ origin: session.origin, id: session.parentId });
  return useHistory(
    async () => (key ? readSession(key) : undefined),
    [key],
    (changed) => changed === key,
  ).value;
}
