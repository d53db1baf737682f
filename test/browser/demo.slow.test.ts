import { expect, test } from 'vitest';
import { startDemo } from '../demo/server.ts';
import { inEachBrowser } from '../support/each-browser.ts';
import { callsOf } from '../support/spans.ts';
import { visit } from '../support/visit.ts';

inEachBrowser(
  (running) => {
    test.for([
      ['Parallel tools', ['tool search_code ok', 'tool list_files ok', 'tool read_file ok']],
      ['A failure', ['tool read_file failed']],
      ['An approval', ['approval run_command', 'tool run_command ok']],
      ['own event', ['tool my_tool ok']],
    ] as const)('one click in the demo plays: %s', async ([scene, calls]) => {
      const { page, ended } = await visit(running, await startDemo());
      await page.locator(`button::-p-text(${scene})`).click();
      if (scene === 'An approval') await page.locator('button::-p-text(Approve)').click();
      expect(callsOf((await ended('completed'))[0]!).sort()).toEqual(calls.toSorted());
    });
  },
  { name: 'chromium' },
);
