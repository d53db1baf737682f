// Searching and counting the runs in history.
import 'fake-indexeddb/auto';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { findSessions } from '../../components/board/find.ts';
import { holdingText } from '../../components/options/holding.ts';
import { readTopLevel } from '../../components/ui/top-level.ts';
import type { Run, RunOutcome, Session } from '../../lib/model/timeline.ts';
import { factsOf } from '../../lib/reports/stats/facts.ts';
import { figuresOf } from '../../lib/reports/stats/figures.ts';
import { cachedReader } from '../../lib/reports/stats/read.ts';
import { activityOf, summarise } from '../../lib/reports/stats/recent.ts';
import { write } from '../../lib/storage/history/database.ts';
import { listSessions } from '../../lib/storage/history/read.ts';
import { putRun } from '../../lib/storage/history/runs.ts';
import { countExpired, holdingOf } from '../../lib/storage/history/survey.ts';
import { sessionName } from '../../lib/text/session.ts';
import { emptyHistory } from '../support/history.ts';
import { richSession, runOf, sessionOf } from '../support/sample-history.ts';

vi.mock('webextension-polyfill', () => import('../../components/viewer/browser.ts'));
vi.hoisted(() => vi.stubGlobal('navigator', { language: 'en' }));

const DAY = 86_400_000;
const AT = +new Date(2025, 11, 20, 12);

const store = (sessions: Session[]) =>
  write(async (tx) => {
    for (const { runs, ...summary } of sessions)
      for (const { spans, ...run } of runs) await putRun(tx, summary, run, spans);
  });
const on = (day: number, model: string | undefined, outcome: RunOutcome): Run =>
  runOf(AT + day * DAY, [], { model, outcome });

beforeEach(emptyHistory);

describe('a search', () => {
  const find = (query: string, limit = 50) => findSessions(query, limit, sessionName);
  const ids = async (query: string) => (await find(query)).map(({ id }) => id).sort();

  beforeEach(() =>
    store([
      sessionOf('earlier', [on(0, 'gpt-5', 'failed'), on(1, 'gpt-5', 'failed'), on(3, 'opus', 'completed')]),
      sessionOf('apart', [on(0, 'opus', 'failed'), on(4, 'gpt-5', 'completed')]),
      sessionOf('unnamed', [on(4, 'gpt-5', 'completed'), on(5, undefined, 'failed')]),
      sessionOf('parent', [on(6, 'opus', 'completed'), on(7, 'opus', 'completed')], { name: 'Release notes' }),
      sessionOf('child', [on(6.1, 'gpt-5', 'failed')], { parentId: 'parent' }),
    ]),
  );

  test.each([
    ['gpt-5 failed', ['earlier', 'parent', 'unnamed']],
    ['opus failed', ['apart']],
    ['release FAILED', ['parent']],
    ['failed Dec 21', ['earlier']],
    ['completed Dec 20', []],
    ['2025-12-22', []],
    ['3080 stopped', []],
  ])('for %j holds of one run', async (query, expected) => expect(await ids(query)).toEqual(expected));

  test('finds a session by the name that it is listed under', async () => {
    const [session] = await find('unnamed');
    expect(await ids(sessionName(session!))).toEqual(['unnamed']);
  });

  test('gives the latest run that matched, and the most recent sessions first', async () => {
    expect((await find('gpt-5 failed')).map(({ match }) => match)).toEqual([
      { startedAt: AT + 6 * DAY, model: 'gpt-5', outcome: 'failed', runs: 1, isSubagent: true },
      { startedAt: AT + 5 * DAY, model: 'gpt-5', outcome: 'failed', runs: 1, isSubagent: false },
      { startedAt: AT + DAY, model: 'gpt-5', outcome: 'failed', runs: 2, isSubagent: false },
    ]);
    expect(await find('release', 1)).toMatchObject([{ match: { runs: 2, model: 'opus', isSubagent: false } }]);
    expect(await find('gpt-5', 1)).toMatchObject([{ id: 'parent' }]);
  });

  test('follows a change to an earlier run', async () => {
    expect(await ids('opus failed')).toEqual(['apart']);
    await store([sessionOf('apart', [on(0, 'opus', 'completed')])]);
    expect(await ids('opus failed')).toEqual([]);
  });
});

test('the options, the list, the totals and the figures agree on how many runs there are', async () => {
  await store([...richSession(AT), sessionOf('orphan', [on(0, 'opus', 'completed')], { parentId: 'gone' })]);
  const listed = await listSessions({ keep: await readTopLevel() });
  expect(listed.map(({ runs }) => runs)).toEqual([2, 1]);
  expect(summarise(await cachedReader(activityOf)({}), 'day', AT).runs).toBe(3);
  expect(holdingText(holdingOf(await listSessions()))).toMatch(/^2 sessions · 3 runs \(\+2 by subagents\) · /);
  expect(await countExpired(1, AT + 2 * DAY)).toEqual({ own: 3, bySubagents: 2 });
  expect(await countExpired(1, AT + DAY + 60_000)).toEqual({ own: 2, bySubagents: 0 });
  expect(figuresOf((await cachedReader(factsOf)({})).flat(), {}).subagentRuns).toBe(2);
});
