import { useEffect, useState } from 'preact/hooks';

export type Route = { view: 'sessions' | 'history' } | { view: 'session'; key: string };

export function sessionHref(key: string): string {
  return `#session=${encodeURIComponent(key)}`;
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  const parts = new URLSearchParams(hash.slice(1));
  const key = parts.get('session');
  return key ? { view: 'session', key } : { view: parts.has('history') ? 'history' : 'sessions' };
}
