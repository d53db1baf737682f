import { isOurs, within } from './markup';
import type { Mutations } from './mutations';

/** What a batch of mutations comes to. A node that came and went within it is left out. */
export interface Changes {
  /** Nodes that were added, and text that was rewritten. */
  nodes: Node[];
  /** Every element that is new or has new attributes. */
  elements: Element[];
  /** The paragraphs, or the like, in which the text of those nodes ends. */
  passages: Element[];
}

/** Some pages redraw the whole conversation for each token. */
const MOST_PASSAGES = 48;

/** Also starts watching the shadow roots among them. */
export function takeChanges(mutations: Mutations): Changes {
  const [touched, elements] = [new Set<Node>(), new Set<Element>()];
  for (const { type, target, addedNodes, attributeName } of mutations.take()) {
    if (type === 'characterData') touched.add(target);
    else if (type === 'childList') for (const node of addedNodes) touched.add(node);
    else if (attributeName !== 'style' && !isOurs(target as Element)) elements.add(target as Element);
  }
  const nodes = [...touched].filter(({ isConnected }) => isConnected);
  for (const node of nodes) {
    if (node instanceof Element) for (const each of within(node)) elements.add(each);
  }
  for (const { shadowRoot } of elements) if (shadowRoot) mutations.watch(shadowRoot);
  const holders = new Set(nodes.flatMap((node) => lastTextIn(node)?.parentElement ?? []));
  const passages = new Set([...holders].slice(-MOST_PASSAGES).map(passageAround));
  return { nodes, elements: [...elements], passages: [...passages].filter((each) => each.checkVisibility()) };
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
