// DOM queries that also look inside open shadow roots.

export const OURS = 'waitlight-overlay, waitlight-picker';

export const CONTROLS = `a[href], button, input, select, textarea, summary, iframe, [controls], [aria-haspopup], [onclick],
  [contenteditable]:not([contenteditable=false]), [role=button], [role=link], [role=combobox], [role=textbox],
  [role=searchbox], [role=checkbox], [role=radio], [role=switch], [role=slider], [role=tab], [role=menuitem],
  [role=option]`;

export const TEXT_BOXES =
  'textarea, [contenteditable]:not([contenteditable=false]), input[type=text], input:not([type])';

/** More children than this make a list, such as a chat's messages. */
const LONG_LIST = 8;

const isList = (parent: ParentNode): boolean => parent !== document.body && parent.childElementCount > LONG_LIST;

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

/** The lowest text box on the page, which in a chat is where the prompt goes. */
export function promptBox(nearby: Element[]): Element | undefined {
  const bottom = (element: Element): number => element.getBoundingClientRect().bottom;
  return shownIn(nearby, TEXT_BOXES)
    .filter((element) => bottom(element) > 0 && bottom(element) <= innerHeight)
    .sort((a, b) => bottom(b) - bottom(a))[0];
}
