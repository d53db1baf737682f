// Ways about a page that see through open shadow roots.

export const OURS = 'waitlight-overlay, waitlight-picker';

const ROLES = 'button link combobox textbox searchbox checkbox radio switch slider tab menuitem option'.split(' ');
export const CONTROLS = [
  'a[href], button, input, select, textarea, summary, iframe, [controls], [aria-haspopup], [onclick]',
  '[contenteditable]:not([contenteditable=false])',
  ...ROLES.map((role) => `[role=${role}]`),
].join();

export type Root = Document | ShadowRoot;

/** The document and every open shadow root of the page's own. */
export function rootsOfPage(): Root[] {
  const roots: Root[] = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let element; (element = walker.nextNode() as Element | null);) {
      if (element.shadowRoot && !element.matches(OURS)) roots.push(element.shadowRoot);
    }
  }
  return roots;
}

export function shownIn(roots: Root[], selector: string): Element[] {
  return roots.flatMap((root) => [...root.querySelectorAll(selector)].filter(isShown));
}

export function isShown(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 2 && height > 2;
}

/** An element and all that it is drawn inside, innermost first. */
export function lineOf(element: Element): Element[] {
  const parent = element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  return [element, ...(parent ? lineOf(parent) : [])];
}

/** The page's elements at a point, topmost first, as seen from the tree that `from` is in. */
export function stackAt(x: number, y: number, from: Node = document): Element[] {
  return (from.getRootNode() as Root).elementsFromPoint(x, y).filter((element) => !element.matches(OURS));
}
