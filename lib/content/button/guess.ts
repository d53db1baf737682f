// Finds the model button on a page that we have never seen, by its role, its name and its text.
import { shownIn } from '../placement/dom';
import { promptBox } from '../placement/measure';

export interface Cues {
  /** What the page calls it: its label, title and ids. */
  name: string;
  text: string;
  opensList: boolean;
  isByPrompt: boolean;
}

const BUTTONS = 'button, select, summary, [role=button], [role=combobox], [aria-haspopup]';
const CHOICES = '[role=menu], [role=listbox], [role=log], article';
const NAMES = ['aria-label', 'title', 'id', 'name', 'data-testid', 'data-test-id', 'data-action'];

const SAYS_MODEL = /(?<![a-z])(model|llm)(?![a-z])|模型/i;
const SAYS_CHOOSE = /select|choose|switch|change|pick|选择|切换/i;
const FAMILIES = `(chat)?gpt o[134] claude sonnet opus haiku gemini gemma deepseek qwen qwq llama mi[sx]tral codestral
  devstral grok kimi glm minimax phi nemotron doubao`.split(/\s+/);
const MODEL_NAME = new RegExp(`^(\\S+\\s?[/:·]\\s?)?(${FAMILIES.join('|')})(?![a-z])\\S*( \\S+){0,3}$`, 'i');

/** No one cue is enough: a chat's title may name a model, and any menu opens a list. */
export const ENOUGH = 4;

export function score({ name, text, opensList, isByPrompt }: Cues, model?: string): number {
  if (text.length > 60) return 0;
  const words = `${name.replace(/([a-z])([A-Z])/g, '$1 $2')} ${text.length <= 20 ? text : ''}`;
  const isNamed = SAYS_MODEL.test(words);
  const isModel = model !== undefined && text.toLowerCase() === model.toLowerCase();
  return (
    (isNamed ? 2 + (SAYS_CHOOSE.test(words) ? 2 : 0) : 0) +
    (isModel ? 4 : MODEL_NAME.test(text) ? 3 : 0) +
    (opensList ? 2 : 0) +
    (isByPrompt ? 1 : 0)
  );
}

export function textOf(element: Element): string {
  const shown = element instanceof HTMLSelectElement ? element.selectedOptions[0] : element;
  const text = element instanceof HTMLInputElement ? element.value : shown?.textContent;
  return (text ?? '').replace(/\s+/g, ' ').trim();
}

function nameOf(element: Element): string {
  // Reading `labels` searches the whole document, so it is kept for the one element that relies on them.
  const labels = [...(element instanceof HTMLSelectElement ? element.labels : (element.ariaLabelledByElements ?? []))];
  return [...NAMES.map((name) => element.getAttribute(name)), ...labels.map(textOf)].join(' ');
}

/** `model` is the name that the run itself gave. */
export function guessButton(nearby: Element[], model?: string): Element | undefined {
  const prompt = promptBox(nearby)?.getBoundingClientRect();
  let best: { element?: Element; points: number } = { points: ENOUGH - 1 };
  for (const element of shownIn(nearby, BUTTONS)) {
    const { top, bottom, left, right, height } = element.getBoundingClientRect();
    if (height > 80 || element.closest(CHOICES)) continue;
    const opensList = element.matches('select, [role=combobox], [aria-haspopup]:not([aria-haspopup=false])');
    const isByPrompt =
      prompt !== undefined &&
      Math.max(top - prompt.bottom, prompt.top - bottom) < 60 &&
      Math.max(left - prompt.right, prompt.left - right) < 20;
    const points = score({ name: nameOf(element), text: textOf(element), opensList, isByPrompt }, model);
    if (points > best.points) best = { element, points };
  }
  return best.element;
}
