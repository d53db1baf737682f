// Reads what a page has done since a submission. It looks only at what changed, and never asks for a layout.
import { ancestorsOf } from '../dom';
import { askedBy } from './asking';
import { takeChanges } from './changes';
import { draftIn, findComposer } from './composer';
import { isAgentRun, isInRow } from './evidence';
import { createGrowthMeter, lettersOf } from './growth';
import { trackIndicators } from './indicators';
import { isVisible, within } from './markup';
import { awaitsAnswer, isAssistants, isFatal, isMarkedBusy, isProse, isThinking, isUsers } from './parts';
import { partOf, toolAt, type Tool } from './parts';
import { newStop, stopKind } from './stop';
import type { Submission } from './submissions';

/** What the page shows at one scan. Nothing in it is content. */
export interface Snapshot {
  /** What became of the text that was submitted. `edited` means that Enter only made a new line in it. */
  composer: 'unsent' | 'edited' | 'empty' | 'drafting' | 'locked' | 'gone';
  /** The page has shown enough to be taken for an agent's. */
  isAgent: boolean;
  /** The stop button. */
  stop?: Element;
  /** The page marks a reply as under way in some other way. */
  isBusy: boolean;
  isAsking: boolean;
  isQuestion?: boolean;
  isThinking: boolean;
  tools: Tool[];
  /** What gained text since the last scan. */
  grew?: 'answer' | 'thoughts' | 'tool';
  /** A passage of an answer has appeared, and has not yet been seen to grow. */
  hasNewAnswer: boolean;
  /** An error shows, and no text has come since. A `fatal` one is known to end the run. */
  error?: 'shown' | 'fatal';
}

/** A passage that has gained words this many times in a row is being written by a model. */
const STREAK = 3;
/** A few words that stand in for the answer, such as "Working on it…". */
const PLACEHOLDER = /^\s*[^\n]{0,30}(…|\.\.\.)\s*$/;

/** The result takes whether the user has clicked since, which would explain a new stop button. */
export function createReader(submission: Submission): (hasClicked: boolean) => Snapshot {
  const { kind, field, text, oldButtons, recorder } = submission;
  const measure = createGrowthMeter();
  const readIndicators = trackIndicators();
  const prompt = lettersOf(text);
  // A prompt with no letters, such as "2+2", is looked for as it is.
  const quotesPrompt = (words: string | null): boolean =>
    prompt ? lettersOf(words ?? '').includes(prompt.slice(0, 24)) : text !== '' && !!words?.includes(text.trim());
  let composer = field;
  let stop: Element | undefined;
  let echo: Element | undefined;
  /** The elements that were added before the page was taken for an agent's. */
  const news = new WeakSet<Element>();
  let isChat = submission.isChat ?? false;
  let hasAssistant = false;
  let isEchoUsers = false;
  let isSent = kind !== 'typed';
  let isAgent = false;

  function readComposer(): Snapshot['composer'] {
    // Many chats put in a new composer with the first prompt.
    if (!composer || !isVisible(composer)) composer = findComposer();
    if (!composer) return 'gone';
    if (composer.matches(':disabled, [readonly], [contenteditable=false]')) return 'locked';
    const draft = draftIn(composer);
    if (!draft.trim()) return 'empty';
    if (isSent || !quotesPrompt(draft)) return 'drafting';
    return draft === text ? 'unsent' : 'edited';
  }

  function readText(
    passages: Element[],
  ): Pick<Snapshot, 'grew' | 'hasNewAnswer'> & Record<'written' | 'streamed', Element | undefined> {
    const read: ReturnType<typeof readText> = { hasNewAnswer: false, written: undefined, streamed: undefined };
    // A page may mirror or preview a draft as it is typed.
    const draft = lettersOf(composer ? draftIn(composer) : '');
    for (const passage of passages) {
      const { change, streak, letters } = measure(passage);
      if (change === 'none' || prompt.includes(letters) || draft.includes(letters)) continue;
      const part = partOf(passage);
      if (change === 'new' ? !isProse(passage) : part === 'aside') continue;
      // A status line may gain a word once.
      if (part === 'unmarked' && streak === 1 && !isProse(passage)) continue;
      if (change === 'new' && PLACEHOLDER.test(passage.textContent)) continue;
      if (change === 'new') read.hasNewAnswer = true;
      else read.grew = part === 'thoughts' || part === 'tool' ? part : 'answer';
      read.written = passage;
      if (streak >= STREAK) read.streamed = passage;
    }
    return read;
  }

  const isUsersMessage = (element: Element): boolean => isUsers(element) && !element.contains(composer ?? null);

  function readMessages(nodes: Node[], added: Element[]): void {
    const isEcho = (node: Node): boolean =>
      !composer?.contains(node) && !elementOf(node)?.closest('nav, aside') && quotesPrompt(node.textContent);
    for (const element of added) news.add(element);
    // Of a page that was rebuilt whole, only the part that has the prompt.
    const found = elementOf(nodes.findLast(isEcho));
    if (found && !echo?.isConnected) echo = innermost(found, quotesPrompt);
    isEchoUsers ||= echo !== undefined && ancestorsOf(echo).slice(0, 8).some(isUsersMessage);
    hasAssistant ||= added.some(isAssistants);
    isChat ||= hasAssistant || isEchoUsers;
  }

  function isApart(passage: Element): boolean {
    const row = echo?.isConnected ? ancestorsOf(echo).findLast((each) => news.has(each)) : undefined;
    const list = row && ancestorsOf(row)[1];
    return list !== undefined && !hasAssistant && !(news.has(passage) && ancestorsOf(passage).includes(list));
  }

  /** Some pages have it in their header, far from the composer. In a message or a list it is something else's. */
  function farStop(added: Element[]): Element | undefined {
    const isPages = (button: Element): boolean => !button.closest('nav, aside, li') && !isInRow(button, echo, composer);
    return isAgent || hasAssistant ? added.find((each) => stopKind(each) === 'stop' && isPages(each)) : undefined;
  }

  for (const { shadowRoot } of within(document.body)) if (shadowRoot) recorder.watch(shadowRoot);

  return (hasClicked) => {
    const state = readComposer();
    isSent ||= state !== 'unsent' && state !== 'edited';
    const { nodes, added, elements, passages } = takeChanges(recorder);
    if (!isAgent) readMessages(nodes, added);
    const { written, streamed, ...read } = readText(passages);
    const { running, approvals, errors, placeholders } = readIndicators(elements, written);
    if (!stop || !stopKind(stop)) stop = (composer && newStop(composer, oldButtons)) ?? farStop(added);

    const inMessages = running.filter((each) => !each.contains(composer ?? null));
    const isPageBusy = running.some(
      (each) => each.ariaBusy === 'true' || (!inMessages.includes(each) && isMarkedBusy(each)),
    );
    const tools = toolsAt(inMessages);
    // A person's own message may be marked as pending too.
    const isOwn = (each: Element): boolean => !isAgent && each.role !== 'log' && quotesPrompt(each.textContent);
    const isAwaited = placeholders.length > 0 || inMessages.some((each) => awaitsAnswer(each) && !isOwn(each));
    isAgent ||= isAgentRun({
      isChat,
      echo: isSent ? echo : undefined,
      isEchoUsers,
      isRepeat: kind === 'repeat',
      isTaken: kind === 'typed' && isSent,
      composer,
      stop: hasClicked ? undefined : stop,
      isAwaited: isAwaited || tools.length > 0 || (hasAssistant && (isPageBusy || state === 'locked')),
      streamed,
      isApart: streamed !== undefined && isApart(streamed),
    });
    const asked = askedBy(approvals, composer);
    return {
      ...read,
      composer: state,
      isAgent,
      stop,
      isBusy: state === 'locked' || isAwaited || isPageBusy,
      isAsking: asked !== undefined,
      isQuestion: asked === 'question',
      isThinking: inMessages.some(isThinking),
      tools,
      error: errors.some(isFatal) ? 'fatal' : errors[0] && 'shown',
    };
  };
}

const elementOf = (node?: Node): Element | undefined =>
  node instanceof Element ? node : (node?.parentElement ?? undefined);

function innermost(element: Element, holds: (text: string) => boolean): Element {
  const child = [...element.children].findLast(
    (each) => !each.matches('textarea, nav, aside') && holds(each.textContent),
  );
  return child ? innermost(child, holds) : element;
}

/** One call may carry several indicators, one inside another. */
function toolsAt(indicators: Element[]): Tool[] {
  const tools = new Map(indicators.flatMap((each) => toolAt(each) ?? []).map((tool) => [tool.element!, tool]));
  const elements = [...tools.keys()];
  return [...tools].flatMap(([element, tool]) =>
    elements.some((one) => one !== element && element.contains(one)) ? [] : [tool],
  );
}
