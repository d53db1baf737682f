// The board's address. What it shows, and every filter, is in the hash, so Back and reload keep them.
import { useEffect, useMemo, useState } from 'preact/hooks';

export type Route = { view: 'sessions' | 'history' } | { view: 'session'; key: string; runAt?: number };

/** A link to a session, which opens on its latest run or on the one that started at `runAt`. */
export function sessionHref(key: string, runAt?: number): string {
  // An address cannot hold a lone surrogate, and JSON escapes it.
  const text = key.isWellFormed() ? key : JSON.stringify(key);
  return `#session=${encodeURIComponent(text)}${runAt === undefined ? '' : `&run=${runAt}`}`;
}

export function useRoute(): Route {
  const address = useAddress();
  const key = address.get('session');
  if (!key) return { view: address.has('history') ? 'history' : 'sessions' };
  return { view: 'session', key: unescapeKey(key), runAt: Number(address.get('run')) || undefined };
}

export function useAddress(): URLSearchParams {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return useMemo(() => new URLSearchParams(hash.slice(1)), [hash]);
}

/** Sets parts of the address, and removes the empty ones, without adding a step for Back to undo. */
export function changeAddress(changes: Record<string, string | undefined>): void {
  const address = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value) address.set(name, value);
    else address.delete(name);
  }
  history.replaceState(null, '', `#${String(address).replace(/=(?=&|$)/g, '')}`);
  dispatchEvent(new Event('hashchange'));
}

function unescapeKey(text: string): string {
  try {
    return text.startsWith('"') ? (JSON.parse(text) as string) : text;
  } catch {
    return text;
  }
}
