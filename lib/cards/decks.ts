import type { Tracker } from '../tab/tracker';
import { dismiss, nextDeck, type Card } from './deck';

/** The cards of each session on a page. */
export class Decks {
  #decks = new Map<string, { cards: Card[]; seq: number }>();

  constructor(tracker: Tracker) {
    tracker.listen((change) => {
      const { session, seq } = change.signal;
      const deck = this.#decks.get(session);
      // The tracker tells a page's first signals again, once it knows what they follow.
      this.#decks.set(session, { cards: nextDeck(deck && seq > deck.seq ? deck.cards : [], change), seq });
      if (!deck) for (const id of this.#decks.keys()) if (!tracker.sessions.has(id)) this.#decks.delete(id);
    });
  }

  of(session: string | undefined): Card[] | undefined {
    return session === undefined ? undefined : this.#decks.get(session)?.cards;
  }

  dismiss(session: string | undefined, key: number): void {
    const deck = this.#decks.get(session ?? '');
    if (deck) deck.cards = dismiss(deck.cards, key);
  }
}
