// Decides when the overlay is drawn, and how much of the page must then be measured again.

/** The page has had no change that matters (`none`), has `changed`, or is due a `search` for the button and for room. */
export type Check = 'none' | 'changed' | 'search';

export interface Scheduler {
  /** Draws before the next paint. */
  redraw(): void;
  /** The same, after a change of the page. */
  recheck(): void;
  /** The same, and once more when the page has caught up with what has just happened. */
  settle(): void;
}

export interface Drawn {
  /** How long the picture stays true if the page does not change. */
  validMs: number;
  /** A change in these parts of the page is followed by a draw, at most every `gapMs`. */
  watch?: { roots: Node[]; gapMs: number };
}

const SETTLING_MS = 400;
const SEARCH_EVERY_MS = 5000;
const INPUTS = ['click', 'contextmenu', 'resize', 'popstate', 'hashchange', 'pageshow', 'visibilitychange'];
const KEYS = ['Enter', 'Escape', 'Tab'];
const MOVES = ['scroll', 'transitionend', 'animationend'];
const MUTATIONS = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ['class', 'style', 'data-theme', 'hidden', 'open'],
};

export function createScheduler(draw: (check: Check) => Drawn, until: AbortSignal): Scheduler {
  const observer = new MutationObserver(onPageChange);
  let timer: ReturnType<typeof setTimeout> | undefined;
  let frame = 0;
  let dueAt = Infinity;
  let settleAt = -Infinity;
  let searchAt = -Infinity;
  let isChanged = true;
  /** `calmUntil` is the earliest time at which a change is drawn. */
  let watching: { calmUntil: number; target: EventTarget } | undefined;

  function stop(): void {
    clearTimeout(timer);
    cancelAnimationFrame(frame);
    frame = 0;
    unwatch();
  }

  function run(): void {
    stop();
    const now = performance.now();
    const check = now >= searchAt ? 'search' : isChanged ? 'changed' : 'none';
    if (check === 'search') searchAt = settleAt > now ? settleAt : now + SEARCH_EVERY_MS;
    const { validMs, watch } = draw(check);
    if (until.aborted) return;
    const [root] = watch?.roots ?? [];
    isChanged = !root;
    runAt(Math.min(now + validMs, root && settleAt > now ? settleAt : Infinity));
    if (!watch || !root) return;

    watching = { calmUntil: now + watch.gapMs, target: root === document.body ? window : root };
    // A page sets its theme on one of these.
    for (const top of [document.documentElement, document.body]) observer.observe(top, { attributes: true });
    for (const each of watch.roots) observer.observe(each, MUTATIONS);
    for (const name of MOVES) watching.target.addEventListener(name, onPageChange, { capture: true, passive: true });
  }

  function runAt(at: number): void {
    clearTimeout(timer);
    dueAt = at;
    // A timer may fire a millisecond early, and would then have to be set again.
    if (at < Infinity) timer = setTimeout(run, at - performance.now() + 4);
  }

  /** One change is enough to know that a draw is due, so a page that streams text pays for few. */
  function onPageChange(): void {
    const at = watching!.calmUntil;
    isChanged = true;
    unwatch();
    if (at <= performance.now()) redraw();
    else if (at < dueAt) runAt(at);
  }

  function unwatch(): void {
    if (!watching) return;
    observer.disconnect();
    for (const name of MOVES) watching.target.removeEventListener(name, onPageChange, { capture: true });
    watching = undefined;
  }

  function redraw(): void {
    if (until.aborted) return;
    // A hidden tab has no frames, and nothing is drawn there, but its timer must still be set or cleared.
    if (document.hidden) queueMicrotask(run);
    else frame ||= requestAnimationFrame(run);
  }

  function recheck(): void {
    isChanged = true;
    redraw();
  }

  function settle(): void {
    searchAt = performance.now();
    settleAt = searchAt + SETTLING_MS;
    redraw();
  }

  const options = { capture: true, passive: true, signal: until };
  for (const name of INPUTS) addEventListener(name, settle, options);
  addEventListener(
    'keyup',
    ({ key, ctrlKey, metaKey }) => {
      if (ctrlKey || metaKey || KEYS.includes(key)) settle();
    },
    options,
  );
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', settle, options);
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener('currententrychange', settle, options);
  until.addEventListener('abort', stop);
  return { redraw, recheck, settle };
}
