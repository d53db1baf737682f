import { expect, test, vi } from 'vitest';
import { common } from '../../assets/locales/common.ts';
import { searcher } from '../../components/board/search.ts';
import { t } from '../../lib/text/i18n.ts';
import { costText, percentText } from '../../lib/text/number.ts';
import { lengthText, stepName } from '../../lib/text/run.ts';
import { tickText } from '../../lib/text/time.ts';
import { call, phase, runOf } from '../support/sample-history.ts';

vi.mock('webextension-polyfill', () => ({
  default: { i18n: { getMessage: (key: keyof typeof common) => common[key].en } },
}));

test('a count picks its plural form, and a name does not', () => {
  expect([0, 1, 2, '1,001'].map((count) => t('count_runs', count))).toEqual([
    '0 runs',
    '1 run',
    '2 runs',
    '1,001 runs',
  ]);
  expect(t('status_tool', 'a | b')).toBe('Running tool: a | b');
});

test.each([
  ['2.0s', call('a', 0, 2000)],
  ['≥ 2.0s', call('a', 0, 2000, { timing: undefined })],
  ['≤ 2.0s', call('a', 0, 2000, { timing: undefined, batched: true })],
  ['–', call('a', 0, 0, { outcome: 'denied' })],
  ['≥ 2.0s', runOf(0, [phase('output', 0, 2000)], { joined: true })],
  ['≈ 2.0s', runOf(0, [phase('output', 0, 2000)], { rough: true })],
])('a length reads %s', (text, of) => expect(lengthText(of)).toBe(text));

test('a question and a compaction have names of their own', () => {
  expect([phase('approval', 0, 1, { question: true }), phase('compaction', 0, 1)].map(stepName)).toEqual([
    'Waiting for your answer',
    'Compacting context',
  ]);
});

test('round numbers have no needless digit, and small ones do not round to nothing', () => {
  expect([0, 200, 1500, 90_000, 120_000, 5_400_000].map(tickText)).toEqual([
    '0',
    '200ms',
    '1.5s',
    '1m 30s',
    '2m',
    '1h 30m',
  ]);
  expect([0, 0.00001, 34 / 432, 13 / 16, 0.99999, 1].map(percentText)).toEqual([
    '0%',
    '<0.1%',
    '7.9%',
    '81%',
    '99.9%',
    '100%',
  ]);
  expect([0, 0.00421, 0.5, 12.345].map(costText)).toEqual(['$0.00', '$0.0042', '$0.50', '$12.35']);
});

test.each([
  [
    true,
    [
      '2026-12-28',
      '2026-12',
      'Dec 28',
      ' december  28, 2026 ',
      '28 Dec',
      'yesterday',
      'Sunday',
      'december',
      'dec 27 gpt',
      'GPT 12/28/2026',
      'gpt',
    ],
  ],
  [false, ['2026-12-29', 'Dec 2', 'Dec 26', 'today', 'Tuesday', 'Nov 28', 'dec 28 2025', 'dec 28 claude']],
])('a search finds a session by its dates: %s', (isFound, queries) => {
  const session = { startedAt: +new Date(2026, 11, 27, 23), updatedAt: +new Date(2026, 11, 28, 9) };
  const finds = (query: string) => searcher(query, +new Date(2026, 11, 29, 12))(session, 'localhost:3082 gpt-5');
  expect(queries.filter((query) => finds(query) !== isFound)).toEqual([]);
});
