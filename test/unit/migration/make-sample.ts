// Writes a sample of the current version of the database: `npx tsx test/unit/migration/make-sample.ts`.
// Run it once for each new version. The sample of a released version never changes.
import 'fake-indexeddb/auto';
import { writeFileSync } from 'node:fs';
import { DATABASE, database, STORES } from '../../../lib/storage/history/database.ts';
import { labelSession } from '../../../lib/storage/history/edit.ts';
import { merging } from '../../../lib/storage/history/merge.ts';
import { listSessions, readWhole } from '../../../lib/storage/history/read.ts';
import { amend, record } from '../../../lib/storage/history/record.ts';
import type { Settings } from '../../../lib/storage/settings.ts';
import { busyRun, sessionOf } from '../../support/sample-history.ts';
import { reported, stamp, T0 } from '../../support/signals.ts';
import { signalsOf, readTrace } from '../../support/traces.ts';

const ORIGIN = 'http://localhost:3080';

await record(ORIGIN, 1, signalsOf(readTrace('dsh/subagent')));
await record('http://untouched.localhost', 1, signalsOf(readTrace('opencode/approve')), false);
for (const session of ['running', 'lost']) {
  const signals = stamp(
    [
      [0, { type: 'prompt' }],
      [400, { type: 'tool', call: 'a', tool: 'bash' }],
    ],
    session,
  );
  await record(ORIGIN, 3, reported(signals));
}
await amend([
  {
    session: `${ORIGIN} lost`,
    startedAt: T0,
    amendments: [{ source: 'page', signal: { type: 'lost' }, at: T0 + 900 }],
  },
]);
await labelSession(`${ORIGIN} lost`, 'name', '改过的名字');
await labelSession(`${ORIGIN} lost`, 'title', 'A tab’s title');
// Long enough for a second page of spans.
await merging((merge) => merge([sessionOf('imported', [busyRun(T0, 50)], { origin: 'https://chat.example' })]));

const settings: Settings = {
  sites: { 'https://chat.example': { on: true, pill: { x: 0.5, y: 0.25 } }, 'http://localhost:5173': { on: false } },
  tools: { bash: { label: 'Shell', waitMessage: 'Still running', waitDelaySeconds: 5, errorMessage: 'It failed' } },
  cards: false,
  speak: true,
  fullHeatSeconds: 30,
  ramp: 'colour-blind',
  notifyNeedsYou: true,
  notifyFinished: true,
  longRunSeconds: 60,
  notifyFailed: true,
  notifyQuiet: true,
  quietSeconds: 300,
  paused: true,
  retentionDays: 0,
  rememberTitles: true,
};
const db = await database();
const stores = Object.fromEntries(await Promise.all(STORES.map(async (name) => [name, await db.getAll(name)])));
const sessions = await Promise.all((await listSessions()).map(readWhole));
const text = JSON.stringify({ settings, stores, sessions }).replace(
  /(?=\{"(session|key|id|origin)":"[^"]*","(startedAt|origin|sessions))/g,
  '\n',
);
writeFileSync(new URL(`version-${DATABASE.version}.json`, import.meta.url), `${text}\n`);
