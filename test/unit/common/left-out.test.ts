// `npx vitest run left-out` prints the figures that docs/inference.md quotes. The files beside this one list every miss.
import { expect, test } from 'vitest';
import { HARNESSES, score } from './left-out.ts';

const COLUMNS = ['asks', 'asksTold', 'falseAsks', 'endings', 'endingsTold', 'falseEndings'] as const;

test.each([
  ['every decoder', 'alone.txt', true],
  ['each harness’s own decoder', 'left-out.txt', false],
])(
  'the real harnesses’ traces call the user back as recorded, without %s',
  async (what, file, isAlone) => {
    const scores = HARNESSES.map((harness) => ({ harness, ...score(harness, isAlone) }));
    const table = [
      ['', ...COLUMNS],
      ...scores.map((each) => [each.harness, ...COLUMNS.map((column) => each[column])]),
      ['all', ...COLUMNS.map((column) => scores.reduce((sum, each) => sum + each[column], 0))],
    ]
      .map((row) => row.map((cell) => `${cell}`.padStart(13)).join(''))
      .join('\n');
    console.log(`Without ${what}\n${table}`);
    await expect([table, '', ...scores.flatMap(({ faults }) => faults), ''].join('\n')).toMatchFileSnapshot(file);
  },
  120_000,
);
