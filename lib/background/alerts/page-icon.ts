// The part of a tab's mark that runs in its page. It adds one `<link>`, which wins over the site's own, and changes none.

export interface MarkedIcon {
  look: string;
  href: string;
  /** The icon that the tab has without a mark. */
  unmarked: string;
}

interface IconState {
  /** The icon from before the first mark, for a page with no link of its own to go back to. */
  unmarked?: string;
  /** The page's content security policy forbids our icon. */
  isRefused?: boolean;
  /** Stops following the page's visibility. */
  following?: AbortController;
  mark?: { change(icon: MarkedIcon): void; remove(): void };
}

declare global {
  var waitlightIcon: IconState | undefined;
}

/** Shows a marked icon, or with none, the site's own. It is injected, so it can use nothing from outside itself. */
export function showIcon(first?: MarkedIcon): void {
  const state = (globalThis.waitlightIcon ??= {});
  const relay = globalThis.waitlight;
  state.unmarked ??= first?.unmarked;
  // The background speaks once, and a page can still be visible then: Firefox hides a tab 300 ms after it is left.
  state.following?.abort();
  const { signal } = (state.following = new AbortController());
  if (first) document.addEventListener('visibilitychange', () => showIcon(first), { signal });
  if (!first || state.isRefused || !relay?.isConnected() || !document.hidden) return state.mark?.remove();
  if (state.mark) return state.mark.change(first);

  /** How long a site's new icon is given to load, before the old one comes back with the mark. */
  const LOADING_MS = 2000;
  const removed = new AbortController();
  const observer = new MutationObserver(followSite);
  let icon = first;
  let link = createLink();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const isIcon = (node: Node): boolean => node instanceof HTMLLinkElement && /(^|\s)icon(\s|$)/i.test(node.rel);
  const siteLinks = (): HTMLLinkElement[] =>
    [...document.querySelectorAll('link')].filter((each) => isIcon(each) && each !== link);
  const siteIcons = (): string => String(siteLinks().map(({ href }) => href));

  function createLink(href = icon.href): HTMLLinkElement {
    // Browsers prefer the last icon, and one that fits any size.
    return Object.assign(document.createElement('link'), { rel: 'icon', sizes: 'any', href });
  }

  function show(): void {
    clearTimeout(timer);
    link.remove();
    link.href = icon.href;
    document.head.append(link);
    observer.takeRecords();
  }

  /** Browsers choose an icon when a link is added or changed, not when one is removed. */
  function showSiteIcon(): void {
    clearTimeout(timer);
    const own = siteLinks();
    link.remove();
    if (own.length === 0 && state.unmarked && !state.isRefused) {
      const plain = document.head.appendChild(createLink(state.unmarked));
      // Firefox reads a link a moment after it is added.
      setTimeout(() => plain.remove(), 250);
    }
    for (const each of own) each.parentNode!.insertBefore(each, each.nextSibling);
    observer.takeRecords();
  }

  function followSite(records: MutationRecord[]): void {
    const nodes = records.flatMap(({ target, addedNodes, removedNodes }) => [target, ...addedNodes, ...removedNodes]);
    if (!nodes.some(isIcon)) return;
    // A site with no link of its own finds ours when it wants to set an icon, and may keep it.
    if (link.isConnected && link.href !== icon.href) link = createLink();
    if (siteIcons() === knownIcons) return show();
    // The background marks the new icon once the browser has loaded it.
    knownIcons = siteIcons();
    showSiteIcon();
    timer = setTimeout(show, LOADING_MS);
  }

  function change(next: MarkedIcon): void {
    if (link.isConnected && next.look === icon.look) return;
    icon = next;
    show();
  }

  function remove(): void {
    removed.abort();
    showSiteIcon();
    observer.disconnect();
    state.mark = undefined;
  }

  /** The page may report each refusal to its server, so we do not try again. */
  function giveUp({ blockedURI, effectiveDirective, disposition }: SecurityPolicyViolationEvent): void {
    state.isRefused = blockedURI.startsWith('data') && effectiveDirective === 'img-src' && disposition === 'enforce';
    if (state.isRefused) remove();
  }

  // Firefox ends our scripts at an update, before they can remove their link.
  document.querySelector('link[href$="#waitlight"]')?.remove();
  let knownIcons = siteIcons();
  state.mark = { change, remove };
  observer.observe(document.head, { subtree: true, childList: true, attributeFilter: ['href', 'rel'] });
  document.addEventListener('securitypolicyviolation', giveUp, { signal: removed.signal });
  relay.lifetime.addEventListener('abort', remove, { signal: removed.signal });
  show();
}
