// Reads what a page has done since a submission. It looks only at what changed, and never asks for a layout.
import { lineOf } from '../layout/dom';
import type { Submission } from './arm';
import { draftIn, findComposer, stopKind, stopsNear } from './composer';
import { createGrowthMeter, lettersOf } from './growth';
import { isOurs, labelOf, markupOf, within } from './markup';
import {
  awaitsAnswer,
  isAsking,
  isRunningMark,
  isThinking,
  isThinkingElement,
  partOf,
  toolAt,
  verdictOf,
  type Tool,
} from './parts';

/** What the page shows at one look. Nothing in it is content. */
export interface Sight {
  /** What became of the text that was submitted. `edited` means that Enter only made a new line. */
  composer: 'unsent' | 'edited' | 'empty' | 'locked' | 'gone';
  /** Something shows that only an agent's chat would. */
  isAgent: boolean;
  /** The stop button. */
  stop?: Element;
  /** The page marks a reply as under way in some other way. */
  isBusy: boolean;
  isAsking: boolean;
  isThinking: boolean;
  tools: Tool[];
  /** What gained text since the last look. */
  grew?: 'answer' | 'thoughts' | 'tool';
  /** A passage of an answer came whole. */
  hasNewAnswer: boolean;
}

/** A passage that has gained words this many times in a row is being written by a model. */
const STREAK = 3;
/** The most passages read at one look, and the most running marks followed. */
const MOST = { passages: 12, marks: 100 };
const INLINE = /^(span|a|b|i|u|s|em|strong|code|mark|small|sub|sup|del)$/;

export function createReader({ field, text, oldStops, mutations }: Submission): () => Sight {
  const measure = createGrowthMeter();
  const opening = lettersOf(text).slice(0, 24);
  const quotesPrompt = (node: Node): boolean => lettersOf(node.textContent ?? '').includes(opening);
  const isPartOfPrompt = (node: Element): boolean => lettersOf(text).includes(lettersOf(node.textContent));
  const marks = new Set<Element>();
  const approvals = new Set<Element>();
  let composer: Element | undefined = field;
  let stop: Element | undefined;
  let echo: Element | undefined;
  /** A "Thinking…" that stands in for the reply. Once there is one, it is only a heading. */
  let placeholder: Element | undefined;
  let hasReply = false;
  let isTaken = false;
  let isAgent = false;

  function note(element: Element): void {
    if (element.shadowRoot) mutations.watch(element.shadowRoot);
    if (marks.size < MOST.marks && isRunningMark(element)) marks.add(element);
    if (!hasReply && isThinkingElement(element)) placeholder = element;
    if (verdictOf(element) === 'granted') approvals.add(element);
  }

  /** Notes the marks among the changes, and returns the passages whose text may have changed. */
  function digest(): Element[] {
    const passages = new Set<Element>();
    const added = new Set<Node>();
    for (const { type, target, addedNodes, attributeName } of mutations.take()) {
      if (type === 'characterData') added.add(target);
      else if (type === 'childList') for (const node of addedNodes) added.add(node);
      else if (attributeName !== 'style' && !isOurs(target as Element)) note(target as Element);
    }
    for (const node of added) {
      if (!node.isConnected || composer?.contains(node)) continue;
      if (node instanceof Element) for (const element of within(node)) note(element);
      if (!isAgent && !echo && quotesPrompt(node)) echo = node instanceof Element ? node : node.parentElement!;
      const passage = lastPassageIn(node);
      if (passage) passages.add(passage);
    }
    return [...passages].slice(-MOST.passages);
  }

  function readComposer(): Sight['composer'] {
    if (!composer?.checkVisibility({ visibilityProperty: true })) composer = findComposer();
    if (!composer) return 'gone';
    if (composer.matches(':disabled, [readonly], [contenteditable=false]')) return 'locked';
    const draft = draftIn(composer);
    return !draft.trim() ? 'empty' : draft === text ? 'unsent' : 'edited';
  }

  function readText(passages: Element[]): Pick<Sight, 'grew' | 'hasNewAnswer'> {
    const read: ReturnType<typeof readText> = { hasNewAnswer: false };
    for (const passage of passages) {
      const { change, streak } = measure(passage);
      const part = change === 'none' ? 'aside' : partOf(passage);
      if (part === 'aside') continue;
      if (change === 'new') read.hasNewAnswer ||= isWholeAnswer(passage, part) && !isPartOfPrompt(passage);
      else read.grew = part === 'unmarked' ? 'answer' : part;
      isAgent ||= streak >= STREAK;
    }
    return read;
  }

  function isAgentsButton(button: Element): boolean {
    if (/generat|respon|answer|生成|回答/.test(labelOf(button))) return true;
    if (!echo || stopKind(button) === 'stop') return echo !== undefined;
    const isInChat = echo.closest('[role=log]') ?? echo.querySelector('[role=log]');
    return isInChat !== null && !document.querySelector('progress, [role=progressbar]');
  }

  return () => {
    const state = readComposer();
    const sight: Sight = { ...NOTHING, composer: state };
    if (!isTaken && (state === 'unsent' || state === 'edited')) return sight;
    if (!isTaken) for (const { shadowRoot } of within(document.body)) if (shadowRoot) mutations.watch(shadowRoot);
    isTaken = true;

    const read = readText(digest());
    for (const mark of marks) if (!mark.isConnected || !isRunningMark(mark)) marks.delete(mark);
    for (const button of approvals) if (!button.isConnected) approvals.delete(button);
    if (!stop || !stopKind(stop)) stop = composer && newStop(composer, oldStops);
    const shown = [...marks].filter((mark) => !mark.contains(composer ?? null) && isShownMark(mark));
    const tools = toolsAt(shown);
    hasReply ||= read.grew !== undefined || read.hasNewAnswer;
    // A person's own message may be marked as pending too.
    const isAwaited =
      shown.some((mark) => awaitsAnswer(mark) && (isAgent || mark.role === 'log' || !quotesPrompt(mark))) ||
      (!hasReply && placeholder !== undefined && isShownMark(placeholder));
    isAgent ||= (stop !== undefined && isAgentsButton(stop)) || (echo !== undefined && (isAwaited || tools.length > 0));
    return {
      ...sight,
      ...read,
      isAgent,
      stop,
      isBusy: state === 'locked' || isAwaited || [...marks].some(({ ariaBusy }) => ariaBusy === 'true'),
      isAsking: [...approvals].some(isAsking),
      isThinking: shown.some(isThinking),
      tools,
    };
  };
}

const NOTHING = { isAgent: false, isBusy: false, isAsking: false, isThinking: false, tools: [], hasNewAnswer: false };

const isShownMark = (mark: Element): boolean => mark.checkVisibility({ visibilityProperty: true });

/** A page may rebuild an old button, so as many are passed over as there were. */
function newStop(composer: Element, oldStops: Element[]): Element | undefined {
  const rebuilt = oldStops.filter(({ isConnected }) => !isConnected).length;
  return [...stopsNear(composer)].filter((button) => !oldStops.includes(button)).at(-1 - rebuilt);
}

/** The paragraph, or the like, that holds the end of a node's text. */
function lastPassageIn(node: Node): Element | undefined {
  let last: Node | null = node;
  if (!(node instanceof Text)) {
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    for (last = walker.lastChild(); last && !last.nodeValue!.trim();) last = walker.previousNode();
  }
  let passage = last?.parentElement ?? undefined;
  while (passage?.parentElement && INLINE.test(passage.localName)) passage = passage.parentElement;
  return passage?.matches('style, script') ? undefined : passage;
}

function isWholeAnswer(passage: Element, part: string): boolean {
  const markup = lineOf(passage).slice(0, 4).map(markupOf).join('');
  const isProse = part === 'answer' || (part === 'unmarked' && /^ p | (markdown|prose) /.test(markup));
  return isProse && !/ (error|failed|warning|danger) /.test(markup);
}

/** One call may carry several marks, one inside another. */
function toolsAt(marks: Element[]): Tool[] {
  const tools = new Map(marks.flatMap((mark) => toolAt(mark) ?? []).map((tool) => [tool.element, tool]));
  const elements = [...tools.keys()];
  return [...tools.values()].filter(({ element }) => !elements.some((one) => one !== element && element.contains(one)));
}
