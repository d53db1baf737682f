// Takes the user to a session: its window, its tab, and the session itself within the page.
import browser from 'webextension-polyfill';
import type { OpenBy } from '../../model/descriptor';
import { DESCRIPTORS } from '../../page/protocols/descriptors';
import type { LiveSession, SessionFrame } from './sessions';
import { goToTab } from './tabs';

export async function goToSession(session: LiveSession): Promise<void> {
  const frame = session.frames[0]!;
  await goToTab(frame.tabId);
  // Not awaited: a busy page answers late, and a crashed or discarded one not at all.
  if (!frame.isOnScreen) openSession(frame, session).catch(() => {});
}

/** Has a page show one of its sessions. Where it cannot, the overlay says which one to look for. */
export async function openSession(
  { tabId, frameId }: Pick<SessionFrame, 'tabId' | 'frameId'>,
  { id, protocol }: { id: string; protocol: string },
): Promise<void> {
  const target = { tabId, frameIds: [frameId] };
  const { sessionIn, openBy = {} } = DESCRIPTORS[protocol] ?? {};
  const pattern = sessionIn && !sessionIn.storageKey ? sessionIn.pattern.source : '';
  const { executeScript } = browser.scripting;
  const [own] = await executeScript({
    target,
    args: [id],
    func: (id: string) => globalThis.waitlightSessions?.idInPage(id),
  });
  const idInPage = (own?.result as string | undefined) ?? id;
  // React's keys can be seen only from the page's own world.
  const [answer] = await executeScript({ target, world: 'MAIN', func: openInPage, args: [idInPage, pattern, openBy] });
  await executeScript({
    target,
    args: [id, answer?.result === true],
    func: (id: string, isOpening: boolean) => globalThis.waitlightSessions?.seek(id, isOpening),
  });
}

/** Runs in the page, so it can use nothing from outside itself. `pattern` finds a session's id in an address. */
async function openInPage(id: string, pattern: string, { entry, reveal, address, path }: OpenBy): Promise<boolean> {
  const MOST_REVEALS = 8;
  const all = (selector?: string): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(selector ?? ':not(*)')];

  function isEntry(element: HTMLElement): boolean {
    type Fiber = { key: string | null; return?: Fiber };
    let fiber = Object.entries(element).find(([name]) => name.startsWith('__reactFiber'))?.[1] as Fiber | undefined;
    while (fiber?.key === null) fiber = fiber.return;
    return fiber?.key === id || [...element.attributes].some(({ value }) => value === id);
  }

  const clicked = new Set<HTMLElement>();
  while (entry && !all(entry).some(isEntry) && clicked.size < MOST_REVEALS) {
    const control = all(reveal).find((each) => !clicked.has(each));
    if (!control) break;
    clicked.add(control);
    control.click();
    await new Promise((resolve) => setTimeout(resolve, 300));
  }

  /** The id that an address of this site ends in. A longer path may be an action on the session, such as sharing it. */
  function idIn({ origin, pathname, search, hash }: Location | HTMLAnchorElement): string | undefined {
    const match =
      pattern && origin === location.origin && RegExp(`${pattern}(?![^?#&])`).exec(pathname + search + hash);
    return match ? match[1] : undefined;
  }
  const links = all('a[href]:not([target=_blank], [download])') as HTMLAnchorElement[];
  const link = links.find((each) => [id, encodeURIComponent(id)].includes(idIn(each) ?? ''));
  const control = all(entry).find(isEntry) ?? (address === 'push' ? undefined : link);
  control?.click();

  const model = link ?? [location, ...links].find(idIn);
  const url = model
    ? model.href.replace(idIn(model)!, encodeURIComponent(id))
    : path?.replace('{id}', encodeURIComponent(id));
  if (control || !address || !url) return control !== undefined;
  if (address === 'load') location.assign(url);
  else {
    history.pushState(null, '', url);
    dispatchEvent(new PopStateEvent('popstate'));
  }
  return true;
}
