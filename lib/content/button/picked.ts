// Describes the button that the user picked by what sets it apart from the others of its tag, and finds it again.
// Each trait is kept as a hash, so that none of the page's text is stored.
import { ancestorsOf, shownIn } from '../dom';
import { isModelName, textOf } from './guess';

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

/** What a button is called, with weights: a name counts for more than text, and text for more than any other trait. */
function identityOf(element: Element): [string, number][] {
  const text = textOf(element);
  return [...namesOf(element).map((name): [string, number] => [hash(name), 5]), [hash(`text ${text}`), text ? 4 : 0]];
}

/** The traits of one of `all` the buttons, with their weights. */
function traitsOf(all: Element[], at: number): Map<string, number> {
  const element = all[at]!;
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
  // These outlast a new sibling, and count only at the same depth of the same tags.
  const trait = (...words: unknown[]): [string, number] => [
    hash([ancestors.map((each) => each.localName), words].join()),
    1,
  ];
  const beside = (by: number): unknown => all[at + by] && identityOf(all[at + by]!)[0]![0];
  return new Map([
    ...identityOf(element),
    trait('look', element.role, element.ariaHasPopup, [...element.classList], element.childElementCount),
    trait('model', isModelName(textOf(element))),
    trait('after', beside(-1)),
    trait('before', beside(1)),
    place(starts),
    // The outermost levels are left out, because frameworks add and remove children at the end of the body.
    place(steps.slice(0, -3).map(({ fromEnd }) => fromEnd)),
    place(landmark < 0 ? starts : [...starts.slice(0, landmark), ...namesOf(ancestors[landmark]!)]),
  ]);
}

/** A tag and the hashes, with spaces between. Those with a `!` are what its neighbours are called. */
export function describeButton(nearby: Element[], button: Element): string {
  const all = shownIn(nearby, CSS.escape(button.localName));
  const at = all.includes(button) ? all.indexOf(button) : all.push(button) - 1;
  const own = traitsOf(all, at);
  const common = new Set(all.flatMap((_, index) => (index === at ? [] : [...traitsOf(all, index).keys()])));
  const neighbours = [all[at - 1], all[at + 1]].flatMap((each) => (each ? identityOf(each) : []));
  return [
    button.localName,
    ...[...own.keys()].filter((trait) => !common.has(trait)),
    ...neighbours.flatMap(([trait, weight]) => (own.has(trait) || !weight ? [] : `!${trait}`)),
  ].join(' ');
}

/** Of two that fit equally well, it takes neither. */
export function findPicked(nearby: Element[], description: string): Element | undefined {
  const [tag, ...traits] = description.split(' ');
  const all = tag ? shownIn(nearby, CSS.escape(tag)) : [];
  const points = all.map((_, at) =>
    [...traitsOf(all, at)].reduce(
      (sum, [trait, weight]) => sum + (traits.includes(trait) ? weight : traits.includes(`!${trait}`) ? -weight : 0),
      0,
    ),
  );
  const most = Math.max(1, ...points);
  return points.indexOf(most) === points.lastIndexOf(most) ? all[points.indexOf(most)] : undefined;
}
