// The field where a prompt is typed, and the buttons around it.
import { ancestorsOf } from '../dom';
import { isButton, isUsable, isVisible, labelOf, markupOf, within, wordsIn } from './markup';

const FIELD = 'textarea, input:not([type]), input[type=text], [contenteditable]:not([contenteditable=false])';
const SEARCH = / (search|filter|find|搜索) /;
const CHAT = / (messages?|chat|ask|question|help|agent|assistant|ai|composer) |消息|提问|问题|对话/;
const COMMAND = / (command|cmd|terminal|shell|console|query) /;
/** How far out from the field its buttons may be, in levels and in elements. */
const NEAR_LEVELS = 9;
const NEAR_ELEMENTS = 400;

const purposeOf = (field: Element): string =>
  wordsIn(
    `${['name', 'role', 'placeholder', 'data-placeholder', 'aria-label'].map((name) => field.getAttribute(name))}`,
  );

export function isComposer(target: unknown): target is Element {
  if (!(target instanceof Element) || !target.matches(FIELD)) return false;
  if (target.localName !== 'input') return true;
  return !SEARCH.test(purposeOf(target)) && !target.closest('search, [role=search], form:has([type=password])');
}

/**
 * Whether a field is made for talking to someone, as a timer's description or a command line is not. Chats are also
 * where a field of several lines is sent `byEnter`.
 */
export function isChatComposer(field: Element, byEnter?: boolean): boolean {
  const words = purposeOf(field) + ancestorsOf(field).slice(0, 4).map(markupOf);
  if (CHAT.test(words)) return true;
  return (
    !COMMAND.test(words) &&
    ((byEnter && field.localName !== 'input') ||
      / prompt /.test(words) ||
      / send |发送/.test(`${buttonsNear(field).slice(0, 3).map(wordsOf)}`))
  );
}

/** What has been typed. An editor may keep its placeholder inside itself. */
export function draftIn(field: Element): string {
  if ('value' in field) return String(field.value);
  return field.textContent.replace(field.querySelector('[contenteditable=false]')?.textContent ?? '', '');
}

export function surroundingsOf(field: Element): Element[] {
  return ancestorsOf(field).slice(0, NEAR_LEVELS);
}

/** What a button is called, by its markup and then, after a bar, by its label. */
export function wordsOf(button: Element): string {
  return `${[button, ...button.children].map(markupOf).join('')}|${labelOf(button)}`;
}

/** The buttons near a field that can be pressed, the nearest first. */
export function buttonsNear(field: Element): Element[] {
  const line = surroundingsOf(field);
  const near = line.values().flatMap((around, level) => within(around, line[level - 1] ?? field));
  return [...near.take(NEAR_ELEMENTS)].filter((element) => isButton(element) && isUsable(element));
}

/** Searches from the end of the page, where a chat has its composer. */
export function findComposer(): Element | undefined {
  return within(document.body)
    .take(3000)
    .find((element) => isComposer(element) && isVisible(element));
}
