// Tabs and the background, in memory. The background's part is what `lib/background` does with a database.
import { enter } from '../../../lib/model/journal/enter.ts';
import type { Fence } from '../../../lib/model/journal/fences.ts';
import type { Journal } from '../../../lib/model/journal/journal.ts';
import type { Stamped } from '../../../lib/model/signal.ts';
import type { Unfinished } from '../../../lib/model/state.ts';
import type { Run } from '../../../lib/model/timeline.ts';
import { openTab, type Tab } from '../../../lib/replay/replay.ts';
import type { Happening, Story } from './story.ts';
import { STARTED_AT } from './wire.ts';

/** A second tab hears everything this much later. */
export const LAG_MS = 30;

export interface Page extends Tab {
  page: number;
  tab: number;
  /** How many of its signals the background has had. */
  sent: number;
  hasLeft?: boolean;
}

export class Browser {
  readonly pages: Page[] = [];
  readonly #sessions = new Map<string, Journal[]>();
  readonly #fences: Fence[] = [];
  #pausedAt: number | undefined;
  #now = STARTED_AT;

  constructor(private readonly story: Story) {}

  get open(): Page[] {
    return this.pages.filter(({ hasLeft }) => !hasLeft);
  }

  get stored(): (Run & { session: string; protocol: string })[] {
    return this.#journals
      .map(({ built: { run, spans }, signals: [first] }) => ({
        ...run,
        spans,
        session: first!.session,
        protocol: first!.protocol,
      }))
      .sort((a, b) => a.startedAt - b.startedAt);
  }

  playUntil(t: number): void {
    this.#now = STARTED_AT + t;
    // The tab that heard later may report first.
    for (const page of this.open.toReversed()) {
      page.playUntil(t);
      this.#report(page);
    }
  }

  happen(happening: Happening): void {
    const now = this.#now;
    switch (happening.is) {
      case 'load':
        return this.#load(happening.page, happening.tab);
      case 'leave': {
        const page = this.pages.find((each) => each.page === happening.page)!;
        page.hasLeft = true;
        return this.#lose(page);
      }
      case 'set back':
        return this.open.forEach(({ tracker }) => tracker.setBack(happening.ms));
      case 'delete':
        this.#sessions.clear();
        return void this.#fences.push({ from: 0, to: now });
      case 'pause':
        this.#pausedAt = now;
        return this.open.forEach((page) => this.#lose(page));
      case 'unpause':
        // A fence holds both of its ends, and the tabs are told a moment after it is closed.
        this.#fences.push({ from: this.#pausedAt!, to: now - 1 });
        this.#pausedAt = undefined;
        return this.open.forEach((page) => this.#restate(page));
    }
  }

  get #journals(): Journal[] {
    return [...this.#sessions.values()].flat().filter(({ isDropped }) => !isDropped);
  }

  #load(page: number, tab: number): void {
    const { net, wire, runs } = this.story;
    const trace = net.traceOf(page);
    // A run with no known end lasts until the last tab has lost it.
    const lags = (t: number) => wire.isShared && !runs.some(({ to, outcome }) => to === t && outcome === 'unknown');
    const lines = trace.lines.map((line) => (lags(line.t) ? { ...line, t: line.t + tab * LAG_MS } : line));
    const loaded = { ...openTab({ ...trace, lines }, `page-${page}`), page, tab, sent: 0 };
    const isOfTab = ({ source }: Stamped) => this.pages.some((each) => each.tab === tab && source === sourceOf(each));
    const unfinished = [...this.#sessions].flatMap(([id, journals]): Unfinished[] => {
      const { signals = [], built } = journals.findLast(({ isDropped }) => !isDropped) ?? {};
      if (!built || built.state.end || !signals.some(isOfTab)) return [];
      return [{ id, protocol: signals[0]!.protocol, run: built.state, keys: signals.map(({ key }) => key!) }];
    });
    loaded.tracker.resume(unfinished);
    this.pages.push(loaded);
  }

  #report(page: Page): void {
    const signals = page.signals.slice(page.sent);
    page.sent = page.signals.length;
    if (this.#pausedAt !== undefined) return;
    const lacking = signals.filter((signal) => {
      const journals = this.#sessions.get(signal.session) ?? [];
      return enter(this.#sessions.set(signal.session, journals).get(signal.session)!, signal, { fences: this.#fences });
    });
    if (lacking.length > 0) this.#restate(page);
  }

  #restate(page: Page): void {
    for (const state of page.tracker.states(this.#now)) page.tracker.take(state, this.#now);
    this.#report(page);
  }

  #lose(page: Page): void {
    for (const journal of this.#journals) {
      const last = journal.signals.findLast(({ source }) => source === sourceOf(page));
      if (!last || journal.built.run.outcome !== 'running') continue;
      const { protocol, session, source } = last;
      journal.add({ type: 'lost', protocol, session, source, seq: page.sent - 0.5, at: this.#now });
    }
  }
}

const sourceOf = ({ page }: Page) => `page-${page}`;
