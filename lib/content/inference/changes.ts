import { isOurs, within } from './markup';
import type { Recorder } from './recorder';

/** What a batch of mutations comes to. A node that came and went within it is left out. */
export interface Changes {
  /** Nodes that were added, and text that was rewritten. */
  nodes: Node[];
  /** The elements that were added, with all inside them. */
  added: Element[];
  /** Those, and the elements that have new attributes. */
  elements: Element[];
  /** The paragraphs, or the like, in which the text of those nodes ends. */
  passages: Element[];
}

/** Some pages redraw the whole conversation for each token. */
const MOST_PASSAGES = 48;

/** Also starts watching the shadow roots among them. */
export function takeChanges(recorder: Recorder): Changes {
  const [touched, elements] = [new Set<Node>(), new Set<Element>()];
  for (const { type, target, addedNodes, attributeName } of recorder.mutations.splice(0)) {
    if (type === 'characterData') touched.add(target);
    else if (type === 'childList') for (const node of addedNodes) touched.add(node);
    else if (attributeName !== 'style' && !isOurs(target as Element)) elements.add(target as Element);
  }
  const nodes = [...touched].filter(({ isConnected }) => isConnected);
  const added = nodes.flatMap((node) => (node instanceof Element ? [...within(node)] : []));
  for (const element of added) elements.add(element);
  for (const { shadowRoot } of elements) if (shadowRoot) recorder.watch(shadowRoot);
  const holders = new Set(nodes.flatMap((node) => lastTextIn(node)?.parentElement ?? []));
  const passages = new Set([...holders].slice(-MOST_PASSAGES).map(passageAround));
  return { nodes, added, elements: [...elements], passages: [...passages].filter((each) => each.checkVisibility()) };
}

function lastTextIn(node: Node): Node | null {
  if (node instanceof Text) return node;
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  let last = walker.lastChild();
  while (last && !last.nodeValue!.trim()) last = walker.previousNode();
  return last;
}

function passageAround(element: Element): Element {
  const isInline = /^(inline|contents)/.test(getComputedStyle(element).display) && !element.matches('button');
  return isInline && element.parentElement ? passageAround(element.parentElement) : element;
}
