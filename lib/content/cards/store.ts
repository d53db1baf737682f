import type { Tracker } from '../../model/fold/tracker';
import { dismiss, nextCards, type Card } from './cards';

const NONE: Card[] = [];

/** The cards of each session on a page. */
export class CardStore {
  #sessions = new Map<string | undefined, { cards: Card[]; seq: number }>();

  constructor(tracker: Tracker) {
    tracker.listen((change) => {
      const [{ session }, { seq }] = [change.signal, change];
      const before = this.#sessions.get(session);
      // The tracker repeats a page's first signals once it has loaded the runs that were open. The cards start again.
      const cards = nextCards(before && seq > before.seq ? before.cards : NONE, change);
      this.#sessions.set(session, { cards, seq });
      if (!before) for (const id of this.#sessions.keys()) if (!tracker.sessions.has(id!)) this.#sessions.delete(id);
    });
  }

  of(session: string | undefined): Card[] {
    return this.#sessions.get(session)?.cards ?? NONE;
  }

  dismiss(session: string | undefined, key: number): void {
    const stored = this.#sessions.get(session);
    if (stored) stored.cards = dismiss(stored.cards, key);
  }
}
