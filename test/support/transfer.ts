import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Page } from 'puppeteer-core';
import { expect } from 'vitest';
import type { FormatName } from '../../lib/reports/export/formats.ts';
import type { Pieces, Source } from '../../lib/reports/export/source.ts';
import type { Session } from '../../lib/model/timeline.ts';
import type { Running } from './browser.ts';
import { textsOf } from './popup.ts';
import { call, phase, runOf, sessionOf } from './sample-history.ts';

export const HOSTILE = [
  '=cmd()',
  '<img src=x onerror=alert(1)>',
  '</script><!--<script>',
  '+1,"2"\r\n@3',
  '搜索 $1 $&',
];

/** A session with every optional field set, and names that a careless writer would let run. */
export function hostileSession(at: number, idOf = (text: string) => text): Session {
  const spans = [
    phase('retry', 0, 50, { attempt: 2 }),
    ...HOSTILE.map((tool, index) => call(tool, 100 + index, 900, { callId: idOf(tool) })),
    call('batch', 1200, 300, { timing: undefined, batched: true }),
  ];
  const facts = {
    model: HOSTILE[1],
    inputTokens: 12,
    outputTokens: 0,
    reasoningTokens: 0,
    joined: true,
    inferred: true,
  };
  return sessionOf(idOf(HOSTILE[0]!), [runOf(at, spans, facts)], { name: HOSTILE[2], title: HOSTILE[1] });
}

/** A folder that a browser really saves into, and uploads from. Firefox must be launched with its `prefs`. */
export function transferFolder() {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'waitlight-transfer-'));
  const downloads = mkdtempSync(path.join(folder, 'downloads-'));
  let uploads = 0;
  return {
    prefs: {
      'browser.download.folderList': 2,
      'browser.download.dir': downloads,
      'browser.download.alwaysOpenPanel': false,
    },
    remove: () => rmSync(folder, { recursive: true, force: true }),

    /** The file that `act` makes the browser save. */
    async saved(running: Running, act: () => Promise<unknown>) {
      if (running.name === 'chromium') {
        const session = await running.browser.target().createCDPSession();
        await session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: downloads });
      }
      for (const name of readdirSync(downloads)) rmSync(path.join(downloads, name));
      await act();
      // A file has another name while it is being written.
      await expect
        .poll(() => readdirSync(downloads))
        .toEqual([expect.stringMatching(/^waitlight.*\.(html|json|csv)$/)]);
      const [name] = readdirSync(downloads) as [string];
      const file = path.join(downloads, name);
      await expect.poll(() => readFileSync(file).length).toBeGreaterThan(0);
      return { name, path: file, text: readFileSync(file, 'utf8') };
    },

    exported(running: Running, page: Page, format: FormatName) {
      return this.saved(running, async () => {
        await (await page.waitForSelector('[popovertarget]:enabled'))!.click();
        await page.click(`[data-format=${format}]`);
      });
    },

    /** Chooses a file to import. */
    async choose(page: Page, contents: string | Uint8Array) {
      const file = path.join(folder, `upload-${uploads++}.json`);
      writeFileSync(file, contents);
      await page.evaluate(() => document.querySelector('dialog')?.close());
      await page.waitForSelector('dialog', { hidden: true });
      await (await page.waitForSelector('input[type=file]'))!.uploadFile(file);
    },

    /** Imports a file, and returns what the dialog then says. */
    async imported(page: Page, contents: string | Uint8Array) {
      await this.choose(page, contents);
      await page.waitForSelector('dialog:not(:has(progress))');
      return textsOf(page, 'dialog :is(h2, p)');
    },
  };
}

/** The text that an export's writer makes of sessions. */
export async function written(write: (source: Source) => Pieces, sessions: Session[]) {
  const startedAt = Math.min(...sessions.flatMap(({ runs }) => runs.map((run) => run.startedAt)));
  return (await Array.fromAsync(write({ sessions, startedAt, runsOf: (session) => (session as Session).runs }))).join(
    '',
  );
}
