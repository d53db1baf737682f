// Endings that the user has yet to look at. The toolbar's badge counts the same ones.
import { useEffect, useState } from 'preact/hooks';
import { watchUnseen } from '../../lib/background/alerts/memory';
import { command } from '../../lib/messaging/command';
import type { LiveSession } from '../../lib/background/live/sessions';

function useUnseenKeys(): Set<string> {
  const [keys, setKeys] = useState(new Set<string>());
  useEffect(() => watchUnseen(setKeys), []);
  return keys;
}

/** Marks the sessions that ended unseen. Those that ended and were seen are no longer urgent, so they go last. */
export function useUnseen<T extends LiveSession>(sessions: T[]): (T & { isUnseen: boolean })[] {
  const keys = useUnseenKeys();
  const hasEnded = ({ status }: T): boolean => status.state === 'idle';
  return sessions
    .map((session) => ({ ...session, isUnseen: hasEnded(session) && keys.has(session.key) }))
    .sort((a, b) => Number(hasEnded(a) && !a.isUnseen) - Number(hasEnded(b) && !b.isUnseen));
}

/** For a view of one session. It counts as seen only with the focus, which a board on a second screen lacks. */
export function useMarkSeen(key: string): void {
  const isUnseen = useUnseenKeys().has(key);
  useEffect(() => {
    const mark = (): void => void (isUnseen && document.hasFocus() && command('markSeen', key));
    addEventListener('focus', mark);
    mark();
    return () => removeEventListener('focus', mark);
  }, [key, isUnseen]);
}
