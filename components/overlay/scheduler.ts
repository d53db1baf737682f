// Decides when the overlay is drawn.

export interface Scheduler {
  /** Draws before the next paint. */
  redraw(): void;
  /** The same, and once more when the page has caught up with what has just happened. */
  settle(): void;
}

const SETTLING_MS = 400;
const INPUTS = ['click', 'contextmenu', 'resize', 'popstate', 'hashchange', 'pageshow', 'visibilitychange'];
const KEYS = ['Enter', 'Escape', 'Tab'];

/** `draw` returns how long its picture stays true. It is told when anything on the page may have changed. */
export function createScheduler(draw: (isUnsettled: boolean) => number, until: AbortSignal): Scheduler {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let frame = 0;
  let isUnsettled = true;
  let settleAt = Infinity;

  function stop(): void {
    clearTimeout(timer);
    cancelAnimationFrame(frame);
    frame = 0;
  }

  function run(): void {
    stop();
    const now = performance.now();
    const isSettled = now >= settleAt;
    if (isSettled) settleAt = Infinity;
    const waitMs = Math.min(draw(isUnsettled || isSettled), settleAt - now);
    isUnsettled = false;
    // A timer may fire a millisecond early, and would then have to be set again.
    if (waitMs < Infinity && !until.aborted) timer = setTimeout(run, waitMs + 4);
  }

  function redraw(): void {
    if (until.aborted) return;
    // A hidden tab has no frames, and nothing is drawn there, but its timer must still be set or cleared.
    if (document.hidden) queueMicrotask(run);
    else frame ||= requestAnimationFrame(run);
  }

  function settle(): void {
    isUnsettled = true;
    settleAt = document.hidden ? Infinity : performance.now() + SETTLING_MS;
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
