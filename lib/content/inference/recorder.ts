import { EVENTS } from '../../model/page-events';

const OPTIONS: MutationObserverInit = { subtree: true, childList: true, characterData: true, attributes: true };
/** Of a flood between two scans, only the latest records are kept. */
const MOST_RECORDS = 2000;

/**
 * Keeps what a page does after a submission, to be read in batches so that each change costs the page next to nothing.
 * It runs in the relay, since the page reacts before the inference script can be loaded.
 */
export class Recorder {
  onChange: (() => void) | undefined;
  readonly mutations: MutationRecord[] = [];
  /** The tap's hints. Each `detail` is JSON, not yet validated. */
  readonly hints: CustomEvent[] = [];
  /** Resources that have finished loading. The browser times them even if the page is not reading. */
  readonly responses: PerformanceEntry[] = [];
  readonly startedAt = performance.now();
  readonly firstAddress = location.href;
  readonly #stopped = new AbortController();
  readonly #dom = new MutationObserver((records) => this.#keep(this.mutations, records));

  constructor(lifetime: AbortSignal) {
    const signal = AbortSignal.any([lifetime, this.#stopped.signal]);
    const resources = new PerformanceObserver((list) => this.#keep(this.responses, list.getEntries()));
    resources.observe({ type: 'resource' });
    addEventListener(EVENTS.hint, (event) => this.#keep(this.hints, [event]), { signal });
    dispatchEvent(new Event(EVENTS.startHints));
    signal.addEventListener('abort', () => {
      this.#dom.disconnect();
      resources.disconnect();
      dispatchEvent(new Event(EVENTS.stopHints));
    });
  }

  /** An observer does not see into shadow roots, so each has to be named. */
  watch(root: Node): void {
    this.#dom.observe(root, OPTIONS);
  }

  stop(): void {
    this.#stopped.abort();
  }

  #keep<T>(list: T[], records: T[]): void {
    for (const record of records) list.push(record);
    if (list.length > 2 * MOST_RECORDS) list.splice(0, list.length - MOST_RECORDS);
    this.onChange?.();
  }
}
