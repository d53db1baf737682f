// Reads what a page has done since a submission. It looks only at what changed, and never asks for a layout.
import type { Submission } from './submissions';
import { takeChanges } from './changes';
import { draftIn, findComposer, stopKind, stopsNear } from './composer';
import { createGrowthMeter, lettersOf } from './growth';
import { trackIndicators } from './indicators';
import { isUsable, isVisible, labelOf, within } from './markup';
import { awaitsAnswer, isFatal, isProse, isThinking, partOf, toolAt, type Tool } from './parts';

/** What the page shows at one scan. Nothing in it is content. */
export interface Snapshot {
  /** What became of the text that was submitted. `edited` means that Enter only made a new line in it. */
  composer: 'unsent' | 'edited' | 'empty' | 'drafting' | 'locked' | 'gone';
  /** Something shows that only an agent's chat would. */
  isAgent: boolean;
  /** The stop button. */
  stop?: Element;
  /** The page marks a reply as under way in some other way. */
  isBusy: boolean;
  isAsking: boolean;
  isThinking: boolean;
  tools: Tool[];
  /** What gained text since the last scan. */
  grew?: 'answer' | 'thoughts' | 'tool';
  /** A passage of an answer came whole. */
  hasNewAnswer: boolean;
  /** An error shows, and no text has come since. A `fatal` one is known to end the run. */
  error?: 'shown' | 'fatal';
}

/** A passage that has gained words this many times in a row is being written by a model. */
const STREAK = 3;
const NOTHING = { isAgent: false, isBusy: false, isAsking: false, isThinking: false, tools: [], hasNewAnswer: false };

export function createReader({ field, text, oldStops, mutations }: Submission): () => Snapshot {
  const measure = createGrowthMeter();
  const readIndicators = trackIndicators();
  const prompt = lettersOf(text);
  const quotesPrompt = (words: string | null): boolean => lettersOf(words ?? '').includes(prompt.slice(0, 24));
  let composer: Element | undefined = field;
  let stop: Element | undefined;
  /** Where the page has repeated the prompt, as a chat does and a search or a form need not. */
  let echo: Element | undefined;
  let isTaken = false;
  let isAgent = false;

  function readComposer(): Snapshot['composer'] {
    if (!composer || !isVisible(composer)) composer = findComposer();
    if (!composer) return 'gone';
    if (composer.matches(':disabled, [readonly], [contenteditable=false]')) return 'locked';
    const draft = draftIn(composer);
    if (!draft.trim()) return 'empty';
    if (isTaken || !quotesPrompt(draft)) return 'drafting';
    return draft === text ? 'unsent' : 'edited';
  }

  function readText(passages: Element[]): Pick<Snapshot, 'grew' | 'hasNewAnswer'> & { written?: Element } {
    const read: ReturnType<typeof readText> = { hasNewAnswer: false };
    // A page may mirror or preview a draft as it is typed.
    const draft = lettersOf(composer ? draftIn(composer) : '');
    for (const passage of passages) {
      const { change, streak, letters } = measure(passage);
      if (change === 'none' || prompt.includes(letters) || draft.includes(letters)) continue;
      const part = partOf(passage);
      if (change === 'new' ? !isProse(passage) : part === 'aside') continue;
      if (change === 'new') read.hasNewAnswer = true;
      else read.grew = part === 'thoughts' || part === 'tool' ? part : 'answer';
      read.written = passage;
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
    if (state === 'unsent' || state === 'edited') return { ...NOTHING, composer: state };
    if (!isTaken) for (const { shadowRoot } of within(document.body)) if (shadowRoot) mutations.watch(shadowRoot);
    isTaken = true;

    const { nodes, elements, passages } = takeChanges(mutations);
    if (!isAgent && !echo)
      echo = elementOf(nodes.findLast((node) => !composer?.contains(node) && quotesPrompt(node.textContent)));
    const { written, ...read } = readText(passages);
    const { running, approvals, errors, placeholders } = readIndicators(elements, written);
    if (!stop || !stopKind(stop)) stop = composer && newStop(composer, oldStops);

    const marks = running.filter((mark) => !mark.contains(composer ?? null));
    const tools = toolsAt(marks);
    // A person's own message may be marked as pending too.
    const isOwn = (mark: Element): boolean => !isAgent && mark.role !== 'log' && quotesPrompt(mark.textContent);
    const isAwaited = placeholders.length > 0 || marks.some((mark) => awaitsAnswer(mark) && !isOwn(mark));
    isAgent ||= (stop !== undefined && isAgentsButton(stop)) || (echo !== undefined && (isAwaited || tools.length > 0));
    return {
      ...read,
      composer: state,
      isAgent,
      stop,
      isBusy: state === 'locked' || isAwaited || running.some(({ ariaBusy }) => ariaBusy === 'true'),
      isAsking: approvals.some(isUsable),
      isThinking: marks.some(isThinking),
      tools,
      error: errors.some(isFatal) ? 'fatal' : errors[0] && 'shown',
    };
  };
}

const elementOf = (node?: Node): Element | undefined =>
  node instanceof Element ? node : (node?.parentElement ?? undefined);

/** A page may rebuild an old button, so one is new only if there are more than there were. */
function newStop(composer: Element, oldStops: Element[]): Element | undefined {
  const rebuilt = oldStops.filter(({ isConnected }) => !isConnected).length;
  const others = [...stopsNear(composer)].filter((button) => !oldStops.includes(button));
  return others.length > rebuilt ? others[0] : undefined;
}

/** One call may carry several marks, one inside another. */
function toolsAt(marks: Element[]): Tool[] {
  const tools = new Map(marks.flatMap((mark) => toolAt(mark) ?? []).map((tool) => [tool.element, tool]));
  const elements = [...tools.keys()];
  return [...tools.values()].filter(({ element }) => !elements.some((one) => one !== element && element.contains(one)));
}
