// "Pick the button". While it lasts, the page gets neither the user's clicks nor the keys that pick.
import css from '../../assets/styles/picker.css?inline';
import { announcePickEnded, onPickEnded } from '../../lib/messaging/pick';
import { guessButton, textOf } from '../../lib/content/button/guess';
import { describeButton } from '../../lib/content/button/picked';
import { t } from '../../lib/text/i18n';
import { CONTROLS, ancestorsOf, OURS, nearbyElements, shownIn } from '../../lib/content/dom';
import { ask } from '../../lib/messaging/messages';
import { createHost } from '../overlay/host';

declare global {
  var waitlightPicker: AbortController | undefined;
}

const PRESSES = ['pointerdown', 'pointerup', 'mousedown', 'mouseup', 'click', 'dblclick', 'touchstart', 'touchend'];
const STEPS: Record<string, number | undefined> = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
/** Long enough to swallow the rest of the click or key press, a double click included. */
const SWALLOW_MS = 400;
const CONFIRMATION_MS = 1600;
const TALLEST_BUTTON = 100;
const LONGEST_TEXT = 100;
const NOT_BUTTONS = 'iframe, textarea, [contenteditable]:not([contenteditable=false])';

export function startPicker(lifetime: AbortSignal): void {
  globalThis.waitlightPicker?.abort();
  const picker = (globalThis.waitlightPicker = new AbortController());
  const signal = AbortSignal.any([picker.signal, lifetime]);
  const options = { capture: true, passive: false, signal };

  const { host, root, attach } = createHost('waitlight-picker', css);
  const part = (className: string, textContent = ''): HTMLElement =>
    Object.assign(document.createElement('div'), { className, textContent });
  const [outline, banner, title] = [part('outline'), part('banner'), part('title', t('picker_title'))];
  banner.role = 'alert';
  banner.append(title, part('keys', t('picker_keys')));
  root.append(outline, banner);
  attach();

  let target: Element | undefined;
  let isPicked = false;

  function highlight(element: Element | undefined): void {
    if (isPicked) return;
    target = element;
    outline.hidden = !target;
    if (!target) return;
    const { x, y, width, height } = target.getBoundingClientRect();
    const { borderRadius } = getComputedStyle(target);
    Object.assign(outline.style, {
      left: `${x}px`,
      top: `${y}px`,
      width: `${width}px`,
      height: `${height}px`,
      borderRadius,
    });
    banner.classList.toggle('low', y < 100);
  }

  async function pick(): Promise<void> {
    if (!target || isPicked) return;
    isPicked = true;
    setTimeout(() => picker.abort(), SWALLOW_MS);
    banner.replaceChildren(part('title', t('picker_done')));
    await ask('saveButton', describeButton(nearbyElements(), target));
    await announcePickEnded();
  }

  function step(by: number): void {
    const controls = shownIn(nearbyElements(), CONTROLS).filter(canBeButton);
    const next = controls.at(
      (Math.max(target ? controls.indexOf(target) : -1, by < 0 ? 0 : -1) + by) % controls.length,
    );
    // The focus tells a screen reader which control this is, and scrolls to it.
    (next as HTMLElement | undefined)?.focus();
    highlight(next);
  }

  function onKey(event: KeyboardEvent): void {
    const { key, type } = event;
    if (!STEPS[key] && !['Enter', ' ', 'Escape'].includes(key)) return;
    swallow(event);
    if (type !== 'keydown' || isPicked) return;
    if (STEPS[key]) step(STEPS[key]);
    else if (key !== 'Escape') void pick();
    else void (picker.abort(), announcePickEnded());
  }

  for (const name of PRESSES) addEventListener(name, swallow, options);
  for (const name of ['keydown', 'keyup'] as const) addEventListener(name, onKey, options);
  for (const name of ['pointermove', 'focusin'])
    addEventListener(name, (event) => highlight(controlOf(event)), options);
  addEventListener('scroll', () => highlight(target), options);
  onPickEnded(() => isPicked || picker.abort(), signal);
  signal.addEventListener('abort', () => setTimeout(() => host.remove(), isPicked ? CONFIRMATION_MS : 0));
  highlight(guessButton(nearbyElements()));

  function swallow(event: Event): void {
    if (!event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    // A disabled button gets no click, and many model buttons are disabled during a run.
    if (event.type !== 'pointerup' || (event as PointerEvent).button !== 0) return;
    highlight(controlOf(event));
    if (!target && !isPicked) title.textContent = t('picker_refused');
    void pick();
  }
}

/** The control that an event is in, or else what looks like one by its pointer. Plain text and text boxes are not. */
function controlOf(event: Event): Element | undefined {
  const [first] = event.composedPath();
  const ancestors = first instanceof Element ? ancestorsOf(first) : [];
  if (ancestors.some((element) => element.matches(OURS))) return undefined;
  const small = ancestors.filter((element) => element.getBoundingClientRect().height <= TALLEST_BUTTON);
  const control =
    small.find((element) => element.matches(CONTROLS)) ??
    small.findLast((element) => getComputedStyle(element).cursor === 'pointer');
  return control && canBeButton(control) ? control : undefined;
}

/** The overlay is drawn over the picked button, so it must not be something that the user reads or types in. */
function canBeButton(control: Element): boolean {
  return !control.matches(NOT_BUTTONS) && textOf(control).length <= LONGEST_TEXT;
}
