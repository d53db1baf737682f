// A page that is frozen or blocked hears nothing, and then hears everything at once. Those arrival times are not to be
// trusted.

/** A page's ordinary work is well under this. */
const STALL_MS = 2000;
/** What waited comes right after the stall, and each signal right after the one before. */
const BURST_GAP_MS = 300;

/** Returns a function that tells whether a signal arriving now had to wait for the page. */
export function watchStalls(until: AbortSignal): () => boolean {
  let burstAt = -Infinity;
  function note(tasks: PerformanceEntry[]): void {
    for (const { startTime, duration } of tasks)
      if (duration >= STALL_MS) burstAt = Math.max(burstAt, startTime + duration);
  }
  const observer = new PerformanceObserver((list) => note(list.getEntries()));
  // Firefox reports no long tasks, and would say so in the page's console.
  if (PerformanceObserver.supportedEntryTypes.includes('longtask')) observer.observe({ type: 'longtask' });
  until.addEventListener('abort', () => observer.disconnect());
  document.addEventListener('resume', ({ isTrusted }) => isTrusted && (burstAt = performance.now()), { signal: until });

  return () => {
    note(observer.takeRecords());
    const now = performance.now();
    if (now - burstAt > BURST_GAP_MS) return false;
    burstAt = now;
    return true;
  };
}
