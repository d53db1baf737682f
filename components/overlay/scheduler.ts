// Decides when the overlay is drawn: on a signal, on the user's input, on its clock, and on the page's own changes only
// while those can reach what is drawn.

export interface Scheduler {
  /** Draws before the next paint. */
  redraw(): void;
  /** Draws before the next paint, and a few more times while the page catches up with what has just happened. */
  settle(): void;
}

export interface Drawn {
  /** How long the picture stays true if the page does not change. */
  validMs: number;
  /** If set, a change of the page is followed by a draw, at most this often. */
  watchMs?: number;
}

const SETTLING_MS = [150, 700];
/** How often to look for a missing button or for more room, which takes a search of the whole window. */
const SEARCH_MS = 4000;
const INPUTS = ['click', 'contextmenu', 'resize', 'popstate', 'hashchange', 'pageshow', 'visibilitychange'];
const KEYS = ['Enter', 'Escape', 'Tab'];
const MOVES = ['scroll', 'transitionend', 'animationend'];
const MUTATIONS = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ['class', 'style', 'hidden', 'open'],
};

export function createScheduler(draw: (maySearch: boolean) => Drawn, until: AbortSignal): Scheduler {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let frame = 0;
  let dueAt = Infinity;
  let settlingFrom = -Infinity;
  let searchAt = -Infinity;
  /** While the page is watched, the earliest time at which a change of it is drawn. */
  let calmUntil: number | undefined;
  const observer = new MutationObserver(onPageChange);

  function stop(): void {
    clearTimeout(timer);
    cancelAnimationFrame(frame);
    frame = 0;
    unwatch();
  }

  function run(): void {
    stop();
    const now = performance.now();
    const maySearch = now >= searchAt;
    if (maySearch) searchAt = now + SEARCH_MS;
    const { validMs, watchMs } = draw(maySearch);
    if (until.aborted) return;
    const settling = SETTLING_MS.map((ms) => settlingFrom + ms).find((at) => at > now && !document.hidden) ?? Infinity;
    searchAt = Math.min(searchAt, settling);
    runAt(Math.min(performance.now() + validMs, settling));
    if (watchMs === undefined) return;
    calmUntil = now + watchMs;
    observer.observe(document.body, MUTATIONS);
    for (const name of MOVES) addEventListener(name, onPageChange, { capture: true, passive: true });
  }

  function runAt(at: number): void {
    clearTimeout(timer);
    dueAt = at;
    // A timer may fire a millisecond early, and would then have to be set again.
    if (at < Infinity) timer = setTimeout(run, at - performance.now() + 4);
  }

  /** One change is enough to know that a draw is due, so a page that streams text pays for few. */
  function onPageChange(): void {
    const at = calmUntil!;
    unwatch();
    if (at <= performance.now()) redraw();
    else if (at < dueAt) runAt(at);
  }

  function unwatch(): void {
    if (calmUntil === undefined) return;
    calmUntil = undefined;
    observer.disconnect();
    for (const name of MOVES) removeEventListener(name, onPageChange, { capture: true });
  }

  function redraw(): void {
    if (until.aborted) return;
    // A hidden tab has no frames, and nothing is drawn there, but its timer must still be set or cleared.
    if (document.hidden) queueMicrotask(run);
    else frame ||= requestAnimationFrame(run);
  }

  function settle(): void {
    settlingFrom = searchAt = performance.now();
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
  return { redraw, settle };
}
