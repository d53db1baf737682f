// Reads the names that a page's author gave to elements: tags, classes, attributes and the labels of buttons.

const NAMING =
  /^(class|id|title|data-(test-?id|state|status|slot|component|icon|variant|role|from|.*type|.*author.*))$/;

/** `_stopIcon_g4m` gives ` stop icon g4m `, so that a pattern can ask for whole words. */
export function wordsIn(text: string): string {
  return ` ${text.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[^\p{L}\d]+/gu, ' ')} `.toLowerCase();
}

/** The words in an element's tag, classes and naming attributes. */
export function markupOf(element: Element): string {
  const names = element.getAttributeNames().filter((name) => NAMING.test(name));
  // A utility class with a condition, such as `group-[.running]:block`, says nothing of what holds now.
  const values = names.map((name) => element.getAttribute(name)!.replace(/\S*[:[]\S*/g, ''));
  return wordsIn(`${element.localName} ${values.join(' ')}`);
}

/** The first words of what a control is called. */
export function labelOf(element: Element): string {
  return wordsIn((element.ariaLabel || element.textContent).trim().slice(0, 40));
}

export function isButton(element: Element): boolean {
  return element.localName.endsWith('button') || element.matches('[role=button], input[type=submit]');
}

export const isOurs = (element: Element): boolean => element.localName.startsWith('waitlight-');

/** This makes the browser work out styles, but not layout. */
export const isVisible = (element: Element): boolean => element.checkVisibility({ visibilityProperty: true });

export function isUsable(element: Element): boolean {
  return isVisible(element) && !element.closest(':disabled, [inert]');
}

/** An element and all inside it, open shadow roots included, the last child first. */
export function* within(element: Element, except?: Element): Generator<Element> {
  if (element === except || element.localName === 'svg' || isOurs(element)) return;
  yield element;
  for (const parent of [element, element.shadowRoot]) {
    for (let child = parent?.lastElementChild; child; child = child.previousElementSibling) {
      yield* within(child, except);
    }
  }
}
