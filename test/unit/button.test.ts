import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ENOUGH, score, type Cues } from '../../lib/content/button/guess.ts';
import { firstClear, nearest, overlaps, within } from '../../lib/content/placement/place.ts';

const PLAIN: Cues = { name: '', text: '', opensList: false, isByPrompt: false };

test.each<[Partial<Cues>, boolean]>([
  [{ name: 'Select model' }, true],
  [{ name: 'modelPicker' }, true],
  [{ text: '选择模型' }, true],
  [{ name: 'Model', opensList: true }, true],
  [{ text: 'ChatGPT 5', opensList: true }, true],
  [{ text: 'meta-llama/Llama-3.3-70B', opensList: true }, true],
  [{ text: 'Claude Opus 4.5', isByPrompt: true }, true],
  [{ text: 'House-Blend' }, true],
  [{ text: 'Models', isByPrompt: true }, false],
  [{ text: 'GPT-5 launch notes' }, false],
  [{ text: 'What is GPT-5?', isByPrompt: true }, false],
  [{ text: 'Philosophy', opensList: true }, false],
  [{ name: 'Select a file', opensList: true, isByPrompt: true }, false],
  [{ name: 'remodel', opensList: true }, false],
])('%j is the model button: %s', (cues, isButton) => {
  expect(score({ ...PLAIN, ...cues }, 'house-blend') >= ENOUGH).toBe(isButton);
});

test('a place is in the window and clear of every obstacle', () => {
  const [at, long] = [fc.integer({ min: -100, max: 900 }), fc.integer({ min: 1, max: 300 })];
  const box = fc.record({ x: at, y: at, width: long, height: long });
  const window = { width: 800, height: 600 };
  let placed = 0;
  const property = fc.property(box, fc.array(box, { maxLength: 15 }), ({ x, y, ...size }, obstacles) => {
    const found = nearest({ x, y }, size, { window, obstacles });
    if (!found) return;
    placed++;
    expect(within(window, found)).toEqual(found);
    expect(obstacles.filter((obstacle) => overlaps(obstacle, found))).toEqual([]);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
  expect(placed).toBeGreaterThan(250);
});

test('a candidate slides past controls, but no further than its reach', () => {
  const room = { window: { width: 800, height: 600 }, obstacles: [{ x: 100, y: 90, width: 50, height: 30 }] };
  const slid = (reach: number) =>
    firstClear({ x: 90, y: 100, slide: 'right', reach }, { width: 80, height: 20 }, room)?.x;
  expect([slid(66), slid(65)]).toEqual([156, undefined]);
});
