// Tells the parts of a reply apart by their markup: the answer, the thoughts, a tool, a request for approval.
import { ancestorsOf } from '../dom';
import { keptName, keptTitle, shownTitle } from '../../model/names';
import type { ToolOutcome } from '../../model/signal';
import { isButton, labelOf, markupOf, within, wordsIn } from './markup';

const ASSISTANT = / (assistant|bot|ai) /;
const USER = / (user|human) /;
const THOUGHTS = / (think|thinking|thoughts?|reasoning) |思考|推理/;
const TOOL = / tool (?!btn|button|bar|tip)| function call /;
const ASIDE = 'button, [role=button], [role=status], [role=alert], [role=tooltip], [contenteditable], textarea, nav';
const DISCLOSURE = 'summary, [aria-expanded], [role=button]';
/** How many levels above its text a part is marked, at most. */
const REACH = 8;

const RUNNING_STATE = /^(running|pending|in.progress|executing|input-available)$/;
/** Cheap to test, and rules most elements out before their markup is split into words. */
const MAY_BE_RUNNING = /running|pending|spin|loading|typing|active/i;
const RUNNING_WORD = / (running|pending|spinner|animate spin|loading|typing|text active) /;

/** Whole titles that say only which tool it is: "🛠️ Used tool search", "Running web_search…". */
const TOOL_TITLES = [
  /^\P{L}*(?:(?:us(?:ed|ing)|call(?:ed|ing)|running) tool:?|tool:) ['"`]?([\w.-]+?)['"`]?[.…\s]*$/iu,
  /^\P{L}*(?:Using|Calling|Running):? ['"`]?([a-z][a-z\d_]*)['"`]?[.…\s]*$/u,
];
/** A title that names an action, such as "Searching the web", and not the model's own work. */
const ACTION =
  /^ +((?!(work|process|load|generat|writ|prepar|wait|respond|answer|typ))[a-z]+ing |正在(调用|运行|执行|搜索|读取))/;
const IDENTIFIER = /^[a-z_$][\w.:-]{0,63}$/i;

/** Markup that holds a tool's name: in an attribute, or else as its text. Unless it `isName`, it may hold a free title. */
const NAME_HOLDERS: { selector: string; attribute?: string; prefix?: string; isName?: boolean }[] = [
  { selector: '[data-tool-name]', attribute: 'data-tool-name', isName: true },
  { selector: '[data-tool]', attribute: 'data-tool' },
  { selector: '.tool-name, .toolName, .tool_name, [data-slot=tool-name], [data-testid=tool-name]' },
  // DeepSeek Harness 0.1.0-rc.8
  { selector: '[data-slot="tool.call.toolview"] [data-sample]', attribute: 'data-sample' },
  // opencode 1.19.5
  { selector: '[data-slot=basic-tool-tool-title] > [aria-label]', attribute: 'aria-label' },
  // Chainlit 2.10.0
  { selector: '[data-step-type=tool] .loading-shimmer', attribute: 'id', prefix: 'step-' },
];

export interface Tool {
  /** Absent for a call that only the network has shown. */
  element?: Element;
  name?: string;
  /** The page's wording for a call with no name. It is shown, and not stored. */
  title?: string;
}

/** A spinner, or markup that says that something is under way. */
export function isRunningIndicator(element: Element): boolean {
  if (isMarkedBusy(element) || element.matches('[data-active=true]')) return true;
  const names = `${element.classList} ${element.getAttribute('data-testid')}`;
  return MAY_BE_RUNNING.test(names) && RUNNING_WORD.test(markupOf(element));
}

/** It says so in an attribute that is there for the purpose, and not only in a class name. */
export function isMarkedBusy(element: Element): boolean {
  const says = (name: string, value: string): boolean =>
    name.endsWith('-busy') ? value === 'true' : /^data-.*(state|status)$/.test(name) && RUNNING_STATE.test(value);
  return element.getAttributeNames().some((name) => says(name, element.getAttribute(name)!));
}

/** The words that may say whose message an element is. A button's label only says what it does. */
const bylineOf = (element: Element): string =>
  markupOf(element) + (element.ariaLabel && !isButton(element) ? labelOf(element) : '');

export const isAssistants = (element: Element | null): boolean => element !== null && ASSISTANT.test(bylineOf(element));
export const isUsers = (element: Element): boolean => USER.test(bylineOf(element));

/** What a passage of text belongs to. An `aside` is the page's own wording. The nearest markup decides. */
export function partOf(passage: Element): 'answer' | 'thoughts' | 'tool' | 'aside' | 'unmarked' {
  const isAside = passage.closest(ASIDE) !== null;
  for (const element of ancestorsOf(passage).slice(0, REACH)) {
    const [markup, before] = [markupOf(element), element.previousElementSibling];
    if (isTool(element)) return 'tool';
    if (THOUGHTS.test(markup) || (before && unfolds(before, element) && namesThoughts(before))) return 'thoughts';
    if (isAssistants(element)) return isAside ? 'aside' : 'answer';
  }
  return isAside ? 'aside' : 'unmarked';
}

/** Whether a passage that came whole reads as an answer. */
export function isProse(passage: Element): boolean {
  const [part, markup] = [partOf(passage), ancestorsOf(passage).slice(0, 4).map(markupOf).join('')];
  const isAnswer = part === 'answer' || (part === 'unmarked' && /^ p | (markdown|prose) /.test(markup));
  return isAnswer && !/ (error|failed|warning|danger) /.test(markup);
}

const unfolds = (heading: Element, { id }: Element): boolean =>
  heading.localName === 'summary' || heading.getAttribute('aria-controls') === id;
const namesThoughts = (heading: Element): boolean => THOUGHTS.test(labelOf(heading).slice(0, 24));

function isTool(element: Element): boolean {
  return element.matches('[data-tool], [data-tool-name]') || TOOL.test(markupOf(element));
}

/** The tool that a running indicator belongs to. */
export function toolAt(indicator: Element): Tool | undefined {
  const heading = indicator.closest(DISCLOSURE);
  const title = heading?.textContent.slice(0, 200) ?? '';
  const titled = TOOL_TITLES.map((pattern) => pattern.exec(title)?.[1]).find(Boolean);
  if (heading && titled && !namesThoughts(heading)) return { element: heading, name: keptTitle(titled) };
  const line = ancestorsOf(indicator).slice(0, REACH).filter(isTool);
  // A list of tools holds other calls' names too, so the search goes outwards only through the call's own wrappers.
  const found = line.flatMap((element, level) => namesIn(element, level > 0));
  const name = found.find((each) => each.name)?.name;
  // Some pages draw thoughts with a tool's markup.
  if (line[0])
    return /^(thinking|thought|reasoning)$/i.test(name ?? '')
      ? undefined
      : { element: line[0], name, title: found[0]?.title };
  const isAction = heading && ACTION.test(wordsIn(title)) && !namesThoughts(heading) && !heading.closest('nav, aside');
  return isAction ? { element: heading, title: shownTitle(title) } : undefined;
}

function namesIn(tool: Element, mustBeAlone: boolean): Tool[] {
  return NAME_HOLDERS.flatMap(({ selector, attribute, prefix = '', isName }) => {
    const [holder, another] = tool.matches(selector) ? [tool] : tool.querySelectorAll(selector);
    if (!holder || (another && mustBeAlone)) return [];
    const text = (attribute ? holder.getAttribute(attribute)! : holder.textContent).trim().slice(prefix.length);
    const name = isName || IDENTIFIER.test(text) ? keptName(text) : undefined;
    return { name, title: shownTitle(text) };
  });
}

/** Most pages only take the running indicator away. A call that stays on the page with no error is taken to have succeeded. */
export function outcomeOf({ element }: Tool): ToolOutcome {
  if (!element) return 'ok';
  if (!element.isConnected) return 'unknown';
  return within(element).take(100).some(isMarkedFailed) ? 'failed' : 'ok';
}

function isMarkedFailed(element: Element): boolean {
  const state = ['class', 'data-state', 'data-status', 'data-variant', 'data-testid'].map((name) =>
    element.getAttribute(name),
  );
  return (
    /error|failed/i.test(`${state}`) && / (error|failed) /.test(markupOf(element)) && !element.closest('pre, code')
  );
}

/** An error of the run's own, and not a tool's. */
export function isError(element: Element): boolean {
  const saysSo = !element.firstElementChild && /^\s*(Error|错误)\s*([:：]|$)/.test(element.textContent);
  const isShown = saysSo ? !element.closest('pre, code') : isMarkedFailed(element);
  return isShown && !element.closest('summary') && partOf(element) !== 'tool';
}

/** Gradio 6.8.0 leaves its stop button up after this error. */
export const isFatal = (error: Element): boolean => error.matches('[data-testid=status-tracker] > .error');

/** Whether an indicator is on a section of thoughts. A bare "Thinking…" does not count: pages show it in silence too. */
export function isThinking(indicator: Element): boolean {
  const heading = indicator.closest(DISCLOSURE);
  return heading !== null && namesThoughts(heading);
}

/** A running indicator that stands for an answer to come, and not for just anything that loads. */
export function awaitsAnswer(indicator: Element): boolean {
  const around = ancestorsOf(indicator).slice(0, 3);
  if (indicator.ariaBusy !== 'true') return around.some(isAssistants);
  return (
    around.some(isAssistants) || isAssistants(indicator.lastElementChild) || Boolean(around[1]?.closest('[role=log]'))
  );
}

export const isThinkingElement = (element: Element): boolean => /\b(thinking|reasoning)/.test(element.classList.value);
