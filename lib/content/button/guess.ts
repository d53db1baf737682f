// Finds the model button on a page that we have never seen, by its role, its name, its text and its place.
import { ancestorsOf, promptBox, shownIn } from '../dom';

export interface Cues {
  /** What the page calls it to the user: its label and title. */
  name: string;
  /** What the page's author called it: its ids and classes. */
  markup: string;
  text: string;
  /** A `field` is a select or a combobox, as a form has. */
  opens?: 'menu' | 'field';
  place?: 'navigation' | 'byPrompt' | 'bySend';
}

const BUTTONS = `button, select, summary, [role=button], [role=combobox], [aria-haspopup], a[href*=model i],
  [class*=model-select i], [class*=modelSelect i], [class*=model-picker i], [class*=modelPicker i]`;
/** Lists of choices and of messages, where a model's name is only mentioned. */
const MENTIONS = '[role=menu], [role=listbox], [role=log], article';
const NAVIGATION = 'nav, aside, li, [role=navigation], [role=tree], [role=list], [role=tablist]';
const MARKUP = ['id', 'name', 'class', 'data-testid', 'data-test-id', 'data-action'];

const SAYS_MODEL = /(?<![a-z])(model|llm)(?![a-z])|模型/i;
const SAYS_CHOOSE = /select|choose|switch|change|pick|选择|切换/i;
/** "Model variant" and the like stand beside the model's own button. */
const OF_THE_MODEL = /model.(variant|effort|setting|param|option|config)/i;
const CHOOSER = /^((select|choose|switch|change) (a )?model|model( selector| picker)?)([,:].*)?$/i;
const FAMILIES = `(chat)?gpt o[134] claude sonnet opus haiku gemini gemma deepseek qwen qwq llama mi[sx]tral codestral
  devstral grok kimi glm minimax phi nemotron doubao`.split(/\s+/);
/** What follows a family in a model's name. Any other word makes it a title, as in "Claude vs GPT notes". */
const VARIANTS =
  `\\S*\\d\\S* \\(.*\\) [·|-] sonnet opus haiku mini nano pro flash lite turbo max plus air small medium large
  instruct chat code coder codex reasoner thinking instant fast preview latest auto high low`.split(/\s+/);
const MODEL_NAME = new RegExp(
  `^(\\S+\\s?[/:·]\\s?)?(${FAMILIES.join('|')})(?![a-z])\\S*( (${VARIANTS.join('|')})){0,4}$`,
  'i',
);
/** A name of no known family, such as `acme-large-2` or `Nova 1.5`. */
const VERSIONED = /^[a-z][\w./:-]*(\d[\w./:-]*| v?\d[\d.]*( \w+)?)$/i;
/** Other menus that stand beside a send button. */
const SETTING = /^(agent|ask|plan|build|chat|default|high|medium|low|more|tools?|attach|send)\b|\bmode\b/i;

/** No one cue is enough: a chat's title may name a model, and any menu opens a list. */
export const ENOUGH = 4;

export const isModelName = (text: string): boolean => MODEL_NAME.test(text) || VERSIONED.test(text);

const splitWords = (text: string): string => text.replace(/([a-z])([A-Z])/g, '$1 $2');
/** `moonshot/kimi-k2` and `Kimi K2` give the same. */
const bareName = (model: string): string => model.toLowerCase().replace(/^.*\/|[^\p{L}\d]/gu, '');

/** `model` is the name that the run itself gave. */
export function score({ name, markup, text, opens, place }: Cues, model?: string): number {
  if (text.length > 60) return 0;
  const isMarkedUp = SAYS_MODEL.test(splitWords(markup));
  // A sidebar's entries are titled by the user or a model, so their words can be anything.
  const isChooser = opens === 'menu' && CHOOSER.test(name.trim());
  const isBareName = opens === 'menu' && /\d/.test(text) && MODEL_NAME.test(text);
  if (place === 'navigation' && opens !== 'field' && !isMarkedUp && !isChooser && !isBareName) return 0;
  const words = splitWords(`${name} ${markup} ${text.length <= 20 ? text : ''}`);
  const isNear = place === 'byPrompt' || place === 'bySend';
  const isModel = model !== undefined && text !== '' && bareName(text) === bareName(model);
  const saysModel = SAYS_MODEL.test(words) && !OF_THE_MODEL.test(words);
  return (
    (saysModel ? 2 + (SAYS_CHOOSE.test(words) ? 2 : isMarkedUp && isNear ? 1 : 0) : 0) +
    (isModel ? 4 : MODEL_NAME.test(text) ? 3 : isNear && VERSIONED.test(text) ? 2 : 0) +
    (opens ? 2 : 0) +
    (isNear ? 1 : 0) +
    (place === 'bySend' && /\p{L}/u.test(text) && !SETTING.test(text) ? 1 : 0)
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
  return [element.ariaLabel, element.getAttribute('title'), ...labels.map(textOf)].join(' ');
}

/** Of its classes, only those that mention a model: utility classes have words such as "select" in them. */
function markupOf(element: Element): string {
  const classes = [...element.classList].filter((name) => /model|llm/i.test(name));
  return MARKUP.map((name) => (name === 'class' ? classes : element.getAttribute(name))).join(' ');
}

function opening(element: Element): Cues['opens'] {
  if (element.matches('select, [role=combobox]')) return 'field';
  return element.matches('[aria-haspopup]:not([aria-haspopup=false])') ? 'menu' : undefined;
}

/** A whole chat may be in a sidebar, so one that holds the prompt's `field` does not count. */
function isInNavigation(element: Element, field: Element | undefined): boolean {
  const isSidebar = (each: Element): boolean =>
    each.matches(NAVIGATION) || /side-?bar/i.test(`${each.classList} ${each.id}`);
  const aroundField = field ? ancestorsOf(field) : [];
  return ancestorsOf(element).some((each) => !aroundField.includes(each) && isSidebar(each));
}

export function guessButton(nearby: Element[], model?: string): Element | undefined {
  const field = promptBox(nearby);
  const prompt = field?.getBoundingClientRect();
  const isByPrompt = ({ top, bottom, left, right }: DOMRect): boolean =>
    prompt !== undefined &&
    Math.max(top - prompt.bottom, prompt.top - bottom) < 60 &&
    Math.max(left - prompt.right, prompt.left - right) < 60;
  const buttons = shownIn(nearby, BUTTONS)
    .map((element) => ({ element, box: element.getBoundingClientRect() }))
    .filter(({ element, box }) => box.height <= 80 && !element.closest(MENTIONS));
  // The send button, or the stop button in its place, is the last of the composer's.
  const [send] = buttons.flatMap(({ box }) => (isByPrompt(box) ? [box] : [])).sort((a, b) => b.right - a.right);

  function placeOf(element: Element, box: DOMRect): Cues['place'] {
    if (isInNavigation(element, field)) return 'navigation';
    if (!isByPrompt(box)) return undefined;
    const gap = send!.left - box.right;
    return gap > -1 && gap < 80 && box.top < send!.bottom && box.bottom > send!.top ? 'bySend' : 'byPrompt';
  }

  let best: { element?: Element; points: number } = { points: ENOUGH - 1 };
  for (const { element, box } of buttons) {
    const cues = { name: nameOf(element), markup: markupOf(element), text: textOf(element), opens: opening(element) };
    const points = score({ ...cues, place: placeOf(element, box) }, model);
    // Of a wrapper and the button inside it, the button.
    if (points > best.points || (points === best.points && best.element?.contains(element))) best = { element, points };
  }
  return best.element;
}
