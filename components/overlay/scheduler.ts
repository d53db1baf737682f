// Decides when the overlay looks at the page. It is woken by signals, by the user and by its one timer, and never by
// the page's own changes to the DOM.

export interface Scheduler {
  /** Draws before the next paint, from the last look at the page if that was a moment ago. */
  redraw(): void;
  /** Looks and draws before the next paint. */
  soon(): void;
  /** Looks and draws before the next paint, and a few more times while the page catches up with what has just happened. */
  settle(): void;
}

const SETTLING_MS = [100, 300, 700];
/** Measuring the page is most of a draw's cost, so a look serves for this long, or until something moves. */
const FRESH_MS = 900;
const ACTS = ['click', 'contextmenu', 'popstate', 'hashchange', 'pageshow', 'visibilitychange'];
const KEYS = ['Enter', 'Escape', 'Tab'];

/** `draw` returns the milliseconds until it must be called again. */
export function createScheduler(draw: (mustLook: boolean) => number, until: AbortSignal): Scheduler {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let frame = 0;
  let settlingFrom = -Infinity;
  let nextLook = -Infinity;

  function stop(): void {
    clearTimeout(timer);
    cancelAnimationFrame(frame);
    frame = 0;
  }

  function run(): void {
    stop();
    const now = performance.now();
    const mustLook = now >= nextLook;
    if (mustLook) nextLook = now + FRESH_MS;
    const wanted = draw(mustLook);
    const settling = SETTLING_MS.map((ms) => settlingFrom + ms).find((at) => at > now && !document.hidden) ?? Infinity;
    nextLook = Math.min(nextLook, settling);
    const delay = Math.min(wanted, settling - now);
    // A timer may fire a millisecond early, and would then have to be set again.
    if (delay < Infinity && !until.aborted) timer = setTimeout(run, delay + 4);
  }

  function redraw(): void {
    if (until.aborted) return;
    // A hidden tab has no frames, and nothing is drawn there, but its timer must still be set or cleared.
    if (document.hidden) queueMicrotask(run);
    else frame ||= requestAnimationFrame(run);
  }

  function soon(): void {
    nextLook = -Infinity;
    redraw();
  }

  function settle(): void {
    settlingFrom = performance.now();
    soon();
  }

  const options = { capture: true, passive: true, signal: until };
  for (const name of ACTS) addEventListener(name, settle, options);
  addEventListener(
    'keyup',
    ({ key, ctrlKey, metaKey }) => {
      if (ctrlKey || metaKey || KEYS.includes(key)) settle();
    },
    options,
  );
  addEventListener('resize', soon, options);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', settle, options);
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener('currententrychange', settle, options);
  until.addEventListener('abort', stop);
  return { redraw, soon, settle };
}
