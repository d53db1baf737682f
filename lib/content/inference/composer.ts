// The field where a prompt is typed, and the buttons around it.
import { ancestorsOf } from '../placement/dom';
import { isButton, isUsable, isVisible, labelOf, markupOf, within, wordsIn } from './markup';

const FIELD = 'textarea, input:not([type]), input[type=text], [contenteditable]:not([contenteditable=false])';
const SEARCH = / (search|filter|find|搜索) /;
const STOP = / (stop|abort|interrupt) |停止|中止/;
const CANCEL = /^ +(cancel|取消) +$/;
const NOT_AN_AGENT = / (record|voice|dictat|audio|video|play|speak|listen|shar|upload|download|timer)/;
const CHAT = / (messages?|chat|ask|agent|assistant|ai|composer) |消息|提问|问题|对话/;
const COMMAND = / (command|cmd|terminal|shell|console|query) /;
/** How far out from the field its buttons may be, in levels and in elements. */
const NEAR = { levels: 9, elements: 400 };

export function isComposer(target: unknown): target is Element {
  if (!(target instanceof Element) || !target.matches(FIELD)) return false;
  if (target.localName !== 'input') return true;
  const purpose = ['name', 'role', 'placeholder', 'aria-label'].map((name) => target.getAttribute(name));
  return !SEARCH.test(wordsIn(`${purpose}`)) && !target.closest('search, [role=search], form:has([type=password])');
}

/** Whether a field is made for talking to someone, as a timer's description or a command line is not. */
export function isChatComposer(field: Element): boolean {
  const around = surroundingsOf(field).slice(0, 4);
  const labels = ['name', 'placeholder', 'data-placeholder', 'aria-label'].map((name) => field.getAttribute(name));
  const words = wordsIn(`${labels}`) + around.map(markupOf).join('');
  if (CHAT.test(words)) return true;
  const sends = (each: Element): boolean => isButton(each) && / send |发送/.test(labelOf(each) + markupOf(each));
  return !COMMAND.test(words) && (/ prompt /.test(words) || within(around.at(-1)!).take(NEAR.elements).some(sends));
}

/** What has been typed. An editor may keep its placeholder inside itself. */
export function draftIn(field: Element): string {
  if ('value' in field) return String(field.value);
  return field.textContent.replace(field.querySelector('[contenteditable=false]')?.textContent ?? '', '');
}

export function surroundingsOf(field: Element): Element[] {
  return ancestorsOf(field).slice(0, NEAR.levels);
}

/** A button that only says "Cancel" is weaker evidence of a run: it may as well be an upload's. */
export function stopKind(element: Element): 'stop' | 'cancel' | undefined {
  if (!isButton(element)) return undefined;
  const label = labelOf(element);
  const words = [element, ...element.children].map(markupOf).join('') + label;
  const kind = STOP.test(words) ? 'stop' : CANCEL.test(label) ? 'cancel' : undefined;
  return kind && !NOT_AN_AGENT.test(words) && isUsable(element) ? kind : undefined;
}

/** The buttons near a field that would stop something, the nearest first. */
export function* stopsNear(field: Element): Generator<Element> {
  const line = surroundingsOf(field);
  let left = NEAR.elements;
  for (const [level, around] of line.entries()) {
    for (const element of within(around, line[level - 1] ?? field)) {
      if (left-- === 0) return;
      if (stopKind(element)) yield element;
    }
  }
}

/** Searches from the end of the page, where a chat has its composer. */
export function findComposer(): Element | undefined {
  return within(document.body)
    .take(3000)
    .find((element) => isComposer(element) && isVisible(element));
}
