// Describes the button that the user picked by what sets it apart from the others of its tag, and finds it again.
// Class names play no part, and each trait is kept as a hash, so that none of the page's text is stored.
import { ancestorsOf, shownIn } from '../dom';
import { textOf } from './guess';

const NAMING = /^(id|name|title|role|aria-label|aria-haspopup|data-.+)$/;
/** Attributes that change as the button is used, or with each build. */
const UNSTABLE = /^data-(v-|.*(state|open|closed|expanded|active|focus|hover|pressed|disabled))/;

function hash(text: string): string {
  let sum = 0x811c9dc5;
  for (const character of text) sum = Math.imul(sum ^ character.codePointAt(0)!, 0x01000193);
  return (sum >>> 0).toString(36);
}

function namesOf(element: Element): string[] {
  return [...element.attributes]
    .filter(({ name, value }) => NAMING.test(name) && !UNSTABLE.test(name) && !(name === 'id' && /[\d:]/.test(value)))
    .map(({ name, value }) => `${name}=${value}`);
}

/** Each trait with its weight: a name counts for more than text, and text for more than a place in the tree. */
function traitsOf(element: Element): Map<string, number> {
  const ancestors = ancestorsOf(element);
  const steps = ancestors.map((each) => {
    const siblings = each.parentNode?.children;
    const count = siblings?.length ?? 0;
    const index = Array.prototype.indexOf.call(siblings ?? [], each);
    return { fromStart: `${each.localName} ${index}`, fromEnd: `${each.localName} ${count - index}` };
  });
  // The role and the number of siblings are included, so that a neighbour does not match when the button is removed.
  const kind = [element.role, element.ariaHasPopup, element.parentNode?.childElementCount].join();
  const place = (path: string[]): [string, number] => [hash(`${kind} ${path.join()}`), 1];
  const starts = steps.map(({ fromStart }) => fromStart);
  const landmark = ancestors.findIndex((each, index) => index > 0 && namesOf(each).length > 0);
  return new Map([
    ...namesOf(element).map((name): [string, number] => [hash(name), 5]),
    [hash(`text ${textOf(element)}`), textOf(element) ? 4 : 0],
    place(starts),
    // The outermost levels are left out, because frameworks add and remove children at the end of the body.
    place(steps.slice(0, -3).map(({ fromEnd }) => fromEnd)),
    place(landmark < 0 ? starts : [...starts.slice(0, landmark), ...namesOf(ancestors[landmark]!)]),
  ]);
}

/** A tag and the hashes, with spaces between. */
export function describeButton(nearby: Element[], button: Element): string {
  const others = shownIn(nearby, CSS.escape(button.localName)).filter((element) => element !== button);
  const common = new Set(others.flatMap((element) => [...traitsOf(element).keys()]));
  return [button.localName, ...[...traitsOf(button).keys()].filter((trait) => !common.has(trait))].join(' ');
}

export function findPicked(nearby: Element[], description: string): Element | undefined {
  const [tag, ...traits] = description.split(' ');
  let best: { element?: Element; points: number } = { points: 0 };
  for (const element of tag ? shownIn(nearby, CSS.escape(tag)) : []) {
    const weights = traitsOf(element);
    const points = traits.reduce((sum, trait) => sum + (weights.get(trait) ?? 0), 0);
    if (points > best.points) best = { element, points };
  }
  return best.element;
}
