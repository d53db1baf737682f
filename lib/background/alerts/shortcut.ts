// The keyboard shortcut: it goes to the agent that has waited longest for the user, and pressed again, to the next.
import { storage } from 'wxt/utils/storage';
import { readPresences } from '../../storage/presences';
import { readViewedTabId } from '../live/tabs';
import { readMemory } from './memory';
import { nextToVisit, rankLive, type Visit } from './rank';
import { visit } from './watch';

const visited = storage.defineItem<Visit>('session:visited');

export function goToNext(): Promise<void> {
  // Each press goes on from the one before it.
  return navigator.locks.request('shortcut', async () => {
    const reading = [readPresences(), readMemory(), readViewedTabId(), visited.getValue()] as const;
    const [presences, memory, viewedTabId, last] = await Promise.all(reading);
    const next = nextToVisit(rankLive(presences, memory), viewedTabId, last);
    if (!next) return;
    await visited.setValue({ key: next.key, at: Date.now() });
    await visit(next.key);
  });
}
