// Faults of the database. Through each the overlay and the badge go on, and the popup says what is wrong.
import { randomBytes } from 'node:crypto';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { inEachBrowser } from '../../support/each-browser.ts';
import { storedSessions } from '../../support/inside.ts';
import { expectNotices, expectTexts, openPopup } from '../../support/popup.ts';
import { expectBadge, expectRuns, expectSession, forge, LOST, openChat, RUNNING, WHOLE } from './chat.ts';
import { fillDisk, inExtension, ringAlarm, shrinkDisk, smallDisk } from './inject.ts';

const MANY_CALLS = 600;

type Chat = Awaited<ReturnType<typeof openChat>>;

/** Code that awaits an IndexedDB request, and gives its result. */
const done = (request: string) => `await new Promise((resolve, reject) => {
  const request = ${request};
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
})`;

inEachBrowser((running) => {
  beforeAll(() => shrinkDisk(running));

  /** Starts a run under a fault, and checks all that the user should then see. */
  async function expectTold(chat: Chat, notice: string) {
    const run = await chat.begin();
    await expectBadge(running).toBe('…');
    const popup = await openPopup(running, chat.page);
    await expectNotices(popup).toEqual([notice]);
    await expectTexts(popup, '.notice strong').toEqual(['History is not being saved']);
    await expectTexts(popup, '.state [role=status]').toEqual(['Running tool: bash']);
    run.succeed('bash');
    run.finish();
    await expectBadge(running).toMatch(/^✓?$/);
    return popup;
  }

  /** Firefox fits a few small writes into a full disk, so the page also has more than that to save. */
  async function fillStorage({ page }: Chat) {
    const free = await fillDisk(running);
    onTestFinished(free);
    const calls = Array.from({ length: MANY_CALLS }, () => ({
      type: 'result',
      call: randomBytes(150).toString('base64'),
      tool: 'x',
      outcome: 'ok',
    }));
    await forge(page, [{ type: 'prompt' }, ...calls, { type: 'end', ending: 'stopped' }]);
    return free;
  }

  test('with storage full, what was saved stays, and the rest is saved when there is room', async () => {
    const chat = await openChat(running);
    await chat.play();
    await expectRuns(running, chat.origin).toEqual([WHOLE]);
    const free = await fillStorage(chat);
    const popup = await expectTold(chat, 'full');
    await expectRuns(running, chat.origin).toSatisfy((runs: string[]) => runs.lastIndexOf(WHOLE) === 0);
    await free();
    await chat.page.bringToFront();
    await expectRuns(running, chat.origin).toEqual([WHOLE, `stopped${', x ok'.repeat(MANY_CALLS)}`, WHOLE]);
    await expectNotices(popup).toEqual([]);
  });

  test('with storage full, a session can still be deleted', async () => {
    const chat = await openChat(running);
    await chat.play('old');
    await chat.play('kept');
    await expectRuns(running, chat.origin).toEqual([WHOLE, WHOLE]);
    await fillStorage(chat);
    await expectSession(running).toContain('"full"');
    await inExtension(running, `await store.command('deleteSession', '${chat.origin} old')`);
    const ids = (await storedSessions(running, chat.origin)).map(({ id }) => id);
    expect([ids.includes('old'), ids.includes('kept')]).toEqual([false, true]);
  });

  test('a run whose tab is closed while the database hangs does not stay running', async () => {
    const { origin, page, begin } = await openChat(running);
    const run = await begin();
    await expectRuns(running, origin).toEqual([RUNNING]);
    const release = await holdTransaction();
    run.write();
    await expectSession(running).toContain('unavailable');
    await page.close();
    await expectBadge(running).toBe('');
    await release();
    await expectSession(running).not.toContain('unavailable');
    await ringAlarm(running, 'settle');
    await expectRuns(running, origin).toEqual([LOST]);
  });

  /** Keeps a transaction open, behind which every other waits. */
  async function holdTransaction() {
    await inExtension(
      running,
      `globalThis.isHeld = true;
        void store.write(async (tx) => { while (isHeld) await tx.objectStore('usage').get(''); });`,
    );
    return () => inExtension(running, 'isHeld = false');
  }

  test('a run during which a transaction hangs is saved once, when it ends', async () => {
    const chat = await openChat(running);
    const release = await holdTransaction();
    const popup = await expectTold(chat, 'unavailable');
    await release();
    await chat.page.bringToFront();
    await expectRuns(running, chat.origin).toEqual([WHOLE]);
    await expectNotices(popup).toEqual([]);
  });

  test('a run during which opening is blocked is saved when it opens', async () => {
    const chat = await openChat(running);
    // An upgrade waits for a connection that will not close, and every opening waits for the upgrade.
    await inExtension(
      running,
      `globalThis.stubborn = ${done(`indexedDB.open('waitlight')`)};
        const upgrade = indexedDB.open('waitlight', 99);
        upgrade.onupgradeneeded = () => upgrade.transaction.abort();
        upgrade.onerror = (event) => event.preventDefault();
        await new Promise((resolve) => (upgrade.onblocked = resolve));`,
    );
    const popup = await expectTold(chat, 'unavailable');
    await inExtension(running, 'stubborn.close()');
    await chat.page.bringToFront();
    await expectRuns(running, chat.origin).toEqual([WHOLE]);
    await expectNotices(popup).toEqual([]);
  });

  test('a newer database is left intact', async () => {
    const chat = await openChat(running);
    await chat.play();
    await expectRuns(running, chat.origin).toEqual([WHOLE]);
    const dump = () =>
      inExtension(
        running,
        `const db = ${done(`indexedDB.open('waitlight')`)};
          const stores = [];
          for (const name of db.objectStoreNames) stores.push([name, ${done('db.transaction(name).objectStore(name).getAll()')}]);
          db.close();
          return JSON.stringify([db.version, stores]);`,
      );
    await inExtension(
      running,
      `const upgrade = indexedDB.open('waitlight', 99);
        upgrade.onupgradeneeded = () => upgrade.result.createObjectStore('future').put('kept', 1);
        (${done('upgrade')}).close();`,
    );
    const before = await dump();
    expect(before).toMatch(/^\[99,.*"kept".*"bash"/);

    await expectTold(chat, 'newer');
    await inExtension(running, `await store.command('deleteEverything').catch(() => {})`);
    expect(await dump()).toBe(before);
  });

  test('a database that is not ours to read is reported', async () => {
    await inExtension(
      running,
      `indexedDB.deleteDatabase('waitlight');
        (${done(`indexedDB.open('waitlight', 1)`)}).close();`,
    );
    const chat = await openChat(running);
    await expectTold(chat, 'unavailable');
    expect(chat.errors).toEqual([]);
  });
}, smallDisk);
