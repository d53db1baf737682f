import { useEffect, useState } from 'preact/hooks';
import { findTab, inspectTab, type TabFacts } from '../../lib/background/live/inspect';
import { readSavingFault, type SavingFault } from '../../lib/storage/saving-fault';
import browser, { type Tabs } from 'webextension-polyfill';

/** A page does not announce what its tap has noticed, so the popup looks again while it is in view. */
const INSPECT_EVERY_MS = 1000;

/** The tab that the popup is about. Its `facts` come later, and never from a page that hangs. */
export function useTab(firstTab: Tabs.Tab | undefined): { tab?: Tabs.Tab; facts?: TabFacts } {
  const [found, setFound] = useState<{ tab?: Tabs.Tab; facts?: TabFacts }>({ tab: firstTab });
  useEffect(() => {
    let [asked, answered] = [0, 0];
    async function refresh(): Promise<void> {
      const turn = ++asked;
      const tab = await findTab();
      setFound((before) => (before.tab?.id === tab?.id ? before : { tab }));
      const facts = tab && (await inspectTab(tab));
      if (turn < answered) return;
      answered = turn;
      setFound({ tab, facts });
    }
    const timer = setInterval(() => document.hidden || refresh(), INSPECT_EVERY_MS);
    const events = [browser.storage.local.onChanged, browser.tabs.onActivated, browser.tabs.onRemoved];
    for (const event of events) event.addListener(refresh);
    void refresh();
    return () => {
      clearInterval(timer);
      for (const event of events) event.removeListener(refresh);
    };
  }, []);
  return found;
}

export function useSavingFault(): SavingFault | undefined {
  const [fault, setFault] = useState<SavingFault>();
  useEffect(() => {
    const refresh = (): void => void readSavingFault().then(setFault);
    browser.storage.session.onChanged.addListener(refresh);
    refresh();
    return () => browser.storage.session.onChanged.removeListener(refresh);
  }, []);
  return fault;
}
