import type { Tracker } from '../sessions/tracker';
import { dismiss, nextCards, type Card } from './cards';

/** The cards of each session on a page. */
export class CardStore {
  #cardStore = new Map<string, { cards: Card[]; seq: number }>();

  constructor(tracker: Tracker) {
    tracker.listen((change) => {
      const { session, seq } = change.signal;
      const cardList = this.#cardStore.get(session);
      // The tracker tells a page's first signals again, once it knows what they follow.
      this.#cardStore.set(session, {
        cards: nextCards(cardList && seq > cardList.seq ? cardList.cards : [], change),
        seq,
      });
      if (!cardList) for (const id of this.#cardStore.keys()) if (!tracker.sessions.has(id)) this.#cardStore.delete(id);
    });
  }

  of(session: string | undefined): Card[] | undefined {
    return session === undefined ? undefined : this.#cardStore.get(session)?.cards;
  }

  dismiss(session: string | undefined, key: number): void {
    const cardList = this.#cardStore.get(session ?? '');
    if (cardList) cardList.cards = dismiss(cardList.cards, key);
  }
}
