import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { dropDeadFrames, moveTab } from '../../lib/background/frames.ts';
import { inTabsTurn } from '../../lib/background/queue.ts';
import type { Presence } from '../../lib/model/presence.ts';
import { readPresences, writePresence } from '../../lib/storage/presences.ts';

vi.mock('webextension-polyfill', () => ({ default: (globalThis as any).chrome }));
vi.mock('../../lib/background/settle.ts');
vi.mock('../../lib/background/site-access.ts', () => ({ isOn: async () => true }));

test.for([0, 2])(
  'a tab that is discarded while it is being asked is kept, with %i messages waiting',
  async (waiting) => {
    const [former, discarded] = [1, 2];
    const frame = { tabId: former, frameId: 0, origin: 'http://localhost', source: 'page', sessions: [] };
    await fakeBrowser.storage.session.clear();
    await writePresence(frame as unknown as Presence);
    const noTab = () => Promise.reject(new Error('No tab'));
    let moved: Promise<void> | undefined;
    function discard() {
      for (let count = 0; count < waiting; count++) void inTabsTurn(former, () => setTimeout(5));
      moved = moveTab(discarded, former);
      return waiting > 0 ? noTab() : moved.then(noTab);
    }
    Object.assign(fakeBrowser.tabs, { get: async (id: number) => (id === discarded ? { discarded: true } : noTab()) });
    Object.assign(fakeBrowser.scripting, { executeScript: discard });
    await dropDeadFrames();
    await moved;
    expect(await readPresences()).toMatchObject([{ tabId: discarded, isAsleep: true }]);
  },
);
