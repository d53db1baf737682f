// What the popup can find out about a tab by looking into it.
import browser, { type Tabs } from 'webextension-polyfill';
import type { Notices } from '../../model/presence';
import { isOn } from '../site-access';

export interface FrameFacts {
  origin: string;
  /** Absent where no relay runs. */
  relay?: { isLate: boolean; notices: Notices };
  /** The origins of the frames that it shows, where those are large enough to hold a chat. */
  embeds: string[];
}

export interface TabFacts {
  /** Every web origin in the tab, the page's own first. */
  sites: { origin: string; isOn: boolean }[];
  /** The frames that we may read. */
  frames: FrameFacts[];
}

/** The origin of a web page. The browser's own pages, and those whose address it keeps from us, have none. */
export function webOrigin(url = ''): string | undefined {
  return /^https?:/.test(url) ? URL.parse(url)?.origin : undefined;
}

/** The tab under the toolbar's popup. When the popup is itself a tab, the web tab that was used last. */
export async function findTab(): Promise<Tabs.Tab | undefined> {
  const isInTab = (await browser.tabs.getCurrent()) !== undefined;
  if (!isInTab) return (await browser.tabs.query({ active: true, currentWindow: true }))[0];
  const tabs = (await browser.tabs.query({})).filter(({ url }) => webOrigin(url));
  return tabs.sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))[0];
}

export async function inspectTab({ id, url }: Tabs.Tab): Promise<TabFacts> {
  const answers = await browser.scripting
    .executeScript({ target: { tabId: id!, allFrames: true }, injectImmediately: true, func: describeFrame })
    // An error page, or one that the browser protects.
    .catch(() => []);
  const frames = answers.flatMap((answer) => (answer?.result ? [answer.result as FrameFacts] : []));
  const addresses = [url, ...frames.flatMap(({ origin, relay, embeds }) => [relay && origin, ...embeds])];
  const origins = new Set(addresses.map(webOrigin).filter((origin) => origin !== undefined));
  const sites = await Promise.all([...origins].map(async (origin) => ({ origin, isOn: await isOn(origin) })));
  return { sites, frames };
}

/** Runs in each frame, so it can use nothing from outside itself. */
function describeFrame(): FrameFacts {
  const relay = globalThis.waitlight?.isConnected() ? globalThis.waitlight : undefined;
  const roots: ParentNode[] = [document];
  // A page with an agent of its own is not searched for one in a frame. Chat widgets like to sit in a shadow root.
  if (relay?.notices.protocol) roots.pop();
  for (const root of roots) {
    for (const { shadowRoot } of root.querySelectorAll('*')) if (shadowRoot) roots.push(shadowRoot);
  }
  const embeds = roots
    .flatMap((root) => [...root.querySelectorAll('iframe')])
    .filter(({ offsetWidth, offsetHeight }) => offsetWidth >= 200 && offsetHeight >= 120)
    .map(({ src }) => URL.parse(src)?.origin ?? '');
  return { origin: location.origin, relay: relay && { isLate: relay.isLate, notices: relay.notices }, embeds };
}
