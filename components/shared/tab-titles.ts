import { useEffect, useState } from 'preact/hooks';
import browser from 'webextension-polyfill';
import type { LiveSession } from '../../lib/background/live/sessions';
import { readTabTitles } from '../../lib/background/live/tabs';

/** Gives the title of the tab that has a session on screen. Titles are read from the browser and never stored. */
export function useTabTitles(): (session: LiveSession | undefined) => string | undefined {
  const [titles, setTitles] = useState<Map<number, string>>();
  useEffect(() => {
    const refresh = (): void => void readTabTitles().then(setTitles);
    browser.tabs.onUpdated.addListener(refresh);
    refresh();
    return () => browser.tabs.onUpdated.removeListener(refresh);
  }, []);
  return (session) => (session?.isOnScreen ? titles?.get(session.tabId) : undefined);
}
