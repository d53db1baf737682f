import { expect, test, vi } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { dropDeadFrames, moveTab } from '../../lib/background/frames.ts';
import type { Presence } from '../../lib/model/presence.ts';
import { readPresences, writePresence } from '../../lib/storage/presences.ts';

vi.mock('webextension-polyfill', () => ({ default: (globalThis as any).chrome }));
vi.mock('../../lib/background/settle.ts');
vi.mock('../../lib/background/site-access.ts', () => ({ isOn: async () => true }));

test('a tab that is discarded while it is being asked is kept, under its new id', async () => {
  const [former, discarded] = [1, 2];
  const frame = { tabId: former, frameId: 0, origin: 'http://localhost', source: 'page', sessions: [] };
  await writePresence(frame as unknown as Presence);
  const noTab = () => Promise.reject(new Error('No tab'));
  Object.assign(fakeBrowser.tabs, { get: async (id: number) => (id === discarded ? { discarded: true } : noTab()) });
  Object.assign(fakeBrowser.scripting, { executeScript: () => moveTab(discarded, former).then(noTab) });
  await dropDeadFrames();
  expect(await readPresences()).toMatchObject([{ tabId: discarded, isAsleep: true }]);
});
