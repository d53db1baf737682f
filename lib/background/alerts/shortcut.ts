// The keyboard shortcut: it goes to the agent that has waited longest for the user, and pressed again, to the next.
import { storage } from 'wxt/utils/storage';
import { readPresences } from '../../storage/presences';
import { liveSessions } from '../live/sessions';
import { readViewedTabId } from '../live/tabs';
import { readMemory } from './memory';
import { nextToVisit, rank } from './rank';
import { visit } from './watch';

/** The key of the session that the shortcut last went to. */
const visited = storage.defineItem<string>('session:visited');

export function goToNext(): Promise<void> {
  // Each press goes on from the one before it.
  return navigator.locks.request('shortcut', async () => {
    const reading = [readPresences(), readMemory(), readViewedTabId(), visited.getValue()] as const;
    const [presences, memory, viewedTabId, lastKey] = await Promise.all(reading);
    const next = nextToVisit(rank(liveSessions(presences), memory), viewedTabId, lastKey);
    if (!next) return;
    await visited.setValue(next.key);
    await visit(next.key);
  });
}
