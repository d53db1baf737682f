// DOM queries that also look inside open shadow roots.

export const OURS = 'waitlight-overlay, waitlight-picker';

export const CONTROLS = `a[href], button, input, select, textarea, summary, iframe, [controls], [aria-haspopup], [onclick],
  [contenteditable]:not([contenteditable=false]), [role=button], [role=link], [role=combobox], [role=textbox],
  [role=searchbox], [role=checkbox], [role=radio], [role=switch], [role=slider], [role=tab], [role=menuitem],
  [role=option]`;

/** More children than this make a list, such as a chat's messages. */
const LONG_LIST = 8;

export const isList = (parent: ParentNode): boolean => parent !== document.body && parent.childElementCount > LONG_LIST;

/**
 * The page's elements, open shadow roots included. Items of a list that lie outside the window are skipped whole, so a
 * long conversation costs little more than a short one.
 */
export function nearbyElements(): Element[] {
  const found: Element[] = [];
  const height = innerHeight;
  function visit(parent: ParentNode): void {
    const maySkip = isList(parent);
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      const box = maySkip && child.getBoundingClientRect();
      if (box && box.height > 0 && (box.bottom < 0 || box.top > height)) continue;
      found.push(child);
      if (child.shadowRoot) visit(child.shadowRoot);
      if (child.localName !== 'svg') visit(child);
    }
  }
  visit(document.body);
  return found;
}

export function shownIn(elements: Element[], selector: string): Element[] {
  return elements.filter((element) => element.matches(selector) && isShown(element));
}

export function isShown(element: Element, options?: CheckVisibilityOptions): boolean {
  if (!element.checkVisibility({ visibilityProperty: true, ...options })) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 2 && height > 2;
}

/** The element that it is drawn inside. */
export function parentOf(element: Element): Element | undefined {
  return element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
}

/** An element and all that it is drawn inside, innermost first. */
export function ancestorsOf(element: Element): Element[] {
  const parent = parentOf(element);
  return [element, ...(parent ? ancestorsOf(parent) : [])];
}

/** The page's topmost element at a point. It is far cheaper than `stackAt`. */
export function topAt(x: number, y: number, from: Node = document): Element | undefined {
  const top = (from.getRootNode() as Document | ShadowRoot).elementFromPoint(x, y);
  return top?.matches(OURS) ? stackAt(x, y, from)[0] : (top ?? undefined);
}

/** The page's elements at a point, topmost first, as seen from the tree that `from` is in. */
export function stackAt(x: number, y: number, from: Node = document): Element[] {
  return (from.getRootNode() as Document | ShadowRoot)
    .elementsFromPoint(x, y)
    .filter((element) => !element.matches(OURS));
}
