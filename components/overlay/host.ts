/** An element of ours with its own styles, which is put in the page only when there is something to show. */
export function createHost(tag: string, css: string): { host: HTMLElement; root: HTMLElement; attach(): void } {
  // At an update, Firefox ends the old script before it can remove its element.
  for (const stale of document.querySelectorAll(tag)) stale.remove();

  const host = document.createElement(tag);
  const style = Object.assign(document.createElement('style'), { textContent: css });
  const root = document.createElement('div');
  host.attachShadow({ mode: 'open' }).append(style, root);
  return {
    host,
    root,
    // After the body, not in it: frameworks own the body's children, and of equal z-indexes the later one wins.
    attach: () => void (host.isConnected || (document.body && document.documentElement.append(host))),
  };
}
