// A new release may rename its approvals. So an event that its decoder does not know is read for the common words of one.
import { eventOf, wordsOf } from '../protocols/common/events';
import { askOf, isAboutAsk } from '../protocols/common/words';
import type { Facts } from './facts';

export function guess(type: unknown, event: unknown): Facts {
  const meaning = isAboutAsk(wordsOf(String(type))) && askOf(eventOf(event, String(type)));
  if (!meaning) return undefined;
  if (meaning.is === 'answer') return { type: 'answer', id: meaning.ids[0], decision: meaning.decision, guessed: true };
  const { id, call, tool, question } = meaning;
  return { type: 'ask', id, call, tool, question, guessed: true };
}
