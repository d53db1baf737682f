import { expect, test } from 'vitest';
import type { Truth } from '../rig/truth.ts';
import { agreement } from './agreement.ts';

const truth = Object.entries({
  1000: 'prompt',
  1100: 'request',
  2000: 'call',
  2100: 'step-end',
  2600: 'tool-start',
  3600: 'tool-end',
  3700: 'request',
  4700: 'last-step-end',
}).map(([at, what]) => ({ at: Number(at), what, play: 'p' }) as Truth);
const shown = (states) => Object.entries<string>(states).map(([at, state]) => ({ at: Number(at), state }));

test('an overlay that trails by less than the margin agrees, and hand-overs earn nothing', () => {
  const result = agreement(truth, shown({ 1100: 'waiting', 2100: 'call', 2200: 'tool', 3800: 'waiting' }));
  expect(result).toEqual({ agreedMs: 2000, misses: [] });
});

test('an overlay that misses a tool is wrong for as long as it ran', () => {
  const { misses } = agreement(truth, shown({ 1000: 'waiting' }));
  expect(misses).toMatchObject([{ ms: 700, expected: 'tool', shown: 'waiting' }]);
});

test('no overlay is never right', () => {
  expect(agreement(truth, []).agreedMs).toBe(0);
});
