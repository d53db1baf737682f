import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { built } from '../../support/browser.ts';
import { agreement } from './agreement.ts';
import type { Play } from '../rig/harness.ts';
import type { Bench } from './bench.ts';

/** A copy of the built extension whose decoders have been changed by `edit`. */
export async function withEditedDecoders(edit: (source: string) => string) {
  const folder = await mkdtemp(path.join(os.tmpdir(), 'waitlight-edited-'));
  await cp(built('chromium'), folder, { recursive: true });
  const file = path.join(folder, 'decoders.js');
  await writeFile(file, edit(await readFile(file, 'utf8')));
  return { folder, remove: () => rm(folder, { recursive: true }) };
}

/** The share of a play's time in which the overlay was right, with no stand-ins, and a line for each time it was not. */
export async function shareOf(play: Play, { shown }: Pick<Bench, 'shown'>) {
  const { agreedMs, misses } = agreement(await play.truth(), shown);
  return {
    share: agreedMs / misses.reduce((total, { ms }) => total + ms, agreedMs),
    misses: misses
      .map(({ atMs, ms, expected, shown: state }) => `${ms} ms at ${atMs}: ${state} for ${expected}`)
      .join('\n'),
  };
}
