// `npx vitest run left-out` prints the table that docs/harnesses.md quotes.
import { expect, test } from 'vitest';
import { HARNESSES, score } from './left-out.ts';

test('common words call the user back on the real harnesses’ traces, with no decoder', async () => {
  const scores = HARNESSES.map((harness) => ({ harness, ...score(harness) }));
  const columns = ['asks', 'asksTold', 'falseAsks', 'endings', 'endingsTold', 'falseEndings'] as const;
  const sums = columns.map((column) => scores.reduce((sum, each) => sum + each[column], 0));
  const rows = [['', ...columns], ...scores.map((each) => [each.harness, ...columns.map((column) => each[column])])];
  const table = [...rows, ['all', ...sums]].map((row) => row.map((cell) => `${cell}`.padStart(13)).join('')).join('\n');
  console.log(table);
  expect(sums[columns.indexOf('falseAsks')]).toBe(0);
  await expect([table, '', ...scores.flatMap(({ faults }) => faults), ''].join('\n')).toMatchFileSnapshot(
    'left-out.txt',
  );
});
