const OPTIONS: MutationObserverInit = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: 'class style hidden disabled aria-busy aria-label data-state data-status data-active'.split(' '),
};
/** Of a flood between two scans, only the latest records are kept. */
const MOST_RECORDS = 2000;

/** A page's changes, put by to be read in batches, so that each costs the page next to nothing. */
export class Mutations {
  onChange: (() => void) | undefined;
  #records: MutationRecord[] = [];
  readonly #roots = new WeakSet<Node>();
  readonly #observer = new MutationObserver((records) => {
    for (const record of records) this.#records.push(record);
    if (this.#records.length > 2 * MOST_RECORDS) this.#records = this.#records.slice(-MOST_RECORDS);
    this.onChange?.();
  });

  /** An observer does not see into shadow roots, so each has to be named. */
  watch(root: Node): void {
    if (!this.#roots.has(root)) this.#observer.observe(root, OPTIONS);
    this.#roots.add(root);
  }

  take(): MutationRecord[] {
    return this.#records.splice(0);
  }

  stop(): void {
    this.#observer.disconnect();
    this.#records = [];
  }
}
